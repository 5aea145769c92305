"""The update rules against value iteration and sums worked by hand, and the parts that users swap."""

import math
from dataclasses import dataclass

import numpy as np
import pytest

import hillwise as hw
from benchmarks.decision_process import DecisionProcess
from hillwise import rl


@dataclass(kw_only=True)
class Script(rl.Environment):
    """Goes through the given states with the given rewards, whatever the action."""

    path: tuple
    pay: tuple
    at: int = 0

    def reset(self, rng):
        self.at = 0

    def state(self):
        return self.path[self.at]

    def step(self, action, rng):
        self.at += 1
        return self.pay[self.at - 1]

    def over(self):
        return self.at == len(self.pay)


def learned(agent, path, pay, episodes=1, **more):
    rl.Simulation(agent, Script(actions=1, path=path, pay=pay, **more), compiled=False).run(episodes)
    return [agent.table[state][0] for state in dict.fromkeys(path[:-1])]


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_q_learning_converges_to_value_iteration(seed, backward):
    assert DecisionProcess.random(seed).learning_error(backward=backward) < 1e-6


@pytest.mark.parametrize(
    ("rule", "options"),
    [
        ("q", {"backward": False}),
        ("sarsa", {"backward": False}),
        ("sarsa-lambda", {"traces": "accumulating"}),
        ("sarsa-lambda", {"backward": True}),
    ],
)
def test_values_converge_where_steps_are_random(rule, options):
    """SARSA learns the values of the random policy that it follows, and those are far from the optimal ones."""
    process = DecisionProcess.random(1, stochastic=True)
    assert abs(process.exact_values() - process.exact_values(optimal=False)).max() > 1
    assert process.learning_error(rule, 200_000, alpha=0.0005, **options) < 0.15


@pytest.mark.parametrize("options", [{"traces": "replacing"}, {"traces": "accumulating"}, {"backward": True}])
def test_lambda_zero_is_sarsa_step_for_step(options):
    agents = rl.Agent("sarsa", backward="backward" in options), rl.Agent("sarsa-lambda", decay=0, **options)
    simulations = [rl.Simulation(agent, DecisionProcess.random(2, stochastic=True)) for agent in agents]
    for _ in range(500):
        one, other = (simulation.run(steps=1).agent.table.values for simulation in simulations)
        assert np.array_equal(one, other)
    assert one.any()


def test_updates_worked_by_hand():
    def values(rule, **options):
        return learned(rl.Agent(rule, alpha=0.5, gamma=0.5, decay=0.5, initial=0, **options), (1, 2, 3, 4), (0, 0, 8))

    assert values("q", backward=False) == [0, 0, 4]
    assert values("q", backward=True) == [0.25, 1, 4]
    assert values("sarsa-lambda", traces="replacing") == [0.25, 1, 4]
    # The lambda-returns are 8, then 0.5 (4 + 8) / 2 = 3, then 0.5 (1.5 + 3) / 2 = 1.125.
    assert values("sarsa-lambda") == [0.5625, 1.5, 4]


@pytest.mark.parametrize(("traces", "value"), [("replacing", 4), ("accumulating", 7)])
def test_traces_differ_when_a_pair_comes_again(traces, value):
    agent = rl.Agent("sarsa-lambda", alpha=0.5, decay=0.5, traces=traces)
    assert learned(agent, (1, 1, 1, 2), (0, 0, 8)) == [value]


def test_an_episode_that_is_cut_off_keeps_the_value_of_its_last_state():
    agent = rl.Agent("q", alpha=1, initial=5)
    assert learned(agent, (1, 2, 3), (1, 1), horizon=1) == [6, 5]


def test_results_do_not_depend_on_slices_or_compilation():
    def table(slices, compiled):
        agent = rl.Agent("sarsa-lambda", traces="replacing")
        simulation = rl.Simulation(agent, DecisionProcess.random(3, stochastic=True), compiled=compiled)
        for steps in slices:
            simulation.run(steps=steps)
        return agent.table.values.tolist(), simulation.curve

    assert table([2000], True) == table([1, 7, 992, 1000], True) == table([2000], False)


def test_softmax_and_epsilon_greedy_choose_with_the_stated_chances():
    def shares(rule, level):
        rng = rl.Random(12345)
        choices = [rule.choose(np.array([0, math.log(3), math.log(3), 9.0]), 3, level, rng) for _ in range(6000)]
        return np.bincount(choices) / len(choices)

    assert shares(rl.Softmax(1), 1.0) == pytest.approx([1 / 7, 3 / 7, 3 / 7], abs=0.02)
    assert shares(rl.Softmax(0), 0.0) == pytest.approx([0, 0.5, 0.5], abs=0.02)
    assert shares(rl.EpsilonGreedy(0.3), 0.3) == pytest.approx([0.1, 0.45, 0.45], abs=0.02)
    assert [rl.Schedule(1, 0.2, half_life=10).at(episode) for episode in (0, 10, 20)] == pytest.approx([1, 0.6, 0.4])


class ExpectedSarsa(rl.Agent):
    def outlook(self, t):
        total = 0.0
        for at in range(self.counts[t]):
            total += self.table.values[self.rows[t], self.choices[t, at]]
        return total / self.counts[t]


class AnyAction(rl.Exploration):
    def choose(self, values, count, level, rng):
        return rng.below(count)


def test_an_agent_and_a_rule_of_ones_own_are_compiled():
    process, agent = DecisionProcess.random(4), ExpectedSarsa("sarsa", gamma=0.9, exploration=AnyAction(0))
    assert rl.Simulation(agent, process).run(3000).bound.compiled
    assert abs(process.exact_values(optimal=False) - np.array([agent.table[state] for state in range(7)])).max() < 1e-6


def test_a_full_table_forgets_rare_states_and_keeps_the_common_ones():
    @dataclass(kw_only=True)
    class Endless(Script):
        def state(self):
            return self.path[self.at] if self.at else 0

        def reset(self, rng):
            self.at, self.path = 0, (0, 1 + rng.bits(), 0)

    agent = rl.Agent(alpha=0.01, initial=0, memory=0.004)
    rl.Simulation(agent, Endless(actions=1, horizon=2, path=(), pay=(1, 0)), compiled=False).run(1000)
    table = agent.table
    assert sum(array.nbytes for array in (table.states, table.values, table.visits, table.slots)) <= 0.004 * 2**20
    assert table[0][0] == pytest.approx(1 - 0.99**1000)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "sarsa-lamda"}, "did you mean 'sarsa-lambda'"),
        ({"alpha": 2}, "alpha must be a number from 0 to 1, got 2"),
        ({"traces": "replacing"}, "traces are for sarsa-lambda"),
        ({"memory": 0.001}, "need a memory of at least"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(hw.InputError, match=message):
        rl.Simulation(rl.Agent(**options), DecisionProcess.random(0), compiled=False)


def test_a_reward_that_is_no_number_is_refused():
    with pytest.raises(ValueError, match="must be finite"):
        learned(rl.Agent(), (1, 2), (math.nan,))
