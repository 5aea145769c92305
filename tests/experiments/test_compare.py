"""Comparisons: the statistics against SciPy and numbers worked by hand, the controls, fairness and the files."""

import csv
import json
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import hillwise as hw
from hillwise.api.bound import bound
from hillwise.api.instances import problem_class
from hillwise.api.solve import cores
from hillwise.cli.compare import compare_all
from hillwise.cli.flags import CompareFlags, Limits
from hillwise.cli.output import guarded
from hillwise.core.search import Method
from hillwise.experiments.compare import Comparison, compare, plot_anytime, plot_profiles
from hillwise.experiments.compare.entries import Entry, line_up
from hillwise.experiments.compare.files import JOURNAL
from hillwise.experiments.compare.journal import Journal
from hillwise.experiments.compare.plots import anytime, profiles
from hillwise.experiments.compare.runs import Run, Terms
from hillwise.experiments.compare.statistics import holm
from hillwise.experiments.fresh import fresh
from hillwise.experiments.identity import digest
from hillwise.learning.fingerprint import fingerprint
from hillwise.learning.model import Model
from hillwise.methods import METHODS
from hillwise.methods.baselines.greedy import _Built
from hillwise.methods.catalogue import SEARCHES


def tabled(sense="max", asked=None, limit=None, of="value", **tables):
    """A comparison of given results, each a list by instance of lists by seed. For seconds, 99 is unfinished."""
    runs = []
    for label, table in tables.items():
        for instance, row in enumerate(table):
            for seed, result in enumerate(row):
                figures = {"value": 1, "bound": None, "seconds": 1.0, of: result}
                status = "optimal" if of == "seconds" and result != 99 else "feasible"
                names = {"instance": f"i{instance}", "entry": label, "seed": seed}
                runs.append(Run(**names, **figures, status=status, stop="", evaluations=1, trained_on=False))
    terms = Terms(seconds=limit, evaluations=1, target=None, width=None)
    entries = [Entry(label=label) for label in tables]
    facts = {"problem": "p", "stop": "finished", "workers": 1, "failures": {}}
    return Comparison(entries=entries, runs=runs, terms=terms, sense=sense, asked=asked, **facts)


@pytest.mark.parametrize("instances", [1, 7])
@pytest.mark.parametrize(("sense", "outcome"), [("max", "better"), ("min", "worse")])
@pytest.mark.parametrize("centre", [-50, 0, 50])
def test_the_interval_and_p_are_those_of_a_paired_t_test_over_the_right_unit(instances, sense, outcome, centre):
    rng = np.random.default_rng(1)
    a = rng.normal(centre, 3, (instances, 6))
    b = a + rng.normal(2, 1, a.shape)
    found = tabled(sense, a=a, b=b).contrasts["b", "a"]
    expected = stats.ttest_rel(*((b[0], a[0]) if instances == 1 else (b.mean(axis=1), a.mean(axis=1))))
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert (found.p, found.outcome) == (pytest.approx(expected.pvalue), outcome)


def test_equal_entries_are_told_apart_in_at_most_one_comparison_of_twenty():
    rng, claims = np.random.default_rng(0), 0
    for _ in range(200):
        level = rng.normal(100, 5, (5, 1))
        found = tabled(**{label: level + rng.normal(0, 1, (5, 1)) + rng.normal(0, 0.1, (5, 3)) for label in "abcde"})
        claims += any(contrast.outcome != "unclear" for contrast in found.contrasts.values())
    assert claims <= stats.binom.ppf(0.95, 200, 0.05)


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_gaps_are_defined_for_zero_and_negative_values():
    rows = tabled("min", a=[[-10], [0], [0], [8]], b=[[-8], [0], [5], [10]]).rows
    assert (rows["a"].gap, rows["b"].gap) == (0, pytest.approx((0.2 + 0 + 1 + 0.2) / 4))


def test_instances_of_different_scales_are_compared_in_shares():
    found = tabled(a=[[10], [1000], [100]], b=[[9], [800], [70]])
    assert found.contrasts["b", "a"].mean == pytest.approx(-0.2)
    assert "-20%" in str(found)


