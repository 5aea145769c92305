"""Finished runs, written as they come, so that a comparison that was stopped or killed goes on from there.

A line of JSON for each run, after one with the format version. A run is found by a digest of all that it depends on.
"""

import dataclasses
import json
from pathlib import Path
from typing import Any

from hillwise.core.errors import InputError, log
from hillwise.core.files import write_whole
from hillwise.core.protocol import Problem
from hillwise.core.result import Progress
from hillwise.experiments.compare.entries import Entry, unused
from hillwise.experiments.compare.runs import Job
from hillwise.experiments.identity import digest, own_source

JOURNAL_VERSION = 1
FIGURE = (int, float, type(None))
MEASURED: dict[str, Any] = {
    "status": str,
    "stop": str,
    "value": FIGURE,
    "bound": FIGURE,
    "seconds": (int, float),
    "evaluations": int,
    "borrowed_from": (str, type(None)),
}


class Journal:
    def __init__(self, path: Path, instances: dict[str, Problem], entries: list[Entry], conditions: Any) -> None:
        """`conditions` are all else that must be equal."""
        self.path, self.failing = path, False
        self.runs = _read(path)
        self.shared = digest([conditions, own_source()])
        self.instances = _apart({name: digest(problem) for name, problem in instances.items()})
        self.entries = _apart({entry.label: digest(_what_acts(entry)) for entry in entries})

    def key(self, job: Job) -> str:
        return digest([self.shared, self.instances[job.instance], self.entries[job.entry.label], int(job.seed)])

    def get(self, job: Job) -> dict[str, Any] | None:
        """The measured fields of a run that was done before."""
        return self.runs.get(self.key(job)) if self.runs else None

    def add(self, job: Job, measured: dict[str, Any]) -> None:
        history = [[seen.value, seen.bound, seen.seconds, seen.evaluations] for seen in measured.get("history", ())]
        about = {"key": self.key(job), "instance": job.instance, "entry": job.entry.label, "seed": job.seed}
        line = json.dumps(about | measured | {"history": history}, default=lambda number: number.item())
        try:
            if not self.path.exists() or not self.path.stat().st_size:
                write_whole(self.path, f"{json.dumps({'format_version': JOURNAL_VERSION})}\n".encode())
            with self.path.open("r+b") as file:
                file.seek(-1, 2)
                cut = file.read(1) != b"\n"  # by a kill or a full disk
            with self.path.open("ab") as file:
                file.write(b"\n" * cut + f"{line}\n".encode())
        except OSError as error:  # the comparison is worth more than its journal
            if not self.failing:
                log.warning(
                    "%s: %s; runs that are not in it will be done again after a stop", self.path, error.strerror
                )
            self.failing = True


def _what_acts(entry: Entry) -> list[Any]:
    model = entry.model
    facts = model and [model.problem, model.learn, model.method, model.features, model.training]
    options = entry.method and dataclasses.fields(entry.method)  # type: ignore[arg-type]
    values = {option.name: getattr(entry.method, option.name) for option in options or () if option.compare}
    return [type(entry.method), values, entry.order, facts, model and sorted(model.weights.items())]


def _apart(digests: dict[str, str]) -> dict[str, str]:
    """Equal instances or entries still get runs of their own."""
    taken = set[str]()
    for name, found in digests.items():
        digests[name] = unused(found, taken)
        taken.add(digests[name])
    return digests


def _read(path: Path) -> dict[str, dict[str, Any]]:
    lines = path.read_bytes().splitlines() if path.is_file() else []
    if lines and (version := _parsed(lines[0]).get("format_version")) != JOURNAL_VERSION:
        reason = "this is no journal of a comparison"
        if version is not None:
            reason = f"format version {version} is not one that this release reads"
        raise InputError(f"{reason}; remove it, or write somewhere else", path)
    runs = {}
    for record in map(_parsed, lines[1:]):
        try:
            record.setdefault("borrowed_from", None)
            if all(isinstance(record[name], kinds) for name, kinds in MEASURED.items()):
                history = [Progress(*seen) for seen in record["history"]]
                runs[record["key"]] = {name: record[name] for name in MEASURED} | {"history": history}
        except (KeyError, TypeError):  # a damaged line, whose run is done again
            continue
    return runs


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}
