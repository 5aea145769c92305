"""The command line, from arguments to output, files and exit code."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hillwise.cli.app import main
from hillwise.core.driver import Driver

ROOT = Path(__file__).parents[2]
FIELDS = "problem instance method status stop value bound gap solution seconds compile_seconds evaluations seed"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("path.txt").write_text("a b\nb c\nc d\nd e\n")

    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        return ended.value.code or 0, *capsys.readouterr()

    return run


def objects(out):
    return [json.loads(line) for line in out.splitlines()]


def test_json_has_every_field_and_the_files_labels(run):
    code, out, _ = run("solve mis path.txt --json")
    (result,) = objects(out)
    assert (code, result["status"], result["value"], result["solution"]) == (0, "optimal", 3, ["a", "c", "e"])
    assert set(FIELDS.split()) <= set(result)


def test_a_saved_solution_verifies_and_starts_a_run(run):
    run("solve mis path.txt --out best.json")
    assert run("verify mis path.txt best.json")[:2] == (0, "path.txt: valid, with the value 3\n")
    assert objects(run("solve mis path.txt --start best.json --evaluations 0 --json")[1])[0]["value"] == 3
    assert "not of maxcut" in run("verify maxcut path.txt best.json")[2]


@pytest.mark.parametrize(("problem", "out"), [("maxcut er:n=30,p=0.5", "best.json"), ("tsp uniform:n=20", "best.tour")])
def test_a_better_saved_result_is_replaced_only_when_asked(run, problem, out):
    def solve(flags):
        code, printed, err = run(f"solve {problem} --method random --workers 1 --json --out {out} {flags}")
        saved = objects(run(f"verify {problem} {out} --json")[1])[0]["value"]
        return code, saved == objects(printed)[0]["value"], "--replace overwrites it" in err

    assert solve("--evaluations 40") == solve("--evaluations 9000") == (0, True, False)
    assert solve("--evaluations 40") == (0, False, True)
    assert solve(f"--evaluations 40 --start {out}") == solve("--evaluations 40 --replace") == (0, True, False)


def test_a_saved_proof_outlives_an_equal_value_but_not_an_edit_of_the_instance(run):
    def saved_after(flags):
        err = run(f"solve mis path.txt --out best.json {flags}")[2]
        return json.loads(Path("best.json").read_text())["status"], "the same value, proved optimal" in err

    unproved = "--method random --start best.json --evaluations 0"
    assert saved_after("") == saved_after("") == ("optimal", False)
    assert saved_after(unproved) == ("optimal", True)
    Path("path.txt").write_text("a b\nb c\nc d\nd e\nd f\n")  # a, c, e is still a solution, but f can join it
    assert saved_after(unproved) == ("feasible", False)


SLOPPY = """
import subprocess
import numpy as np
import hillwise as hw

class Sloppy:
    sense = "max"
    def space(self):
        return hw.Binary(12)
    def objective(self, x):
        return x.sum()
    def greedy(self):
        return np.arange(12) < int(open("count").read())
    def label(self, x):
        subprocess.run(["echo", "chatter"])
        return {item: "in" for item in np.flatnonzero(x)}
    def draw(self, x):
        return self.missing
    @classmethod
    def generate(cls, rng):
        return cls()
