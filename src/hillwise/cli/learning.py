"""`hillwise bound`, `train` and `reproduce`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hillwise.api.bound import bound, sketches
from hillwise.api.families import with_setting
from hillwise.api.options import option_names
from hillwise.api.train import TrainingProgress, resumable, trainer_class
from hillwise.cli.flags import BoundFlags, ReproduceFlags, TrainFlags
from hillwise.cli.inputs import Inputs, Item
from hillwise.cli.output import ANSWER, INTERRUPTED, NO_SOLUTION, say, show
from hillwise.core.files import require_writable_folder, write_whole
from hillwise.core.remote.cluster import attached
from hillwise.core.remote.executor import Remote
from hillwise.experiments.diagram_plot import save_diagrams
from hillwise.experiments.discovery import OPTIONS, discovers, train
from hillwise.experiments.reproduce import reproduce
from hillwise.learning.model import Model, load

TRAINING_COUNT = 500  # instances of a family that names no count


def bound_all(problem: str, sources: list[str], flags: BoundFlags, settings: list[str]) -> int:
    inputs, model = Inputs(problem, sources, settings, ["dominance"]), flags.model and load(flags.model)
    options: dict[str, Any] = {"width": flags.width, "order": flags.order, "model": model, "seed": flags.seed}
    options |= inputs.other_options

    def bound_one(item: Item) -> int:
        drawn = sketches(item.instance, **options) if flags.draw or flags.plot else []
        found, drawing = bound(item.instance, **options), "\n\n".join(map(str, drawn)) if flags.draw else ""
        show(found.to_dict() | ({"drawing": drawing} if drawing else {}), f"{found}\n\n{drawing}".rstrip())
        if flags.plot:
            save_diagrams(drawn, item.file(flags.plot, ".png"))
        return NO_SOLUTION if found.relaxed is None else ANSWER

    return inputs.each(bound_one, flags.plot)


def train_model(problem: str, sources: list[str], flags: TrainFlags, settings: list[str]) -> int:
    choices, count, names = dict(vars(flags)), TRAINING_COUNT, list(OPTIONS)
    settings = settings + [
        f"{name}={value}" for name in ("width", "device") if (value := choices.pop(name)) is not None
    ]
    if not discovers(flags.learn, flags.method, flags.resume, [setting.partition("=")[0] for setting in settings]):
        trainer = trainer_class(flags.learn, flags.method or (resumable(load(flags.out)) if flags.resume else None))
        count, names = count if trainer.generalises else 1, option_names(trainer)
    inputs = Inputs(problem, [with_setting(source, "count", count) for source in sources], settings, names)
    inputs.require_apart(flags.out)
    with attached(choices.pop("cluster")) as executor:
        if executor:
            choices |= {"executor": (remote := Remote(executor)), "workers": flags.workers or remote.width}
        instances = [instance for source in inputs.sources for instance in inputs.instances(source)]
        model = train(instances, callback=_say_progress, **choices, **inputs.other_options)
    about = {"problem": model.problem, "learn": model.learn, "method": model.method, "out": str(flags.out)}
    show(about | model.training, "\n".join(_summary(model, flags.out)))
    return INTERRUPTED if model.training["interrupted"] else ANSWER


def _summary(model: Model, out: Path) -> Iterator[str]:
    facts = model.training
    if "finding" in facts:
        yield f"{model.problem}: {facts['finding']}"
        yield f"on unseen instances: {facts['validation']} (auto: {facts['untrained']})"
        yield f"{facts['seconds']:.3g} s, {len(facts['tried'])} plans tried; saved to {out}"
    else:
        work = f"{facts['seconds']:.3g} s, instances: {facts['instances']}"
        yield f"{model.problem}, {model.learn} by {model.method}: {work}"
        yield f"validation: {facts['validation']} (untrained: {facts['untrained']})\nsaved to {out}"


def _say_progress(progress: TrainingProgress) -> None:
    say(f"{progress.seconds:6.1f} s, {progress.evaluations:,} evaluations: {progress.latest} (best: {progress.best})")


def reproduce_paper(paper: str, files: tuple[Path, ...], flags: ReproduceFlags) -> int:
    setting, done = dict(vars(flags)), []
    out = setting.pop("out")
    sections = reproduce(paper, files=files, **setting)
    if out:
        require_writable_folder(out)
    for section in sections:
        show(section.to_dict(), str(section))
        done.append(str(section))
        if out:
            write_whole(out / f"{paper.lower()}.md", "\n".join(done).encode())
    return ANSWER
