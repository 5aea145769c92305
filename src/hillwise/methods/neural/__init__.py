"""Policies that are PyTorch networks. Only `options` is imported before one is used."""
