"""Trainers that evolve the weights of a compiled scorer."""
