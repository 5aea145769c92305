"""The table of a comparison, as text."""

from hillwise.core.result import number
from hillwise.experiments.compare.analysis import Analysis, Contrast, Row

MOST_NAMED = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def heading(analysis: Analysis) -> str:
    terms = analysis.terms
    limits = [
        *([f"{number(terms.seconds)} s"] if terms.seconds is not None else []),
        *([counted(terms.evaluations, "evaluation")] if terms.evaluations is not None else []),
        *([f"the target {number(terms.target)}"] if terms.target is not None else []),
    ]
    stops = " or ".join(limits) or "its own end"
    each = f"diagrams of width {terms.width}" if terms.width else f"each run stops at {stops}"
    size = f"{counted(len(analysis.instances), 'instance')}, {counted(len(analysis.seeds), 'seed')}"
    better = "higher" if analysis.sign_of(analysis.measure) > 0 else "lower"
    return f"{size}, {each}. Measure: {analysis.measure}, {better} is better."


def amount(contrast: Contrast, relative: bool) -> str:
    """A mean difference, with its interval if it has one."""

    def signed(value: float) -> str:
        digits = f"{value:+.0f}" if 1000 <= abs(value) < 1e12 else f"{value:+.3g}"
        return "0" if not value else f"{100 * value:+.3g}%" if relative else digits

    if contrast.mean is None:
        return "-"
    interval = f" [{', '.join(map(signed, contrast.interval))}]" if contrast.interval else ""
    return signed(contrast.mean) + interval


def cells(analysis: Analysis) -> list[list[str]]:
    """The header, and a row for each entry."""
    rows = [_cells(analysis, row) for row in analysis.rows.values()]
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def table(analysis: Analysis) -> str:
    lines = cells(analysis)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip() for first, *rest in lines
    )


def _cells(analysis: Analysis, row: Row) -> dict[str, str]:
    rows, contrast = analysis.rows.values(), analysis.contrasts.get((row.entry, analysis.reference))
    timed = analysis.measure == "seconds"
    cells = {
        "entry": row.entry + " *" * bool(row.trained_on),
        "to finish" if timed else analysis.measure: mean_text(row.mean, 3 if timed else 6),
        "gap": "-" if row.gap is None else f"{row.gap:.2%}",
    }
    shown = {
        "feasible": any(other.feasible < other.runs for other in rows),
        "borrowed": any(other.borrowed for other in rows),
        "proved": not timed,
        "finished": timed,
    }
    cells |= {name: f"{getattr(row, name)}/{row.runs}" for name in shown if shown[name]}
    return cells | {
        "seconds": mean_text(row.seconds, 3),
        "difference [95%]": amount(contrast, analysis.relative) if contrast else "reference",
        "W/T/L": f"{contrast.wins}/{contrast.ties}/{contrast.losses}" if contrast else "",
    }


def mean_text(value: float | None, digits: int) -> str:
    return "-" if value is None else f"{value:.0f}" if 10**digits <= abs(value) < 1e16 else f"{value:.{digits}g}"


def notes(analysis: Analysis) -> list[str]:
    """What a reader needs so as not to misread the table."""
    measure, found = analysis.measure, []
    if analysis.asked is None and measure in ("seconds", "bound"):
        found.append(f"All entries tie on value, so they are compared on {measure}.")
    shares = ", as percentages because the instances differ in scale" * analysis.relative
    found.append(f"Differences and wins/ties/losses are against {analysis.reference}, by {analysis.unit}{shares}.")
    if measure == "seconds":
        limit = "the longest run on its instance" if analysis.terms.seconds is None else "the time limit"
        found.append(f"A run finishes at a proof or the target. One that does not counts as {limit}.")
    lacking = "feasible solution" if measure in ("value", "restricted") else "bound"
    if missing := [f"{row.missing} of {row.runs} for {row.entry}" for row in analysis.rows.values() if row.missing]:
        found.append(
            f"Runs with no {lacking}: {', '.join(missing)}. They are left out of means and differences, "
            "and lose to any run that has one."
        )
    if (analysis.standing > 1).any():
        found.append("A proof of infeasibility beats any bound, and is left out of means and differences.")
    if lenders := sorted({run.borrowed_from for run in analysis.runs if run.borrowed_from}):
        found.append(
            f"Borrowed runs end with the answer of {' or '.join(lenders)}. The search was slow to find a first "
            "solution, so it was given that one, and did not beat it."
        )
    for row in analysis.rows.values():
        if row.trained_on:
            more = f" and {len(row.trained_on) - MOST_NAMED} more" * (len(row.trained_on) > MOST_NAMED)
            found.append(f"* {row.entry} was trained on {', '.join(row.trained_on[:MOST_NAMED])}{more}.")
    return found
