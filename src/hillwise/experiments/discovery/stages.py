"""The stages of `train` with no method: methods, their options, what can be learned, and a final test."""

import copy
import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from hillwise.api.train import TrainingProgress, train
from hillwise.core.errors import InputError, log
from hillwise.core.protocol import Problem
from hillwise.core.task import Task
from hillwise.experiments.discovery import plans
from hillwise.experiments.discovery.trials import Case, Plan, Trials
from hillwise.experiments.discovery.verdict import RUNS_A_CASE, Verdict, judged
from hillwise.learning.fingerprint import fingerprint
from hillwise.learning.model import Model
from hillwise.learning.trainer import Cut

MOST_USED = 500  # instances
MOST_CASES, LEAST_CASES = 30, 6  # in the final test
METHODS, TUNING, CHOICE, TEST, SPARE = 0.12, 0.08, 0.08, 0.25, 0.05  # shares of the budget; training has the rest


class Discovery:
    learner: Plan | None = None
    """The best plan that learns, whether it wins or not."""
    proofs = False
    """Whether the best method mostly proves its answer, so that the time to a proof is what counts."""

    def __init__(self, problems: list[Problem], trials: Trials, seed: int, callback: Callable | None) -> None:
        self.trials, self.seed, self.callback = trials, seed, callback
        mixed = [problems[at] for at in np.random.default_rng(seed).permutation(len(problems))[:MOST_USED]]
        self.seen = sorted(set(map(fingerprint, mixed)))
        held = min(MOST_CASES, math.ceil(len(mixed) / 3)) if len(mixed) > 1 else 0
        self.practice, self.unseen = mixed[held:], mixed[:held] or mixed
        self.cases, self.task = _cases(self.practice, seed), Task(copy.copy(mixed[-1]))
        self.leader, self.tried = Plan(), list[str]()

    def finish(self) -> Model:
        trials = self.trials
        try:
            verdict, tested = self.search(), True
        except (Cut, KeyboardInterrupt):
            verdict, tested = Verdict(False, "not measured", "not measured"), False
        plan = self.leader if verdict.won or not tested else Plan()
        solves, limit = verdict.solves_to_pay(trials.spent()), f"{trials.each:.3g} {trials.unit} a solve"
        if not tested:
            finding = f"stopped before the final test, so {plan} is kept untested"
        elif verdict.won:
            payback = f"the training pays for itself after {solves:,} solves" if solves else "it saves little time"
            finding = f"{plan} beats auto at {limit}; {payback}"
        else:
            nearest = f"; the nearest was {self.leader}" if self.leader.parts else ""
            finding = f"nothing beat auto at {limit}{nearest}. The model runs auto as it is"
        facts = {
            "seconds": trials.budget.elapsed(),
            "evaluations": trials.evaluations,
            "seed": self.seed,
            "instances": len(self.seen),
            "validation": verdict.figure if verdict.won else verdict.baseline,
            "untrained": verdict.baseline,
            "interrupted": trials.stop.is_set(),
            "beats_auto": verdict.won,
            "solves_to_pay": solves,
            "finding": finding,
            "tried": list(dict.fromkeys(self.tried)),
        }
        model = plan.as_model(trials.problem)
        return dataclasses.replace(model, training=model.training | facts, trained_on=self.seen)

    def tune(self, entrants: list[Plan]) -> list[Plan]:
        """These plans, and variants of the best two, best first."""
        trials, task = self.trials, self.task
        ranked = self.rank("methods", entrants, METHODS)
        (sample,) = trials.run(ranked[:1], list(itertools.islice(self.cases, 4)))
        task.compiled = trials.compiled
        self.proofs = sum(result.stop == "proof" for result in sample) > len(sample) / 2
        self.sweeps = float(np.mean([result.evaluations for result in sample])) / max(1, len(task.space))
        leaders = [plan for plan in ranked if plan.parts and (plan.method in plans.PROVERS or not self.proofs)][:2]
        variants = [variant for plan in leaders for variant in plans.variants(task, plan)]
        return self.rank("options", [*ranked[:2], *variants], TUNING) + ranked[2:]

    def search(self) -> Verdict:
        trials, task, ranked = self.trials, self.task, self.tune([Plan(), *plans.methods(self.task)])
        learned = list(self.learned(plans.lessons(task, ranked, self.proofs, self.sweeps)))
        finalists = dict.fromkeys([ranked[0], *[plan for plan in ranked if plan.learns][:1], *learned])
        self.learner = next((plan for plan in self.rank("models", list(finalists), CHOICE) if plan.learns), None)
        count = int(np.clip(trials.runs_in(TEST) // RUNS_A_CASE, LEAST_CASES, MOST_CASES))
        cases = list(itertools.islice(_cases(self.unseen, self.seed + 10**6), count))
        verdict = judged(self.leader, trials, cases, self.proofs, task.sign)
        return verdict if self.leader.parts else dataclasses.replace(verdict, won=False, saving=0.0)

    def rank(self, what: str, entrants: list[Plan], share: float) -> list[Plan]:
        self.tried += map(str, entrants)
        ranked = self.trials.ranked(entrants, self.cases, share, self.task.sign)
        self.leader = ranked[0]
        self.tell(f"compared {what}: {len(entrants)}")
        return ranked

    def learned(self, lessons: list[plans.Lesson]) -> Iterator[Plan]:
        trials = self.trials
        for at, lesson in enumerate(lessons):
            left = (1 - CHOICE - TEST - SPARE) * trials.total - trials.spent()
            limit = trials.limit(max(0, left) * lesson.weight / sum(other.weight for other in lessons[at:]))
            settings = {"seed": self.seed, "workers": trials.workers, **limit, **lesson.options}
            try:
                model = train(list(map(copy.copy, self.practice)), lesson.learn, lesson.trainer, **settings)
            except InputError as error:
                log.info("%s cannot learn %s here: %s", lesson.trainer, lesson.learn, error)
                continue
            trials.evaluations += model.training["evaluations"]
            if model.training["interrupted"]:
                trials.stop.set()
                raise Cut
            self.tell(f"{lesson.trainer} learned {lesson.learn}")
            yield from (plan.varied(model) for plan in lesson.plans)

    def tell(self, news: str) -> None:
        progress = TrainingProgress(
            self.trials.budget.elapsed(), self.trials.evaluations, news, str(self.leader), "auto"
        )
        if self.callback and self.callback(progress) is True:
            raise Cut


def _cases(problems: list[Problem], seed: int) -> Iterator[Case]:
    return zip(itertools.cycle(problems), itertools.count(seed))
