"""CUDA graphs. Our networks are small, so launching their kernels one by one takes longer than running them."""

import gc
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map_only

from hillwise.core.bridge import compile_clock

PLAIN_CALLS = 2  # of a shape before it is recorded; they also do the lazy set-up, which must not be
MOST_SHAPES = 16


@dataclass
class _Recording:
    graph: torch.cuda.CUDAGraph
    inputs: list[Any]
    outputs: Any
    given: list[Any]
    """What the inputs are copies of."""

    def replay(self, leaves: list[Any]) -> Any:
        for fixed, before, leaf in zip(self.inputs, self.given, leaves, strict=True):
            if leaf is not before and isinstance(leaf, Tensor):
                fixed.copy_(leaf)
        self.given = leaves
        self.graph.replay()
        return tree_map_only(Tensor, torch.clone, self.outputs)


class Captured:
    """A function of tensors and plain values that never waits for the GPU, nor does anything that lasts in Python.

    A tensor that is given twice in a row must not have changed. All random numbers must come from `generator`.
    """

    def __init__(self, function: Callable[..., Any], place: torch.device, generator: torch.Generator | None) -> None:
        self.function, self.generator = function, generator
        self.calls, self.recordings = Counter[tuple](), dict[tuple, _Recording]()
        self.pool = torch.cuda.graph_pool_handle()  # shared, as no recording's results outlive its call
        self.stream = torch.cuda.Stream(place)

    def __call__(self, *arguments: Any) -> Any:
        leaves = tree_leaves(arguments)
        shape = tuple(leaf.shape if isinstance(leaf, Tensor) else leaf for leaf in leaves)
        if shape in self.recordings:
            return self.recordings[shape].replay(leaves)
        began, first = time.perf_counter(), not self.calls
        self.calls[shape] += 1
        if records := self.calls[shape] > PLAIN_CALLS and len(self.recordings) < MOST_SHAPES:
            self.recordings[shape] = self._recorded(arguments)
        result = self.recordings[shape].replay(leaves) if records else self.function(*arguments)
        compile_clock.seconds += (time.perf_counter() - began) * (first or records)  # the first call loads the kernels
        return result

    def _recorded(self, arguments: tuple) -> _Recording:
        graph, inputs, collects = torch.cuda.CUDAGraph(), tree_map_only(Tensor, torch.clone, arguments), gc.isenabled()
        if self.generator:
            graph.register_generator_state(self.generator)
        gc.disable()  # to free the graph of an earlier training now would spoil this one
        try:
            with torch.cuda.graph(graph, self.pool, self.stream, capture_error_mode="thread_local"):
                outputs = self.function(*inputs)
        finally:
            if collects:
                gc.enable()
        return _Recording(graph, tree_leaves(inputs), outputs, tree_leaves(arguments))
