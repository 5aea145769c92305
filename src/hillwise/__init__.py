"""Combinatorial optimisation at native speed, from a plain Python class, with every answer checked."""
