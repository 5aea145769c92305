"""The largest input that the readers accept, so that a wrong header is refused before it fills the memory."""

from os import PathLike

from hillwise.core.errors import InputError

LIMITS = {
    "bytes": 2**30,
    "lines": 60_000_000,
    "vertices": 10_000_000,
    "edges": 50_000_000,
    "cities": 10_000_000,
    "cities in a matrix": 10_000,
    "vertices in a matrix": 10_000,
    "items": 10_000_000,
    "residues": 100_000,
    "residues in a file": 50_000_000,
    "columns": 100_000,
    "documents": 10_000_000,
    "features": 10_000,
    "feature values": 250_000_000,
}
MAX_PACKING = 100
"""How many times its size a gzip file may unpack to, beyond the first `FREELY_UNPACKED` bytes."""
FREELY_UNPACKED = 2**24
MAX_TOTAL = 2**62
"""The most that the magnitudes of whole numbers may add up to, so that no sum or difference overflows."""
MAX_MAGNITUDE = 1e100
"""The largest number of any kind. Its square is still a float."""


def check_count(count: int, kind: str, path: str | PathLike[str] | None = None, line: int | None = None) -> int:
    """Return `count`, if that many of `kind` (a key of LIMITS) are allowed."""
    if count < 0:
        raise InputError(f"the number of {kind} cannot be negative, got {count}", path, line)
    if count > LIMITS[kind]:
        raise InputError(f"too many {kind}: {count:,}, and the limit is {LIMITS[kind]:,}", path, line)
    return count
