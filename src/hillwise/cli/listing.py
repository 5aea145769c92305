"""`hillwise list`."""

import textwrap
from collections.abc import Iterator
from typing import Any

from hillwise.api.listing import listing
from hillwise.cli.output import ANSWER, show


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
