"""The optimisers behind `maximize` and `minimize`."""
