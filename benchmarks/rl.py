"""Tabular reinforcement learning: speed, HP energies, whether learning helps, and agreement with known answers."""

import random
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

import hillwise as hw
from benchmarks import harness
from benchmarks.decision_process import DecisionProcess
from hillwise import rl
from hillwise.core.states import copy_state

TARGETS = {"2d20": -9, "2d24": -9, "2d25": -8, "2d36": -14, "2d48": -23, "2d50": -21}
EQUAL_TIME = [
    ("hp", "random:n=48,count=4,seed=101"),
    ("maxcut", "er:n=100,p=0.1,count=4,seed=102"),
    ("trap", "blocks:n=40,k=4,shuffle=1,count=4,seed=103"),
    ("knapsack", "correlated:n=100,count=4,seed=104"),
    ("tsp", "uniform:n=40,count=4,seed=105"),
]
EPSILON = 0.1


def dict_loop(reset, actions, step, seconds=1.0):
    """Steps a second of Q-learning with backward updates and a dict of dicts, keyed by the actions so far."""
    table, rng, steps, began = defaultdict(dict), random.Random(0), 0, time.perf_counter()
    while time.perf_counter() - began < seconds:
        state, path, episode = reset(), (), []
        while allowed := actions(state, len(path)):
            values = table[path]
            greedy = rng.random() >= EPSILON
            action = max(allowed, key=lambda a, values=values: values.get(a, 0)) if greedy else rng.choice(allowed)
            episode.append((values, action, step(state, len(path), action)))
            path += (action,)
        outlook = 0
        for values, action, reward in reversed(episode):
            values[action] = reward + outlook
            outlook = max(values.values())
        steps += len(episode)
    return steps / (time.perf_counter() - began)


def over_hooks(problem):
    """The very task of our agent: the problem's own masks and steps."""
    root = problem.root()

    def actions(state, depth):
        return [action for action in range(4) if problem.allowed(state, depth, action)] if depth < problem.n - 1 else []

    return dict_loop(lambda: copy_state(root), actions, lambda *arguments: -problem.step(*arguments))


def for_hp_alone(problem):
    """A leaner task, written for speed in Python: cells are complex numbers in a dict, and only overlaps are masked."""
    is_h, ways = problem.is_h.tolist(), (-1, 1, 1j, -1j)

    def actions(state, depth):
        return [way for way in ways if state[0] + way not in state[1]] if depth < problem.n - 1 else []

    def step(state, depth, way):
        tip = state[0] = state[0] + way
        state[1][tip] = is_h[depth + 1]
        return is_h[depth + 1] and sum(state[1].get(tip + way, 0) for way in ways) - is_h[depth]

    return dict_loop(lambda: [0, {0: is_h[0]}], actions, step)


def rate(simulation, steps=5_000_000):
    return steps / harness.timed(lambda: simulation.run(steps=steps))[1]


def speed():
    for name in ("2d20", "2d50"):
        (problem,) = hw.read("hp", name)
        same, lean = over_hooks(problem), for_hp_alone(problem)
        for rule, alpha in (("q", 1), ("sarsa", 0.1), ("sarsa-lambda", 0.1)):
            agent = rl.Agent(rule, alpha=alpha, exploration=rl.EpsilonGreedy(EPSILON))
            ours = rate(rl.Simulation(agent, rl.StepEnvironment.of(problem)))
            yield name, rule, ours / 1e6, round(same), ours / same, round(lean), ours / lean


@dataclass(kw_only=True)
class Wandering(rl.Environment):
    """Goes to a random one of `size` states, whatever the action."""

    size: int
    place: int = 0

    def reset(self, rng):
        self.place = 0

    def state(self):
        return self.place

    def step(self, action, rng):
        self.place = rng.below(self.size)
        return float(action)

    def over(self):
        return False


def trace_cost():
    """The walk stays among 1,000 states, while the table also holds all that it met before."""
    for size in (10**3, 10**4, 10**5, 10**6):
        row = []
        for traces in ("replacing", "accumulating"):
            agent = rl.Agent("sarsa-lambda", traces=traces, gamma=0.9, alpha=0.1, memory=256)
            simulation = rl.Simulation(agent, Wandering(actions=4, size=size)).run(steps=max(3 * size, 10**5))
            everywhere = 1e9 / rate(simulation, 10**6)
            simulation.environment.size = 1000
            row += [1e9 / rate(simulation, 10**6), everywhere]
        yield len(agent.table), *row


