"""Channels and LETOR files, as people save them."""

import gzip

import numpy as np
import pytest

from hillwise.core.errors import InputError
from hillwise.formats.channel import read_channel
from hillwise.formats.letor import SMALL, read_letor


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0 1\n2 0 2 0",
        "\ufeff1\t2 0 1 \r\n\r\n2 0\t2 0 \r\n",
        "# pins\n1,2,0,1\n2,0,2,0\n",
        "My channel\n1;2;0;1\n2.0;0;2;0\n",
        "top: 1 2 0 1\nbottom: 2 0 2 0\n",
        "Bottom,2,0,2,0\nTop,1,2,0,1\n",
        "1 2\n2 0\n0 2\n1 0\n",
        "4 2\n1 2\n2 0\n0 2\n1 0\n",
        "Column,Bottom,Top\n1,2,1\n2,0,2\n3,2,0\n4,0,1\n",
    ],
)
def test_each_form_gives_the_same_channel(write, text):
    assert np.array(read_channel(write(text))).tolist() == [[1, 2, 0, 1], [2, 0, 2, 0]]


def test_a_doubtful_header_is_reported_and_can_be_made_a_column(write, caplog):
    assert len(read_channel(write("2 2\n1 2\n2 1\n"))[0]) == 2
    assert "put a line `top bottom` above it" in caplog.text
    assert len(read_channel(write("top bottom\n2 2\n1 2\n2 1\n"))[0]) == 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("1 2 0\n2 1\n", ":2: this row has 2 pins, and the one above 3"),
        ("1 2 0\n", ":1: expected two rows of pins"),
        ("1 2\n2 1 0\n0 0\n", ":2: expected two rows of pins"),
        ("1 2 0\n2 -1 0\n", ":2: a pin is the number of its net"),
        ("1 2 0\n2 x 0\n", ":2: expected a number"),
        ("9 2\n1 2\n2 0\n0 1\n", ":1: the header promises 9 columns, but the file has 3"),
        ("column top bottom\n1 1 2\n3 2 1\n", ":3: expected every column in order"),
        ("top 1 2\ntop 2 1\n", ":2: expected one top row and one bottom row"),
    ],
)
def test_a_bad_channel_is_refused_with_its_line(write, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_channel(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "2 qid:7 1:0.5 2:0 3:-30\n0 qid:8 1:0 2:1 3:0",
        "\ufeff# title\r\n2 qid:7 1:.5 3:-3e1 #docid = 4:5\r\n\r\n0 qid:8 2:1.#x\r\n",
        "  +2.0\tQID:007\t3:-300E-1\t1:+0.500000000000000000000001 \r0 qid:8 2:1\r",
        "2 qid:7 0:0.5 2:-30\n0 qid:8 1:1\n",
        b"2 qid:7 1:0.5 3:-30 # caf\xe9\n0 qid:8 2:1\n",
    ],
)
def test_each_form_gives_the_same_documents(write, text):
    found = read_letor(write(text))
    assert found.features.tolist() == [[0.5, 0, -30], [0, 1, 0]]
    assert (found.grades.tolist(), found.queries.tolist()) == ([2, 0], [7, 8])


def test_a_large_file_is_read_as_python_reads_its_numbers(write):
    rng = np.random.default_rng(0)
    words = [
        f"{value:.{digits}g}"
        for value, digits in zip(rng.normal(size=6000) ** 9, rng.integers(1, 19, 6000), strict=True)
    ]
    text = "".join(f"1 qid:q{at % 7} {1 + at // 2000}:{word}\n" for at, word in enumerate(words))
    found = read_letor(write(gzip.compress(text.encode()), "input.txt.gz"))
    assert len(text) > SMALL
    assert (found.features.shape, found.queries[8]) == ((6000, 3), "q1")
    assert found.features.sum(axis=1) == pytest.approx([float(word) for word in words], rel=1e-15, abs=0)
    with pytest.raises(InputError, match=":6001: expected a feature's number and its value"):
        read_letor(write(text + "1 qid:1 2:"))


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("good qid:1 1:1", "a grade of relevance"),
        ("1 1:0.5 2:0.5", "`qid:` and the query after the grade, got '1:0.5'"),
        ("1", "`qid:` and the query after the grade, got the end of the line"),
        ("1 qid:1 1:NULL", "a feature's number and its value, such as `7:0.25`, got '1:NULL'"),
        ("1 qid:1 1:0,5", "a feature's number and its value"),
        ("1 qid:1 1:1e", "a feature's number and its value"),
        ("1 qid:1 1:1e999", "a feature's number of at most"),
        ("1 qid:1 99999999999999999999:1", "a feature's number of at most 10,000"),
        ("1 qid:1 2:1 2:3", "each feature once"),
    ],
)
def test_a_bad_document_is_refused_with_its_line(write, line, complaint):
    with pytest.raises(InputError, match=f":2: expected {complaint}"):
        read_letor(write(f"1 qid:1 1:1\n{line}"))


@pytest.mark.parametrize(
    ("text", "complaint"), [("# a\n", "no data"), ("1 qid:1\n", "no features"), ("1 qid:1".encode("utf-16"), "UTF-8")]
)
def test_a_file_without_documents_is_refused(write, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_letor(write(text))
