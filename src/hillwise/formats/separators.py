"""What divides a row into cells."""

import csv
import re

from hillwise.formats.decimals import is_number

_QUOTED = re.compile(r'"[^"]*"')
_WORD = re.compile(r'"([^"]*)"|(\S+)')


def find_separator(texts: list[str]) -> str | None:
    """The semicolon, tab or comma that most rows have, or None for white space."""
    sample = [_QUOTED.sub("q", text[:1000]) for text in texts[:20] + texts[max(20, len(texts) - 30) :]]

    def rows_with(mark: str) -> list[str]:
        rows = [text for text in sample if mark in text.strip()]
        return rows if 2 * len(rows) >= len(sample) else []

    if rows_with(";") and not _lists_in_cells(sample):
        return ";"
    if (rows := rows_with("\t")) and not any(",\t" in text for text in rows):
        aligned = len({text.count("\t") for text in rows}) > 1 and any("\t\t" in text for text in rows)
        return None if aligned or any(map(_spaced_numbers, rows)) else "\t"
    if rows := rows_with(","):
        words = [word for text in rows for word in text.split() if "," in word]
        decimal_commas = all(is_number(word) and not word.endswith(",") for word in words)
        return None if decimal_commas and any(len(text.split()) > 1 for text in rows) else ","
    return None


def _lists_in_cells(sample: list[str]) -> bool:
    """Whether the semicolons part lists, such as `red;blue`, within the cells of a file with commas."""
    if ";" in sample[0] or "," not in sample[0] or len({text.count(",") for text in sample}) > 1:
        return False
    return not all(is_number(cell.strip()) for text in sample[1:] for cell in text.split(";") if "," in cell)


def count_separators(text: str, separator: str | None) -> int:
    """Those outside quotes, whether or not a cell follows them."""
    text = _QUOTED.sub("q", text)
    return text.count(separator) if separator else len(text.split()) - 1


def split_row(text: str, separator: str | None) -> list[str]:
    """The cells of a row that is not blank: at least one, and no empty ones at the end."""
    # A line of counts is often typed with spaces above rows that were pasted from a spreadsheet.
    if separator is None or (separator not in text and _spaced_numbers(text)):
        cells = [quoted or bare for quoted, bare in _WORD.findall(text)] if '"' in text else text.split()
    elif '"' in text:
        if text.count('"') % 2 and re.search(rf'(^|{separator}) *"[^"]*$', text):
            raise csv.Error("a quote is not closed on its line")
        cells = [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
    else:
        cells = [cell.strip() for cell in text.split(separator)]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _spaced_numbers(text: str) -> bool:
    return bool(re.search(r"\d +[-\d]", text)) and all(map(is_number, text.split()))
