"""Max-cut, independent set and clique, against enumeration, networkx and hand-worked cases."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from oracle import optimum

import hillwise as hw
from hillwise.methods import METHODS
from hillwise.problems import conflicts

each_method = pytest.mark.parametrize("method", METHODS)


@st.composite
def graphs(draw, most=9, weights=range(-3, 9)):
    rng, n = np.random.default_rng(draw(st.integers(0, 999))), draw(st.integers(1, most))
    graph = nx.gnp_random_graph(n, draw(st.sampled_from([0.05, 0.3, 0.6, 0.95])), seed=int(rng.integers(999)))
    nx.set_edge_attributes(graph, {edge: int(rng.choice(weights)) for edge in graph.edges}, "weight")
    if draw(st.booleans()):
        nx.set_node_attributes(graph, {vertex: int(rng.choice(weights)) for vertex in graph}, "weight")
    return graph


@pytest.mark.parametrize("kind", [hw.MaxCut, hw.IndependentSet, hw.Clique])
@given(graph=graphs())
def test_proofs_match_enumeration(kind, graph):
    problem = kind(graph)
    for method in ("exact", "beam"):
        result = hw.solve(problem, method, evaluations=10**6)
        assert (result.status, result.value) == ("optimal", optimum(problem))


@given(graphs(most=75, weights=range(1, 30)))
def test_proofs_match_networkx(graph):
    nx.set_node_attributes(graph, dict(graph.nodes(data="weight", default=1)), "weight")
    sparse = graph if nx.density(graph) < 0.7 else nx.complement(graph)
    sparse.add_nodes_from(graph.nodes(data=True))
    dense = nx.complement(sparse)
    dense.add_nodes_from(graph.nodes(data=True))
    best = nx.max_weight_clique(sparse)[1]
    assert hw.solve(hw.Clique(sparse), "exact", evaluations=10**7).bound == best
    assert hw.solve(hw.IndependentSet(dense), "exact", evaluations=10**7).bound == best


@pytest.mark.parametrize("kind", [hw.IndependentSet, hw.Clique])
@pytest.mark.parametrize("limit", ["MOST_IN_MATRIX", "SPARSE"])
@given(graph=graphs())
def test_the_paths_for_large_and_for_sparse_graphs_match_enumeration(kind, limit, graph):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conflicts, limit, 1)
        assert hw.solve(kind(graph), "exact", evaluations=10**6).bound == optimum(kind(graph))


def test_a_bound_after_the_root_alone_is_true():
    result = hw.solve(hw.MaxCut([(0, 1, 4), (1, 2, 3), (0, 2, -2)]), "exact", evaluations=1)
    assert result.bound >= 7


@each_method
def test_the_value_belongs_to_the_cut(method):
    result = hw.solve(hw.MaxCut([(0, 1, 2), (1, 2, 5), (0, 2, 3)]), method, evaluations=500)
    assert (result.value, result.solution in ([2], [0, 1])) == (8, True)


@each_method
@pytest.mark.parametrize("edges", [[], [(0, 1, {"weight": 0})]])
def test_a_graph_with_no_weight_has_the_cut_0(method, edges):
    graph = nx.empty_graph(3)
    graph.add_edges_from(edges)
    assert hw.solve(hw.MaxCut(graph), method, evaluations=500).value == 0


@each_method
def test_a_cycle_of_five_has_the_cut_4(method):
    assert hw.solve(hw.MaxCut(nx.cycle_graph(5)), method, evaluations=500).value == 4


@each_method
@pytest.mark.parametrize("evaluations", [0, 100])
def test_a_start_that_nothing_beats_is_the_answer(method, evaluations):
    problem = hw.MaxCut([(0, 1, 3), (1, 2, 1), (2, 3, 3), (3, 0, 1)])
    result = hw.solve(problem, method, evaluations=evaluations, start=[1, 3])
    assert (result.value, result.solution) == (8, [1, 3])


def test_loops_are_dropped_and_the_run_says_so(caplog):
    result = hw.solve(hw.IndependentSet([(0, 1), (0, 2), (0, 3), (3, 3)]))
    assert (result.value, result.solution) == (3, [1, 2, 3])
    assert "dropped 1 loop" in caplog.text


def test_every_kind_of_graph_gives_the_same_answer():
    graph = nx.petersen_graph()
    matrix = nx.to_numpy_array(graph, dtype=int)
    for source in (graph, matrix, scipy.sparse.csr_array(matrix), list(graph.edges)):
        assert hw.solve(hw.IndependentSet(source)).value == 4


def test_labels_of_any_kind_survive_saving(tmp_path):
    problem = hw.MaxCut(nx.grid_2d_graph(2, 3))
    hw.solve(problem).save(tmp_path / "cut.json")
    assert hw.verify(problem, tmp_path / "cut.json").value == 7


def test_sums_that_would_not_be_exact_are_refused():
    with pytest.raises(hw.InputError, match="too large"):
        hw.MaxCut([(0, 1, 2**53), (1, 2, 1)])


def test_families_have_the_stated_number_of_edges():
    (attached,), (uniform,) = hw.read("mis", "ba:n=100,m=4"), hw.read("mis", "er:n=300,p=0.2")
    assert len(attached.neighbours) // 2 == nx.barabasi_albert_graph(100, 4).number_of_edges()
    assert len(uniform.neighbours) / (300 * 299) == pytest.approx(0.2, abs=0.01)


def test_a_beam_beats_the_greedy_rule_on_a_sparse_graph():
    (problem,) = hw.read("mis", "er:n=400,p=0.03")
    assert hw.solve(problem, "beam", width=16, evaluations=10**6, workers=1).value > hw.solve(problem, "greedy").value


def test_auto_bounds_a_sparse_graph_more_tightly_than_exact():
    (problem,) = hw.read("mis", "ba:n=260,m=4")
    auto, exact = (hw.solve(problem, method, evaluations=150_000, workers=1) for method in ("auto", "exact"))
    assert auto.value <= auto.bound < exact.bound - 5


def test_a_value_function_needs_none_of_the_set_up_of_proofs():
    (graph,) = hw.read("mis", "er:n=3000,p=0.005")
    hw.solve(graph, "anneal", model=hw.load(graph.model_file()), evaluations=100, workers=1)
    assert "conflicts" not in vars(graph)
