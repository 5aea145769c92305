"""Cappart, Goutierre, Bergman and Rousseau: improving optimization bounds using machine learning (2019)."""

import importlib.util
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hillwise.api.bound import Bounds, bound, sketches
from hillwise.api.instances import read
from hillwise.core.errors import log
from hillwise.experiments.reproduce.linear import clique_bound, edge_bound
from hillwise.experiments.reproduce.section import Section, Setting
from hillwise.experiments.unbroken import solve, train
from hillwise.formats.graph import from_edges
from hillwise.learning.model import Model
from hillwise.methods.diagram.game import network_bounds
from hillwise.methods.diagram.process import Ordering
from hillwise.problems.vertex_sets import IndependentSet

DENSITIES = (2, 4, 8, 16)
COLUMNS = [f"m={m}" for m in DENSITIES]
HAND = ("random", "mpd", "degree", "min-in-state", "product")
PAPERS_RIVALS = HAND[:4]
WIDTHS = {"relaxed": 100, "restricted": 2}

Table = dict[str, list[float]]


def sections(setting: Setting) -> Iterator[Section]:
    yield five_vertices()
    lab = Lab(setting)
    for experiment in (relaxed, restricted, wider, larger, other_distribution, training_width, max_cut):
        yield experiment(lab)


def five_vertices() -> Section:
    problem = IndependentSet(from_edges(range(1, 6), [0, 0, 1, 1, 2, 3], [1, 2, 2, 3, 3, 4], None, [3, 4, 2, 2, 7]))
    rows, best = [], solve(problem, "exact").value
    for order in ([1, 2, 3, 4, 5], [2, 3, 1, 5, 4]):
        processes = [Ordering(problem, 2, kind, dominance=False, compiled=False) for kind in ("restricted", "relaxed")]
        for process in processes:
            for vertex in order:
                if process.allowed[vertex - 1]:
                    process.step(vertex - 1)
        rows.append([" ".join(f"x{vertex}" for vertex in order), *(process.bound for process in processes)])
    found = " and ".join(f"{low:g} to {high:g}" for _, low, high in rows)
    return Section(
        title="Five vertices, width 2",
        claim="the optimum is 11. The first order bounds it by 9 to 13, and the second by 11 to 12.",
        header=["Order", "Restricted", "Relaxed"],
        rows=rows,
        picture="\n\n".join(map(str, sketches(problem, 2, "natural", dominance=False))),
        finding=f"the optimum is {best}, bounded by {found}, keeping the nodes of the longest paths.",
    )


def family(m: int, n: str = "90-100") -> str:
    return f"ba:n={n},m={m}"


@dataclass
class Lab:
    """Makes each model and each set of unseen graphs once."""

    setting: Setting
    models: dict[tuple, Model] = field(default_factory=dict)
    tests: dict[tuple, tuple[list[Any], np.ndarray]] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        """Of a main training."""
        usual = 12 if self.setting.quick else 60
        return usual if self.setting.seconds is None else self.setting.seconds

    def model(self, kind: str, source: str, problem: str = "mis", width: int | None = None) -> Model:
        """The four main relaxed models get the whole time, and the others a third of it."""
        if (key := (kind, source, problem, width)) not in self.models:
            setting, main = self.setting, (kind, problem, width) == ("relaxed", "mis", None)
            seconds = self.seconds / (1 if main else 3)
            log.info("training a model of %s diagrams on %s for %.3g s", kind, source, seconds)
            instances = read(problem, f"{source},count={150 if setting.quick else 500},seed={2 * setting.seed + 1}")
            self.models[key] = train(
                instances, kind, seconds=seconds, seed=setting.seed, workers=setting.workers, width=width
            )
        return self.models[key]

    def network(self, kind: str, source: str) -> Model:
        """By the paper's own method and protocol."""
        setting, seconds = self.setting, self.seconds / (1 if kind == "relaxed" else 4)
        log.info("training a Q-network for %s diagrams on %s for %.3g s", kind, source, seconds)
        instances = read("mis", f"{source},count={150 if setting.quick else 5000},seed={2 * setting.seed + 1}")
        return train(instances, kind, "dqn", seconds=seconds, seed=setting.seed, workers=1, device="cpu")

    def unseen(self, source: str, problem: str = "mis", most: int = 100) -> tuple[list[Any], np.ndarray]:
        """Instances and their optima; for max-cut, the best cuts that annealing finds."""
        if (key := (source, problem, most)) not in self.tests:
            count = most // 4 if self.setting.quick else most
            instances = read(problem, f"{source},count={count},seed={2 * self.setting.seed + 2}")
            method, work = ("exact", 2**60) if problem == "mis" else ("anneal", 2_000_000)
            optima = [solve(instance, method, evaluations=work, workers=1).value for instance in instances]
            self.tests[key] = instances, np.array(optima)
        return self.tests[key]


