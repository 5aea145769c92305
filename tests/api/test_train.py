"""Training by evolution strategies, and model files."""

import dataclasses
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

import hillwise as hw
from examples.auction import Auction
from hillwise.core.budget import Budget
from hillwise.learning.fingerprint import fingerprint
from hillwise.methods.evolution.diagrams import DiagramTraining

SAMPLE = Path(__file__).with_name("model-format-1.safetensors")


def graphs(count=30, seed=0, problem="mis", n=40):
    return hw.read(problem, f"ba:n={n},m=5,count={count},seed={seed}")


def mean_bound(instances, width, kind, **options):
    return np.mean([getattr(hw.bound(instance, width, **options), kind) for instance in instances])


def same(first, second):
    return first.keys() == second.keys() and all((first[name] == second[name]).all() for name in first)


@pytest.mark.parametrize(
    ("make", "kind", "width"),
    [
        (lambda **more: graphs(n=60, **more), "restricted", 2),
        (lambda **more: graphs(n=50, **more), "relaxed", 6),
        (lambda **more: graphs(problem="maxcut", n=30, **more), "restricted", 2),
        (lambda **more: graphs(problem="maxcut", n=30, **more), "relaxed", 6),
        (lambda count, seed: hw.read(Auction, f"random:bids=30,goods=20,count={count},seed={seed}"), "relaxed", 6),
    ],
)
def test_a_model_beats_its_untrained_self_on_unseen_instances(make, kind, width):
    model, unseen = hw.train(make(count=120, seed=0), kind, width=width, evaluations=25_000), make(count=60, seed=1)
    trained, untrained = (mean_bound(unseen, width, kind, model=m) for m in (model, model.untrained()))
    assert trained < untrained if kind == "relaxed" else trained > untrained
    assert untrained == pytest.approx(mean_bound(unseen, width, kind), rel=0.01)  # it starts as the hand rule


def test_two_instances_are_enough_to_learn_from():
    model, unseen = hw.train(graphs(2, n=50), "relaxed", width=6, evaluations=25_000), graphs(60, seed=1, n=50)
    assert mean_bound(unseen, 6, "relaxed", model=model) < mean_bound(unseen, 6, "relaxed")


def test_a_model_guides_a_proof():
    model = hw.train(graphs(10), "relaxed", width=4, evaluations=64)
    for instance in graphs(3, seed=1):
        result = hw.solve(instance, model=model, evaluations=10**7)
        assert (result.status, result.value) == ("optimal", hw.solve(instance, "exact").value)


def test_resuming_gives_the_same_run_as_not_stopping_with_any_number_of_workers(tmp_path):
    file, generation = tmp_path / "model.safetensors", 256
    whole = hw.train(graphs(), "restricted", evaluations=4 * generation, seed=3, workers=1)
    hw.train(graphs(), "restricted", evaluations=2 * generation, seed=3, workers=2, out=file)
    resumed = hw.train(graphs(), evaluations=2 * generation, workers=3, out=file, resume=True)
    assert same(resumed.checkpoint, whole.checkpoint)
    assert resumed.training["evaluations"] == whole.training["evaluations"] == 4 * generation


def test_ctrl_c_leaves_the_best_model_in_the_file(tmp_path):
    file, seen = tmp_path / "model.safetensors", []

    def interrupt(progress):
        seen.append(progress)
        if len(seen) == 3:
            signal.raise_signal(signal.SIGINT)

    model = hw.train(graphs(), "restricted", evaluations=10_000, out=file, callback=interrupt)
    assert (model.training["interrupted"], model.training["validation"], len(seen)) == (True, seen[-1].best, 3)
    assert same(hw.load(file).weights, model.weights)


def test_ctrl_c_before_the_first_round_does_not_wait_for_a_set_up(monkeypatch, tmp_path):
    def endless(*_):
        signal.raise_signal(signal.SIGINT)
        pytest.fail("the set-up went on")

    monkeypatch.setattr(DiagramTraining, "validate", endless)
    model = hw.train(graphs(3), "restricted", out=tmp_path / "model")
    assert (model.training["interrupted"], model.training["validation"]) == (True, "not measured")
    assert same(hw.load(tmp_path / "model").weights, model.initial)


def test_a_round_that_is_cut_at_the_limit_leaves_time_to_validate_those_before(monkeypatch):
    now, seen, advance, validate = [0.0], [], DiagramTraining.advance, DiagramTraining.validate

    def spend(training, seconds):
        for _ in range(seconds):
            training.course.require_time()
            now[0] += 1

    monkeypatch.setattr(Budget, "elapsed", lambda _: now[0])
    monkeypatch.setattr(DiagramTraining, "validate", lambda self, w: spend(self, 10) or validate(self, w))
    monkeypatch.setattr(
        DiagramTraining, "advance", lambda self, p: spend(self, 99 if p > 0.2 else 9) or advance(self, p)
    )
    hw.train(graphs(3), "restricted", seconds=100, callback=seen.append)
    assert [(progress.seconds, progress.evaluations > 0) for progress in seen] == [(10, False), (95, True)]


