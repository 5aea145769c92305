"""Channel routing's input and referee, and the hooks that lead to its moves and steps."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from os import PathLike
from typing import Any, Self

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.random import Random
from hillwise.core.spaces import Integers
from hillwise.formats.channel import read_channel
from hillwise.formats.decimals import numeric_array
from hillwise.formats.limits import LIMITS, check_count
from hillwise.problems.channel.filling import NEED, Filling, Progress
from hillwise.problems.channel.groups import FEATURES, Grouping, Groups
from hillwise.problems.channel.left_edge import left_edge
from hillwise.problems.channel.picture import draw
from hillwise.problems.channel.pieces import DOWN, UP, Pieces, cut, met_by
from hillwise.problems.channel.zones import Zones
from hillwise.problems.pictures.wires import plot_channel

DOGLEGS = ("none", "pins")
PLANS = ((3.0, 0.1), (2.0, 0.1), (6.0, 0.1), (3.0, 0.03), (1.5, 0.1), (3.0, 0.25))  # steepness and credit, best first
MOST_EXPLAINED = 12  # constraints of a cycle
MOST_PLANNED = 20_000_000  # pieces times tracks, over all the plans that `greedy` tries
QUICKLY_PLANNED = 200_000  # pieces times tracks, beyond which the left-edge rule gives a first answer
LARGE = 5000  # pieces


class Channel:
    """Join the pins of each net in the fewest tracks, with horizontal wires on one layer and vertical ones on another.

        hw.solve(Channel(top=[1, 2, 0], bottom=[0, 1, 2])).solution  # [[1, 1, 2, 2], [2, 2, 3, 1]]

    `top` and `bottom` give the net of each column's pin, or 0. With `doglegs="pins"` a net may change its track at its
    own pins, and with "none" it keeps one. `x[i]` is the track of piece i, from 0 at the top; `net`, `first` and `last`
    describe the pieces, with columns from 0.
    """

    sense = "min"
    families = ("random",)
    state_feature_names = FEATURES
    check_indices = False

    def __init__(self, top: Any, bottom: Any, doglegs: str = "pins") -> None:
        if not isinstance(doglegs, str) or doglegs not in DOGLEGS:
            raise unknown_name("kind of doglegs", str(doglegs), DOGLEGS)
        self.top, self.bottom, self.doglegs = _pins(top, "top"), _pins(bottom, "bottom"), doglegs
        if len(self.top) != len(self.bottom):
            raise InputError(f"top has {len(self.top)} pins and bottom {len(self.bottom)}; write 0 for no pin")
        self.net, self.first, self.last = cut(self.top, self.bottom, doglegs == "pins")
        upper, lower = (met_by(pins, self.net, self.first, self.last) for pins in (self.top, self.bottom))
        self.facing = np.flatnonzero((upper[0] >= 0) & (lower[0] >= 0) & (self.top != self.bottom))
        """The columns that hold vertical wires of two nets. `upper` and `lower` are the pieces that these reach."""
        self.upper, self.lower = upper.take(self.facing, axis=1), lower.take(self.facing, axis=1)

    def __repr__(self) -> str:
        return f"Channel({len(self.top)} columns, {len(np.unique(self.net))} nets, doglegs={self.doglegs!r})"

    def space(self) -> Integers:
        return Integers(np.full(len(self.net), len(self.net)))

    def objective(self, x: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(x)))

    def violation(self, x: np.ndarray) -> tuple[int, int]:
        """The shorts between horizontal wires, and between vertical ones."""
        return len(self._track_shorts(x)[0]), len(self._column_shorts(x))

    def _track_shorts(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        along = np.argsort(x, kind="mergesort")
        left, right = along[:-1], along[1:]
        short = (x[left] == x[right]) & (self.last[left] >= self.first[right]) & (self.net[left] != self.net[right])
        return left[short], right[short]

    def _column_shorts(self, x: np.ndarray) -> np.ndarray:
        down_to = np.maximum(x[self.upper[0]], x[self.upper[1]])
        return self.facing[down_to >= np.minimum(x[self.lower[0]], x[self.lower[1]])]

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces.of(self.net, self.first, self.last, self.upper, self.lower)

    @cached_property
    def _cycle(self) -> list[int]:
        return [] if self.chains[DOWN].all() else self.pieces.cycle(self.chains[DOWN] == 0)

    @property
    def cycle(self) -> list[int]:
        """Nets that must each lie above the next, and the last above the first. Empty if the channel can be routed."""
        return self.net[self._cycle].tolist()

    @property
    def density(self) -> int:
        """The most nets that need a track in one column."""
        return int(self.pieces.densities().max())

    @property
    def longest_path(self) -> int:
        """The most pieces that must lie one above the other, if there is no cycle."""
        return int(self.chains[DOWN].max(initial=0))

    @cached_property
    def chains(self) -> list[np.ndarray]:
        """For each piece, the longest chain of constraints from it down, and from it up."""
        return [self.pieces.chains(way) for way in (DOWN, UP)]

    @cached_property
    def zones(self) -> Zones:
        return Zones.of(self.pieces, self.chains[DOWN])

    @cached_property
    def least(self) -> float:
        """A number of tracks that no routing beats: infinite with a cycle, and at least density and longest path."""
        return math.inf if self.cycle else float(self.zones.least_tracks(self.chains[UP]))

    def best_possible(self) -> float:
        return self.least

    def effort(self) -> dict[str, float]:
        if len(self.net) <= LARGE:
            return {"greedy": 0.1, "exact": 0.25, "beam": 0.65}
        return {"greedy": 0.9, "beam": 0.1}

    def greedy(self) -> np.ndarray:
        """Fill each track by its plan. Of a few ways to plan, the best counts."""
        return min((x for x in self.drafts() if x is not None), key=self.objective)

    def drafts(self) -> Iterator[np.ndarray | None]:
        n = len(self.net)
        yield (x := self._track_each() if self.cycle or n * self.least <= QUICKLY_PLANNED else left_edge(self.pieces))
        for plan in () if self.cycle else PLANS[: 1 + int(MOST_PLANNED / max(1, n * self.least))]:
            if self.objective(x) <= self.least:
                return
            for draft in Filling.of(self.pieces, self.zones, *plan).planned():
                x = x if draft is None else draft
                yield draft

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """A track for each piece, unless local search would take minutes to come down from that."""
        return self._track_each() if self.cycle or len(self.net) <= LARGE else left_edge(self.pieces)

    def _track_each(self) -> np.ndarray:
        return np.argsort(np.argsort(self.chains[UP], kind="stable"))

    # Moves: see `groups`.

    @cached_property
    def groups(self) -> Groups:
        return Groups.of(
            self.pieces, self.chains[UP].clip(1), self.chains[DOWN].clip(1), 1 if self.cycle else int(self.least)
        )

    def moves(self) -> int:
        return 0 if self.cycle else 2 * len(self.net) ** 2

    def to_state(self, x: np.ndarray) -> Grouping:
        return self.groups.grouping(x)

    def from_state(self, state: Grouping) -> np.ndarray:
        return state.rank[state.group]

    def pick(self, state: Grouping, rng: Random) -> int:
        return self.groups.pick(state, rng)

    def delta(self, state: Grouping, move: int) -> float:
        return self.groups.delta(state, move)

    def nudge(self, state: Grouping, move: int) -> float:
        return self.groups.nudge(state)

    def apply(self, state: Grouping, move: int) -> None:
        self.groups.apply(state)

    def temperatures(self) -> tuple[float, float]:
        return 0.1, 0.015

    def touched(self, state: Grouping, move: int) -> tuple[int, int]:
        n = len(self.net)
        return move % n, move % n if move < n * n else move // n % n

    def state_features(self, state: Grouping, out: np.ndarray) -> None:
        self.groups.features(state, out)

    def features_after(self, state: Grouping, move: int, out: np.ndarray) -> None:
        self.groups.features_after(state, out)

    # Steps: see `filling`.

    @cached_property
    def filling(self) -> Filling:
        return Filling.of(self.pieces, self.zones, *PLANS[0])

    def root(self) -> Progress:
        return self.filling.root()

    def decode(self, actions: np.ndarray) -> np.ndarray:
        return self.filling.tracks(actions)

    def allowed(self, state: Progress, variable: int, action: int) -> bool:
        return self.filling.allowed(state, action)

    def priority(self, state: Progress, variable: int, action: int) -> float:
        return float(state.plan[action])

    def step(self, state: Progress, variable: int, action: int) -> float:
        return self.filling.step(state, action)

    def bound(self, state: Progress, depth: int) -> float:
        return self.least if depth == 0 else float(state.marks[NEED])

    def estimate(self, state: Progress, depth: int) -> float:
        return self.filling.estimate(state)

    # Presentation

    def label(self, x: np.ndarray) -> list[list[int]]:
        """A row `[net, first column, last column, track]` for each piece, counting from 1."""
        rows = np.column_stack([self.net, self.first + 1, self.last + 1, np.unique(x, return_inverse=True)[1] + 1])
        return rows[np.lexsort((self.first, self.net))].tolist()

    def unlabel(self, solution: Any) -> np.ndarray:
        """A row may span several pieces of its net."""
        shape = "a solution must be rows of four whole numbers, [net, first column, last column, track]"
        rows = numeric_array(solution, shape + ", which")
        if rows.size and (rows.shape[1:] != (4,) or rows.dtype.kind != "i"):
            raise InputError(f"{shape}, got {str(solution)[:60]}")
        begun = {start: piece for piece, start in enumerate(zip(self.net.tolist(), self.first + 1, strict=True))}
        tracks = np.zeros(len(self.net), np.int64)
        for net, first, last, track in rows.reshape(-1, 4).tolist():
            if track < 1:
                raise InputError(f"tracks count from 1, but net {net} is on track {track}")
            column = first
            while column < last and (piece := begun.get((net, column))) is not None:
                if tracks[piece]:
                    raise InputError(f"net {net} has two wires from column {column}")
                tracks[piece], column = track, self.last[piece] + 1
            if column != last or first == last:
                ends = "one pin to a later one" if self.doglegs == "pins" else "its first pin to its last"
                raise InputError(f"a wire of net {net} must run from {ends}, not from column {first} to {last}")
        for bare in np.flatnonzero(tracks == 0):
            raise InputError(f"net {self.net[bare]} has no wire from column {self.first[bare] + 1}")
        return np.unique(tracks, return_inverse=True)[1]

    def broken(self, x: np.ndarray) -> list[str]:
        if self.cycle:
            return [self._explain_cycle()]
        tracks = np.unique(x, return_inverse=True)[1] + 1
        return [
            f"nets {self.net[one]} and {self.net[other]} meet on track {tracks[one]} in column {self.first[other] + 1}"
            for one, other in zip(*self._track_shorts(x), strict=True)
        ] + [
            f"net {self.top[column]} must lie above net {self.bottom[column]} in column {column + 1}"
            for column in self._column_shorts(x)
        ]

    def _explain_cycle(self) -> str:
        pieces, reasons = self._cycle, []
        for piece, below in islice(zip(pieces, pieces[1:] + pieces[:1], strict=True), MOST_EXPLAINED):
            column = self.facing[((self.upper == piece).any(axis=0) & (self.lower == below).any(axis=0)).argmax()]
            reasons.append(f"{self.net[piece]} above {self.net[below]} in column {column + 1}")
        nets, more = ", ".join(map(str, dict.fromkeys(self.cycle))), ", ..." * (len(pieces) > MOST_EXPLAINED)
        helps = self.doglegs == "none" and not Channel(self.top, self.bottom).cycle
        advice = "; with doglegs=pins it can" * helps
        return f"nets {nets} form a cycle ({', '.join(reasons)}{more}), so the channel cannot be routed{advice}"

    def draw(self, x: np.ndarray) -> str:
        return draw(self.top, self.bottom, self.label(x))

    def plot(self, x: np.ndarray, axis: Any) -> None:
        plot_channel(self.top, self.bottom, self.label(x), axis)

    @classmethod
    def read(cls, path: str | PathLike[str], doglegs: str = "pins") -> Self:
        return cls(*read_channel(path), doglegs)

    @classmethod
    def generate(cls, rng: np.random.Generator, columns: int, spread: float = 20, doglegs: str = "pins") -> Self:
        """Nets of 2 to 6 pins, which lie about `spread` columns from their middle. There is never a cycle."""
        require_number("columns", columns, 1, LIMITS["columns"], whole=True)
        require_number("spread", spread, 0, LIMITS["columns"])
        places = rng.permutation(2 * columns)[: round(1.7 * columns)]
        places = places[np.argsort(places // 2 + rng.normal(0, spread, len(places)), kind="stable")]
        pins = np.zeros(2 * columns, np.int64)
        pins[places] = np.repeat(np.arange(1, columns + 1), rng.integers(2, 7, columns))[: len(places)]
        pairs, heights = pins.reshape(-1, 2), rng.permutation(columns + 1)
        upside_down = pairs.all(axis=1) & (heights[pairs[:, 0]] < heights[pairs[:, 1]])
        top, bottom = np.where(upside_down, pairs.T[::-1], pairs.T)
        return cls(top, bottom, doglegs)

    def write(self) -> tuple[str, str]:
        return ".txt", "".join(" ".join(map(str, pins.tolist())) + "\n" for pins in (self.top, self.bottom))


def _pins(given: Any, side: str) -> np.ndarray:
    pins = numeric_array(given, f"the {side} pins")
    if pins.ndim != 1 or pins.dtype.kind != "i" or not ((pins >= 0) & (pins < 10**12)).all():
        raise InputError(f"{side} must be a list with the number of a net, or 0, for each column")
    check_count(len(pins), "columns")
    return pins
