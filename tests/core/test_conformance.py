"""A newcomer's slips in writing a class get a message that names them."""

from dataclasses import dataclass

import numpy as np
import pytest

import hillwise as hw
from examples.team import FastTeam, ProvableTeam, Team
from hillwise.api.instances import problem_class
from hillwise.api.listing import listing
from hillwise.core.conformance import _inspect


def team(kind, n=6):
    return hw.read(kind, f"random:n={n}")[0]


@pytest.mark.parametrize(
    ("hook", "function", "needed"),
    [
        ("delta", lambda self, state, i, j: 0, r"def delta\(self, state, move\)"),
        ("moves", lambda self, state: 1, r"def moves\(self\)"),
        ("initial", lambda self: None, r"def initial\(self, rng\)"),
    ],
)
def test_a_wrong_signature_is_shown_beside_the_right_one(hook, function, needed):
    with pytest.raises(hw.InputError, match=f"Slip needs `{needed}`, not `def {hook}"):
        hw.solve(team(type("Slip", (FastTeam,), {hook: function})))


@pytest.mark.parametrize(("name", "hook"), [("bounds", "bound"), ("lower_bound", "bound"), ("intial", "initial")])
def test_a_misspelt_hook_is_noted(name, hook, caplog):
    hw.solve(team(type("Slip", (Team,), {name: lambda self: 0})), "greedy", compiled=False)
    assert f"`{name}` is no hook, so nothing calls it; did you mean `def {hook}(" in caplog.text


def test_helpers_and_built_in_problems_draw_no_note(caplog):
    class Helped(Team):
        def bounds(self):
            return 0

        def report(self, x):
            return {"bounds": self.bounds()}

    for kind in (Helped, *map(problem_class, listing()["problems"])):
        _inspect.__wrapped__(kind)
    assert not caplog.text


def test_check_finds_a_false_proof_where_it_cannot_enumerate():
    @dataclass
    class Shy(ProvableTeam):
        def allowed(self, state, variable, action):
            return action == 0 or (variable < 4 and self.cost[variable] <= state[0])

    with pytest.raises(hw.CheckError, match="misleads `exact`: the steps say that nothing beats"):
        hw.check(team(Shy, 20))


def test_check_blames_an_apply_that_returns_its_state():
    class Copying(FastTeam):
        def apply(self, state, move):
            return self.to_state(np.where(np.arange(len(state.x)) == move, 1 - state.x, state.x))

    with pytest.raises(hw.CheckError, match="`apply` returns a new state"):
        hw.check(team(Copying))


def test_a_saved_solution_serves_the_classes_that_add_views(tmp_path):
    for saver, reader in ((Team, ProvableTeam), (ProvableTeam, Team)):
        result = hw.solve(team(saver), "greedy", compiled=False)
        result.save(path := tmp_path / f"{saver.__name__}.json")
        assert hw.verify(team(reader), path).value == result.value


def test_slips_in_the_call_name_the_way_out():
    with pytest.raises(hw.InputError, match=r"`hw\.read` gives a list"):
        hw.solve([team(Team)])
    with pytest.raises(hw.InputError, match="did you mean 'seconds'"):
        hw.solve(team(Team), time_limit=1)
    with pytest.raises(hw.InputError, match="needs `def unlabel"):
        hw.verify(team(type("Slip", (Team,), {"label": lambda self, x: list(x), "unlabel": None})), [0] * 6)
