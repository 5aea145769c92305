"""`sieve` against the annealing that it is without its classifier."""

import numpy as np
import pytest

import hillwise as hw
from examples.cover import FastCover
from examples.team import Team


def mean(instances, evaluations, **options):
    return np.mean([hw.solve(one, "sieve", evaluations=evaluations, workers=1, **options).value for one in instances])


def test_move_features_halve_the_deltas_needed():
    covers = hw.read(FastCover, "random:sets=800,elements=800,size=8,costs=1,count=3")
    assert mean(covers, 20_000) < mean(covers, 40_000, rate=0)
    result = hw.solve(covers[0], "sieve", evaluations=20_000, workers=1)
    assert result.details["weights"]["holes"] < 0 < result.details["weights"]["frees"]
    assert result.details["skipped"] > result.evaluations


def test_with_the_objective_alone_it_learns_from_earlier_tries():
    teams = hw.read(Team, "random:n=200,count=10")
    assert mean(teams, 20_000) > mean(teams, 20_000, rate=0)


def test_move_features_need_their_names(monkeypatch):
    (cover,) = hw.read(FastCover, "random:sets=9,elements=8,size=3")
    monkeypatch.setattr(FastCover, "move_feature_names", None)
    for use in (hw.check, lambda problem: hw.solve(problem, "sieve", evaluations=1)):
        with pytest.raises(hw.InputError, match="`move_features` needs `move_feature_names`"):
            use(cover)
