"""A trained model, and its safetensors file."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.files import write_whole
from hillwise.learning.fingerprint import absorb, fingerprint

MODEL_VERSION = 1
GROUPS = ("weights", "initial", "checkpoint")
FACTS = {"problem": str, "learn": str, "method": str, "features": list, "training": dict, "trained_on": list}

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Model:
    problem: str
    learn: str
    """The choice that it makes: `steps`, `moves`, `relaxed` or `restricted`; `options` if it is only a `plan`."""
    method: str
    """The trainer."""
    features: list[str]
    weights: Arrays
    """The best on validation."""
    initial: Arrays
    """The weights before training, as a control."""
    checkpoint: Arrays = field(default_factory=dict)
    """What the trainer needs to go on."""
    training: dict[str, Any] = field(default_factory=dict)
    """Options, seed, work done and validation scores."""
    trained_on: list[str] = field(default_factory=list)
    """Fingerprints of the instances that it saw, those for validation too."""

    def __repr__(self) -> str:
        return f"Model({self.problem}, learn={self.learn!r}, method={self.method!r})"

    @property
    def plan(self) -> list[dict[str, Any]] | None:
        """The methods, options and shares that `auto` is to run, if training chose them. Empty for `auto` as it is."""
        return self.training.get("plan")

    def untrained(self) -> "Model":
        return dataclasses.replace(self, weights=self.initial, checkpoint={}, trained_on=[])

    def has_seen(self, problem: Any) -> bool:
        return fingerprint(problem) in self.trained_on

    def require_problem(self, name: str) -> None:
        if name != self.problem:
            raise InputError(f"the model was trained for {self.problem}, not for {name}")

    def require_features(self, names: list[str]) -> None:
        if names != self.features:
            raise InputError(f"the model was trained on the features {self.features}, but the problem now has {names}")

    def array(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        """Weights that compiled code can trust."""
        found = self.weights.get(name)
        if found is None or found.shape != shape or not np.isfinite(found).all():
            raise InputError(f"the model is damaged: it needs finite weights {name!r} of shape {shape}")
        return found

    def save(self, path: str | PathLike[str]) -> None:
        from safetensors.numpy import save

        arrays = {
            f"{group}/{name}": np.ascontiguousarray(a) for group in GROUPS for name, a in getattr(self, group).items()
        }
        facts = {name: json.dumps(getattr(self, name), default=np.generic.item) for name in FACTS}
        facts["format_version"] = str(MODEL_VERSION)
        write_whole(Path(path), save(arrays, facts | {"checksum": _checksum(arrays, facts)}))


def load(path: str | PathLike[str]) -> Model:
    """Read a model that `Model.save` or `hillwise train` wrote."""
    from safetensors import SafetensorError, safe_open

    from hillwise.learning.facts import checked

    if not Path(path).is_file():
        raise InputError("no such file", path)
    try:
        with safe_open(Path(path), "numpy") as file:
            facts = file.metadata() or {}
            if "format_version" not in facts:
                raise InputError("this safetensors file is not a hillwise model", path)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
    except (SafetensorError, TypeError, AttributeError) as error:
        raise InputError(f"this is no model file, or a damaged one ({error})", path) from None
    except OSError as error:
        raise InputError(f"cannot read the file: {error}", path) from None
    if facts["format_version"] != str(MODEL_VERSION):
        raise InputError(f"format version {facts['format_version']} is not one that this release reads", path)
    if facts.pop("checksum", None) != _checksum(arrays, facts):
        raise InputError("the model file is damaged: its checksum does not match", path)
    groups = {g: {name.partition("/")[2]: a for name, a in arrays.items() if name.startswith(f"{g}/")} for g in GROUPS}
    try:
        return checked(Model(**groups, **{name: json.loads(facts.get(name, "null")) for name in FACTS}))  # type: ignore[arg-type]
    except (ValueError, RecursionError) as error:
        raise InputError(f"the model file is not valid: {error}", path) from None


def _checksum(arrays: Arrays, facts: dict[str, str]) -> str:
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    absorb(digest, sorted(arrays.items()))
    return digest.hexdigest()
