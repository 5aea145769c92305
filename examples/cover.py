"""Choose the cheapest sets that hold every element between them: set cover.

python examples/cover.py
hillwise solve examples/cover.py:FastCover random:sets=1000,elements=200
hillwise check examples/cover.py:DiagramCover random:sets=9,elements=8,size=3
hillwise bound examples/cover.py:DiagramCover map:sets=100,elements=100,size=6
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

import hillwise as hw


@dataclass
class Cover:
    """The objective view."""

    cost: np.ndarray
    holds: np.ndarray
    """(sets, elements): whether the set holds the element."""
    sense = "min"

    def space(self):
        return hw.Binary(len(self.cost))

    def objective(self, x):
        return (self.cost * x).sum()

    def violation(self, x):
        return (self.holds[x == 1].sum(0) == 0).sum()

    families = ("random", "map")

    @classmethod
    def generate(cls, rng, family="random", sets=200, elements=100, size=5, costs=100):
        """A set holds about `size` elements: any, or on a `map` the nearest. It costs from 1 to `costs`."""
        apart = rng.random((sets, elements))
        if family == "map":
            apart = np.linalg.norm(rng.random((sets, 1, 2)) - rng.random((elements, 2)), axis=2)
        holds = apart <= np.quantile(apart, min(1, size / elements))
        holds[apart.argpartition(min(1, sets - 1), 0)[:2], np.arange(elements)] = True
        return cls(rng.integers(1, costs + 1, sets), holds)


@dataclass
class Lists:
    """Lists of unequal lengths, in a form that compiles."""

    starts: np.ndarray
    items: np.ndarray
    check_indices = False

    @classmethod
    def pack(cls, count, rows, items):
        """Each item goes to the list that `rows` names, in the order given."""
        return cls(np.r_[0, np.bincount(rows, minlength=count).cumsum()], items[np.argsort(rows, kind="stable")])

    def of(self, row):
        return self.items[self.starts[row] : self.starts[row + 1]]


class Chosen(NamedTuple):
    x: np.ndarray
    count: np.ndarray
    """For each element, the number of chosen sets that hold it."""
    owner: np.ndarray
    """The sum of their numbers, which names the set where there is just one."""
    sole: np.ndarray
    """For each chosen set, the number of elements that no other holds."""
    scratch_flips: np.ndarray
    """How many sets the last move flipped, and then which."""


class FastCover(Cover):
    """Adds moves that keep the cover whole: hand an element to another set, fill the holes, and drop what is spare."""

    check_indices = False

    @cached_property
    def members(self):
        return Lists.pack(len(self.cost), *np.divmod(np.flatnonzero(self.holds), self.holds.shape[1]))

    @cached_property
    def holders(self):
        """The sets that hold each element, the cheapest for their size first."""
        elements, sizes = self.members.items, np.diff(self.members.starts)
        if self.cost.min() < 0 or len(np.unique(elements)) < self.holds.shape[1]:
            raise hw.InputError("the costs must be at least 0, and every element must be in some set")
        sets = np.repeat(np.arange(len(sizes)), sizes)
        order = np.argsort(self.cost[sets] / sizes[sets], kind="stable")
        return Lists.pack(self.holds.shape[1], elements[order], sets[order])

    def initial(self, rng):
        x, held = np.zeros(len(self.cost), np.int64), np.zeros(self.holds.shape[1], bool)
        for element in rng.permutation(len(held)):
            if not held[element]:
                chosen = self.holders.of(element)[0]
                x[chosen], held[self.members.of(chosen)] = 1, True
        return x

    def to_state(self, x):
        chosen = np.flatnonzero(x)
        count, owner = self.holds[chosen].sum(0), chosen @ self.holds[chosen]
        sole = np.bincount(owner[count == 1], minlength=len(x))
        return Chosen(x, count, owner, sole, np.zeros(2 * len(x) + 4, np.int64))

    def from_state(self, state):
        return state.x

    def moves(self):
        return len(self.cost) * self.holds.shape[1]

    def pick(self, state, rng):
        element = rng.below(len(state.count))
        for _ in range(8):
            if state.count[element] > 1:
                element = rng.below(len(state.count))
        holders = self.holders.of(element)
        return element * len(state.x) + holders[int((len(holders) + 1) ** rng.random()) - 1]  # early ones most often

    def touched(self, state, move):
        element, new = divmod(move, len(state.x))
        return new, state.owner[element] if state.count[element] == 1 else new

    def delta(self, state, move):
        new, old = self.touched(state, move)
        flips, change = state.scratch_flips, 0
        if state.x[new]:
            return math.nan
        flips[0] = 0
        self.attempt(state, new)
        if old != new:
            self.attempt(state, old)
            for element in self.members.of(old):
                if state.count[element] == 0:
                    self.attempt(state, self.filler(state, element, old))
        for at in range(1, flips[0] + 1):
            if state.x[flips[at]]:
                self.drop_spare(state, flips[at])
        for at in range(flips[0], 0, -1):  # `delta` must leave the state as it was
            change -= self.flip(state, flips[at])
        return change

    def apply(self, state, move):
        for at in range(1, state.scratch_flips[0] + 1):
            self.flip(state, state.scratch_flips[at])

    def attempt(self, state, chosen):
        state.scratch_flips[0] += 1
        state.scratch_flips[state.scratch_flips[0]] = chosen
        self.flip(state, chosen)

    def flip(self, state, chosen):
        sign = 1 - 2 * state.x[chosen]
        state.x[chosen] += sign
        for element in self.members.of(chosen):
            if state.count[element] == 1:
                state.sole[state.owner[element]] -= 1
            state.count[element] += sign
            state.owner[element] += sign * chosen
            if state.count[element] == 1:
                state.sole[state.owner[element]] += 1
        return sign * self.cost[chosen]

    def filler(self, state, element, old):
        """Of the element's first few holders, the one that fills holes at the least cost each."""
        best, least = old, math.inf
        for holder in self.holders.of(element)[:8]:
            holes = 0
            for other in self.members.of(holder):
                holes += state.count[other] == 0
            if holder != old and self.cost[holder] < least * holes:
                best, least = holder, self.cost[holder] / holes
        return best

    def drop_spare(self, state, new):
        for element in self.members.of(new):
            if state.count[element] == 2 and state.x[new] and state.sole[state.owner[element] - new] == 0:
                self.attempt(state, state.owner[element] - new)
        if state.sole[new] == 0 and new != state.scratch_flips[1]:
            self.attempt(state, new)

    move_feature_names = ("chosen", "only adds", "holes", "no holes", "relieves", "frees", "replaces", "cost")

    def move_features(self, state, move, out):
        """Guesses from the new set's members alone. Costs are measured against its own."""
        new, old = self.touched(state, move)
        holes, relieved, freed = state.sole[old], 0.0, 0.0
        for element in self.members.of(new):
            if state.count[element] == 1:
                owner = state.owner[element]
                holes, relieved = holes - (owner == old), relieved + self.cost[owner] / state.sole[owner]
                freed += self.cost[owner] * (state.sole[owner] == 1)
        unit = 1 / (self.cost[new] + 1e-9)
        out[0], out[1], out[2], out[3] = state.x[new], old == new, min(holes, 4), holes == 0
        out[4], out[5], out[6] = min(relieved * unit, 3), min(freed * unit, 3), min(self.cost[old] * unit, 3)
        out[7] = self.cost[new] / self.usual_cost

    @cached_property
    def usual_cost(self):
        return float(self.cost.mean()) or 1.0

    state_feature_names = ("sets", "overlap", "nearly spare")

    def state_features(self, state, out):
        sets = nearly_spare = 0
        for chosen in range(len(state.x)):
            sets, nearly_spare = sets + state.x[chosen], nearly_spare + (state.sole[chosen] == 1)
        out[0], out[1], out[2] = sets / len(state.count), state.count.mean() - 1, nearly_spare / max(1, sets)


