"""Methods and trainers from their names and options."""

import dataclasses
from typing import Any, TypeVar

import numpy as np

from hillwise.core.errors import InputError, unknown_name
from hillwise.core.search import Portfolio
from hillwise.learning.model import Model
from hillwise.methods import METHODS

Options = TypeVar("Options")
LIMITS = {"time": "seconds", "iter": "evaluations", "max_eval": "evaluations", "thread": "workers", "jobs": "workers"}


def option_names(options: Any) -> list[str]:
    """Of a method or trainer, or of its class. A model is given apart."""
    return [field.name for field in dataclasses.fields(options) if field.name != "model"]


def configured(base: Options, options: dict[str, Any]) -> Options:
    for name in options:
        if name not in option_names(base):
            if meant := next((limit for word, limit in LIMITS.items() if word in name), None):
                raise InputError(f"unknown option {name!r}; did you mean {meant!r}?")
            raise unknown_name(f"option of {base.name}", name, option_names(base))  # type: ignore[attr-defined]
    values = {name: getattr(base, name) for name in option_names(base)} | options
    plain = {name: value.item() for name, value in values.items() if isinstance(value, np.generic)}
    return dataclasses.replace(base, **options | plain)  # type: ignore[type-var]


def make_method(method: str | Portfolio, options: dict[str, Any], model: Model | None = None) -> Portfolio:
    """A method from its name or an instance, with options set and a model to follow."""
    if not isinstance(method, Portfolio):
        if str(method).lower() not in METHODS:
            raise unknown_name("method", str(method), METHODS)
        method = METHODS[method.lower()]()
    method = configured(method, options)
    if model is None:
        return method
    if not isinstance(model, Model):
        raise InputError(f"model must come from hw.train or hw.load, got {model!r}")
    if not method.follows(model):
        able = [name for name, kind in METHODS.items() if kind.follows(model)]
        raise InputError(f"{method.name} cannot follow a model that learned {model.learn}; use {' or '.join(able)}")
    return dataclasses.replace(method, model=model)  # type: ignore[type-var]