def test_one_pair_gives_no_verdict_and_a_few_equal_differences_no_claim():
    assert tabled(a=[[1]], b=[[100]]).verdict.startswith("No verdict from a single pair")
    for pairs, outcome in [(2, "unclear"), (5, "unclear"), (6, "better")]:
        found = tabled(a=[[0.1 * k for k in range(pairs)]], b=[[0.1 * k + 1 for k in range(pairs)]]).contrasts["b", "a"]
        assert (found.outcome, found.interval) == (outcome, None)
        assert found.p == pytest.approx(stats.binomtest(pairs, pairs).pvalue)


def test_an_entry_gains_nothing_by_failing_on_the_hard_runs():
    found = tabled(a=[[5, 6, *[1] * 12]], b=[[8, 8, *[None] * 12]])
    contrast = found.contrasts["b", "a"]
    assert (contrast.mean, contrast.wins, contrast.losses, contrast.outcome) == (2.5, 2, 12, "worse")
    assert contrast.p == pytest.approx(stats.binomtest(2, 14).pvalue)
    assert "no feasible solution: 12 of 14 for b" in str(found)
    assert tabled(a=[[None] * 2], b=[[None] * 2]).verdict.startswith("No verdict")


def test_a_tie_on_value_moves_on_to_seconds_where_an_unfinished_run_counts_as_the_limit():
    found = tabled(of="seconds", limit=10, a=[[1], [99]], b=[[2], [4]])
    assert (found.measure, found.rows["a"].mean, found.rows["a"].finished) == ("seconds", 5.5, 1)
    assert "All entries tie on value" in str(found)
    (_, a), (ratios, b) = profiles(found)
    assert (a[-1], list(ratios[:2]), list(b[:2])) == (0.5, [1, 2], [0.5, 1])


@pytest.mark.parametrize(("sense", "wins"), [("max", 2), ("min", 0)])
def test_a_tie_with_no_proof_moves_on_to_the_bound_where_tighter_wins(sense, wins):
    found = tabled(sense, of="bound", a=[[9], [8]], b=[[7], [5]])
    assert (found.measure, found.contrasts["b", "a"].wins) == ("bound", wins)


def test_a_proof_of_infeasibility_beats_any_bound():
    found = tabled(asked="bound", of="bound", a=[[9], [8]], b=[[None], [None]])
    runs = [
        replace(run, status="infeasible") if (run.entry, run.instance) == ("b", "i0") else run for run in found.runs
    ]
    found = replace(found, runs=runs)
    assert (found.contrasts["b", "a"].wins, found.contrasts["b", "a"].losses, found.rows["b"].missing) == (1, 1, 1)


def test_with_a_width_each_run_is_a_bound():
    graphs, orders = hw.read("mis", "ba:n=40,m=4,count=3"), ["natural", "min-in-state"]
    found = compare(graphs, orders, width=3)
    expected = np.array([[bound(graph, 3, order=order).relaxed for graph in graphs] for order in orders])
    assert [row.mean for row in found.rows.values()] == pytest.approx(expected.mean(axis=1))
    assert (found.measure, found.contrasts[orders[1], orders[0]].wins) == ("relaxed", (expected[1] < expected[0]).sum())


@dataclass
class Worth:
    worth: np.ndarray
    sense = "max"

    def space(self):
        return hw.Binary(len(self.worth))

    def objective(self, x):
        total = 0.0
        for item in range(len(x)):
            total += self.worth[item] * x[item]
        return total

    @cached_property
    def ranking(self):
        return np.argsort(-self.worth)

    @classmethod
    def generate(cls, rng, n):
        return cls(rng.uniform(1, 2, n))


@dataclass(frozen=True, kw_only=True)
class Take(Method):
    """Take the best few items. A model adds to their number."""

    name = "take"
    few: int = 4
    model: Model | None = None
    found_cached: list = field(default_factory=list, compare=False, repr=False)

    @classmethod
    def follows(cls, model):
        return model.learn == "count"

    def start(self, task, rng, worker):
        self.found_cached.append("ranking" in vars(task.problem))
        x = np.zeros(len(task.problem.worth), int)
        x[task.problem.ranking[: self.few + (int(self.model.weights["more"][0]) if self.model else 0)]] = 1
        return _Built(task.candidate(task.space.convert(x)))


def model(more, at_first=0, seen=()):
    weights = {"weights": {"more": np.array([float(more)])}, "initial": {"more": np.array([float(at_first)])}}
    trained_on = [fingerprint(problem) for problem in seen]
    return Model(problem="Worth", learn="count", method="es", features=[], trained_on=trained_on, **weights)


