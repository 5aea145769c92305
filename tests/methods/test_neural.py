"""Neural policies: they learn, decode in every way, resume exactly, and keep their tensors on one device."""

import dataclasses
import itertools
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from oracle import optimum
from users import Assignment

import hillwise as hw
from examples.auction import Auction
from hillwise.core.task import Task
from hillwise.learning.trainer import Course, Cut
from hillwise.methods.neural.device import Device
from hillwise.methods.neural.inputs import scene_of, steps_of
from hillwise.methods.neural.network import Network
from hillwise.methods.neural.options import NETWORKS
from hillwise.methods.policy.arena import Arena, logits

ONE = {"workers": 1, "device": "cpu"}
SAMPLES = Path(__file__).parent


def values(model, instances, method="greedy", **options):
    results = (hw.solve(one, method, model=model, evaluations=10**7, workers=1, **options) for one in instances)
    return np.array([result.value for result in results], float)


@cache
def tour_model(network="mlp"):
    tours = hw.read("tsp", "uniform:n=8-12,count=60")
    evaluations = 100_000 if network == "mlp" else 5000
    return hw.train(tours, method="actor-critic", baseline="shared", network=network, evaluations=evaluations, **ONE)


@pytest.mark.parametrize(
    ("method", "network"), [("ppo", "mlp"), ("ppo", "pointer"), *(("actor-critic", n) for n in NETWORKS)]
)
def test_sorting_is_learned_from_raw_values(method, network):
    arrays, unseen = (hw.read("sort", f"random:n=2-6,below=100,count=40,seed={seed}") for seed in (0, 1))
    model = hw.train(arrays, method=method, network=network, evaluations=12_000, batch=8, episodes=8, **ONE)
    assert model.features == ["progress", "data 1"]
    assert (values(model, unseen) == 0).mean() >= 0.9
    assert (values(model.untrained(), unseen[:20]) == 0).mean() < 0.5


@pytest.mark.parametrize("network", ["pointer", "attention"])
def test_a_reader_learns_with_no_features_at_all(network):
    arrays, unseen = (hw.read("sort", f"random:n=4,below=100,count=40,seed={seed}") for seed in (0, 1))
    options = {"network": network, "features": False, "units": 32, "rate": 3e-3, "batch": 8, "episodes": 8}
    model = hw.train(arrays, method="ppo", baseline="shared", evaluations=10_000, **options, **ONE)
    assert model.features == []
    assert values(model, unseen).mean() < values(model.untrained(), unseen).mean() / 3


def test_a_tour_policy_starts_as_the_hand_rule_and_beats_it_on_larger_tours():
    tours, model = hw.read("tsp", "uniform:n=25,count=20,seed=1"), tour_model()
    nearest = []
    for tour in tours:
        x = [0]
        while len(x) < tour.n:
            x.append(min(set(range(tour.n)) - set(x), key=lambda city: tour.distances.table[x[-1], city]))
        nearest.append(tour.objective(np.array(x)))
    assert values(model.untrained(), tours) == pytest.approx(nearest)
    assert values(model, tours).mean() < 0.99 * np.mean(nearest)


def test_scaling_and_moving_an_instance_changes_nothing():
    points = np.random.default_rng(0).random((15, 2))
    for network in ("mlp", "attention"):
        near, far = (
            hw.solve(hw.TSP(points=p), "greedy", model=tour_model(network)) for p in (points, 512 * points + 7)
        )
        assert near.solution == far.solution


@pytest.mark.parametrize("network", NETWORKS)
def test_a_beam_of_one_is_greedy_and_a_beam_that_holds_all_is_optimal(network):
    tours, model = hw.read("tsp", "uniform:n=6,count=3,seed=2"), tour_model(network)
    for tour in [*tours, *hw.read("tsp", "uniform:n=15")]:
        assert hw.solve(tour, "beam", model=model, width=1).solution == hw.solve(tour, "greedy", model=model).solution
    assert values(model, tours, "beam") == pytest.approx([optimum(tour) for tour in tours])


def test_more_starts_and_local_search_only_help():
    tours, model = hw.read("tsp", "uniform:n=20,count=8,seed=2"), tour_model()
    one, five, every = (values(model, tours, starts=starts) for starts in (1, 5, 1000))
    assert (every <= five + 1e-9).all() and (five <= one + 1e-9).all() and every.mean() < one.mean()
    result = hw.solve(tours[0], "greedy", model=model, then="climb", evaluations=2000)
    assert {"greedy", "climb"} <= hw.solve(tours[0], model=model, evaluations=200).details["ran"].keys()
    assert result.details["built"] == pytest.approx(one[0])
    assert (result.value, result.evaluations) == (pytest.approx(hw.solve(tours[0], "exact").value), 2000)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(("points", "best"), [([(0, 0), (0, 0), (6, 0), (6, 8)], 24), ([(1, 1)] * 4, 0), ([(1, 1)], 0)])
