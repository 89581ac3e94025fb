"""The parts of `auto` for real variables."""
