"""Where and how a network computes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from hillwise.core.bridge import compile_clock
from hillwise.core.errors import InputError
from hillwise.methods.neural.capture import Captured
from hillwise.methods.neural.options import Neural
from hillwise.methods.policy.arena import Work
from hillwise.methods.policy.board import Board

CPU_ROOM = 2 * 10**9  # bytes for a round
GPU_SHARE = 0.4  # of its memory for a round, which it holds once for plain calls and once for their recordings


@dataclass(frozen=True)
class Device:
    place: torch.device
    threads: int
    half: bool = False
    """Whether forward passes are in bfloat16, as only those of attention are: the others have small products."""
    graphs: bool = False

    @classmethod
    def of(cls, options: Neural, threads: int) -> "Device":
        began = time.perf_counter()
        place = torch.device(options.device or ("cuda" if torch.cuda.is_available() else "cpu"))
        if place.type == "cpu":
            return cls(place, threads)
        if (place.index or 0) >= torch.cuda.device_count():
            raise InputError(f"PyTorch {torch.__version__} finds no device {place}; use --device cpu")
        torch.ones(8, 8, device=place).matrix_power(2)  # loads the driver and its libraries, which no limit counts
        compile_clock.seconds += time.perf_counter() - began
        half = options.network == "attention" and torch.cuda.get_device_capability(place) >= (8, 0)
        return cls(place, threads, half, options.graphs)

    @property
    def gpu(self) -> bool:
        return self.place.type == "cuda"

    def room(self) -> float:
        return GPU_SHARE * torch.cuda.get_device_properties(self.place).total_memory if self.gpu else CPU_ROOM

    @contextmanager
    def working(self) -> Iterator[None]:
        """PyTorch's count of threads and its current GPU belong to the user's program, so they are only borrowed."""
        before = torch.get_num_threads()
        torch.set_num_threads(1 if self.gpu else self.threads)
        try:
            with torch.cuda.device(self.place) if self.gpu else nullcontext():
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
        return torch.autocast(self.place.type, torch.bfloat16, enabled=self.half, cache_enabled=False)

    def pin(self, board: Board) -> None:
        """Move a board, on which no game is yet, to memory that a GPU reads without the processor's help."""
        for name, array in vars(board).items() if self.gpu else ():
            setattr(board, name, torch.from_numpy(array).pin_memory().numpy())

    def take(self, tensor: Tensor) -> Tensor:
        """A copy here of a tensor that follows the board. The next choices cannot be back before it is made."""
        return tensor.to(self.place, copy=True, non_blocking=True)

    def repeated(self, function: Callable[..., Any], generator: torch.Generator | None = None) -> Callable[..., Any]:
        """For a function that is called again and again with the same few shapes, and keeps the rules of `Captured`."""
        return Captured(function, self.place, generator) if self.graphs else function
