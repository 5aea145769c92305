"""The schemata network and linkage learning, against enumeration and the structure that the objectives hide."""

import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure
from oracle import optimum

import hillwise as hw
from examples.landscapes import NK, MaxSat, SpinGlass
from hillwise.core.random import Random
from hillwise.experiments.reproduce import schemata as paper
from hillwise.experiments.schemata_plot import plot_schemata
from hillwise.methods.blackbox.descent import NONE, Descent
from hillwise.methods.blackbox.memory import Memory
from hillwise.methods.blackbox.mixing import linkage_tree
from hillwise.methods.blackbox.network import ROOT, Lineage, Network
from hillwise.methods.blackbox.polynomial import Polynomial
from hillwise.methods.blackbox.process import Process
from hillwise.methods.blackbox.schema import Schema
from hillwise.methods.blackbox.views import NEIGHBOURS


def trap(n, seed=0):
    return hw.read("trap", f"blocks:n={n},shuffle=1,seed={seed}")[0]


def grown(linked):
    network, rng = Network(linked), np.random.default_rng(0)
    for _ in range(150):
        lineage = Lineage(network, ROOT)
        for variable in rng.permutation(5)[: rng.integers(1, 6)].tolist():
            lineage.fix((variable, int(rng.integers(2))))
    return network, [set(network.literals(node)) for node in range(len(network))]


def test_the_ancestors_are_all_the_more_general_schemata_each_once():
    network, schemata = grown(linked=True)
    assert len(set(map(frozenset, schemata))) == len(schemata) > 100
    for node, own in enumerate(schemata):
        general = [at for at, other in enumerate(schemata) if other <= own]
        assert sorted(Lineage(network, node).members) == general
        assert sorted(network.parents(node)) == [at for at in general if len(schemata[at]) == len(own) - 1]


def test_in_a_tree_the_ancestors_are_the_path():
    network, schemata = grown(linked=False)
    assert len(set(map(frozenset, schemata))) < len(schemata)
    assert all(len(Lineage(network, node).members) == len(own) + 1 for node, own in enumerate(schemata))


@pytest.mark.parametrize("space", [hw.Binary(6), hw.Integers([3, 2, 1, 4, 2]), hw.Permutation(5)], ids=repr)
def test_a_schema_holds_the_solutions_that_agree_with_it(space):
    schema, inside = Schema(space, [(1, 1)]), {tuple(x) for x in space.each() if x[1] == 1}
    assert set(map(tuple, schema.each())) == set(map(tuple, schema.sample(np.random.default_rng(0), 999))) == inside
    assert schema.size() == len(inside)


def test_the_memory_numbers_solutions_as_a_dict_would():
    rng, numbers = np.random.default_rng(0), {}
    memory = Memory(12, rng)
    for count in (3, 700, 1, 4000, 9):
        xs = rng.integers(0, 2, (count, 12))
        assert memory.admit(xs)[0].tolist() == [numbers.setdefault(tuple(x), len(numbers)) for x in xs]


def test_the_process_forecasts_as_dense_algebra_does():
    rng, process = np.random.default_rng(0), Process.of(np.full(7, 7), 9)
    tours, values = np.array([rng.permutation(7) for _ in range(10)]), rng.normal(size=9)
    process.xs[:], process.values[0], process.points.seen_as, process.noise = tours[:9], values, NEIGHBOURS, 0.01
    for process.count in (5, 9):  # the second fit only adds rows
        process.scored = process.count
        process.fit()
    edges = [set(map(frozenset, zip(tour, np.roll(tour, 1), strict=True))) for tour in tours]
    covariances = 1 / (1 + np.array([[len(a ^ b) for a in edges] for b in edges]) / process.unit)
    inverse, last = np.linalg.inv(covariances[:9, :9] + 0.01 * np.eye(9)), covariances[9, :9]
    level = inverse.sum(axis=0) @ values / inverse.sum()
    process.measure(tours[9], process.point, distances := np.zeros(9), 9)
    process.relate(distances, 9)
    assert process.forecast(0) == pytest.approx(level + last @ inverse @ (values - level))
    assert process.unexplained(9) == pytest.approx(1 - last @ inverse @ last)


def test_schemata_meets_its_paper_on_traps():
    section = paper.traps([15, 20, 30], 2, 0, ["schemata"])
    assert "at 3 of 3 sizes." in section.finding


def test_schemata_finds_the_optimum_of_p08(data):
    (problem,) = hw.read("knapsack", data / "knapsack" / "burkardt" / "p08.txt")
    assert hw.solve(problem, "schemata", evaluations=10**6, target=13_549_094).stop == "target"


