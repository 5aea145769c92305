"""Bin packing in one dimension."""

from hillwise.problems.binpack.problem import BinPacking

__all__ = ["BinPacking"]
