"""The error whose message is written for the user."""


class DistparseError(ValueError):
    """Bad input or set-up. The message names the cause and, where there is one, the remedy."""
