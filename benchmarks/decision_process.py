"""Small random decision processes, and their exact values by value iteration."""

from dataclasses import dataclass

import numpy as np

from hillwise import rl

GAMMA = 0.9


@dataclass(kw_only=True)
class DecisionProcess(rl.Environment):
    """Each action leads to one of two states by the toss of a coin. The last state is final."""

    successors: np.ndarray
    """(states, actions, 2)"""
    rewards: np.ndarray
    mask: np.ndarray
    place: int = 0

    @classmethod
    def random(cls, seed, stochastic=False, states=8, actions=3):
        rng = np.random.default_rng(seed)
        successors = rng.integers(states, size=(states, actions, 2))[:, :, [0, int(stochastic)]].copy()
        mask = (rng.random((states, actions)) < 0.7) | (np.arange(actions) == 1)
        return cls(actions=actions, horizon=20, successors=successors, rewards=rng.normal(size=mask.shape), mask=mask)

    def reset(self, rng):
        self.place = rng.below(len(self.rewards) - 1)

    def state(self):
        return self.place

    def allowed(self, action):
        return self.mask[self.place, action]

    def step(self, action, rng):
        reward = self.rewards[self.place, action]
        self.place = self.successors[self.place, action, rng.below(2)]
        return reward

    def over(self):
        return self.place == len(self.rewards) - 1

    def exact_values(self, optimal=True):
        """Of the best policy, or else of the one that acts at random."""
        values = np.zeros(len(self.rewards))
        for _ in range(400):
            by_action = np.ma.array(self.rewards + GAMMA * values[self.successors].mean(axis=2), mask=~self.mask)
            values[:-1] = (by_action.max(axis=1) if optimal else by_action.mean(axis=1))[:-1]
        return by_action[:-1]

    def learning_error(self, rule="q", episodes=3000, **options):
        """The largest distance from the exact values, after learning from random actions."""
        agent = rl.Agent(rule, gamma=GAMMA, exploration=rl.EpsilonGreedy(1), **options)
        rl.Simulation(agent, self).run(episodes)
        exact = self.exact_values(optimal=rule == "q")
        return float(abs(exact - np.array([agent.table[state] for state in range(len(exact))])).max())
