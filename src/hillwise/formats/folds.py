"""Folds on a lattice as CSV, XYZ and PDB files, and back."""

import numpy as np

from hillwise.core.errors import InputError
from hillwise.formats.columns import below_header, find_header
from hillwise.formats.limits import MAX_MAGNITUDE
from hillwise.formats.rows import read_table
from hillwise.formats.text import FilePath, extension, read_text

BOND = 3.8  # angstroms between the alpha carbons of neighbouring residues
RESIDUES = {"H": "LEU", "P": "SER"}
MOST_IN_PDB = 9999  # residues, and also angstroms: the columns hold four digits


def fold_text(sequence: str, points: np.ndarray, energy: int, kind: str) -> str:
    """The file of the extension `kind` for residues at (n, 3) lattice points."""
    about = f"HP lattice fold with energy {energy}"
    if kind == ".csv":
        rows = enumerate(zip(sequence, points.tolist(), strict=True), 1)
        lines = ["residue,type,x,y,z", *(f"{at},{letter},{x},{y},{z}" for at, (letter, (x, y, z)) in rows)]
    elif kind == ".xyz":
        atoms = zip(sequence, (BOND * points).tolist(), strict=True)
        lines = [str(len(points)), about, *(f"{letter} {x:.3f} {y:.3f} {z:.3f}" for letter, (x, y, z) in atoms)]
    else:
        lines = [line.ljust(80) for line in _pdb(sequence, BOND * (points - points.min(axis=0)), about)]
    return "\n".join([*lines, ""])


def _pdb(sequence: str, places: np.ndarray, about: str) -> list[str]:
    """By the columns of wwPDB format 3.3. The temperature factor is 1 for H, for a viewer to colour by."""
    n = len(sequence)
    if max(n, places.max()) > MOST_IN_PDB:
        raise InputError(f"a PDB file holds {MOST_IN_PDB:,} residues and angstroms at most; save as .xyz or .csv")
    lines = [f"TITLE     {about.upper()}", "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1"]
    for at, (letter, (x, y, z)) in enumerate(zip(sequence, places.tolist(), strict=True), 1):
        figures = f"{x:8.3f}{y:8.3f}{z:8.3f}{1:6.2f}{letter == 'H':6.2f}"
        lines.append(f"ATOM  {at:5}  CA  {RESIDUES[letter]} A{at:4}    {figures}{'C':>12}")
    lines.append(f"TER   {n + 1:5}      {RESIDUES[sequence[-1]]} A{n:4}")
    for at in range(1, n + 1) if n > 1 else ():
        lines.append("CONECT" + "".join(f"{atom:5}" for atom in (at, at - 1, at + 1) if 1 <= atom <= n))
    return [*lines, "END"]


def read_fold(path: FilePath, sequence: str) -> np.ndarray:
    """(n - 1, 3): the unit step from each residue to the next. The bonds may have any one length."""
    names, points, lines = {".csv": _read_csv, ".xyz": _read_xyz}.get(extension(path), _read_pdb)(path)
    if len(points) != len(sequence):
        raise InputError(f"the file has {len(points):,} residues, and the sequence {len(sequence):,}", path)
    for at, (name, letter) in enumerate(zip(names, sequence, strict=True)) if set(names) <= set(RESIDUES) else ():
        if name != letter:
            raise InputError(f"residue {at + 1} is {name} here, but {letter} in the sequence", path, lines[at])
    bonds = np.diff(points, axis=0)
    bonds = bonds / ((np.median(np.abs(bonds).max(axis=1)) if len(bonds) else 0) or 1)
    steps = np.rint(bonds)
    for at in np.flatnonzero((np.abs(steps).sum(axis=1) != 1) | (np.abs(bonds - steps).max(axis=1) > 0.02)).tolist():
        raise InputError(f"residue {at + 2} is not one step along an axis from the one before", path, lines[at + 1])
    return steps.astype(np.int64)


Residues = tuple[list[str], np.ndarray, list[int]]  # types, points and line numbers


def _read_csv(path: FilePath) -> Residues:
    table = read_table(path)
    if not (header := find_header(table, {name: [name] for name in ("residue", "type", *"xyz")}, "xy")):
        raise InputError("expected a header with the columns x, y and perhaps z and type", path)
    rows, columns = below_header(table, *header), header[1]
    points = [rows.array(columns[name]) if name in columns else np.zeros(len(rows)) for name in "xyz"]
    names = rows.column(columns["type"]) if "type" in columns else [""] * len(rows)
    return names, np.column_stack(points).astype(float), rows.lines.tolist()


def _read_xyz(path: FilePath) -> Residues:
    lines = read_text(path).rstrip().split("\n")
    if lines[0].strip() != str(len(lines) - 2):
        raise InputError("expected the number of atoms, a comment, and then a line for each atom", path, 1)
    return _residues(path, {at: line.split()[:4] for at, line in enumerate(lines[2:], 3)})


def _read_pdb(path: FilePath) -> Residues:
    letters = {name: letter for letter, name in RESIDUES.items()}
    atoms = {
        at: [letters.get(line[17:20], ""), line[30:38], line[38:46], line[46:54]]
        for at, line in enumerate(read_text(path).split("\nENDMDL")[0].split("\n"), 1)
        if line.startswith("ATOM  ") and line[12:16].strip() == "CA"
    }
    return _residues(path, atoms)


def _residues(path: FilePath, atoms: dict[int, list[str]]) -> Residues:
    """From the type and the three coordinates on each line."""
    points = np.zeros((len(atoms), 3))
    for point, (line, cells) in zip(points, atoms.items(), strict=True):
        try:
            _, point[0], point[1], point[2] = cells
        except ValueError:
            point[0] = np.nan
        if not (np.abs(point) <= MAX_MAGNITUDE).all():
            raise InputError("expected an atom with three coordinates", path, line)
    return [cells[0] for cells in atoms.values()], points, list(atoms)
