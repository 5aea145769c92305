"""`hillwise verify`, `check` and `generate`."""

from pathlib import Path
from typing import Any

from hillwise.api.check import CheckError, check
from hillwise.api.families import with_setting
from hillwise.api.generate import generate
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
        outcome = "not valid" if found.value is None or found.broken else f"valid, with the value {number(found.value)}"
        show(data, "\n  ".join([f"{item.name}: {outcome}", *found.broken]))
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
