"""The problem `sort`, its files and its data sets."""

import csv
import gzip
import itertools

import numpy as np
import pytest

import hillwise as hw
from hillwise.cli.app import main
from hillwise.core.task import Task
from hillwise.methods.policy.arena import View

ARRAYS = [[5, 9, 1], [3, 0], [7, 2, 8, 4]]
HEADER = "In1,In2,In3,In4,Out1,Out2,Out3,Out4"
ROWS = ["-1,5,9,1,-1,1,5,9", "-1,-1,3,0,-1,-1,0,3", "7,2,8,4,2,4,7,8"]
TABLE = "\n".join([HEADER, *ROWS, ""])
SPELLINGS = {
    "spaces": "5 9 1\n3 0\n7 2 8 4\n",
    "commas": "5,9,1\n3,0\n7,2,8,4",
    "commas and spaces": "5, 9, 1\n3, 0\n7, 2, 8, 4\n",
    "spreadsheet": "\ufeff5;9;1;\r\n3;0;;\r\n7;2;8;4\r\n;;;\r\n",
    "tabs and comments": "# three arrays\n5\t9\t1\n\n3\t0\n7\t2\t8\t4\n",
    "lists": "[5, 9, 1]\n[3, 0]\n[7, 2, 8, 4]\n",
    "lists below a comment": "# three arrays\n[5, 9, 1]\n[3, 0]\n[7, 2, 8, 4]\n",
    "json": "[[5,9,1],[3,0],[7,2,8,4]]",
    "indented json": "[\n [\n  5,\n  9,\n  1\n ],\n [\n  3,\n  0\n ],\n [\n  7,\n  2,\n  8,\n  4\n ]\n]",
    "table": TABLE,
    "table from a spreadsheet": "\ufeff" + TABLE.replace(",", ";").replace("\n", "\r\n").lower(),
    "table with an index": "\n".join([f",{HEADER}", *(f"{at},{row}" for at, row in enumerate(ROWS))]),
    "table with quotes and floats": '"In1","In2","In3","In4"\n-1.0,5.0,9.0,1.0\n-1.0,-1.0,3.0,0.0\n7.0,2.0,8.0,4.0\n',
    "table by savetxt": "# In1 In2 In3 In4\n-1.0e+00 5.0e+00 9 1\n-1 -1 3 0\n7 2 8 4\n",
    "outputs first": "Out1,Out2,Out3,Out4,In1,In2,In3,In4\n-1,1,5,9,-1,5,9,1\n-1,-1,0,3,-1,-1,3,0\n2,4,7,8,7,2,8,4",
    "printed blocks": " In1 In2 In3 In4\n0 -1 5 9 1\n1 -1 -1 3 0\n2 7 2 8 4\n Out1 Out2 Out3 Out4\n0 -1 1 5 9\n",
}


def arrays_in(tmp_path, text):
    (path := tmp_path / "arrays.csv").write_bytes(text.encode())
    return [problem.numbers.tolist() for problem in hw.read("sort", path)]


def test_the_value_counts_the_pairs_out_of_order():
    problem = hw.Sort([3, 1, 3, -2.5])
    for x in itertools.permutations(range(4)):
        pairs = itertools.combinations(problem.numbers[list(x)], 2)
        assert problem.objective(np.array(x)) == sum(first > second for first, second in pairs)


def test_a_literal_is_sorted_and_proved():
    result = hw.solve(*hw.read("sort", "5,9,-1,3,7"), evaluations=1000)
    assert (result.solution, result.value, result.status) == ([-1, 3, 5, 7, 9], 0, "optimal")


def test_other_numbers_are_no_solution():
    assert not hw.verify(hw.Sort([2, 1, 1]), [1, 2, 2]).feasible


def test_a_policy_sees_the_raw_values_and_no_rule():
    assert View().feature_names(Task(hw.Sort([5, 9, 1]))) == ["progress", "data 1"]
    assert hw.Sort([5, 9, 1]).elements().tolist() == [[5], [9], [1]]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_files_as_people_save_them(tmp_path, spelling):
    assert arrays_in(tmp_path, SPELLINGS[spelling]) == ARRAYS


@pytest.mark.parametrize("text", ["5\n9\n1\n", "value\n5\n9\n1\n", "5,9,1", "[5 9\n 1]\n", "(5, 9, 1)"])
def test_one_array_as_a_row_or_a_column(tmp_path, text):
    assert arrays_in(tmp_path, text) == [[5, 9, 1]]


def test_minus_one_is_a_number_without_the_header(tmp_path, caplog):
    assert arrays_in(tmp_path, "-1 -1 3\n2 -1 0\n") == [[-1, -1, 3], [2, -1, 0]]
    assert "padding only below a header" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n3 x\n", r"2: expected a number, got 'x'"),
        ("[1, 2]\n[3, nan]\n", r"2: expected a number, got 'nan'"),
        (f"{HEADER}\n", "no rows below its header"),
        (f"{HEADER}\n{ROWS[0]}\n-1,-1,3", "3: expected 8 cells"),
        ("In1,In2,In3\n3,0,-1\n", "2: expected numbers after padding on the left"),
        ("In1,In2\n1,0\n-1,-1\n", "3: expected numbers after padding on the left"),
        ("In1,In3\n1,0\n", "each of the columns In1 to In2 once"),
        ("1 " * 10_001, "1 to 10,000 numbers"),
        ("\n", "no data"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(hw.InputError, match=message):
        arrays_in(tmp_path, text)


def test_a_data_set_is_the_sources_table_and_reads_back(tmp_path):
    family, path = "random:n=2-10,count=1000", tmp_path / "sets" / "1000.csv"
    with pytest.raises(SystemExit, match="0"):
        main(["generate", "sort", family, "--out", str(path)])
    header, *rows = csv.reader(path.read_text().splitlines())
    assert header == [f"{side}{column}" for side in ("In", "Out") for column in range(1, 11)]
    arrays = [problem.numbers.tolist() for problem in hw.read("sort", family)]
    for array, row in zip(arrays, rows, strict=True):
        padding = [-1] * (10 - len(array))
        assert list(map(int, row)) == padding + array + padding + sorted(set(array))
    assert set(map(len, arrays)) == set(range(2, 11))
    (packed := tmp_path / "1000.csv.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert [problem.numbers.tolist() for problem in hw.read("sort", packed)] == arrays


def test_a_table_cannot_hold_its_padding():
    with pytest.raises(hw.InputError, match="its padding"):
        hw.Sort.write_table([hw.Sort([-1, 4])])
