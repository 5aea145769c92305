"""The worked examples are right, and so is what a user meets when writing such a class."""

import itertools
import linecache
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from oracle import feasible, optimum

import hillwise as hw
from examples import assignment, cover, roster, simulator

WARD = Path(roster.__file__).with_name("ward")
TINY = {
    assignment.Assignment: "grid:n=5",
    assignment.FastAssignment: "grid:n=5",
    assignment.ProvableAssignment: "grid:n=5",
    cover.Cover: "random:sets=9,elements=8,size=3",
    cover.FastCover: "random:sets=9,elements=8,size=3",
    cover.ProvableCover: "random:sets=9,elements=8,size=3",
    cover.DiagramCover: "map:sets=9,elements=8,size=3",
    roster.Roster: "random:people=2,days=3,load=100,leave=0",
    roster.FastRoster: "random:people=5,days=9,leave=20",
    simulator.Line: "random:machines=3,parts=10",
    simulator.InformedLine: "random:machines=3,parts=10",
}
COMPILED_BY_A_SUBCLASS = (assignment.FastAssignment, cover.FastCover, cover.ProvableCover)


@pytest.mark.parametrize("kind", TINY, ids=lambda kind: kind.__name__)
def test_every_class_passes_the_check(kind, monkeypatch):
    if kind in COMPILED_BY_A_SUBCLASS:
        monkeypatch.setattr("hillwise.api.check._check_compiled", lambda *_: "compiled: short searches agree")
    *_, last = hw.check(*hw.read(kind, TINY[kind]))
    assert last.startswith("compiled: no" if issubclass(kind, simulator.Line) else "compiled: short searches agree")


@pytest.mark.parametrize(
    ("kind", "family", "method"),
    [
        (assignment.FastAssignment, "grid:n=6", "tabu"),
        (assignment.ProvableAssignment, "grid:n=6", "exact"),
        (assignment.ProvableAssignment, "random:n=1-6", "exact"),
        (cover.FastCover, "random:sets=10,elements=12,size=3", "anneal"),
        (cover.ProvableCover, "random:sets=10,elements=12,size=3", "exact"),
        (cover.DiagramCover, "map:sets=10,elements=12,size=4,costs=3", hw.Diagram(width=2)),
        (cover.DiagramCover, "random:sets=10,elements=12,size=3", hw.Diagram(width=2)),
        (roster.FastRoster, "random:people=2,days=3,load=100,leave=0", "anneal"),
        (simulator.InformedLine, "random:machines=3,parts=10", "linkage"),
    ],
)
def test_each_view_finds_the_optimum(kind, family, method):
    for problem in hw.read(kind, f"{family},count=5"):
        result = hw.solve(problem, method, evaluations=1500, workers=1, compiled=False)
        assert result.value == optimum(problem)
        assert result.status == "optimal" or method in ("tabu", "anneal")


def test_a_cover_with_free_sets_and_fractions_is_proved():
    (drawn,) = hw.read(cover.Cover, "random:sets=9,elements=8,size=3")
    problem = cover.DiagramCover(drawn.cost % 3 / 4, np.vstack([drawn.holds[:-1], np.eye(8, dtype=bool)[0]]))
    assert problem.cost.min() == 0
    for method in ("exact", hw.Diagram(width=2)):
        result = hw.solve(problem, method, evaluations=5000, workers=1, compiled=False)
        assert (result.value, result.status) == (optimum(problem), "optimal")


@pytest.mark.parametrize("script", [assignment, cover, roster], ids=lambda script: script.__name__)
def test_a_script_prints_a_line_for_each_step(script, capsys):
    script.main(method="anneal", evaluations=60, workers=1, compiled=False)
    printed = set(re.findall(r"(\w+): .*evaluations$", capsys.readouterr().out, re.MULTILINE))
    assert printed == {kind.__name__ for kind in TINY if kind.__module__ == script.__name__}


def test_the_simulator_runs_each_way(capsys):
    simulator.main(parts=10, evaluations=12, compiled=False)
    assert capsys.readouterr().out.count(" 12 calls") == 4


def test_a_line_without_buffers_makes_two_parts_in_three_minutes():
    assert simulator.simulate([1, 1], [0], 20_000) == pytest.approx(40, rel=0.02)  # Hunt 1956