def energies():
    for name, target in TARGETS.items():
        row = [name, target]
        for options, seeds in (({"learn": "moves"}, 5), ({"learn": "moves", "frozen": True}, 5), ({}, 3)):
            results = harness.runs("hp", name, "q", range(seeds), target=target, seconds=10, **options)
            row += [statistics.median(result.value for result in results), harness.median_seconds(results)]
        yield row


def equal_time(seconds=0.2):
    for problem, source in EQUAL_TIME:
        instances = hw.read(problem, source)
        sign, rule = 1 if instances[0].sense == "max" else -1, [hw.solve(one, "greedy").value for one in instances]
        for learn in ("steps", "moves"):
            options = {"seconds": seconds, "workers": 1, "learn": learn}
            learned, frozen = (
                np.array(
                    [hw.solve(one, "q", seed=s, frozen=off, **options).value for one in instances for s in range(3)]
                )
                for off in (False, True)
            )
            lead = sign * (learned - frozen)
            record = f"{(lead > 1e-9).sum()}-{(abs(lead) <= 1e-9).sum()}-{(lead < -1e-9).sum()}"
            yield problem, instances[0].sense, learn, learned.mean(), frozen.mean(), float(np.mean(rule)), record


def masked_ppo():
    """Mean energies of the sampling policy before and after training."""
    from sb3_contrib import MaskablePPO

    env = rl.to_gymnasium(*hw.read("hp", "2d20"))
    model = MaskablePPO("MlpPolicy", env, seed=0, n_steps=1024, batch_size=128, learning_rate=1e-3, device="cpu")

    def energy():
        (observation, info), over = env.reset(), False
        while not over:
            observation, _, over, _, info = env.step(model.predict(observation, action_masks=env.action_masks())[0])
        return info.get("value", 0)

    before = statistics.mean(energy() for _ in range(100))
    model.learn(15_000)
    return before, statistics.mean(energy() for _ in range(100))


def known_answers():
    errors = [DecisionProcess.random(seed).learning_error() for seed in range(20)]
    yield "Largest distance of Q from value iteration, on 20 random problems", max(errors)
    agents = [
        rl.Agent("sarsa", backward=False, gamma=0.9),
        rl.Agent("sarsa-lambda", decay=0, traces="replacing", gamma=0.9),
    ]
    one, other = (rl.Simulation(a, DecisionProcess.random(0)).run(steps=10**5).agent.table.values for a in agents)
    yield "Largest distance of lambda = 0 from SARSA, after 100,000 steps", float(abs(one - other).max())
    if harness.installed("gymnasium"):
        cliff = rl.Simulation(rl.Agent("q", backward=False), rl.from_gymnasium("CliffWalking-v1")).run(500)
        yield "Return of the greedy policy on CliffWalking, after 500 episodes", cliff.greedy().total
    if harness.installed("sb3_contrib"):
        yield "MaskablePPO's mean energy on 2d20, before and after 15,000 steps", "{:.2f}, {:.2f}".format(*masked_ppo())


def main():
    header = ["Sequence", "Rule", "Million steps a second", "Dict loop on the same hooks", "Ratio"]
    harness.table("Tabular RL: speed on HP folding", [*header, "Dict loop written for HP", "Ratio"], speed())
    header = ["States in the table", "Replacing", "Walking all states", "Accumulating", "Walking all states"]
    harness.table("SARSA(lambda): nanoseconds a step, walking 1,000 of the states", header, trace_cost())
    header = ["Sequence", "Target", "Pull moves", "Seconds", "Pull moves, frozen", "Seconds", "Directions", "Seconds"]
    harness.table("Q-learning on HP: median energy in 10 s, and time to the target", header, energies())
    header = ["Problem", "Sense", "Model", "Q-learning", "Frozen", "Greedy rule", "Won-tied-lost against frozen"]
    harness.table("Q-learning: mean value in 0.2 s, on instances that played no part in tuning", header, equal_time())
    harness.table("Tabular RL: known answers", ["Check", "Result"], known_answers())
