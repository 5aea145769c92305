"""What a comparison shows, in words."""

from collections.abc import Iterator

from hillwise.experiments.compare.analysis import Analysis, Contrast
from hillwise.experiments.compare.entries import Entry
from hillwise.experiments.compare.statistics import LEVEL
from hillwise.experiments.compare.table import amount, counted

RELATIONS = {
    "better": "is better than",
    "worse": "is worse than",
    "tie": "ties with",
    "unclear": "is not clearly different from",
}


def verdict(analysis: Analysis) -> str:
    if not analysis.runs:
        return "No verdict: the comparison stopped before every entry had a run to pair."
    if not (analysis.standing > 0).any():
        return f"No verdict: no run has a result in the measure {analysis.measure}."
    if analysis.measure == "seconds" and not any(run.finished for run in analysis.runs):
        return "No verdict: no run reached a proof or the target."
    if analysis.done.sum() == 1:
        return "\n".join(["No verdict from a single pair of runs: give more instances or runs.", *_cautions(analysis)])
    untrained, lines = {entry.untrained for entry in analysis.entries}, []
    for entry in analysis.entries:
        if entry.label != analysis.reference and entry.label not in untrained:
            if analysis.reference != entry.hand_rule:
                lines.append(_sentence(analysis, analysis.contrasts[entry.label, analysis.reference]))
            if entry.hand_rule and entry.model and not entry.model.weights:
                lines += _choice(analysis, entry, entry.hand_rule)
            elif entry.hand_rule:
                lines += _learning(analysis, entry, entry.hand_rule)
    if len(analysis.instances) == 1:
        lines.append("This holds for the one instance only.")
    if len(analysis.contrasts) > 1:
        lines.append(f"The p-values are adjusted for {len(analysis.contrasts)} comparisons; the intervals are not.")
    return "\n".join([*lines, *_cautions(analysis)])


def learning_outcome(analysis: Analysis, entry: Entry) -> str:
    """`helped` if a model beats both controls, `hurt` if it loses to its untrained self, else `no` or `unclear`."""
    rule, fresh = (analysis.contrasts.get((entry.label, other or "")) for other in (entry.hand_rule, entry.untrained))
    if rule is None or analysis.done.sum() == 1:
        return "unclear"
    outcomes = (rule.outcome, fresh.outcome if fresh else "tie")
    if outcomes == ("better", "better"):
        return "helped"
    if outcomes[1] == "worse":
        return "hurt"
    return "no" if "worse" in outcomes or "tie" in outcomes else "unclear"


def _choice(analysis: Analysis, entry: Entry, hand_rule: str) -> list[str]:
    """For a model that only says what `auto` is to run."""
    assert entry.model is not None
    runs = entry.model.plan[0]["method"] if entry.model.plan else "auto as it is"
    sentence = _sentence(analysis, analysis.contrasts[entry.label, hand_rule])
    return [f"{entry.label} has no weights, and runs {runs}:", f"  {sentence}"]


def _learning(analysis: Analysis, entry: Entry, hand_rule: str) -> list[str]:
    answer = {
        "helped": "Learning helped",
        "hurt": "Learning hurt",
        "no": "Learning did not help",
        "unclear": "It is not clear that learning helped",
    }[learning_outcome(analysis, entry)]
    named = "the hand rule" if hand_rule == "hand rule" else f"the hand rule, {hand_rule}"
    lines = [_sentence(analysis, analysis.contrasts[entry.label, hand_rule], named)]
    if entry.untrained:
        lines.append(_sentence(analysis, analysis.contrasts[entry.label, entry.untrained], "its untrained self"))
    else:
        lines.append(f"{entry.label} still has its untrained weights.")
    return [f"{answer}:", *(f"  {line}" for line in lines)]


def _sentence(analysis: Analysis, contrast: Contrast, opponent: str | None = None) -> str:
    claim = f"{contrast.entry} {RELATIONS[contrast.outcome]} {opponent or contrast.against}"
    if contrast.outcome == "tie":
        return f"{claim} on all {counted(contrast.units, analysis.unit)}."
    facts = [] if contrast.mean is None else [f"{analysis.measure} {amount(contrast, analysis.relative)}"]
    facts.append(f"won {contrast.wins} and lost {contrast.losses} of {counted(contrast.units, analysis.unit)}")
    if contrast.one_sided:
        facts.append(f"{counted(contrast.one_sided, 'pair')} of runs without two results to subtract")
    p = "p < 0.001" if contrast.adjusted_p < 0.001 else f"p = {contrast.adjusted_p:.3f}"
    facts.append(p + " by the sign test" * (contrast.test == "sign"))
    if contrast.p < LEVEL <= contrast.adjusted_p:
        facts[-1] += f" ({contrast.p:.3f} before adjustment)"
    return f"{claim}: {', '.join(facts)}."


def _cautions(analysis: Analysis) -> Iterator[str]:
    for row in analysis.rows.values():
        if row.trained_on:
            seen = f"{len(row.trained_on)} of {counted(len(analysis.instances), 'instance')}"
            yield f"Caution: {row.entry} was trained on {seen} here, which may flatter it. Judge it on unseen ones."
        if row.borrowed:
            yield f"Caution: {row.entry} has another method's answer in {row.borrowed} of {counted(row.runs, 'run')}."