@pytest.fixture
def worths(monkeypatch):
    monkeypatch.setitem(METHODS, "take", Take)
    monkeypatch.setitem(SEARCHES, "take", Take)
    return hw.read(Worth, "some:n=10,count=6")


@pytest.mark.parametrize(
    ("more", "at_first", "outcome", "words"),
    [
        (2, 0, "helped", "Learning helped:\n  model is better than the hand rule"),
        (-2, 0, "hurt", "Learning hurt:\n  model is worse than the hand rule"),
        (-1, -3, "no", "model is better than its untrained self"),
        (2, 2, "no", "still has its untrained weights"),
    ],
)
def test_learning_helped_only_if_the_model_beats_both_controls(worths, more, at_first, outcome, words):
    found = compare(worths, [model(more, at_first)], evaluations=10, runs=1)
    assert found.learning == {"model": outcome}
    assert words in found.verdict
    assert found.rows["take"].mean == pytest.approx(np.mean([np.sort(p.worth)[-4:].sum() for p in worths]))


def test_controls_are_added_once(worths):
    entries = line_up({"rule": "take", "a": model(1), "b": model(2), "c": Take(few=2, model=model(1))}, False)
    assert [(entry.label, entry.hand_rule, entry.untrained) for entry in entries[1:4]] == [
        ("a", "rule", "a untrained"),
        ("b", "rule", "a untrained"),
        ("c", entries[5].label, "c untrained"),
    ]
    assert len(entries) == 7


def test_training_instances_are_flagged_everywhere(worths, tmp_path):
    found = compare(worths, [model(1, seen=worths[1:2])], evaluations=10, runs=1, out=tmp_path)
    rows = csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())
    assert [(r["entry"], r["instance"][-2:]) for r in rows if r["trained_on"] == "True"] == [("model", "#2")]
    assert "model *" in (tmp_path / "summary.txt").read_text()
    assert "trained on 1 of 6 instances" in found.verdict


def test_an_answer_that_a_search_was_given_is_shown_as_borrowed(worths, tmp_path, monkeypatch):
    monkeypatch.setattr("hillwise.core.driver.PATIENCE", -1)
    monkeypatch.setattr(_Built, "opening", lambda _: type("Other", (Take,), {"name": "other"})(few=3))
    for _ in ("run", "from the journal"):
        found = compare(worths[:2], ["take:few=2", "take"], seconds=60, runs=1, workers=1, out=tmp_path)
        assert [run.borrowed_from for run in found.runs] == ["other", None] * 2
    assert "Borrowed runs end with the answer of other" in str(found)
    assert "take:few=2 has another method's answer in 2 of 2 runs" in found.verdict


def test_no_run_finds_the_set_up_of_another(worths):
    cached = []
    compare(worths, {"a": Take(found_cached=cached), "b": Take(few=5, found_cached=cached)}, evaluations=10)
    assert cached
    assert not any(cached)
    assert "ranking" not in vars(worths[0])


def test_a_run_cannot_change_the_lists_of_the_next():
    (graph,) = hw.read("maxcut", "ba:n=9,m=2")
    labels = fresh(graph).graph.labels
    assert labels == graph.graph.labels and labels is not graph.graph.labels


def test_each_run_is_the_solve_of_its_seed_however_many_go_side_by_side():
    graphs = hw.read("maxcut", "ba:n=60,m=4,count=2")
    found = compare(graphs, ["anneal", hw.Tabu()], evaluations=2000, runs=2, seed=5, workers=3)
    alone = [
        hw.solve(graph, method, evaluations=2000, seed=seed, workers=1).value
        for graph in graphs
        for seed in (5, 6)
        for method in ("anneal", "tabu")
    ]
    assert [run.value for run in found.runs] == alone
    assert [gap[-1] for _, gap in anytime(found)] == pytest.approx([row.gap for row in found.rows.values()])
    assert all((np.diff(gap) <= 1e-12).all() for _, gap in anytime(found))


def test_timed_runs_get_a_core_each(worths):
    assert compare(worths[0], ["take", "take:few=2"], seconds=60, runs=1, workers=cores() + 1).workers == cores()


def test_uncompiled_runs_go_one_at_a_time():
    threads = set()

    class Simulated(Worth):
        def objective(self, x):
            threads.add(threading.current_thread())
            return float(x.sum())

    compare(Simulated(np.ones(5)), ["random", "random"], evaluations=100, runs=3, workers=4)
    assert len(threads - {threading.main_thread()}) == 1


