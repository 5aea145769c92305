"""What a user with a slow or failing simulator is owed."""

import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import hillwise as hw
from hillwise.api.functions import Function
from hillwise.core.budget import Budget, Terms
from hillwise.core.errors import ObjectiveError
from hillwise.core.task import Task
from hillwise.methods import METHODS

FRUGAL = ["auto", "linkage", "schemata"]
SPACES = [hw.Binary(30), hw.Integers([3, 1, 5, 1000] * 3), hw.Permutation(10)]


def rugged(x):
    return float(np.sin(np.arange(1, len(x)) * (1 + x[1:]) + x[:-1]).sum())


class Log:
    """An objective that records its calls, and does something else at one of them."""

    def __init__(self, at=None, then=None):
        self.calls, self.values, self.at, self.then, self.lock = [], [], at, then, threading.Lock()

    def __call__(self, x):
        with self.lock:
            self.calls.append(tuple(x))
            if len(self.calls) == self.at and (instead := self.then()) is not None:
                return instead
            self.values.append(rugged(x))
            return self.values[-1]


class SubmitOnly:
    def __init__(self, pool):
        self.submit = pool.submit


def broken():
    raise OSError("licence server is down")


@pytest.mark.parametrize("method", FRUGAL)
@pytest.mark.parametrize("space", SPACES, ids=["binary", "integers", "permutation"])
@pytest.mark.parametrize("executor", [None, "threads"])
def test_the_limit_is_the_number_of_calls_and_none_is_repeated(method, space, executor):
    evaluations = 41 if method == "auto" else 701
    result = hw.maximize(log := Log(), space, method, evaluations=evaluations, workers=3, executor=executor)
    assert len(log.calls) == len(set(log.calls)) == result.evaluations == evaluations
    assert result.value == rugged(result.x) == pytest.approx(max(log.values), rel=1e-12)
    assert log.calls[result.details["evaluations_to_best"] - 1] == tuple(result.x) or executor


@pytest.mark.parametrize("method", FRUGAL)
def test_a_start_is_scored_once_and_counts(method):
    result = hw.maximize(log := Log(), hw.Binary(30), method, evaluations=20, start=[1] * 30, compiled=False)
    assert len(log.calls) == len(set(log.calls)) == result.evaluations == 20


def test_no_evaluations_mean_no_calls():
    assert (hw.maximize(log := Log(), hw.Binary(30), evaluations=0).status, log.calls) == ("unknown", [])


@pytest.mark.parametrize("method", FRUGAL)
def test_a_small_space_ends_in_a_proof_after_one_call_for_each_solution(method):
    result = hw.minimize(log := Log(), hw.Permutation(5), method, evaluations=1000, compiled=False)
    assert (len(log.calls), result.status) == (120, "optimal")
    assert result.value == min(map(rugged, hw.Permutation(5).each()))


@pytest.mark.parametrize("method", FRUGAL)
def test_the_answer_does_not_depend_on_where_the_calls_run(method):
    def run(executor):
        limits = {"evaluations": 40 if method == "auto" else 450, "seed": 4, "workers": 3, "compiled": False}
        result = hw.maximize(np.ptp if method == "auto" else rugged, SPACES[1], method, executor=executor, **limits)
        return result.x.tolist(), result.details

    with ThreadPoolExecutor(2) as threads:
        runs = [run(executor) for executor in (None, "threads", SubmitOnly(threads))]
    assert runs[0] == runs[1] == runs[2]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_processes_take_the_calls():
    def pid(x):
        return os.getpid()

    assert hw.maximize(pid, hw.Binary(9), evaluations=5, executor="processes", workers=2).value != os.getpid()
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        assert hw.maximize(np.sum, hw.Binary(4), evaluations=99, executor=pool).value == 4
        assert hw.maximize(pid, hw.Binary(9), evaluations=5, executor=pool).value != os.getpid()


def test_threads_take_the_calls_side_by_side():
    together = threading.Barrier(4, timeout=20)

    def objective(x):
        together.wait()
        return x.sum()

    result = hw.maximize(objective, hw.Binary(40), "schemata", evaluations=12, workers=4, executor="threads")
    assert (result.evaluations, together.broken) == (12, False)


def test_a_slow_objective_that_uses_a_fixed_file_is_right_by_default(tmp_path):
    def objective(x):
        (tmp_path / "input.txt").write_text(str(x.sum()))
        time.sleep(0.03)
        seen.append(int((tmp_path / "input.txt").read_text()) == x.sum())
        return x.sum()

    seen = []
    hw.maximize(objective, hw.Binary(40), "schemata", evaluations=12, workers=4, compiled=False)
    assert seen == [True] * 12


def chosen(objective, **limits):
    task = Task(Function(objective, hw.Binary(60), "max"), compiled=False)
    task.terms = Terms(Budget(**limits))
    return [method.name for method, _ in METHODS["auto"]().shares(task)]


def test_auto_decides_by_counts_under_a_limit_on_them_and_else_by_the_cost_of_a_call():
    log = Log()
    assert [chosen(log, evaluations=count) for count in (300, 10**6)] == [["surrogate"], ["race"]]
    assert not log.calls
    assert chosen(lambda x: time.sleep(0.06) or 0, seconds=10) == ["surrogate"]
    assert chosen(len, seconds=1) == ["race"]


