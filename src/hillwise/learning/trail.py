"""An even sample of a sequence of unknown length."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy, copy_row


@dataclass
class Trail(Kernel):
    """Holds every `stride`-th point. When it is full, it drops every other one."""

    points: np.ndarray
    count: int = 0
    stride: int = 1
    seen: int = 0

    def clear(self) -> None:
        self.count, self.stride, self.seen = 0, 1, 0

    def add(self, point: np.ndarray) -> None:
        if self.seen == self.count * self.stride:
            if self.count == len(self.points):
                self.count, self.stride = self.count // 2, 2 * self.stride
                for row in range(1, self.count):
                    copy_row(self.points, row, self.points, 2 * row)
            copy(self.points[self.count], point)
            self.count += 1
        self.seen += 1
