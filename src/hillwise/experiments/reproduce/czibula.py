"""Czibula, Czibula and Bocicor (2011): Q-learning folds HHPH; and the larger chains that they leave to future work."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.experiments.reproduce.section import Section, Setting
from hillwise.experiments.unbroken import solve
from hillwise.methods.tabular.agent import Agent
from hillwise.methods.tabular.exploration import EpsilonGreedy
from hillwise.methods.tabular.rewards import FinalReward
from hillwise.methods.tabular.simulation import Episode, Simulation
from hillwise.methods.tabular.states import StateModel
from hillwise.methods.tabular.steps import StepEnvironment
from hillwise.problems.hp import HP
from hillwise.problems.hp.chain import LETTERS
from hillwise.problems.hp.named import BENCHMARKS

EPISODES = 64
SEQUENCES = ("2d20", "2d24", "2d25", "2d36", "2d48", "2d50")
ENTRIES: dict[str, tuple[str, dict[str, Any]]] = {
    "Paper's model": ("q", {"preset": "paper"}),
    "Directions": ("q", {}),
    "Directions, frozen": ("q", {"frozen": True}),
    "Pull moves": ("q", {"learn": "moves"}),
    "Pull moves, frozen": ("q", {"learn": "moves", "frozen": True}),
    "Random valid walks": ("random", {}),
    "temper": ("temper", {}),
}


@dataclass
class Numbered(StateModel):
    """The paper's names for states: s1 is the empty string, and the children of each follow in the order L, U, R, D."""

    ranks: tuple[int, ...] = tuple("LURD".index(letter) for letter in LETTERS[:4])

    def number(self, environment: Any) -> int:
        if environment.depth == 0:
            return 1
        return 4 * environment.key - 2 + self.ranks[environment.taken[environment.depth - 1]]


def experiment(episodes: int, rng: np.random.Generator, compiled: bool = True) -> Episode:
    """The greedy path after training as the paper does."""
    environment = StepEnvironment.of(HP("HHPH"), states=Numbered(), reward=FinalReward(), masked=False, guided=False)
    agent = Agent("q", exploration=EpsilonGreedy(1), alpha=0.01, gamma=0.9, backward=False, initial=0)
    return Simulation(agent, environment, seed=rng, compiled=compiled).run(episodes).greedy()


def sections(setting: Setting) -> Iterator[Section]:
    yield _four_residues(setting)
    yield _benchmarks(setting)


def _four_residues(setting: Setting) -> Section:
    problem, rng, runs = HP("HHPH"), np.random.default_rng(setting.seed), 200 if setting.quick else 1000
    trials = {episodes: [experiment(episodes, rng) for _ in range(runs)] for episodes in (EPISODES, 256, 4096)}
    best = {episodes: [path for path in paths if path.value == -1] for episodes, paths in trials.items()}
    theirs = {
        n: [path for path in paths if problem.label(np.array(path.actions)) == "LUR"] for n, paths in best.items()
    }
    rows = [
        [episodes, runs, f"{len(best[episodes]) / runs:.0%}", f"{len(theirs[episodes]) / runs:.0%}"]
        for episodes in trials
    ]
    picture = ""
    if shown := next((paths[0] for paths in (*theirs.values(), *best.values()) if paths), None):
        x, states = np.array(shown.actions), " ".join(f"s{state}" for state in shown.states)
        picture = f"{problem.label(x)}: {states}, energy {problem.objective(x)}\n\n{problem.draw(x)}"
    return Section(
        title="Folding HHPH by Q-learning",
        claim="with 85 states, alpha 0.01, gamma 0.9, epsilon 1 and 64 episodes, the greedy path is s1 s2 s7 s28, "
        "the fold LUR, with the least energy, -1.",
        header=["Episodes", "Runs", "Greedy path has energy -1", "It is LUR"],
        rows=rows,
        picture=picture,
        finding=f"after {EPISODES} episodes the greedy path has energy -1 in {len(best[EPISODES])} of {runs} runs, and "
        f"is LUR, one of eight equal folds, in {len(theirs[EPISODES])}. The paper does not give its rewards; these "
        "are from a second-hand account of the authors' other papers.",
    )


def _benchmarks(setting: Setting) -> Section:
    seconds = (0.3 if setting.quick else 3.0) if setting.seconds is None else setting.seconds
    seeds, workers = range(setting.seed, setting.seed + 3), setting.workers or 1
    medians: dict[str, list[float]] = {label: [] for label in ENTRIES}
    for name in SEQUENCES:
        for label, (method, options) in ENTRIES.items():
            results = (
                solve(HP(BENCHMARKS[name]), method, seconds=seconds, seed=seed, workers=workers, **options)
                for seed in seeds
            )
            medians[label].append(statistics.median(np.inf if r.value is None else r.value for r in results))
    rows = [
        [name, *(None if m[at] == np.inf else m[at] for m in medians.values())] for at, name in enumerate(SEQUENCES)
    ]
    pairs = [("Paper's model", "Random valid walks"), ("Directions", "Random valid walks")]
    pairs += [("Directions", "Directions, frozen"), ("Pull moves", "Pull moves, frozen"), ("Pull moves", "temper")]
    records = [f"'{one}' against '{other}' {_record(medians[one], medians[other])}" for one, other in pairs]
    return Section(
        title=f"The benchmark sequences: median energy of {len(seeds)} runs of {seconds:g} s",
        claim="larger sequences, and a model whose states are folds and whose actions are pull moves, are future work.",
        header=["Sequence", *ENTRIES],
        rows=rows,
        finding=f"sequences won, tied and lost: {'; '.join(records)}. A frozen agent explores around the hand rule "
        "and learns nothing.",
    )


def _record(energies: list[float], others: list[float]) -> str:
    ours, theirs = np.array(energies), np.array(others)
    return f"{(ours < theirs).sum()}-{(ours == theirs).sum()}-{(ours > theirs).sum()}"
