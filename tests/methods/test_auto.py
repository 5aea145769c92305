"""The race of `auto`, and training that finds its own method."""

import signal

import numpy as np
import pytest
from users import Assignment

import hillwise as hw
from examples.team import FastTeam, Team
from hillwise.core.task import Task
from hillwise.methods.race import Race


def test_the_race_gives_most_to_the_method_that_wins_it():
    (trap,) = hw.read("trap", "blocks:n=60,shuffle=1")
    result = hw.solve(trap, evaluations=100_000, workers=1, target=60)
    assert (result.value, result.details["winner"]) == (60, "linkage")
    assert hw.solve(trap, "anneal", evaluations=100_000, workers=1).value < 60
    assert "ran sieve, tabu, temper, linkage (won)" in str(result)

    result = hw.solve(*hw.read(Assignment, "random:n=20"), evaluations=50_000, workers=1)
    ran = sorted(result.details["ran"].values())
    assert sum(ran) == result.evaluations == 50_000
    shares = [0.02, 0.09, 0.09, 0.8], [0.02, 0.09, 0.39, 0.5]
    assert any(np.allclose(np.array(ran) / 50_000, share, atol=0.005) for share in shares)
    hurried = hw.solve(*hw.read(Assignment, "random:n=20"), seconds=0.01, workers=1)
    assert "tabu" not in hurried.details.get("ran", ())


def test_a_race_does_not_depend_on_how_its_work_is_cut():
    (team,), ends = hw.read(FastTeam, "random:n=80"), []
    for stride in (7, 10**6):
        race = Race(entrants=(hw.Anneal(), hw.Tabu(), hw.Temper()), share=1.0)
        search = race.start(Task(team), np.random.default_rng(0), 0)
        for done in range(0, 8000, 1000):
            search.pace(done / 8000, (done + 1000) / 8000, 1000)
            while search.evaluations < done + 1000:
                search.advance(min(search.evaluations + stride, done + 1000))
        ends.append((search.best(None).x.tolist(), search.account("race")))
    assert ends[0] == ends[1]


def test_training_finds_what_beats_auto_and_the_model_keeps_it(tmp_path, monkeypatch):
    monkeypatch.setattr(FastTeam, "effort", lambda self: {"random": 1}, raising=False)
    teams, out = hw.read(FastTeam, "random:n=40,count=18"), tmp_path / "model.safetensors"
    hw.train(teams, evaluations=2_000_000, solve_evaluations=5000, workers=1, out=out)
    model = hw.load(out)
    assert model.training["beats_auto"] and "pays for itself after" in model.training["finding"]
    assert model.training["solves_to_pay"] >= model.training["evaluations"] / 5000
    (unseen,) = hw.read(FastTeam, "random:n=40,seed=1")
    with_model, without = (hw.solve(unseen, model=m, evaluations=5000, workers=1) for m in (model, None))
    assert with_model.value > without.value
    assert with_model.details["winner"] == model.plan[0]["method"]
    with pytest.raises(hw.InputError, match="cannot be resumed"):
        hw.train(teams, out=out, resume=True)


def test_training_says_when_nothing_beats_auto():
    teams = hw.read(Team, "random:n=6,count=12")
    model = hw.train(teams, evaluations=100_000, solve_evaluations=1000, workers=1)
    assert (model.plan, model.training["beats_auto"]) == ([], False)
    assert model.training["finding"].startswith("nothing beat auto")
    with_model, without = (hw.solve(teams[0], model=m, evaluations=1000) for m in (model, None))
    assert (with_model.value, with_model.evaluations) == (without.value, without.evaluations)


def test_ctrl_c_ends_the_search_for_a_method_and_says_that_it_is_untested():
    teams = hw.read(FastTeam, "random:n=60,count=9")
    model = hw.train(teams, evaluations=200_000, workers=1, callback=lambda _: signal.raise_signal(signal.SIGINT))
    assert (model.training["interrupted"], model.training["beats_auto"]) == (True, False)
    assert "is kept untested" in model.training["finding"]


def test_auto_follows_the_model_that_a_problem_brings(tmp_path):
    class Brought(FastTeam):
        def model_file(self):
            return tmp_path / "model.safetensors"

    (team,), plan = hw.read(Brought, "random:n=60"), [{"method": "tabu", "options": {"tenure": 3}, "share": 1}]
    facts = {"features": [], "weights": {}, "initial": {}, "training": {"plan": plan}}
    hw.Model(problem="Brought", learn="options", method="auto", **facts).save(team.model_file())
    limits = {"evaluations": 500, "workers": 1, "compiled": False}
    assert hw.solve(team, **limits).details["ran"] == {"tabu": 500}
    assert "anneal" in hw.solve(team, shipped=False, **limits).details["ran"]


def test_the_shipped_model_helps_where_it_is_used_and_does_no_harm_where_it_is_forced():
    (sparse,), (dense,) = (hw.read("mis", family) for family in ("ba:n=6000,m=4", "er:n=2000,p=0.04"))
    limits, model = {"evaluations": 3_000_000, "workers": 1}, hw.load(sparse.model_file())
    assert hw.solve(sparse, "anneal", model=model, **limits).value > hw.solve(sparse, "anneal", **limits).value
    assert hw.solve(sparse, **limits).value > hw.solve(sparse, shipped=False, **limits).value
    assert dense.model_file() is None
    assert hw.solve(dense, model=model, **limits).value > 0.95 * hw.solve(dense, **limits).value
