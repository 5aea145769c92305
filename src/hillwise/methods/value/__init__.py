"""Local search that learns a value function (Boyan 1996)."""

from hillwise.methods.value.method import TD, Rout, Stage
from hillwise.methods.value.training import RoutTrainer, StageTrainer, TDTrainer

__all__ = ["TD", "Rout", "RoutTrainer", "Stage", "StageTrainer", "TDTrainer"]
