"""What a model file must state. Its checksum shows only that it is as it was written, by whatever program."""

import dataclasses
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hillwise.core.errors import InputError, unknown_name
from hillwise.learning.model import FACTS, Model
from hillwise.learning.trainer import Trainer


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= sys.float_info.max


def _is_plan(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(part, dict)
        and isinstance(part.get("method"), str)
        and isinstance(part.get("options"), dict)
        and _is_amount(part.get("share"))
        for part in value
    )


_TRAINING: dict[str, tuple[Callable[[Any], bool], str]] = {
    "options": (lambda value: isinstance(value, dict), "options by name"),
    "seed": (lambda value: type(value) is int and value >= 0, "a whole number from 0"),
    "seconds": (_is_amount, "a number from 0"),
    "evaluations": (_is_amount, "a number from 0"),
    "plan": (_is_plan, "a list of methods, each with options and a share"),
}


def checked(model: Model) -> Model:
    """The model, with the default of each option that its trainer has gained since it was saved.

    The lengths of its arrays depend on the problem, so the method that follows it checks those.
    """
    for name, kind in FACTS.items():
        value = getattr(model, name)
        if not isinstance(value, kind) or (isinstance(value, list) and not all(isinstance(v, str) for v in value)):
            raise _wrong(name, {str: "a name", list: "a list of names", dict: "facts by name"}[kind], value)
    for name, (is_right, expected) in _TRAINING.items():
        if name in model.training and not is_right(model.training[name]):
            raise _wrong(name, expected, model.training[name])
    _check_arrays(model)
    trainer = next((kind for kind in _subclasses(Trainer) if vars(kind).get("name") == model.method), None)
    if trainer is None or not (model.training or model.learn in trainer.learns):  # it was not made by `train`
        return model
    if model.learn not in trainer.learns:
        raise _wrong("learn", " or ".join(trainer.learns), model.learn)
    for name in ("options", "seed", "seconds") if model.checkpoint else ("options",):
        if name not in model.training:
            raise InputError(f"it does not state the {name} of its training")
    if not model.weights:
        raise InputError("it has no weights")
    return dataclasses.replace(model, training=model.training | {"options": _options(trainer, model)})


def _check_arrays(model: Model) -> None:
    for name, array in [*model.weights.items(), *model.initial.items(), *model.checkpoint.items()]:
        if array.dtype.kind not in "biuf":
            raise _wrong(f"the array {name!r}", "of real numbers", array.dtype.name)
    for name, array in model.weights.items():
        if np.isnan(array).any():
            raise InputError(f"the weights {name!r} hold NaN")
    for name, array in model.initial.items():
        if name not in model.weights or model.weights[name].ndim != array.ndim:
            raise InputError(f"it needs weights {name!r} with {array.ndim} axes, as before training")


def _options(trainer: Any, model: Model) -> dict[str, Any]:
    fields = {field.name: field for field in dataclasses.fields(trainer) if field.name != "model"}
    options = model.training["options"]
    for name, value in options.items():
        if name not in fields:
            raise unknown_name(f"option of {trainer.name}", name, fields)
        if value is None and fields[name].default is not None and "None" not in str(fields[name].type):
            raise _wrong(name, "set", value)
    try:
        made = trainer(**options)
    except (TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"its options are not those of {trainer.name} ({error})") from None
    return {name: getattr(made, name) for name in fields} | options


def _subclasses(kind: Any) -> Iterator[Any]:
    """The catalogue lies above this layer, and lacks a user's own trainers."""
    for child in kind.__subclasses__():
        yield child
        yield from _subclasses(child)


def _wrong(name: str, expected: str, value: Any) -> InputError:
    return InputError(f"{name} must be {expected}, got {repr(value)[:60]}")
