"""Hold the features of a state against those that a move is said to leave."""

import numpy as np

from hillwise.api.check.probe import CheckError, Probe
from hillwise.core.states import State
from hillwise.methods.local.guidance import own_features


def measured(probe: Probe, state: State) -> np.ndarray:
    return probe.written("state_features", state, blank=0.0)


def require_followed(probe: Probe, said: np.ndarray, true: np.ndarray, case: str) -> None:
    if not (close := np.isclose(said, true, rtol=1e-6, atol=1e-9)).all():
        at = int(close.argmin())
        name = own_features(probe.task.problem)[at]
        raise CheckError(
            "features_after", f"gave {said[at]:.9g} for {name!r}, but `state_features` then gives {true[at]:.9g}{case}"
        )


def check_features(probe: Probe) -> str:
    """For a problem with no moves of its own, whose states are its solutions."""
    solutions = probe.starts(20)
    for x in solutions:
        measured(probe, x.copy())
    return f"features: finite on {len(solutions)} solutions"
