"""The methods that every other one should beat."""
