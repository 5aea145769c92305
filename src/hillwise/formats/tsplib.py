"""TSPLIB instances and tours."""

import re
from dataclasses import dataclass, replace

import numpy as np

from hillwise.core.errors import InputError
from hillwise.formats.cities import Cities, cities_from_table
from hillwise.formats.lookalikes import expecting
from hillwise.formats.rows import read_table
from hillwise.formats.signatures import CITIES
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath

__all__ = ["Cities", "read_cities", "read_tour"]

_AXES = dict.fromkeys(["EUC_2D", "CEIL_2D", "ATT", "GEO", "MAN_2D", "MAX_2D"], 2)
_AXES |= dict.fromkeys(["EUC_3D", "MAN_3D", "MAX_3D"], 3)
# Whether a layout is upper when read by rows, and its distance from the diagonal. Columns mirror rows.
_TRIANGLES = {
    f"{side}_{diagonal}{order}": ((side == "UPPER") == (order == "ROW"), 0 if diagonal else 1)
    for side in ("UPPER", "LOWER")
    for diagonal in ("", "DIAG_")
    for order in ("ROW", "COL")
}
_KEYWORD = re.compile(r"\s*(?:(\w+_SECTION|EOF)\b\s*:?|([A-Z_]+)\s*:|(DIMENSION|TYPE|NAME|COMMENT|\w+_\w+)\s)", re.I)


@dataclass(frozen=True)
class _File:
    """A TSPLIB file: for each keyword, its row in `table` and the text after it; for each section, its rows."""

    table: Table
    keywords: dict[str, tuple[int, str]]
    sections: dict[str, Table]

    def word(self, keyword: str, default: str = "") -> str:
        return [*self.keywords.get(keyword, (0, ""))[1].upper().split(), default][0]

    def error(self, message: str, keyword: str) -> InputError:
        if keyword not in self.keywords:
            return InputError(f"the file has no {keyword}", self.table.path)
        return self.table.error(message, self.keywords[keyword][0])

    def dimension(self, kind: str) -> int:
        if not self.word("DIMENSION").strip("0"):
            raise self.error("DIMENSION must be at least 1", "DIMENSION")
        return self.table.count(self.word("DIMENSION"), self.keywords["DIMENSION"][0], kind)

    def section(self, name: str) -> Table:
        if name not in self.sections:
            raise self.error("", name)
        return self.sections[name]

    def check_promise(self, promised: int, found: int, kind: str) -> None:
        self.table.check_promise(promised, found, kind, self.keywords["DIMENSION"][0])


def read_cities(path: FilePath) -> Cities:
    """Read a TSPLIB file of type TSP or ATSP, or a table of points or of distances."""
    table = read_table(path, CITIES)
    if not any(re.match(r"\s*(DIMENSION\s*[:\s]\s*\d|\w+_SECTION\s*:?\s*$)", text, re.I) for text in table.texts[:100]):
        with expecting(CITIES, table, "put the header 'x y' on top"):
            return cities_from_table(table)
    file = _parse(table)
    if file.word("TYPE", "TSP") not in ("TSP", "ATSP"):
        raise file.error(f"expected TYPE TSP or ATSP, got {file.word('TYPE')}", "TYPE")
    for name in sorted(file.sections.keys() - {"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION"}):
        raise file.error(f"{name} is not supported, and the answer could be wrong without it", name)
    metric = file.word("EDGE_WEIGHT_TYPE")
    if metric in _AXES:
        if "EDGE_WEIGHT_SECTION" in file.sections:
            raise file.error(f"a matrix needs EDGE_WEIGHT_TYPE EXPLICIT, got {metric}", "EDGE_WEIGHT_SECTION")
        labels, points = _points(file, "NODE_COORD_SECTION", _AXES[metric])
        return Cities(labels, points, None, metric)
    if metric != "EXPLICIT":
        known = ", ".join(["EXPLICIT", *_AXES])
        raise file.error(f"EDGE_WEIGHT_TYPE must be one of {known}; got {metric!r}", "EDGE_WEIGHT_TYPE")
    matrix = _matrix(file)
    for name in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION"):
        if rows := file.sections.get(name):
            labels, points = _points(file, name, 3 if len(rows.cells(0)) > 3 else 2)
            return Cities(sorted(labels), points[np.argsort(labels)], matrix, metric)
    return Cities(list(range(1, len(matrix) + 1)), None, matrix, metric)


