"""`hillwise train`."""

from collections.abc import Iterator
from pathlib import Path

from hillwise.api.families import with_setting
from hillwise.api.options import option_names
from hillwise.api.train import TrainingProgress, resumable, trainer_class
from hillwise.cli.flags import TrainFlags
from hillwise.cli.inputs import Inputs
from hillwise.cli.output import ANSWER, INTERRUPTED, say, show
from hillwise.core.remote.cluster import attached
from hillwise.experiments.discovery import OPTIONS, discovers, train
from hillwise.learning.model import Model, load

TRAINING_COUNT = 500  # instances of a family that names no count


def train_model(problem: str, sources: list[str], flags: TrainFlags, settings: list[str]) -> int:
    keywords, settings = dict(vars(flags)), list(settings)
    for name in ("width", "device"):  # flags for what are options of some trainers
        if (value := keywords.pop(name)) is not None:
            settings.append(f"{name}={value}")
    inputs = _inputs(problem, sources, flags, settings)
    inputs.require_apart(flags.out)
    written_at = _written_at(flags.out)
    with attached(keywords.pop("cluster")) as executor:
        instances = [instance for source in inputs.sources for instance in inputs.instances(source)]
        model = train(instances, callback=_say_progress, executor=executor, **keywords, **inputs.other_options)
    saved = _written_at(flags.out) != written_at
    about = {"problem": model.problem, "learn": model.learn, "method": model.method, "out": str(flags.out)}
    fate = f"saved to {flags.out}" if saved else f"{flags.out} is left as it was"
    show(about | {"saved": saved} | model.training, "\n".join([*_summary(model), fate]))
    return INTERRUPTED if model.training["interrupted"] else ANSWER


def _inputs(problem: str, sources: list[str], flags: TrainFlags, settings: list[str]) -> Inputs:
    """The trainer decides which options there are, and how many instances a family is to give."""
    if discovers(flags.learn, flags.method, flags.resume, [setting.partition("=")[0] for setting in settings]):
        count, options = TRAINING_COUNT, list(OPTIONS)
    else:
        trainer = trainer_class(flags.learn, flags.method or (resumable(load(flags.out)) if flags.resume else None))
        count, options = TRAINING_COUNT if trainer.generalises else 1, option_names(trainer)
    return Inputs(problem, [with_setting(source, "count", count) for source in sources], settings, options)


def _written_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _summary(model: Model) -> Iterator[str]:
    facts = model.training
    if "finding" in facts:
        yield f"{model.problem}: {facts['finding']}"
        yield f"on unseen instances: {facts['validation']} (auto: {facts['untrained']})"
        yield f"{facts['seconds']:.3g} s, {len(facts['tried'])} plans tried"
    else:
        work = f"{facts['seconds']:.3g} s, instances: {facts['instances']}"
        yield f"{model.problem}, {model.learn} by {model.method}: {work}"
        yield f"validation: {facts['validation']} (untrained: {facts['untrained']})"


def _say_progress(progress: TrainingProgress) -> None:
    say(f"{progress.seconds:6.1f} s, {progress.evaluations:,} evaluations: {progress.latest} (best: {progress.best})")
