"""The two choices in a diagram, by a hand rule or a learned scorer: the next variable, and which nodes to keep."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.learning.network import Network
from hillwise.methods.diagram.compiler import Compiler
from hillwise.methods.diagram.survey import SHARE, Survey, centre

FIXED, MIN_IN_STATE, PRODUCT, LEARNED = range(4)
RANK_SCALE = 0.25  # ranks are more sensitive than orders, and a trainer changes all weights alike


@dataclass
class Guide(Kernel):
    survey: Survey
    orderer: Network
    ranker: Network
    own_features: Final[bool]
    rules: np.ndarray
    """For restricted and for relaxed diagrams."""
    sequences: np.ndarray
    """The order of the rule `FIXED`, for each of the two."""
    hubs: np.ndarray
    """The order while `splitting`; if empty, the rule holds then too."""
    splitting: bool = False
    position: int = 0
    hub: int = 0

    def begin(self) -> None:
        self.position = self.hub = 0
        self.survey.forget()

    def choose(self, diagram: Compiler) -> int:
        """The variable of the next layer, or -1 if no node has a choice left."""
        if not diagram.any_order:
            return diagram.depth if diagram.anyone_decides(0) else -1
        rule, survey = self.rules[int(diagram.relaxed)], self.survey
        if self.splitting and len(self.hubs):
            self.hub = diagram.first_decided(self.hubs, self.hub)
            return self.hubs[self.hub] if self.hub < len(self.hubs) else -1
        if rule == FIXED:
            sequence = self.sequences[int(diagram.relaxed)]
            self.position = diagram.first_decided(sequence, self.position)
            return sequence[self.position] if self.position < len(sequence) else -1
        survey.tally(diagram)
        if rule == LEARNED:
            self.describe(diagram)
            self.orderer.score(survey.count)
        choice, highest = -1, -math.inf
        for at in range(survey.count):
            score = self.orderer.scores[at] if rule == LEARNED else -self.cost(rule, survey.alive[at])
            if choice < 0 or score > highest:
                choice, highest = survey.alive[at], score
        return choice

    def describe(self, diagram: Compiler) -> None:
        """Fill the orderer's features, after the survey's tally."""
        if self.survey.count:
            self.survey.describe_variables(diagram, self.orderer.features)
            if self.own_features:
                self.survey.describe_own(diagram, self.orderer.features)

    def cost(self, rule: int, variable: int) -> float:
        share = float(self.survey.signals[variable, SHARE])
        return share if rule == MIN_IN_STATE else share * (self.survey.neighbour_sum(variable, SHARE) + 0.01)

    def rank(self, diagram: Compiler) -> None:
        """By the longest path in plus the problem's estimate, and what the learned scorer adds to that."""
        tree, features = diagram.tree, self.ranker.features
        unit, top = diagram.unit(), -math.inf
        for place in range(diagram.size):
            estimate = (
                tree.signed(tree.problem.estimate(diagram.state(place), diagram.depth)) if tree.estimates else 0.0
            )
            diagram.ranks[place], features[0, place] = diagram.values[diagram.layer[place]] + estimate, estimate / unit
            top = max(top, diagram.ranks[place])
        if self.rules[int(diagram.relaxed)] == LEARNED:
            centre(features[0], diagram.size)
            if diagram.any_order:
                self.survey.describe_nodes(diagram, features)
            for place in range(diagram.size):
                features[4, place] = math.sqrt((top - diagram.ranks[place]) / unit)
            self.ranker.score(diagram.size)
            for place in range(diagram.size):
                diagram.ranks[place] += RANK_SCALE * unit * self.ranker.scores[place]
