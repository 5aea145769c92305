"""A comparison as HTML: a block for a notebook, and a page that needs no other file."""

import html
from typing import TYPE_CHECKING

import numpy as np

from hillwise.core.display import markup
from hillwise.core.display.markup import tag
from hillwise.experiments.compare.files import ANYTIME, PROFILES
from hillwise.experiments.compare.statistics import row_means
from hillwise.experiments.compare.table import cells, heading, mean_text

if TYPE_CHECKING:
    from hillwise.experiments.compare.comparison import Comparison

MOST_INSTANCES = 500  # rows
MOST_ATTACHED = 5_000_000  # bytes of runs
CAPTIONS = {
    PROFILES: "Performance profile: the share of runs within each distance of the best. Higher is better.",
    ANYTIME: "Anytime curves: the mean gap to the best result as the work goes on. Lower is better.",
}
HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<style>
body {font: 16px system-ui, sans-serif; background: white; max-width: 56em; margin: 2em auto; padding: 0 1em}
h1 {font-size: 1.6em; margin-bottom: .2em}
h2 {font-size: 1.15em; margin: 1.8em 0 .4em}
</style>"""


def summary_html(comparison: "Comparison", pictures: dict[str, bytes]) -> str:
    """`pictures` holds PNG files by their names."""
    parts = [tag("p", f"{comparison.problem}: {heading(comparison)}")] if comparison.runs else []
    images = [markup.image(png, CAPTIONS[name], 520) for name, png in pictures.items()]
    return markup.block(*parts, _verdict(comparison), *_results(comparison), *images)


def page_html(comparison: "Comparison", pictures: dict[str, bytes], runs: bytes) -> str:
    """`runs` is the CSV file, which the page offers for download."""
    title = f"Comparison on {comparison.problem}"
    parts = [tag("h1", title), tag("p", heading(comparison)), _verdict(comparison)]
    parts += [tag("h2", "Results"), *_results(comparison), tag("h2", "Plots")]
    for name, png in pictures.items():
        parts += [markup.image(png, CAPTIONS[name], 800), tag("p", CAPTIONS[name], "note")]
    entries = [(entry.label, entry.description) for entry in comparison.entries]
    parts += [tag("h2", "Instances"), *_instances(comparison)]
    if any(label != description for label, description in entries):
        parts += [tag("h2", "Entries"), markup.table(("entry", "what ran"), entries, "words")]
    if len(runs) <= MOST_ATTACHED:
        parts.append(f'<p><a download="runs.csv" href="{markup.address(runs, "text/csv")}">Every run, as CSV</a></p>')
    top = f"{HEAD}\n<title>{html.escape(title)}</title>\n</head>"
    return f"{top}\n<body>\n{markup.block(*parts)}\n</body>\n</html>\n"


def _verdict(comparison: "Comparison") -> str:
    lines = (tag("p", line.strip(), "detail" * line.startswith(" ")) for line in comparison.verdict.split("\n"))
    return f'<div class="verdict">{"".join(lines)}</div>'


def _results(comparison: "Comparison") -> list[str]:
    notes = [tag("p", note, "note") for note in comparison.notes()]
    if not comparison.runs:
        return notes
    header, *rows = cells(comparison)
    return [markup.table(header, rows), *notes]


def _instances(comparison: "Comparison") -> list[str]:
    results, digits = comparison.results[:, :MOST_INSTANCES], 3 if comparison.measure == "seconds" else 6
    counts, runs = np.isfinite(results).sum(axis=2), comparison.done[:MOST_INSTANCES].sum(axis=1)
    means = row_means(results)

    def cell(entry: int, at: int) -> str:
        count = counts[entry, at]
        mean = mean_text(means[entry, at] if count else None, digits)
        return f"{mean} ({count}/{runs[at]})" if 0 < count < runs[at] else mean

    names = comparison.instances[:MOST_INSTANCES]
    rows = [[name, *(cell(entry, at) for entry in range(len(means)))] for at, name in enumerate(names)]
    note = f"Mean {comparison.measure} over the seeds."
    if (counts < runs).any():
        note += " Where some runs have no result, the others are counted in brackets."
    if len(names) < len(comparison.instances):
        note += f" These are the first {len(names)} instances."
    return [tag("p", note, "note"), markup.table(["instance", *comparison.labels], rows)]
