"""`hillwise bound`, `train` and `reproduce`."""

from pathlib import Path
from typing import Any

from hillwise.api.bound import bound, sketches
from hillwise.api.options import option_names
from hillwise.api.train import TrainingProgress, resumable, trainer_class
from hillwise.cli.inputs import Inputs, Item, with_setting
from hillwise.cli.output import ANSWER, INTERRUPTED, NO_SOLUTION, say, show, show_json
from hillwise.core.files import require_writable_folder, write_whole
from hillwise.experiments.diagram_plot import save_diagrams
from hillwise.experiments.discovery import OPTIONS, discovers, train
from hillwise.experiments.reproduce import reproduce
from hillwise.learning.model import load

TRAINING_COUNT = 500  # instances of a family that names no count


def bound_all(
    problem: str,
    sources: list[str],
    options: dict[str, Any],
    draw: bool,
    plot: Path | None,
    settings: list[str],
    as_json: bool,
) -> int:
    inputs = Inputs(problem, sources, settings, ["dominance"])
    options = options | inputs.other_options | {"model": options["model"] and load(options["model"])}

    def bound_one(item: Item) -> int:
        drawn = sketches(item.instance, **options) if draw or plot else []
        found, drawing = bound(item.instance, **options), "\n\n".join(map(str, drawn)) if draw else ""
        show_json(found.to_dict() | ({"drawing": drawing} if draw else {})) if as_json else show(
            f"{found}\n\n{drawing}".rstrip()
        )
        if plot:
            save_diagrams(drawn, item.file(plot, ".png"))
        return NO_SOLUTION if found.relaxed is None else ANSWER

    return inputs.each(bound_one, plot)


def train_model(problem: str, sources: list[str], choices: dict[str, Any], settings: list[str], as_json: bool) -> int:
    out = choices["out"]
    count, names = TRAINING_COUNT, list(OPTIONS)
    if not discovers(choices["learn"], choices["method"], choices["resume"], [s.partition("=")[0] for s in settings]):
        trainer = trainer_class(
            choices["learn"], choices["method"] or (resumable(load(out)) if choices["resume"] else None)
        )
        count, names = count if trainer.generalises else 1, option_names(trainer)
    inputs = Inputs(problem, [with_setting(source, "count", count) for source in sources], settings, names)
    inputs.require_apart(out)
    instances = [instance for source in inputs.sources for instance in inputs.instances(source)]
    model = train(instances, callback=_say_progress, **choices, **inputs.other_options)
    facts = model.training
    if as_json:
        show_json({"problem": model.problem, "learn": model.learn, "method": model.method, "out": str(out), **facts})
    elif "finding" in facts:
        show(f"{model.problem}: {facts['finding']}")
        show(f"on unseen instances: {facts['validation']} (auto: {facts['untrained']})")
        show(f"{facts['seconds']:.3g} s, {len(facts['tried'])} plans tried; saved to {out}")
    else:
        work = f"{facts['seconds']:.3g} s, instances: {facts['instances']}"
        show(f"{model.problem}, {model.learn} by {model.method}: {work}")
        show(f"validation: {facts['validation']} (untrained: {facts['untrained']})\nsaved to {out}")
    return INTERRUPTED if facts["interrupted"] else ANSWER


def _say_progress(progress: TrainingProgress) -> None:
    say(f"{progress.seconds:6.1f} s, {progress.evaluations:,} evaluations: {progress.latest} (best: {progress.best})")


def reproduce_paper(paper: str, setting: dict[str, Any], out: Path | None, as_json: bool) -> int:
    sections, done = reproduce(paper, **setting), []
    if out:
        require_writable_folder(out)
    for section in sections:
        show_json(section.to_dict()) if as_json else show(str(section))
        done.append(str(section))
        if out:
            write_whole(out / f"{paper.lower()}.md", "\n".join(done).encode())
    return ANSWER
