"""Where and how a network computes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map

from hillwise.core.errors import InputError
from hillwise.methods.neural.options import Neural
from hillwise.methods.policy.arena import Work


@dataclass(frozen=True)
class Device:
    place: torch.device
    threads: int
    half: bool = False
    graphs: bool = False

    @classmethod
    def of(cls, options: Neural, threads: int) -> "Device":
        place = torch.device(options.device or ("cuda" if torch.cuda.is_available() else "cpu"))
        if place.type == "cpu":
            return cls(place, threads)
        if (place.index or 0) >= torch.cuda.device_count():
            raise InputError(f"PyTorch {torch.__version__} finds no device {place}; use --device cpu")
        return cls(place, threads, options.half and torch.cuda.is_bf16_supported(False), options.graphs)

    @contextmanager
    def working(self) -> Iterator[None]:
        """PyTorch's count of threads belongs to the user's program, so it is only borrowed."""
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)

    def paced(self, work: Work) -> Work:
        """The same work, with each piece done while `working`."""
        while True:
            with self.working():
                cost = next(work, None)
            if cost is None:
                return
            yield cost

    def precision(self) -> Any:
        """For forward passes. A CUDA graph cannot use casts that were cached outside it."""
        return torch.autocast(self.place.type, torch.bfloat16, enabled=self.half, cache_enabled=not self.graphs)

    def take(self, tensor: Tensor) -> Tensor:
        """A copy here of a tensor that follows the board. The next choices cannot be back before it is made."""
        return tensor.to(self.place, copy=True, non_blocking=True)

    def repeated(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A function of tensors that is called again and again with the same shapes, and needs no gradient."""
        return _Replayed(function, self.place) if self.graphs else function


class _Replayed:
    """Launches all of a function's kernels at once. What it returns is overwritten by the next call."""

    def __init__(self, function: Callable[..., Any], place: torch.device) -> None:
        self.function, self.place = function, place
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, *arguments: Any) -> Any:
        with torch.cuda.device(self.place):
            if self.graph is None:
                self._record(arguments)
            for fixed, given in zip(tree_leaves(self.inputs), tree_leaves(arguments), strict=True):
                fixed.copy_(given)
            assert self.graph is not None
            self.graph.replay()
        return self.outputs

    def _record(self, arguments: tuple) -> None:
        self.inputs, self.graph, side = tree_map(torch.clone, arguments), torch.cuda.CUDAGraph(), torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            for _ in range(3):  # lazy set-up must not be recorded
                self.function(*self.inputs)
        torch.cuda.current_stream().wait_stream(side)
        with torch.cuda.graph(self.graph):
            self.outputs = self.function(*self.inputs)
