import gzip

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse

from hillwise.core.errors import InputError
from hillwise.formats.graph import as_graph, from_edges, read_graph


def edges(graph):
    """Each edge once, by its labels, after checking that the arrays are a sorted and symmetric adjacency."""
    matrix = scipy.sparse.csr_array((graph.weights, graph.neighbours, graph.starts), shape=(len(graph),) * 2)
    assert (graph.starts.dtype, graph.neighbours.dtype) == (np.int64, np.int32)
    assert matrix.has_canonical_format and not (matrix != matrix.T).nnz
    entries = matrix.tocoo()
    named = [
        (graph.labels[u], graph.labels[v], w) for u, v, w in zip(entries.row, entries.col, entries.data, strict=True)
    ]
    return {(u, v): w for u, v, w in named if u < v}


SAME_GRAPH = {
    "dimacs": "c five vertices\np edge 5 3\ne 1 2 4\ne 2 4 -1\ne 4 5 2.5\n",
    "dimacs both ways": "P COL 5 3\r\ne 1 2 4\r\ne 2 1 4\r\ne 2 4 -1\r\ne 4 2 -1\r\ne 4 5 2.5\r\ne 5 4 2.5",
    "gset": "5 3\n1 2 4\n2 4 -1\n4 5 2.5\n",
    "gset with comments": "c made by hand\n5 3\n\n1\t2\t4\n2\t4\t-1\n4\t5\t2,5\n",
    "metis": "% comment\n5 3 1\n2 4\n1 4 4 -1\n\n% another\n2 -1 5 2.5\n4 2.5\n",
    "matrix market": "\ufeff%%MatrixMarket matrix coordinate real symmetric\n5 5 3\n2 1 4\n4 2 -1\n5 4 2.5\n",
    "size in a comment": "%%MatrixMarket matrix coordinate real symmetric\n%5 5 3\n2 1 4\n4 2 -1\n5 4 2.5\n",
    "list": "# comment\n1 2 4\n2 4 -1\n4 5 2.5\n",
    "savetxt": "1.0e+00 2.0e+00 4.0e+00\n2.0e+00 4.0e+00 -1.0e+00\n4.0e+00 5.0e+00 2.5e+00\n",
    "csv": "source,target,weight\n1,2,4\n2,4,-1\n4,5,2.5\n",
    "spreadsheet": 'Roads;;\n;;\nWeight (km);To;From\n4;2;1\n-1;"4";2\n;;\n2,5;5;4\n',
    "unknown header": "person,friend,years\n1,2,4\n2,4,-1\n4,5,2.5\n",
    "networkx": "1 2 {'weight': 4}\n2 4 {'weight': -1}\n4 5 {'colour': 'red', 'weight': 2.5}\n",
}


@pytest.mark.parametrize("name", SAME_GRAPH)
def test_every_format_gives_the_same_edges(write, name):
    assert edges(read_graph(write(SAME_GRAPH[name]))) == {(1, 2): 4, (2, 4): -1, (4, 5): 2.5}