@pytest.mark.parametrize(("after", "kept"), [(1, 0), (5, 4)])
def test_ctrl_c_keeps_the_complete_pairs(worths, tmp_path, after, kept):
    def interrupt(progress):
        if progress.done == after:
            signal.raise_signal(signal.SIGINT)

    found = compare(worths, ["take", "take:few=2"], evaluations=10, workers=1, callback=interrupt, out=tmp_path)
    assert (found.stop, len(found.to_dict()["runs"])) == ("interrupt", kept)
    assert "stopped" in str(found).lower()


@pytest.fixture
def rerun(worths, tmp_path, monkeypatch):
    """Compares into one folder. Gives the comparison, and the number of runs that were done."""
    monkeypatch.setattr(Comparison, "save", lambda *_: None)

    def run(instances=worths[:2], entries=("take", "take:few=2"), stop_at=None, **options):
        done, options = [], {"evaluations": 10, "runs": 2, "workers": 1, "out": tmp_path} | options
        found = compare(instances, entries, callback=lambda p: done.append(p) or len(done) == stop_at, **options)
        return found, len(done)

    return run


def test_a_killed_comparison_goes_on_from_its_last_whole_line(rerun, tmp_path):
    first, _ = rerun()
    lines = (tmp_path / JOURNAL).read_text().splitlines(keepends=True)
    (tmp_path / JOURNAL).write_text("".join(lines[:4]) + lines[4][:50])
    second, done = rerun()
    assert (done, [run.value for run in second.runs]) == (5, [run.value for run in first.runs])
    third, done = rerun()
    assert (done, third.runs, third.runs[0].history) == (0, second.runs, first.runs[0].history)


def test_a_journal_of_format_1_resumes(rerun, tmp_path, monkeypatch):
    sample = Path(__file__).with_name("journal-format-1.jsonl").read_text()
    saved = {(run["instance"], run["entry"], run["seed"]): run for run in map(json.loads, sample.splitlines()[1:])}
    (tmp_path / JOURNAL).write_text(sample)
    assert rerun()[1] == 8  # a key follows hillwise's source, which is no longer the sample's
    keys = {job: run["key"] for job, run in saved.items()}
    monkeypatch.setattr(Journal, "key", lambda _, job: keys.get((job.instance, job.entry.label, job.seed), ""))
    found, done = rerun()
    runs = {(run.instance, run.entry, run.seed): run for run in found.runs}
    assert (len(saved), done, len(runs)) == (3, 5, 8)
    for job, run in saved.items():
        assert (runs[job].value, runs[job].seconds) == (run["value"], run["seconds"])
        assert [seen.value for seen in runs[job].history] == [seen[0] for seen in run["history"]]


def test_only_runs_on_equal_terms_are_taken_from_the_journal(rerun, worths, monkeypatch):
    assert [rerun(stop_at=3)[1], rerun()[1], rerun(runs=3)[1]] == [3, 5, 4]
    assert [rerun(**other)[1] for other in ({"evaluations": 11}, {"seed": 7}, {"target": 99}, {"seconds": 9})] == [
        8
    ] * 4
    assert rerun(entries={"take": "take:few=3", "renamed": "take:few=2"})[1] == 4
    assert rerun(entries=["take", "take"])[1] == 4
    assert [rerun(entries=[model(more)])[1] for more in (1, 1, 2)] == [8, 0, 4]
    worths[0].worth[3] += 1
    assert rerun()[1] == 4
    monkeypatch.setattr(Worth, "objective", lambda self, x: float(x.sum()))
    assert rerun()[1] == 8


def test_a_page_alone_keeps_its_journal_only_while_unfinished(rerun, tmp_path):
    rerun(out=tmp_path / "page.html", stop_at=3)
    assert [file.name for file in tmp_path.iterdir()] == [f"page.html.{JOURNAL}"]
    assert (rerun(out=tmp_path / "page.html")[1], list(tmp_path.iterdir())) == (5, [])


@pytest.mark.parametrize(("text", "message"), [('{"format_version": 2}', "format version 2"), ("mine", "no journal")])
def test_a_journal_that_cannot_be_read_is_left_alone(rerun, tmp_path, text, message):
    (tmp_path / JOURNAL).write_text(text)
    with pytest.raises(hw.InputError, match=message):
        rerun()
    assert (tmp_path / JOURNAL).read_text() == text