def gap(tests: tuple[list[Any], np.ndarray], value: Callable[[Any], float]) -> float:
    """The mean distance from the optimum, in percent."""
    instances, optima = tests
    return 100 * float(np.mean(np.abs([value(instance) for instance in instances] / optima - 1)))


def diagram_gap(tests: tuple[list[Any], np.ndarray], kind: str, width: int | None = None, **options: Any) -> float:
    return gap(tests, lambda instance: getattr(bound(instance, width or WIDTHS[kind], **options), kind))


def standing(columns: list[str], table: Table, row: str, rivals: Iterable[str]) -> str:
    best, outcomes = np.min([table[name] for name in rivals], axis=0), dict[str, list[str]]()
    for column, learned, rival in zip(columns, table[row], best, strict=True):
        outcome = "level with" if abs(learned - rival) < 0.1 else "ahead of" if learned < rival else "behind"
        outcomes.setdefault(outcome, []).append(column)
    return "; ".join(f"{outcome} the best rival at {', '.join(where)}" for outcome, where in outcomes.items())


def section(title: str, claim: str, columns: list[str], table: Table, rivals: list[str], more: str = "") -> Section:
    """With a finding that sets the row `learned` against the best of the rivals in each column."""
    rows = [[name, *(f"{figure:.2f}" for figure in figures)] for name, figures in table.items()]
    finding = f"the learned ordering is {standing(columns, table, 'learned', rivals)}.{more}"
    return Section(
        title=f"{title}: mean gap in percent", claim=claim, header=["", *columns], rows=rows, finding=finding
    )


def _densities(lab: Lab, kind: str) -> tuple[list[Any], list[Model], Table]:
    tests, models = [lab.unseen(family(m)) for m in DENSITIES], [lab.model(kind, family(m)) for m in DENSITIES]
    table = {order: [diagram_gap(t, kind, order=order) for t in tests] for order in HAND}
    table["learned"] = [diagram_gap(t, kind, model=model) for t, model in zip(tests, models, strict=True)]
    return tests, models, table


def _add_dqn(lab: Lab, kind: str, table: Table) -> str:
    """Returns a sentence on the new row."""
    if importlib.util.find_spec("torch") is None:
        return " The paper's own learner, `dqn`, is left out, since PyTorch is not installed."
    table["dqn"] = []
    for source in map(family, DENSITIES):
        instances, optima = lab.unseen(source)
        bounds = network_bounds(lab.network(kind, source), instances, WIDTHS[kind])
        table["dqn"].append(100 * float(np.abs(bounds / optima - 1).mean()))
    return f" Among the paper's four hand rules, its learner `dqn` is {standing(COLUMNS, table, 'dqn', PAPERS_RIVALS)}."


def relaxed(lab: Lab) -> Section:
    tests, models, table = _densities(lab, "relaxed")
    table["LP over edges"] = [gap(t, lambda instance: edge_bound(instance.graph)) for t in tests]
    table["LP over all cliques"] = [gap(t, lambda instance: clique_bound(instance.graph)) for t in tests]
    rivals = [name for name in table if name != "learned"]
    by_dqn = _add_dqn(lab, "relaxed", table)
    for order in ("min-in-state", "product"):
        table[f"{order}, no dominance"] = [diagram_gap(t, "relaxed", order=order, dominance=False) for t in tests]
    ratios = []
    for (instances, _), model in zip(tests, models, strict=True):
        runs: list[tuple[Bounds, Bounds]] = [
            (bound(p, 100, model=model), bound(p, 100, "min-in-state")) for p in instances
        ]
        ratios.append(np.median([learned.seconds / hand.seconds for learned, hand in runs]))
    return section(
        "Relaxed diagrams of width 100",
        "the learned ordering is the best, and beats the LP on denser graphs.",
        COLUMNS,
        table,
        rivals,
        f" With it, `bound` takes {min(ratios):.1f} to {max(ratios):.1f} times as long as with min-in-state.{by_dqn}",
    )


