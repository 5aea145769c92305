"""What there is: problems, methods and their options, read from the classes themselves."""

import ast
import dataclasses
import inspect
import itertools
from typing import Any

from hillwise.api.instances import family_options, problem_options
from hillwise.methods import METHODS
from hillwise.problems import PROBLEMS, built_in


def listing() -> dict[str, Any]:
    """The built-in problems and the methods, as JSON data."""
    problems = {}
    for name in PROBLEMS:
        kind: Any = built_in(name)
        problems[name] = {
            "summary": _summary(kind),
            "sense": kind.sense,
            "options": list(problem_options(kind)),
            "families": list(kind.families),
            "family_options": list(family_options(kind)),
            "methods": list(METHODS),
        }
    methods = {name: {"summary": _summary(kind), "options": method_options(kind)} for name, kind in METHODS.items()}
    return {"problems": problems, "methods": methods}


def _summary(kind: type) -> str:
    return (inspect.getdoc(kind) or "").partition("\n")[0]


def method_options(kind: Any) -> dict[str, dict[str, Any]]:
    """Each option's default, and the text under its field."""
    (definition,) = ast.parse(inspect.getsource(kind)).body
    assert isinstance(definition, ast.ClassDef)
    texts = {
        ast.unparse(field.target): ast.literal_eval(text.value)
        for field, text in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
    return {field.name: {"default": field.default, "help": texts[field.name]} for field in dataclasses.fields(kind)}
