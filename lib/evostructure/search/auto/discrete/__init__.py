"""The parts of `auto` for bits and other finite choices."""
