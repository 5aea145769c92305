"""Executors and a real Dask cluster on loopback: equal results, a lost worker, users' classes and stopping."""

import json
import os
import pickle
import signal
import socket
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import hillwise as hw
from benchmarks.cluster import local_cluster
from hillwise.api.instances import problem_class
from hillwise.cli.app import main
from hillwise.core.errors import ObjectiveError
from hillwise.core.remote import cluster as attaching
from hillwise.core.remote.executor import ALWAYS_SENT, Remote
from hillwise.core.remote.packing import Packer
from hillwise.core.remote.searches import Searches

pytest.importorskip("distributed")

ENDLESS = 10**15  # evaluations

HELPERS = """
import functools

SCALE = 3

def weight(item):
    return SCALE * (item % 5 - 2)

@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
"""
PROBLEM = """
from dataclasses import dataclass
from functools import cached_property

import hillwise as hw
import neighbour
from neighbour import weight

@dataclass
class Pick:
    n: int
    sense = "max"

    @cached_property
    def bonus(self):
        return neighbour.fibonacci(10)

    def space(self):
        return hw.Binary(self.n)

    def objective(self, x):
        total = self.bonus
        for item in range(self.n):
            total += weight(item) * x[item] + neighbour.SCALE * x[item] * x[item - 1]
        return total

    @classmethod
    def generate(cls, rng, n):
        return cls(n)

class Faulty(Pick):
    def initial(self, rng):
        return 1 / 0
"""


@pytest.fixture(scope="module")
def client():
    with local_cluster() as client:
        yield client


@pytest.fixture
def executor(client):
    client.wait_for_workers(2, timeout=60)
    yield client.get_executor()
    until(lambda: not any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()))


@pytest.fixture(scope="module")
def graphs():
    return hw.read("maxcut", "ba:n=60,m=4,count=3")


