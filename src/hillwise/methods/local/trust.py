"""How far a search follows a model's value function, which may have been learned under other conditions.

Away from the states that it was trained on, V can outweigh f, and f + V can have its optimum far from that of f, as
at the empty set. A search that is held there refuses move after move that would improve f. Where V fits, it refuses
at most one in twenty.
"""

from dataclasses import dataclass

from hillwise.core.bridge import Kernel

FALL, RISE = 0.9, 1.015  # they balance where one improving move in eight is refused
MOST_CREDIT = 4.0  # so that a chance run of refusals changes nothing
LAST = 0.02  # the share of an annealing run that goes by f alone, which mends what V misled on a plateau


@dataclass
class Trust(Kernel):
    guarded: bool = False
    level: float = 1.0
    """The factor on V."""
    credit: float = MOST_CREDIT
    ceiling: float = 1.0

    def note(self, refused: bool) -> None:
        """V has had its say on a move that improves f."""
        if self.guarded:
            self.credit = max(self.credit * FALL, 1e-100) if refused else min(self.credit * RISE, MOST_CREDIT)
            self.level = min(self.credit, self.ceiling)

    def age(self, left: float) -> None:
        self.ceiling = 0.0 if self.guarded and left < LAST else 1.0
        self.level = min(self.credit, self.ceiling)
