"""Size the buffers of a production line, where each answer takes a simulation: a slow black box.

python examples/simulator.py
hillwise solve examples/simulator.py:Line random:machines=12 --evaluations 200
"""

import random
from dataclasses import dataclass

import numpy as np

import hillwise as hw


def simulate(minutes, buffers, parts):
    """Parts made per hour. A machine waits for a part, and then for room behind it. This stands for any program."""
    rng = random.Random(0)  # the same luck for every layout, since an objective must give the same value each time
    left = [[0.0] for _ in minutes]
    for part in range(1, parts + 1):
        clock = 0.0
        for machine, mean in enumerate(minutes):
            clock = max(clock, left[machine][-1]) + rng.expovariate(1 / mean)
            if machine < len(buffers):
                clock = max(clock, left[machine + 1][max(0, part - buffers[machine] - 1)])
            left[machine].append(clock)
    return 60 * parts / clock


@dataclass
class Line:
    """The objective view: profit per hour, with `x[i]` places in the buffer behind machine i."""

    minutes: np.ndarray
    """The mean time that each machine takes for a part."""
    rent: np.ndarray
    """Per hour, of a place in each buffer."""
    parts: int = 1000
    sense = "max"

    def space(self):
        return hw.Integers([16] * len(self.rent))

    def objective(self, x):
        return 10 * simulate(self.minutes.tolist(), x.tolist(), self.parts) - self.rent @ x

    @classmethod
    def generate(cls, rng, machines=12, parts=1000):
        return cls(rng.uniform(0.6, 1.2, machines), rng.uniform(0.5, 3, machines - 1), parts)


class InformedLine(Line):
    """Adds a rule of thumb to start from: more places between slow machines, and fewer where they are dear."""

    def initial(self, rng):
        load = np.sqrt(self.minutes[:-1] * self.minutes[1:]) / self.minutes.max()
        return np.clip(np.rint(8 * load**2 / np.sqrt(self.rent)), 0, 15).astype(int)


def main(parts=1000, **limits):
    for kind, step, how in [
        (Line, "annealing", {"method": "anneal", "workers": 1}),
        (Line, "auto, which learns from every call", {"workers": 1}),
        (InformedLine, "auto, from a rule of thumb", {"workers": 1}),
        (InformedLine, "the same, two calls at a time", {"workers": 2, "executor": "processes"}),
    ]:
        result = hw.solve(kind.generate(np.random.default_rng(0), parts=parts), **how, **limits)
        print(f"{kind.__name__}, {step}: {result.value:.1f}, {result.evaluations} calls in {result.seconds:.1f} s")


if __name__ == "__main__":
    main(evaluations=100)
