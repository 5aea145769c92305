"""What is compared: methods, orderings and models, with the controls that each model needs."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hillwise.api.keywords import parse_value
from hillwise.api.options import make_method, option_names
from hillwise.core.errors import InputError
from hillwise.core.search import Portfolio
from hillwise.learning.fingerprint import fingerprint
from hillwise.learning.model import Model, load
from hillwise.methods.catalogue import follower
from hillwise.methods.diagram.method import Diagram


@dataclass(frozen=True, kw_only=True)
class Entry:
    label: str
    method: Portfolio | None = None
    """Without its model. None where diagrams of one width are compared."""
    order: str | None = None
    model: Model | None = None
    hand_rule: str | None = None
    """The label of the entry that does the same with no model."""
    untrained: str | None = None
    """The label of the entry with this model's first weights; None if it still has them."""

    @property
    def description(self) -> str:
        return describe(self.method) if self.method else self.order or "default order"

    @property
    def followed(self) -> Any:
        """The method with its model."""
        return self.method and make_method(self.method, {}, self.model)

    def does_as(self, other: "Entry") -> bool:
        return (self.method, self.order, _scorer(self.model)) == (other.method, other.order, _scorer(other.model))


def _scorer(model: Model | None) -> str | None:
    return fingerprint((model.learn, model.features, sorted(model.weights.items()))) if model else None


def describe(method: Any) -> str:
    """A method as it is written on the command line, with the options that are not at their defaults."""
    shown = [field for field in dataclasses.fields(method) if field.repr and field.name in option_names(method)]
    changed = [f"{field.name}={value}" for field in shown if (value := getattr(method, field.name)) != field.default]
    return f"{method.name}:{','.join(changed)}" if changed else method.name


def make_entry(given: Any, label: str | None, diagrams: bool, shared: Mapping[str, Any] | None = None) -> Entry:
    """An entry from a name, "NAME:KEY=VALUE,...", a method, a model or its `Path`.

    With `diagrams`, names are orderings. The `shared` options apply where the method has them and does not set them.
    """
    if isinstance(given, Entry):
        return given
    if isinstance(given, Path):
        given, label = load(given), label or given.stem
    if isinstance(given, Model):
        if diagrams:
            return Entry(label=label or "model", model=given)
        given = make_method(follower(given).name if given.plan is None else "auto", {}, given)
    if diagrams:
        if not isinstance(given, str) or ":" in given:
            raise InputError(f"with a width, an entry is the name of an ordering or a model, got {given!r}")
        return Entry(label=label or given, order=Diagram(order=given.lower()).order)
    if not isinstance(given, str | Portfolio):
        raise InputError(f"an entry is the name of a method, a method or a model, got {given!r}")
    named, options, file = _parse(given) if isinstance(given, str) else (given, {}, None)
    known = option_names(make_method(named, {}))
    options = {key: value for key, value in (shared or {}).items() if key in known} | options
    method: Any = make_method(named, options, load(file) if file else None)
    if (model := getattr(method, "model", None)) is None:
        return Entry(label=label or describe(method), method=method)
    label = label or (file.stem if file else "model")
    return Entry(label=label, method=dataclasses.replace(method, model=None), model=model)


def _parse(text: str) -> tuple[str, dict[str, Any], Path | None]:
    name, _, settings = text.partition(":")
    options = {}
    for setting in filter(str.strip, settings.split(",")):
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"write an entry as NAME:KEY=VALUE,..., got {text!r}")
        options[key] = value
    file = Path(options.pop("model")) if "model" in options else None
    return name.strip(), {key: parse_value(value) for key, value in options.items()}, file


def line_up(given: Any, diagrams: bool) -> list[Entry]:
    """The entries under labels of their own, and after them the controls that they lack."""
    if isinstance(given, Mapping):
        labelled: list[tuple[str | None, Any]] = [(str(label), entry) for label, entry in given.items()]
    else:
        several = isinstance(given, Iterable) and not isinstance(given, str)
        labelled = [(None, entry) for entry in (given if several else [given])]
    entries: list[Entry] = []
    for label, item in labelled:
        _add(entries, make_entry(item, label, diagrams))
    for at, entry in enumerate(list(entries)):
        if entry.model:
            rule = Entry(label=entry.description if entry.method else "hand rule", method=entry.method)
            fresh = dataclasses.replace(entry, label=f"{entry.label} untrained", model=entry.model.untrained())
            hand_rule = _control(entries, rule)
            untrained = None if fresh.does_as(entry) else _control(entries, fresh)
            entries[at] = dataclasses.replace(entry, hand_rule=hand_rule, untrained=untrained)
    if len(entries) < 2:
        raise InputError(f"a comparison needs a model or at least two {'orderings' if diagrams else 'methods'}")
    return entries


def _control(entries: list[Entry], control: Entry) -> str:
    return next((entry.label for entry in entries if entry.does_as(control)), None) or _add(entries, control)


def _add(entries: list[Entry], entry: Entry) -> str:
    taken, label = {other.label for other in entries}, entry.label
    if any(other.label == label and other.description != entry.description for other in entries):
        label = f"{label} ({entry.description})"
    entries.append(dataclasses.replace(entry, label=unused(label, taken)))
    return entries[-1].label


def unused(name: str, taken: set[str]) -> str:
    """The name, with a number after it if it is taken."""
    free, copies = name, 1
    while free in taken:
        copies += 1
        free = f"{name} ({copies})"
    return free
