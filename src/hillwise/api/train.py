"""Train a model: the split, the limits, validation, checkpoints and Ctrl-C, for every trainer."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hillwise.api.instances import problem_name
from hillwise.api.options import configured, option_names
from hillwise.api.solve import cores, require_limits
from hillwise.core.budget import Budget
from hillwise.core.errors import InputError, log, unknown_name
from hillwise.core.files import require_writable_file, write_whole
from hillwise.core.protocol import Problem, offers
from hillwise.core.remote.executor import Remote
from hillwise.core.task import Task
from hillwise.learning.fingerprint import fingerprint
from hillwise.learning.model import Model, load
from hillwise.learning.run import Clock, Run, TrainingProgress
from hillwise.learning.trainer import Course, Trainer
from hillwise.methods.catalogue import TRAINERS

DEFAULT_SECONDS = 60.0
MOST_HELD_OUT = 100
SET_UP_SHARE, SET_UP_SECONDS = 0.1, 0.02  # of the time, and the least, for taking in the instances
FEWEST_SPLIT = 3


def train(
    instances: Problem | Iterable[Problem],
    learn: str | None = None,
    method: str | Trainer | None = None,
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool | Model = False,
    callback: Callable[[TrainingProgress], Any] | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Model:
    """Learn a choice from instances of one problem, and return the model that did best on the fifth that is held out.

    With no `learn` and no `method`, it tries methods, their options and what can be learned for them, at
    `solve_seconds` a solve. The model makes `auto` run the winner, and `model.training["finding"]` tells the outcome.

    Training takes `seconds` (60 by default), or ends with the round in which `evaluations` is passed. Ctrl-C returns
    the best so far. With `out`, the model is saved there after each validation, and `resume=True` goes on from that
    file; `resume` may also be a model. Further keywords are options of the trainer.

        model = hw.train(hw.read("mis", "ba:n=90-100,m=4,count=500"), learn="relaxed", seconds=60)
    """
    budget, problems = require_course(instances, seconds, evaluations, seed, workers)
    if earlier := _to_resume(resume, out):
        earlier.require_problem(problem_name(problems[0]))
        resumable(earlier)
        seed = earlier.training["seed"]
        log.info("resuming after %.3g s of training", earlier.training["seconds"])
    learn, trainer = _choose(learn, method, options, earlier)
    if executor is not None and not trainer.distributes:
        able = ", ".join(name for name, kind in TRAINERS.items() if kind.distributes)
        raise InputError(f"{trainer.name} trains in this process alone; an executor serves {able}")
    make_room(out, resumed=resume is True)
    clock, threads = Clock(budget), workers or (executor and Remote(executor).width) or cores()
    tasks, marks = _enrolled(problems, seed, budget)
    with ThreadPoolExecutor(threads) as pool:
        training = trainer.begin(Course(learn, *_split(tasks), seed, threads, pool, clock.over, executor, clock.left))
        seen = sorted({*marks, *(earlier.trained_on if earlier else ())})
        settings = {name: getattr(trainer, name) for name in option_names(trainer)} | training.decided
        facts = {"options": settings, "seed": seed, "instances": len(tasks)}
        weights = training.weights()
        model = Model(
            problem=problem_name(problems[0]),
            learn=learn,
            method=trainer.name,
            features=training.features,
            weights=weights,
            initial=weights,
        )
        if earlier:
            earlier.require_features(training.features)
            try:
                training.restore(earlier.checkpoint)
            except (LookupError, RuntimeError, ValueError) as error:
                raise InputError(f"the model's checkpoint does not fit this training: {error}") from error
        model = dataclasses.replace(earlier or model, training=(earlier or model).training | facts, trained_on=seen)
        return Run(training, model, clock, out, callback).finish()


def require_course(instances: Any, seconds: Any, evaluations: Any, seed: Any, workers: Any) -> tuple[Budget, list]:
    seconds = DEFAULT_SECONDS if seconds is evaluations is None else seconds
    budget = require_limits(seconds, evaluations, None, seed, workers)
    problems = as_problems(instances)
    if len(names := set(map(problem_name, _one_of_each_class(problems)))) != 1:
        raise InputError(f"training needs instances of one problem, got {', '.join(sorted(names)) or 'none'}")
    return budget, problems


def as_problems(instances: Any) -> list[Problem]:
    """From one instance or many."""
    several = isinstance(instances, Iterable) and not isinstance(instances, str) and not offers(instances, "objective")
    problems = list(instances) if several else [instances]
    for problem in _one_of_each_class(problems):
        if not offers(problem, "objective"):
            raise InputError(f"expected problems, such as hw.read returns, got {problem!r:.60}")
    return problems


def _one_of_each_class(problems: list[Problem]) -> Iterable[Problem]:
    return {type(problem): problem for problem in problems}.values()


def _to_resume(resume: Any, out: str | PathLike[str] | None) -> Model | None:
    if isinstance(resume, Model) or not resume:
        return resume or None
    if resume is not True:
        raise InputError(f"resume must be true, false or a model, such as hw.load returns, got {resume!r}")
    if out is None:
        raise InputError("resume=True needs `out`, the file to go on from")
    return load(out)


def resumable(model: Model) -> str:
    """The name of the model's trainer."""
    if model.plan is not None:
        raise InputError("a training with no method cannot be resumed; train again, with more time")
    return model.method


