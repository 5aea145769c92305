"""Arrays of numbers to sort: one to a line, a table with padding, or one typed out."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from hillwise.core.errors import InputError, log
from hillwise.formats.decimals import decimal_marks, numeric_array, parse_number
from hillwise.formats.lookalikes import expecting, refuse_other_headings
from hillwise.formats.rows import parse_table
from hillwise.formats.signatures import ARRAYS
from hillwise.formats.table import TITLE_ROWS, Table
from hillwise.formats.text import FilePath, read_text

MOST_NUMBERS = 10_000  # the objective takes time in their square
PADDING, COLUMNS, MOST_COLUMNS = -1, 10, 100  # of a table, which has more columns only for a longer array
_AS_ARRAYS = "write each array in brackets, as [5, 9, 1]"
_INPUT = re.compile(r"in(\d{1,4})")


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


def padded(arrays: Sequence[np.ndarray], width: int) -> np.ndarray:
    """A row for each array, filled up on the left."""
    rows = np.full((len(arrays), width), PADDING, np.result_type(np.int64, *{array.dtype for array in arrays}))
    for row, array in zip(rows, arrays, strict=True):
        row[width - len(array) :] = array
    return rows


def table_text(arrays: Sequence[np.ndarray]) -> str:
    """CSV with the columns In1, In2, ... and, for the sorted arrays, Out1, Out2, ..."""
    if (width := max(COLUMNS, *map(len, arrays))) > MOST_COLUMNS:
        raise InputError(f"a table holds arrays of at most {MOST_COLUMNS} numbers, got {width}")
    if any(array.min() <= PADDING for array in arrays):
        raise InputError(f"a table holds only numbers above {PADDING}, which is its padding")
    rows = np.hstack([padded(arrays, width), padded([np.sort(array) for array in arrays], width)])
    header = [f"{side}{column + 1}" for side in ("In", "Out") for column in range(width)]
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows.tolist()])


def read_arrays(path: FilePath) -> list[np.ndarray]:
    text = read_text(path, ARRAYS)
    text = re.sub(r"(?im)^#+ *(?=in[ _]?1\b.*in[ _]?2\b)", "", text)  # NumPy writes a header as a comment
    table = parse_table(plain := _unbracketed(text), path)
    for row in range(min(len(table), TITLE_ROWS)):
        if "in1" in _names(table, row):
            return _padded_arrays(table, row)
    body = table.below_title()
    if plain != text:
        return _bare_arrays(body)
    if len(body.cells(0)) > 1:  # any one column can be sorted
        refuse_other_headings(ARRAYS, table[: len(table) - len(body)], _AS_ARRAYS)
    with expecting(ARRAYS, body, _AS_ARRAYS):
        arrays = _bare_arrays(body)
    widths = set(map(len, arrays[1:]))
    if body.separator == "," and 2 in widths and widths <= {1, 2} and not any(", " in text for text in body.texts):
        log.warning(f"{path}: read each line as an array; if the commas are decimal, write points instead")
    elif len(arrays) > 3 and widths in ({2}, {3}):
        read = f"read each line as an array of {widths.pop()} numbers"
        log.warning(f"{path}: {read}; if the lines are edges, points, items or pins, they are not for `sort`")
    return arrays


def _bare_arrays(table: Table) -> list[np.ndarray]:
    path = table.path
    if len(table) > 1 and (table.widths() == 1).all():
        log.warning(f"{path}: every line has one number, so the column is taken for one array")
        return [_array(table, [cells[0] for cells in table.rows], None)]
    arrays = [_array(table, cells, row) for row, cells in enumerate(table.rows)]
    if len(set(map(len, arrays))) == 1 and any(array[:2].tolist() == [PADDING] * 2 for array in arrays):
        log.warning(f"{path}: {PADDING} is taken for a number; it is padding only below a header In1, In2, ...")
    return arrays


def _unbracketed(text: str) -> str:
    """Lists as Python, NumPy and JSON write them become lines. Those that start a line each keep their line numbers."""
    # A single number in round brackets is how accounts write a negative one.
    if not re.search(r"(?m)^ *(?!\([\d.]+\))[\[(][\s\[(]*[-+.\d]", text):
        return text
    text = re.sub(r"\[[^][]*\]", lambda row: row[0].replace("\n", " ") + "\n" * row[0].count("\n"), text)
    return re.sub(r"[][(),]", " ", re.sub(r"\][ ,]*\[", "\n", text))


def _names(table: Table, row: int) -> list[str]:
    return [re.sub("[ _]", "", cell.lower()) for cell in table.cells(row)]


def _padded_arrays(table: Table, header: int) -> list[np.ndarray]:
    """The In columns, without their padding. Others, such as the Out columns or an index, are passed over."""
    names, body = _names(table, header), table[header + 1 :]
    inputs = sorted((int(found[1]), at) for at, name in enumerate(names) if (found := _INPUT.fullmatch(name)))
    if [number for number, _ in inputs] != list(range(1, len(inputs) + 1)):
        raise table.error(f"expected each of the columns In1 to In{len(inputs)} once", header)
    # pandas prints the outputs as a second block, and leaves the heading of its index out.
    body = body[: next((row for row, text in enumerate(body.texts) if "out1" in text.lower()), len(body))]
    if not len(body):
        raise table.error("the table has no rows below its header", header)
    index, arrays = int(len(body.cells(0)) == len(names) + 1), []
    body.require_width(len(names) + index, f"{len(names) + index} cells, with {PADDING} as padding on the left")
    for row, cells in enumerate(body.rows):
        numbers = _array(body, [cells[at + index] for _, at in inputs], row)
        array = numbers[np.argmax(numbers != PADDING) :]
        if (array == PADDING).any():
            raise body.error(f"expected numbers after padding on the left, and {PADDING} nowhere else", row)
        arrays.append(array)
    return arrays


def _array(table: Table, cells: list[str], row: int | None) -> np.ndarray:
    """The cells are those of one row, or else one of each row."""
    numbers = [table.number(cell, at if row is None else row) for at, cell in enumerate(cells)]
    try:
        return as_numbers(numbers)
    except InputError as error:
        raise table.error(str(error), row or 0) from None
