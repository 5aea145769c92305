"""How many episodes make up a round of training, and whether they fit in memory."""

from typing import NamedTuple

from hillwise.core.errors import InputError
from hillwise.methods.neural.device import Device
from hillwise.methods.neural.network import Network
from hillwise.methods.neural.options import Neural
from hillwise.methods.policy.board import Shape

CELLS = {"cpu": 2**15, "cuda": 2**17}  # lanes times steps times slots in a round, unless options say otherwise
MOST_LANES = {"cpu": 256, "cuda": 1024}
MOST_STEPS = 5000  # in an episode
ADVICE = "a policy trained on small instances also serves large ones"


class Batch(NamedTuple):
    instances: int
    episodes: int
    """On each instance."""

    @classmethod
    def of(cls, options: Neural, shape: Shape, tasks: int, device: Device, usual: int, least: int) -> "Batch":
        """With the `usual` number of episodes where the options do not say, and never fewer than `least`."""
        if shape.steps > MOST_STEPS:
            raise InputError(
                f"{options.name} learns from episodes of at most {MOST_STEPS:,} steps, got {shape.steps:,}; {ADVICE}"
            )
        kind = device.place.type
        cells = max(1, shape.steps) * (shape.slots if options.network in ("mlp", "pointer") else shape.elements or 1)
        lanes = min(max(CELLS[kind] // cells, least), MOST_LANES[kind])
        size = min(options.batch or max(1, lanes // (options.episodes or usual)), tasks)
        return cls(size, options.episodes or max(least, usual if options.batch else lanes // size))

    def memory(self, network: Network, shape: Shape, scored: int | None) -> int:
        """Roughly the bytes of a round, if an update scores this many of its steps, or else all."""
        steps, reader = self.instances * self.episodes * shape.steps, network.reader
        kept = 2 * steps * (4 * shape.slots * (len(network.mean) + 1) + shape.elements + 64)
        links = 2 * self.instances * shape.elements**2 * reader.linked
        numbers = min(steps, scored or steps) * network.numbers(shape)
        return kept + 4 * (numbers + links + self.instances * shape.elements * reader.numbers_to_encode)

    def require_room(self, needed: int, device: Device) -> None:
        if needed > device.room():
            raise InputError(
                f"a round of {self.instances * self.episodes:,} episodes of this size needs about "
                f"{needed / 1e9:,.1f} GB, and may take {device.room() / 1e9:.1f}; lower batch or episodes, or note "
                f"that {ADVICE}"
            )
