"""Problems as environments, tables as models, and the paper's experiment."""

import itertools
import json

import numpy as np
import pytest
from oracle import optimum

import hillwise as hw
from hillwise import rl
from hillwise.experiments import plots
from hillwise.experiments.reproduce import czibula

(CHAIN,) = hw.read("hp", "2d20")


def test_the_papers_model_has_85_states_and_its_rewards():
    problem, rng, states = hw.HP("HHPH"), rl.Random(1), {1}
    environment = rl.StepEnvironment.of(problem, states=czibula.Numbered(), reward=rl.FinalReward(), masked=False)
    for x in map(np.array, itertools.product(range(4), repeat=3)):
        environment.reset(rng)
        rewards, path = zip(
            *((environment.step(action, rng), environment.state()) for action in x.tolist()), strict=True
        )
        assert environment.over()
        assert rewards[-1] == (0.01 if problem.violation(x) else -problem.objective(x))
        assert problem.label(x) != "LUR" or (path, rewards) == ((2, 7, 28), (0.1, 0.1, 1))
        states.update(path)
    assert states == set(range(1, 86))


def test_the_papers_experiment_and_its_preset_learn_the_best_fold():
    assert czibula.experiment(5000, np.random.default_rng(0), compiled=False).value == -1
    result = hw.solve(hw.HP("HHPH"), "q", preset="paper", evaluations=15_000, workers=1, compiled=False)
    assert (result.value, result.details["greedy_value"], result.details["states"]) == (-1, -1, 1 + 4 + 16)


def test_the_greedy_policy_becomes_optimal():
    problem = hw.HP("HPHPPHHPH")
    agent = rl.Agent(alpha=1, exploration=rl.EpsilonGreedy(0.5))
    simulation = rl.Simulation(agent, rl.StepEnvironment.of(problem)).run(20_000)
    episode = simulation.greedy()
    assert episode.value == -episode.total == problem.objective(np.array(episode.actions)) == optimum(problem)
    assert simulation.environment.best_seen()[1] == episode.value


@pytest.mark.parametrize(("problem", "source"), [("hp", "2d36"), ("tsp", "uniform:n=40"), ("trap", "blocks:n=40,k=4")])
def test_learning_beats_a_frozen_table(problem, source):
    (instance,) = hw.read(problem, source)
    learned, frozen = (
        sum(hw.solve(instance, "q", evaluations=500_000, workers=1, seed=seed, frozen=off).value for seed in range(5))
        for off in (False, True)
    )
    assert learned > frozen if instance.sense == "max" else learned < frozen


def test_pull_moves_fold_the_48_mer():
    result = hw.solve(*hw.read("hp", "2d48"), "q", learn="moves", evaluations=10**7, target=-23, workers=1)
    assert (result.value, result.stop, result.compiled) == (-23, "target", True)


@pytest.mark.parametrize("method", ["q", "sarsa", "sarsa-lambda"])
@pytest.mark.parametrize("learn", ["steps", "moves"])
def test_limits_are_exact_and_compilation_changes_nothing(method, learn):
    options = {"evaluations": 4321, "workers": 1, "learn": learn, "memory": 0.05 if learn == "moves" else 0.01}
    fast, slow = (hw.solve(CHAIN, method, compiled=mode, **options) for mode in (True, False))
    assert fast.evaluations == slow.evaluations == 4321
    assert (fast.solution, fast.details) == (slow.solution, slow.details)
    json.dumps(fast.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    "space", [hw.Binary(0), hw.Binary(5), hw.Permutation(1), hw.Permutation(4), hw.Integers([3, 4])]
)
def test_derived_moves_are_an_environment_too(space):
    def objective(x):
        return int(x @ np.arange(1, len(x) + 1))

    result = hw.maximize(objective, space, "q", learn="moves", evaluations=3000, compiled=False)
    assert result.value == hw.maximize(objective, space, "exact", compiled=False).value


def test_moves_find_their_way_to_a_feasible_solution():
    options = {"learn": "moves", "evaluations": 20_000, "compiled": False}
    assert (
        hw.maximize(lambda x: x.sum(), hw.Binary(12), "q", violation=lambda x: max(0, x.sum() - 2), **options).value
        == 2
    )


@pytest.mark.parametrize("learn", ["steps", "moves"])
def test_a_saved_table_gives_its_policy_to_its_own_instance_alone(tmp_path, learn):
    hw.train(CHAIN, learn, "q", evaluations=300_000, out=tmp_path / "table")
    model = hw.load(tmp_path / "table")
    followed = hw.solve(CHAIN, model=model, evaluations=5000, workers=1, seed=9)
    fresh = hw.solve(CHAIN, model=model.untrained(), evaluations=5000, workers=1, seed=9)
    first, untrained = (result.details["curve"]["value"][0] for result in (followed, fresh))
    assert model.training["validation"] == f"greedy policy {first:g}"
    bare = hw.solve(CHAIN, "q", model=model, episodes=0, workers=1)
    assert (bare.value, bare.stop) == (first, "finished")
    assert first < untrained if learn == "steps" else first <= untrained
    with pytest.raises(hw.InputError, match="belongs to its instance"):
        hw.solve(hw.HP("HPHPHH"), model=model)
    with pytest.raises(hw.InputError, match="belongs to its instance"):
        hw.train(hw.HP("HPHPHH"), resume=model, evaluations=10)
    with pytest.raises(hw.InputError, match="the table is for"):
        hw.solve(CHAIN, "q", model=model, states=2)


def test_a_limit_on_episodes_ends_with_the_greedy_policy():
    details = hw.solve(CHAIN, "q", episodes=61, evaluations=10**6, workers=1).details
    assert details["episodes"] == details["curve"]["episodes"][-1] == 61


def test_resumed_training_equals_unbroken_training():
    half = hw.train(CHAIN, method="sarsa", evaluations=20_000)
    resumed = hw.train(CHAIN, resume=half, evaluations=20_000)
    whole = hw.train(CHAIN, method="sarsa", evaluations=resumed.training["evaluations"])
    assert all(np.array_equal(array, resumed.checkpoint[name]) for name, array in whole.checkpoint.items())


def test_compare_adds_the_controls_of_a_table():
    model = hw.train(CHAIN, method="q", evaluations=50_000)
    assert "model untrained" in str(hw.compare([CHAIN], [model], evaluations=100, runs=2, workers=1))


def test_plots_show_the_curve_or_else_the_best_value(tmp_path):
    from matplotlib.figure import Figure

    learner, sampler = (hw.solve(CHAIN, method, evaluations=20_000, workers=1) for method in ("q", "random"))
    assert plots.plot(learner, Figure().subplots()).lines[1].get_ydata().tolist() == learner.details["curve"]["greedy"]
    assert plots.plot(sampler, Figure().subplots()).lines[0].get_ydata()[-1] == sampler.value
    plots.save_plot(learner, tmp_path / "curve.png")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(hw.InputError, match="format of a plot"):
        plots.save_plot(learner, tmp_path / "curve.pgn")
