"""Performance profiles and anytime curves. Each is drawn on an axis that the caller owns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hillwise.core.display.canvas import AS_TEXT, shortened
from hillwise.experiments.compare import statistics
from hillwise.experiments.compare.analysis import Analysis
from hillwise.experiments.compare.runs import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS = 200
LONGEST_LABEL = 40
DASHES = ("-", "--", "-.", ":")  # so that curves which coincide can still be told apart

Curve = tuple[np.ndarray, np.ndarray]


def profiles(analysis: Analysis) -> list[Curve]:
    """For each entry, distances from the best on the instance, and the share of its runs that are within each.

    The distance is the gap, or for seconds the ratio (Dolan and More 2002). A run that has no result, or did not
    finish, is within none. Every instance weighs the same.
    """
    distances, least = analysis.gaps, 0.0
    if analysis.measure == "seconds":
        seconds = np.where(analysis.grid(lambda run: run.finished) == 1, analysis.results, np.nan)
        distances, least = seconds / statistics.best_seen(seconds, -1.0), 1.0
    weights = analysis.done / analysis.done.sum(axis=1, keepdims=True) / len(analysis.instances)
    end = 1.05 * np.nanmax(distances, initial=least) or 0.01
    curves = []
    for own in distances:
        known = ~np.isnan(own)
        at = np.unique([least, *own[known], end])
        curves.append((at, np.bincount(np.searchsorted(at, own[known]), weights[known], len(at)).cumsum()))
    return curves


def plot_profiles(analysis: Analysis, axis: "Axes") -> None:
    timed = analysis.measure == "seconds"
    _draw(analysis, axis, [(at if timed else 100 * at, 100 * share) for at, share in profiles(analysis)])
    if timed:
        axis.set_xscale("log")
        _plain_ticks(axis)
    label = "seconds, as a multiple of the fastest run" if timed else f"gap to the best {_named(analysis.measure)} (%)"
    axis.set(title="Performance profile", xlabel=label, ylabel="runs within it (%)", ylim=(-2, 102))


def anytime(analysis: Analysis) -> list[Curve]:
    """For each entry, amounts of work and its mean gap by then. A run with no result yet counts as 100%."""
    measure, clock = _anytime_axes(analysis)
    best = statistics.best_seen(analysis.results_in(measure), analysis.sign_of(measure))
    traces = {id(run): _trace(run, measure, clock) for run in analysis.runs}
    times = np.concatenate([[getattr(run, clock) for run in analysis.runs], *(t[0] for t in traces.values())])
    times = np.maximum(times, 1 if clock == "evaluations" else 1e-6)
    at = np.geomspace(times.min(), 1.05 * times.max(), POINTS)
    rows = {name: row for row, name in enumerate(analysis.instances)}
    curves = {label: np.zeros(POINTS) for label in analysis.labels}
    for run in analysis.runs:
        (when, values), row = traces[id(run)], rows[run.instance]
        gaps = np.append(1.0, statistics.gaps(values, best[row]))
        curves[run.entry] += gaps[np.searchsorted(when, at, "right")] / analysis.done[row].sum() / len(rows)
    return [(at, curve) for curve in curves.values()]


def _anytime_axes(analysis: Analysis) -> tuple[str, str]:
    by_count = analysis.terms.seconds is None and analysis.terms.evaluations is not None
    return analysis.measure if analysis.terms.width else "value", "evaluations" if by_count else "seconds"


def _trace(run: Run, measure: str, clock: str) -> Curve:
    """When a run's result changed, and to what."""
    final = run.bound if measure == "relaxed" else run.value
    points = [(getattr(step, clock), step.value) for step in run.history] + [(getattr(run, clock), final)]
    when, values = np.array(points if final is not None else [], float).reshape(-1, 2).T
    return when, values


def plot_anytime(analysis: Analysis, axis: "Axes") -> None:
    measure, clock = _anytime_axes(analysis)
    curves = [(at, 100 * gap) for at, gap in anytime(analysis)]
    _draw(analysis, axis, curves)
    smallest = min((gap[-1] for _, gap in curves if gap[-1] > 0), default=1.0)
    linear = 10 ** np.floor(np.log10(np.clip(smallest, 1e-3, 1)))
    axis.set_yscale("symlog", linthresh=linear, linscale=0.5)
    axis.yaxis.set_major_formatter("{x:g}")
    label = f"mean gap to the best {_named(measure)} (%)"
    axis.set(title="Anytime curves (no result yet counts as 100%)", xscale="log", xlabel=clock, ylabel=label)
    _plain_ticks(axis)
    axis.set_ylim(-0.1 * linear, 1.5 * max(linear, *(gap.max() for _, gap in curves)))


def _plain_ticks(axis: "Axes") -> None:
    """On a logarithmic x axis, whose own labels collide when it spans about one power of ten."""
    from matplotlib.ticker import AutoLocator, LogLocator

    low, high = axis.get_xlim()
    by_powers = LogLocator(subs=(1, 2, 5) if high < 500 * low else (1,))
    axis.xaxis.set_major_locator(by_powers if high > 5 * low else AutoLocator())
    axis.xaxis.set_major_formatter("{x:g}")
    axis.xaxis.set_minor_formatter("")


def _named(measure: str) -> str:
    return f"{measure} bound" if measure in ("relaxed", "restricted") else measure


def _draw(analysis: Analysis, axis: "Axes", curves: list[Curve]) -> None:
    lines: list[Any] = []
    for at, curve in enumerate(curves):
        lines += axis.step(*curve, where="post", linestyle=DASHES[at % len(DASHES)])
    # Labels are set afterwards, because a legend drops those that start with _ and takes $...$ for a formula.
    legend = axis.legend(lines, ["entry"] * len(lines), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    for text, label in zip(legend.get_texts(), analysis.labels, strict=True):
        text.set(text=shortened(label, LONGEST_LABEL), **AS_TEXT)
    axis.grid(alpha=0.3)
