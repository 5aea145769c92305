"""The learner: Q-learning (Watkins and Dayan 1992), SARSA and SARSA(lambda). It knows nothing of the problem."""

import math
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.random import Random
from hillwise.learning.table import SPARE, Table
from hillwise.methods.tabular.environment import Environment
from hillwise.methods.tabular.exploration import EpsilonGreedy, Exploration
from hillwise.methods.tabular.traces import EligibilityTraces

RULES = ("q", "sarsa", "sarsa-lambda")
TRACES = ("replacing", "accumulating")
MOST_VISITS = 2**30


@dataclass
class Agent(Kernel):
    """Chooses actions by a table of their values, and learns the table from rewards.

    agent = Agent("sarsa-lambda", alpha=0.1, decay=0.9, traces="replacing", exploration=Softmax(0.5))
    """

    rule: str = "q"
    """`q`, `sarsa` or `sarsa-lambda`."""
    _: KW_ONLY
    exploration: Exploration = field(default_factory=lambda: EpsilonGreedy(0.1))
    alpha: float = 0.5
    """The learning rate."""
    gamma: float = 1.0
    """The discount."""
    decay: float = 0.8
    """The lambda of `sarsa-lambda`."""
    backward: bool = True
    """Update after each episode, from its last step to its first, so that one episode carries a reward all the way.
    `sarsa-lambda` then learns lambda-returns, which is what traces add up to. Otherwise update after each step."""
    traces: str | None = None
    """`replacing` or `accumulating`, for `sarsa-lambda`. Traces update after each step, so they turn `backward` off."""
    initial: float | None = None
    """The value of an untried action, to which its hint is added. With None and backward updates, a state's first
    return sets the level of all its actions, so the scale of the rewards does not matter; otherwise None is 0."""
    frozen: bool = False
    """Act, but do not learn."""
    memory: float | None = None
    """Megabytes for the table. Default: 16, or more where episodes are very long."""

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise unknown_name("rule", str(self.rule), RULES)
        if self.traces not in (None, *TRACES):
            raise unknown_name("kind of traces", str(self.traces), TRACES)
        if self.traces and self.rule != "sarsa-lambda":
            raise InputError(f"traces are for sarsa-lambda, not for {self.rule}")
        for name in ("alpha", "gamma", "decay"):
            require_number(name, getattr(self, name), 0, 1)
        require_number("initial", self.initial, -1e300, 1e300)
        require_number("memory", self.memory, 0, 2**20)
        require_switch("backward", self.backward)
        require_switch("frozen", self.frozen)
        self.backward, self.frozen = bool(self.backward and not self.traces), bool(self.frozen)
        # The rules differ only in these fields, so one compiled engine serves them all.
        self.off_policy, self.traced = self.rule == "q", self.rule == "sarsa-lambda"
        self.anchored, self.untried = self.initial is None and self.backward, float(self.initial or 0)
        self.eligible = EligibilityTraces.of(self.traces == "accumulating")
        self.episodes, self.level, self.learning, self.exploring = 0, 0.0, False, False

    def prepare(self, actions: int, horizon: int) -> None:
        """Python. Make room for episodes of this shape, and keep what was learned."""
        learned = self.table.arrays() if hasattr(self, "table") else None
        self.table: Table = Table.of(actions, horizon, self.memory)
        if learned:
            self.table.hold(learned)
        # For each step of the episode: its row in the table, the allowed actions and their number, the action taken
        # and its reward. The entry after the last step is the state in which the episode ended.
        self.rows, self.counts, self.taken = (np.zeros(horizon + 1, np.int64) for _ in range(3))
        self.choices, self.rewards = np.zeros((horizon + 1, actions + 1), np.int32), np.zeros(horizon + 1)
        self.scratch = np.zeros(actions + 1)

    def begin(self, testing: bool) -> None:
        self.exploring, self.learning = not testing, not (testing or self.frozen)
        self.level, self.eligible.count = self.exploration.schedule.at(self.episodes), 0

    def act(self, environment: Environment, t: int, rng: Random) -> int:
        """The action for step `t`, or -1 if the state is final."""
        count = 0
        if not environment.over():
            for action in range(self.table.values.shape[1]):
                self.choices[t, count] = action
                count += int(environment.allowed(action))
        self.counts[t] = count
        if count == 0:
            return -1
        row = self.rows[t] = self.perceive(environment, t)
        for at in range(count):
            self.scratch[at] = self.table.values[row, self.choices[t, at]]
        choice = self.select(count, rng)
        if not 0 <= choice < count:
            raise IndexError("the exploration rule must return a position below `count`")
        self.taken[t] = self.choices[t, choice]
        return int(self.taken[t])

    def perceive(self, environment: Environment, t: int) -> int:
        """The row of the current state. A new one starts from the environment's hints."""
        table, state = self.table, environment.state()
        row = table.find(state)
        if row == SPARE:
            if self.learning:
                row = table.add(state)
            for action in range(table.values.shape[1]):
                table.values[row, action] = self.untried
            for at in range(self.counts[t]):
                table.values[row, self.choices[t, at]] += environment.hint(int(self.choices[t, at]))
        return row

    def select(self, count: int, rng: Random) -> int:
        """A position among the values in `scratch`. The greedy policy takes the first of the best."""
        if self.exploring:
            return self.exploration.choose(self.scratch, count, self.level, rng)
        choice = 0
        for at in range(1, count):
            if self.scratch[at] > self.scratch[choice]:
                choice = at
        return choice

    def learn(self, steps: int, ended: bool) -> None:
        """Called once the action after `steps` steps is chosen."""
        if self.learning and (ended or not self.backward):
            owed, earliest = 0.0, 0 if self.backward else max(steps - 1, 0)
            for t in range(steps - 1, earliest - 1, -1):
                owed = self.update(t, owed)

    def outlook(self, t: int) -> float:
        """The value of the state at step `t`: of its best action in Q-learning, and of the one taken in SARSA."""
        values, row = self.table.values, self.rows[t]
        value = values[row, self.taken[t]]
        if self.off_policy:
            for at in range(self.counts[t]):
                value = max(value, values[row, self.choices[t, at]])
        return value

    def update(self, t: int, owed: float) -> float:
        """Move the value of step `t` towards its target, and return what is left of the error.

        Going backward, lambda times the error left at the next step turns the target into the lambda-return.
        """
        table, row, action = self.table, self.rows[t], self.taken[t]
        decay = self.decay if self.traced else 0.0
        target = self.rewards[t] + self.gamma * (self.outlook(t + 1) + decay * owed if self.counts[t + 1] else 0.0)
        if not abs(target) < math.inf:
            raise ValueError("rewards and hints must be finite, and values must not diverge")
        error = target - table.values[row, action]
        if self.anchored and table.visits[row] == 0:
            self.anchor(row, action, target)
        elif self.traced and not self.backward:
            self.eligible.mark(row, action)
            self.eligible.spread(table.values, self.alpha * error, self.gamma * decay)
        else:
            table.values[row, action] += self.alpha * error
        table.visits[row] = min(table.visits[row] + 1, MOST_VISITS)
        return target - table.values[row, action]

    def anchor(self, row: int, action: int, target: float) -> None:
        """Give a new state its first return. No untried action is put above it, so values stay within reach."""
        values = self.table.values
        hint = values[row, action]
        for other in range(values.shape[1]):
            values[row, other] = target + min(0.0, values[row, other] - hint)
