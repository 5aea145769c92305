"""Readers and writers. They deal in plain data and know nothing of problems or methods."""
