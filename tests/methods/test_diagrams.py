"""Diagrams and their branch and bound, against enumeration and the paper's example."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import optimum

import hillwise as hw
from examples.auction import Auction
from hillwise.experiments.reproduce.cappart import five_vertices
from hillwise.experiments.reproduce.linear import clique_bound, edge_bound
from hillwise.methods.diagram.links import Links, degree_order, path_order
from hillwise.methods.diagram.setup import ORDERS

RULES = ("hubs_first", "cheap_bounds", "local_bounds", "dominance", "cache")
KINDS = ["mis", "clique", "maxcut", "knapsack", "auction"]


def instance(kind, seed, n=9):
    rng = np.random.default_rng(seed)
    if kind == "knapsack":
        return hw.Knapsack(rng.integers(1, 20, n), rng.integers(1, 12, n), int(rng.integers(5 * n)))
    if kind == "auction":
        return Auction.generate(rng, n, goods=6)
    graph = nx.gnp_random_graph(n, rng.choice([0.15, 0.3, 0.6]), seed=seed)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(-4, 7)) for edge in graph.edges}, "weight")
    nx.set_node_attributes(graph, {vertex: int(rng.integers(1, 1 + 1 + 8 * (seed % 2))) for vertex in graph}, "weight")
    return {"mis": hw.IndependentSet, "clique": hw.Clique, "maxcut": hw.MaxCut}[kind](graph)


def orders(kind):
    return [None, "natural"] if kind == "knapsack" else [None, *ORDERS]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=6)
@given(seed=st.integers(0, 9999))
def test_bounds_bracket_the_optimum_at_every_width_and_in_every_order(kind, seed):
    problem = instance(kind, seed)
    best = optimum(problem)
    for order, width in itertools.product(orders(kind), (1, 2, 3, 5, 8)):
        found = hw.bound(problem, width, order, seed=seed, dominance=bool((width + seed) % 2))
        assert found.compiled
        assert hw.verify(problem, found.solution).value == found.restricted <= best <= found.relaxed
    exact = hw.bound(problem, 512)
    assert exact.restricted == exact.relaxed == best


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=6)
@given(seed=st.integers(0, 9999))
def test_branch_and_bound_is_right_with_each_rule_on_and_off_and_at_every_stop(kind, seed):
    problem, rng = instance(kind, seed, n=11), np.random.default_rng(seed)
    best = optimum(problem)
    for switches in itertools.product((False, True), repeat=len(RULES)):
        options = dict(zip(RULES, switches, strict=True), width=int(rng.integers(1, 5)), order=rng.choice(orders(kind)))
        done = hw.solve(problem, "diagram", evaluations=10**7, workers=2, **options)
        assert (done.status, done.value, done.bound) == ("optimal", best, best)
        early = hw.solve(problem, "diagram", evaluations=int(rng.integers(done.evaluations + 1)), workers=2, **options)
        assert early.value is None or early.value <= best
        assert early.bound is None or early.bound >= best


@pytest.mark.parametrize("kind", ["mis", "maxcut"])
@pytest.mark.parametrize("seed", range(4))
def test_branch_and_bound_agrees_with_depth_first_search_on_larger_instances(kind, seed):
    problem = instance(kind, seed, n=45 if kind == "mis" else 20)
    best = hw.solve(problem, "exact", evaluations=10**8).value
    for cheap_bounds, workers in itertools.product((False, True), (1, 3)):
        result = hw.solve(
            problem, "diagram", evaluations=10**8, width=2 + seed, cheap_bounds=cheap_bounds, workers=workers
        )
        assert (result.value, result.bound) == (best, best)


@pytest.mark.parametrize("width", [1, 2, 3, 100])
@pytest.mark.parametrize("cache", [False, True])
def test_a_knapsack_whose_diagram_need_not_merge(width, cache):
    result = hw.solve(hw.Knapsack([7, 5, 5], [4, 3, 3], 6), "diagram", width=width, cache=cache)
    assert (result.value, result.bound, result.solution) == (10, 10, [2, 3])


def test_a_minimised_problem_has_its_bounds_the_other_way_round():
    class Cost(Auction):
        sense = "min"

        def objective(self, x):
            return -Auction.objective(self, x)

        def step(self, state, bid, accept):
            return -Auction.step(self, state, bid, accept)

    problem = Cost.generate(np.random.default_rng(0), 10, 7)
    found = hw.bound(problem, 2, compiled=False)
    assert found.relaxed < optimum(problem) <= found.restricted
    assert hw.solve(problem, "diagram", width=2, evaluations=10**6, compiled=False).bound == optimum(problem)


def test_little_memory_narrows_the_search_and_none_stops_it_with_a_true_bound():
    (problem,) = hw.read("clique", "er:n=90,p=0.7")
    best = hw.solve(problem, "exact", evaluations=10**8).value
    narrow, stopped = (hw.solve(problem, "diagram", evaluations=10**8, width=4, megabytes=m) for m in (0.03, 0.002))
    assert (narrow.status, narrow.value) == ("optimal", best)
    assert (stopped.stop, stopped.value <= best <= stopped.bound) == ("memory", True)


def test_the_papers_five_vertices():
    section = five_vertices()
    assert "the optimum is 11" in section.finding
    assert [row[2] for row in section.rows] == [12, 11]  # by hand; the slides merge other nodes, for 13 and 12
    assert all(row[1] <= 11 for row in section.rows)
    assert "x1 | 3 {4,5}" in section.picture


@pytest.mark.parametrize("kind", ["restricted", "relaxed"])
def test_the_rewards_of_an_ordering_sum_to_its_bound(kind):
    problem = instance("mis", 1, n=25)
    process = hw.Ordering(problem, 3, kind, compiled=False)
    for _ in range(2):
        process.reset()
        total = 0
        while not process.done:
            assert np.isfinite(process.features).all()
            total += process.step(process.allowed.argmax())
        assert abs(total) == process.bound == getattr(hw.bound(problem, 3, "natural"), kind)
    with pytest.raises(hw.InputError, match="not open"):
        process.step(0)


def test_fixed_orders_on_a_graph_worked_by_hand():
    class Spider:
        def links(self):
            return [0, 0, 0, 1, 2], [1, 2, 3, 2, 4]

    links = Links.of(Spider(), 6)
    assert degree_order(links).tolist() == [3, 4, 0, 1, 2, 5]
    assert path_order(links, np.arange(6)).tolist() == [3, 0, 1, 2, 4, 5]


def test_linear_bounds_on_known_graphs():
    cycle, complete = hw.IndependentSet(nx.cycle_graph(5)).graph, hw.IndependentSet(nx.complete_graph(6)).graph
    assert [edge_bound(cycle), clique_bound(cycle), edge_bound(complete), clique_bound(complete)] == pytest.approx(
        [2.5, 2.5, 3, 1]
    )


def test_the_arcs_of_a_sketch_give_its_bound():
    problem = instance("maxcut", 3, n=7)
    for sketch in hw.sketches(problem, 3):
        graph = nx.MultiDiGraph()
        graph.add_weighted_edges_from(sketch.arcs)
        longest = {0: 0}
        for node in list(nx.topological_sort(graph))[1:]:
            longest[node] = max(longest[tail] + reward for tail, _, reward in graph.in_edges(node, data="weight"))
        assert max(longest[node.number] for node in sketch.layers[-1]) == getattr(hw.bound(problem, 3), sketch.kind)


@pytest.mark.parametrize(
    ("base", "hooks", "blamed"),
    [
        ("auction", {"merge": lambda self, state, other: None}, "merge"),
        ("auction", {"covers": lambda self, state, other: True}, "covers"),
        ("auction", {"is_open": lambda self, state, bid: True}, "is_open"),
        ("auction", {"open_set": lambda self, state: np.zeros(1, np.int64)}, "open_set"),
        ("maxcut", {"merge_reward": lambda self, state, merged: 0}, "merge"),
        ("knapsack", {"resource": lambda self, state: -state[0]}, "resource"),
    ],
)
def test_check_names_a_faulty_diagram_hook(base, hooks, blamed):
    problem = instance(base, 2, n=8)
    problem.__class__ = type("Faulty", (type(problem),), hooks)
    with pytest.raises(hw.CheckError) as caught:
        hw.check(problem)
    assert caught.value.hook == blamed


def test_a_missing_hook_is_shown_with_its_signature():
    with pytest.raises(hw.InputError, match=r"needs `def merge\(self, state, other\)`"):
        hw.solve(hw.HP("HPPH"), "diagram")
    with pytest.raises(hw.InputError, match=r"needs `def is_open\(self, state, variable\)`"):
        hw.bound(instance("knapsack", 0), 2, "product")
