"""Batches of episodes. They are played without gradients, so that a trainer can score all their steps in one pass."""

from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hillwise.methods.neural.device import Device
from hillwise.methods.neural.inputs import Scene, Steps, scene_of, steps_of
from hillwise.methods.policy.arena import Arena
from hillwise.methods.policy.board import DEAD, PLAYING

Chooser = Callable[[Steps], Tensor]
"""From one step of every lane to the slots to take, (instances, lanes, 1)."""


class Episodes(NamedTuple):
    scene: Scene
    steps: Steps
    choices: Tensor
    """(instances, lanes, steps), as are the rewards. Both are 0 after an episode's end."""
    rewards: Tensor
    """In the instance's unit, with a penalty for a dead end that outweighs a typical episode."""
    opening: Tensor
    """(instances, lanes): the reward of a forced first step."""

    def part(self, instances: slice, lanes: slice) -> "Episodes":
        def cut(tensor: Tensor) -> Tensor:
            return tensor[instances, lanes]

        return Episodes(Scene(*(t[instances] for t in self.scene)), self.steps.map(cut), *map(cut, self[2:]))


def recorded(
    arena: Arena,
    rng: np.random.Generator,
    units: np.ndarray,
    device: Device,
    linked: bool,
    chooser: Callable[[Scene], Chooser],
) -> Generator[int, None, Episodes | None]:
    """Play the seated games as `Work`. Returns None if there was no choice to make."""
    board, shape, view = arena.board, (arena.size, arena.lanes), steps_of(arena)
    yield arena.cost
    arena.begin(rng)
    scene = scene_of(arena, linked, device.place)
    choose, steps, choices, rewards = chooser(scene), list[Steps](), list[np.ndarray](), [board.rewards.copy()]
    unit, penalty = units.repeat(arena.lanes), 2 * board.left + 2
    while arena.playing:
        yield arena.cost
        steps.append(view.map(device.take))
        playing = board.status == PLAYING
        board.choices[:] = choose(steps[-1]).flatten().cpu().numpy() * playing
        choices.append(board.choices.copy())
        arena.advance()
        rewards.append(board.rewards - (playing & (board.status == DEAD)) * penalty * unit)
    if not steps:
        return None
    taken = torch.from_numpy(np.stack(choices, 1)).view(*shape, -1).to(device.place)
    paid = torch.from_numpy(np.stack(rewards, 1) / unit[:, None]).view(*shape, -1).float().to(device.place)
    yield 0
    joined = Steps(*(torch.cat(parts, 2) for parts in zip(*steps, strict=True)))
    return Episodes(scene, joined, taken, paid[..., 1:], paid[..., 0])


def measured_units(arena: Arena, rng: np.random.Generator) -> Generator[int, None, np.ndarray]:
    """The size of a typical reward in each seated game, from episodes that always take the first candidate."""
    yield arena.cost
    arena.begin(rng)
    rewards = [arena.board.rewards[:: arena.lanes].copy()]
    while arena.playing:
        yield arena.cost
        arena.board.choices[:] = 0
        arena.advance()
        rewards.append(arena.board.rewards[:: arena.lanes].copy())
    sizes = np.sort(np.abs(rewards), axis=0)
    middle = len(sizes) - 1 - (sizes > 0).sum(axis=0) // 2
    medians = sizes[middle, np.arange(arena.size)]
    return np.where(medians > 0, medians, 1.0)