def test_few_calls_are_spent_better_than_by_annealing():
    weights = np.random.default_rng(0).normal(size=40)
    best = weights[weights > 0].sum()
    found = [hw.maximize(weights.dot, hw.Binary(40), name, evaluations=80, workers=1) for name in ("auto", "anneal")]
    assert found[0].value > max(0.97 * best, found[1].value)


def test_the_surrogate_finds_the_scale_on_which_values_act():
    demand = np.array([4, 9, 25, 64, 144, 400])
    result = hw.minimize(
        lambda x: (demand / (x + 1) + x).sum(), hw.Integers([50] * 6), evaluations=150, workers=1, compiled=False
    )
    assert (result.x.tolist(), result.details["view"]) == ([1, 2, 4, 7, 11, 19], "ratios")


@pytest.mark.parametrize("workers", [1, 50])
def test_the_surrogate_sees_that_neighbours_make_a_tour(workers):
    ring = np.exp(2j * np.pi * np.arange(12) / 12)
    limits = {"evaluations": 400, "workers": workers, "compiled": False}
    result = hw.minimize(lambda x: np.abs(ring[x] - ring[np.roll(x, 1)]).sum(), hw.Permutation(12), **limits)
    assert (result.value, result.details["view"]) == (pytest.approx(24 * math.sin(math.pi / 12)), "neighbours")


@pytest.mark.parametrize("method", [*FRUGAL, "random", "climb", "anneal", "temper", "tabu", "exact", "beam", "q"])
@pytest.mark.parametrize(("then", "message"), [(broken, "OSError at .*licence"), (lambda: math.nan, "NaN")])
def test_a_failure_names_its_input_and_keeps_the_best_so_far(method, then, message):
    with pytest.raises(ObjectiveError, match=message) as caught:
        hw.maximize(log := Log(25, then), hw.Binary(30), method, evaluations=500, compiled=False)
    error = caught.value
    assert (tuple(error.x), len(log.calls)) == (log.calls[-1], 25)
    assert (error.result.stop, error.result.value, rugged(error.result.x)) == ("error", *[max(log.values)] * 2)
    assert str(error.x.tolist()) in str(error)


def test_a_failure_on_a_thread_keeps_the_calls_that_were_under_way():
    with pytest.raises(ObjectiveError, match="licence") as caught:
        hw.maximize(log := Log(25, broken), hw.Binary(30), "schemata", evaluations=500, executor="threads", workers=4)
    assert tuple(caught.value.x) == log.calls[24]
    assert (caught.value.result.value, caught.value.result.evaluations) == (max(log.values), len(log.calls))


@pytest.mark.parametrize("method", ["linkage", "climb"])
def test_a_failure_in_compiled_code_keeps_the_best_so_far(method):
    def objective(x):
        return math.nan if x.sum() == 27 else 1.0 * x.sum()

    with pytest.raises(ObjectiveError, match="NaN") as caught:
        hw.maximize(objective, hw.Binary(30), method, evaluations=10**5, workers=1)
    result = caught.value.result
    assert (caught.value.x.sum(), result.value, result.x.sum(), result.compiled) == (27, 26, 26, True)


@pytest.mark.parametrize("method", FRUGAL)
def test_ctrl_c_stops_after_the_call_under_way(method):
    log = Log(25, lambda: signal.raise_signal(signal.SIGINT))
    result = hw.maximize(log, hw.Binary(30), method, evaluations=500, compiled=False)
    assert (result.stop, len(log.calls), result.value) == ("interrupt", 25, max(log.values))


@pytest.mark.parametrize("method", FRUGAL)
def test_no_call_starts_once_the_time_is_up(method, monkeypatch):
    log = Log()
    monkeypatch.setattr(Budget, "elapsed", lambda _: len(log.calls) / 1000)
    result = hw.maximize(log, hw.Binary(30), method, seconds=0.025, evaluations=500, compiled=False)
    assert (result.stop, len(log.calls)) == ("seconds", 25)


def test_an_executor_is_checked():
    with pytest.raises(hw.InputError, match="executor must be"):
        hw.maximize(rugged, hw.Binary(9), executor=4)


SIMULATOR = """
import hillwise as hw

class Simulator:
    sense = "max"
    def space(self):
        return hw.Binary(30)
    def objective(self, x):
        if x.sum() == 27:
            raise RuntimeError("diverged")
        return int(x.sum())
    @classmethod
    def generate(cls, rng):
        return cls()
"""


def test_the_command_line_prints_and_saves_the_best_before_a_failure(tmp_path):
    (tmp_path / "mine.py").write_text(SIMULATOR)
    command = (
        "solve mine.py:Simulator random: --method linkage --workers 1 --set executor=processes --out x.json --json"
    )
    ended = subprocess.run(
        [sys.executable, "-m", "hillwise", *command.split(), "--evaluations", "999"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    saved = json.loads((tmp_path / "x.json").read_text())
    assert (ended.returncode, json.loads(ended.stdout)["value"], saved["value"], saved["stop"]) == (2, 26, 26, "error")
    assert "RuntimeError at mine.py:10: diverged" in ended.stderr
    assert sum(saved["details"]["error"]["x"]) == 27
