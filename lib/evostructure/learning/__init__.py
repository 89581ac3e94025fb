"""Our own methods for learning structure from evaluations."""
