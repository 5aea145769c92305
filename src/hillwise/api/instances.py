"""From a problem's name and an input to instances, as the command line takes them."""

import contextlib
import importlib.util
import re
import sys
import weakref
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from hillwise.api.families import FAMILY, members
from hillwise.api.keywords import parameters, require_options
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.protocol import Problem, offers, require
from hillwise.problems import PROBLEMS, built_in


class _Origin(NamedTuple):
    name: str | None = None
    options: dict[str, Any] | None = None


_origins: dict[int, _Origin] = {}  # kept apart from the instances, so that no solver can see them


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
    # For the same reason, its neighbours leave no bytecode behind.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = before
    return module


def problem_name(problem: Problem) -> str:
    kind = type(problem)
    places = {f"{module}:{kind.__name__}" for module in (kind.__module__, kind.__module__.rpartition(".")[0])}
    return next((name for name, place in PROBLEMS.items() if place in places), kind.__name__)


def instance_name(problem: Problem) -> str | None:
    """The name under which `read` returned this instance."""
    return _origins.get(id(problem), _Origin()).name


def instance_options(problem: Problem) -> dict[str, Any] | None:
    """The options that `read` was given for this instance. None if it was made in another way."""
    return _origins.get(id(problem), _Origin()).options


def file_stem(name: str) -> str:
    """An instance's name in a form that every file system takes."""
    return re.sub(r"[^\w.=-]+", "_", name).strip("._")[-200:] or "instance"


def _named(problem: Problem, name: str, options: dict[str, Any]) -> Problem:
    with contextlib.suppress(TypeError):  # a class with slots may not allow it
        weakref.finalize(problem, _origins.pop, id(problem), None)
        _origins[id(problem)] = _Origin(name, options)
    return problem


def problem_options(kind: type) -> dict[str, Any]:
    """The options of a problem's `read`, with their defaults."""
    return parameters(kind.read) if offers(kind, "read") else {}  # type: ignore[attr-defined]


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
        for name, instance in members(kind, family[1].lower(), family[2], options):
            yield _named(instance, name, options)
        return
    if not offers(kind, "read") and hasattr(kind, "families"):
        raise InputError(f"{text!r} is no family; write one such as {kind.families[0]}:n=50")
    require(kind, f"{text!r} is no family such as random:n=50, and is taken for a file", "read")
    require_options(options, problem_options(kind), "the problem")
    if _exists(path):
        try:
            found, name = kind.read(Path(path), **options), Path(path).name
        except InputError as error:
            error.locate(Path(path))
            raise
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
        yield _named(instances[key], f"{name}#{key}" if key else name, options)


def _exists(path: str) -> bool:
    try:
        return Path(path).exists() and bool(path)
    except (OSError, ValueError):  # a literal may be too long for a file's name
        return False
