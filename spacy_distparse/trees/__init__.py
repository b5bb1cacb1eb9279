"""Tree algorithms."""
