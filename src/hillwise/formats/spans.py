"""The cells of a long table as places in its bytes, which spares making a string of each."""

from dataclasses import dataclass

import numpy as np

LONGEST = 128  # bytes of a cell that `distinct` takes
_ODD_SPACES = [character for character in map(chr, range(0x3001)) if character.isspace() and character not in " \t\n"]
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_LINE, _SPACE, _TAB, _QUOTE = b'\n \t"'


@dataclass(frozen=True)
class Spans:
    data: np.ndarray
    """uint8, with room after the last cell."""
    starts: np.ndarray
    """[rows, width], without padding or quotes."""
    stops: np.ndarray

    @property
    def width(self) -> int:
        return self.starts.shape[1]

    def column(self, index: int) -> str:
        """A cell to a line."""
        return self._lines(self.starts[:, index], self.stops[:, index])

    def distinct(self, columns: list[int]) -> tuple[list[str], np.ndarray] | None:
        """The different cells in reading order, and the position of each cell among them. None if it cannot tell."""
        starts, stops = self.starts[:, columns].ravel(), self.stops[:, columns].ravel()
        if (lengths := stops - starts).max() > LONGEST:
            return None
        eights = np.ndarray(len(self.data) - 7, "<u8", self.data, strides=(1,))
        words = [
            eights[starts + at] & _LOW_BYTES[np.clip(lengths - at, 0, 8)] for at in range(0, lengths.max() or 1, 8)
        ]
        keys = words[0] * _MIX
        for word in words[1:]:
            keys = ((keys ^ keys >> np.uint64(29)) + word) * _MIX
        # Sorting keys with their positions in the low bits is quick, and leaves the exact sort little to do.
        low = np.uint64((1 << len(keys).bit_length()) - 1)
        order = (np.sort(keys & ~low | np.arange(len(keys), dtype=np.uint64)) & low).view(np.int64)
        keys = keys[order]
        if (keys[1:] < keys[:-1]).any():
            keys, order = keys[exact := np.argsort(keys, kind="stable")], order[exact]
        groups = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
        firsts = order[groups]
        by_first, ranks, positions = np.argsort(firsts), np.empty_like(firsts), np.empty_like(order)
        ranks[by_first], firsts = np.arange(len(firsts)), firsts[by_first]
        positions[order] = np.repeat(ranks, np.diff(groups, append=len(order)))
        # A key and all words but one fix the last, so this finds any two cells that share a key by chance.
        if any((word[firsts][positions] != word).any() for word in words[:-1]):
            return None
        return self._lines(starts[firsts], stops[firsts]).split("\n"), positions

    def _lines(self, starts: np.ndarray, stops: np.ndarray) -> str:
        sizes = stops - starts + 1
        ends = np.cumsum(sizes)
        joined = self.data[np.repeat(starts + sizes - ends, sizes) + np.arange(ends[-1])]
        joined[ends - 1] = _LINE
        return joined[:-1].tobytes().decode()


def find_spans(texts: list[str], separator: str | None) -> Spans | None:
    """None unless the rows are a full rectangle, and plain enough that `split_row` would give the same cells."""
    text = "\n".join(texts)
    if any(space in text for space in _ODD_SPACES) or (separator in (",", ";") and "\t" in text):
        return None
    data = np.frombuffer(text.encode() + b"\n" + bytes(LONGEST + 8), np.uint8)
    quotes = np.flatnonzero(data == _QUOTE) if '"' in text else np.zeros(0, int)
    starts, stops = _between(data, quotes, separator) if separator else _words(data)
    width = len(starts) // len(texts)
    if width < 2 or len(starts) % len(texts):
        return None
    lines = np.flatnonzero(data == _LINE)
    if (stops[width - 1 :: width] > lines).any() or (starts[width::width] <= lines[:-1]).any():
        return None
    if separator and " " in text:
        _trim(data, starts, stops)
    if len(quotes):
        quoted = (data[starts] == _QUOTE) & (data[stops - 1] == _QUOTE) & (stops - starts > 1)
        if 2 * quoted.sum() != len(quotes):
            return None
        starts, stops = starts + quoted, stops - quoted
        _trim(data, starts, stops)
    starts, stops = starts.reshape(-1, width), stops.reshape(-1, width)
    return Spans(data, starts, stops) if (stops[:, -1] > starts[:, -1]).all() else None


def _between(data: np.ndarray, quotes: np.ndarray, separator: str) -> tuple[np.ndarray, np.ndarray]:
    stops = np.flatnonzero((data == ord(separator)) | (data == _LINE))
    if len(quotes):
        stops = stops[(np.searchsorted(quotes, stops) % 2 == 0) | (data[stops] == _LINE)]
    return np.r_[0, stops[:-1] + 1], stops


def _words(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    blank = (data == _SPACE) | (data == _TAB) | (data == _LINE) | (data == 0)
    edges = np.flatnonzero(np.diff(blank, prepend=True))
    return edges[::2], edges[1::2]


def _trim(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> None:
    blank = np.isin(np.arange(256), [_SPACE, _TAB])
    for ends, offset, step in ((starts, 0, 1), (stops, -1, -1)):
        cells = np.flatnonzero(blank[data[ends + offset]])
        while len(cells := cells[starts[cells] < stops[cells]]):
            ends[cells] += step
            cells = cells[blank[data[ends[cells] + offset]]]
