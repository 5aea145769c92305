"""`train` with no method: try what may help on the instances, and keep it only if it beats `auto` at equal work."""

import copy
import dataclasses
import functools
import itertools
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from typing import Any

import numpy as np

from hillwise.api import train as training
from hillwise.api.instances import problem_name
from hillwise.api.solve import cores
from hillwise.api.train import TrainingProgress
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, log, unknown_name
from hillwise.core.interrupts import deferring_interrupts
from hillwise.core.protocol import Problem
from hillwise.core.task import Task
from hillwise.experiments.discovery import plans
from hillwise.experiments.discovery.trials import Case, Plan, Trials
from hillwise.experiments.discovery.verdict import RUNS_A_CASE, Verdict, judged
from hillwise.learning.model import Model, fingerprint
from hillwise.learning.trainer import Cut

OPTIONS = ("solve_seconds", "solve_evaluations")
RUNS = 500  # that the budget pays for, unless the limit of a solve is given
MOST_USED = 500  # instances
MOST_CASES, LEAST_CASES = 30, 6  # in the final test
METHODS, TUNING, CHOICE, TEST, SPARE = 0.12, 0.08, 0.08, 0.25, 0.05  # shares of the budget; training has the rest


def discovers(learn: Any, method: Any, resume: Any, options: Iterable[str]) -> bool:
    """Whether these arguments of `train` leave the choice to it. A width asks for a diagram."""
    return learn is None and not resume and method in (None, "auto") and "width" not in options


@functools.wraps(training.train)
def train(instances: Any, learn: Any = None, method: Any = None, **keywords: Any) -> Model:
    if discovers(learn, method, keywords.get("resume"), keywords):
        return discover(instances, **{name: value for name, value in keywords.items() if name != "resume"})
    return training.train(instances, learn, method, **keywords)


def discover(
    instances: Problem | Iterable[Problem],
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    out: str | PathLike[str] | None = None,
    callback: Callable[[TrainingProgress], Any] | None = None,
    executor: Any = None,
    **options: Any,
) -> Model:
    budget, problems = training.require_course(instances, seconds, evaluations, seed, workers)
    unit = "seconds" if evaluations is None else "evaluations"
    for name in options.keys() - {f"solve_{unit}"}:
        raise unknown_name(f"option of training with no method under a limit on {unit}:", name, [f"solve_{unit}"])
    if executor is not None:
        raise InputError("timed trials run on this machine; name a trainer, such as es, to use an executor")
    total = getattr(budget, unit)
    each = options.get(f"solve_{unit}", min(total / RUNS, 1 if unit == "seconds" else math.inf))
    require_number(f"solve_{unit}, which is at most a hundredth of the training,", each, 0, total / 100)
    training.make_room(out)
    stop, threads = threading.Event(), min(workers or cores(), cores())
    with ThreadPoolExecutor(threads) as pool, deferring_interrupts(stop):
        trials = Trials(problem_name(problems[0]), budget, max(each, 1e-9), threads, pool, stop)
        model = Discovery(problems, trials, seed, callback).finish()
    if out is not None:
        model.save(out)
    return model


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
            verdict, ending = self.search(), ""
        except (Cut, KeyboardInterrupt):
            verdict, ending = Verdict(False, "not measured", "not measured"), "stopped before the final test, so "
        plan, solves = self.leader if verdict.won or ending else Plan(), verdict.solves_to_pay(trials.spent())
        limit = f"{trials.each:.3g} {trials.unit} a solve"
        if ending:
            finding = f"{ending}{plan} is kept untested"
        elif verdict.won:
            payback = f"the training pays for itself after {solves:,} solves" if solves else "it saves little time"
            finding = f"{plan} beats auto at {limit}; {payback}"
        else:
            nearest = f"; the nearest was {self.leader}" * bool(self.leader.parts)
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
        task.compiled, self.proofs = trials.compiled, 2 * sum(result.stop == "proof" for result in sample) > len(sample)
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
                model = training.train(list(map(copy.copy, self.practice)), lesson.learn, lesson.trainer, **settings)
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
