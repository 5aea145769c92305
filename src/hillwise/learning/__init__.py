"""Scorers, model files, and what the trainers share."""
