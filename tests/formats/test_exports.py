"""Folds and tours as files: against the formats' specifications, and read back."""

import numpy as np
import pytest

import hillwise as hw
from hillwise.cli.app import main

FOLD = hw.HP3D("HPPH"), "LFR"


def result_of(problem, solution):
    return hw.solve(problem, "random", start=solution, evaluations=0, workers=1, compiled=False)


def saved(problem, solution, path):
    result_of(problem, solution).save(path)
    return path.read_text()


def test_a_fold_as_coordinates(tmp_path):
    assert saved(*FOLD, tmp_path / "a.csv") == "residue,type,x,y,z\n1,H,0,0,0\n2,P,-1,0,0\n3,P,-1,0,1\n4,H,0,0,1\n"
    count, comment, *atoms = saved(*FOLD, tmp_path / "a.xyz").splitlines()
    assert (count, comment.endswith("-1"), len(atoms), atoms[2]) == ("4", True, 4, "P -3.800 0.000 3.800")


def test_a_pdb_file_keeps_to_the_columns_of_the_specification(tmp_path):
    lines = saved(*FOLD, tmp_path / "a.PDB").splitlines()
    assert {len(line) for line in lines} == {80}
    assert [line[:6].strip() for line in lines] == ["TITLE", "CRYST1", *["ATOM"] * 4, "TER", *["CONECT"] * 4, "END"]
    columns = [
        (7, 11),
        (13, 16),
        (18, 20),
        (22, 22),
        (23, 26),
        (31, 38),
        (39, 46),
        (47, 54),
        (55, 60),
        (61, 66),
        (77, 78),
    ]
    fields = "|".join(lines[5][first - 1 : last] for first, last in columns)
    assert fields == "    4| CA |LEU|A|   4|   3.800|   0.000|   3.800|  1.00|  1.00| C"
    assert (lines[6].rstrip(), lines[8].rstrip()) == ("TER       5      LEU A   4", "CONECT    2    1    3")


@pytest.mark.parametrize("extension", [".csv", ".xyz", ".pdb", ".json"])
@pytest.mark.parametrize(("problem", "moves"), [FOLD, (hw.HP("H"), ""), (hw.HP("HP" * 200), "L" * 398 + "D")])
def test_a_saved_fold_is_read_back(problem, moves, extension, tmp_path):
    saved(problem, moves, path := tmp_path / f"fold{extension}")
    found = hw.verify(problem, str(path))
    assert (found.solution, found.feasible) == (moves, True)


def test_a_fold_from_a_spreadsheet_is_read(tmp_path):
    (path := tmp_path / "a.csv").write_text("\ufeffY;X\r\n5;5\r\n5;7\r\n7;7\r\n7;5\r\n", encoding="utf-8")
    assert hw.verify(hw.HP("HPPH"), path).solution == "RUL"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "x,y\n0,0\n1,0\n1,1\n2,2\n", "a.csv:5: residue 4 is not one step"),
        ("a.csv", "x,y\n0,0\n1,0\n", "has 2 residues, and the sequence 4"),
        ("a.csv", "type,x,y\nH,0,0\nH,1,0\nP,1,1\nH,0,1\n", "a.csv:3: residue 2 is H here"),
        ("a.csv", "0,0\n1,0\n", "expected a header"),
        ("a.xyz", "4\n\nH 0 0 0\n", "a.xyz:1: expected the number of atoms"),
        ("a.xyz", "1\n\nH 0 nan 0\n", "a.xyz:3: expected an atom"),
        ("a.pdb", "ATOM      1  CA  LEU A   1       0.000", "a.pdb:1: expected an atom"),
    ],
)
def test_a_bad_fold_is_refused_with_its_line(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(hw.InputError, match=message):
        hw.verify(hw.HP("HPPH"), tmp_path / name)


def test_a_fold_that_overflows_the_pdb_columns_is_refused(tmp_path):
    with pytest.raises(hw.InputError, match=r"save as \.xyz"):
        saved(hw.HP("H" * 3000), "R" * 2999, tmp_path / "a.pdb")
    with pytest.raises(hw.InputError, match=r"\.xyz, not as \.pdb"):
        saved(hw.HP("H" * 10_000), "R" * 9999, tmp_path / "a.pdb")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("labels", "numbers"), [(None, "1 3 2"), ("ABC", "1 3 2"), ([0, 1, 2], "1 3 2"), ([3, 1, 2], "3 2 1")]
)
def test_a_tour_numbers_its_cities_from_one_and_is_read_back(labels, numbers, tmp_path):
    problem = hw.TSP(points=[(0, 0), (3, 4), (3, 0)], labels=labels)
    tour = problem.label(np.array([0, 2, 1]))
    head, cities = saved(problem, tour, tmp_path / "a.tour").split("TOUR_SECTION\n")
    assert head.splitlines()[1:] == ["COMMENT : Length = 12", "TYPE : TOUR", "DIMENSION : 3"]
    assert cities.splitlines() == [*numbers.split(), "-1", "EOF"]
    assert hw.verify(problem, tmp_path / "a.tour").solution == tour


def test_a_published_tour_is_written_as_it_was_read(data, tmp_path):
    problem, published = hw.TSP(data / "tsp" / "berlin52.tsp"), data / "tsp" / "berlin52.opt.tour"
    text = saved(problem, published, tmp_path / "a.tour")
    assert "Length = 7542" in text
    assert text.split("TYPE")[1].split() == published.read_text().split("TYPE")[1].split()


def test_json_under_an_exported_name_still_opens(tmp_path):
    saved(*FOLD, tmp_path / "a.json")
    assert hw.verify(FOLD[0], (tmp_path / "a.json").rename(tmp_path / "a.pdb")).value == -1


def test_a_class_exports_through_the_same_hooks(tmp_path):
    class Bits:
        sense, export_formats = "max", (".txt",)

        def space(self):
            return hw.Binary(3)

        def objective(self, x):
            return x.sum()

        def export(self, x, extension):
            return "".join(map(str, x))

    path = tmp_path / "a.txt"
    assert saved(Bits(), [1, 0, 1], path) == "101"
    with pytest.raises(hw.InputError, match=r"needs `def read_export\(self, path\)`"):
        hw.verify(Bits(), path)
    Bits.read_export = lambda self, path: [int(bit) for bit in path.read_text()]
    assert hw.verify(Bits(), path).value == 2


def test_the_commands_write_verify_and_start_from_an_export(tmp_path, monkeypatch, capsys):
    def run(line):
        with pytest.raises(SystemExit) as end:
            main(line.split())
        return end.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("x,y\n0,0\n1,0\n1,1\n0,1\n")
    assert run("solve hp HPPH --method random --evaluations 0 --start a.csv --out a.pdb")[0] == 0
    assert run("verify hp HPPH a.pdb")[:2] == (0, "HPPH: valid, with the value -1\n")
    code, out, err = run("solve hp HPPH --out a.tour")
    assert (code, out, "not as .tour" in err) == (2, "", True)
    code, _, err = run("solve hp HPPH --method random --evaluations 0 --out b.pdb")
    assert (code, "b.pdb is not written" in err, (tmp_path / "b.pdb").exists()) == (3, True, False)
