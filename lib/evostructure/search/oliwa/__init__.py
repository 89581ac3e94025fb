"""The searches of Oliwa (2013)."""
