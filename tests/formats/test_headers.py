"""Headers, totals and stray cells, as spreadsheets, pandas, NumPy and R leave them."""

from functools import partial

import pytest

from hillwise.core.errors import InputError
from hillwise.formats.graph import read_graph
from hillwise.formats.knapsack import read_knapsack
from hillwise.formats.tsplib import read_cities

knapsack = partial(read_knapsack, capacity=50)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Item No,Válue,Weight (kg)\na,1,2\nb,3,4\nc,5,7\n", ""),
        ("value,weight class,weight\n1,9,2\n3,9,4\n5,9,7\n", "ignored the column 'weight class'"),
        ("value,weight (max)\n1,2\n3,4\n5,7\n", "took the column 'weight (max)' for weight"),
        ("name,value,weight\na,1,2\nb,3,4\nc,5,7\nSubtotal,9,13\nGrand total,9,13\n", "skipped the rows of totals"),
        ("# value,weight\n1,2\n3,4\n5,7\n", ""),
        (",0,1\n0,1,2\n1,3,4\n2,5,7\n", "the first column as an index"),
        ('"value" "weight"\n"1" 1 2\n"2" 3 4\n"3" 5 7\n', "the first column for the names of the rows"),
        ("#\tvalue\tweight\n1\t1\t2\n2\t3\t4\n3\t5\t7\n", "ignored the column '#'"),
        ("value,weight,tags\n1,2,x;y\n3,4,y;z\n5,7,x;z\n", "ignored the column 'tags'"),
        ("| value | weight |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n| 5 | 7 |\n", ""),
        ("name,value,weight\n#1 bolt,1,2\nb,3,4\nc,5,7\n", "read this line as a row"),
        ("name,value,weight\na,1,2\n# z,8,8\nb,3,4\nc,5,7\n", "skipped '# z,8,8' as a comment"),
    ],
)
def test_a_table_gives_the_items_of_the_clean_one(write, caplog, text, note):
    items = knapsack(write(text))
    assert (items.values, items.weights) == ([1, 3, 5], [2, 4, 7])
    assert note in caplog.text if note else not caplog.text


def test_a_row_that_may_be_a_total_is_pointed_out(write, caplog):
    assert len(knapsack(write("name,value,weight\na,1,2\nb,3,4\nc,5,7\nSumme,9,13\n")).values) == 4
    assert ":5: this row holds the sum of the rest" in caplog.text


def test_a_header_in_a_comment_orders_the_columns(write):
    graph = read_graph(write("# weight source target\n2 1 3\n5 3 4\n"))
    assert (graph.labels, graph.weights.tolist()) == ([1, 3, 4], [2, 2, 5, 5])
    assert read_cities(write("# y x\n1 2\n3 4\n5 7\n")).points.tolist() == [[2, 1], [4, 3], [7, 5]]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (knapsack, "value,weight class\n1,2\n3,4\n", ":1: .*needs one column 'weight'"),
        (knapsack, "value/kg,weight\n1,2\n3,4\n", ":1: the column 'value/kg' may be a rate"),
        (knapsack, "Value (per kg),weight\n1,2\n3,4\n", ":1: .*may be a rate"),
        (knapsack, "name,value,weight\na,1,2\nb,18,50,4\n", ":3: .*put quotes round"),
        (knapsack, "name,value,weight,note\na,1,2,\nb,18,50,4,\n", ":3: .*put quotes round"),
        (knapsack, "value,weight\n1,2\nvalue,weight\n3,4\n", ":3: the header stands here again"),
        (knapsack, 'name,value,weight\n"a,1,2\nb,3,4\n', ":2: .*a quote is not closed"),
        (read_graph, "1 -> 2\n2 -> 3\n", ":1: expected an edge as two plain cells"),
        (read_graph, "1: 2 3\n2: 3 4\n", ":1: expected an edge as two plain cells"),
        (read_graph, ",a,b,c,d\na,0,1,0,1\nb,1,0,1,0\nc,0,1,0,1\n", ":1: the column 'd' has no row"),
        (read_graph, ",a,b,Total\na,0,1,1\nb,1,0,1\nTotal,1,1,2\n", ":4: .*seem to be totals"),
        (read_cities, ",a,b,c,note\na,0,1,2,x\nb,1,0,3,y\nc,2,3,0,z\n", ":1: the column 'note' has no row"),
    ],
)
def test_a_table_that_would_be_misread_is_refused_with_the_cause(write, read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(write(text))