# Rosters and their files


def ward(folder, staff=str, shifts=str, **options):
    """The sample ward, after a change to the text of either file."""
    shutil.copytree(WARD, folder, dirs_exist_ok=True)
    for name, change in ("staff.csv", staff), ("shifts.csv", shifts):
        (folder / name).write_bytes(change((WARD / name).read_text()).encode())
    return hw.read(roster.Roster, folder, **options)[0]


def test_a_roster_keeps_the_rules_as_the_files_state_them():
    problem = roster.FastRoster.read(WARD)
    result = hw.solve(problem, "anneal", evaluations=60_000, workers=1, compiled=False)
    plan = result.solution
    for line in (WARD / "shifts.csv").read_text().split()[1:]:
        day, shift, _, _, needed = line.split(",")
        assert sum(row[int(day) - 1] == shift for row in plan.values()) == int(needed)
    for row in plan.values():
        assert not {("late", "early"), ("night", "early"), ("night", "late")} & set(itertools.pairwise(row))
        assert all("" in row[day : day + 6] for day in range(9))
    assert plan["P11"][:3] == plan["P08"][7:10] == [""] * 3
    assert plan["P12"].count("") >= 8
    assert feasible(problem, problem.unlabel(plan))
    assert problem.draw(result.x).splitlines()[1].split() == ["P01", *(shift or "." for shift in plan["P01"])]


def test_the_objective_alone_finds_a_roster_with_no_shift_to_spare():
    problem = roster.Roster.generate(np.random.default_rng(0), people=12, days=14, load=100)
    assert feasible(problem, hw.solve(problem, "anneal", evaluations=50_000, workers=1).x)


def test_an_impossible_roster_names_the_broken_rule(tmp_path):
    problem = roster.FastRoster(**vars(ward(tmp_path, shifts=lambda text: text.replace("14:00,3", "14:00,30", 1))))
    result = hw.solve(problem, "anneal", evaluations=100, workers=1, compiled=False)
    assert result.value is None
    assert "unfilled" in result.nearest.broken[0]


def reordered(text):
    return "\n".join(",".join([*line.split(",")[::-1], "Notes"]) for line in text.splitlines())


SAVED = {
    "by Excel": lambda text: "\ufeff" + text.replace("\n", "\r\n") + ",,,\r\n",
    "in German": lambda text: text.replace(",", ";").replace(".", ","),
    "with tabs": lambda text: text.replace(",", "\t"),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', re.sub(r"(\d) (\d)", r"\1;\2", text)),
    "with lists": lambda text: (
        re.sub(r"(?m)(\d+)(,\d+)$", r"\1\2;\2", text).replace(";,", ";") if "wage" in text else text
    ),
    "with a title": lambda text: "Ward 3, week 1\n\n" + text.replace(",", " , "),
    "with other headers": lambda text: text.replace("id,wage,max shifts", "ID,Wage (EUR/h),Max_Shifts"),
    "in another order": reordered,
    "with seconds": lambda text: text.replace("06:00", "6:00:00").replace("14:00", "14").replace("22:00", "10:00 PM"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_files_as_people_save_them_read_the_same(saved, tmp_path):
    np.testing.assert_equal(vars(ward(tmp_path, SAVED[saved], SAVED[saved])), vars(roster.Roster.read(WARD)))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("staff", "days off", "leave", "1: this header needs one column 'days off'"),
        ("staff", "P02", "P01", "3: the name 'P01' is already on line 2"),
        ("staff", "19.25", "", "4: expected a number, got an empty cell"),
        ("staff", "19.25", "-1", "4: wage must be a number from 0"),
        ("staff", "19.25,10", "19.25,9.5", "4: max shifts must be a whole number"),
        ("staff", "13-14", "13-15", "5: days off must be days from 1 to 14"),
        ("staff", "8-10", "10-Aug", "9: days off must be .* got '10-Aug'"),
        ("staff", "1 2", "1,2", "7: expected at most the 4 cells"),
        ("shifts", "2,early", "Tue,early", "5: expected a number, got 'Tue'"),
        ("shifts", "2,early", "0,early", "5: day must be a whole number from 1"),
        ("shifts", "2,early", "1,Early", "5: day 1 has the shift 'Early' twice"),
        ("shifts", "2,early", "2,", "5: the shift has no name"),
        ("shifts", "2,early,06", "2,early,07", "5: the shift 'early' has other times"),
        ("shifts", "2,early,06:00", "2,early,0.25", "5: start must be a time such as 06:00, got '0.25'"),
        ("shifts", "22:00,06:00", "22:00,21:00", "4: the rest after this shift outlasts the next day"),
    ],
)
def test_a_faulty_file_gets_its_name_and_line(file, old, new, message, tmp_path):
    with pytest.raises(hw.InputError, match=rf"{file}\.csv:{message}"):
        ward(tmp_path, **{file: lambda text: text.replace(old, new, 1)})


