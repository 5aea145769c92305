"""Ranking files in the format of LETOR and SVMlight: `grade qid:query feature:value ... # comment`.

They run to a gigabyte, so they are scanned as bytes, by code that is compiled unless the file is small.
"""

import codecs
import math
import re
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import native
from hillwise.core.errors import InputError
from hillwise.formats.limits import LIMITS, MAX_MAGNITUDE, check_count
from hillwise.formats.names import as_labels
from hillwise.formats.signatures import RANKING
from hillwise.formats.text import FilePath, decode, read_bytes

SMALL = 100_000  # bytes
TAB, NEWLINE, SPACE, HASH, PLUS, MINUS, POINT, ZERO, NINE, COLON, E, Q, I, D = b"\t\n #+-.09:eqid"  # noqa: E741
LOWER = 32  # the bit that makes a letter lower case
TENS = np.array([float(f"1e{power}") for power in range(309)])
ROWS, LOWEST, HIGHEST, FAULT, PLACE = range(5)
GRADE, QUERY, PAIR, RANGE, REPEAT = range(1, 6)
EXPECTED = {
    GRADE: "a grade of relevance, as in `2 qid:1 1:0.5 2:3`",
    QUERY: "`qid:` and the query after the grade",
    PAIR: "a feature's number and its value, such as `7:0.25`",
    RANGE: f"a feature's number of at most {LIMITS['features']:,} and a value of at most {MAX_MAGNITUDE:g}",
    REPEAT: "each feature once on a line",
}
MOST_FEATURES = LIMITS["features"]


@dataclass(frozen=True)
class Judged:
    features: np.ndarray
    """(documents, features), with 0 for what a line leaves out."""
    grades: np.ndarray
    queries: np.ndarray
    first: int
    """The number of the first feature: 0 if the file uses that, else 1."""


def read_letor(path: FilePath) -> Judged:
    content = read_bytes(path, RANKING).removeprefix(codecs.BOM_UTF8)
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    content = content if content.endswith(b"\n") else content + b"\n"
    # The start of the file nearly always shows its width, which saves scanning it twice.
    width = _scanned(content[: content.find(b"\n", SMALL // 50) + 1], 0, path)[0][HIGHEST] + 1
    while (found := _scanned(content, int(width), path))[0][HIGHEST] >= width:
        width = found[0][HIGHEST] + 1
    (rows, lowest, *_), features, grades, spans = found
    if not rows or lowest >= width:
        raise InputError(f"the file has no {'features' if rows else 'data'}", path)
    names = [content[start:end] for start, end in spans[:rows].tolist()]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    labels = np.array(as_labels([decode(name, path) for name in numbers]))
    first = int(min(lowest, 1))
    return Judged(features[:rows, first:], grades[:rows], labels[[numbers[name] for name in names]], first)


def _scanned(content: bytes, width: int, path: FilePath) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    lines = check_count(content.count(b"\n"), "documents", path)
    check_count(lines * width, "feature values", path)
    found = (
        np.array([0, MOST_FEATURES + 1, 0, 0, 0]),
        np.zeros((lines, width)),
        np.zeros(lines),
        np.zeros((lines, 2), int),
    )
    work = *found, np.full(MOST_FEATURES + 1, -1)
    _scan(content, *work) if len(content) < SMALL else native(_scan, np.frombuffer(content, np.uint8), *work)
    fault, place = found[0][[FAULT, PLACE]]
    if fault:
        line = content.count(b"\n", 0, place) + 1
        word = re.split(rb"[ \t\n]", content[place : place + 40])[0]
        if b"\0" in content[:1000]:
            decode(content[:1000], path)
        got = repr(word.decode(errors="replace")) if word else "the end of the line"
        raise InputError(f"expected {EXPECTED[fault]}, got {got}", path, line)
    return found


Text = bytes | np.ndarray  # which ends with a line feed, so no loop runs past it


def _scan(
    text: Text, marks: np.ndarray, features: np.ndarray, grades: np.ndarray, spans: np.ndarray, seen: np.ndarray
) -> None:
    """Features beyond the width of `features` are only counted."""
    at = 0
    while at < len(text):
        at, row = _skip(text, at), marks[ROWS]
        if not _ends(text[at]):
            grades[row], end = _number(text, at)
            if not abs(grades[row]) <= MAX_MAGNITUDE:
                return _fail(marks, GRADE, at)
            at = end = _skip(text, end)
            while not _parts(text[end]):
                end += 1
            if end < at + 5 or not _is_qid(text, at):
                return _fail(marks, QUERY, at)
            spans[row, 0], spans[row, 1], marks[ROWS], at = at + 4, end, row + 1, _skip(text, end)
        while not _ends(text[at]):
            feature, end = _digits(text, at)
            if end == at or text[end] != COLON:
                return _fail(marks, PAIR, at)
            value, end = _number(text, end + 1)
            if feature > MOST_FEATURES or not abs(value) <= MAX_MAGNITUDE:
                return _fail(marks, PAIR if math.isnan(value) else RANGE, at)
            if seen[feature] == row:
                return _fail(marks, REPEAT, at)
            if feature < features.shape[1]:
                features[row, feature] = value
            marks[LOWEST], marks[HIGHEST] = min(marks[LOWEST], feature), max(marks[HIGHEST], feature)
            seen[feature], at = row, _skip(text, end)
        while text[at] != NEWLINE:
            at += 1
        at += 1
    return None


def _fail(marks: np.ndarray, fault: int, place: int) -> None:
    marks[FAULT], marks[PLACE] = fault, place


def _is_qid(text: Text, at: int) -> bool:
    return text[at] | LOWER == Q and text[at + 1] | LOWER == I and text[at + 2] | LOWER == D and text[at + 3] == COLON


def _ends(byte: int) -> bool:
    return byte in (NEWLINE, HASH)


def _parts(byte: int) -> bool:
    return byte in (SPACE, TAB) or _ends(byte)


def _skip(text: Text, at: int) -> int:
    while text[at] in (SPACE, TAB):
        at += 1
    return at


def _digits(text: Text, at: int) -> tuple[int, int]:
    """A whole number, or a million if it is larger, and its end."""
    number = 0
    while ZERO <= text[at] <= NINE:
        number, at = min(10 * number + text[at] - ZERO, 1_000_000), at + 1
    return number, at


def _number(text: Text, at: int) -> tuple[float, int]:
    """The value of a word, or NaN, and its end. Up to 15 digits it is the nearest float, and else within 2 of that."""
    sign, whole, power, digits, pointed = -1.0 if text[at] == MINUS else 1.0, 0, 0, 0, False
    at += text[at] in (PLUS, MINUS)
    while ZERO <= text[at] <= NINE or (text[at] == POINT and not pointed):
        if text[at] == POINT:
            pointed = True
        elif whole < 100_000_000_000_000_000:
            whole, power, digits = 10 * whole + text[at] - ZERO, power - pointed, digits + 1
        else:
            power += not pointed
        at += 1
    if text[at] | LOWER == E:
        start = at + 1 + (text[at + 1] in (PLUS, MINUS))
        exponent, end = _digits(text, start)
        power, at = power + (-exponent if text[at + 1] == MINUS else exponent), end if end > start else at
    if not digits or not _parts(text[at]):
        return math.nan, at
    scale = float(TENS[min(abs(power), len(TENS) - 1)])
    return sign * (whole / scale if power < 0 else whole * scale), at