"""


def test_faults_in_how_a_class_shows_its_answer_do_not_cost_the_answer(run):
    Path("mine.py").write_text(SLOPPY)
    line = "solve mine.py:Sloppy any: --method greedy --out best.json"
    for count in "53":
        Path("count").write_text(count)
        code, out, err = run(line)
        assert (code, f": {count} (feasible)" in out, "No picture: AttributeError at mine.py" in out) == (0, True, True)
    assert "with the better value 5" in err
    ended = subprocess.run([sys.executable, "-m", "hillwise", *line.split(), "--json"], capture_output=True, text=True)
    assert (json.loads(ended.stdout)["solution"], "chatter" in ended.stderr) == (dict.fromkeys("012", "in"), True)


def test_outputs_are_tried_before_the_work_and_do_not_overwrite_each_other(run):
    Path("all/path.txt.json").mkdir(parents=True)
    code, out, err = run("solve mis path.txt --out all")
    assert (code, out, "is a folder" in err) == (2, "", True)
    assert run("solve mis path.txt --out both --plot both")[0] == 0
    assert sorted(file.name for file in Path("both").iterdir()) == ["path.txt.json", "path.txt.png"]


@pytest.mark.parametrize(
    "old", ["notes", '{"solution": ["a"], "value": 9}', '{"solution": ["a", "b", "c", "e"], "value": 4}']
)
def test_a_file_that_only_claims_to_be_better_is_replaced(run, old):
    Path("best.json").write_text(old)
    assert run("solve mis path.txt --out best.json")[0] == 0
    assert json.loads(Path("best.json").read_text())["value"] == 3


def test_verify_holds_a_solution_to_the_options_that_it_was_saved_with(run):
    Path("items.txt").write_text("3 50\n60 10\n100 20\n120 30\n")
    run("solve knapsack items.txt --set capacity=60 --out best.json")
    assert run("verify knapsack items.txt best.json --set capacity=60") == (
        0,
        "items.txt: valid, with the value 280\n",
        "",
    )
    code, out, err = run("verify knapsack items.txt best.json")
    assert (code, out, "verify it with --set capacity=60" in err) == (2, "", True)
    code, _, err = run("verify knapsack items.txt best.json --set capacity=55")
    assert (code, "saved with --set capacity=60, but the instance is now read with --set capacity=55" in err) == (
        1,
        True,
    )


def test_a_solution_saved_in_format_1_opens(run):
    assert run(f"verify mis path.txt {Path(__file__).with_name('solution-format-1.json')}")[0] == 0


@pytest.mark.parametrize(
    ("content", "code", "message"),
    [
        ('["a", "b"]', 1, "an edge joins a and b"),
        ('["z"]', 1, "there is no vertex z"),
        ('["a", "a"]', 1, "listed twice"),
        ('{"solution": ["a"], "value": 3}', 1, "states the value 3, but it is 1"),
        ('{"format_version": 2, "solution": []}', 2, "upgrade hillwise"),
        ('{"solution":\n[', 2, "answer.json:2: expected JSON"),
    ],
)
def test_a_wrong_solution_fails_verify(run, content, code, message):
    Path("answer.json").write_text(content)
    ended, out, err = run("verify mis path.txt answer.json")
    assert (ended, message in out + err) == (code, True)


def test_a_bad_instance_is_reported_and_the_rest_run(run):
    Path("bad.col").write_text("p edge 3 1\ne 1 x\n")
    code, out, err = run("solve mis bad.col missing.txt path.txt ba:n=8-12,m=2,count=2 path.txt --json --out all")
    assert (code, len(objects(out)), len(list(Path("all").iterdir()))) == (2, 4, 4)
    assert "bad.col:2:" in err
    assert "missing.txt: no such file" in err
    assert run("verify mis ba:n=8-12,m=2,count=2 all")[1].count("valid") == 2


@pytest.mark.parametrize(
    ("problem", "family"),
    [
        ("maxcut", "er:n=9,p=0.4"),
        ("knapsack", "uniform:n=9"),
        ("binpack", "uniform:n=9"),
        ("tsp", "uniform:n=7"),
        ("hp", "random:n=9"),
    ],
)
def test_generated_files_are_the_familys_instances(run, problem, family):
    files = run(f"generate {problem} {family},count=3,seed=4 --out made")[1].split()
    direct, through_files = (
        objects(run(f"solve {problem} {s} --json")[1]) for s in (f"{family},count=3,seed=4", " ".join(files))
    )
    assert [result["value"] for result in through_files] == pytest.approx([result["value"] for result in direct])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve maxcat path.txt", "did you mean 'maxcut'"),
        ("solve mis path.txt --method beam --set widht=3", "did you mean 'width'"),
        ("solve mis path.txt --set width", "KEY=VALUE"),
        ("solve mis path.txt --seconds soon", "soon"),
        ("solve mis ba:n=10", "ba:n=N,m="),
        ("solve mis grid:n=10", "choose from ba, er"),
        ("solve trap path.txt", "is no family"),
        ("solve mis path.txt --out path.txt", "would overwrite an input"),
        ("solve mis path.txt --out path.txt/best.json", "cannot write"),
        ("solve mis path.txt --plot best.pgf", "format of a plot"),
        ("train mis path.txt --seconds inf --out m", "must be finite"),
        ("reproduce czibula path.txt", "makes its own instances"),
        ("solve mis", "INPUTS"),
    ],
)
def test_bad_usage_exits_with_2(run, line, message):
    code, out, err = run(line)
    assert (code, out, message in err) == (2, "", True), err


def test_no_feasible_solution_exits_with_3_and_names_the_cause(run):
    Path("sizes.txt").write_text("2\n10\n13\n17\n")
    code, out, _ = run("solve binpack sizes.txt --json")
    (result,) = objects(out)
    assert (code, result["status"], result["solution"]) == (3, "infeasible", None)
    assert "item 1" in result["nearest"]["broken"][0]


def test_a_negative_target_is_a_number(run):
    assert objects(run("solve hp HPPHPPH --target -2 --json")[1])[0]["value"] == -2


def test_a_users_class_is_solved_checked_and_blamed_by_line(run):
    source = (ROOT / "examples" / "team.py").read_text()
    Path("mine.py").write_text(source.replace("import math", "import math\nprint('loading')"))
    code, out, _ = run("solve mine.py:ProvableTeam random: --set n=9 --json")
    assert (code, objects(out)[0]["status"]) == (0, "optimal")
    assert run("check mine.py:ProvableTeam random:n=9")[0] == 0
    Path("mine.py").write_text(source.replace("math.ceil(best_rate * state[0])", "0"))
    code, out, _ = run("check mine.py:ProvableTeam random:n=9")
    assert (code, "`bound` gave the bound 0" in out) == (1, True)
    Path("mine.py").write_text(source.replace("(self.skill * x).sum()", "self.skil"))
    code, _, err = run("solve mine.py:Team random:n=9")
    assert (code, "AttributeError at mine.py:" in err) == (2, True)


def test_a_solution_in_a_users_own_terms_verifies_or_is_refused(run):
    hooks = "    def unlabel(self, given):\n        return given['in']\n"
    Path("mine.py").write_text(f"from examples.team import Team\n\n\nclass Named(Team):\n{hooks}")
    for content, code, message in [('{"in": [0, 0]}', 0, "valid, with"), ('{"out": []}', 1, "cannot read it")]:
        Path("bare.json").write_text(content)
        ended, out, _ = run("verify mine.py:Named random:n=2 bare.json")
        assert (ended, message in out) == (code, True)


def test_list_shows_options_with_their_meaning(run):
    assert "--set width=  States kept per layer" in run("list")[1]
    assert "anneal" in json.loads(run("list --json")[1])["problems"]["tsp"]["methods"]


def test_ctrl_c_prints_and_saves_the_best_so_far(tmp_path):
    line = f"solve maxcut er:n=300,p=0.1 --method anneal --seconds 600 --json --out {tmp_path / 'best.json'}"
    process = subprocess.Popen(
        [sys.executable, "-m", "hillwise", *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    next(line for line in process.stderr if "best" in line)
    process.send_signal(signal.SIGINT)
    (result,) = objects(process.communicate()[0])
    assert (process.returncode, result["stop"]) == (130, "interrupt")
    assert json.loads((tmp_path / "best.json").read_text())["solution"] == result["solution"]


def test_help_loads_no_numerical_library():
    code = "import sys, hillwise.cli.app; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_train_bound_solve_and_compare_share_a_model(run):
    code, out, err = run("train mis ba:n=40,m=4,count=20 --learn restricted --evaluations 2000 --out m.safetensors")
    assert (code, "saved to m.safetensors" in out, "mean restricted bound" in err) == (0, True, True)
    (resumed,) = objects(run("train mis ba:n=40,m=4,count=20 --resume --evaluations 1 --out m.safetensors --json")[1])
    assert resumed["evaluations"] == 2048 + 256
    assert "left as it was" in run("train mis ba:n=40,m=4 --learn restricted --seconds 0 --out m.safetensors")[1]
    assert "overwrite an input" in run("solve mis path.txt --model m.safetensors --out m.safetensors")[2]
    (bounds,) = objects(run("bound mis ba:n=40,m=4,seed=5 --width 2 --model m.safetensors --json")[1])
    (result,) = objects(run("solve mis ba:n=40,m=4,seed=5 --model m.safetensors --json")[1])
    assert bounds["restricted"] <= result["value"] == result["bound"] <= bounds["relaxed"]
    code, out, _ = run("compare mis ba:n=40,m=4,seed=5,count=4 --model m.safetensors --width 2 --out report")
    assert (code, "untrained" in out, Path("report/runs.csv").is_file()) == (0, True, True)


def test_bound_draws_a_small_diagram(run):
    code, out, _ = run("bound mis path.txt --width 2 --order natural --draw --plot diagram.png --set dominance=false")
    assert (code, "x1 | 1 {3,4,5}" in out, Path("diagram.png").read_bytes()[1:4]) == (0, True, b"PNG")


def test_a_quick_reproduction_reports_every_experiment(run, monkeypatch):
    from hillwise.experiments.reproduce import cappart

    monkeypatch.setattr(cappart, "family", lambda m, n="": f"ba:n={20 + len(n)},m={m}")
    code, out, _ = run("reproduce cappart --quick --seconds 0.05 --json --out report")
    sections = objects(out)
    assert (code, len(sections), Path("report/cappart.md").read_text().count("The paper: ")) == (0, 8, 8)
    assert {"learned", "product", "LP over all cliques"} <= {row[0] for row in sections[1]["rows"]}


def test_ctrl_c_in_a_run_ends_a_reproduction(run, monkeypatch):
    monkeypatch.setattr(Driver, "_search", lambda *_: signal.raise_signal(signal.SIGINT))
    assert run("reproduce cappart --quick")[:2] == (130, "")


def test_greedy_with_a_table_plays_its_policy_once(run):
    assert run("train hp HPPHPPH --method q --evaluations 20000 --out t.safetensors")[0] == 0
    (result,) = objects(run("solve hp HPPHPPH --method greedy --model t.safetensors --plot curve.png --json")[1])
    assert (result["value"], result["stop"], result["evaluations"] < 10) == (-2, "finished", True)
    assert Path("curve.png").is_file()
