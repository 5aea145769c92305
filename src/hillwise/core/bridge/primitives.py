"""The few operations that need one form in Python and another in compiled code, which is in `intrinsics.py`."""

from typing import Any

import numpy as np

SCRATCH = "scratch"  # a state's fields whose names start so are workspace, shared by all rows


def stored_parts(state: Any) -> list[np.ndarray]:
    """The arrays of a state that are copied and compared."""
    if isinstance(state, np.ndarray):
        return [state]
    return [part for name, part in zip(state._fields, state, strict=True) if not name.startswith(SCRATCH)]


def view(like: Any, words: np.ndarray, row: int) -> Any:
    """A state shaped as `like` whose arrays lie in `words[row]`, each starting on a word."""
    if isinstance(like, np.ndarray):
        return np.ndarray(len(like), like.dtype, words[row])
    parts, at, buffer = [], 0, words[row]
    for name, part in zip(like._fields, like, strict=True):
        if not name.startswith(SCRATCH):
            part = np.ndarray(len(part), part.dtype, buffer, at)
            at += (part.nbytes + 7) & ~7
        parts.append(part)
    return like._make(parts)


def copy(target: np.ndarray, source: np.ndarray) -> None:
    """Copy a 1-D array into another of the same length."""
    target[:] = source


def copy_row(target: np.ndarray, i: int, source: np.ndarray, j: int) -> None:
    target[i] = source[j]


def guarded(x: np.ndarray) -> np.ndarray:
    """An array for a hook to read, with which it cannot change `x`."""
    return x.copy()


def store(target: np.ndarray, figures: Any) -> None:
    """Write a number, or a tuple or array of numbers, into the start of `target`."""
    figures = np.atleast_1d(figures)
    target[: len(figures)] = figures


def count_bits(word: Any) -> int:
    """The number of bits set in a 64-bit word."""
    return (int(word) & 0xFFFF_FFFF_FFFF_FFFF).bit_count()


def lowest_bit(word: Any) -> int:
    """The position of the lowest bit set in a 64-bit word that is not 0."""
    return (int(word) & -int(word)).bit_length() - 1


def bit(position: int) -> np.int64:
    """The 64-bit word with the bit `position % 64` set."""
    return np.int64(1) << np.int64(position & 63)


def without_lowest_bit(word: Any) -> np.int64:
    return word ^ bit(lowest_bit(word))


def scramble(code: int, word: Any) -> int:
    """Mix a 64-bit word into a hash code, which is never negative."""
    product = ((code ^ int(word)) * 0x9E37_79B9_7F4A_7C15) & 0xFFFF_FFFF_FFFF_FFFF
    return (product ^ (product >> 32)) & 0x7FFF_FFFF_FFFF_FFFF
