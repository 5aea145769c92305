"""NeuroEvolution of Augmenting Topologies."""

from hillwise.methods.evolution.neat.method import NEAT
from hillwise.methods.evolution.neat.population import Population

__all__ = ["NEAT", "Population"]
