"""Exact numbers: reading them from text, and turning them into integers that a kernel can add."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from hillwise.core.errors import InputError
from hillwise.formats.limits import MAX_MAGNITUDE, MAX_TOTAL

Number = int | Decimal

_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?=\{mark}?\d)(\d{{0,100}}|[1-9]\d{{0,2}}([{group}'\u2019\xa0\u202f]\d{{3}}){{1,30}})"
        rf"(\{mark}\d{{0,100}})?([eE][+-]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}


def decimal_marks(text: str) -> str:
    """The decimal marks under which `text` is a number: "," for 1,5, both for 1,500 or 15, neither for a word."""
    text = text.replace("\u2212", "-")
    return "".join(mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(text))


def is_number(text: str) -> bool:
    return (len(text) < 100 and text.isascii() and text.isdigit()) or bool(decimal_marks(text))


def parse_number(text: str, mark: str) -> Number:
    """The value of `text`, for which `mark` is one of its `decimal_marks`: an int if it is whole."""
    value = Decimal(re.sub(rf"[^\d{mark}eE+-]", "", text.replace("\u2212", "-")).replace(",", "."))
    return int(value) if value == value.to_integral_value() else value


def exact(number: Any) -> Number:
    """An int or a Decimal for any finite number. A float stands for its shortest spelling, so 0.1 is one tenth."""
    if isinstance(number, int | np.integer | np.bool_):
        return int(number)
    if not isinstance(number, float | np.floating | Decimal):
        raise InputError(f"expected a number, got {number!r}")
    value = Decimal(str(number))
    if not value.is_finite() or abs(value.adjusted()) > 1200:
        raise InputError(f"expected a finite number of ordinary size, got {number}")
    return value


def parse_capacity(capacity: Any) -> Number:
    """The exact value of the `capacity` option, which is a number or its text."""
    if isinstance(capacity, str):
        if "." not in decimal_marks(capacity.strip()) or "," in capacity:
            raise InputError(f"capacity must be a number such as 1500 or 12.5, got {capacity!r}")
        capacity = parse_number(capacity.strip(), ".")
    value = exact(capacity)
    if value < 0:
        raise InputError(f"capacity cannot be negative, got {value}")
    return value


def scale_to_integers(numbers: Iterable[Any]) -> tuple[np.ndarray, int]:
    """Multiply by the least power of ten (1, 10, 100, ...) that makes every number whole.

    Returns int64 values in the shape given, and that multiplier: `[0.5, 1.25]` gives `([50, 125], 100)`.
    """
    if isinstance(numbers, np.ndarray):
        if numbers.dtype.kind in "iub" or (numbers.dtype == np.float64 and _all_whole(numbers)):
            _check_total(numbers)
            return numbers.astype(np.int64), 1
        shape, numbers = numbers.shape, numbers.ravel()
    else:
        shape = (-1,)
    # Ratios of ints, because arithmetic on Decimals rounds to the caller's context.
    ratios = [exact(number).as_integer_ratio() for number in numbers]
    scale = 1
    for denominator in {denominator for _, denominator in ratios}:
        while scale % denominator:
            scale *= 10
    scaled = [numerator * (scale // denominator) for numerator, denominator in ratios]
    if sum(map(abs, scaled)) > MAX_TOTAL:
        raise _too_large(len(str(scale)) - 1)
    return np.array(scaled, np.int64).reshape(shape), scale


def numeric_array(numbers: Any, what: str) -> np.ndarray:
    """A copy of `numbers` as int64 if all are whole, else as float64. `what` names them in errors."""
    try:
        array = np.asarray(numbers)
        if array.dtype.kind not in "iubfO":
            raise TypeError
        if array.dtype == np.int64 and max(-int(array.min(initial=0)), int(array.max(initial=0))) * array.size < 2**62:
            return array.copy()
        floats = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be real numbers") from None
    if not (np.abs(floats) <= MAX_MAGNITUDE).all():
        raise InputError(f"{what} must be finite and at most {MAX_MAGNITUDE:g}, got {np.abs(floats).max()}")
    if (floats != np.rint(floats)).any():
        return floats
    try:
        _check_total(array)
    except InputError:
        raise InputError(f"{what} are too large: their magnitudes add up to more than 2**62") from None
    return array.astype(np.int64)


def _all_whole(floats: np.ndarray) -> bool:
    return bool((np.abs(floats) < 2**53).all() and (floats == np.rint(floats)).all())


def _check_total(whole: np.ndarray) -> None:
    # The sum of floats cannot overflow, and is exact enough unless it comes close to the limit.
    near = np.abs(whole.astype(np.float64)).sum() > MAX_TOTAL / 2
    if near and sum(abs(int(number)) for number in whole.flat) > MAX_TOTAL:
        raise _too_large(0)


def _too_large(places: int) -> InputError:
    if places:
        return InputError(f"the numbers have {places} decimal places, too many to add exactly; round them to fewer")
    return InputError("the numbers are too large to add exactly: their magnitudes add up to more than 2**62")


def unscaled_text(number: Any, scale: int) -> str:
    """The exact spelling of a number that `scale_to_integers` multiplied by `scale`."""
    return str(number) if scale == 1 else f"{Decimal(f'{number}e-{len(str(scale)) - 1}'):f}".rstrip("0").rstrip(".")
