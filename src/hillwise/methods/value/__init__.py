"""Local search that learns a value function (Boyan 1996)."""

from hillwise.methods.value.method import TD, Rout, Stage

__all__ = ["TD", "Rout", "Stage"]
