"""Learned evaluation functions within one solve: features, fits, controls and reports."""

import itertools
import json
from dataclasses import dataclass

import numpy as np
import pytest
from oracle import optimum
from users import Jobs

import hillwise as hw
from examples.team import FastTeam, Team
from hillwise.core.task import Task
from hillwise.experiments.plots import save_plot
from hillwise.learning.regression import Regression
from hillwise.learning.trail import Trail
from hillwise.learning.value import ValueFunction
from hillwise.methods.value.acyclic import Acyclic

RULES = [("stage", {}), ("td", {}), ("td", {"formulation": "choose"}), ("rout", {})]


def packing(n=100, seed=0):
    return hw.read("binpack", f"uniform:n={n},seed={seed}", moves="single")[0]


def mean_bins(problem, method, seeds=10, evaluations=40_000, **options):
    return np.mean(
        [hw.solve(problem, method, evaluations=evaluations, seed=s, workers=1, **options).value for s in range(seeds)]
    )


def started(problem, method, compiled=False):
    return method.start(Task(problem, compiled=compiled), np.random.default_rng(0), 0)


def fitted(kind, target, ridge=1e-9, fits=1):
    rng = np.random.default_rng(0)
    regression = Regression.of(ValueFunction.zero(kind, 2, rng), ridge)
    points = rng.normal([100, 0], [0.01, 50], (150, 2))
    for point in points:
        regression.store(point, target(*point))
    for _ in range(fits):
        regression.fit()
    return regression.function, points


def error(function, points, target):
    wanted = target(*points.T)
    return np.std([function.at(point) for point in points] - wanted) / wanted.std()


def test_a_linear_fit_is_ridge_regression_on_standardised_features():
    function, points = fitted("linear", target := lambda a, b: 300 * a + np.sin(b) - 0.1 * b, ridge=0.5)
    z, y = (points - points.mean(axis=0)) / points.std(axis=0), target(*points.T)
    weights = np.linalg.solve(z.T @ z + 0.5 * len(z) * np.eye(2), z.T @ (y - y.mean()))
    assert function.weights == pytest.approx([y.mean(), *weights])


def test_curved_functions_fit_what_a_linear_one_cannot():
    def saddle(a, b):
        return (a - 100) * b

    def fold(a, b):
        return np.abs(b)

    assert error(*fitted("quadratic", saddle), saddle) < 1e-6 < 0.9 < error(*fitted("linear", saddle), saddle)
    first, later = (error(*fitted("network", fold, 1e-3, fits), fold) for fits in (1, 15))
    assert later < 0.8 * first < 0.4 * error(*fitted("linear", fold), fold)


def test_a_trail_is_an_even_sample():
    trail = Trail(np.zeros((8, 1)))
    for step in range(100):
        trail.add(np.array([step]))
    assert trail.points[: trail.count, 0].tolist() == list(range(0, 100, 16))


@pytest.mark.parametrize("method", [hw.Climb, hw.Anneal])
@pytest.mark.parametrize(
    ("problem", "source"),
    [
        ("maxcut", "er:n=12,p=0.4"),
        ("hp", "random:n=14"),
        ("tsp", "uniform:n=9"),
        ("knapsack", "uniform:n=12"),
        (FastTeam, "random:n=9"),
        (Jobs, "random:n=6"),
    ],
)
def test_with_no_value_the_run_is_the_plain_one_move_for_move(problem, source, method):
    (instance,) = hw.read(problem, source)
    plain, guided = (started(instance, method(weights=weights)) for weights in ("learned", "zero"))
    assert guided.walk.guided and not plain.walk.guided
    for search in (plain, guided):
        search.pace(0, 1, 400)
    states = set()
    for limit in range(400):
        plain.advance(limit)
        guided.advance(limit)
        assert guided.walk.rows.words[1].tolist() == plain.walk.rows.words[1].tolist()
        states.add(plain.walk.rows.words[1].tobytes())
    assert len(states) > 3


@pytest.mark.parametrize(
    ("problem", "source"),
    [("mis", "er:n=20,p=0.2"), ("hp3d", "random:n=14"), ("knapsack", "uniform:n=12"), (Team, "random:n=9")],
)
def test_the_features_and_the_value_that_a_search_follows_are_those_of_its_state(problem, source):
    search = started(hw.read(problem, source)[0], hw.TD(patience=10))
    walk, compared = search.walk, 0
    for limit in range(0, 900, 31):
        search.advance(limit)
        followed, worth, stale = walk.now.copy(), walk.worth, walk.stale
        walk.refresh(walk.state())
        if not stale:
            assert (*followed, worth) == pytest.approx((*walk.now, walk.worth))
            compared += worth != 0
    assert compared > 5


@pytest.mark.parametrize(("method", "options"), RULES)
@pytest.mark.parametrize("function", ["linear", "quadratic", "network"])
def test_every_rule_learns_to_pack_better_than_with_no_value(method, options, function):
    problem = packing(200)
    learned = mean_bins(problem, method, function=function, **options)
    assert learned < mean_bins(problem, method, weights="zero", **options) - 0.5


