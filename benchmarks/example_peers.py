"""The worked examples as models for CP-SAT and simanneal. Each returns a solution `x`, or None."""

import math
import random
import signal

import numpy as np

from benchmarks.harness import timed
from examples.roster import UPSET

WORKERS = 8  # with fewer, CP-SAT leaves out the neighbourhood searches that find its best solutions


def new_model():
    from ortools.sat.python import cp_model

    return cp_model.CpModel()


def cp_sat(model, variables, seconds):
    """(the values of the variables or None, the status, the seconds taken)"""
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = WORKERS, seconds
    status = solver.status_name(solver.solve(model)).lower()
    found = np.array([solver.value(variable) for variable in variables]) if status in ("optimal", "feasible") else None
    return found, status, solver.wall_time


def assignment_model(problem):
    """Rooms on a grid get coordinates, which are much lighter than looking up each distance."""
    model, n, far = new_model(), len(problem.flow), int(problem.distance.max())
    x, terms = [model.new_int_var(0, n - 1, "") for _ in range(n)], []
    model.add_all_different(x)
    rooms = np.column_stack(np.divmod(np.arange(n), math.isqrt(n)))
    on_grid = (np.abs(rooms[:, None] - rooms).sum(2) == problem.distance).all()
    places = [[model.new_int_var(0, far, "") for _ in range(2)] for _ in x] if on_grid else []
    for room, place in zip(x, places, strict=False):
        model.add_allowed_assignments([room, *place], np.column_stack([np.arange(n), rooms]).tolist())
    for i, j in zip(*np.nonzero(np.triu(problem.traffic)), strict=True):
        parts = [model.new_int_var(0, far, "") for _ in range(1 + on_grid)]
        if on_grid:
            for axis, part in enumerate(parts):
                model.add_abs_equality(part, places[i][axis] - places[j][axis])
            model.add(sum(parts) >= 1)
        else:
            model.add_element(x[i] * n + x[j], problem.distance.ravel().tolist(), parts[0])
        terms.append(int(problem.traffic[i, j]) * sum(parts))
    model.minimize(sum(terms))
    return model, x


def cover_model(problem):
    model = new_model()
    x = [model.new_bool_var("") for _ in problem.cost]
    for column in problem.holds.T:
        model.add_bool_or([x[chosen] for chosen in np.flatnonzero(column)])
    model.minimize(sum(cost * chosen for cost, chosen in zip(problem.cost.tolist(), x, strict=True)))
    return model, x


def roster_model(problem, costs=True):
    model, (people, days), shifts = new_model(), problem.away.shape, problem.needed.shape[1]
    on = np.array([model.new_bool_var("") for _ in range(people * days * shifts)]).reshape(people, days, shifts)
    for day, shift in np.ndindex(days, shifts - 1):
        model.add(sum(on[:, day, shift + 1]) == int(problem.needed[day, shift + 1]))
    terms = []
    for person, row in enumerate(on):
        model.add(sum(row[:, 0]) >= days - int(problem.most[person]))
        for day in range(days):
            model.add_exactly_one(row[day])
            if problem.away[person, day]:
                model.add_bool_or([row[day, 0]])
            if day >= problem.run:
                model.add_bool_or(row[day - problem.run : day + 1, 0])
            for clash in problem.too_soon if day else ():
                if clash.any():  # all that forbid at least these shifts make one clique with them
                    model.add_at_most_one([*row[day - 1, (problem.too_soon >= clash).all(1)], *row[day, clash]])
            terms += [int(pay) * chosen for pay, chosen in zip(problem.pay[person], row[day], strict=True)]
            for shift in range(shifts if costs and day else 0):  # one for each shift gives the tighter relaxation
                model.add_bool_or([begins := model.new_bool_var(""), row[day - 1, shift], ~row[day, shift]])
                terms.append(UPSET * begins)
    if costs:
        model.minimize(sum(terms))
    return model, [sum(shift * chosen for shift, chosen in enumerate(cell)) for cell in on.reshape(-1, shifts)]


def anneal(state, move, energy, hot, cold, seconds):
    """simanneal on a plain list, where `move` returns its change. A trial that is not counted sets the steps."""
    from simanneal import Annealer

    methods = {"move": lambda self: move(self.state), "energy": lambda self: energy(self.state)}
    kind = type("Model", (Annealer,), methods | {"copy_strategy": "slice", "Tmax": hot, "Tmin": cold, "updates": 0})

    def run(steps):
        random.seed(0)
        annealer = kind(state)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # it takes Ctrl-C for itself
        annealer.steps = steps
        return annealer.anneal()[0]

    steps = 16
    while (taken := timed(run, steps)[1]) < seconds / 40:
        steps *= 2
    return run(math.ceil(steps * seconds / taken))


