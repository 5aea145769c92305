"""Learning from solved instances: as a policy for any problem, or from a table of numbers."""

from hillwise.methods.supervised.options import MLP, Boosting, Seq2Seq

__all__ = ["MLP", "Boosting", "Seq2Seq"]
