"""The Python side of a search with a value function: its features, and where its weights come from."""

import contextlib
import math
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.derived.moves import SUMMARY
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.protocol import Problem, names_of, offers, require
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.learning.trail import Trail
from hillwise.learning.value import ValueFunction
from hillwise.methods.local.guided import LEFT, OBJECTIVE, VIOLATION, GuidedWalk
from hillwise.methods.local.portrait import portrait
from hillwise.methods.local.search import LocalSearch
from hillwise.methods.local.trust import Trust

TRAINERS = ("td", "rout", "stage")
CHOICES = ("learned", "frozen", "random", "zero")
MOST_FEATURES, PATH = 32, 128


def own_features(problem: Problem) -> list[str]:
    """The names of the problem's features, or of the default ones."""
    if offers(problem, "features_after"):
        require(problem, "`features_after` does not work alone", "state_features")
    if not offers(problem, "state_features"):
        return list(SUMMARY)
    names = names_of(problem, "state_features")
    if len(names) > MOST_FEATURES or len({*names, OBJECTIVE, VIOLATION, LEFT}) != len(names) + 3:
        raise InputError(
            f"`state_feature_names` must be at most {MOST_FEATURES} different names, none of them "
            f"{OBJECTIVE!r}, {VIOLATION!r} or {LEFT!r}, got {names!r}"
        )
    return names


def fixed_weights(weights: Any) -> dict[str, float] | None:
    """Those of the option `weights`, or None if it is one of the words."""
    if isinstance(weights, str) and ":" not in weights:
        if weights not in CHOICES:
            raise unknown_name("choice of weights", weights, [*CHOICES, "FEATURE:WEIGHT"])
        return {} if weights == "zero" else None
    with contextlib.suppress(TypeError, ValueError):
        pairs = (part.split(":") for part in re.split("[;,]", weights)) if isinstance(weights, str) else weights
        fixed = {name.strip(): float(weight) for name, weight in dict(pairs).items()}
        if all(abs(weight) < 1e100 for weight in fixed.values()):
            return fixed
    raise InputError(f"weights must be {', '.join(CHOICES)} or numbers by feature, as in 'a:1;b:-2', got {weights!r}")


@dataclass(frozen=True, kw_only=True)
class Follower:
    """The options of every method that can follow a value function."""

    weights: str | dict[str, float] = "learned"
    """Of the value function. The controls are `frozen` (a model's), `random`, `zero`, and fixed ones: `a:1;b:-2`."""
    model: Model | None = None

    def __post_init__(self) -> None:
        fixed_weights(self.weights)

    @classmethod
    def follows(cls, model: Model) -> bool:
        return model.method in TRAINERS


@dataclass(frozen=True, kw_only=True)
class Shaped(Follower):
    """The options of a plain search that goes by f + gamma V when it is given a value function."""

    gamma: float = 1.0
    """The weight of the value function, if there is one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("gamma", self.gamma, 0, 1e100)

    @property
    def guided(self) -> bool:
        return self.model is not None or self.weights != "learned"


@dataclass
class Guidance:
    """Gives a search a guided walk in place of its own, and spends its last row on trying moves."""

    search: LocalSearch
    options: Follower
    kind: str = "linear"
    timed: bool = False
    """Whether the steps left are a feature. A model decides this and `kind` for itself."""
    names: list[str] = field(init=False)
    walk: GuidedWalk = field(init=False)

    def __post_init__(self) -> None:
        search, plain, model = self.search, self.search.walk, self.options.model
        if model:
            self.kind, self.timed = model.training["options"]["function"], LEFT in model.features
        own = own_features(search.task.problem)
        self.names = [*own, OBJECTIVE, *[VIOLATION] * plain.penalised, *[LEFT] * self.timed]
        if self.kind == "quadratic" and len(own) > MOST_FEATURES // 2:
            raise InputError(f"a quadratic function takes at most {MOST_FEATURES // 2} features, got {len(own)}")
        self.rng = search.rng.spawn(1)[0]  # leaves the search's own draws as they would be without guidance
        function = ValueFunction.zero(self.kind, len(self.names), self.rng)
        now, after, slopes = np.zeros((3, len(own) + 2 + plain.penalised))
        inherited: dict[str, Any] = vars(plain) | {"ledger": np.pad(plain.ledger, ((0, 0), (0, 1)))}
        self.walk = search.walk = GuidedWalk(
            **inherited,
            function=function,
            schedule=np.zeros((2, len(function.terms))),
            slopes=slopes,
            now=now,
            after=after,
            own_now=now[: len(own)],
            own_after=after[: len(own)],
            path=Trail(np.zeros((PATH, len(now)))),
            trust=Trust(),
            size=max(1, len(search.task.space)),
            gamma=1.0,
            top=max(1, search.task.space.sizes.max(initial=0) - 1),
            screen=math.inf,
            curved=self.kind != "linear",
            own=len(own),
            described=search.offers("state_features"),
            incremental=search.offers("features_after"),
            tupled=isinstance(plain.rows.like, tuple),
        )
        self._weigh(model, fixed_weights(self.options.weights))

    def _weigh(self, model: Model | None, fixed: dict[str, float] | None) -> None:
        function, schedule = self.walk.function, self.walk.schedule
        if model:
            model.require_features(self.names)
        if fixed is not None:
            for name, weight in fixed.items():
                if name not in self.names:
                    raise unknown_name("feature", name, self.names)
                function.add(self.names.index(name), weight)
            schedule[:] = function.weights
        elif model:
            function.parameters[:] = model.array("function", function.parameters.shape)
            schedule[:] = model.array("schedule", schedule.shape)
            if not (function.spread > 0).all():
                raise InputError("the model is damaged: the spreads of its features must be positive")
        elif self.options.weights == "frozen":
            raise InputError("weights=frozen keeps the weights of a model, so it needs one")

    def scramble(self) -> None:
        """Turn the model's linear weights in a random direction, but keep their effect on a move as large."""
        if self.options.model is None:
            raise InputError("random weights take their size from a model, so weights=random needs one here")
        schedule, count = self.walk.schedule, len(self.names)
        units = self.options.model.array("units", (count,)) * self.walk.function.spread
        used = units > 0
        sizes = np.linalg.norm(schedule[:, 1 : 1 + count][:, used] / units[used], axis=1)
        direction = self.rng.normal(size=count) * used
        schedule[:] = 0
        schedule[:, 1 : 1 + count] = np.outer(sizes, direction * units / (np.linalg.norm(direction) or 1))


class ShapedSearch(LocalSearch):
    """A search whose walk is guided if its options give it a value function."""

    def __init__(self, options: Shaped, task: Task, rng: np.random.Generator, rows: int) -> None:
        super().__init__(task, rng, rows + options.guided)
        self.guidance = Guidance(self, options) if options.guided else None
        if self.guidance:
            if options.weights == "random":
                self.guidance.scramble()
            self.guidance.walk.gamma = options.gamma
            self.guidance.walk.trust.guarded = fixed_weights(options.weights) is None
            self.guidance.walk.age(0.5)

    def details(self) -> dict[str, Any]:
        if not self.guidance:
            return {}
        function = self.guidance.walk.function
        function.weights[:] = self.guidance.walk.schedule.mean(axis=0)
        return portrait(function, self.guidance.walk, self.guidance.names)
