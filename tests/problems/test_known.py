"""Every public instance is read, and no value or bound contradicts what is known of it."""

import csv

import pytest

import hillwise as hw
from hillwise.problems import PROBLEMS


@pytest.mark.parametrize("problem", [name for name in PROBLEMS if name not in ("trap", "sort", "ranking")])
def test_no_run_contradicts_a_known_value(data, problem):
    with (data / "known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["problem"] == problem]
    assert rows
    for row in rows:
        options = dict(setting.split("=") for setting in row["setting"].split())
        (instance,) = hw.read(problem, data / row["input"] if "/" in row["input"] else row["input"], **options)
        if row["status"] == "infeasible":
            assert hw.solve(instance, evaluations=20_000, workers=1).status == "infeasible", row["input"]
            continue
        sign, known = 1 if instance.sense == "max" else -1, float(row["value"])
        results = [hw.solve(instance, method, evaluations=20_000, workers=1) for method in ("auto", "exact")]
        assert results[0].value is not None, row["input"]
        for result in results:
            if result.bound is not None:
                assert sign * result.bound >= sign * known - 1e-4, row["input"]
            if result.value is not None and row["status"] == "optimal":
                assert sign * result.value <= sign * known + 1e-4, row["input"]
