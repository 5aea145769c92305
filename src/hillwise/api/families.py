"""Random instances, from a text such as `ba:n=90-100,m=4,count=10,seed=1`."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from hillwise.api.keywords import parameters, parse_value, require_options
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.protocol import Problem, offers, require

MOST_INSTANCES, MOST_VARIABLES, MOST_BYTES = 1_000_000, 250_000_000, 2**32  # of all the instances of a family
FAMILY = re.compile(r"([A-Za-z][\w-]+):((?:\s*\w+\s*=[^,]*,?)*)")
RANGE = re.compile(r"(\d+)-(\d+)")


def family_options(kind: type) -> dict[str, Any]:
    """The options of a problem's `generate`, with their defaults."""
    options = parameters(kind.generate) if offers(kind, "generate") else {}  # type: ignore[attr-defined]
    return {name: default for name, default in options.items() if name != "family"}


def with_setting(family: str, name: str, value: int) -> str:
    """A family with one more setting, unless it has that one already. Any other source stays as it is."""
    found = FAMILY.fullmatch(family)
    if not found or name in _settings(found[2]):
        return family
    return f"{family}{'' if family.endswith((':', ',')) else ','}{name}={value}"


def _settings(text: str) -> dict[str, Any]:
    pairs = (setting.split("=", 1) for setting in text.split(",") if setting.strip())
    return {name.strip(): parse_value(value.strip()) for name, value in pairs}


def members(kind: Any, family: str, settings: str, extra: dict[str, Any]) -> Iterator[tuple[str, Problem]]:
    """The name and the instance of each, made one at a time."""
    require(kind, f"{family!r} is taken for a family", "generate")
    if family not in getattr(kind, "families", [family]):
        raise unknown_name("family", family, kind.families)
    options = _settings(settings)
    count, seed = options.pop("count", 1), options.pop("seed", 0)
    require_number("count", count, 1, MOST_INSTANCES, whole=True)
    require_number("seed", seed, 0, whole=True)
    stem = f"{family}:" + ",".join(f"{name}={value}" for name, value in (options | {"seed": seed}).items())
    require_options(options := options | extra, family_options(kind), f"the family {family}")
    spans = {name: span for name, value in options.items() if (span := _span(name, value))}
    n = spans["n"][1] if "n" in spans else options.get("n")
    if count > 1 and isinstance(n, int) and count * n > MOST_VARIABLES:
        raise InputError(f"too many instances: count={count} times n={n} is over the limit of {MOST_VARIABLES:,}")
    named, first = {"family": family} if "family" in parameters(kind.generate) else {}, None
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        drawn = {name: int(rng.integers(low, high + 1)) for name, (low, high) in spans.items()}
        instance = kind.generate(rng, **named, **options | drawn)
        if index == 1:
            _require_room(first, instance, count)
        first = None if index else instance
        yield f"{stem}#{index + 1}", instance


def _span(name: str, value: Any) -> tuple[int, int] | None:
    """The ends of a range such as `90-100`."""
    if not isinstance(value, str) or not (span := RANGE.fullmatch(value)):
        return None
    if not int(span[1]) <= int(span[2]) < 2**62:
        raise InputError(f"the range of {name} must go from low to high, got {value}")
    return int(span[1]), int(span[2])


def _require_room(first: Problem, second: Problem, count: int) -> None:
    """The rest are taken to be like the second, less what it shares with the first."""
    _bytes(first, shared := set[int]())
    if (total := count * _bytes(second, shared)) > MOST_BYTES:
        size = f"about {total / 2**30:,.1f} GiB, and the limit is {MOST_BYTES >> 30} GiB"
        raise InputError(f"too many instances: count={count} would take {size}")


def _bytes(value: Any, seen: set[int], depth: int = 0) -> int:
    """Roughly the memory of an instance. A list is judged by its first entry."""
    if id(value) in seen or depth > 4 or callable(value):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return _bytes(value.base, seen) if isinstance(value.base, np.ndarray) else value.nbytes
    if isinstance(value, list) and value:
        return len(value) * (8 + _bytes(value[0], seen, depth + 1))
    parts = value if isinstance(value, tuple) else getattr(value, "__dict__", {}).values()
    return 32 + sum(_bytes(part, seen, depth + 1) for part in parts)