def test_coincident_cities_give_real_tours(points, best, network):
    tour = hw.TSP(points=points)
    for result in (
        hw.solve(tour, "random", model=tour_model(network), evaluations=3000),
        hw.solve(tour, "ppo", network=network, evaluations=3000),
    ):
        assert (sorted(result.x), result.value) == (list(range(len(points))), best)


@pytest.mark.parametrize("network", NETWORKS)
def test_other_instances_in_a_batch_change_no_score(network):
    model, tasks = tour_model(network), [Task(*hw.read("tsp", f"uniform:n={n}")) for n in (6, 13)]
    learner, seen = hw.ActorCritic.of(model), []
    for size in (1, 2):
        arena, policy = Arena(learner.view(), tasks[:size], size, 1), learner.policy(model.weights, tasks[0])
        arena.seat(range(size))
        arena.begin(None)
        policy.begin(arena)
        for _ in range(2):
            scores = logits(policy, arena)
            arena.board.choices[:] = 0
            arena.advance()
        seen.append(scores[0, :5])
    assert seen[0] == pytest.approx(seen[1], abs=1e-4)


@pytest.mark.parametrize(
    ("problem", "family", "learn", "evaluations"),
    [
        ("maxcut", "er:n=20,p=0.3", "moves", 600_000),
        ("hp", "random:n=14", "steps", 200_000),
        (Assignment, "random:n=5", "steps", 40_000),
        (Auction, "random:bids=16,goods=10", "steps", 80_000),
    ],
)
def test_a_policy_beats_its_untrained_self_on_unseen_instances(problem, family, learn, evaluations):
    seen, unseen = (hw.read(problem, f"{family},count=60,seed={seed}") for seed in (0, 1))
    model = hw.train(seen, learn, "ppo", baseline="shared", evaluations=evaluations, **ONE)
    lead = np.nanmean(values(model, unseen) - values(model.untrained(), unseen))
    assert lead > 0 if seen[0].sense == "max" else lead < 0


@pytest.mark.parametrize(
    "options", [{"method": "ppo", "network": "pointer"}, {"method": "actor-critic", "learn": "moves"}]
)
def test_resuming_from_a_file_goes_on_exactly(options, tmp_path):
    tours, out = hw.read("tsp", "uniform:n=6-9,count=20"), tmp_path / "model.safetensors"
    options = options | {"batch": 4, "episodes": 2, "evaluations": 1, **ONE}
    hw.train(tours, out=out, **options)
    first = hw.load(out).training["evaluations"]
    resumed = hw.train(tours, out=out, resume=True, evaluations=1, workers=1)
    straight = hw.train(tours, **options | {"evaluations": first + 1})
    assert resumed.checkpoint["counts"][0] == 2
    assert resumed.checkpoint.keys() == straight.checkpoint.keys()
    assert all(np.array_equal(array, straight.checkpoint[name]) for name, array in resumed.checkpoint.items())


@pytest.mark.parametrize("network", ["mlp", "pointer", "attention"])
def test_a_network_keeps_its_tensors_on_another_device(network):
    """The meta device holds no numbers, but refuses to mix with the CPU as a GPU does, and takes the same branches."""
    learner, task, place = hw.PPO(network=network), Task(*hw.read("sort", "random:n=5")), torch.device("meta")
    arena = Arena(learner.view(), [task], 1, 2)
    arena.seat([0])
    arena.begin(None)
    model = Network.of(learner, learner.view(), task).to(place)
    code, steps = model.reader.encode(scene_of(arena, False, place)), steps_of(arena).map(lambda t: t.to(place))
    scores, values, _ = model(code, steps, model.reader.start(code, 2), valued=True)
    (scores.sum() + values.sum()).backward()
    assert (scores.device, scores.shape, values.shape) == (place, (1, 2, 1, 5), (1, 2, 1))


def test_the_scores_that_a_gpu_computes_are_those_of_a_cpu(monkeypatch):
    tours = hw.read("tsp", "uniform:n=15,count=3")
    expected = values(tour_model(), tours)
    monkeypatch.setattr("hillwise.methods.neural.network.PACKED_ON", None)
    assert values(tour_model(), tours) == pytest.approx(expected)


def test_mixed_precision_trains(monkeypatch):
    """The casts are those of a GPU, but a CPU does them."""
    monkeypatch.setattr("hillwise.methods.neural.network.PACKED_ON", None)
    monkeypatch.setattr(Device, "of", lambda options, threads: Device(torch.device("cpu"), threads, half=True))
    arrays = hw.read("sort", "random:n=4,count=10")
    model = hw.train(arrays, method="ppo", network="attention", units=16, batch=2, evaluations=200, workers=1)
    assert model.checkpoint["counts"][1] > 0
    assert all(array.dtype == np.float32 and np.isfinite(array).all() for array in model.weights.values())


