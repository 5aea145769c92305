"""Lower bounds from zones: the largest sets of pieces that share a column, and so need a track each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hillwise.problems.channel.pieces import Pieces

MOST_MEMBERS = 2_000_000
MOST_WORK = 50_000_000  # members times tracks
MOST_DEPTHS = 32


@dataclass
class Zones:
    columns: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    """Those of zone z are `members[starts[z] : starts[z + 1]]`, by falling `below`."""
    below: np.ndarray
    """The tracks that each piece needs from its own down."""

    check_indices = False

    @classmethod
    def of(cls, pieces: Pieces, below: np.ndarray) -> Self:
        """Of a huge channel, the densest zones only."""
        begins, ends, densities = pieces.begins(), np.unique(pieces.last), pieces.densities()
        columns = np.unique(ends[np.searchsorted(ends, begins)])
        columns = columns[np.argsort(-densities[columns], kind="stable")]
        most = min(MOST_MEMBERS, MOST_WORK // max(1, densities.max(), below.max(initial=0)))
        columns = np.sort(columns[densities[columns].cumsum() <= max(most, densities.max())])
        order = np.argsort(-below, kind="stable")
        low, high = np.searchsorted(columns, begins[order]), np.searchsorted(columns, pieces.last[order], "right")
        zone = np.repeat(high - np.cumsum(high - low), high - low) + np.arange((high - low).sum())
        members = np.repeat(order, high - low)[np.argsort(zone, kind="stable")]
        return cls(columns, np.r_[0, densities[columns].cumsum()], members, below)

    def least_tracks(self, above: np.ndarray) -> int:
        """Python only. Where k members each need a tracks down to their own and b from it, a + b + k - 2 are needed.

        That covers the density and the longest path (Kernighan, Schweikert and Persky 1973).
        """
        least, first = self.below.max(initial=0), np.repeat(self.starts[:-1], np.diff(self.starts))
        above, below = above[self.members], self.below[self.members]
        for depth in np.unique(np.linspace(1, above.max(initial=1), MOST_DEPTHS).astype(int)):
            deep = above >= depth
            counted = np.r_[0, deep.cumsum()]
            least = (depth + below + counted[1:] - counted[first] - 2)[deep].max(initial=least)
        return int(least)

    def need(self, zone: int, placed: np.ndarray) -> int:
        """The tracks that the members not yet placed need."""
        count, need = 0, 0
        for member in self.members[self.starts[zone] : self.starts[zone + 1]]:
            if not placed[member]:
                need, count = max(need, count + self.below[member]), count + 1
        return need
