"""`check` finds each kind of faulty hook, and the referee stops what it would lead to."""

from dataclasses import dataclass

import numpy as np
import pytest

import hillwise as hw
from examples.team import ProvableTeam


@dataclass
class Bits:
    sense = "min"

    def space(self):
        return hw.Binary(3)

    def objective(self, x):
        return x.sum()

    def moves(self):
        return 3

    def delta(self, state, move):
        return 1 - 2 * state[move]

    def apply(self, state, move):
        state[move] = 1 - state[move]


class NewTotal(Bits):
    def delta(self, state, move):
        return state.sum() + 1 - 2 * state[move]


def test_a_total_in_place_of_a_change_is_named_with_both_figures():
    with pytest.raises(hw.CheckError, match="`delta` gave 2, but the objective changed by -1") as caught:
        hw.check(NewTotal(), start=[1, 1, 1])
    assert str(caught.value).partition("smallest case found")[2].partition("takes x = ")[2][:9].count("1") == 1
    assert hw.solve(Bits(), "climb", evaluations=100, start=[1, 1, 1], compiled=False).value == 0


def test_the_referee_refuses_an_answer_that_wrong_deltas_led_to():
    problem = type("Boastful", (Bits,), {"delta": lambda self, state, move: -1})()
    with pytest.raises(hw.VerificationError, match="the objective gives"):
        hw.solve(problem, "anneal", evaluations=100, compiled=False)


def spoil(state):
    state[0][...] = 1
    return 0


def count(self, x):
    self.budget += 1
    return 0


def flip_only(self, state, move):
    state.x[move] = 1 - state.x[move]


def branch_on_last(self, state, need, variables, bounds):
    return 0


@pytest.mark.parametrize(
    ("hooks", "blamed", "message"),
    [
        ({"delta": lambda self, state, move: self.skill[move]}, "delta", "the objective changed by"),
        ({"delta": lambda self, state, move: self.skill[move + 8]}, "delta", r"IndexError at .*test_check.py:\d+"),
        ({"delta": lambda self, state, move: spoil(state)}, "delta", "changes its input"),
        ({"apply": flip_only}, "apply", "differs from the one `to_state` makes"),
        ({"violation_after": lambda self, state, move: 0}, "violation_after", "but `violation` gives"),
        ({"kick": lambda self, state, rng: 5}, "kick", "gave 5, but the objective changed by 0"),
        ({"kick": lambda self, state, rng: None}, "kick", "must return a number, got None"),
        ({"bound": lambda self, state, depth: None}, "bound", "must return a number, got None"),
        (
            {"state_features": lambda self, state, out: [1], "state_feature_names": ("a",)},
            "state_features",
            "into `out`",
        ),
        ({"objective": count}, "objective", "changes self.budget"),
        ({"objective": lambda self, x: x.sort() or 0}, "objective", "changes its input"),
        (
            {"step": lambda self, state, variable, action: ProvableTeam.step(self, state, variable, action) + 1},
            "step",
            "sum to",
        ),
        ({"bound": lambda self, state, depth: 1}, "bound", "gave the bound 1, but the remaining rewards reach"),
        ({"allowed": lambda self, state, variable, action: True}, "allowed", "rule 1 is violated"),
        ({"allowed": lambda self, state, variable, action: action == 0}, "allowed", "reach only 0"),
        ({"branch": branch_on_last, "variable": lambda self, state, depth: depth}, "branch", "none of which"),
    ],
)
def test_a_faulty_hook_is_named(hooks, blamed, message):
    problem = type("Faulty", (ProvableTeam,), hooks).generate(np.random.default_rng(0), 8)
    with pytest.raises(hw.CheckError, match=message) as caught:
        hw.check(problem)
    assert caught.value.hook == blamed


def test_a_saved_result_of_a_function_starts_its_next_run(tmp_path):
    limits = {"method": "random", "compiled": False}
    (first := hw.maximize(np.sum, hw.Binary(9), evaluations=50, **limits)).save(tmp_path / "best.json")
    assert hw.maximize(np.sum, hw.Binary(9), evaluations=0, start=tmp_path / "best.json", **limits).value == first.value


def test_a_negative_index_fails_where_indices_go_unchecked():
    class Unchecked(Bits):
        check_indices = False

        def delta(self, state, move):
            return 1 - 2 * state[move - 3]

    with pytest.raises(hw.CheckError, match=r"index out of range at .*test_check.py"):
        hw.check(Unchecked())


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        ({"apply": None}, r"needs `def apply\(self, state, move\)`"),
        ({"violation": lambda self, x: 0}, r"needs `def violation_after\(self, state, move\)`"),
        ({"sense": "maximise"}, 'sense must be "min" or "max"'),
        ({"space": lambda self: 3}, "space must return"),
        ({"objective": lambda self, x: None}, "objective must return a number"),
        ({"objective": lambda self, x: 2**60}, "exact only up to"),
    ],
)
def test_an_incomplete_problem_is_told_what_it_lacks(hooks, message):
    with pytest.raises(hw.InputError, match=message):
        hw.solve(type("Incomplete", (Bits,), hooks)(), "climb", evaluations=10, compiled=False)
