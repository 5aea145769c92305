"""Comparisons, reproductions of the papers, and their plots."""
