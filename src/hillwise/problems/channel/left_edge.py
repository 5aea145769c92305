"""The constrained left-edge rule (Hashimoto and Stevens 1971), which is quick at any size."""

import numpy as np

from hillwise.core.bridge import native
from hillwise.core.bridge.primitives import bit, lowest_bit
from hillwise.problems.bitsets import as_sets, holds
from hillwise.problems.channel.pieces import DOWN, NONE, UP, Pieces


def left_edge(pieces: Pieces) -> np.ndarray:
    """Each track takes, again and again, the leftmost piece that fits and waits for no other. Needs no cycle."""
    waiting, x = np.diff(pieces.starts[UP]), np.zeros(len(pieces.net), np.int64)
    links = pieces.starts[DOWN], pieces.links
    native(_fill, links, pieces.onward(), pieces.sequels(), waiting, as_sets(waiting == 0), x.copy(), x)
    return x


def _fill(
    links: tuple[np.ndarray, np.ndarray],
    onward: np.ndarray,
    sequel: np.ndarray,
    waiting: np.ndarray,
    ready: np.ndarray,
    placed: np.ndarray,
    x: np.ndarray,
) -> None:
    starts, below = links
    count, track, piece = 0, 0, _next(ready, 0)
    while piece != NONE:
        before = count
        while piece != NONE:
            x[piece], placed[count], count = track, piece, count + 1
            ready[piece >> 6] ^= bit(piece)
            goes_on = sequel[piece] != NONE and holds(ready, sequel[piece])
            piece = sequel[piece] if goes_on else _next(ready, onward[piece])
        for upper in placed[before:count]:
            for lower in below[starts[upper] : starts[upper + 1]]:
                waiting[lower] -= 1
                if waiting[lower] == 0:
                    ready[lower >> 6] |= bit(lower)
        track, piece = track + 1, _next(ready, 0)


def _next(words: np.ndarray, least: int) -> int:
    """The first member from `least` on, or NONE."""
    for word in range(least >> 6, len(words)):
        bits = words[word] & (np.int64(-1) << (least & 63)) if word == least >> 6 else words[word]
        if bits:
            return 64 * word + lowest_bit(bits)
    return NONE