@pytest.mark.parametrize("name", ["dimacs", "gset", "metis", "matrix market", "size in a comment"])
def test_isolated_vertices_survive_also_in_gzip(write, name):
    assert read_graph(write(gzip.compress(SAME_GRAPH[name].encode()), "graph.gz")).labels == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("u v\nv w\n", {("u", "v"): 1, ("v", "w"): 1}),
        ("from,to\nSão Paulo,Zürich\n", {("São Paulo", "Zürich"): 1}),
        ("New York\tRome\t2\nRome\tSan José\t3\n", {("New York", "Rome"): 2, ("Rome", "San José"): 3}),
        ("0 70\n70 9007199254740993\n", {(0, 70): 1, (70, 9007199254740993): 1}),
        ("1 2\n2 3\n3 1\n", {(1, 2): 1, (2, 3): 1, (1, 3): 1}),
        ("3 3\n0 1\n1 2\n0 2\n", {(0, 1): 1, (1, 2): 1, (0, 2): 1}),
        ("3 3\n1 3\n2 3\n1 2\n", {(1, 2): 1, (2, 3): 1, (1, 3): 1}),
        ("3 0\n", {}),
        ("p edge 3 0\n", {}),
    ],
)
def test_labels_are_as_in_the_file(write, text, expected):
    assert edges(read_graph(write(text))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        ("p edge 3 2\ne 1 2\n", ":1: the header promises 2 edges, but the file has 1"),
        ("p edge 3 1\ne 1 4\n", ":2: expected vertices from 1 to 3"),
        ("p edge 1000000000 1\ne 1 2\n", ":1: too many vertices"),
        ("p cnf 3 1\n1 -2 0\n", "expected"),
        ("e 1 2\ne 2 3\n", "p edge"),
        ("4 3\n1 2 1\n2 3 1\n", "promises 3 edges"),
        ("4 3\n1 2 1\n2 3 1\n3 4", ":4: expected two vertices and a weight"),
        ("4 9\n1 2\n2 3\n", "seems to promise 9 edges"),
        ("3 2\n1 2 1\n2 3 nan\n", ":3: expected a number, got 'nan'"),
        ("1 2\n2 nan\n", ":2: expected two vertices"),
        ("1.5 2\n2 3\n", ":1: expected whole numbers"),
        ("5 5\n2 3 4 5\n1\n1\n1\n1\n", "METIS neighbours"),
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", "could be METIS or an edge list"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n", "square"),
        ("%%MatrixMarket matrix coordinate pattern general\n1 2\n", "size line"),
        ("target,weight\nBob,2\n", "needs the columns source and target"),
        ("x,y\n1,2\n3,4\n", "not the columns of a graph"),
        ("3 50\n60 10\n100 20\n120 30\n", "knapsack"),
        ("1 2\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_files_name_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(write(text))


def test_missing_files_and_folders_are_input_errors(tmp_path, write):
    for path in (tmp_path, tmp_path / "absent", write(gzip.compress(b"1 2\n")[:-5], "cut.gz")):
        with pytest.raises(InputError, match=path.name):
            read_graph(path)


def test_loops_and_repeats_are_reported_in_one_line(caplog):
    graph = from_edges(4, [0, 1, 1, 1, 3, 2, 3], [1, 0, 2, 2, 3, 3, 2], [5, 5, 0.1, 0.2, 9, 1, 2])
    assert edges(graph) == {(0, 1): 5, (1, 2): 0.3, (2, 3): 3}
    assert caplog.messages == [
        "dropped 1 loop, merged 1 edge given in both directions, merged 2 repeated edges by adding the weights"
    ]
    assert edges(from_edges(2, [0, 0], [1, 1])) == {(0, 1): 1}


def test_python_objects_agree_with_networkx(caplog):
    peer = nx.karate_club_graph()
    expected = {(u, v): w for u, v, w in peer.edges(data="weight")}
    for source in (peer, nx.to_numpy_array(peer), nx.to_scipy_sparse_array(peer), list(peer.edges(data="weight"))):
        graph = as_graph(source)
        assert edges(graph) == expected and graph.weights.dtype == np.int64
    assert not caplog.messages
    peer.add_node("alone", weight=2.5)
    assert as_graph(peer).vertex_weights.tolist() == [1] * 34 + [2.5]
    assert len(as_graph([])) == len(as_graph(nx.Graph())) == 0


@pytest.mark.parametrize(
    "source", [np.ones((2, 3)), np.full((2, 2), np.nan), [(1,)], [(1, 2, "x")], 5, [(1, 2, 2**63)]]
)
def test_bad_objects_are_input_errors(source):
    with pytest.raises(InputError):
        as_graph(source)


def test_public_graphs_agree_with_peers(data):
    folder = data / "independent-set"
    for name in ("chesapeake.mtx", "GD01_b.mtx"):
        peer = scipy.io.mmread(folder / name, spmatrix=False)
        expected = {(min(u, v) + 1, max(u, v) + 1) for u, v in zip(peer.row, peer.col, strict=True) if u != v}
        assert edges(read_graph(folder / name)).keys() == expected
    assert edges(read_graph(folder / "karate.graph")).keys() == {
        (u + 1, v + 1) for u, v in nx.karate_club_graph().edges
    }
    assert sorted(edges(read_graph(folder / "lesmis.graph")).values()) == sorted(
        w for _, _, w in nx.les_miserables_graph().edges(data="weight")
    )
    for first, second in [("brock200_2.clq", "brock200_2.clq.b"), ("johnson8-4-4.edgelist", "johnson8-4-4.clq.b")]:
        assert edges(read_graph(folder / first)) == edges(read_graph(folder / second))
    assert read_graph(folder / "weight_nodes.graph").vertex_weights.tolist() == [1, 2, 1, 2, 1, 2]
    assert read_graph(folder / "johnson8-4-4.weighted.clq").vertex_weights.tolist() == list(range(2, 72))


def test_every_public_graph_is_read_and_no_half_of_one(data, write):
    for path in [*data.glob("independent-set/*"), *data.glob("maxcut/*")]:
        assert len(read_graph(path).neighbours)
        if path.name != "alphabet.edgelist":
            content = path.read_bytes()
            with pytest.raises(InputError):
                read_graph(write(content[: len(content) * 3 // 4], path.name))
