from decimal import Decimal

import numpy as np
import pytest

from hillwise.core.errors import InputError
from hillwise.formats.binpack import Sizes, read_binpack
from hillwise.formats.decimals import scale_to_integers
from hillwise.formats.knapsack import Items, read_knapsack
from hillwise.formats.sequences import parse_sequence, read_sequences

WEIGHTS = [10, Decimal("20.1"), 30]


@pytest.mark.parametrize(
    ("text", "capacity", "names"),
    [
        ("3 50\n60 10\n100 20.1\n1200 30\n", None, None),
        ("3 7\r\n60 10\r\n100 20.1\r\n1200 30\r\n0 1 1\r\n", "50", None),
        ("\n3\n50\n\n60 10\n100 20,1\n1200 30\n", None, None),
        ("3\n0 60 10\n1 100 20.1\n2 1200 30\n50\n", None, None),
        ("60,10\n100,20.1\n1200,30\n", 50, None),
        ('name,value,weight\n#1 bolt,60,10\n"b, c",100,20.1\né,"1,200",30\n', 50.0, ["#1 bolt", "b, c", "é"]),
        ("Stock\nWeight [kg];PROFIT\n10;60\n20,1;100\n30;1.200\n", 50, None),
        ("item,value,weight\na,60,10\nb,100,20.1\nc,1200,30\nTotal,1360,60.1\n", 50, ["a", "b", "c"]),
    ],
)
def test_every_knapsack_layout_gives_the_same_items(write, text, capacity, names):
    assert read_knapsack(write(text), capacity) == Items([60, 100, 1200], WEIGHTS, 50, names)


@pytest.mark.parametrize(
    ("text", "capacity", "message"),
    [
        ("3 50\n60 10\n100 20\n", 9, "promises 3 items"),
        ("3\n0 60 10\n1 100 20\n", None, "cut short"),
        ("1 50\n60 -1\n", None, ":2: expected a weight that is not negative"),
        ("value,weight\n", 5, "no rows under this header"),
        ("value,weight\n1,2\n", None, "--set capacity="),
        ("value,weight\n1,2\n", "lots", "capacity must be a number"),
        ("value,weight\n1,\n", 5, ":2: expected a number, got an empty cell"),
        ("value,weight\n1,2,5\n", 5, ":2: expected at most the 2 cells"),
        ("value;weight\n1.200;2\n", 5, ":2: 1.200 could be thousands or a decimal"),
        ("3 2\n1 2 1\n2 3 1\n", None, "a value and a weight"),
    ],
)
def test_bad_knapsacks_name_the_cause(write, text, capacity, message):
    with pytest.raises(InputError, match=message):
        read_knapsack(write(text), capacity)


def test_pisingers_solutions_fit_and_other_public_knapsacks_are_read(data):
    path = data / "knapsack/pisinger/knapPI_1_100_1000_1"
    items, bits = read_knapsack(path), np.array(path.read_text().split()[-100:], int)
    assert bits @ items.values == 9147 and bits @ items.weights <= items.capacity == 995
    assert all(read_knapsack(path).values for path in data.glob("knapsack/*/*"))


@pytest.mark.parametrize(
    ("text", "capacity"),
    [
        ("3\n50\n10\n20.1\n30\n", None),
        ("3 50\n10 20.1 30\n", None),
        ("3\n50,0\n10,0\n20,1\n30,0\n", None),
        ("1\n only\n 50 3 2\n10\n20.1\n30\n", None),
        ("Size\n10,0\n20,1\n30\n", "50"),
        ("note,size,qty\na,10,1\nb,5,0\nc,20.1,1\nd,30,1\n", 50),
        ("10\n20.1\n30\n", 50),
    ],
)
def test_every_bin_packing_layout_gives_the_same_sizes(write, text, capacity):
    assert read_binpack(write(text, "sizes.csv"), capacity) == {"": Sizes(WEIGHTS, 50)}


@pytest.mark.parametrize(
    "text",
    ["4\n50\n10\n20\n30\n", "2\n a\n 50 1 1\n10\n", "1\n a\n 50 2 1\n10\n", "2 50\n60 10\n100 20\n", "1\n5\n-1\n"],
)
def test_bad_bin_packings_are_refused(write, text):
    with pytest.raises(InputError):
        read_binpack(write(text), 50)


def test_parts_keep_their_names_and_copies_are_numbered(write):
    path = write("Part;Length (cm);Qty\nleg;7,5;2\nétagère;9;1\nspare;1;0\nleg;8;1\n")
    assert read_binpack(path, 50)[""].names == ["leg #1", "leg #2", "étagère", "leg #3"]


def test_falkenauers_triplets_fill_their_bins_exactly(data):
    instances = read_binpack(data / "binpack/binpack5.txt")
    assert list(instances) == [f"t60_{number:02}" for number in range(20)]
    assert all(sum(instance.sizes) == 20 * instance.capacity for instance in instances.values())


@pytest.mark.parametrize(
    ("numbers", "scaled", "scale"),
    [
        ([0.1, 2, Decimal("1.250")], [10, 200, 125], 100),
        (np.array([0.1, 2], np.float32), [1, 20], 10),
        (np.array([[1.0, -2.0]]), [[1, -2]], 1),
        (np.array([2**61, -(2**61)]), [2**61, -(2**61)], 1),
        ([], [], 1),
    ],
)
def test_scaling_is_exact(numbers, scaled, scale):
    values, multiplier = scale_to_integers(numbers)
    assert (values.tolist(), values.dtype, multiplier) == (scaled, np.int64, scale)


@pytest.mark.parametrize("numbers", [[np.nan], np.array([np.inf]), np.array([2**62, 1]), [1e-30, 1], ["1"]])
def test_what_cannot_be_scaled_is_refused(numbers):
    with pytest.raises(InputError):
        scale_to_integers(numbers)


def test_run_lengths_and_amino_acids():
    assert parse_sequence("H2(P2H)7H") == "HHPPHPPHPPHPPHPPHPPHPPHH"
    assert parse_sequence("((hp)2 p)2") == "HPHPPHPHPP"
    assert parse_sequence("MKHPV*", "mv") == "HPPPH"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("MKV", "--set hydrophobic=LETTERS"),
        ("H999999999", "too many"),
        ("(HP", "bracket"),
        ("2H", "'2'"),
    ],
)
def test_bad_sequences_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_sequence(text)


def test_sequence_files(write):
    assert read_sequences(write(">a first\r\nHP\r\nPH\r\n\r\n>b\nh3\n")) == {"a": "HPPH", "b": "HHH"}
    assert read_sequences(write("# chain\nHPPH\n")) == {"": "HPPH"}
    with pytest.raises(InputError, match="one sequence or several"):
        read_sequences(write("HPPH\nHHPPHH\n"))
    with pytest.raises(InputError, match=":3: the sequence is empty"):
        read_sequences(write(">a\nHP\n>b\n"))
