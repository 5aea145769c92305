"""Tabular reinforcement learning (Czibula, Czibula and Bocicor 2011)."""
