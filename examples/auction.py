"""Accept the bids that pay most, within the stock of each good: a constraint problem with decision diagrams.

hillwise check examples/auction.py:Auction random:bids=9,goods=5
hillwise train examples/auction.py:Auction random: --learn relaxed --width 30 --seconds 30 --out auction.safetensors
hillwise compare examples/auction.py:Auction random:count=30,seed=1 --model auction.safetensors --width 30
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

import hillwise as hw


class Market(NamedTuple):
    open: np.ndarray
    stock: np.ndarray


@dataclass
class Auction:
    prices: np.ndarray
    wants: np.ndarray
    """(bids, 3): the goods of which each bid asks one unit."""
    stock: np.ndarray
    sense = "max"

    def space(self):
        return hw.Binary(len(self.prices))

    def objective(self, x):
        return (self.prices * x).sum()

    def violation(self, x):
        sold = np.bincount(self.wants[x == 1].ravel(), minlength=len(self.stock))
        return np.maximum(sold - self.stock, 0).sum()

    @classmethod
    def generate(cls, rng, bids=60, goods=40):
        wants = np.array([rng.choice(goods, 3, replace=False) for _ in range(bids)])
        return cls(rng.integers(10, 30, bids), wants, rng.integers(1, 3, goods))

    # Steps: accept or refuse a bid.

    def root(self):
        return Market(np.ones(len(self.prices), np.bool_), self.stock.astype(np.int8))

    def allowed(self, state, bid, accept):
        return accept == 0 or state.open[bid]

    def step(self, state, bid, accept):
        state.open[bid] = False
        for good in self.wants[bid]:
            state.stock[good] -= accept
            if state.stock[good] == 0:
                for rival in self.bidders[good]:
                    if rival >= 0:
                        state.open[rival] = False
        for good in self.wants[bid]:  # stock that no open bid asks for is forgotten, so that more states are equal
            demand = 0
            for rival in self.bidders[good]:
                demand += rival >= 0 and state.open[rival]
            state.stock[good] = min(state.stock[good], demand)
        return accept * self.prices[bid]

    @cached_property
    def bidders(self):
        """(goods, most): the bids on each good, padded with -1."""
        lists = [np.flatnonzero((self.wants == good).any(1)) for good in range(len(self.stock))]
        most = max(map(len, lists))
        return np.array([np.pad(bids, (0, most - len(bids)), constant_values=-1) for bids in lists])

    # This one hook gives `hw.bound` and the method `diagram`.

    def merge(self, state, other):
        for bid in range(len(state.open)):
            state.open[bid] |= other.open[bid]
        for good in range(len(state.stock)):
            state.stock[good] = max(state.stock[good], other.stock[good])

    # With these, diagrams choose their order, and can learn it.

    def is_open(self, state, bid):
        return state.open[bid]

    def links(self):
        return np.nonzero(np.triu((self.wants[:, None, :, None] == self.wants[None, :, None, :]).any((2, 3)), 1))

    feature_names = ("price",)

    def features(self, state, bid, out):
        out[0] = self.prices[bid] / 10 - 2


if __name__ == "__main__":
    model = hw.train(hw.read(Auction, "random:count=200"), "relaxed", width=30, seconds=10)
    print(hw.compare(hw.read(Auction, "random:count=30,seed=1"), [model], width=30))