USERS_FILES = {
    "helper.py": "RATE = 2\ndef cost(x):\n    return RATE * x.sum()\n",
    "late.py": "FEE = 4\n",
    "mine.py": """
import dataclasses, functools, threading
import helper
KINDS = {"a", "b", "c", "d"}
@dataclasses.dataclass
class Mine:
    names: set = dataclasses.field(default_factory=lambda: {"x", "y", "z"})
    lock: object = dataclasses.field(default_factory=threading.Lock)
    sense = "max"
    @functools.cached_property
    def extra(self):
        return 7
    def objective(self, x):
        import late
        return helper.cost(x) + len(KINDS) + self.extra + late.FEE
""",
}


def test_the_digest_of_a_problem_follows_its_code_and_not_the_process(tmp_path, monkeypatch):
    def found(old="", new=""):
        for name, text in USERS_FILES.items():
            (tmp_path / name).write_text(text.replace(old, new))
        (problem := problem_class(f"{tmp_path}/mine.py:Mine")()).extra  # noqa: B018
        del sys.modules["helper"]
        return digest(problem)

    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    edits = [("= 2", "= 3"), ("RATE *", "RATE +"), ("= 4", "= 5"), ('"d"', '"e"'), ("max", "min"), ("n 7", "n 8")]
    assert len({found(), *(found(*edit) for edit in edits)}) == 7
    expected = found("    sense", "    # a comment\n    sense")
    script = "import mine; from hillwise.experiments.identity import digest; print(digest(mine.Mine()))"
    ended = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ended.stdout.strip() == expected == found()


def test_a_bad_instance_is_left_out(worths):
    found = compare([Worth(np.array([np.nan] * 9)), *worths], ["take", "take:few=2"], evaluations=10, runs=1)
    assert (list(found.failures), len(found.instances)) == (["instance 1"], 6)
    with pytest.raises(hw.InputError, match="trained for Worth"):
        compare(hw.read("mis", "ba:n=9,m=2"), [model(1)], evaluations=10)


@pytest.mark.parametrize(
    ("entries", "options", "message"),
    [
        (["take"], {}, "at least two"),
        (["take", "aneal"], {}, "did you mean 'anneal'"),
        (["take", "take:few"], {}, "KEY=VALUE"),
        (["take", "take:fwe=1"], {}, "did you mean 'few'"),
        (["take", "take"], {"runs": 0}, "runs must be"),
        (["take", "take"], {"measure": "relaxed"}, "without a width"),
        (["natural", "degree"], {"width": 2, "seconds": 1}, "do not fit"),
        (["take", "take"], {"out": Path(__file__)}, "it is a file"),
    ],
)
def test_bad_requests_are_refused_before_any_run(worths, entries, options, message):
    with pytest.raises(hw.InputError, match=message):
        compare(worths, entries, callback=pytest.fail, **options)


def test_labels_stay_text_in_the_csv_and_the_pictures(tmp_path):
    labels = ["=1+1", r"_$\nonsense^$"]
    found = tabled(**dict(zip(labels, ([[-1, -2]], [[-3, None]]), strict=True)))
    found.save(tmp_path)
    first = next(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert (first["entry"], first["value"]) == ("'=1+1", "-1")
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("profiles.png", "anytime.png"))
    for plot in (plot_profiles, plot_anytime):
        plot(found, axis := Figure().subplots())
        assert [text.get_text() for text in axis.get_legend().get_texts()] == labels


def test_the_command_labels_models_by_file_and_goes_on_after_a_bad_input(worths, tmp_path, capsys):
    model(2).save(file := tmp_path / "counter.safetensors")
    sources, methods = ["missing.txt", "some:n=10,count=6"], [f"take:few=1,model={file}"]
    flags, limits = CompareFlags(method=methods, model=[file], runs=1), Limits(evaluations=10, workers=1)
    assert guarded(lambda: compare_all(Worth, sources, flags, limits, ["few=3"]), as_json=True) == 2
    out, err = capsys.readouterr()
    found = json.loads(out)
    assert "missing.txt" in err
    assert [entry["method"] for entry in found["entries"][:2]] == ["take:few=1", "take:few=3"]
    assert found["entries"][0]["entry"] == "counter"
    assert list(found["learning"].values()) == ["helped", "helped"]
