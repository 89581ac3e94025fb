"""Searches over bits and other finite choices."""
