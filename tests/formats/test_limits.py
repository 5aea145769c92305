"""Input past a limit is refused before memory is taken."""

import gzip
import tracemalloc

import numpy as np
import pytest

import hillwise as hw

ZEROS = gzip.compress(b"0 0\n" * 2**18)  # a mebibyte
MATRIX = "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0\n"


def refused_in_little_memory(problem, source, cause, **options):
    tracemalloc.start()
    try:
        with pytest.raises(hw.InputError, match=cause):
            hw.read(problem, source, **options)
        return tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("problem", "text"),
    [
        ("mis", "p edge 1000000000 1\ne 1 2\n"),
        ("mis", "21\np edge 1000000000 1\n\n\0"),
        ("maxcut", "1000000000 1\n1 2 1\n"),
        ("maxcut", "1000000000 0\n"),
        ("maxcut", "%%MatrixMarket matrix coordinate pattern general\n1000000000 1000000000 1\n1 2\n"),
        ("tsp", f"DIMENSION: 1000000\n{MATRIX}"),
        ("knapsack", "1000000000 5\n1 2\n"),
        ("binpack", "name,size,quantity\na,1,9000000\nb,1,9000000\n"),
        ("hp", "((H1000)1000)1000\n"),
    ],
)
def test_a_count_past_its_limit(write, problem, text):
    assert refused_in_little_memory(problem, write(text), "too many")


@pytest.mark.parametrize(
    ("problem", "source"),
    [
        ("hp", "H999999999"),
        ("mis", "er:n=10000000,p=0.5"),
        ("mis", "er:n=15000000,p=0"),
        ("mis", "ba:n=10000000,m=1000"),
        ("mis", "ba:n=10,m=2,count=1000000000"),
        ("mis", "ba:n=10-1000000,m=2,count=1000000"),
        ("mis", "er:n=500,p=0.5,count=100000"),
        ("ranking", "random:queries=100,count=100000"),
        ("tsp", "uniform:n=1000000000"),
        ("knapsack", "uniform:n=1000000000"),
        ("binpack", "uniform:n=1000000000"),
    ],
)
def test_a_family_or_literal_past_its_limit(problem, source):
    assert refused_in_little_memory(problem, source, r"too many|must be a (whole )?number from")


def test_data_that_a_family_shares_counts_once():
    table = np.zeros(10**7)

    class Window:
        @classmethod
        def generate(cls, rng):
            (instance := cls()).rows = table[rng.integers(9) :]
            return instance

    assert len(hw.read(Window, "any:count=500")) == 500


def test_an_error_of_the_problem_itself_names_the_file(write):
    with pytest.raises(hw.InputError, match=r"^\S*heavy.txt: the weights are too large"):
        hw.read("maxcut", write(f"a b {2**60}\n", "heavy.txt"))


@pytest.mark.parametrize("problem", ["mis", "ranking"])
def test_a_gzip_bomb(write, problem):
    assert refused_in_little_memory(problem, write(ZEROS * 2000, "bomb.gz"), "unpacks to over 100 times its size")


def test_a_gzip_file_that_states_too_great_a_size(write):
    content = gzip.compress(bytes(6_000_000), 0)[:-4] + (2**31).to_bytes(4, "little")
    assert refused_in_little_memory("mis", write(content, "large.gz"), "unpacks to over the limit")
