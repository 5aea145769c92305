"""Lower bounds on the number of bins, for distinct sizes in falling order and the count of each."""

import numpy as np


def threshold_bound(sizes: np.ndarray, counts: np.ndarray, capacity: int, extra: int) -> int:
    """Martello and Toth's L2 (1990), with one further item of size `extra`.

    Items below a threshold count as nothing, and those that leave less room than the threshold as a whole bin.
    """
    total = extra
    for kind in range(len(sizes)):
        total += sizes[kind] * counts[kind]
    most, large, pending = total, 0, extra > 0
    for small in range(len(sizes) - 1, -2, -1):
        threshold = min(sizes[small], capacity // 2 + 1) if small >= 0 else capacity // 2 + 1
        # Two items of exactly half the capacity share a bin, so only larger ones may count as a whole one.
        least = max(capacity - threshold, capacity // 2)
        while large < len(sizes) and sizes[large] > least:
            total += (capacity - sizes[large]) * counts[large]
            large += 1
        if pending and extra > least:
            total, pending = total + capacity - extra, False
        most = max(most, total)
        if small < 0 or 2 * sizes[small] > capacity:
            break
        total -= sizes[small] * counts[small]
    return (most + capacity - 1) // capacity


def rounding_bound(sizes: np.ndarray, counts: np.ndarray, capacity: int) -> int:
    """Python only. Sizes rounded to k-ths of a bin such that what fitted still fits (Fekete and Schepers 2001)."""
    best = 0
    for k in range(1, 21):
        parts, rest = np.divmod(sizes * (k + 1), capacity)
        total = int(counts @ np.where(rest == 0, parts * k, parts * (k + 1)))
        best = max(best, -(-total // (k * (k + 1))))
    return best
