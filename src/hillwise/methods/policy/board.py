"""What a policy sees and says. Each lane of a board holds one episode."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.task import Candidate, Task
from hillwise.learning.trainer import Cut, slices

FRESH, PLAYING, SOLVED, DEAD = range(4)
FIRST_LANE, EVALUATIONS, LIMIT, LANES_DONE, UNTRIED, KEPT = range(6)
RULE = "rule"  # the name of a first feature that is highest for the choice of the hand rule


class Shape(NamedTuple):
    slots: int
    """The most candidates in a step."""
    steps: int
    """The most steps in an episode."""
    elements: int


@dataclass
class Board(Kernel):
    """Every array has a row for each lane."""

    features: np.ndarray
    """(lanes, slots, features). Slots from `counts` on hold stale but finite numbers, here and below."""
    elements: np.ndarray
    """(lanes, slots): the element that each candidate is about."""
    numbers: np.ndarray
    """(lanes, slots): the game's own number for each candidate."""
    counts: np.ndarray
    ends: np.ndarray
    """(lanes, 2): the first and the last element chosen, or -1."""
    left: np.ndarray
    """The most steps still to come."""
    choices: np.ndarray
    """The slot to take, for the policy to write. In a fresh lane: the number of a forced opening, or -1."""
    rewards: np.ndarray
    """Of the last step. They are gains, as are `values`."""
    values: np.ndarray
    status: np.ndarray
    depths: np.ndarray
    actions: np.ndarray
    """(lanes, elements): the action that each variable has taken."""
    open: np.ndarray
    """(lanes, elements): those that may still be chosen."""
    changes: np.ndarray
    """(lanes, 2): the sum and the number of the changes in the objective seen so far: the unit of the features."""

    @classmethod
    def of(cls, lanes: int, slots: int, features: int, elements: int) -> "Board":
        def whole(*shape: int) -> np.ndarray:
            return np.zeros((lanes, *shape), np.int64)

        return cls(
            features=np.zeros((lanes, slots, features), np.float32),
            elements=np.zeros((lanes, slots), np.int32),
            numbers=whole(slots),
            counts=whole(),
            ends=whole(2),
            left=whole(),
            choices=whole(),
            rewards=np.zeros(lanes),
            values=np.zeros(lanes),
            status=whole() + DEAD,
            depths=whole(),
            actions=whole(elements),
            open=np.zeros((lanes, elements), bool),
            changes=np.zeros((lanes, 2)),
        )

    def clear(self, lane: int, elements: int) -> None:
        self.status[lane], self.depths[lane], self.values[lane], self.rewards[lane] = PLAYING, 0, 0.0, 0.0
        self.ends[lane, 0], self.ends[lane, 1], self.changes[lane, 0], self.changes[lane, 1] = -1, -1, 0.0, 0.0
        for element in range(self.actions.shape[1]):
            self.actions[lane, element], self.open[lane, element] = 0, element < elements

    def mark(self, lane: int, element: int) -> None:
        """Count a step about this element."""
        if self.depths[lane] == 0:
            self.ends[lane, 0] = element
        self.ends[lane, 1] = element
        self.depths[lane] += 1

    def end(self, lane: int, status: int) -> None:
        self.status[lane], self.counts[lane] = status, 0

    def observe(self, lane: int, change: float) -> None:
        if change != 0:
            self.changes[lane, 0] += abs(change)
            self.changes[lane, 1] += 1

    def unit(self, lane: int) -> float:
        return self.changes[lane, 0] / self.changes[lane, 1] if self.changes[lane, 1] else 1.0

    def mask(self) -> np.ndarray:
        """Python only. (lanes, slots): which slots hold a candidate."""
        return np.arange(self.elements.shape[1]) < self.counts[:, None]


@dataclass
class Play(Kernel):
    """The episodes of one instance, in adjacent lanes. Other kernels may call `begin` and `take` themselves."""

    board: Board
    lanes: int
    tally: np.ndarray
    """See `new_tally`."""

    def run(self) -> None:
        """Begin the fresh lanes, and take the choices of those in play. At the limit it pauses, with lanes left."""
        board, tally = self.board, self.tally
        while tally[LANES_DONE] < self.lanes and tally[EVALUATIONS] < tally[LIMIT]:
            lane = tally[FIRST_LANE] + tally[LANES_DONE]
            if tally[UNTRIED]:
                self.try_on(lane)
            else:
                board.rewards[lane] = 0.0
                if board.status[lane] == FRESH:
                    self.begin(lane, board.choices[lane])
                elif board.status[lane] == PLAYING:
                    self.take(lane, board.choices[lane])
            tally[LANES_DONE] += tally[UNTRIED] == 0
        if tally[LANES_DONE] == self.lanes:
            tally[LANES_DONE] = 0

    def begin(self, lane: int, opening: int) -> None:
        """Start an episode, and list its first candidates."""
        raise NotImplementedError

    def take(self, lane: int, slot: int) -> None:
        """Take a candidate, and list the next ones. A lane in play has at least one."""
        raise NotImplementedError

    def try_on(self, lane: int) -> None:
        """Go on with the candidates that `begin` or `take` left UNTRIED, up to the limit."""


def new_tally(evaluations: int = 0) -> np.ndarray:
    """A play's FIRST_LANE on the board, its EVALUATIONS and the LIMIT on them, and how far it has come.

    That is the number of LANES_DONE, and of the next lane's candidates that are still UNTRIED or were KEPT.
    """
    return np.array([0, evaluations, 2**62, 0, 0, 0])


class Game(ABC):
    """The Python side of a `Play`."""

    task: Task
    play: Play
    run: Callable[[], None]
    elements: np.ndarray
    """float32 (elements, columns), each column standardised."""
    openings: int = 1
    """The number of first steps that can be forced."""
    symmetric: bool = False
    """Whether any opening is as good as another, as a tour's first city is."""
    cost: int
    """The most evaluations that a lane spends on a step."""
    stride: int = 1
    """The most of those that it spends without a look at the limit."""
    costly: bool = True
    """Whether a step of all lanes may take long."""
    slice: int = 1

    def run_in_slices(self, over: Callable[[], bool]) -> None:
        """`run` to its end, unless time is `over` first."""
        tally = self.play.tally
        tally[LANES_DONE] = tally[UNTRIED] = 0
        for size in slices(self.slice):
            self.slice, tally[LIMIT] = size, tally[EVALUATIONS] + size
            self.run()
            if not (tally[LANES_DONE] or tally[UNTRIED]):
                return
            if over():
                raise Cut

    @property
    def links(self) -> tuple[np.ndarray, ...]:
        """The two ends and the weight of each link between elements."""
        return np.zeros(0, int), np.zeros(0, int), np.zeros(0)

    def renew(self, rng: np.random.Generator) -> None:  # noqa: B027
        """Draw what is random in the episodes to come."""

    @abstractmethod
    def best(self, beating: Candidate | None) -> Candidate | None:
        """Of all its episodes."""


def standardised(data: np.ndarray) -> np.ndarray:
    centred = data - data.mean(axis=0) if len(data) else data
    spread = np.sqrt((centred**2).sum(axis=0) / max(1, len(data)))
    return (centred / np.where(spread > 0, spread, 1)).astype(np.float32)
