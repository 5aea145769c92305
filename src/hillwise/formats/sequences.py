"""Chains of hydrophobic (H) and polar (P) residues."""

import re

from hillwise.core.errors import InputError
from hillwise.formats.limits import check_count
from hillwise.formats.signatures import SEQUENCE
from hillwise.formats.text import FilePath, read_text

_AMINO_ACIDS = frozenset("ACDEFGHIKLMNPQRSTVWYBJOUXZ")
_TOKEN = re.compile(r"([A-Z)])(?:[_^]?([0-9]{1,18}))?|(.)")
_PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹[]", "01234567890123456789()", ',-"')


def parse_sequence(text: str, hydrophobic: str | None = None) -> str:
    """A string of H and P from text such as "hpp hp" or "H2(P2H)7H".

    With `hydrophobic`, the text is amino acids: those letters become H, and all others P.
    """
    letters = _expand("".join(text.split()).upper().translate(_PLAIN).removesuffix("*"))
    if not letters:
        raise InputError("the sequence is empty")
    if hydrophobic is None:
        if others := sorted(set(letters) - {"H", "P"}):
            raise InputError(
                f"the sequence has letters other than H and P ({''.join(others)}); for amino acids, say which are "
                "hydrophobic with --set hydrophobic=LETTERS, such as ACFILMVWY"
            )
        return letters
    chosen = set(re.sub(r"[\s,]", "", str(hydrophobic)).upper())
    if not chosen or not chosen <= _AMINO_ACIDS:
        raise InputError(f"hydrophobic must be letters of amino acids, such as ACFILMVWY, got {hydrophobic!r}")
    if set(letters) == {"H", "P"} and chosen & {"H", "P"} != {"H"}:
        raise InputError("the sequence is already in H and P, so leave out the option hydrophobic")
    return "".join("H" if letter in chosen else "P" for letter in letters)


def _expand(text: str) -> str:
    """Write out run lengths, checking the length before each is made."""
    letters: list[str] = []
    opened: list[int] = []
    for match in _TOKEN.finditer(text):
        symbol, count, other = match.groups()
        if other == "(":
            opened.append(len(letters))
            continue
        if other or (symbol == ")" and not opened):
            raise InputError(f"unexpected {other or symbol!r} in the sequence; write it as HPPH or H2(P2H)7H")
        if symbol != ")":
            letters.append(symbol)
        start = opened.pop() if symbol == ")" else len(letters) - 1
        times = int(count or 1)
        if not times:
            raise InputError(f"a run length must be at least 1, got {match[0]!r}")
        check_count(start + (len(letters) - start) * times, "residues")
        if times > 1:
            letters += letters[start:] * (times - 1)
    if opened:
        raise InputError("a bracket in the sequence is not closed")
    return "".join(letters)


def read_sequences(path: FilePath, hydrophobic: str | None = None) -> dict[str, str]:
    """The sequences of a FASTA file by the first word of their names, or the one of a plain text file by ""."""
    lines = [(number, line.strip()) for number, line in enumerate(read_text(path, SEQUENCE).split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and line[0] not in "#;"]
    if not lines:
        raise InputError("the file has no sequence", path)
    records: dict[str, tuple[int, list[str]]] = {}
    for number, line in lines:
        if line.startswith(">"):
            if "" in records:
                raise InputError("the text above this first name belongs to no sequence", path, number)
            name = [*line[1:].split(), str(len(records) + 1)][0]
            if name in records:
                raise InputError(f"there is already a sequence called {name!r}", path, number)
            records[name] = number, (parts := [])
        elif records:
            parts.append(line)
        else:
            records[""] = number, (parts := [line])
    if "" in records and not _is_wrapped(parts):
        for number, line in lines[:20]:
            if not any(map(str.isalpha, line)):
                raise InputError(f"expected a sequence such as HPPH, got {line[:40]!r}", path, number)
        hint = "put a line '>name' above each sequence"
        raise InputError(f"these lines could be one sequence or several; {hint}", path, lines[1][0])
    sequences, total = {}, 0
    for name, (number, parts) in records.items():
        try:
            sequences[name] = parse_sequence("".join(parts), hydrophobic)
        except InputError as error:
            raise InputError(str(error), path, number) from None
        total = check_count(total + len(sequences[name]), "residues in a file", path, number)
    return sequences


def _is_wrapped(lines: list[str]) -> bool:
    """Whether the lines are one sequence: a single line, or lines of one length and then a shorter one."""
    lengths = {len(line) for line in lines[:-1]}
    return not lengths or (len(lengths) == 1 and len(lines[-1]) < len(lines[0]) and len(lines[0]) >= 50)
