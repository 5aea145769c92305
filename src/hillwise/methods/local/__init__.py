"""Local search over the moves of a problem."""
