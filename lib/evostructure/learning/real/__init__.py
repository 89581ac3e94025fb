"""Learning the structure of a function over real variables."""