@pytest.mark.parametrize(
    "method", [hw.Stage(function="network", patience=5), hw.TD(formulation="choose", patience=9), hw.Rout(patience=3)]
)
def test_a_run_does_not_depend_on_how_it_is_cut_or_on_compilation(method):
    whole, cut = started(packing(20), method, compiled=True), started(packing(20), method)
    whole.advance(1500)
    for limit in [*range(0, 1500, 7), 1500]:
        cut.advance(limit)
    assert whole.engine.regression.stored > 0
    assert whole.walk.rows.words.tolist() == cut.walk.rows.words.tolist()
    assert whole.details()["weights"] == pytest.approx(cut.details()["weights"])


def test_a_search_that_passes_over_a_whole_state_for_a_move_returns_early_with_the_same_walk(monkeypatch):
    whole, cut = (started(NeedleWithMoves(), hw.Stage()) for _ in range(2))
    whole.advance(300)
    monkeypatch.setattr("hillwise.methods.local.guided.MOST_PASSED", 500)
    cut.advance(300)
    assert cut.evaluations < 100
    while cut.evaluations < 300:
        cut.advance(300)
    assert whole.walk.rows.words.tolist() == cut.walk.rows.words.tolist()


def test_stage_passes_its_published_figure_and_its_random_control(data):
    (problem,) = hw.read("binpack", data / "binpack" / "binpack2.txt#u250_13", moves="single")
    learned, random = (mean_bins(problem, "stage", 30, 100_000, weights=w) for w in ("learned", "random"))
    assert learned <= 103.5 < random


def test_fixed_weights_are_used_and_reported_as_given(tmp_path):
    problem = packing()
    result = hw.solve(problem, "stage", evaluations=40_000, workers=1, weights="squared fullness:10; full bins:0.5")
    expected = {"squared fullness": 10, "root of room": 0, "full bins": 0.5, "objective": 0}
    assert json.loads(json.dumps(result.to_dict()))["details"]["weights"] == pytest.approx(expected)
    assert result.value < mean_bins(problem, "stage", weights={"squared fullness": -10})
    assert min(result.details["path"]["objective"]) >= result.value / 100
    surface = result.details["surface"]
    assert surface["features"] == ["squared fullness", "full bins"]
    assert np.diff(surface["value"][0]) == pytest.approx(100 * 10 * np.diff(surface["x"]))
    save_plot(result, tmp_path / "value.svg")
    assert "squared fullness" in (tmp_path / "value.svg").read_text()


@dataclass
class Needle:
    """The objective leads away from the optimum, all ones."""

    n: int = 24
    sense = "max"
    state_feature_names = ("ones",)

    def space(self):
        return hw.Binary(self.n)

    def objective(self, x):
        return 2 * self.n if x.all() else -x.sum()

    def state_features(self, state, out):
        out[0] = state.mean()


class NeedleWithMoves(Needle):
    def moves(self):
        return self.n

    def delta(self, state, move):
        after = state.copy()
        after[move] ^= 1
        return self.objective(after) - self.objective(state)

    def apply(self, state, move):
        state[move] ^= 1


class WrongNeedle(NeedleWithMoves):
    def features_after(self, state, move, out):
        out[0] += 1 / self.n


@pytest.mark.parametrize("kind", [Needle, NeedleWithMoves])
@pytest.mark.parametrize("method", ["climb", "anneal", "td"])
def test_a_value_of_a_users_feature_leads_past_the_local_optimum(kind, method):
    limits = {"evaluations": 400, "compiled": False}
    assert hw.solve(kind(), method, **limits, weights="zero").value == 0
    assert (
        hw.solve(kind(), method, **limits, weights="ones:30", **{"screen": None} if method == "anneal" else {}).value
        == 48
    )


def test_check_names_the_feature_that_a_move_gets_wrong():
    with pytest.raises(hw.CheckError, match=r"`features_after` gave .* for 'ones'"):
        hw.check(WrongNeedle(6))
    nameless = Needle(6)
    nameless.state_feature_names = "ones"
    with pytest.raises(hw.InputError, match="needs `state_feature_names`"):
        hw.check(nameless)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("stage", {"weights": "randm"}, "random"),
        ("stage", {"weights": "full bin:1"}, "full bins"),
        ("stage", {"weights": "full bins:nan"}, "numbers by feature"),
        ("stage", {"weights": 3}, "numbers by feature"),
        ("stage", {"weights": "frozen"}, "needs one"),
        ("anneal", {"weights": "random"}, "needs one"),
        ("td", {"function": "cubic"}, "function"),
        ("td", {"trace": 2}, "from 0 to 1"),
    ],
)
def test_bad_options_are_named(method, options, message):
    with pytest.raises(hw.InputError, match=message):
        hw.solve(packing(5), method, evaluations=10, **options)


@pytest.mark.parametrize("seed", range(3))
def test_rout_finds_the_exact_values_of_a_knapsack_from_fewer_samples_than_td(seed):
    (problem,) = hw.read("knapsack", f"uniform:n=8,seed={seed}")
    graph = Acyclic(problem)
    td, rout = (graph.until_exact(rule, seed) for rule in (graph.td, graph.rout))
    assert rout.samples <= td.changes < td.samples / 2
    assert graph.values[0] == optimum(problem)


def test_single_moves_start_from_one_item_per_bin_and_move_one_item():
    search = started(packing(12), hw.Climb(kicks=10**6))
    assert search.walk.value == -12
    bins = []
    for limit in range(40):
        search.advance(limit)
        bins.append(search.walk.state().bin.copy())
    assert {int((a != b).sum()) for a, b in itertools.pairwise(bins[:12])} == {0, 1}
    assert search.walk.nudged == 0