def read_tour(path: FilePath) -> list[int]:
    """The cities of a TSPLIB tour file, in order."""
    file = _parse(read_table(path))
    numbers = file.section("TOUR_SECTION").stream().tolist()
    end = numbers.index(-1) if -1 in numbers else len(numbers)
    tour = numbers[:end]
    if set(numbers[end:]) - {-1}:
        raise file.error("the file has several tours; keep one", "TOUR_SECTION")
    if not tour or not isinstance(tour[0], int) or len(set(tour)) < len(tour):
        raise file.error("a tour lists each city once, by its number", "TOUR_SECTION")
    if "DIMENSION" in file.keywords:
        file.check_promise(file.dimension("cities"), len(tour), "cities")
    return tour


def _parse(table: Table) -> _File:
    table = table.spaced()
    file = _File(table, {}, {})
    marks = [
        (row, match)
        for row, text in enumerate(table.texts)
        if text.lstrip()[0] > "9" and (match := _KEYWORD.match(text))
    ]
    for (row, match), stop in zip(marks, [row for row, _ in marks[1:]] + [len(table)], strict=False):
        keyword, rest = "".join(match.groups("")).upper(), table.texts[row][match.end() :]
        if keyword == "EOF":
            break
        if keyword in file.keywords and keyword != "COMMENT":
            raise table.error(f"{keyword} is given twice", row)
        file.keywords[keyword] = row, rest
        if keyword.endswith("_SECTION"):
            rows = replace(table[row:stop], texts=[rest, *table.texts[row + 1 : stop]])
            file.sections[keyword] = rows if rest.strip() else rows[1:]
    return file


def _points(file: _File, section: str, axes: int) -> tuple[list[int], np.ndarray]:
    n, rows = file.dimension("cities"), file.section(section)
    rows.require_width(1 + axes, f"a city's number and {axes} coordinates")
    file.check_promise(n, len(rows), "cities")
    labels = rows.array(0)
    first = np.zeros(n, bool)
    first[np.unique(labels, return_index=True)[1]] = True
    rows.require(first & (labels == np.rint(labels)), "a whole number that no other city has")
    return labels.tolist(), np.column_stack([rows.array(1 + axis) for axis in range(axes)]).astype(np.float64)


def _matrix(file: _File) -> np.ndarray:
    n, layout = file.dimension("cities in a matrix"), file.word("EDGE_WEIGHT_FORMAT")
    if layout != "FULL_MATRIX" and layout not in _TRIANGLES:
        known = ", ".join(["FULL_MATRIX", *_TRIANGLES])
        raise file.error(f"EDGE_WEIGHT_FORMAT must be one of {known}; got {layout!r}", "EDGE_WEIGHT_FORMAT")
    numbers = file.section("EDGE_WEIGHT_SECTION").stream()
    if layout == "FULL_MATRIX":
        file.check_promise(n * n, len(numbers), "distances")
        matrix = numbers.reshape(n, n)
    else:
        upper, offset = _TRIANGLES[layout]
        file.check_promise(n * (n + 1) // 2 - n * offset, len(numbers), "distances")
        lower = np.tri(n, k=-offset, dtype=bool)
        matrix = np.zeros((n, n), numbers.dtype)
        matrix[lower.T if upper else lower] = numbers
        matrix = matrix + matrix.T
    np.fill_diagonal(matrix, 0)
    return matrix
