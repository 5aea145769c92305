"""From text to a table: which lines are rows, and which are blank or comments."""

import re
from dataclasses import replace

import numpy as np

from hillwise.core.errors import InputError, log
from hillwise.formats.limits import check_count
from hillwise.formats.separators import count_separators, find_separator
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath, read_text

# Blank rows, a comment or a Markdown fence. "#1 bolt,5" and "#,name" are rows of a CSV file.
_NO_DATA = re.compile(r"""(\n(?![0-9a-z])(?:[\s,;"\x1a]*$|[^\S\n]*(?:%|```|#(?=\s|#|[^,;\n]*$)).*))""", re.MULTILINE)
_MARKDOWN_RULE = re.compile(r"^ *\|[-:| ]*-[-:| ]*\| *$", re.MULTILINE)
_MARKDOWN_ROW = re.compile(r"^ *\|(.*)\| *$", re.MULTILINE)


def read_table(path: FilePath, wanted: str | None = None) -> Table:
    return parse_table(read_text(path, wanted), path)


def parse_table(text: str, path: FilePath) -> Table:
    """Split text into rows, of which there is at least one, and find their separator."""
    if _MARKDOWN_RULE.search(text, 0, 10_000):
        text = _MARKDOWN_ROW.sub(lambda row: row[1].replace("|", "\t"), _MARKDOWN_RULE.sub("", text, count=1))
    parts = _NO_DATA.split("\n" + text)  # rows and gaps in turn, each line after its line feed
    sizes = [part.count("\n") for part in parts]
    if not check_count(sum(sizes[::2]), "lines", path):
        raise InputError("the file has no data", path)
    lines = np.flatnonzero(np.repeat(np.arange(len(parts)) % 2 == 0, sizes)) + 1
    texts = "".join(parts[::2])[1:].split("\n")
    table = Table(path, texts, lines, find_separator(texts))
    if "#" not in text and "%" not in text:
        return table
    first = next(at for at in range(0, len(parts), 2) if parts[at])
    above, among = ([gap.strip() for gap in gaps] for gaps in (parts[1:first:2][-1000:], parts[first + 1 :: 2][:1000]))
    _note_doubtful_comments(table, above, among)
    comment = above[-1] if above and above[-1].startswith(("#", "%")) else ""
    if table.separator == "\t" and comment.startswith("#\t") and _fits(table, comment):  # a column called #
        return table.with_first_row(comment)
    return replace(table, comment=comment)


def _fits(table: Table, line: str) -> bool:
    return 0 < count_separators(line, table.separator) == count_separators(table.texts[-1], table.separator)


def _note_doubtful_comments(table: Table, above: list[str], among: list[str]) -> None:
    """A name may start with # or %, and a row may be commented out. The lines were skipped above and among the rows."""
    named = [line for line in [*above, *among] if re.match(r"[#%][^\W_]", line)] if not table.is_numeric(-1) else []
    cells = [line for line in among if line.startswith(("#", "%"))] if table.separator else []
    if line := next((line for line in named + cells if _fits(table, line)), None):
        log.warning(f"{table.path}: skipped {line[:60]!r} as a comment; if it is a row, put its first cell in quotes")
    if row := next((row for row, text in enumerate(table.texts) if row and text[0] == "#"), None):
        table.note("read this line as a row; in a comment, a space follows the #", row)
