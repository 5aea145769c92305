"""What compiles, what falls back to Python, and that compiled code is never stale."""

import functools
import os
import subprocess
import sys
import types
from dataclasses import dataclass
from types import ModuleType
from unittest import mock

import numba.experimental
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import optimum

import hillwise as hw
from hillwise.core.bridge import Kernel, primitives
from hillwise.core.bridge.reach import Reach
from hillwise.core.random import Random

FACTOR = 2


def best(objective, n=4):
    return hw.maximize(objective, hw.Binary(n), "exact", evaluations=100)


@dataclass
class Base:
    weights: list
    table: np.ndarray
    mode: str = "sum"
    sense = "max"

    def space(self):
        return hw.Binary(self.size)

    @property
    def size(self):
        return len(self.weights)

    @staticmethod
    def twice(value, factor=2):
        return factor * value


class Derived(Base):
    def objective(self, x):
        total = x @ self.table @ x + np.dot(self.table, x)[-1] if self.mode == "sum" else 0
        for i in range(self.size):
            total += self.twice(self.weights[i]) * x[i - 1]
        return total


def test_lists_properties_static_methods_and_mixed_products_compile():
    problem = Derived([1, -9, 3], np.arange(9.0).reshape(3, 3).T)
    result = hw.solve(problem, "exact")
    assert (result.compiled, result.value) == (True, optimum(problem))


def test_a_changed_global_helper_or_captured_array_is_seen(monkeypatch):
    weights, helpers = np.array([1, -1, 1, -1]), types.ModuleType("helpers")
    helpers.bonus = lambda: 0

    def objective(x):
        return FACTOR * (weights[0] * x[0] + weights[1] * x[1]) + helpers.bonus()

    assert best(objective).value == 2
    weights[1] = 5
    assert best(objective).value == 12
    monkeypatch.setitem(globals(), "FACTOR", 3)
    assert best(objective).value == 18
    helpers.bonus = lambda: 100
    assert (best(objective).value, best(objective).compiled) == (118, True)


@pytest.mark.parametrize("made", ["vectorize", "cfunc", "jitclass", "shadow"])
def test_an_edit_behind_a_decorator_or_in_a_module_with_a_standard_name_is_seen(made, tmp_path):
    def digest(factor):
        scope = ModuleType("calendar")
        scope.__file__, scope.numba = str(tmp_path / "calendar.py"), numba
        source = {
            "vectorize": "@numba.vectorize\ndef helper(a): return {} * a",
            "cfunc": "def helper(a): return {} * a\nhelper = numba.cfunc('int64(int64)')(helper)",
            "jitclass": "@numba.experimental.jitclass\nclass helper:\n def __init__(s): pass\n def f(s): return {}",
            "shadow": "def helper(a): return {} * a",
        }[made]
        exec(source.format(factor), vars(scope))
        helper = scope.helper

        class User(Kernel):
            def run(self):
                return helper(1)

        with mock.patch.dict(sys.modules, calendar=scope):
            return Reach(dataclass(User)(), "run", False).digest

    assert digest(2) == digest(2) != digest(3)


def test_what_does_not_compile_runs_in_python_and_names_the_line(caplog):
    prices = {0: 5, 1: -2}

    def objective(x):
        return prices[0] * x[0] + prices[1] * x[1]

    result = best(objective)
    assert (result.value, result.compiled) == (5, False)
    (note,) = [record.getMessage() for record in caplog.records if "uncompiled" in record.getMessage()]
    assert f"test_bridge.py:{objective.__code__.co_firstlineno + 1}" in note
    assert "prices" in note
    assert "\n" not in note


def with_none(x):
    first = None
    for at in range(len(x)):
        first = at if first is None else first
    return x.sum() + x[first] - x[0]


def with_generator(x):
    return sum(bit for bit in x)


def with_clip(x):
    return x.sum().clip(0, 4)


def with_strict(x):
    total = 0
    for bit, same in zip(x, x, strict=True):
        total += bit * same
    return total


@pytest.mark.parametrize(
    ("objective", "hint"),
    [
        (with_none, "in place of None"),
        (with_generator, "generator expressions"),
        (with_clip, "np.maximum"),
        (with_strict, "leave out strict="),
    ],
)
def test_a_refusal_comes_with_advice(caplog, objective, hint):
    assert best(objective).value == 4
    assert hint in caplog.text.partition("Hint:")[2]


