"""Roster staff from two CSV files, at the least cost, under hard rules on coverage and rest.

python examples/roster.py
hillwise solve examples/roster.py:FastRoster examples/ward --set rest=11
hillwise solve examples/roster.py:Roster random:people=20,days=14,load=90
"""

import math
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

import hillwise as hw

UPSET = 20  # the cost of a day that is not like the person's day before
RULES = (
    "places on shifts that are unfilled or filled twice",
    "rests that are too short",
    "days past the longest run",
    "shifts past a person's most",
    "shifts on days off",
)


@dataclass
class Roster:
    """The objective view. `x` has a row of days for each person, with 0 for a free day and otherwise a shift."""

    needed: np.ndarray
    """(days, shifts): the people on each. Column 0 is not used."""
    pay: np.ndarray
    """(people, shifts)"""
    most: np.ndarray
    """Shifts for each person."""
    away: np.ndarray
    """(people, days)"""
    too_soon: np.ndarray
    """(shifts, shifts): whether the second, on the next day, leaves too little rest after the first."""
    run: int
    """The most working days in a row."""
    ids: list
    shifts: list
    sense = "min"

    def space(self):
        return hw.Integers([self.needed.shape[1]] * self.away.size)

    def objective(self, x):
        cost = 0
        for person, row in enumerate(x.reshape(self.away.shape)):
            for day, shift in enumerate(row):
                cost += self.pay[person, shift] + UPSET * (day > 0 and shift != row[day - 1])
        return cost

    def violation(self, x):
        lacking, unrested, long_runs, overtime, absent = self.needed.copy(), 0, 0, 0, 0
        for person, row in enumerate(x.reshape(self.away.shape)):
            before = run = worked = 0
            for day, shift in enumerate(row):
                lacking[day, shift] -= 1
                unrested += self.too_soon[before, shift]
                absent += self.away[person, day] * (shift > 0)
                before, run, worked = shift, (run + 1) * (shift > 0), worked + (shift > 0)
                long_runs += run > self.run
            overtime += max(0, worked - self.most[person])
        return np.abs(lacking[:, 1:]).sum(), unrested, long_runs, overtime, absent

    # How people meet it.

    def broken(self, x):
        return [f"{rule}: {count}" for rule, count in zip(RULES, self.violation(x), strict=True) if count]

    def label(self, x):
        return dict(zip(self.ids, np.array(self.shifts)[x.reshape(self.away.shape)].tolist(), strict=True))

    def unlabel(self, solution):
        try:
            return np.array([[self.shifts.index(shift) for shift in solution[name]] for name in self.ids]).ravel()
        except (KeyError, IndexError, TypeError, ValueError):
            raise hw.InputError(f"a roster gives each id a list with one of {self.shifts} for each day") from None

    def draw(self, x):
        left, wide = max(map(len, self.ids)), max(map(len, self.shifts))
        rows = {"": range(1, len(self.needed) + 1)} | self.label(x)
        return "\n".join(f"{name:{left}} " + " ".join(f"{s or '.':>{wide}}" for s in row) for name, row in rows.items())

    @classmethod
    def read(cls, path, shifts=None, rest=11, run=5):
        """A folder with staff.csv and shifts.csv, or the staff's file and `shifts`. `rest` is in hours."""
        if not (isinstance(rest, int | float) and 0 <= rest <= 24 and isinstance(run, int) and run >= 1):
            raise hw.InputError(f"rest must be 0 to 24 hours and run a number of days from 1, got {rest} and {run}")
        staff_file = Path(path) / "staff.csv" if Path(path).is_dir() else Path(path)
        names, start, end, needed = read_shifts(shifts or staff_file.with_name("shifts.csv"), rest)
        staff = hw.read_sheet(staff_file, "id", "wage", "max shifts", "days off")
        expected = f"days from 1 to {len(needed)}, such as 2 5-7"
        away = np.array(staff.parse("days off", lambda text: days_among(text, len(needed)), expected))
        pay = np.outer(staff.numbers("wage", 0, 1e9), np.r_[0, end - start]) / 60
        most, too_soon = staff.numbers("max shifts", 0, whole=True), clashes(start, end, rest)
        return cls(needed, pay, most, away, too_soon, run, staff.names("id"), ["", *names])

    @classmethod
    def generate(cls, rng, people=20, days=14, load=90, leave=10):
        """Three shifts a day, which take `load` per cent of those that the staff may work. `leave` is in per cent."""
        most = rng.choice([3, 4, 5, 5], people) * days // 7
        places = np.bincount(np.arange(most.sum() * load // 100) % days, minlength=days)
        needed = rng.multinomial(rng.permutation(places), [0, 0.4, 0.35, 0.25])
        pay, away = np.outer(rng.integers(15, 25, people), [0, 8, 8, 8]), rng.random((people, days)) < leave / 100
        start, ids = 60 * np.array([6, 14, 22]), [f"P{person + 1}" for person in range(people)]
        return cls(needed, pay, most, away, clashes(start, start + 480, 11), 5, ids, ["", "early", "late", "night"])


def clashes(start, end, rest):
    return np.pad(1440 + start - end[:, None] < 60 * rest, (1, 0))


def minutes(text):
    """Since midnight, of a time such as 6, 06:00, 6:00:00 or 6:00 AM."""
    text = re.sub(r"^24(:00){0,2}$", "0", "".join(text.split()))
    halved = text[-1:].isalpha()
    time = datetime.strptime(text, ("%I" if halved else "%H") + ":%M:%S"[: 3 * text.count(":")] + "%p" * halved)
    return 60 * time.hour + time.minute


def days_among(text, days):
    """A mask of the days in a list such as `2 5-7`."""
    mask = np.zeros(days, bool)
    for part in re.findall(r"[^\s,;]+", re.sub(r"\s*[-\u2013]\s*", "-", text)):
        first, dash, last = part.partition("-")
        if not 1 <= int(first) <= int(last := last if dash else first) <= days:
            raise ValueError(part)
        mask[int(first) - 1 : int(last)] = True
    return mask


def read_shifts(path, rest):
    """The names of the shifts, their first and last minutes, and the people needed by day and shift."""
    sheet = hw.read_sheet(path, "day", "shift", "start", "end", "needed")
    days, people = sheet.numbers("day", 1, 366, whole=True), sheet.numbers("needed", 0, 1e6, whole=True)
    start, end = (np.array(sheet.parse(column, minutes, "a time such as 06:00")) for column in ("start", "end"))
    end = np.where(end > start, end, end + 1440)
    names, first_rows, needed = sheet.texts("shift"), {}, {}
    for row, name in enumerate(names):
        first = first_rows.setdefault(name.casefold(), row)
        if not name or (days[row], first) in needed:
            raise sheet.error(f"day {days[row]} has the shift {name!r} twice" if name else "the shift has no name", row)
        if (start[row], end[row]) != (start[first], end[first]):
            raise sheet.error(f"the shift {name!r} has other times above; give this one a name of its own", row)
        if end[row] + 60 * rest > 2880 + start.min():
            raise sheet.error("the rest after this shift outlasts the next day, which this model cannot express", row)
        needed[days[row], first] = people[row]
    rows = list(first_rows.values())
    table = [[0, *(needed.get((day, row), 0) for row in rows)] for day in range(1, days.max() + 1)]
    return [names[row] for row in rows], start[rows], end[rows], np.array(table)


class Plan(NamedTuple):
    x: np.ndarray
    worked: np.ndarray
    faults: np.ndarray
    scratch_faults: np.ndarray
    """After the move last scored."""


class FastRoster(Roster):
    """Adds moves, in which two people swap a stretch of days. Every shift is filled at the start, and stays so."""

    check_indices = False

    def initial(self, rng):
        shifts, people = np.arange(1, self.needed.shape[1]), len(self.most)
        days = [np.pad(np.repeat(shifts, np.minimum(row[1:], people)), (0, people))[:people] for row in self.needed]
        return rng.permuted(np.array(days).T, axis=0).ravel()

    def to_state(self, x):
        faults = np.array(self.violation(x))
        return Plan(x, (x.reshape(self.away.shape) > 0).sum(1), faults, faults.copy())

    def from_state(self, state):
        return state.x

    def moves(self):
        return 8 * self.away.size * len(self.most)

    def parts(self, move):
        """Two people, and the first day and the end of their stretch."""
        people, days = self.away.shape
        pair, day = divmod(move >> 3, days)
        return pair // people, pair % people, day, min(days, day + 1 + (move & 7))

    def touched(self, state, move):
        one, other, day, _ = self.parts(move)
        return one * len(self.needed) + day, other * len(self.needed) + day

    def delta(self, state, move):
        one, other, first, end = self.parts(move)
        x, days = state.x, len(self.needed)
        if x[one * days + first] == x[other * days + first] or x[one * days + end - 1] == x[other * days + end - 1]:
            return math.nan  # a shorter move does the same
        for rule in range(len(state.faults)):
            state.scratch_faults[rule] = state.faults[rule]
        return self.take_over(state, one, other, first, end) + self.take_over(state, other, one, first, end)

    def take_over(self, state, person, giver, first, end):
        """What it costs for a person to work the giver's stretch. Adds the change in each rule to the scratch."""
        days, faults = len(self.needed), state.scratch_faults
        mine, theirs = state.x[person * days :], state.x[giver * days :]
        old = new = mine[first - 1] if first else 0
        old_run = 0
        while old_run < first and mine[first - 1 - old_run]:
            old_run += 1
        cost = more = unrested = long_runs = absent = 0
        new_run = old_run
        for day in range(first, days):
            was, now = mine[day], theirs[day] if day < end else mine[day]
            cost += self.pay[person, now] - self.pay[person, was] + UPSET * (day > 0) * (int(now != new) - (was != old))
            unrested += int(self.too_soon[new, now]) - self.too_soon[old, was]
            change = int(now > 0) - (was > 0)
            more, absent = more + change, absent + change * self.away[person, day]
            old, new, old_run, new_run = was, now, (old_run + 1) * (was > 0), (new_run + 1) * (now > 0)
            long_runs += int(new_run > self.run) - (old_run > self.run)
            if day >= end and old_run == new_run:
                break
        spare = self.most[person] - state.worked[person]
        faults[1], faults[2], faults[4] = faults[1] + unrested, faults[2] + long_runs, faults[4] + absent
        faults[3] += max(0, more - spare) - max(0, -spare)
        return cost

    def violation_after(self, state, move):
        return state.scratch_faults

    def apply(self, state, move):
        one, other, first, end = self.parts(move)
        x, days = state.x, len(self.needed)
        for day in range(first, end):
            mine, theirs = x[one * days + day], x[other * days + day]
            x[one * days + day], x[other * days + day] = theirs, mine
            state.worked[one] += int(theirs > 0) - (mine > 0)
            state.worked[other] += int(mine > 0) - (theirs > 0)
        for rule in range(len(state.faults)):
            state.faults[rule] = state.scratch_faults[rule]


def main(**limits):
    for kind in (Roster, FastRoster):
        result = hw.solve(ward := kind.read(Path(__file__).with_name("ward")), **limits)
        print(f"{kind.__name__}: {result.value}, {result.status}, {result.evaluations:,} evaluations")
    print(ward.draw(result.x) if result.value is not None else "\n".join(result.nearest.broken))


if __name__ == "__main__":
    main(seconds=1)
