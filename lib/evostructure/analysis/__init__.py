"""Which variables matter, and which of them interact."""
