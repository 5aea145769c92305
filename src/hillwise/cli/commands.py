"""`hillwise verify`, `check`, `generate` and `list`."""

import textwrap
from functools import partial
from pathlib import Path
from typing import Any

from hillwise.api.check import CheckError, check
from hillwise.api.generate import generate
from hillwise.api.instances import instance_name, problem_class, read
from hillwise.api.listing import listing
from hillwise.api.verify import verify
from hillwise.cli.inputs import FileNames, split_settings
from hillwise.cli.output import ANSWER, FAILED, reported, show, show_json, worst
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem
from hillwise.core.result import number
from hillwise.formats.solutions import read_solution


def _instances(problem: str, source: str, settings: list[str]) -> list[tuple[str, Problem]]:
    kind = problem_class(problem)
    instances = read(kind, source, **split_settings(settings, kind, [source])[1])
    return [(instance_name(instance) or source, instance) for instance in instances]


def verify_all(problem: str, source: str, solution: Path, settings: list[str], as_json: bool) -> int:
    instances, names = _instances(problem, source, settings), FileNames()
    if len(instances) > 1 and not solution.is_dir():
        saved_for = read_solution(solution).instance
        if not (instances := [(name, instance) for name, instance in instances if name == saved_for]):
            raise InputError(f"{source} holds several instances; pick one with {source}#NAME")
    files = [solution / names.next(name) if solution.is_dir() else solution for name, _ in instances]
    jobs = [(partial(_verify, *named, file, as_json), named[0]) for named, file in zip(instances, files, strict=True)]
    return worst([reported(*job) for job in jobs])


def _verify(name: str, instance: Problem, file: Path, as_json: bool) -> int:
    found = verify(instance, file)
    if as_json:
        show_json(
            {"instance": name, "valid": found.feasible, "value": found.to_dict()["value"], "broken": found.broken}
        )
    elif found.feasible and found.value is not None:
        show(f"{name}: valid, with the value {number(found.value)}")
    else:
        show("\n  ".join([f"{name}: not valid", *found.broken]))
    return ANSWER if found.feasible else FAILED


def check_all(problem: str, source: str, seed: int, settings: list[str], as_json: bool) -> int:
    for name, instance in _instances(problem, source, settings):
        try:
            report: dict[str, Any] = {"instance": name, "passed": True, "checked": check(instance, seed=seed)}
            text = "\n  ".join([f"{name}: passed", *report["checked"]])
        except CheckError as error:
            report = {"instance": name, "passed": False, "hook": error.hook, "message": str(error)}
            text = f"{name}: failed\n{error}"
        show_json(report) if as_json else show(text)
        if not report["passed"]:
            return FAILED
    return ANSWER


def generate_files(problem: str, family: str, out: Path, seed: int | None, settings: list[str], as_json: bool) -> int:
    kind = problem_class(problem)
    family += "" if seed is None else f"{'' if family.endswith(':') else ','}seed={seed}"
    for path in generate(kind, family, out, **split_settings(settings, kind, [family])[1]):
        show_json({"file": str(path)}) if as_json else show(str(path))
    return ANSWER


def show_listing(as_json: bool) -> int:
    found = listing()
    if as_json:
        show_json(found)
        return ANSWER
    entries = [("Problems", "")]
    for name, problem in found["problems"].items():
        families = f"families: {', '.join(problem['families'])}, with {', '.join(problem['family_options'])}"
        entries += [(f"  {name}", problem["summary"]), ("", families)]
        entries += [("", f"--set {option}=") for option in problem["options"]]
    entries += [("", ""), ("Methods", "Each runs on every problem, and on a class of your own.")]
    for name, method in found["methods"].items():
        entries.append((f"  {name}", method["summary"]))
        for option, about in method["options"].items():
            entries.append(
                ("", f"--set {option}={'' if about['default'] is None else about['default']}  {about['help']}")
            )
    for name, text in entries:
        show(textwrap.fill(text, 100, initial_indent=f"{name:12}", subsequent_indent=" " * 14) or name)
    return ANSWER
