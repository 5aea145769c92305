"""Files that could pass for something else: matrices, other problems' files, and tables with the wrong header."""

import contextlib
from functools import partial

import networkx as nx
import numpy as np
import pytest

from hillwise.core.errors import InputError
from hillwise.formats.arrays import read_arrays
from hillwise.formats.binpack import read_binpack
from hillwise.formats.channel import read_channel
from hillwise.formats.decimals import is_number
from hillwise.formats.graph import read_graph
from hillwise.formats.knapsack import read_knapsack
from hillwise.formats.letor import read_letor
from hillwise.formats.rows import parse_table
from hillwise.formats.sequences import read_sequences
from hillwise.formats.spans import find_spans
from hillwise.formats.tsplib import read_cities

knapsack, binpack = partial(read_knapsack, capacity=50), partial(read_binpack, capacity=50)


def dense(graph):
    matrix = np.zeros((len(graph),) * 2)
    matrix[np.repeat(np.arange(len(graph)), np.diff(graph.starts)), graph.neighbours] = graph.weights
    return matrix.tolist()


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0,2,0,0\n2,0,1.5,0\n0,1.5,0,0\n0,0,0,0\n", [1, 2, 3, 4]),
        ("4\n0 2 0 0\n0 0 1.5 0\n0 0 0 0\n0 0 0 0\n", [1, 2, 3, 4]),
        (",0,1,2,3\n0,0,2,0,0\n1,2,0,1.5,0\n2,0,1.5,0,0\n3,0,0,0,0\n", [0, 1, 2, 3]),
        ("u,v,i,j\n0,2,0,0\n2,0,1.5,0\n0,1.5,0,0\n0,0,0,0\n", list("uvij")),
        (";é;b;c;d\r\né;;2;;\r\nb;2;;1,5;\r\nc;;1,5;;\r\nd;;;;\r\n", list("ébcd")),
        ("Links\nfrom,B,A,C,D\na,2,7,0,0\nb,-,2,1.5,0\nc,1.5,0,-,0\nd,0,0,0,-\n", list("abcd")),
        ("a 0 2 0 0\nb 2 0 1.5 0\nc 0 1.5 0 0\nd 0 0 0 0\n", list("abcd")),
    ],
)
def test_an_adjacency_matrix_in_every_layout(write, text, labels):
    graph = read_graph(write(text))
    assert (graph.labels, dense(graph)) == (labels, [[0, 2, 0, 0], [2, 0, 1.5, 0], [0, 1.5, 0, 0], [0, 0, 0, 0]])


def test_a_matrix_from_numpy_is_the_graph_of_networkx_less_its_loops(tmp_path, caplog):
    matrix = nx.to_numpy_array(nx.karate_club_graph())
    np.savetxt(tmp_path / "club.csv", matrix + np.diag(np.arange(34) == 5), delimiter=",")
    assert dense(read_graph(tmp_path / "club.csv")) == matrix.tolist()
    assert caplog.messages == [f"{tmp_path / 'club.csv'}: dropped 1 loop"]


@pytest.mark.parametrize(
    "matrix", [[[0, 5], [5, 0]], [[0, 1, 1], [1, 0, 0], [1, 0, 0]], [[0, 4, 2], [4, 0, 3], [2, 3, 0]]]
)
def test_a_tiny_matrix_is_told_from_edges_with_a_warning(write, caplog, matrix):
    assert dense(read_graph(write("\n".join(",".join(map(str, row)) for row in matrix)))) == matrix
    assert "as an adjacency matrix; for edges, put the line 'source target' on top" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [("0 1 5\n2 0 3\n1 2 0\n", "matrix or a list of edges"), ("4 7\n1 1\n4 3\n5 4\n7 5\n", "knapsack")],
)
def test_doubtful_edges_are_read_once_they_are_declared(write, text, cause):
    with pytest.raises(InputError, match=f":1: .*{cause}"):
        read_graph(write(text))
    assert dense(read_graph(write("source target weight"[: 20 if "0" in text else 13] + "\n" + text))) == dense(
        read_graph(write(text, "graph.edges"))
    )


