"""A board as tensors. Their axes are instances, lanes and steps, and then those that the board has."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hillwise.methods.policy.arena import Arena


class Scene(NamedTuple):
    """What does not change in an episode."""

    elements: Tensor
    """(instances, elements, columns), filled up with zeros."""
    present: Tensor
    links: Tensor
    """(instances, elements, elements); empty unless the network reads it."""


class Steps(NamedTuple):
    features: Tensor
    elements: Tensor
    counts: Tensor
    ends: Tensor
    left: Tensor
    open: Tensor

    def map(self, function: Callable[[Tensor], Tensor]) -> "Steps":
        return Steps(*map(function, self))

    def mask(self) -> Tensor:
        """The slots that hold a candidate. After an episode's end the first stands in, so that no row is empty."""
        return torch.arange(self.elements.shape[-1], device=self.counts.device) < self.counts.clamp(min=1)[..., None]


def scene_of(arena: Arena, linked: bool, device: torch.device) -> Scene:
    width, games = arena.board.open.shape[1], arena.games
    elements = np.zeros((arena.size, width, games[0].elements.shape[1]), np.float32)
    present, links = np.zeros((arena.size, width), bool), np.zeros((arena.size, *[width * linked] * 2), np.float32)
    present[:, 0] = True
    for at, game in enumerate(games):
        elements[at, : len(game.elements)], present[at, : len(game.elements)] = game.elements, True
        if linked:
            first, second, weights = game.links
            links[at, first, second] = links[at, second, first] = weights
    return Scene(*(torch.from_numpy(array).to(device) for array in (elements, present, links)))


def steps_of(arena: Arena) -> Steps:
    """One step, as views that follow the board."""
    arrays = (getattr(arena.board, name) for name in Steps._fields)
    return Steps(*(torch.from_numpy(array).view(arena.size, arena.lanes, 1, *array.shape[1:]) for array in arrays))