def make_room(out: str | PathLike[str] | None, resumed: bool = False) -> None:
    if out is not None:
        require_writable_file(Path(out))
        if Path(out).is_file() and Path(out).stat().st_size and not resumed:
            write_whole(kept := Path(f"{out}.previous"), Path(out).read_bytes())
            log.warning("%s will be replaced; a copy is in %s, and `resume` would go on from it", out, kept)


def trainer_class(learn: str | None, method: str | None) -> type[Trainer]:
    """The trainer of this name, or else the usual one for this choice."""
    choices = list(dict.fromkeys(choice for trainer in TRAINERS.values() for choice in trainer.learns))
    if learn is not None and learn not in choices:
        raise unknown_name("choice to learn", learn, choices)
    if method is None:
        return TRAINERS["stage" if learn == "moves" else "es"]
    if str(method).lower() not in TRAINERS:
        raise unknown_name("trainer", str(getattr(method, "name", method)), TRAINERS)
    return TRAINERS[method.lower()]


def _choose(learn: str | None, method: Any, options: dict[str, Any], earlier: Model | None) -> tuple[str, Trainer]:
    if earlier:
        learn, method, options = learn or earlier.learn, method or earlier.method, earlier.training["options"] | options
    learn = learn or ("relaxed" if options.get("width") else None)
    trainer = configured(method if isinstance(method, Trainer) else trainer_class(learn, method)(), options)
    learn = learn or getattr(trainer, "learn", None) or trainer.learns[0]
    if learn not in trainer.learns:
        raise InputError(f"{trainer.name} learns {' or '.join(trainer.learns)}, not {learn}")
    if earlier and (learn, trainer.name) != (earlier.learn, earlier.method):
        raise InputError(
            f"the model to resume learns {earlier.learn} by {earlier.method}, not {learn} by {trainer.name}"
        )
    return learn, trainer.settled(learn)


def _enrolled(problems: list[Problem], seed: int, budget: Budget) -> tuple[list[Task], list[str]]:
    """In a random order, with their fingerprints. A short training could not use more than it can take in quickly."""
    tasks, marks = list[Task](), list[str]()
    until = budget.elapsed() + max(SET_UP_SHARE * budget.seconds, SET_UP_SECONDS)
    for at in np.random.default_rng(seed).permutation(len(problems)):
        if len(tasks) >= FEWEST_SPLIT and budget.elapsed() > until:
            log.warning(f"there is time to use {len(tasks):,} of the {len(problems):,} instances; give more seconds")
            break
        tasks.append(Task(problems[at]))
        marks.append(fingerprint(problems[at]))
    return tasks, marks


def _split(tasks: list[Task]) -> tuple[list[Task], list[Task]]:
    held = min(MOST_HELD_OUT, math.ceil(len(tasks) / 5))
    return (tasks, tasks) if len(tasks) < FEWEST_SPLIT else (tasks[held:], tasks[:held])
