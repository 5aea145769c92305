"""Ranking, against the textbook metrics averaged over every order of tied documents."""

import itertools
import math
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import hillwise as hw
from examples import cranfield

DOCUMENT = st.tuples(st.tuples(*[st.integers(-1, 2)] * 2), st.integers(-1, 3), st.sampled_from("ab"))
DOCUMENTS = st.lists(DOCUMENT, min_size=3, max_size=6).filter(lambda rows: any(row[1] > 0 for row in rows))
METRICS = ["map", "ndcg", "ndcg@2"]


def of_order(grades, metric):
    if max(grades) <= 0:
        return 0
    if metric == "map":
        ranks = [rank for rank, grade in enumerate(grades, 1) if grade > 0]
        return statistics.fmean(found / rank for found, rank in enumerate(ranks, 1))
    found, best = (
        sum(
            (2 ** max(grade, 0) - 1) / math.log2(rank + 2)
            for rank, grade in enumerate(order[: 2 if "@" in metric else None])
        )
        for order in (grades, sorted(grades, reverse=True))
    )
    return found / best


def textbook(rows, weights, metric):
    values = []
    for query in {row[2] for row in rows}:
        scored = [(np.dot(features, weights), grade) for features, grade, own in rows if own == query]
        orders = (sorted(order, key=lambda pair: -pair[0]) for order in itertools.permutations(scored))
        values.append(statistics.fmean(of_order([grade for _, grade in order], metric) for order in orders))
    return statistics.fmean(values)


def sample(queries=12, seed=0):
    rng = np.random.default_rng(seed)
    features = rng.integers(0, 4, (8 * queries, 3))
    return features, (features @ [2, -1, 0] + rng.normal(size=8 * queries)) // 2, np.arange(8 * queries) % queries


@pytest.mark.parametrize("metric", METRICS)
@given(DOCUMENTS, st.tuples(*[st.integers(-2, 2)] * 2))
def test_the_value_is_the_mean_over_all_orders_of_ties(metric, rows, weights):
    problem = hw.Ranking(*zip(*rows, strict=True), metric=metric)
    assert hw.verify(problem, weights).value == pytest.approx(textbook(rows, weights, metric))


def test_sums_of_decimals_that_are_equal_tie():
    assert hw.verify(hw.Ranking([[0.1, 0.2], [0.3, 0]], [1, 0], [1, 1]), [1, 1]).value == 0.75


@pytest.mark.parametrize("metric", METRICS)
def test_deltas_and_features_follow_moves_among_many_ties(metric):
    problem, rng = hw.Ranking(*sample(), metric=metric, resolution=3), np.random.default_rng(0)
    state, (foretold, found) = problem.to_state(problem.greedy()), np.zeros((2, len(problem.state_feature_names)))
    for move in rng.integers(problem.moves(), size=100):
        before = problem.objective(problem.from_state(state))
        if np.isfinite(delta := problem.delta(state, move)):
            problem.features_after(state, move, foretold)
            problem.apply(state, move)
            problem.state_features(problem.to_state(x := problem.from_state(state)), found)
            assert problem.objective(x) == pytest.approx(before + delta) == found[0]
            assert foretold == pytest.approx(found)


def test_the_order_of_the_documents_changes_nothing():
    given, order = sample(), np.random.default_rng(1).permutation(96)
    first, second = (hw.Ranking(*(part[rows] for part in given), held_out=0.25) for rows in (np.arange(96), order))
    result = hw.solve(first, evaluations=500, workers=1)
    assert hw.verify(second, result.solution).value == pytest.approx(result.value)
    assert second.report(result.x) == pytest.approx(first.report(result.x))


def test_held_out_queries_are_scored_and_have_no_say():
    features, grades, queries = sample()
    odd, even = ([part[queries % 2 == rest] for part in (features, grades, queries)] for rest in (1, 0))
    problems = hw.Ranking(*odd), hw.Ranking(features, grades, queries, held_out="even")
    alone, split = (hw.solve(problem, evaluations=500, workers=1) for problem in problems)
    assert alone.solution == split.solution
    report = {"metric": "map", "held_out": hw.verify(hw.Ranking(*even), alone.solution).value, "held_out_queries": 6}
    assert problems[1].report(split.x) == pytest.approx(report)
    assert hw.Ranking(*odd, held_out=tuple(even)).report(split.x) == pytest.approx(report)


def test_a_held_out_file_may_have_other_features(tmp_path):
    (tmp_path / "train").write_text("1 qid:1 1:1 2:0\n0 qid:1 2:1\n")
    for text in ("1 qid:1 0:-9 1:1\n0 qid:1 0:9\n", "1 qid:1 2:-1 3:-9\n0 qid:1 3:9\n"):
        (tmp_path / "test").write_text(text)
        (problem,) = hw.read("ranking", tmp_path / "train", held_out=str(tmp_path / "test"))
        assert problem.report(problem.unlabel([1, -1]))["held_out"] == 1


