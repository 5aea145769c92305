"""Moves and steps for a problem that has only an objective. They use the same hooks that a user would write."""
