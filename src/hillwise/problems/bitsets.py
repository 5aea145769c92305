"""Sets of small whole numbers, as arrays of 64-bit words."""

import numpy as np

from hillwise.core.bridge.primitives import bit


def as_sets(members: np.ndarray) -> np.ndarray:
    """Python only. The words for truth values along the last axis."""
    padded = np.zeros((*members.shape[:-1], (members.shape[-1] + 63) // 64 * 64), bool)
    padded[..., : members.shape[-1]] = members
    return np.packbits(padded, axis=-1, bitorder="little").view("<i8").astype(np.int64)


def full_set(n: int) -> np.ndarray:
    """Python only."""
    return as_sets(np.ones(n, bool))


def holds(words: np.ndarray, member: int) -> bool:
    return words[member >> 6] & bit(member) != 0
