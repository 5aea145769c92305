"""Hold the features of a state against those that a move is said to leave."""

import numpy as np

from hillwise.api.check.probe import CheckError, Probe
from hillwise.core.states import State
from hillwise.methods.local.guidance import own_features


def measured(probe: Probe, state: State) -> np.ndarray:
    out = np.zeros(len(own_features(probe.task.problem)))
    returned = probe.look("state_features", state, out)
    if returned is not None and not out.any():
        raise CheckError("state_features", f"must write into `out`, but it returned {returned!r}")
    if not np.isfinite(out).all():
        raise CheckError("state_features", f"must write finite numbers, got {out.tolist()}\n  on {str(state)[:200]}")
    return out


def require_followed(probe: Probe, said: np.ndarray, true: np.ndarray, case: str) -> None:
    for at in np.flatnonzero(~np.isclose(said, true, rtol=1e-6, atol=1e-9)):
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
