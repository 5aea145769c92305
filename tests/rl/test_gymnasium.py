"""Gymnasium, both ways."""

import sys

import numpy as np
import pytest
from users import Jobs

import hillwise as hw
from hillwise import rl

gymnasium = pytest.importorskip("gymnasium")

SMALL = [
    ("hp", "HPHHPPHH"),
    ("maxcut", "er:n=10,p=0.5"),
    ("mis", "er:n=11,p=0.3"),
    ("knapsack", "correlated:n=10"),
    ("binpack", "uniform:n=9"),
    ("tsp", "uniform:n=7"),
    ("trap", "blocks:n=8,k=4"),
    (Jobs, "random:n=6"),
]


@pytest.mark.parametrize("learn", ["steps", "moves"])
@pytest.mark.parametrize(("problem", "source"), SMALL)
def test_exported_problems_pass_gymnasiums_own_check(problem, source, learn):
    from gymnasium.utils.env_checker import check_env

    (instance,) = hw.read(problem, source)
    env = rl.to_gymnasium(instance, learn)
    check_env(env, skip_render_check=True)
    (_, info), values = env.reset(seed=1), []
    env.action_space.seed(1)
    for _ in range(600):
        observation, _, over, cut, info = env.step(env.action_space.sample(info["action_mask"]))
        assert observation in env.observation_space
        values += [info["value"]] if "value" in info else []
        if over or cut:
            _, info = env.reset()
    solution, value = env.best_seen()
    assert hw.verify(instance, solution).value == value
    assert learn == "moves" or value == pytest.approx((max if instance.sense == "max" else min)(values))


def test_rewards_sum_to_the_objective_and_a_masked_action_is_a_dead_end():
    env = rl.to_gymnasium(hw.HP("HHPH"))
    env.reset()
    assert [env.step(action)[1:3] for action in (0, 2, 1)] == [(0, False), (0, False), (1, True)]
    env.reset()
    env.step(0)
    assert env.action_masks().tolist() == [True, False, True, False]
    assert env.step(1)[1:3] == (-1, True)


@pytest.mark.parametrize("backward", [False, True])
def test_q_learning_walks_along_the_cliff(backward):
    simulation = rl.Simulation(rl.Agent("q", backward=backward, initial=0), rl.from_gymnasium("CliffWalking-v1"))
    episode = simulation.run(400).greedy()
    assert (episode.total, episode.states) == (-13, [36, *range(24, 36), 47])


def test_sarsa_keeps_away_from_the_cliff():
    agent = rl.Agent("sarsa", alpha=0.2, backward=False)
    assert rl.Simulation(agent, rl.from_gymnasium("CliffWalking-v1")).run(600).greedy().total in (-15, -17)


def test_masks_and_states_of_several_numbers_come_through():
    exported = rl.to_gymnasium(hw.HP("HPHPPHH"))
    environment = rl.from_gymnasium(exported, state=lambda seen: np.round(100 * seen).astype(int))
    assert rl.Simulation(rl.Agent(alpha=1, exploration=rl.EpsilonGreedy(0.5)), environment).run(300).greedy().total == 2
    assert len(rl.Simulation(rl.Agent(), rl.from_gymnasium("Blackjack-v1")).run(300).agent.table) > 100


def test_what_a_table_cannot_hold_is_refused(monkeypatch):
    with pytest.raises(hw.InputError, match="discrete observations"):
        rl.from_gymnasium("CartPole-v1")
    with pytest.raises(hw.InputError, match="Discrete actions"):
        rl.from_gymnasium("Pendulum-v1")
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(hw.InputError, match=r"pip install 'hillwise\[gym\]'"):
        rl.to_gymnasium(hw.HP("HHPH"))
