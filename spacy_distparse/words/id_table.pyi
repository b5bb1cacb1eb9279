import numpy as np

class IdTable:
    """It empties itself at `limit` keys. Threads may share it."""

    def __init__(self, limit: int) -> None: ...
    def add(self, key: int, value: int) -> None: ...
    def find(self, keys: np.ndarray) -> np.ndarray:
        """uint64 [n]: the values of `keys`, uint64 [n], with 0 for a key that it lacks."""