def test_weights_apply_to_the_features_as_given_whatever_their_scales():
    rng = np.random.default_rng(0)
    features, queries = rng.normal(size=(300, 4)), np.arange(300) % 10
    grades, features = features @ [1, -2, 1, 0] > 1, features * [1e-30, 1, 1e40, 0]
    result = hw.solve(hw.Ranking(sparse.csr_array(features), grades, queries), evaluations=3000, workers=1)
    scores = features @ result.solution
    orders = [grades[queries == query][np.argsort(-scores[queries == query])] for query in range(10)]
    assert result.value == pytest.approx(statistics.fmean(of_order(order, "map") for order in orders))
    assert result.value > 0.99
    assert result.solution[3] == 0


def test_foreign_weights_are_rounded_only_with_a_warning(caplog):
    problem = hw.Ranking(*sample())
    weights = np.array(problem.label(problem.unlabel([0.7, -0.3, 0.1])))
    assert (weights / weights[2], caplog.text) == (pytest.approx([7, -3, 1]), "")
    problem.unlabel([1, math.pi, 0])
    assert "rounded the weights" in caplog.text


def test_grades_below_the_least_relevant_one_do_not_count():
    given = [[3], [2], [1]], [1, 2, 0], [1, 1, 1]
    assert [hw.verify(hw.Ranking(*given, relevant=least), [1]).value for least in (1, 2)] == [1, 0.5]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"metric": "mrr"}, "metric must be"),
        ({"grades": [0, 0]}, "no document is relevant"),
        ({"grades": [1]}, "a row of features, a grade and a query"),
        ({"grades": [2000, 0], "metric": "ndcg"}, "grades of at most 100"),
        ({"features": np.array([[np.nan], [1]])}, "finite"),
        ({"held_out": "odd"}, "no queries to fit"),
        ({"held_out": 30}, "a share between 0 and 1"),
        ({"held_out": ([[1, 2]], [1], [1])}, "held_out has 2 features"),
        ({"resolution": 0}, "resolution must be"),
    ],
)
def test_bad_input_is_refused(change, complaint):
    with pytest.raises(hw.InputError, match=complaint):
        hw.Ranking(**({"features": [[1], [2]], "grades": [1, 0], "queries": [1, 1]} | change))


def test_search_beats_least_squares_and_the_instance_survives_a_file(tmp_path):
    (problem,) = hw.read("ranking", "random:queries=20")
    result = hw.solve(problem, evaluations=3000, workers=1)
    assert result.value > hw.solve(problem, "greedy").value + 0.01
    (path := tmp_path / "ranking.txt").write_text(problem.write()[1])
    assert hw.verify(*hw.read("ranking", path), result.solution).value == result.value


def test_the_example_counts_queries_by_position_and_minus_one_as_not_relevant(tmp_path):
    papers = ["wing flutter", "heat flow in slabs", "shock waves", "flutter of panels"]
    texts = {
        "all": "".join(f".I {at}\n.T\n{text}\n.A\nx\n.W\n{text} .\n" for at, text in enumerate(papers, 1)),
        "qry": ".I 001\n.W\nfluttering wings\n.I 004\n.W\nheat\n",
        "rel": "1 1 1\n1 4 -1\n2 2 4 \n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    cranfield.convert(*(tmp_path / name for name in texts), tmp_path)
    (problem,) = hw.read("ranking", tmp_path / "train.txt", held_out=tmp_path / "test.txt")
    assert (problem.queries.grades.tolist(), problem.held_out.grades.tolist()) == ([4, 0, 0, 0], [1, 0, 0, 0])
    bm25 = problem.unlabel(np.eye(len(problem.units))[0])
    assert (problem.objective(bm25), problem.report(bm25)["held_out"]) == (1, 1)


def test_cranfields_even_queries_are_ranked_better_than_by_bm25(data):
    _, grades, words = cranfield.collection(*(data / "ranking" / n for n in ("cran.all.1400", "cran.qry", "cranqrel")))
    features = np.column_stack([scores.ravel() for scores in cranfield.features(*words).values()])
    problem = hw.Ranking(features, grades.ravel(), np.repeat(np.arange(1, 226), 1400), held_out="even")
    learned, bm25 = hw.solve(problem, evaluations=500, workers=1).x, problem.unlabel(np.eye(features.shape[1])[0])
    assert np.count_nonzero(grades) == 1612
    assert problem.report(learned)["held_out"] > max(0.30, problem.report(bm25)["held_out"] + 0.03)
