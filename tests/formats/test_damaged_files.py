"""Whatever is done to a file, a reader gives an answer or an InputError that names the file."""

from functools import partial

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hillwise.core.errors import InputError
from hillwise.formats.arrays import read_arrays
from hillwise.formats.binpack import read_binpack
from hillwise.formats.channel import read_channel
from hillwise.formats.folds import fold_text, read_fold
from hillwise.formats.graph import read_graph
from hillwise.formats.knapsack import read_knapsack
from hillwise.formats.letor import read_letor
from hillwise.formats.sequences import read_sequences
from hillwise.formats.sheet import read_sheet
from hillwise.formats.tsplib import read_cities, read_tour

SAMPLES = {
    read_graph: [
        "c a\np edge 3 2\nn 1 5\ne 1 2\ne 2 3\n",
        "11\np edge 3 2\n\0@@",
        "3 2\n1 2 1\n2 3 -1\n",
        "3 2 11\n1 2 7\n1 1 7 3 1\n2 2 1\n",
        "4 2\n2\n1 4\n\n2\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n2 3 .5\n",
        "from,to,weight\na,b,1\nb,c,2\n",
        "1 2 {}\n2 3 {'weight': 2}\n",
        "0,1,2\n1,0,3\n2,3,0\n",
        ";a;b;c\na;;1;\nb;1;;2,5\nc;;2,5;\n",
        "4\n0 1 0 1\n1 0 1 0\n0 1 0 1\n1 0 1 0\n",
    ],
    read_cities: [
        "TYPE: TSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0\n2 1 1\nEOF\n",
        "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n1 2\n3\n",
        "name;lat;lon\na;1,5;2\nb;3;4\n",
        ",a,b\na,0,1\nb,2,0\n",
        "0 1 2\n1 0 3\n2 3 0\n",
    ],
    read_tour: ["DIMENSION: 2\nTOUR_SECTION\n1\n2\n-1\n"],
    partial(read_knapsack, capacity=9): ["3 5\n1 2\n3 4\n9 2\n0 1 1\n", "1\n0 1 2\n5\n", "name,value,weight\na,1,2\n"],
    partial(read_binpack, capacity=9): ["2\na\n5 1 1\n3\nb\n5 1 1\n4\n", "2\n5\n1\n2\n", "part,size,qty\na,1,2\n"],
    read_channel: ["1 2 0\n2 0 1\n", "3 2\n1 2\n2 0\n0 1\n", "top: 1 2\nbottom: 0 1\n", "col,top,bottom\n1,1,2\n"],
    read_letor: ["2 qid:1 1:0.5 3:-1e2 # a\n0 qid:b 2:1\n"],
    read_arrays: ["5 9 1\n2 1\n", "In1,In2,Out1,Out2\n-1,3,-1,3\n2,1,1,2\n", "[[1, 2],\n [4, 3]]\n"],
    (lambda path: read_sheet(path, "id", "wage").numbers("wage")): ["Staff\nID;Wage\na;1,5\nb;2\n"],
    read_sequences: [">a\nH2(P2H)7H\n>b\nHP\n", "HPPH\n"],
}
FOLD = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0]])
CASES = [(reader, sample, "input.txt") for reader, samples in SAMPLES.items() for sample in samples] + [
    (partial(read_fold, sequence="HPH"), fold_text("HPH", FOLD, 0, kind), f"fold{kind}")
    for kind in (".csv", ".xyz", ".pdb")
]
PIECES = ["", *'\n\t ,;"#%.-:()0129eé²', "nan", "1e999", "1e-999", "1,234", "9" * 20, '""', "\xa0", "\x0c", "EOF"]
EDITS = st.lists(
    st.tuples(st.integers(0, 500), st.sampled_from([0, 1, 2, 6, 200]), st.sampled_from(PIECES)), max_size=4
)


def damaged(text, edits):
    for position, cut, piece in edits:
        position %= len(text) + 1
        text = text[:position] + piece + text[position + cut :]
    return text


@pytest.mark.parametrize(("reader", "sample", "name"), CASES, ids=range(len(CASES)))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS)
def test_the_only_failure_is_an_input_error(write, reader, sample, name, edits):
    path = write(damaged(sample, edits), name)
    try:
        reader(path)
    except InputError as error:
        assert str(error).startswith(str(path))
        assert edits
