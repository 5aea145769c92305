"""The generations of `es`, `ga` and `neat`, which differ only in how a `Breed` makes and selects its networks."""

from abc import ABC, abstractmethod
from collections.abc import Generator

import numpy as np

from hillwise.core.errors import InputError
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, restore
from hillwise.methods.evolution.episodes import Job, Outcome, Player
from hillwise.methods.evolution.league import League
from hillwise.methods.evolution.networks import Networks, unscaled
from hillwise.methods.policy.arena import Work
from hillwise.methods.policy.board import RULE, Game
from hillwise.methods.policy.learner import UNSOLVED, Learner, PolicyTraining

MEASURED = 16  # instances on which the features are measured
STEPS = 2**19  # in a generation, unless options say otherwise
EXPLORED = 2  # episodes with slips for each that only repeated an earlier one
MOST_SEEN, MOST_WEIGHTS = 2**18, 2**23
SLIPS = 0.1  # while the features are measured, so that they show more than the hand rule's own path


class Breed(ABC):
    """Its networks see inputs that have a mean of 0 and a spread of 1."""

    size: int
    """The networks that play each instance."""
    batch: int
    """The instances that a generation should play."""
    varies = False
    """Whether each instance is played by other networks."""

    @abstractmethod
    def propose(self, batch: int, rng: np.random.Generator) -> list[Networks]:
        """For each instance."""

    @abstractmethod
    def select(self, fitness: np.ndarray, rng: np.random.Generator) -> None:
        """Go on to the next generation, from the (instances, networks) gains of those last proposed."""

    @abstractmethod
    def champion(self) -> Networks:
        """The one network that a model would hold."""

    @abstractmethod
    def adopt(self, network: Networks) -> None:
        """Start anew from this one."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """All that changes. `restore` writes into them."""


class Evolver(Learner):
    batch: int | None

    @abstractmethod
    def breed(self, inputs: int, ruled: bool, rng: np.random.Generator) -> Breed:
        """If `ruled`, its champion scores by the first input alone."""


class Evolving(PolicyTraining):
    options: Evolver

    def __init__(self, options: Evolver, course: Course) -> None:
        super().__init__(options, course)
        self.breed = self.options.breed(
            len(self.features), self.features[0] == RULE, np.random.default_rng(course.seed)
        )
        self.scaling, self.generation, self.adopted = unscaled(len(self.features)), np.zeros(1, int), False
        self.steps = max(1, *(self.view.shape(task).steps for task in course.tasks[:100]))
        self.batch = options.batch or int(np.clip(STEPS // (self.steps * self.breed.size), 1, self.breed.batch))
        if course.learn == "steps" and not self.breed.varies:
            self.batch = min(self.batch, len(course.tasks))  # an episode would only repeat itself
        if self.breed.size * (self.batch if self.breed.varies else 1) * self.champion().weights.size > MOST_WEIGHTS:
            raise InputError(f"a generation holds at most {MOST_WEIGHTS:,} weights; lower population, batch or units")
        self.league, self.seen, self.slips = League(course, self.view), set[int](), 1 / self.steps
        self.player = Player(self.view, course.tasks[0], self.champion())  # compiles where the clock leaves that out

    def champion(self) -> Networks:
        return self.breed.champion()._replace(scaling=self.scaling)

    def _jobs(self, networks: list[Networks], scaling: np.ndarray, rng: np.random.Generator) -> list[Job]:
        count = len(self.course.tasks)
        instances = np.resize(rng.choice(count, min(count, len(networks)), replace=False), len(networks)).tolist()
        drawn = zip(instances, networks, rng.integers(2**62, size=len(networks)).tolist(), strict=True)
        return [Job(instance, members._replace(scaling=scaling), seed) for instance, members, seed in drawn]

    def _generation(self) -> Generator[list[Job], list[Outcome], None]:
        """Yields jobs and is sent their outcomes. Nothing changes before the last of those."""
        rng, scaling = np.random.default_rng([self.course.seed, 1, int(self.generation[0])]), self.scaling
        if not (self.generation[0] or self.adopted):
            jobs = self._jobs([self.champion()] * min(MEASURED, len(self.course.tasks)), scaling, rng)
            outcomes = yield [job._replace(slips=slips, measures=True) for slips in (0.0, SLIPS) for job in jobs]
            scaling = standardising(np.sum([outcome.moments for outcome in outcomes], axis=0))
        self.played = self._jobs(self.breed.propose(self.batch, rng), scaling, rng)
        outcomes = yield self.played
        self.breed.select(np.array([fitness(outcome) for outcome in outcomes]), rng)
        self.scaling, self.generation = scaling, self.generation + 1

    def advance(self, progress: float) -> None:
        generation, spent = self._generation(), 0
        jobs: list[Job] | None = next(generation)
        while jobs:
            outcomes = self.league.play(jobs)
            jobs, spent = _sent(generation, outcomes), spent + sum(outcome.evaluations for outcome in outcomes)
        self.evaluations += max(1, spent)

    def round(self, progress: float) -> Work:
        """On one instance. As far as its networks repeat their episodes, the champion also plays with slips."""
        generation = self._generation()
        jobs: list[Job] | None = next(generation)
        while jobs:
            outcomes = []
            for job in jobs:
                outcomes.append((yield from self._paced(job)))
            jobs = _sent(generation, outcomes)
        if self.course.learn == "steps" and (repeats := sum(map(self._repeats, outcomes))):
            champion = self.champion()
            copies = champion.weighted(champion.weights.repeat(EXPLORED * repeats, axis=0))
            outcome = yield from self._paced(Job(0, copies, self.played[0].seed, self.slips))
            stale = self._repeats(outcome) > len(outcome.paths) / 4
            self.slips = min(max(self.slips * (2 if stale else 0.5), 1 / self.steps), 1.0)

    def _repeats(self, outcome: Outcome) -> int:
        if len(self.seen) > MOST_SEEN:
            self.seen.clear()
        known = len(self.seen)
        self.seen.update(outcome.paths.tolist())
        return len(outcome.paths) - (len(self.seen) - known)

    def _paced(self, job: Job) -> Generator[int, None, Outcome]:
        for cost in self.player.paced(job, self.room):
            self.evaluations = self.player.evaluations
            yield cost
        self.evaluations = self.player.evaluations
        return self.player.outcome()

    def games(self) -> list[Game]:
        return self.player.games

    def weights(self) -> Arrays:
        return self.champion().arrays()

    def adopt(self, weights: Arrays) -> None:
        self.breed.adopt(network := Networks.saved(weights, len(self.features)))
        self.scaling, self.adopted = network.scaling, True

    def validate(self, weights: Arrays) -> float:
        network, first = Networks.saved(weights, len(self.features)), len(self.course.tasks)
        outcomes = self.league.play([Job(first + at, network, at) for at in range(len(self.course.held_out))])
        unsolved = sum(bool(outcome.missed[0]) for outcome in outcomes)
        return -UNSOLVED * unsolved if unsolved else float(np.mean([outcome.gains[0] for outcome in outcomes]))

    def _arrays(self) -> Arrays:
        return self.breed.arrays() | {"scaling": self.scaling, "generations": self.generation}

    def checkpoint(self) -> Arrays:
        return {name: array.copy() for name, array in self._arrays().items()}

    def restore(self, checkpoint: Arrays) -> None:
        restore(self._arrays(), checkpoint)


def _sent(generation: Generator[list[Job], list[Outcome], None], outcomes: list[Outcome]) -> list[Job] | None:
    try:
        return generation.send(outcomes)
    except StopIteration:
        return None


def standardising(moments: np.ndarray) -> np.ndarray:
    mean, square = moments[1:] / moments[0].clip(1)
    spread = np.sqrt((square - mean**2).clip(0))
    return np.array([mean, 1 / np.where(spread > 1e-5 * abs(mean), spread, np.where(mean, abs(mean), 1))])


def fitness(outcome: Outcome) -> np.ndarray:
    """The gains. An episode without a solution lies below all others, and the lower the sooner it ended."""
    if not outcome.missed.any():
        return outcome.gains
    found = outcome.gains[outcome.missed == 0]
    low, margin = (found.min(), np.ptp(found) or abs(found.min()) or 1.0) if len(found) else (0.0, 1.0)
    return np.where(outcome.missed, low - margin * (0.5 + outcome.missed / outcome.missed.max() / 2), outcome.gains)
