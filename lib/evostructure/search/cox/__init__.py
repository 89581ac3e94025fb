"""The searches of Cox (2015)."""