class Rest(NamedTuple):
    bare: np.ndarray
    """The elements still to be covered."""
    open: np.ndarray
    """The sets still to be decided."""
    scratch_slack: np.ndarray
    scratch_price: np.ndarray


class ProvableCover(FastCover):
    """Adds steps, which take or refuse a set of the element with the fewest left, with a bound and features."""

    check_indices = False

    def root(self):
        sets, elements = self.holds.shape
        return Rest(np.ones(elements, np.bool_), self.holds.any(1), np.zeros(sets), np.zeros(elements))

    def gain(self, state, chosen):
        gain = 0
        for element in self.members.of(chosen):
            gain += state.bare[element]
        return gain

    def choices(self, state, element):
        choices = 0
        for holder in self.holders.of(element):
            choices += state.open[holder]
        return choices

    def scarcity(self, state, chosen):
        """One over the fewest choices that a bare element of an open set has."""
        scarcity = 0.0
        for element in self.members.of(chosen):
            if state.bare[element]:
                scarcity = max(scarcity, 1 / self.choices(state, element))
        return scarcity

    def variable(self, state, depth):
        hardest, fewest = -1, len(state.open) + 1
        for element in range(len(state.bare)):
            choices = self.choices(state, element) if state.bare[element] else fewest
            if choices < fewest:
                hardest, fewest = element, choices
        best, least = -1, math.inf
        if hardest >= 0:
            for holder in self.holders.of(hardest):
                rate = self.cost[holder] / self.gain(state, holder) if state.open[holder] else least
                if rate < least:
                    best, least = holder, rate
        return best

    def allowed(self, state, chosen, take):
        if not state.open[chosen]:
            return take == 0
        return take == 1 or self.scarcity(state, chosen) < 1

    def priority(self, state, chosen, take):
        return (2 * take - 1) * self.gain(state, chosen) / (self.cost[chosen] + 1e-9)

    def step(self, state, chosen, take):
        state.open[chosen] = False
        if take:
            for element in self.members.of(chosen):
                if state.bare[element]:
                    state.bare[element] = False
                    for rival in self.holders.of(element):
                        if state.open[rival] and self.gain(state, rival) == 0:
                            state.open[rival] = False
        return take * self.cost[chosen]

    def bound(self, state, depth):
        """Put prices on the bare elements, such that no set's members are worth more than it costs."""
        slack, price, total = state.scratch_slack, state.scratch_price, 0.0
        for chosen in range(len(slack)):
            slack[chosen] = self.cost[chosen] / self.gain(state, chosen) if state.open[chosen] else math.inf
        for element in range(len(price)):
            price[element] = self.tightest(slack, element) if state.bare[element] else 0.0
        for chosen in range(len(slack)):
            if state.open[chosen]:
                slack[chosen] = self.cost[chosen]
                for element in self.members.of(chosen):
                    slack[chosen] -= price[element]
        for element in range(len(price)):
            if state.bare[element]:
                rise = self.tightest(slack, element)
                total += price[element] + rise
                for holder in self.holders.of(element):
                    slack[holder] -= rise
        return np.ceil(total * (1 - 1e-9)) if self.whole else total

    def tightest(self, slack, element):
        least = math.inf
        for holder in self.holders.of(element):
            least = min(least, slack[holder])
        return least

    @cached_property
    def whole(self):
        return bool((self.cost % 1 == 0).all())

    feature_names = ("cost", "gain", "scarcity")
    action_feature_names = feature_names

    def features(self, state, chosen, out):
        out[0] = self.cost[chosen] / self.usual_cost
        out[1] = self.gain(state, chosen) * len(self.cost) / len(self.members.items)
        out[2] = self.scarcity(state, chosen)

    def action_features(self, state, chosen, take, out):
        self.features(state, chosen, out)
        for at in range(len(self.feature_names)):
            out[at] *= 2 * take - 1