def test_a_model_from_a_gpu_runs_on_a_cpu():
    model, (tour,) = tour_model(), hw.read("tsp", "uniform:n=9")
    options = model.training["options"] | {"device": "cuda"}
    moved = dataclasses.replace(model, training=model.training | {"options": options})
    for method in ("greedy", "actor-critic"):
        found, expected = (hw.solve(tour, method, model=m, evaluations=100).solution for m in (moved, model))
        assert found == expected


@pytest.mark.parametrize("kind", ["policy", "checkpoint"])
def test_the_saved_samples_still_sort(kind):
    model, unseen = hw.load(SAMPLES / f"neural-{kind}-1.safetensors"), hw.read("sort", "random:n=9,count=5,seed=1")
    assert (values(model, unseen) == 0).all() and values(model.untrained(), unseen).all()


def test_the_saved_checkpoint_still_resumes():
    model, arrays = hw.load(SAMPLES / "neural-checkpoint-1.safetensors"), hw.read("sort", "random:n=5,count=10")
    resumed = hw.train(arrays, resume=model, evaluations=1, **ONE)
    assert (resumed.checkpoint["counts"] - model.checkpoint["counts"]).tolist() == [1, 4]
    assert resumed.checkpoint["adam 1/step"] == model.checkpoint["adam 1/step"] + 4


@pytest.mark.parametrize("trainer", [hw.PPO(), hw.ActorCritic(network="graph"), hw.DQN(), hw.DQN(features=False)])
def test_saved_options_leave_open_only_what_depends_on_the_instances_or_the_machine(trainer):
    model = hw.train(hw.Sort([2, 1]), method=trainer, evaluations=0, workers=1)
    unset = {name for name, value in model.training["options"].items() if value is None}
    assert unset - {"width", "validation_width"} == {"batch", "episodes", "device"}


@pytest.mark.parametrize("trainer", [hw.PPO(batch=2), hw.DQN(batch=2, updates=3)])
@pytest.mark.parametrize("rounds", [0, 1])
def test_a_round_that_is_cut_short_in_an_update_is_taken_back(trainer, rounds, monkeypatch):
    monkeypatch.setattr("hillwise.methods.neural.training.HEAVY", 0)
    tasks, looks, last = [Task(one) for one in hw.read("sort", "random:n=5,count=4")], itertools.count(), 10**9

    def over():
        return cut.updates > last and next(looks) > 10

    cut, whole = (trainer.begin(Course("steps", tasks, tasks, 0, 1, None, over)) for _ in range(2))
    for training in (cut, whole) * rounds:
        training.advance(0)
    last = cut.updates
    with pytest.raises(Cut):
        cut.advance(0)
    last, saved = 10**9, cut.checkpoint()
    cut = trainer.begin(cut.course)
    cut.restore(saved)
    for training in (cut, whole):
        training.advance(0)
    np.testing.assert_equal(cut.weights(), whole.weights())


def test_stepping_in_pieces_or_on_threads_changes_nothing(monkeypatch):
    (tour,), arrays = hw.read("tsp", "uniform:n=15"), hw.read("sort", "random:n=5,count=10")

    def outcomes():
        results = [hw.solve(tour, method, model=tour_model(), evaluations=3000) for method in ("random", "beam")]
        model = hw.train(arrays, method="ppo", batch=8, episodes=2, evaluations=100, workers=2, device="cpu")
        return [(result.solution, result.evaluations) for result in results], model.checkpoint

    expected = outcomes()
    monkeypatch.setattr("hillwise.methods.policy.arena.PIECE", 45)
    monkeypatch.setattr("hillwise.methods.policy.arena.WORTH_A_THREAD", 1)
    np.testing.assert_equal(outcomes(), expected)


def test_what_is_too_large_is_refused():
    with pytest.raises(hw.InputError, match="at most 5,000 steps, got 5,001"):
        hw.solve(hw.Sort(range(5001)), "dqn")
    with pytest.raises(hw.InputError, match=r"needs about [\d,.]+ GB, and may take 2\.0"):
        hw.train(hw.Sort(range(3000)), method="ppo", **ONE)
    with pytest.raises(hw.InputError, match="attention network reads at most 2,048 elements"):
        hw.solve(*hw.read("tsp", "uniform:n=2049"), "greedy", model=tour_model("attention"))


def test_what_is_missing_is_named(monkeypatch):
    arrays = hw.read("sort", "random:n=4,count=3")
    with pytest.raises(hw.InputError, match="finds no device cuda:99"):
        hw.train(arrays, method="ppo", device="cuda:99")
    with pytest.raises(hw.InputError, match="starts needs a model"):
        hw.solve(arrays[0], "greedy", starts=2)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(hw.InputError, match=r"pip install 'hillwise\[neural\]'"):
        hw.train(arrays, method="ppo")


def test_the_program_keeps_its_own_threads_and_random_numbers():
    torch.set_num_threads(2)
    state = torch.get_rng_state()
    hw.solve(hw.Sort([3, 1, 2]), "ppo", evaluations=2000)
    assert torch.get_num_threads() == 2 and torch.equal(state, torch.get_rng_state())
