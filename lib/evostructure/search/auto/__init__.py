"""Our own search, the default method."""
