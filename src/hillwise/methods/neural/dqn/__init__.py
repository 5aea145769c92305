"""The deep Q-network."""