@pytest.fixture
def mine(client, tmp_path, monkeypatch):
    """Written after the workers have started, in a folder that they do not search."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "neighbour.py").write_text(HELPERS)
    (tmp_path / "mine.py").write_text(PROBLEM)
    yield tmp_path / "mine.py"
    sys.modules.pop("neighbour", None)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def table(comparison):
    return [{**run, "seconds": None} for run in comparison.to_dict()["runs"]], comparison.verdict


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main([*map(str, arguments)])
    return ended.value.code, *capsys.readouterr()


def test_the_cluster_listens_on_loopback_alone(client):
    import psutil

    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    listening = [
        link.laddr.ip for process in processes for link in process.net_connections() if link.status == "LISTEN"
    ]
    assert set(listening) == {"127.0.0.1"}


def test_the_table_is_that_of_one_machine_also_when_a_worker_is_killed_halfway(client, executor, graphs):
    def compare(**more):
        return table(hw.compare(graphs, ["anneal", "tabu"], evaluations=2000, runs=3, measure="value", **more))

    def kill(progress):
        if progress.done == 9:
            os.kill(victim, signal.SIGKILL)

    victim, here = min(client.run(os.getpid).values()), compare(workers=1)
    assert len(here[0]) == 18
    assert compare(executor=executor) == here
    assert compare(executor=executor, callback=kill, workers=6) == here
    client.wait_for_workers(2, timeout=60)
    assert victim not in client.run(os.getpid, on_error="ignore").values()


def test_a_search_that_loses_its_worker_is_done_again(executor, tmp_path):
    caller, fuse = os.getpid(), tmp_path / "fuse"

    def objective(x):
        if os.getpid() != caller and x.sum() > 25 and not fuse.exists():
            fuse.touch()
            os._exit(1)
        return x.sum() + x[:9].sum()

    def solve(executor):
        return hw.maximize(objective, hw.Binary(30), "anneal", evaluations=301, compiled=False, executor=executor)

    with ThreadPoolExecutor(2) as threads:
        here, there = solve(threads), solve(executor)
    assert fuse.exists()
    assert (there.x.tolist(), there.evaluations, there.stop) == (here.x.tolist(), 301, "evaluations")


def test_a_solve_that_loses_its_cluster_saves_the_best_reported_and_fails(
    client, executor, tmp_path, capsys, monkeypatch
):
    def lose_it(searches):
        listen(searches)
        if searches.reports:
            searches.remote.client.close()

    listen, problem = Searches._listen, ("maxcut", "ba:n=60,m=4")
    monkeypatch.setattr(Searches, "_listen", lose_it)
    flags = "--method", "anneal", "--evaluations", ENDLESS, "--cluster", client.scheduler.address, "--json"
    code, out, err = command(capsys, "solve", *problem, *flags, "--out", tmp_path / "best.json")
    assert (code, json.loads(out)["stop"], "searches were lost" in err) == (2, "error", True)
    assert command(capsys, "verify", *problem, tmp_path / "best.json")[0] == 0


def test_threads_and_processes_give_the_same_table(graphs):
    def compare(executor):
        return table(
            hw.compare(graphs, ["anneal", "tabu"], evaluations=2000, runs=1, measure="value", executor=executor)
        )

    with ThreadPoolExecutor(2) as threads, ProcessPoolExecutor(2, get_context("fork")) as processes:
        assert compare(None) == compare(threads) == compare(processes) == compare("processes")


@pytest.mark.parametrize("evaluations", [0, 2, 1001])
def test_searches_share_the_evaluations_exactly_and_do_not_depend_on_the_executor(executor, graphs, evaluations):
    results = [
        hw.solve(graphs[0], "anneal", evaluations=evaluations, workers=3, seed=2, executor=place)
        for place in ("threads", executor)
    ]
    assert [(result.evaluations, result.stop) for result in results] == [(evaluations, "evaluations")] * 2
    assert results[0].to_dict()["solution"] == results[1].to_dict()["solution"]


def test_searches_differ_and_the_first_is_the_solve_of_one_machine(graphs):
    def values(evaluations, **place):
        return np.array(
            [hw.solve(graphs[0], "anneal", evaluations=evaluations, seed=s, **place).value for s in range(4)]
        )

    one, many = values(200, workers=1), values(1600, workers=8, executor="threads")
    assert (many >= one).all() and (many > one).any()


@pytest.mark.parametrize("limit", [{"seconds": 1e6}, {"evaluations": ENDLESS}])
def test_the_first_search_to_arrive_ends_the_others(executor, limit, tmp_path):
    class Needle:
        """The target is reached only by starting there, which the first search to ask does."""

        sense = "max"

        def space(self):
            return hw.Binary(60)

        def objective(self, x):
            return float(x.all())

        def initial(self, rng):
            try:
                (tmp_path / "taken").touch(exist_ok=False)
            except FileExistsError:
                return np.zeros(60, int)
            return np.ones(60, int)

    result = hw.solve(Needle(), "climb", target=1, executor=executor, compiled=False, **limit)
    assert (result.stop, result.value) == ("target", 1)


def test_a_proof_and_a_bound_come_back(executor):
    (small,), (large,) = hw.read("knapsack", "uniform:n=12"), hw.read("knapsack", "correlated:n=60")
    proved = hw.solve(small, "exact", seconds=1e6, executor=executor, compiled=False)
    best = max(small.objective(x) for x in small.space().each() if not np.any(small.violation(x)))
    assert (proved.stop, proved.status, proved.value, proved.bound) == ("proof", "optimal", best, best)
    cut = hw.solve(large, "exact", evaluations=20, executor=executor, compiled=False)
    assert cut.value <= cut.bound == hw.solve(large, "exact", evaluations=10, workers=1, compiled=False).bound


@pytest.mark.parametrize("place", ["threads", "processes", "dask"])
def test_ctrl_c_gives_the_best_known_and_frees_the_workers(executor, graphs, place):
    def interrupt(progress):
        if progress.value is not None and not seen:
            seen.append(progress.value)
            signal.raise_signal(signal.SIGINT)

    seen = []
    place = executor if place == "dask" else place
    result = hw.solve(graphs[0], "anneal", evaluations=ENDLESS, workers=2, executor=place, callback=interrupt)
    assert (result.stop, result.value) == ("interrupt", graphs[0].objective(result.x))
    assert result.value >= seen[0]


def test_searches_that_wait_for_a_worker_do_not_stretch_the_time_limit():
    def objective(x):
        begun.add(tuple(x))
        time.sleep(0.05)
        return x.sum()

    begun = set()
    with ThreadPoolExecutor(1) as thread:
        limits = {"seconds": 0.05, "workers": 500, "executor": thread, "compiled": False}
        result = hw.maximize(objective, hw.Binary(60), "random", **limits)
    assert result.stop == "seconds"
    assert 0 < len(begun) < 100


def test_a_class_from_a_file_reaches_the_workers_with_its_neighbours(client, executor, mine, capsys):
    arguments = [f"{mine}:Pick", "any:n=20-30,count=2", "--method", "random", "--evaluations", 40, "--json"]
    cluster = ["--cluster", client.scheduler.address]
    here, there = (command(capsys, "compare", *arguments, "--method", "random", *place) for place in ([], cluster))
    values = [[run["value"] for run in json.loads(out)["runs"]] for _, out, _ in (here, there)]
    assert (there[0], values[0]) == (0, values[1])
    code, out, _ = command(capsys, "solve", *arguments, *cluster)
    found = [(result["details"]["searches"], result["compiled"]) for result in map(json.loads, out.splitlines())]
    assert (code, found) == (0, [(2, True)] * 2)


def test_an_error_on_a_worker_names_the_users_line(executor, mine):
    faulty = problem_class(f"{mine}:Faulty")(5)
    with pytest.raises(hw.InputError, match=r"ZeroDivisionError at .*mine.py:33"):
        hw.solve(faulty, "anneal", evaluations=9, executor=executor, compiled=False)
    with pytest.raises(ObjectiveError, match="NaN") as caught:
        limits = {"evaluations": 2000, "executor": executor, "compiled": False}
        hw.maximize(lambda x: np.nan if x.sum() > 18 else x.sum(), hw.Binary(20), "climb", **limits)
    assert (caught.value.x.sum(), caught.value.result.stop) == (19, "error")


def test_what_cannot_be_sent_is_named(executor):
    with socket.socket() as held, pytest.raises(hw.InputError, match=r"cannot be sent to a worker.*socket"):
        hw.maximize(lambda x: held.fileno(), hw.Binary(9), "anneal", executor=executor)


@pytest.mark.parametrize(
    ("low", "high", "size"), [(0, 255, 1), (-1, 127, 1), (-9, 2**20, 4), (0, 2**31, 4), (-1, 2**62, 8)]
)
def test_whole_numbers_travel_narrow_and_arrive_as_they_were(low, high, size):
    array = np.asfortranarray(np.resize([low, high, 1], (100, 100)))
    array.flags.writeable = False
    content = Packer.pack([array, array])
    one, other = pickle.loads(content)
    assert len(content) < size * array.size + 1000
    assert (one is other, one.dtype, one.flags.f_contiguous, one.flags.writeable) == (True, array.dtype, True, False)
    assert np.array_equal(one, array)


def test_a_large_problem_is_sent_again_only_to_a_worker_that_lacks_it():
    class Large:
        data = np.arange(ALWAYS_SENT, dtype=float)

        def space(self): ...

        def objective(self, x): ...

    def sent_after_calls(remote):
        sums = [remote.submit(lambda problem: problem.data.sum(), problem).result() for _ in range(3)]
        assert sums == [problem.data.sum()] * 3
        return remote.problems[id(problem)].sent

    with ProcessPoolExecutor(1, get_context("fork")) as process:
        problem, first, other = Large(), Remote(process), Remote(process)
        process.submit(int).result()  # forks now, with nothing to inherit
        assert [sent_after_calls(remote) for remote in (first, other, first)] == [1, 1, 2]


def test_auto_sends_slow_calls_one_by_one_and_cheap_ones_as_whole_searches(executor):
    def solve(objective, **limits):
        return hw.maximize(objective, hw.Binary(40), executor=executor, compiled=False, **limits)

    caller = os.getpid()
    slow = solve(lambda x: time.sleep(0.06) or x.sum() / (os.getpid() != caller), seconds=1e6, target=24)
    assert (slow.stop, "searches" in slow.details) == ("target", False)
    assert solve(lambda x: x.sum(), seconds=1e6, target=24).details["searches"] == 2


def test_evolution_learns_the_same_weights_on_a_cluster(client, executor, tmp_path, capsys):
    arguments = ["train", "maxcut", "ba:n=12,m=2,count=5", "--method", "ga", "--learn", "steps", "--evaluations", 3000]
    places = {"here": ["--workers", 1], "there": ["--cluster", client.scheduler.address]}
    for name, place in places.items():
        assert command(capsys, *arguments, "--out", tmp_path / name, *place)[0] == 0
    here, there = (hw.load(tmp_path / name) for name in places)
    np.testing.assert_equal(there.checkpoint, here.checkpoint)
    assert there.training["evaluations"] == here.training["evaluations"] > 0


def test_evolution_takes_a_class_that_pickle_would_refuse():
    class Local(type(hw.read("maxcut", "ba:n=5,m=2")[0])):
        check_indices = False

    def train(executor):
        return hw.train(hw.read(Local, "ba:n=12,m=2,count=3"), "steps", "es", evaluations=900, executor=executor)

    with ProcessPoolExecutor(2, get_context("fork")) as processes:
        np.testing.assert_equal(train(None).checkpoint, train(processes).checkpoint)


@pytest.mark.parametrize("address", ["", "nowhere", "tcp://:8786", "127.0.0.1:port"])
def test_what_is_no_address_is_refused(address, capsys):
    code, _, err = command(capsys, "solve", "hp", "HPPH", f"--cluster={address}")
    assert (code, "such as tcp://HOST:8786" in err) == (2, True)


def test_an_address_with_no_scheduler_is_an_error(capsys, monkeypatch):
    monkeypatch.setattr(attaching, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = "127.0.0.1:{1}".format(*unheard.getsockname())
        code, _, err = command(capsys, "solve", "hp", "HPPH", "--cluster", address)
    assert (code, f"cannot reach a Dask scheduler at {address}" in err) == (2, True)