def test_a_short_training_says_what_it_had_no_time_for(caplog):
    assert hw.train(graphs(1) * 20_000, "restricted", seconds=0).training["instances"] < 20_000
    assert "of the 20,000 instances" in caplog.text and "no round of training ended" in caplog.text


def test_an_older_model_is_never_lost(tmp_path):
    (file := tmp_path / "model.safetensors").write_bytes(SAMPLE.read_bytes())
    hw.train(graphs(), "restricted", evaluations=10_000, out=file, callback=lambda progress: True)
    assert file.read_bytes() == SAMPLE.read_bytes()
    hw.train(graphs(), "restricted", evaluations=1, out=file)
    assert (tmp_path / "model.safetensors.previous").read_bytes() == SAMPLE.read_bytes() != file.read_bytes()


def test_a_model_knows_the_instances_that_it_saw_under_any_name(tmp_path):
    model = hw.train(graphs(4), "restricted", evaluations=1)
    files = hw.generate("mis", "ba:n=40,m=5,count=5", tmp_path)
    assert [model.has_seen(*hw.read("mis", file)) for file in files] == [True] * 4 + [False]


def test_instances_that_differ_in_any_kind_of_data_are_told_apart():
    kinds = [{1}, {2}, b"a", b"b", np.array(["x"]), np.array(["y"]), [2**20000], [2**20001], "\udc80"]
    assert len({fingerprint(SimpleNamespace(data=data)) for data in kinds}) == len(kinds)


def test_numbers_from_numpy_are_saved_as_options(tmp_path):
    hw.train(graphs(3), "restricted", evaluations=1, seed=np.int64(3), width=np.int64(2), out=tmp_path / "model")
    assert hw.load(tmp_path / "model").training["seed"] == 3


def test_a_model_saved_in_format_1_opens_and_guides():
    model, unseen = hw.load(SAMPLE), graphs(40, seed=1, n=60)
    assert (model.problem, model.learn, model.method) == ("mis", "restricted", "es")
    assert mean_bound(unseen, 2, "restricted", model=model) > mean_bound(unseen, 2, "restricted")


@given(st.data())
def test_a_damaged_file_is_refused_or_still_the_same_model(tmp_path_factory, data):
    content, file = bytearray(SAMPLE.read_bytes()), tmp_path_factory.mktemp("models") / "damaged"
    at = data.draw(st.integers(0, len(content) - 1))
    content[at] ^= data.draw(st.integers(1, 255))
    file.write_bytes(content[:at] if data.draw(st.booleans()) else content)
    try:
        assert same(hw.load(file).weights, hw.load(SAMPLE).weights)
    except hw.InputError as error:
        assert str(file) in str(error)


def test_a_model_that_does_not_fit_gets_a_clear_error(tmp_path):
    model, (graph,) = hw.load(SAMPLE), graphs(1)
    save_file({"a": np.zeros(1)}, tmp_path / "other.safetensors")
    for attempt, message in [
        (lambda: hw.bound(hw.MaxCut(graph.graph), 2, model=model), "trained for mis, not for maxcut"),
        (lambda: hw.solve(hw.MaxCut(graph.graph), model=model), "trained for mis, not for maxcut"),
        (lambda: hw.solve(graph, "tabu", model=model), "tabu cannot follow"),
        (lambda: hw.bound(graph, 2, model=dataclasses.replace(model, features=["x"])), "trained on the features"),
        (lambda: hw.bound(graph, 2, model=dataclasses.replace(model, weights={})), "damaged"),
        (lambda: hw.load(tmp_path / "other.safetensors"), "not a hillwise model"),
        (lambda: hw.train([graph], "relaxed", resume=model), "learns restricted by es, not relaxed"),
        (lambda: hw.train(hw.read("mis", "er:n=20001,p=0"), "relaxed"), "at most 20,000 variables"),
        (lambda: hw.train([graph, hw.MaxCut(graph.graph)]), "one problem"),
        (lambda: hw.train("graph.txt"), "expected problems"),
        (lambda: hw.train([graph], method=hw.Anneal()), "unknown trainer 'anneal'"),
        (lambda: hw.train([graph], resume=str(SAMPLE)), "resume must be"),
    ]:
        with pytest.raises(hw.InputError, match=message):
            attempt()
