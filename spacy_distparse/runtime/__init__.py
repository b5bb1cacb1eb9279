"""The fast CPU inference path."""
