"""`hillwise verify`, `check`, `generate` and `list`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hillwise.api.check import CheckError, check
from hillwise.api.families import with_setting
from hillwise.api.generate import generate
from hillwise.api.listing import listing
from hillwise.api.verify import verify
from hillwise.cli.inputs import Inputs, Item
from hillwise.cli.output import ANSWER, FAILED, show
from hillwise.core.errors import InputError
from hillwise.core.result import number
from hillwise.formats.solutions import read_solution


def verify_all(problem: str, source: str, solution: Path, settings: list[str]) -> int:
    saved_for, verified = None if solution.is_dir() else read_solution(solution).instance, []

    def verify_one(item: Item) -> int:
        if not (item.alone or solution.is_dir() or item.name == saved_for):
            return ANSWER
        verified.append(item.name)
        found = verify(item.instance, item.file(solution))
        data = {
            "instance": item.name,
            "valid": found.feasible,
            "value": found.to_dict()["value"],
            "broken": found.broken,
        }
        valid = found.feasible and found.value is not None and f"valid, with the value {number(found.value)}"
        show(data, "\n  ".join([f"{item.name}: {valid or 'not valid'}", *found.broken]))
        return ANSWER if found.feasible else FAILED

    code = Inputs(problem, [source], settings).each(verify_one)
    if code == ANSWER and not verified:
        raise InputError(f"{source} holds several instances; pick one with {source}#NAME")
    return code


def check_all(problem: str, source: str, seed: int, settings: list[str]) -> int:
    def check_one(item: Item) -> int:
        try:
            report: dict[str, Any] = {"passed": True, "checked": check(item.instance, seed=seed)}
            text = "\n  ".join(["passed", *report["checked"]])
        except CheckError as error:
            report, text = {"passed": False, "hook": error.hook, "message": str(error)}, f"failed\n{error}"
        show({"instance": item.name, **report}, f"{item.name}: {text}")
        return ANSWER if report["passed"] else FAILED

    return Inputs(problem, [source], settings).each(check_one)


def generate_files(problem: str, family: str, out: Path, seed: int, settings: list[str]) -> int:
    inputs = Inputs(problem, [family], settings)
    for path in generate(inputs.kind, with_setting(family, "seed", seed), out, **inputs.options):
        show({"file": str(path)}, str(path))
    return ANSWER


def show_listing() -> int:
    found = listing()
    lines = (
        textwrap.fill(text, 100, initial_indent=f"{name:16}", subsequent_indent=" " * 18) or name
        for name, text in _entries(found)
    )
    show(found, "\n".join(lines))
    return ANSWER


def _entries(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Problems", ""
    for name, problem in found["problems"].items():
        yield f"  {name}", problem["summary"]
        yield "", f"families: {', '.join(problem['families'])}, with {', '.join(problem['family_options'])}"
        yield from (("", f"--set {option}=") for option in problem["options"])
    headings = {
        "methods": "Unless it says otherwise, each runs on every problem and on a class of your own.",
        "trainers": "",
    }
    for group, heading in headings.items():
        yield from (("", ""), (group.title(), heading))
        for name, method in found[group].items():
            yield f"  {name}", method["summary"]
            if method.get("needs"):
                able = [problem for problem, about in found["problems"].items() if name in about["methods"]]
                yield "", f"runs on {', '.join(able)}, and a class with {', '.join(method['needs'])}"
            if "learns" in method:
                yield "", f"--learn {'|'.join(method['learns'])}"
            for option, about in method["options"].items():
                yield "", f"--set {option}={'' if about['default'] is None else about['default']}  {about['help']}"
