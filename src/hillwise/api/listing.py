"""What there is: problems, methods and their options, read from the classes themselves."""

import ast
import dataclasses
import inspect
import itertools
from typing import Any

from hillwise.api.families import family_options
from hillwise.api.instances import problem_options
from hillwise.api.options import option_names
from hillwise.core.protocol import offers
from hillwise.methods import METHODS
from hillwise.methods.catalogue import TRAINERS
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
            "methods": [m.name for m in METHODS.values() if all(offers(kind, hook) for hook in m.needs)],
        }
    methods = {name: _entry(method) | {"needs": list(method.needs)} for name, method in METHODS.items()}
    trainers = {name: _entry(trainer) | {"learns": list(trainer.learns)} for name, trainer in TRAINERS.items()}
    return {"problems": problems, "methods": methods, "trainers": trainers}


def _entry(kind: type) -> dict[str, Any]:
    return {"summary": _summary(kind), "options": method_options(kind)}


def _summary(kind: type) -> str:
    return (inspect.getdoc(kind) or "").partition("\n")[0]


def method_options(kind: Any) -> dict[str, dict[str, Any]]:
    """Each option's default, and the text under its field."""
    texts = {}
    for base in reversed([base for base in kind.__mro__ if "__dataclass_fields__" in vars(base)]):
        (definition,) = ast.parse(inspect.getsource(base)).body
        assert isinstance(definition, ast.ClassDef)
        for line, text in itertools.pairwise(definition.body):
            if isinstance(line, ast.AnnAssign) and isinstance(text, ast.Expr):
                texts[ast.unparse(line.target)] = ast.literal_eval(text.value)
    fields = [field for field in dataclasses.fields(kind) if field.name in option_names(kind)]
    return {field.name: {"default": field.default, "help": texts[field.name]} for field in fields}
