"""Learning the structure of a function over bits and other finite choices."""
