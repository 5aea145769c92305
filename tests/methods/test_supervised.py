"""Learning from solved instances: labels, policies and tables."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from oracle import optimum
from users import Assignment

import hillwise as hw
from hillwise.core.task import Task
from hillwise.experiments.reproduce.section import Setting
from hillwise.experiments.reproduce.sorting import Experiment, Group
from hillwise.learning.trainer import Course
from hillwise.methods.policy.arena import Arena, View
from hillwise.methods.policy.board import SOLVED
from hillwise.methods.supervised.lessons import Lessons
from hillwise.methods.supervised.table import Layout, Predictor, prediction
from hillwise.methods.supervised.tracing import Tracer
from hillwise.methods.tree.steps import Tree, decoded

pytest.importorskip("torch")
pytest.importorskip("xgboost")

METHODS = ("boosting", "mlp", "seq2seq")
each_method = pytest.mark.parametrize("method", METHODS)
ARRAYS = hw.read("sort", "random:n=2-10,count=100")
SHORT = hw.read("sort", "random:n=2-3,below=4,count=200")


def trained(instances, method, **options):
    return hw.train(instances, method=method, workers=1, teacher="greedy", **options)


@cache
def table_model(method):
    rows = {"boosting": 8000, "mlp": 25_000, "seq2seq": 20_000}[method]
    return trained(SHORT, method, form="table", evaluations=rows)


def followed(problem, lanes, **options):
    """The board after a lesson on one instance."""
    tasks, rng = [Task(problem)], np.random.default_rng(0)
    arena = Arena(View(candidates=2), tasks, 1, lanes)
    lessons = Lessons(hw.MLP(**options), Course("steps", tasks, tasks, 0, 1, ThreadPoolExecutor(1), bool), arena)
    list(lessons.prepare(rng, 0, None))
    arena.begin(rng)
    while arena.playing:
        lessons.follow(rng)
        arena.advance()
    return arena.board


@pytest.mark.parametrize(
    ("problem", "source", "image"),
    [
        ("tsp", "uniform:n=7", lambda x: np.roll(x, 3)),
        ("maxcut", "er:n=10,p=0.5", lambda x: 1 - x),
        ("hp", "HPHHPPHH", lambda x: x ^ 3),
        ("hp3d", "HHPPHH", lambda x: (x + 2) % 6),
        ("mis", "er:n=11,p=0.3", lambda x: x),
        ("knapsack", "correlated:n=10", lambda x: x),
    ],
)
def test_a_solution_is_traced_through_decoding_and_symmetry_cuts(problem, source, image):
    (instance,) = hw.read(problem, source)
    task, best = Task(instance), hw.solve(instance, "exact", evaluations=100_000, compiled=False)
    solution = task.candidate(image(best.x))
    assert solution.verdict.value == pytest.approx(best.value)
    x = decoded(task, Tree.of(task).problem, Tracer(task, bool).actions(solution))
    assert task.judge(x).feasible
    assert instance.objective(x) == pytest.approx(best.value)


@pytest.mark.parametrize(
    ("problem", "source"),
    [("tsp", "uniform:n=7"), ("mis", "er:n=11,p=0.3"), ("maxcut", "er:n=10,p=0.5"), ("binpack", "uniform:n=5")],
)
def test_every_lesson_ends_at_the_optimum_also_off_the_short_list(problem, source):
    (instance,) = hw.read(problem, source)
    board = followed(instance, 40, teacher="exact", teacher_evaluations=100_000)
    assert (board.status == SOLVED).all()
    assert abs(board.values) == pytest.approx(np.full(40, optimum(instance)))


def test_a_tour_is_taught_from_every_city_in_both_directions_unless_it_has_one():
    rng = np.random.default_rng(0)
    for instance, turns in (hw.TSP(points=rng.random((6, 2))), 12), (hw.TSP(matrix=rng.random((6, 6))), 6):
        assert len(np.unique(followed(instance, 200, teacher="exact").actions, axis=0)) == turns


@each_method
def test_a_policy_learns_to_sort_unseen_arrays(method):
    model, group = trained(ARRAYS, method, evaluations=12_000), Group.drawn(np.random.default_rng(1), 50, 8, 0, 10)
    right = group.sorted_by_policy(model)
    assert right.mean() >= 0.9 > 0.1 > group.sorted_by_policy(model.untrained()).mean()
    assert right[:5].tolist() == [hw.solve(hw.Sort(a), "greedy", model=model).value == 0 for a in group.arrays[:5]]


def test_a_users_class_is_learned_from_the_objective_alone():
    known, unseen = (hw.read(Assignment, f"random:n=5,count=40,seed={seed}") for seed in (1, 2))
    model = hw.train(known, method="boosting", teacher="exact", evaluations=60_000, workers=1)
    after, before = (sum(hw.solve(p, "greedy", model=m).value for p in unseen) for m in (model, model.untrained()))
    assert after < before


@pytest.mark.parametrize("form", ["policy", "table"])
@each_method
def test_a_resumed_training_goes_on_as_the_first_would_have(method, form, tmp_path):
    first = trained(ARRAYS[:30], method, form=form, evaluations=1500, out=(path := tmp_path / "model"))
    resumed = hw.train(ARRAYS[:30], out=path, resume=True, evaluations=1500, workers=1)
    assert resumed.training["evaluations"] > first.training["evaluations"]
    whole = trained(ARRAYS[:30], method, form=form, evaluations=resumed.training["evaluations"])
    assert whole.checkpoint.keys() == resumed.checkpoint.keys()
    for name, array in whole.checkpoint.items():
        assert np.array_equal(array, resumed.checkpoint[name]), name


def test_a_forest_in_parts_predicts_as_a_whole_one_does(monkeypatch):
    from hillwise.methods.supervised import forest

    rng, predicted = np.random.default_rng(0), []
    rows, labels = rng.normal(size=(2, 50, 3))
    for part in (1000, 6):
        monkeypatch.setattr(forest, "PART", part)
        grown = None
        for _ in range(2):
            grown = forest.Forest(hw.Boosting(depth=2), 3, grown and grown.arrays())
            grown.show(rows, labels)
            for _ in range(5):
                grown.grow()
        predicted.append(grown.predict(rows))
    assert (len(grown), len(grown.parts)) == (10, 5)
    assert predicted[0] == pytest.approx(predicted[1], abs=1e-5)


def test_labels_are_not_carried_over_to_other_instances():
    first = trained(ARRAYS[:30], "boosting", evaluations=1000)
    assert len(hw.train(ARRAYS[30:60], resume=first, evaluations=0).checkpoint["labels"]) == 0


def test_a_slow_teacher_is_cut_at_the_limit():
    model = hw.train(ARRAYS[:5], method="boosting", teacher="random", teacher_evaluations=1e15, seconds=0.2)
    assert len(model.checkpoint["labels"]) == 0


@each_method
def test_a_table_is_learned_and_survives_its_file(method, tmp_path):
    table_model(method).save(tmp_path / "model")
    model = hw.load(tmp_path / "model")
    results = [hw.solve(problem, model=model) for problem in SHORT[:20]]
    assert sum(r.solution == sorted(p.numbers) for r, p in zip(results, SHORT, strict=False)) >= 18
    assert hw.solve(SHORT[0], model=model.untrained()).status == "unknown"


@each_method
def test_a_table_says_what_it_cannot_do(method, caplog):
    result = hw.solve(hw.Sort([700, 20, 31]), method, model=table_model(method))
    assert (result.status, result.solution, len(result.details["predicted"])) == ("unknown", None, 10)
    assert str(result.details["predicted"]) in caplog.text
    with pytest.raises(hw.InputError, match="10 columns, too few for 11"):
        hw.solve(hw.Sort(range(11)), model=table_model(method))


@pytest.mark.parametrize(
    ("row", "value"),
    [([-1, 1, 5, 9], 0), ([-1, 5, 1, 9], 1), ([-1, 1, 5, 5], None), ([-1, 1, 5, 8], None), ([0, 1, 5, 9], None)],
)
def test_a_prediction_is_never_repaired(row, value):
    class Fixed(Predictor):
        fit = arrays = load = None

        def predict(self, inputs):
            assert inputs.tolist() == [[-1, 5, 9, 1]]
            return np.array([row])

    search = prediction(Task(hw.Sort([5, 9, 1])), Layout(4, np.arange(-1, 10)), Fixed())
    search.advance(1)
    assert (best.verdict.value if (best := search.best(None)) else None) == value


@each_method
def test_without_a_model_it_learns_from_itself_and_asks_no_solver(method, monkeypatch):
    monkeypatch.setattr("hillwise.methods.supervised.teacher.Driver", None)
    problem = hw.Sort([7, 2, 9, 4, 0, 11, 5, 3, 8, 1, 6, 10])  # one order in 479 million
    assert hw.solve(problem, method, evaluations=100_000, target=0).solution == list(range(12))


@pytest.mark.parametrize(
    ("instances", "options", "message"),
    [
        (ARRAYS, {"teacher": "aneal"}, "did you mean 'anneal'"),
        (ARRAYS, {"form": "table", "teacher": "self"}, "needs a solver"),
        (ARRAYS, {"form": "table", "learn": "steps"}, "does not learn steps"),
        ([hw.Sort([0.5, 2])], {"form": "table"}, "whole numbers"),
        (hw.read("tsp", "uniform:n=5"), {"form": "table"}, "one number each"),
    ],
)
def test_what_cannot_be_trained_is_refused(instances, options, message):
    with pytest.raises(hw.InputError, match=message):
        hw.train(instances, method="boosting", evaluations=10, **options)


def test_a_missing_extra_is_answered_with_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(hw.InputError, match=r"pip install 'hillwise\[boosting\]'"):
        hw.train(ARRAYS, method="boosting", evaluations=10)


def test_the_reproduction_scores_no_array_of_the_data_set(monkeypatch):
    monkeypatch.setattr("hillwise.experiments.reproduce.sorting.SIZES", (100, 5000))
    run = Experiment(Setting(quick=True, seconds=0, workers=1))
    for size in (100, 5000):
        seen = {tuple(problem.numbers) for problem in run.problems[:size]}
        trial = run.table(hw.Boosting(), size)
        assert [len(right) for right in trial.right[:9]] == [
            len(set(map(tuple, group.arrays)) - seen) for group in run.groups[:9]
        ]
    assert (trial.share, trial.cells(slice(None))[0], trial.cells(slice(None))[-1]) == (0, "none left", "too long")