def test_the_rest_follows_from_the_times(tmp_path):
    assert np.argwhere(ward(tmp_path).too_soon).tolist() == [[2, 1], [3, 1], [3, 2]]
    assert np.argwhere(ward(tmp_path, rest=8).too_soon).tolist() == [[3, 1]]


# Classes that do not compile, and classes in notebooks


@dataclass
class Shop:
    prices: dict
    baskets: list
    table: np.ndarray
    sense = "max"

    def space(self):
        return hw.Binary(2)

    def objective(self, x):
        return x.sum()


class Lookup(Shop):
    def objective(self, x):
        return self.prices[x[0]]


class Generator(Shop):
    def objective(self, x):
        return sum(x[i] for i in range(2))


class Super(Shop):
    def objective(self, x):
        return 2 * super().objective(x)


class Mesh(Shop):
    def objective(self, x):
        return self.table[np.ix_(x, x)].sum()


class Library(Shop):
    def objective(self, x):
        return len(Counter(x))


class Ragged(Shop):
    def objective(self, x):
        return self.baskets[x[0]][0]


class Remembering(Shop):
    def objective(self, x):
        self.last = 1
        return x.sum()


class StrictZip(Shop):
    def objective(self, x):
        return max([a * b for a, b in zip(x, self.table[1], strict=True)])


class Axis(Shop):
    def objective(self, x):
        return self.table.max(axis=0) @ x


MISTAKES = {
    Lookup: "convert a dict",
    Generator: "generator expressions",
    Super: "another name",
    Mesh: "plain for loop",
    Library: "plain for loop",
    Ragged: "ragged list",
    Remembering: "never self",
    StrictZip: "leave out strict",
    Axis: "take an axis",
}


@pytest.mark.parametrize("kind", MISTAKES, ids=lambda kind: kind.__name__)
def test_a_class_that_does_not_compile_is_solved_and_told_its_line_and_a_hint(kind, caplog):
    problem = kind({0: 1, 1: 5}, [[1], [2, 3]], np.arange(4.0).reshape(2, 2))
    result = hw.solve(problem, "exact", evaluations=100, workers=1)
    assert (result.value, result.compiled) == (optimum(problem), False)
    (note,) = [record.getMessage() for record in caplog.records if "uncompiled" in record.getMessage()]
    line = kind.objective.__code__.co_firstlineno + 1
    assert f"test_examples.py:{line}: `{linecache.getline(__file__, line).strip()}`" in note
    assert MISTAKES[kind] in note.partition("Hint: ")[2]
    assert not re.search(r"\n|nopython|During:|numba\.", note)


CELL = """
def bonus(x):
    return {bonus} * x[1]

class Problem:
    sense = "max"
    def space(self):
        return hw.Binary(2)
    def objective(self, x):
        return {weight} * x[0] + bonus(x)
"""


def run_cell(source, scope):
    """As a notebook does: in `__main__`, under a name that is no file."""
    exec(compile(source, "<cell>", "exec"), scope)


def test_a_class_redefined_in_a_notebook_never_runs_stale_code():
    def solved(problem):
        result = hw.solve(problem, "exact", evaluations=100, workers=1)
        return result.value, result.compiled

    run_cell(CELL.format(weight=1, bonus=10), scope := {"__name__": "__main__", "hw": hw})
    assert solved(old := scope["Problem"]()) == (11, True)
    run_cell(CELL.format(weight=2, bonus=10), scope)
    assert (solved(scope["Problem"]()), solved(old)) == ((12, True), (11, True))
    run_cell("def bonus(x): return -x[1]", scope)
    assert solved(old) == (1, True)