GSET, PINS, ITEMS = "5 4\n1 2\n2 3\n3 4\n4 5\n", "4 2\n1 2\n2 0\n0 2\n1 0\n", "3 50\n60 10\n100 20\n120 30\n"
METIS = "4 3\n2\n1 3\n2 4\n3\n"


@pytest.mark.parametrize(
    ("reader", "text", "readings"),
    [
        (read_graph, "2 10\n5 4\n6 7\n", "as a graph, though it also looks like a knapsack"),
        (read_cities, "3 2\n1 2\n2 3\n", "as a set of cities, though it also looks like a graph"),
        (read_knapsack, "3 3\n1 2\n2 3\n1 3\n", "as a knapsack, though it also looks like a graph"),
        (read_arrays, "1 2 0 3\n2 0 3 1\n", "as numbers to sort, though it also looks like a channel"),
        (read_arrays, "1 2\n2 3\n3 4\n4 1\n", "an array of 2 numbers; if the lines are edges"),
        (read_graph, "5 2\n1 2\n2 3\n3 4\n", "as an edge; if it counts the vertices and edges"),
        (read_graph, "2 1 11\n1 2 7\n1 1 7\n", "as METIS; if these are edges"),
        (read_channel, "1 2\n0 1\n", "as a top and a bottom row; if each line is a column"),
    ],
)
def test_both_readings_of_a_tiny_file_are_named(write, caplog, reader, text, readings):
    reader(write(text))
    assert readings in caplog.text


def test_arrays_in_brackets_are_never_doubted(write, caplog):
    assert (len(read_arrays(write("[3, 50]\n[60, 10]\n[100, 20]\n[120, 30]\n"))), caplog.text) == (4, "")


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        *((reader, GSET, "looks like a graph") for reader in (read_cities, read_channel, knapsack, binpack)),
        *((reader, PINS, "looks like a channel") for reader in (read_cities, read_graph, knapsack, binpack)),
        *((reader, ITEMS, "looks like a knapsack") for reader in (read_cities, read_graph, read_channel, binpack)),
        *((read_arrays, text, "looks like .* in brackets") for text in (GSET, PINS, ITEMS, METIS)),
        (read_arrays, "value,weight\n60,10\n100,20\n", ":1: .* not the columns of numbers to sort, but of a knapsack"),
        (read_arrays, "(1),3,1\n", r":1: expected a number, got '\(1\)'"),
        (read_graph, "3\n10\n4\n5\n6\n", "looks like a bin packing"),
        (read_graph, "1 2 0 3 1\n2 0 3 0 0\n", "looks like a channel"),
        (read_graph, "0,1,0,1\n1,0,1,0\n0,1,0,1\n", "a matrix with as many rows as columns"),
        (read_graph, "NaN,1,0,1,0\n1,0,1,0,0\n0,1,0,1,1\n1,0,1,0,0\n0,0,1,0,0\n", ":1: expected a number"),
        (read_graph, "item,size\na,10\nb,20\n", ":1: these are not the columns of a graph"),
        (read_graph, "top,bottom\n1,2\n2,1\n", ":1: these are not the columns of a graph"),
        (read_graph, "2 qid:1 1:0.5\n0 qid:1 1:2\n", ":1: this is a ranking file, not a graph"),
        (read_cities, "%%MatrixMarket matrix coordinate pattern general\n%3 3 1\n1 2\n", "a Matrix Market file"),
        (knapsack, ">a\nHPPHPH\n", ":1: this is a FASTA file, not a knapsack"),
        (read_letor, "c x\np edge 2 1\ne 1 2\n", ":2: this is a DIMACS graph"),
        (read_sequences, ITEMS, ":1: expected a sequence"),
        (knapsack, "weight,worth\n10,60\n20,100\n", ":1: this header needs one column 'value'"),
        (knapsack, "value,weight,Weight\n1,2,3\n", ":1: this header needs one column 'weight'"),
        (read_knapsack, "60,10\n100,20\n", ":1: .* a table needs the header 'value, weight'"),
        (binpack, "part,mm\nleg,10\n", ":1: this header needs one column 'size' .* it has 'part', 'mm'"),
        (read_channel, "top,below\n1,2\n2,1\n0,0\n", ":1: this header needs one column 'bottom'"),
        (read_cities, "name,lat,east\na,1,2\n", ":1: this header needs one column 'longitude'"),
        (read_graph, "source,sink,weight,year\n1,2,3,1999\n", ":1: this header needs one column 'target'"),
        (knapsack, "Profit,Mass (kg)\n1,2\n3,n/a\n", ":3: expected a number, got 'n/a' in the column 'Mass .kg.'"),
        (binpack, "size,Qty\n1,2.5\n", ":2: expected the number of items, got '2.5' in the column 'Qty'"),
        (binpack, "part,size,qty\nleg,1,2\nleg #2,1,1\n", ":2: a copy of 'leg' would be called 'leg #2'"),
        (read_cities, "x,y\n1,2\n3,\n", ":3: expected a number, got an empty cell in the column 'y'"),
    ],
)
def test_the_cause_is_named(write, reader, text, cause):
    with pytest.raises(InputError, match=cause):
        reader(write(text))


