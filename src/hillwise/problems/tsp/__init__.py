"""The travelling salesman problem, symmetric and asymmetric."""

from hillwise.problems.tsp.problem import TSP

__all__ = ["TSP"]
