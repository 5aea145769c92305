"""State models: which situations of a problem the agent takes for the same state."""

from dataclasses import dataclass
from typing import Any

from hillwise.core.bridge.primitives import scramble
from hillwise.core.budget import require_number

SALT = 0x2545_F491_4F6C_DD1D  # where a hash begins; a small number would cancel against a small first word


@dataclass
class StateModel:
    def number(self, environment: Any) -> int:
        """The number of the state that the environment has just entered.

        The environment offers `depth`, the steps taken; `taken`, their actions; `key`, the number of the state before;
        `current()`, the problem's own state; and `contents()`, a hash of that.
        """
        raise NotImplementedError


class History(StateModel):
    """A state is the string of actions so far."""

    check_indices = False

    def number(self, environment: Any) -> int:
        depth = environment.depth
        return scramble(environment.key, environment.taken[depth - 1]) if depth else SALT


class Contents(StateModel):
    """A state is the problem's own, so paths that meet share what they learn."""

    def number(self, environment: Any) -> int:
        return environment.contents()


@dataclass
class Recent(StateModel):
    """A state is the depth and the last few actions. What is learned then carries over to other beginnings."""

    span: int = 1

    check_indices = False

    def __post_init__(self) -> None:
        require_number("span", self.span, 0, 2**31, whole=True)

    def number(self, environment: Any) -> int:
        code = scramble(SALT, environment.depth)
        for at in range(max(0, environment.depth - self.span), environment.depth):
            code = scramble(code, environment.taken[at])
        return code