def restricted(lab: Lab) -> Section:
    tests, _, table = _densities(lab, "restricted")
    table["minimum-degree greedy"] = [gap(t, lambda instance: solve(instance, "greedy").value or 0) for t in tests]
    claim, rivals = "the learned ordering is the best in almost all situations.", [*HAND, "minimum-degree greedy"]
    return section("Restricted diagrams of width 2", claim, COLUMNS, table, rivals, _add_dqn(lab, "restricted", table))


def _against_hand(cases: list[tuple[Any, str, int | None, Model]], orders: tuple[str, ...]) -> Table:
    """A column for each (tests, kind, width, model)."""
    table = {order: [diagram_gap(*case[:3], order=order) for case in cases] for order in orders}
    return table | {"learned": [diagram_gap(*case[:3], model=case[3]) for case in cases]}


def wider(lab: Lab) -> Section:
    widths, tests, model = (10, 100, 300, 1000), lab.unseen(family(16), most=40), lab.model("relaxed", family(16))
    table = _against_hand([(tests, "relaxed", width, model) for width in widths], HAND[3:])
    seconds = np.median([bound(instance, widths[-1], model=model).seconds for instance in tests[0]])
    claim = "the model is robust when the width increases, and the time remains acceptable."
    columns, more = [f"width {width}" for width in widths], f" The widest takes {seconds:.2g} s."
    return section("Other widths, relaxed, m=16", claim, columns, table, [*HAND[3:]], more)


def larger(lab: Lab) -> Section:
    pairs = [(kind, n) for kind in WIDTHS for n in (130, 160, 190)]
    cases = [(lab.unseen(family(4, str(n)), most=40), kind, None, lab.model(kind, family(4))) for kind, n in pairs]
    claim = (
        "trained on 90 to 100 vertices, the model is fairly robust when relaxed and strongly robust when restricted."
    )
    columns = [f"{kind} n={n}" for kind, n in pairs]
    return section("Larger graphs, m=4", claim, columns, _against_hand([*cases], HAND[3:]), [*HAND[3:]])


def other_distribution(lab: Lab) -> Section:
    pairs = [(kind, m) for kind in WIDTHS for m in (2, 8, 16)]
    table = _against_hand(
        [(lab.unseen(family(m)), kind, None, lab.model(kind, family(4))) for kind, m in pairs], HAND[3:]
    )
    table["trained on that m"] = [
        diagram_gap(lab.unseen(family(m)), kind, model=lab.model(kind, family(m))) for kind, m in pairs
    ]
    claim = "it is important to know the distribution of the graphs."
    return section(
        "Another distribution, trained on m=4", claim, [f"{kind} m={m}" for kind, m in pairs], table, [*HAND[3:]]
    )


def training_width(lab: Lab) -> Section:
    widths, tests = (2, 10, 50, 100), lab.unseen(family(8))
    table = _against_hand(
        [(tests, "relaxed", width, lab.model("relaxed", family(8), width=100)) for width in widths], HAND[4:]
    )
    for trained in widths[:-1]:
        model = lab.model("relaxed", family(8), width=trained)
        table[f"trained at width {trained}"] = [diagram_gap(tests, "relaxed", width, model=model) for width in widths]
    claim = "the ordering is independent of the width chosen during training."
    columns, rivals = [f"width {width}" for width in widths], [name for name in table if name != "learned"]
    return section("The training width (`learned` is 100), relaxed, m=8", claim, columns, table, rivals)


def max_cut(lab: Lab) -> Section:
    orders, tests = ("natural", "max-degree", *HAND), lab.unseen(family(4), "maxcut")
    table = _against_hand([(tests, kind, None, lab.model(kind, family(4), "maxcut")) for kind in WIDTHS], orders)
    claim = "the results are promising, but max-cut is harder than independent set."
    return section("Max-cut against the best cut found, m=4", claim, [*WIDTHS], table, [*orders])
