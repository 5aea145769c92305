"""`hillwise solve`."""

import itertools
import json
import os
import textwrap
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from hillwise.api.instances import each_instance, instance_name, problem_class
from hillwise.api.options import make_method, option_names
from hillwise.api.solve import require_limits, solve
from hillwise.cli.inputs import FileNames, options_for, split_settings
from hillwise.cli.output import ANSWER, INTERRUPTED, NO_SOLUTION, reported, show, show_json, worst
from hillwise.cli.progress import progress_display
from hillwise.core.errors import InputError
from hillwise.core.files import require_writable_file, require_writable_folder
from hillwise.core.protocol import Problem, offers
from hillwise.core.result import Result
from hillwise.core.search import Portfolio

MOST_SHOWN = 400  # characters of a solution in the summary


def solve_all(
    problem: str,
    sources: list[str],
    method: str,
    limits: dict[str, Any],
    start: Path | None,
    out: Path | None,
    settings: list[str],
    as_json: bool,
) -> int:
    kind, of_method = problem_class(problem), option_names(make_method(method, {}))
    method_options, options = split_settings(settings, kind, sources, of_method)
    require_limits(**limits)
    if out and out.is_file():
        for source in [problem.rpartition(":")[0], *sources, *(source.rpartition("#")[0] for source in sources)]:
            if os.path.exists(source) and out.samefile(source):  # noqa: PTH110 (it takes a literal of any length)
                raise InputError("--out would overwrite an input", out)
    batch = _Batch(make_method(method, method_options), limits, start, out, as_json, several=len(sources) > 1)
    for source in sources:
        known = options_for(kind, source)
        own = {name: value for name, value in options.items() if name in known or "**" in known}
        batch.codes.append(reported(partial(batch.solve_source, kind, source, own), source[:60]))
        if INTERRUPTED in batch.codes:
            break
    return worst(batch.codes)


@dataclass
class _Batch:
    method: Portfolio
    limits: dict[str, Any]
    start: Path | None
    out: Path | None
    as_json: bool
    several: bool
    codes: list[int] = field(default_factory=list)
    names: FileNames = field(default_factory=FileNames)

    def solve_source(self, kind: type, source: str, options: dict[str, Any]) -> int:
        instances = each_instance(kind, source, **options)
        first = list(itertools.islice(instances, 2))
        self.several |= len(first) > 1
        if self.out:
            (require_writable_folder if self.several or self.out.is_dir() else require_writable_file)(self.out)
        for instance in itertools.chain(first, instances):
            name = instance_name(instance) or source
            self.codes.append(reported(partial(self.solve_instance, instance, name), name))
            if INTERRUPTED in self.codes:
                break
        return ANSWER

    def solve_instance(self, instance: Problem, name: str) -> int:
        file = self.names.next(name)
        start, out = (path / file if path and path.is_dir() else path for path in (self.start, self.out))
        with progress_display(instance, name) as callback:
            result = solve(instance, self.method, start=start, callback=callback, **self.limits)
        if self.as_json:
            show_json(result.to_dict())
        else:
            show(str(result) if self.several else _in_full(instance, result))
        if out and (result.x is not None or not out.exists()):  # a saved solution is never replaced by none
            result.save(out)
        return INTERRUPTED if result.stop == "interrupt" else NO_SOLUTION if result.x is None else ANSWER


def _in_full(problem: Problem, result: Result) -> str:
    if result.x is None:
        return str(result)
    solution = result.to_dict()["solution"]
    text = solution if isinstance(solution, str) else json.dumps(solution, ensure_ascii=False, default=str)
    if len(text) > MOST_SHOWN:
        text = f"{text[:MOST_SHOWN]}... (--out or --json gives all of it)"
    picture = problem.draw(result.x.copy()) if offers(problem, "draw") else ""
    return "\n".join([str(result), textwrap.fill(f"solution: {text}", 100), *(["", picture] if picture else [])])
