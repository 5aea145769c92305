"""From a problem's name and an input to instances, as the command line takes them."""

import contextlib
import importlib.util
import inspect
import re
import sys
import weakref
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.protocol import Problem, offers, require
from hillwise.problems import PROBLEMS, built_in

MOST_INSTANCES = 1_000_000
FAMILY = re.compile(r"([A-Za-z][\w-]+):((?:\s*\w+\s*=[^,]*,?)*)")
RANGE = re.compile(r"(\d+)-(\d+)")

_names: dict[int, str] = {}  # kept apart from the instances, so that no solver can see them


def problem_class(problem: str | type) -> type:
    """The class for a built-in problem's name, or for `my_problem.py:Class`."""
    if isinstance(problem, type):
        return problem
    file, _, name = problem.rpartition(":")
    if not file:
        if problem.endswith(".py"):
            raise InputError(f"name the class too, as in {problem}:MyProblem")
        if problem.lower() not in PROBLEMS:
            raise unknown_name("problem", problem, PROBLEMS)
        return built_in(problem.lower())
    classes = {key: value for key, value in vars(_module(Path(file))).items() if isinstance(value, type)}
    if name not in classes:
        raise unknown_name(f"class in {file}", name, [key for key in classes if offers(classes[key], "objective")])
    return classes[name]


def _module(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"hillwise_user_{path.stem}", path)
    if spec is None or not path.is_file():
        raise InputError("no such Python file", path)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)  # as when the file is run, so that it can import its neighbours
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Not through the loader, whose bytecode cache misses an edit of the same length within the same second.
    exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


def problem_name(problem: Problem) -> str:
    kind = type(problem)
    places = {f"{module}:{kind.__name__}" for module in (kind.__module__, kind.__module__.rpartition(".")[0])}
    return next((name for name, place in PROBLEMS.items() if place in places), kind.__name__)


def instance_name(problem: Problem) -> str | None:
    """The name under which `read` returned this instance."""
    return _names.get(id(problem))


def file_stem(name: str) -> str:
    """An instance's name in a form that every file system takes."""
    return re.sub(r"[^\w.=-]+", "_", name).strip("._")[-200:] or "instance"


def _named(problem: Problem, name: str) -> Problem:
    with contextlib.suppress(TypeError):  # a class with slots may not allow it
        weakref.finalize(problem, _names.pop, id(problem), None)
        _names[id(problem)] = name
    return problem


def problem_options(kind: type) -> dict[str, Any]:
    """The options of a problem's `read`, with their defaults."""
    return _parameters(kind.read, skip=1) if offers(kind, "read") else {}  # type: ignore[attr-defined]


def family_options(kind: type) -> dict[str, Any]:
    """The options of a problem's `generate`, with their defaults."""
    options = _parameters(kind.generate, skip=1) if offers(kind, "generate") else {}  # type: ignore[attr-defined]
    return {name: default for name, default in options.items() if name != "family"}


def _parameters(function: Callable, skip: int) -> dict[str, Any]:
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    return {"**" if p.kind is p.VAR_KEYWORD else p.name: p.default for p in parameters}


def _require_options(options: dict[str, Any], known: dict[str, Any], of: str) -> None:
    for name in options:
        if name not in known and "**" not in known:
            raise unknown_name(f"option of {of}", name, known)
    for name, default in known.items():
        if default is inspect.Parameter.empty and name != "**" and name not in options:
            raise InputError(f"{of} needs a value for {name}")


def parse_value(text: str) -> Any:
    """What a user means by the text after `=`: a number, a truth value, None, or the text itself."""
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            if any(character.isdigit() for character in text):
                return kind(text)
    return {"true": True, "false": False, "null": None}.get(text.lower(), text)


def read(problem: str | type, source: str | PathLike[str], **options: Any) -> list[Problem]:
    """The instances in a file (`file#name` picks one), a literal, or a family such as `ba:n=90-100,m=4,count=10`.

    (instance,) = hw.read("maxcut", "G22.txt")
    """
    return list(each_instance(problem, source, **options))


def each_instance(problem: str | type, source: str | PathLike[str], **options: Any) -> Iterator[Problem]:
    """As `read`, but a family's instances are made one at a time."""
    kind: Any = problem_class(problem)
    text = str(source)
    path, _, pick = (text, "", "") if _exists(text) or "#" not in text else text.rpartition("#")
    if not _exists(path) and (family := FAMILY.fullmatch(text)):
        yield from _family(kind, family[1].lower(), family[2], options)
        return
    if not offers(kind, "read") and hasattr(kind, "families"):
        raise InputError(f"{text!r} is no family; write one such as {kind.families[0]}:n=50")
    require(kind, f"{text!r} is no family such as random:n=50, and is taken for a file", "read")
    _require_options(options, problem_options(kind), "the problem")
    if _exists(path):
        found, name = kind.read(Path(path), **options), Path(path).name
    elif offers(kind, "literal") and not re.search(r"[/\\]|\.(?!\d)", text):
        found, name = kind.literal(text, **options), text if len(text) <= 40 else f"{text[:37]}..."
    else:
        raise InputError("no such file", path)
    if isinstance(found, list):
        found = {str(number): instance for number, instance in enumerate(found, 1)}
    instances = found if isinstance(found, dict) else {"": found}
    if pick and pick not in instances:
        raise unknown_name(f"instance in {path}", pick, filter(None, instances))
    for key in [pick] if pick else instances:
        yield _named(instances[key], f"{name}#{key}" if key else name)


def _exists(path: str) -> bool:
    try:
        return Path(path).exists() and bool(path)
    except (OSError, ValueError):  # a literal may be too long for a file's name
        return False


def _family(kind: Any, family: str, settings: str, extra: dict[str, Any]) -> Iterator[Problem]:
    require(kind, f"{family!r} is taken for a family", "generate")
    if family not in getattr(kind, "families", [family]):
        raise unknown_name("family", family, kind.families)
    pairs = (setting.split("=", 1) for setting in settings.split(",") if setting.strip())
    options = {name.strip(): parse_value(value.strip()) for name, value in pairs}
    count, seed = options.pop("count", 1), options.pop("seed", 0)
    require_number("count", count, 1, MOST_INSTANCES, whole=True)
    require_number("seed", seed, 0, whole=True)
    _require_options(options | extra, family_options(kind), f"the family {family}")
    stem = f"{family}:" + ",".join(f"{name}={value}" for name, value in (options | {"seed": seed}).items())
    named = {"family": family} if "family" in _parameters(kind.generate, skip=1) else {}
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        drawn = {name: _draw(name, value, rng) for name, value in (options | extra).items()}
        yield _named(kind.generate(rng, **named, **drawn), f"{stem}#{index + 1}")


def _draw(name: str, value: Any, rng: np.random.Generator) -> Any:
    """A number from a range such as `90-100`; any other value as it is."""
    if not isinstance(value, str) or not (span := RANGE.fullmatch(value)):
        return value
    if not int(span[1]) <= int(span[2]) < 2**62:
        raise InputError(f"the range of {name} must go from low to high, got {value}")
    return int(rng.integers(int(span[1]), int(span[2]) + 1))
