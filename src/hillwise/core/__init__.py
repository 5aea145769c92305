"""The problem protocol, spaces, limits, results and the Numba bridge."""
