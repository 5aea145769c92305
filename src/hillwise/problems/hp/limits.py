"""What the sequence alone says about the contacts that a fold can have."""

import numpy as np

EVEN_H, ODD_H, EVEN_CAPACITY, ODD_CAPACITY, AMONG, NEXT_H = range(6)


def fewest_lines(h: np.ndarray | int, along_one: np.ndarray, dimensions: int) -> np.ndarray:
    """The fewest lines, along all axes, that pass through `h` points, if `along_one` of them go along one axis.

    Over the d axes, the product of the numbers of lines is at least h ** (d - 1) (Loomis and Whitney 1949).
    """
    others = h / along_one if dimensions == 2 else 2 * h / np.sqrt(along_one)
    return along_one + np.ceil(others - 1e-9).astype(np.int64)


def tails(is_h: np.ndarray, dimensions: int) -> np.ndarray:
    """(n, 6), for the residues after each one: how many even and odd ones are H, the faces of these that have no
    bond, the most contacts among them, and the number of bonds to the first H (0 without one)."""
    n, residues = len(is_h), np.arange(len(is_h))
    own = np.zeros((n + 1, 5), np.int64)
    own[residues, EVEN_H + residues % 2] = is_h
    own[residues, EVEN_CAPACITY + residues % 2] = is_h * (2 * dimensions - 2 + (residues == n - 1))
    own[: n - 1, AMONG] = is_h[1:] & is_h[:-1]
    sums = own[::-1].cumsum(axis=0)[-2::-1]
    h, bonds = sums[:, EVEN_H] + sums[:, ODD_H], sums[:, AMONG]
    lines = np.ceil(dimensions * h ** (1 - 1 / dimensions) - 1e-9).astype(np.int64)
    among = np.minimum(dimensions * h - lines, sums[:, EVEN_H] * sums[:, ODD_H]) - bonds
    following = np.minimum.accumulate(np.where(is_h, residues, n)[::-1])[::-1]
    following = np.append(following[1:], n)
    return np.column_stack([sums[:, :AMONG], among, np.where(following < n, following - residues, 0)])
