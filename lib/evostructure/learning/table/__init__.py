"""Learning structure from a table of past results."""
