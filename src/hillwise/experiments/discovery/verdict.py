"""The winning plan against `auto`, on instances that played no part in choosing it."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.result import Result
from hillwise.experiments.compare.statistics import clear_lead
from hillwise.experiments.discovery.trials import Case, Plan, Trials, values

SHORTER = (0.75, 0.5, 0.25, 0.125)  # shares of the limit in which the winner may match `auto`
RUNS_A_CASE = 2 + sum(SHORTER)


@dataclass(frozen=True)
class Verdict:
    won: bool
    figure: str
    """The plan's; `baseline` is that of `auto`."""
    baseline: str
    saving: float = 0.0
    """Work that each solve saves."""

    def solves_to_pay(self, training: float) -> int | None:
        return math.ceil(training / self.saving) if self.saving > 0 else None


def judged(plan: Plan, trials: Trials, cases: list[Case], proofs: bool, sign: float) -> Verdict:
    own, usual = trials.run([plan, Plan()], cases)
    by_value = clear_lead(values(own), values(usual), sign)
    if proofs:
        costs, usual_costs = trials.costs(own), trials.costs(usual)
        won = by_value >= 0 and clear_lead(np.log(costs + 1e-9), np.log(usual_costs + 1e-9), -1) > 0
        figure, baseline = (f"a proof in {c.mean():.3g} {trials.unit}" for c in (costs, usual_costs))
        saving = np.minimum(usual_costs, trials.each).mean() - np.minimum(costs, trials.each).mean()
        return Verdict(won, figure, baseline, float(saving) if won else 0.0)
    needed = 1.0
    for share in SHORTER if by_value > 0 else ():
        if not _matches(values(trials.run([plan], cases, share)[0]), values(usual), sign):
            break
        needed = share
    return Verdict(by_value > 0, _mean(own), _mean(usual), (1 - needed) * trials.each)


def _matches(own: np.ndarray, other: np.ndarray, sign: float) -> bool:
    """Whether `own` has a value wherever `other` has one, and is no worse there on average."""
    return bool(sign * (own - other)[~np.isnan(other)].sum() >= 0)  # false for NaN


def _mean(results: list[Result]) -> str:
    found = [result.value for result in results if result.value is not None]
    missed = f", no solution in {len(results) - len(found)} of {len(results)}" * (len(found) < len(results))
    return (f"mean value {np.mean(found):.6g}" if found else "no mean") + missed
