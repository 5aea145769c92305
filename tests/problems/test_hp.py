"""HP folding, against enumeration, published energies and its own referee."""

import math

import numpy as np
import pytest
from oracle import optimum

import hillwise as hw
from hillwise.core.errors import InputError
from hillwise.core.random import Random
from hillwise.core.states import copy_state
from hillwise.problems.hp import HP, HP3D
from hillwise.problems.hp.lattice import EMPTY, POLAR, Table

METHODS = ["random", "greedy", "climb", "anneal", "temper", "tabu", "beam", "exact", "auto"]
KINDS = pytest.mark.parametrize("kind", [HP, HP3D])


def chain(kind, n, seed):
    rng = np.random.default_rng(seed)
    return kind("".join(np.where(rng.random(n) < rng.uniform(0.4, 1), "H", "P")))


def inertia(problem, x):
    points = problem.coordinates(x)[problem.is_h]
    return ((points - points.mean(axis=0)) ** 2).sum()


@pytest.mark.parametrize(
    ("problem", "fold", "energy"),
    [(HP("HHPH"), "LUR", -1), (HP("HHHH"), "RRR", 0), (HP("HHHHHH"), "RRULL", -2), (HP3D("H8"), "RULFRDL", -5)],
)
def test_energies_worked_by_hand(problem, fold, energy):
    x = problem.unlabel(fold.lower())
    assert (problem.objective(x), problem.violation(x), problem.label(x)) == (energy, 0, fold)


def test_an_overlap_is_named():
    problem = HP("HPPHP")
    assert problem.violation(x := problem.unlabel("RULD")) == 1
    assert problem.broken(x) == ["residues 1 and 5 lie on the same point"]


@pytest.mark.parametrize("fold", ["RU", "RUF", "RULL", [0, 1, 2], None])
def test_what_is_no_fold_is_refused(fold):
    with pytest.raises(InputError, match="a fold"):
        HP("HPPH").unlabel(fold)


@pytest.mark.parametrize(("kind", "n", "seed"), [(HP, 7, 0), (HP, 7, 1), (HP, 8, 2), (HP3D, 6, 3), (HP3D, 6, 4)])
def test_proofs_agree_with_enumeration(kind, n, seed):
    problem = chain(kind, n, seed)
    results = [hw.solve(problem, method, evaluations=10**5, workers=1) for method in ("exact", "beam", "auto")]
    assert {(result.status, result.value) for result in results} == {("optimal", optimum(problem))}


@pytest.mark.parametrize(("kind", "n"), [(HP, 9), (HP, 10), (HP3D, 7), (HP3D, 8)])
def test_rewards_sum_to_the_energy_and_no_completion_beats_the_bound(kind, n):
    def lowest(problem, state, x, total):
        if len(x) == n - 1:
            assert (problem.objective(np.array(x)), problem.violation(np.array(x))) == (total, 0)
            return total
        best = math.inf
        for action in range(2 * kind.dimensions):
            if problem.allowed(state, len(x), action):
                child = copy_state(state)
                best = min(best, lowest(problem, child, [*x, action], total + problem.step(child, len(x), action)))
        assert total + problem.bound(state, len(x)) <= best
        return best

    for seed in range(4):
        problem = chain(kind, n, seed)
        lowest(problem, problem.root(), [], 0)


@pytest.mark.parametrize(("kind", "n"), [(HP, 22), (HP3D, 14)])
def test_local_search_never_beats_a_proof(kind, n):
    for seed in range(15):
        problem = chain(kind, n, seed)
        proof = hw.solve(problem, "exact", evaluations=10**8, workers=1)
        assert proof.status == "optimal"
        assert proof.value <= hw.solve(problem, "temper", evaluations=200_000, workers=1).value


@pytest.mark.parametrize(("kind", "n"), [(HP, 3), (HP, 25), (HP, 520), (HP3D, 3), (HP3D, 25), (HP3D, 160)])
def test_deltas_and_nudges_match_the_referee(kind, n):
    problem, rng = chain(kind, n, 5), Random(12345)
    state = problem.to_state(x := problem.initial(np.random.default_rng(0)))
    for _ in range(200):
        delta = problem.delta(state, move := problem.pick(state, rng))
        if not math.isnan(delta):
            nudge = problem.nudge(state, move)
            problem.apply(state, move)
            before, x = x, problem.from_state(state)
            assert (problem.objective(x) - problem.objective(before), problem.violation(x)) == (delta, 0)
            assert nudge == pytest.approx(problem.pull * (inertia(problem, x) - inertia(problem, before)), abs=1e-6)