def anneal_assignment(problem, seconds):
    n, traffic, distance = len(problem.flow), problem.traffic.tolist(), problem.distance.tolist()

    def move(x):
        i, j = random.randrange(n), random.randrange(n)
        r, s = x[i], x[j]
        here, there = distance[r], distance[s]
        change = sum([(a - b) * (there[t] - here[t]) for a, b, t in zip(traffic[i], traffic[j], x, strict=True)])
        x[i], x[j] = s, r
        return change + 2 * traffic[i][j] * here[s]

    usual = np.mean([abs(move(list(range(n)))) for _ in range(200)])
    return np.array(anneal(list(range(n)), move, problem.objective, usual / 3, usual / 30, seconds))


def anneal_cover(problem, seconds):
    """The example's move. The state is the holders of each element among the chosen sets."""
    cost, elements = problem.cost.tolist(), problem.holds.shape[1]
    members = [problem.members.of(chosen).tolist() for chosen in range(len(cost))]
    holders = [problem.holders.of(element).tolist() for element in range(elements)]

    def flip(held, chosen):
        single = {chosen}
        for element in members[chosen]:
            held[element] ^= single
        return cost[chosen] if chosen in held[members[chosen][0]] else -cost[chosen]

    def move(held):
        element = random.randrange(elements)
        added = [holders[element][int((len(holders[element]) + 1) ** random.random()) - 1]]
        if len(held[element]) > 1 or added[0] in held[element]:
            return 0
        (old,) = held[element]
        change = flip(held, added[0]) + flip(held, old)
        for hole in members[old]:
            if not held[hole]:
                others = [holder for holder in holders[hole][:8] if holder != old] or [old]
                added.append(min(others, key=lambda j: cost[j] / sum([not held[e] for e in members[j]])))
                change += flip(held, added[-1])
        for near in {near for new in added for e in members[new] for near in held[e]} - {added[0]}:
            if all(len(held[e]) > 1 for e in members[near]):
                change += flip(held, near)
        return change

    def solution(held):
        return np.isin(np.arange(len(cost)), list(set().union(*held))).astype(int)

    x = problem.initial(np.random.default_rng(0))
    held, usual = [frozenset(j for j in sets if x[j]) for sets in holders], problem.cost[x == 1].mean()
    return solution(anneal(held, move, lambda held: problem.objective(solution(held)), usual / 4, usual / 20, seconds))


def anneal_roster(problem, seconds, penalty=150):
    """The example's move. The state is each person's row and its score."""
    (people, days), most, run = problem.away.shape, problem.most.tolist(), problem.run
    pays, aways, too_soon = problem.pay.tolist(), problem.away.tolist(), problem.too_soon.tolist()

    def scored(person, row):
        pay, cost, faults, before, streak = pays[person], -UPSET * (row[0] > 0), 0, 0, 0
        for shift, away in zip(row, aways[person], strict=True):
            if shift != before:
                cost, faults, before = cost + UPSET, faults + too_soon[before][shift], shift
            streak = streak + 1 if shift else 0
            if shift:
                cost, faults = cost + pay[shift], faults + away + (streak > run)
        return row, cost + penalty * (faults + max(0, days - row.count(0) - most[person]))

    def move(rows):
        one, other, first = random.randrange(people), random.randrange(people), random.randrange(days)
        end = min(days, first + 1 + random.randrange(8))
        (a, a_score), (b, b_score) = rows[one], rows[other]
        if a[first] == b[first] or a[end - 1] == b[end - 1]:
            return 0
        rows[one] = scored(one, a[:first] + b[first:end] + a[end:])
        rows[other] = scored(other, b[:first] + a[first:end] + b[end:])
        return rows[one][1] + rows[other][1] - a_score - b_score

    start = problem.initial(np.random.default_rng(0)).reshape(people, days).tolist()
    rows = [scored(person, row) for person, row in enumerate(start)]
    best = anneal(rows, move, lambda rows: sum(score for _, score in rows), UPSET, UPSET / 6, seconds)
    return np.array([row for row, _ in best]).ravel()


def anneal_line(problem, seconds):
    def move(x):
        at = random.randrange(len(x))
        x[at] = abs(x[at] + random.choice((-1, 1))) if x[at] < 15 else 14

    start = problem.initial(np.random.default_rng(0)).tolist()
    return np.array(anneal(start, move, lambda x: -problem.objective(np.array(x)), 0.5, 0.05, seconds))
