"""Steps that fill one track after another from the top, each from left to right. An action is the next piece.

No step leaves out a piece that would still fit. To rank the steps, each track has a plan, in the manner of Yoshimura
(1984): the strain is a soft maximum of the tracks that the zones need, and the plan is the chain of pieces that
relieves most of it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hillwise.core.bridge import Kernel, bind
from hillwise.problems.channel.pieces import NONE, UP, Pieces
from hillwise.problems.channel.zones import Zones

LAST, HORIZON, ZONE, NEED, SCALE, BEST = range(6)
SMALLEST = 1e-9  # of reliefs
STRETCH = 2_000_000  # looks at pieces and members of zones between two pauses


class Progress(NamedTuple):
    placed: np.ndarray
    plan: np.ndarray
    """For each piece that this track may take, the most relief from there on; 0 for the others."""
    marks: np.ndarray
    """LAST: the track's last piece. HORIZON: the column by which the next must begin. BEST: the plan's next piece.
    ZONE: the first zone not passed. NEED: a bound on further tracks. SCALE: the need that has a strain of 1."""
    strain: np.ndarray
    """What is left of it if the rest of the track follows the plan."""
    scratch: np.ndarray


@dataclass
class Filling:
    pieces: Pieces
    zones: Zones
    onward: np.ndarray
    """The first piece that lies wholly to the right of each."""
    sequel: np.ndarray
    """The next piece of the same net, as `prequel` is the one before."""
    prequel: np.ndarray
    rising: np.ndarray
    """The pieces from the bottom up."""
    steepness: float
    """The factor by which strain grows with each further track needed."""
    credit: float
    """The share of a piece's relief that goes to the pieces that keep it waiting."""
    powers: np.ndarray
    """The strain of a need that is so many tracks below the scale."""

    check_indices = False

    @classmethod
    def of(cls, pieces: Pieces, zones: Zones, steepness: float, credit: float) -> Self:
        order = pieces.onward(), pieces.sequels(), pieces.prequels(), np.argsort(zones.below, kind="stable")
        return cls(pieces, zones, *order, steepness, credit, np.maximum(steepness ** -np.arange(128.0), SMALLEST))

    def root(self) -> Progress:
        """Python only, as are the next three."""
        replay = self._replay(np.zeros(0, np.int64))
        bind(replay)()
        return replay.state

    def tracks(self, actions: np.ndarray) -> np.ndarray:
        """The track of each piece after these steps."""
        replay = self._replay(actions)
        replay.last_track = len(actions)
        bind(replay)()
        return replay.x

    def planned(self) -> Iterator[np.ndarray | None]:
        """None after each short stretch of work, and at last the track of each piece if all plans are followed."""
        replay = self._replay(np.full(n := len(self.onward), NONE))
        run = bind(replay)
        while replay.at < n:
            replay.last_track += 1 + STRETCH // (8 * n + len(self.zones.members))
            run()
            yield None
        yield replay.x

    def _replay(self, actions: np.ndarray) -> "_Replay":
        n = len(self.onward)
        state = Progress(np.zeros(n, bool), np.zeros(n, np.float32), np.zeros(6, int), np.zeros(1), np.zeros(n + 1))
        return _Replay(self, state, actions, np.zeros(n, np.int64))

    def open_track(self, state: Progress) -> None:
        marks, relief, scale = state.marks, state.scratch, 0
        for zone in range(len(self.zones.columns)):
            scale = max(scale, self.zones.need(zone, state.placed))
        for piece in range(len(state.placed)):
            scale = scale if state.placed[piece] else max(scale, self.zones.below[piece])
        marks[LAST], marks[ZONE], marks[NEED], marks[SCALE], strain = NONE, 0, scale, scale, 0.0
        for piece in range(len(state.placed)):
            relief[piece] = 0.0 if state.placed[piece] else self.power(scale - self.zones.below[piece])
            strain += relief[piece]
        for zone in range(len(self.zones.columns)):
            strain += self.weigh(state, zone)
        for piece in self.rising:
            strain += self.share(state, piece)
        self.make_plan(state)
        state.strain[0] = strain - relief[0]
        self.look_ahead(state)

    def power(self, slack: int) -> float:
        return self.powers[min(slack, len(self.powers) - 1)]

    def weigh(self, state: Progress, zone: int) -> float:
        """Return the zone's strain, and add to each member's relief what placing it would take away."""
        zones, count, strain = self.zones, 0, 0.0
        for at in range(zones.starts[zone], zones.starts[zone + 1]):
            count += not state.placed[zones.members[at]]
        for at in range(zones.starts[zone + 1] - 1, zones.starts[zone] - 1, -1):
            member = zones.members[at]
            if not state.placed[member]:
                count -= 1
                own = self.power(state.marks[SCALE] - count - zones.below[member])
                state.scratch[member] += own + (1 - 1 / self.steepness) * strain
                strain += own
        return strain

    def share(self, state: Progress, piece: int) -> float:
        """Credit the pieces that must come before this one, and return the credit given."""
        above, waiting = self.pieces.linked(piece, UP), 0
        for other in above:
            waiting += not state.placed[other]
        for other in above:
            state.scratch[other] += 0.0 if state.placed[other] else self.credit * state.scratch[piece] / waiting
        return self.credit * state.scratch[piece] if waiting else 0.0

    def make_plan(self, state: Progress) -> None:
        """From the right, each relief in scratch gives way to the best plan that begins at or after its piece."""
        best, pieces = state.scratch, self.pieces
        for piece in range(len(state.placed) - 1, -1, -1):
            ready, sequel = not state.placed[piece], self.sequel[piece]
            for other in pieces.linked(piece, UP):
                ready &= state.placed[other]
            rest = max(best[self.onward[piece]], 0.0 if sequel == NONE else float(state.plan[sequel]))
            state.plan[piece] = best[piece] + rest if ready else 0.0
            best[piece] = max(best[piece + 1], float(state.plan[piece]))

    def look_ahead(self, state: Progress) -> None:
        last, best, horizon = state.marks[LAST], NONE, 1 << 40
        if last != NONE and self.sequel[last] != NONE and state.plan[self.sequel[last]] > 0:
            best, horizon = self.sequel[last], self.pieces.last[self.sequel[last]]
        for piece in range(0 if last == NONE else self.onward[last], len(state.plan)):
            if self.pieces.first[piece] > horizon:
                break
            if state.plan[piece] > 0:
                horizon = min(horizon, self.pieces.last[piece])
                best = piece if best == NONE or state.plan[piece] > state.plan[best] else best
        state.marks[BEST], state.marks[HORIZON] = best, horizon

    def fits(self, state: Progress, piece: int) -> bool:
        last = state.marks[LAST]
        return state.plan[piece] > 0 and (last == NONE or piece >= self.onward[last] or piece == self.sequel[last])

    def allowed(self, state: Progress, piece: int) -> bool:
        if self.pieces.first[piece] > state.marks[HORIZON] or not self.fits(state, piece):
            return False
        return self.prequel[piece] == NONE or not self.fits(state, self.prequel[piece])

    def step(self, state: Progress, piece: int) -> float:
        marks, zones = state.marks, self.zones
        opens = 1 if marks[LAST] == NONE else 0
        state.strain[0] += state.plan[marks[BEST]] - state.plan[piece]
        state.placed[piece], marks[LAST], marks[NEED] = True, piece, marks[NEED] - opens
        while marks[ZONE] < len(zones.columns) and zones.columns[marks[ZONE]] <= self.pieces.last[piece]:
            marks[NEED] = max(marks[NEED], zones.need(marks[ZONE], state.placed))
            marks[ZONE] += 1
        self.look_ahead(state)
        if marks[BEST] == NONE:
            self.open_track(state)
        return float(opens)

    def estimate(self, state: Progress) -> float:
        later = state.marks[SCALE] + math.log(max(state.strain[0], SMALLEST)) / math.log(self.steepness)
        return max(later, 0.0) + (1 if state.marks[LAST] == NONE else 0)


@dataclass
class _Replay(Kernel):
    filling: Filling
    state: Progress
    actions: np.ndarray
    x: np.ndarray
    last_track: int = 0
    """It pauses after the first step on this one."""
    track: int = -1
    at: int = 0

    def run(self) -> None:
        if self.at == 0:
            self.filling.open_track(self.state)
        while self.at < len(self.actions) and self.track < self.last_track:
            piece = self.state.marks[BEST] if self.actions[self.at] == NONE else self.actions[self.at]
            self.track += int(self.filling.step(self.state, piece))
            self.x[piece], self.at = self.track, self.at + 1