@pytest.mark.parametrize(("kind", "n", "walks"), [(HP, 6, 284), (HP3D, 4, 150)])
def test_moves_reach_every_self_avoiding_walk_and_can_be_undone(kind, n, walks):
    problem, arcs = kind("H" * n), set()
    seen = set(waiting := [(0,) * (n - 1)])
    while waiting:
        start = problem.to_state(np.array(x := waiting.pop()))
        for move in range(problem.moves()):
            if not math.isnan(problem.delta(start, move)):
                problem.apply(state := copy_state(start), move)
                arcs.add((x, y := tuple(problem.from_state(state).tolist())))
                waiting += [y] * (y not in seen)
                seen.add(y)
    assert len(seen) == walks
    assert arcs == {(y, x) for x, y in arcs}


def test_the_table_behaves_as_a_dict():
    table, rng, expected = Table(31), np.random.default_rng(0), {}
    grid = table.grid()
    for cell, content in zip(rng.integers(-14, 14, 500).tolist(), rng.choice([EMPTY, POLAR], 500), strict=True):
        table.put(grid, cell, content)
        expected[cell] = content
        assert all(table.get(grid, cell) == content for cell, content in expected.items())


@pytest.mark.parametrize(
    ("name", "text", "energy"),
    [("hp", "2d20", -9), ("hp", "2d24", -9), ("hp", "2d25", -8), ("hp", "2d36", -14), ("hp3d", "HPHPPHHPHPPHPH", -7)],
)
def test_published_optima_are_proved(name, text, energy):
    result = hw.solve(*hw.read(name, text), evaluations=20_000_000, workers=1)
    assert (result.status, result.value, result.compiled) == ("optimal", energy, True)


@pytest.mark.parametrize(
    ("name", "text", "energy"), [("hp", "2d48", -23), ("hp", "2d50", -21), ("hp", "2d64", -42), ("hp3d", "3d48-5", -32)]
)
def test_published_energies_are_reached(name, text, energy):
    assert hw.solve(*hw.read(name, text), target=energy, evaluations=30_000_000, workers=1).value == energy


@KINDS
@pytest.mark.parametrize("method", METHODS)
def test_chains_without_contacts(kind, method):
    for sequence in ("H", "P", "HH", "HPH", "HHH", "P9", "(HP)5"):
        result = hw.solve(problem := kind(sequence), method, evaluations=300, workers=1)
        assert (result.value, len(result.solution)) == (0, problem.n - 1)
        assert problem.draw(result.x)


@KINDS
@pytest.mark.parametrize("method", METHODS)
def test_compiled_and_uncompiled_runs_agree(kind, method):
    problem = chain(kind, 30, 1)
    fast, slow = (hw.solve(problem, method, evaluations=500, workers=1, compiled=flag) for flag in (True, False))
    assert fast.compiled
    assert (fast.solution, fast.bound, fast.evaluations) == (slow.solution, slow.bound, slow.evaluations)


@KINDS
@pytest.mark.parametrize("method", ["random", "greedy", "auto"])
def test_a_long_chain_folds_in_little_memory(kind, method):
    problem = kind.generate(np.random.default_rng(0), 1000)
    assert hw.solve(problem, method, evaluations=30_000, workers=1).value < 0
    assert sum(part.nbytes for part in (*problem.root(), *problem.to_state(np.zeros(999, int)))) < 400 * problem.n


def test_a_second_solve_finds_the_object_unchanged():
    problem = HP("HPPHPPH")
    first = hw.solve(problem, evaluations=1000, workers=1)
    fields = repr(vars(problem))
    second = hw.solve(problem, evaluations=1000, workers=1)
    assert (first.value, second.value, first.solution, fields) == (-2, -2, second.solution, repr(vars(problem)))


def test_inputs(tmp_path):
    assert HP.literal("h2(p2h)7h").sequence == HP.literal("2D24").sequence
    assert HP.literal("MKVLA", hydrophobic="MVL").sequence == "HPHHP"
    assert [HP3D.literal(name).n for name in ("3d48-10", "3d103", "3d136")] == [48, 103, 136]
    with pytest.raises(InputError, match="unknown benchmark"):
        HP.literal("2d51")
    (problem,) = hw.read("hp3d", "random:n=40")
    extension, text = problem.write()
    (path := tmp_path / f"chain{extension}").write_text(text)
    assert hw.read("hp3d", path)[0].sequence == problem.sequence


def test_pictures():
    flat, solid = HP("HPPHH"), HP3D("HPPH")
    assert flat.draw(flat.unlabel("RULL")).splitlines()[:3] == [" ●───●───○", "     ·   │", "     ■───○"]
    assert solid.draw(solid.unlabel("RFL")).splitlines()[:2] == [" layer 1     layer 2", " ■───○>      ●──<○"]
