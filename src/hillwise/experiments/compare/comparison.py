"""What `compare` gives back, as text, HTML, JSON data and files."""

import dataclasses
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hillwise.core.display.canvas import render
from hillwise.core.errors import explain
from hillwise.core.files import write_whole
from hillwise.core.result import plain_data
from hillwise.experiments.compare import plots
from hillwise.experiments.compare.analysis import Analysis
from hillwise.experiments.compare.files import ANYTIME, PAGE, PROFILES, RUNS, SUMMARY, as_csv, is_page, require_output
from hillwise.experiments.compare.page import page_html, summary_html
from hillwise.experiments.compare.runs import Run
from hillwise.experiments.compare.table import heading, notes, table
from hillwise.experiments.compare.verdict import learning_outcome, verdict

PICTURES = {PROFILES: plots.plot_profiles, ANYTIME: plots.plot_anytime}
SHORT_RUN = 0.2  # seconds; set-up holds the interpreter's lock, which changes hands only every few milliseconds


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison(Analysis):
    problem: str
    stop: str
    """`finished`, `interrupt` or `callback`."""
    workers: int
    """How many runs went side by side."""
    failures: dict[str, Exception]
    """The instances that were left out, each with its error."""

    @property
    def verdict(self) -> str:
        return verdict(self)

    @property
    def learning(self) -> dict[str, str]:
        """For each model: `helped`, `hurt`, `no` or `unclear`."""
        controls = {entry.untrained for entry in self.entries}
        return {e.label: learning_outcome(self, e) for e in self.entries if e.model and e.label not in controls}

    def notes(self) -> list[str]:
        found = notes(self) if self.runs else []
        timed = self.terms.seconds is not None or self.measure == "seconds"
        if timed and self.workers > 1 and self.runs and np.median([run.seconds for run in self.runs]) < SHORT_RUN:
            found.append("Runs this short wait on each other during set-up. One worker gives steadier times.")
        if self.stop != "finished" and self.runs:
            found.append("Stopped early. Only the instances and seeds that every entry ran are counted.")
        return found + [f"Left out {name}: {explain(error)}" for name, error in self.failures.items()]

    def __repr__(self) -> str:
        return f"Comparison({self.problem}, entries={self.labels}, runs={len(self.runs)})"

    def __str__(self) -> str:
        head = [f"{self.problem}: {heading(self)}", table(self)] if self.runs else []
        return "\n\n".join(filter(None, [*head, "\n".join(self.notes()), self.verdict]))

    def to_dict(self) -> dict[str, Any]:
        """The comparison as JSON data."""
        about = {
            entry.label: {"method": entry.description, "hand_rule": entry.hand_rule, "untrained": entry.untrained}
            for entry in self.entries
        }
        return {
            "problem": self.problem,
            "sense": self.sense,
            **plain_data(vars(self.terms) | {"workers": self.workers}),
            "stop": self.stop,
            "measure": self.measure,
            "unit": self.unit,
            "relative": self.relative,
            "reference": self.reference,
            "instances": self.instances,
            "seeds": self.seeds,
            "entries": [vars(row) | about[label] for label, row in self.rows.items()],
            "contrasts": [plain_data(vars(contrast)) for contrast in self.contrasts.values()],
            "learning": self.learning,
            "verdict": self.verdict,
            "notes": self.notes(),
            "failures": {name: explain(error) for name, error in self.failures.items()},
            "runs": self._records(),
        }

    def _records(self) -> list[dict[str, Any]]:
        """The fields of each run, under the names that users know them by."""
        names = {"value": "restricted", "bound": "relaxed"} if self.terms.width else {}
        fields = [field.name for field in dataclasses.fields(Run) if field.name != "history"]
        return [{names.get(field, field): getattr(run, field) for field in fields} for run in self.runs]

    def save(self, out: str | PathLike[str]) -> None:
        """Write the runs, summary, pictures and page into a folder, or the page alone to a name that ends in .html.

        With no runs, earlier files are left as they are.
        """
        require_output(out := Path(out))
        if not self.runs:
            return
        runs = as_csv(self._records())
        if not is_page(out):  # before the pictures, which take a while
            write_whole(out / RUNS, runs)
            write_whole(out / SUMMARY, f"{self}\n".encode(errors="replace"))
        pictures = self._pictures()
        page = page_html(self, pictures, runs).encode(errors="replace")
        files = {out: page} if is_page(out) else {out / name: data for name, data in (pictures | {PAGE: page}).items()}
        for path, content in files.items():
            write_whole(path, content)

    def _pictures(self) -> dict[str, bytes]:
        return {name: render(partial(plot, self)) for name, plot in PICTURES.items()} if self.runs else {}

    def _repr_html_(self) -> str:
        return summary_html(self, self._pictures())
