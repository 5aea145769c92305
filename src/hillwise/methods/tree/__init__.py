"""Tree search over the steps of a problem."""
