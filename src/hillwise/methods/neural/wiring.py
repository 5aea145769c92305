"""Many states of a few graphs at once. A tensor here has a row for each element in play in each state."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from hillwise.core.bridge import native
from hillwise.methods.neural.readers import Tensors

MARKS = 2  # an element is in play, or used, or neither


class Dense:
    """Elements out of play keep their rows, so all shapes are fixed, which suits a GPU."""

    @staticmethod
    def prepared(links: Tensor, sizes: Tensor) -> Tensors:
        """Scaled to a mean size of 1, given the sum of the sizes in each instance."""
        return (links * (links.count_nonzero((1, 2)) / sizes)[:, None, None],)

    def __init__(self, links: Tensors, marks: Tensor) -> None:
        """`marks` has the axes instances, states, elements and MARKS."""
        self.links, marks = links[0], marks.transpose(1, 2).to(links[0].dtype)
        self.live = marks[..., :1]
        self.degrees = (self.links.abs() @ marks.flatten(2)).view(marks.shape)
        """The weight of each row's links to the elements of each mark."""

    def rows(self, table: Tensor) -> Tensor:
        """From (instances, elements, columns)."""
        return table[:, :, None].expand(-1, -1, self.live.shape[2], -1)

    def spread(self, rows: Tensor) -> Tensor:
        """The weighted sum over each row's neighbours in play."""
        return (self.links @ (rows * self.live).flatten(2)).view(rows.shape)

    def sums(self, rows: Tensor) -> Tensor:
        """(instances, states, units)"""
        return (rows * self.live).sum(1)

    def picked(self, rows: Tensor, elements: Tensor) -> Tensor:
        """(instances, states, slots, units), for elements in play."""
        return rows.transpose(1, 2).gather(2, elements[..., None].expand(-1, -1, -1, rows.shape[-1]))


class Sparse:
    """The same with work only for the elements and links in play, which a CPU does several times faster."""

    @staticmethod
    def prepared(links: Tensor, sizes: Tensor) -> Tensors:
        flat = links.numpy().reshape(-1)
        places, n = np.flatnonzero(flat != 0), links.shape[1]
        starts = np.searchsorted(places, np.arange(0, len(flat) + 1, n))
        scales = np.diff(starts[::n]).astype(np.float32) / sizes.numpy()
        return tuple(map(torch.from_numpy, (starts, places % n, flat[places] * scales[places // n**2])))

    def __init__(self, links: Tensors, marks: Tensor) -> None:
        live = marks[..., 0].flatten(0, 1).numpy()
        self.shape, counts = marks.shape[:2], live.sum(1)
        rows, most = int(counts.sum()) + 1, len(links[1]) * self.shape[1] + 1  # the last row stands for all others
        whole = np.zeros((3, rows), np.int64)
        self.numbers, self.degrees = torch.empty(marks.shape[:3], dtype=torch.int64), torch.zeros(rows, MARKS)
        self.others, self.weights = torch.empty(most, dtype=torch.int64), torch.empty(most)
        given = (*links, marks.contiguous(), self.numbers, self.degrees, self.others, self.weights)
        native(_wire, *(tensor.numpy() for tensor in given), whole)
        self.elements, self.states, self.starts = torch.from_numpy(whole)
        self.others, self.weights = self.others[: whole[2, -1]], self.weights[: whole[2, -1]]
        self.firsts = torch.from_numpy(counts.cumsum() - counts)

    def rows(self, table: Tensor) -> Tensor:
        return table.flatten(0, 1).index_select(0, self.elements)

    def spread(self, rows: Tensor) -> Tensor:
        def product(x: Tensor) -> Tensor:
            return F.embedding_bag(self.others, x, self.starts, mode="sum", per_sample_weights=self.weights)

        return _Linear.apply(rows, product, product)

    def sums(self, rows: Tensor) -> Tensor:
        def total(x: Tensor) -> Tensor:
            return F.embedding_bag(torch.arange(len(x)), x, self.firsts, mode="sum")

        sums = _Linear.apply(rows[:-1], total, lambda x: x.index_select(0, self.states[:-1]))
        return sums.unflatten(0, self.shape)

    def picked(self, rows: Tensor, elements: Tensor) -> Tensor:
        numbers = self.numbers.gather(2, elements).view(-1, 1).expand(-1, rows.shape[1])
        return rows.gather(0, numbers).unflatten(0, elements.shape)


class _Linear(torch.autograd.Function):
    """A linear map with its transpose, which is much quicker than the gradient that PyTorch would work out."""

    @staticmethod
    def forward(context: Any, x: Tensor, map_: Callable[[Tensor], Tensor], transpose: Any) -> Tensor:
        context.transpose = transpose
        return map_(x.detach())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transpose(gradient.contiguous()), None, None


def _wire(
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    marks: np.ndarray,
    numbers: np.ndarray,
    degrees: np.ndarray,
    others: np.ndarray,
    kept: np.ndarray,
    whole: np.ndarray,
) -> None:
    """Number the rows, and list each one's links to `others`. `whole` gets its element, state and first link."""
    (instances, states, n), last, row, link = numbers.shape, len(degrees) - 1, 0, 0
    for state in range(instances * states):
        instance = state // states
        mine, marked = numbers[instance, state % states], marks[instance, state % states]
        first = row
        for element in range(n):
            mine[element], whole[0, row] = row if marked[element, 0] else last, instance * n + element
            row += marked[element, 0]
        for at in range(first, row):
            whole[1, at], whole[2, at] = state, link
            live = used = np.float32(0)
            for edge in range(starts[whole[0, at]], starts[whole[0, at] + 1]):
                other, size = neighbours[edge], abs(weights[edge])
                others[link], kept[link] = mine[other], weights[edge]
                link += marked[other, 0]
                live, used = live + size * marked[other, 0], used + size * marked[other, 1]
            degrees[at, 0], degrees[at, 1] = live, used
    whole[2, last] = link
