"""`hillwise bound`."""

from typing import Any

from hillwise.api.bound import bound, sketches
from hillwise.cli.flags import BoundFlags
from hillwise.cli.inputs import Inputs, Item
from hillwise.cli.output import ANSWER, NO_SOLUTION, show
from hillwise.experiments.diagram_plot import save_diagrams
from hillwise.experiments.figures import require_figure_file
from hillwise.learning.model import load


def bound_all(problem: str, sources: list[str], flags: BoundFlags, settings: list[str]) -> int:
    inputs, model = Inputs(problem, sources, settings, ["dominance"]), flags.model and load(flags.model)
    inputs.require_apart(flags.plot, flags.model)
    options: dict[str, Any] = {"width": flags.width, "order": flags.order, "model": model, "seed": flags.seed}
    options |= inputs.other_options

    def bound_one(item: Item) -> int:
        if flags.plot:
            require_figure_file(item.file(flags.plot, ".png"))
        drawn = sketches(item.instance, **options) if flags.draw or flags.plot else []
        found, drawing = bound(item.instance, **options), "\n\n".join(map(str, drawn)) if flags.draw else ""
        show(found.to_dict() | ({"drawing": drawing} if drawing else {}), f"{found}\n\n{drawing}".rstrip())
        if flags.plot:
            save_diagrams(drawn, item.file(flags.plot, ".png"))
        return NO_SOLUTION if found.relaxed is None else ANSWER

    return inputs.each(bound_one, flags.plot)
