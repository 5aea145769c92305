"""From the arguments to instances: their options, their files, and a batch in which a bad one spoils no other."""

import itertools
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from hillwise.api.families import FAMILY, family_options
from hillwise.api.instances import each_instance, file_stem, instance_name, problem_class, problem_options
from hillwise.api.keywords import parse_value
from hillwise.cli.output import ANSWER, INTERRUPTED, reported, worst
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.files import require_writable_folder
from hillwise.core.protocol import Problem


class Inputs:
    """Sorts `--set` into the problem's options and `other_options`, which are those named in `others`."""

    def __init__(self, problem: str, sources: list[str], settings: list[str], others: Collection[str] = ()) -> None:
        self.problem, self.kind, self.sources = problem, problem_class(problem), sources
        known = {name for source in sources for name in self._known(source)}
        self.other_options, self.options = dict[str, Any](), dict[str, Any]()
        for setting in settings:
            name, equals, value = (part.strip() for part in setting.partition("="))
            if not equals:
                raise InputError(f"--set takes KEY=VALUE, got {setting!r}")
            if name not in others and name not in known and "**" not in known:
                raise unknown_name("option", name, [*others, *sorted(known)])
            (self.other_options if name in others else self.options)[name] = parse_value(value)

    def _known(self, source: str) -> dict[str, Any]:
        return family_options(self.kind) if FAMILY.fullmatch(source) else problem_options(self.kind)

    def instances(self, source: str) -> Iterator[Problem]:
        known = self._known(source)
        return each_instance(
            self.kind, source, **{k: v for k, v in self.options.items() if k in known or "**" in known}
        )

    def require_apart(self, output: Path | None, *also_read: Path | None) -> None:
        """Refuse to write over an input."""
        files = [
            *(str(path) for path in also_read if path),
            self.problem.rpartition(":")[0],
            *self.sources,
            *(source.rpartition("#")[0] for source in self.sources),
        ]
        if output and output.is_file() and any(os.path.exists(file) and output.samefile(file) for file in files):  # noqa: PTH110 (it takes a literal of any length)
            raise InputError("writing here would overwrite an input", output)

    def each(self, work: Callable[["Item"], int], *outputs: Path | None) -> int:
        """Do some work on every instance, and return the exit code.

        Outputs become folders if there are several instances, or if two of them are the same place.
        """
        batch = _Batch(self, work, [output for output in outputs if output], several=len(self.sources) > 1)
        for source in self.sources:
            if INTERRUPTED not in batch.codes:
                batch.codes.append(reported(partial(batch.run, source), source[:60]))
        return worst(batch.codes)


@dataclass(frozen=True)
class Item:
    instance: Problem
    name: str
    stem: str
    """Of its files in a folder. Instances of the same name are told apart by their order."""
    alone: bool

    def file(self, path: Path, extension: str = ".json") -> Path:
        return path / f"{self.stem}{extension}" if path.is_dir() else path


@dataclass
class _Batch:
    inputs: Inputs
    work: Callable[[Item], int]
    outputs: list[Path]
    several: bool
    codes: list[int] = field(default_factory=list)
    stems: set[str] = field(default_factory=set)

    def run(self, source: str) -> int:
        instances = self.inputs.instances(source)
        first = list(itertools.islice(instances, 2))
        self.several |= len(first) > 1
        shared = len({output.resolve() for output in self.outputs}) < len(self.outputs)
        for output in self.outputs if self.several or shared else ():
            require_writable_folder(output)
        for instance in itertools.chain(first, instances):
            name = instance_name(instance) or source
            item = Item(instance, name, self._new_stem(name), alone=not self.several)
            self.codes.append(reported(partial(self.work, item), name))
            if self.codes[-1] == INTERRUPTED:
                break
        return ANSWER

    def _new_stem(self, name: str) -> str:
        """Some file systems do not tell letter case apart."""
        stems = (file_stem(name) + (f"-{copy}" if copy > 1 else "") for copy in itertools.count(1))
        stem = next(stem for stem in stems if stem.lower() not in self.stems)
        self.stems.add(stem.lower())
        return stem
