"""Channel routing's input and referee, and the hooks that lead to its moves and steps."""

from functools import cached_property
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
from hillwise.problems.channel.groups import FEATURES, Grouping, Groups
from hillwise.problems.channel.pieces import DOWN, UP, Pieces, cut, met_by

DOGLEGS = ("none", "pins")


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
    def _sorted(self) -> tuple[list[int], list[int]]:
        return self.pieces.sort()

    @property
    def cycle(self) -> list[int]:
        """Nets that must each lie above the next, and the last above the first. Empty if the channel can be routed."""
        return self.net[self._sorted[1]].tolist()

    @property
    def density(self) -> int:
        """The most nets that need a track in one column."""
        return int(self.pieces.densities().max())

    @property
    def longest_path(self) -> int:
        """The most pieces that must lie one above the other, if there is no cycle."""
        return int(self.pieces.chains(self._sorted[0], DOWN).max(initial=0))

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """A track for each piece."""
        return np.arange(len(self.net)) if self.cycle else np.argsort(self._sorted[0])

    # Moves: see `groups`.

    @cached_property
    def groups(self) -> Groups:
        above, below = (self.pieces.chains(self._sorted[0], way) for way in (UP, DOWN))
        return Groups.of(self.pieces, above, below, max(self.density, self.longest_path))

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

    def touched(self, state: Grouping, move: int) -> tuple[int, int]:
        n = len(self.net)
        return move % n, move % n if move < n * n else move // n % n

    def state_features(self, state: Grouping, out: np.ndarray) -> None:
        self.groups.features(state, out)

    def features_after(self, state: Grouping, move: int, out: np.ndarray) -> None:
        self.groups.features_after(state, out)

    # Presentation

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
        return cls(*np.where(upside_down, pairs.T[::-1], pairs.T), doglegs=doglegs)

    def write(self) -> tuple[str, str]:
        return ".txt", "".join(" ".join(map(str, pins.tolist())) + "\n" for pins in (self.top, self.bottom))


def _pins(given: Any, side: str) -> np.ndarray:
    pins = numeric_array(given, f"the {side} pins")
    if pins.ndim != 1 or pins.dtype.kind != "i" or not ((pins >= 0) & (pins < 10**12)).all():
        raise InputError(f"{side} must be a list with the number of a net, or 0, for each column")
    check_count(len(pins), "columns")
    return pins
