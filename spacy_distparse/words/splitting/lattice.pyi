import numpy as np

LONGEST_KNOWN: int

class Lattice:
    """Knows `words`, which are strings of symbols.

    `units` are as `Units` gives them. `grades` is uint8 [words], with 0 for a word to pass over.
    The weights have a power of two of rows, and a column for each place of a unit in its word.
    """

    size: int

    def __init__(self, words: list[str]) -> None: ...
    def count(self, units: np.ndarray, seen: np.ndarray) -> None:
        """Add to `seen`, int64 [words], how often each word's symbols occur, as a word or not."""

    def words(
        self, units: np.ndarray, grades: np.ndarray, weights: np.ndarray
    ) -> list[tuple[int, bool]]:
        """Each word's end, and whether it is one `RULED` unit. `weights` is int8 [rows, 4]."""

    def update(
        self,
        units: np.ndarray,
        gold: np.ndarray,
        grades: np.ndarray,
        weights: np.ndarray,
        margin: float,
        step: float,
        time: float,
    ) -> None:
        """One step of the perceptron. `gold`, uint8 [units + 1], marks the gaps that are cut.

        `weights` is float32 [2, rows, 4]: the weights, and the sums of each change times its
        `time`. If that runs from 0 to 1, their difference is the average of the weights.
        """
