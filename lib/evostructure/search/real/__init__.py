"""Searches over real variables."""