def test_an_objective_that_counts_its_calls_sees_them_all():
    class Counting:
        sense, calls = "max", 0

        def space(self):
            return hw.Binary(30)

        def objective(self, x):
            self.calls += 1
            return x.sum()

    problem = Counting()
    result = hw.solve(problem, "anneal", evaluations=200)
    assert (result.evaluations, problem.calls) == (200, 200 + 1)  # the last is the referee's


def test_partials_and_objectives_that_change_x_are_safe():
    def spoiling(x, scale):
        total = scale * x.sum()
        x[:] = 0
        return total

    assert best(functools.partial(spoiling, scale=3)).value == 12
    assert best(lambda x: spoiling(x, 2)).value == 8


def test_an_index_out_of_range_names_the_users_line():
    def objective(x):
        return x[4 * x[0]]

    with pytest.raises(IndexError, match=rf"test_bridge.py:{objective.__code__.co_firstlineno + 1}$"):
        best(objective)


def test_a_product_of_empty_selections_is_0():
    weights = np.array([1.5, -2, 3, -1])
    result = best(lambda x: weights[x == 1] @ x[x == 1])
    assert (result.compiled, result.value) == (True, 4.5)


def test_a_wrapped_or_assigned_rule_counts():
    class Wrapped(Derived):
        violation = functools.partialmethod(lambda self, x, most: max(0, x.sum() - most), most=1)

    wrapped, assigned = (kind([1, 2, 3], np.zeros((3, 3))) for kind in (Wrapped, Derived))
    assigned.violation = lambda x: max(0, x.sum() - 1)
    assert [hw.solve(problem, "exact").value for problem in (wrapped, assigned)] == [6, 6]


def test_nan_is_an_error():
    with pytest.raises(hw.InputError, match="NaN"):
        best(lambda x: np.nan if x[1] else 0.0)


def _apply_primitives(words, out):
    for i in range(len(words)):
        word = words[i]
        out[i, 0], out[i, 1] = primitives.count_bits(word), primitives.lowest_bit(word)
        out[i, 2], out[i, 3] = primitives.without_lowest_bit(word), primitives.bit(word)
        out[i, 4] = primitives.scramble(i, word)


@given(st.lists(st.integers(-(2**63), 2**63 - 1).filter(bool), min_size=1))
def test_primitives_are_the_same_compiled(words):
    words, fast, slow = np.array([*words, -(2**63)]), *np.zeros((2, len(words) + 1, 5), np.int64)
    hw.native(_apply_primitives, words, fast)
    _apply_primitives(words, slow)
    assert (fast == slow).all()
    assert slow[:, 0].tolist() == [format(int(word) % 2**64, "b").count("1") for word in words]


@pytest.mark.parametrize("n", [7, 2**40])
def test_random_numbers_are_uniform(n):
    from scipy.stats import chisquare

    rng = Random.drawn_from(np.random.default_rng(0))
    pairs = [7 * (rng.below(n) * 7 // n) + rng.below(n) * 7 // n for _ in range(20_000)]
    assert chisquare(np.bincount(pairs)).pvalue > 0.001


SCRIPT = """
import logging, hillwise as hw
logging.basicConfig(level="INFO")
def objective(x):
    return {factor} * x[0]
result = hw.maximize(objective, hw.Binary(2), "exact")
print(result.value, result.compiled)
"""


def test_the_disk_cache_is_reused_and_survives_edits_and_damage(tmp_path):
    def run(factor, cache=tmp_path / "cache"):
        (tmp_path / "user.py").write_text(SCRIPT.format(factor=factor))
        environment = os.environ | {"HILLWISE_CACHE": str(cache)}
        done = subprocess.run([sys.executable, tmp_path / "user.py"], capture_output=True, text=True, env=environment)
        assert done.stdout == f"{factor} True\n", done.stderr
        return "compiling" in done.stderr

    assert [run(2), run(2), run(3)] == [True, False, True]
    for file in (tmp_path / "cache").iterdir():
        file.write_bytes(file.read_bytes()[:-50])
    assert run(3)
    assert run(3, cache=tmp_path / "user.py" / "nowhere")
