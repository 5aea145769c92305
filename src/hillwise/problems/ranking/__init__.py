"""Learning to rank, by search over the weights of a linear ranking function."""

from hillwise.problems.ranking.problem import Ranking

__all__ = ["Ranking"]
