"""A probabilistic model of the archive, over any space."""
