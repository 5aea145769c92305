"""Arrays of numbers to sort: one to a line, or one typed out."""

import re
from typing import Any

import numpy as np

from hillwise.core.errors import InputError
from hillwise.formats.decimals import decimal_marks, numeric_array, parse_number
from hillwise.formats.table import read_table
from hillwise.formats.text import FilePath

MOST_NUMBERS = 10_000  # the objective takes time in their square


def as_numbers(numbers: Any) -> np.ndarray:
    array = numeric_array(numbers, "the numbers")
    if array.ndim != 1 or not 1 <= len(array) <= MOST_NUMBERS:
        raise InputError(f"an array is a list of 1 to {MOST_NUMBERS:,} numbers, got the shape {array.shape}")
    return array


def parse_array(text: str) -> list[Any]:
    """From a literal such as `5,9,1` or `[5, 9, 1]`."""
    cells = re.split(r"[\s,]+", text.strip("[]() ,"))
    for cell in cells:
        if "." not in decimal_marks(cell):
            raise InputError(f"{text[:60]!r} is no file, and no list of numbers such as 5,9,1: it holds {cell[:20]!r}")
    return [parse_number(cell, ".") for cell in cells]


def read_arrays(path: FilePath) -> list[np.ndarray]:
    table, arrays = read_table(path).below_title(), []
    for row, cells in enumerate(table.rows):
        numbers = [table.number(cell, row) for cell in cells]
        try:
            arrays.append(as_numbers(numbers))
        except InputError as error:
            raise table.error(str(error), row) from None
    return arrays