def test_the_papers_preset_makes_one_child_for_each_selection_and_does_worse():
    ours, theirs = (
        [hw.solve(trap(50), "schemata", evaluations=40_000, preset=name, seed=seed) for seed in range(10)]
        for name in ("default", "paper")
    )
    short = hw.solve(trap(50), "schemata", evaluations=8000, preset="paper")
    assert short.details["nodes"] == 8000 // 400  # the root too has one simulation
    assert sum(run.value for run in theirs) < sum(run.value for run in ours) - 10


def test_the_listed_schemata_tell_the_truth_and_can_be_drawn():
    problem = trap(10)
    result = hw.solve(problem, "schemata", evaluations=300, samples=16)
    for node in result.details["schemata"]:
        choices = [(0, 1) if mark == "*" else (int(mark),) for mark in node["schema"]]
        values = [problem.objective(np.array(x)) for x in itertools.product(*choices)]
        assert min(values) <= node["mean"] <= node["best"] <= max(values)
    axis = plot_schemata(result, Figure().add_subplot())
    assert len(axis.lines) == sum(len(node["parents"]) for node in result.details["network"])


def test_the_policy_can_be_replaced_and_memory_has_a_cap():
    sizes = []

    def newest(values, visits, total):
        sizes.append(len(values))
        return np.arange(len(values))

    result = hw.solve(trap(40), "schemata", evaluations=9000, samples=20, nodes=50, policy=newest, preset="paper")
    assert (max(sizes), result.details["nodes"] <= 50) == (49, True)
    with pytest.raises(hw.InputError, match="did you mean 'ucp'"):
        hw.solve(trap(40), "schemata", policy="ucb")


def test_a_polynomial_with_all_its_terms_is_the_objective_and_descent_finds_its_optimum():
    rng, space = np.random.default_rng(0), hw.Integers([2, 3, 1, 4, 2])
    values, base = rng.normal(size=space.sizes), np.array([1, 1, 0, 2, 0])
    polynomial = Polynomial(base, space.sizes, complex(values[tuple(base)]), 1e-9)
    choices = [[NONE, *range(*ends)] for ends in itertools.pairwise(polynomial.starts)]
    terms = [frozenset(chosen) - {NONE} for chosen in itertools.product(*choices)][1:]
    for at in rng.permutation(len(terms)):
        polynomial.add(terms[at], complex(values[tuple(polynomial.solution(terms[at]))]))
    assert all(polynomial.predict(term) == pytest.approx(values[tuple(polynomial.solution(term))]) for term in terms)
    descent = Descent.of(polynomial, np.full(5, NONE), Random(1))
    descent.work = 30_000
    descent.run()
    assert descent.best + values[tuple(base)] == pytest.approx(values.max())


def test_a_linkage_tree_finds_the_columns_that_go_together():
    rng = np.random.default_rng(0)
    groups = linkage_tree(rng.integers(0, 2, (40, 3)).astype(bool)[:, [0, 1, 2, 1, 0, 2]], rng)
    assert sorted(sorted(group.tolist()) for group in groups[:3]) == [[0, 4], [1, 3], [2, 5]]


@pytest.mark.parametrize(("n", "aim"), [(50, 2200), (100, 6000)])
@pytest.mark.parametrize("workers", [1, 4])
def test_linkage_solves_traps_in_half_the_evaluations_of_p3(n, aim, workers):
    assert hw.solve(trap(n), "linkage", evaluations=aim, workers=workers).value == n


def test_linkage_reports_the_hidden_groups():
    problem = NK.generate(np.random.default_rng(0), n=24, k=4, step=2)
    details = hw.solve(problem, "linkage", evaluations=2500, workers=1, compiled=False).details
    assert (details["groups"], details["complete"]) == (sorted(map(sorted, problem.reads.tolist())), True)


def test_linkage_learns_integer_variables_and_rules():
    pairs = np.random.default_rng(0).permutation(24).reshape(-1, 2)

    def objective(x):  # each pair is drawn to 0, 0, away from its best values
        return int(np.where((x[pairs] == 3).all(axis=1), 2, -x[pairs].sum(axis=1)).sum())

    def violation(x):
        return int(x[pairs[0, 0]] == x[pairs[1, 0]] == 3)

    result = hw.maximize(objective, hw.Integers([4] * 24), "linkage", violation=violation, evaluations=3000, workers=1)
    assert result.value == 22


def test_linkage_mixes_where_everything_interacts():
    problem = trap(20)
    result = hw.maximize(
        lambda x: problem.objective(x) ** 1.5, hw.Binary(20), "linkage", evaluations=9000, target=20**1.5, workers=1
    )
    assert (result.stop, result.details["by"]) == ("target", "mixing")


@pytest.mark.parametrize(("kind", "size"), [(NK, 9), (SpinGlass, 3), (MaxSat, 9)])
def test_the_landscapes_are_solved(kind, size):
    problem = kind.generate(np.random.default_rng(0), size)
    assert hw.solve(problem, "linkage", evaluations=400, workers=1, compiled=False).value == optimum(problem)
