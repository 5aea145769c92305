"""Neuro-evolution: trainers that evolve a small compiled scorer."""
