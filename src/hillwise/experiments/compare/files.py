"""The files of a comparison: where each goes, and the runs as CSV."""

import csv
import io
from pathlib import Path
from typing import Any

from hillwise.core.files import require_writable_file

RUNS, SUMMARY, PAGE, JOURNAL = "runs.csv", "summary.txt", "index.html", "journal.jsonl"
PROFILES, ANYTIME = "profiles.png", "anytime.png"
FORMULA_STARTS = ("=", "+", "-", "@")


def is_page(out: Path) -> bool:
    """Whether `out` names the HTML page itself, and not a folder."""
    return out.suffix.lower() == ".html" and not out.is_dir()


def journal_of(out: Path) -> Path:
    return out.with_name(f"{out.name}.{JOURNAL}") if is_page(out) else out / JOURNAL


def files_of(out: Path) -> list[Path]:
    report = [out] if is_page(out) else [out / name for name in (RUNS, SUMMARY, PAGE, PROFILES, ANYTIME)]
    return [*report, journal_of(out)]


def require_output(out: Path) -> None:
    """Refuse an `out` that cannot be written, before the work."""
    for path in files_of(out):
        require_writable_file(path)


def as_csv(records: list[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([records[0].keys(), *(map(_inert, record.values()) for record in records)])
    return text.getvalue().encode(errors="replace")


def _inert(cell: Any) -> Any:
    """A quote mark keeps a spreadsheet from taking text for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
