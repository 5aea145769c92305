"""Which column a heading names. All readers, and `read_sheet`, go by this one rule."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

Spellings = Mapping[str, Sequence[str]]
"""For each column, the `bare` headings that name it, best first."""

_UNITS = frozenset(
    re.findall(
        r"\w+",
        """in mg g kg t lb lbs oz gram grams kilos kilograms tons tonnes pounds
        mm cm m km ft yd mi nm px inch inches feet meters metres kilometers kilometres miles deg degrees dd
        m2 m3 cm2 cm3 ml l liters litres kb mb gb tb kib mib gib bytes w kw mw kwh mwh kj kcal
        ms s sec secs seconds min mins minutes h hr hrs hours d days weeks
        eur usd gbp chf jpy cny inr cad aud nzd sek nok dkk pln czk huf brl mxn zar krw euro euros dollars cents
        k pct percent pcs pieces units pts points""",
    )
)
_BRACKET = re.compile(r"[(\[]")


def _words(text: str) -> list[str]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.findall(r"[^\W_]+", plain.casefold())


def bare(heading: str) -> str:
    """Without letter case, accents, spaces and punctuation."""
    return "".join(_words(heading))


def compounds(words: str, endings: str) -> list[str]:
    """The words alone, and then with each of the endings."""
    return [word + ending for ending in ["", *endings.split()] for word in words.split()]


ITEM_NAMES = ["name", *compounds("item part piece product", "name id no number code"), "label", "id"]


def match_columns(headings: Sequence[str], spellings: Spellings) -> dict[str, int]:
    """The position of each column that just one heading names, perhaps with a unit after the name."""
    known = {spelling for names in spellings.values() for spelling in names}
    whole, with_unit = defaultdict(list), defaultdict(list)
    for at, heading in enumerate(headings):
        if (name := bare(heading)) in known:
            whole[name].append(at)
            continue
        words = _words(_BRACKET.split(heading, maxsplit=1)[0])
        while len(words) > 1 and "".join(words) not in known and words[-1] in _UNITS:
            words.pop()
        with_unit["".join(words)].append(at)
    columns: dict[str, int] = {}
    for column, names in spellings.items():
        places = next(filter(None, (whole.get(name) or with_unit.get(name) for name in names)), [])
        if len(places) == 1:
            columns[column] = places[0]
    return columns


def is_qualified(heading: str, column: str) -> bool:
    """Whether what follows the name may be more than a unit, as in "Weight (max)" or "Value/kg"."""
    brackets = "".join(_BRACKET.split(heading, maxsplit=1)[1:])
    return bare(heading) != bare(column) and ("/" in heading or not _UNITS.issuperset(_words(brackets)))
