"""`train` with no method: try what may help on the instances, and keep it only if it beats `auto` at equal work."""

import functools
import math
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from typing import Any

from hillwise.api import train as training
from hillwise.api.instances import problem_name
from hillwise.api.solve import cores
from hillwise.api.train import TrainingProgress
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.interrupts import deferring_interrupts
from hillwise.core.protocol import Problem
from hillwise.experiments.discovery.stages import Discovery
from hillwise.experiments.discovery.trials import Trials
from hillwise.learning.model import Model

OPTIONS = ("solve_seconds", "solve_evaluations")
RUNS, LONGEST_SOLVE = 500, 1  # that the budget pays for, and the most seconds of each, unless their limit is given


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
    each = options.pop(option := f"solve_{unit}", None)
    if options:
        raise unknown_name(f"option of training with no method under a limit on {unit}:", min(options), [option])
    if executor is not None:
        raise InputError("timed trials run on this machine; name a trainer, such as es, to use an executor")
    total = getattr(budget, unit)
    if total == math.inf:
        raise InputError("training with no method shares out its seconds, so they must be finite")
    if each is None:
        each = min(total / RUNS, LONGEST_SOLVE) if unit == "seconds" else total / RUNS
    require_number(f"{option}, which is at most a hundredth of the training,", each, 0, total / 100)
    training.make_room(out)
    stop, threads = threading.Event(), min(workers or cores(), cores())
    with ThreadPoolExecutor(threads) as pool, deferring_interrupts(stop):
        trials = Trials(problem_name(problems[0]), budget, max(each, 1e-9), threads, pool, stop)
        model = Discovery(problems, trials, seed, callback).finish()
    if out is not None:
        model.save(out)
    return model
