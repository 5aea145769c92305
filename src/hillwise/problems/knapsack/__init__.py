"""The 0-1 knapsack problem."""

from hillwise.problems.knapsack.problem import Knapsack

__all__ = ["Knapsack"]