class DiagramCover(ProvableCover):
    """Adds decision diagrams, which choose their own order of the sets and can learn it. They suit a `map`."""

    check_indices = False

    def merge(self, state, other):
        for element in range(len(state.bare)):
            state.bare[element] &= other.bare[element]
        for chosen in range(len(state.open)):
            state.open[chosen] = (state.open[chosen] or other.open[chosen]) and self.gain(state, chosen) > 0

    def covers(self, state, other):
        extra = False
        for element in range(len(state.bare)):
            extra |= state.bare[element] > other.bare[element]
        if extra:
            return False
        for chosen in range(len(state.open)):
            if other.open[chosen] > state.open[chosen] and self.gain(state, chosen):
                return False
        return True

    def is_open(self, state, chosen):
        return state.open[chosen]

    def links(self):
        shared = np.triu(self.holds.astype(np.float32) @ self.holds.T, 1)
        return *np.nonzero(shared), shared[shared > 0]


def main(**limits):
    small, plain = "map:sets=100,elements=100,size=6", "map:sets=150,elements=150,size=6,costs=1"
    for family, *steps in [
        ("random:sets=1000,elements=200", (Cover, "auto"), (FastCover, "auto")),
        (small, (FastCover, "auto"), (ProvableCover, "auto")),
        (plain, (ProvableCover, "exact"), (DiagramCover, "diagram")),
    ]:
        print(family)
        for kind, method in steps:
            result = hw.solve(*hw.read(kind, family), **{"method": method} | limits)
            outcome = f"{result.value}, {result.status}, bound {result.bound}"
            print(f"  {kind.__name__}: {outcome}, {result.evaluations:,} evaluations")


if __name__ == "__main__":
    main(seconds=1)
