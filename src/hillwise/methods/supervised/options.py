"""The methods `boosting`, `mlp` and `seq2seq`."""

import dataclasses
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.extras import require_extra
from hillwise.core.search import Search
from hillwise.core.task import Task
from hillwise.learning.model import Arrays, Model
from hillwise.learning.trainer import Course, Training
from hillwise.methods.neural.options import Neural
from hillwise.methods.policy.arena import Policy
from hillwise.methods.policy.learner import Learner
from hillwise.methods.supervised.table import TABLE, Layout, Predictor, TableTraining, prediction
from hillwise.methods.supervised.teacher import SELF, Teacher

FORMS = ("policy", TABLE)
OWN_EPISODES = 16  # on each instance, where it learns from the best of them


@dataclass(frozen=True, kw_only=True)
class Supervised(Learner):
    """As a method it has no teacher, and imitates its own best episodes."""

    learns = ("steps", TABLE)

    learn: str | None = None
    """`steps` (the default), or `table`, which is the same as form=table."""
    form: str = "policy"
    """policy: imitate each step of a solution. table: predict an ordered row of numbers from a padded one."""
    teacher: str | None = None
    """In training, the method that solves the instances (default: auto), or self for the learner's best episodes."""
    teacher_evaluations: int | None = None
    """For each instance. Default: 1,000 for each variable."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.form not in FORMS:
            raise unknown_name("form", str(self.form), FORMS)
        if isinstance(self.teacher_evaluations, float) and self.teacher_evaluations.is_integer():  # such as 1e6
            object.__setattr__(self, "teacher_evaluations", int(self.teacher_evaluations))
        require_number("teacher_evaluations", self.teacher_evaluations, 1, 2**62, whole=True)
        if self.form == TABLE and self.learn is None:
            object.__setattr__(self, "learn", TABLE)

    @classmethod
    def follows(cls, model: Model) -> bool:
        return model.method == cls.name

    def hired(self, course: Course) -> Teacher:
        return Teacher.of(str(self.teacher or "auto"), self.teacher_evaluations, course)

    def least_episodes(self) -> int:
        return OWN_EPISODES if self.teacher == SELF else 1

    @abstractmethod
    def imitation(self, course: Course) -> Training: ...

    @abstractmethod
    def predictor(self, layout: Layout, seed: int = 0, threads: int | None = None) -> Predictor:
        """An untrained one. Without a count of threads it is only to predict, on one."""

    def begin(self, course: Course) -> Training:
        if course.learn != TABLE:
            if self.form == TABLE:
                raise InputError(f"form=table predicts whole rows, and does not learn {course.learn}")
            return self.imitation(course)
        if self.teacher == SELF:
            raise InputError("a table needs a solver as its teacher, not self")
        layout = Layout.of(course.tasks + course.held_out)
        predictors = [self.predictor(layout, course.seed, course.workers) for _ in range(2)]
        return TableTraining(course, self.hired(course), layout, *predictors)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        if self.model and self.model.learn == TABLE:
            options, layout = self.of(self.model), Layout.saved(self.model.weights)
            assert isinstance(options, Supervised)
            predictor = options.predictor(layout)
            predictor.load(self.model.weights)
            return prediction(task, layout, predictor)
        if self.learn == TABLE:
            raise InputError(f"a table is learned beforehand: train {self.name} with form=table, and give the model")
        if self.teacher not in (None, SELF):
            raise InputError(f"a teacher is for `train`; in `solve`, {self.name} learns from its own best episodes")
        return super(Supervised, dataclasses.replace(self, teacher=SELF)).start(task, rng, worker)


@dataclass(frozen=True, kw_only=True)
class Boosting(Supervised):
    """Learn from solved instances with gradient-boosted trees (XGBoost)."""

    name = "boosting"

    trees: int = 1000
    """The most that it grows, for each output."""
    depth: int = 6
    """Of a tree."""
    rate: float = 0.3
    """The share of each tree's correction that is kept."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("trees", self.trees, 1, 10**6, whole=True)
        require_number("depth", self.depth, 1, 20, whole=True)
        require_number("rate", self.rate, 1e-6, 1)

    def imitation(self, course: Course) -> Training:
        require_extra("xgboost", self.name)
        from hillwise.methods.supervised.ranking import Ranking

        return Ranking(self, course)

    def policy(self, weights: Arrays, task: Task) -> Policy:
        require_extra("xgboost", f"a model trained by {self.name}")
        from hillwise.methods.supervised.ranking import Ranker

        return Ranker.of(self, self.view().feature_names(task), weights)

    def predictor(self, layout: Layout, seed: int = 0, threads: int | None = None) -> Predictor:
        require_extra("xgboost", self.name)
        from hillwise.methods.supervised.forest import ForestPredictor

        return ForestPredictor(self, layout, threads or 1)


@dataclass(frozen=True, kw_only=True)
class SupervisedNetwork(Supervised, Neural):
    units: int | None = None
    """The width of the network. Default: 32 for mlp and else 64; for a table, 256 and 64."""

    def defaults(self) -> dict[str, Any]:
        table = {"units": 256 if self.network == "mlp" else 64, "rate": 0.005}
        return super().defaults() | (table if self.learn == TABLE else {})

    def imitation(self, course: Course) -> Training:
        require_extra("torch", self.name)
        from hillwise.methods.supervised.imitation import Imitation

        return Imitation(self, course)

    def predictor(self, layout: Layout, seed: int = 0, threads: int | None = None) -> Predictor:
        if self.network != type(self).network:
            raise InputError(f"the table of {self.name} has a network of its own; network= is for form=policy")
        require_extra("torch", self.name)
        from hillwise.methods.supervised.networks import NetworkPredictor

        return NetworkPredictor(self, layout, seed, threads)


@dataclass(frozen=True, kw_only=True)
class MLP(SupervisedNetwork):
    """Learn from solved instances with a fully connected network."""

    name = "mlp"


@dataclass(frozen=True, kw_only=True)
class Seq2Seq(SupervisedNetwork):
    """Learn from solved instances with an LSTM encoder and decoder, which as a policy is a pointer network."""

    name = "seq2seq"

    network: str = "pointer"
    """pointer (an LSTM pointer network), mlp, attention or graph (structure2vec)."""