READERS = {
    "graph": read_graph,
    "tsp": read_cities,
    "knapsack": knapsack,
    "binpack": binpack,
    "channel": read_channel,
    "hp": read_sequences,
    "letor": read_letor,
}


@pytest.mark.parametrize("folder", ["maxcut", "independent-set", "tsp", "knapsack", "binpack", "channel"])
def test_no_public_file_passes_for_another_problem(data, folder, caplog):
    own = folder if folder in READERS else "graph"
    for path in filter(lambda path: path.is_file(), (data / folder).rglob("*")):
        for problem in READERS.keys() - {own} if path.stat().st_size < 50_000 else ():
            with pytest.raises(InputError, match=path.name):
                READERS[problem](path)
        if path.stat().st_size < 50_000:
            with contextlib.suppress(InputError):
                read_arrays(path)
                assert f"{path}: read as numbers to sort, though it also looks like a channel" in caplog.text


@pytest.mark.parametrize(
    ("row", "quick"),
    [
        *((row, True) for row in ("a{0},b{1} , {0}", "a{0} b\t{0}", "{0};{0},5;7", '"a,{0}",1', "{0} 1e3")),
        *((row, True) for row in ('" Zoë {1} of many letters", "{0}"', "x{1};{0},25", "{1}{1:0140}x\t \t{0}")),
        *((row, False) for row in ("{0},{0},", '"a""{1}",b', '"a {1}" b', "a\xa0{1} b", '5" a{1},7" b')),
    ],
)
def test_the_quick_ways_to_split_a_long_table_agree_with_the_plain_one(row, quick):
    table = parse_table("\n".join(row.format(at, at * at % 37) for at in range(200)), "long.csv")
    assert (table.widths().tolist(), bool(find_spans(table.texts, table.separator))) == ([*map(len, table.rows)], quick)
    for index, cells in enumerate(zip(*table.rows, strict=True)):
        assert table.column(index) == list(cells)
        assert not all(map(is_number, cells)) or table.array(index).tolist() == table.numbers(index)
    ends, (names, positions) = [cell for cells in table.rows for cell in cells[1::-1]], table.distinct([1, 0])
    assert (names, [names[at] for at in positions]) == (list(dict.fromkeys(ends)), ends)


@pytest.mark.parametrize("other", ["ZOË", "Zoë.", "Zoe\u0308"])
def test_names_that_may_be_one_stay_apart_with_a_note(write, caplog, other):
    assert len(read_graph(write(f"source,target\nZoë,Ben\nBen,{other}\n"))) == 3
    assert "are they one name?" in caplog.text


@pytest.mark.parametrize("text", ["1, 2, 1.5\n2, 3, 4\n", "```csv\n1,2,1.5\n2,3,4\n```\n"])
def test_edges_as_they_are_typed_or_pasted(write, text):
    assert dense(read_graph(write(text))) == [[0, 1.5, 0], [1.5, 0, 4], [0, 4, 0]]
