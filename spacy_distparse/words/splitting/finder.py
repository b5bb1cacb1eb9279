"""Finding the words of scripts that are written without spaces, such as Chinese and Japanese."""

import base64
import zlib
from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np

from .lattice import Lattice
from .units import Units

PLACES = 4  # of a unit in its word: first, inside, last or alone


class WordFinder:
    """A dictionary, and a linear model of hashed features.

    `words` are strings of the units' symbols, each with a grade for how often it is seen and how
    often it is then a word. `weights` is int8 [rows, PLACES].
    """

    def __init__(
        self, scripts: Collection[str], words: Mapping[str, int], weights: np.ndarray
    ) -> None:
        if len(weights).bit_count() != 1:
            raise ValueError(f"its word finder has {len(weights)} rows of weights")
        self.scripts, self.words, self.weights = frozenset(scripts), words, weights
        self._units = Units(self.scripts)
        self._lattice = Lattice(list(words))
        self._grades = np.array(list(words.values()), dtype=np.uint8)

    def __call__(self, text: str, start: int, end: int) -> list[tuple[int, bool]]:
        """Where each piece of the chunk `text[start:end]` ends, and whether the rules split it.

        Those pieces are in Latin letters, digits, ASCII's marks or emoji. Any other is a word.
        """
        return self._lattice.words(self._units(text, start, end), self._grades, self.weights)

    def to_data(self) -> dict[str, Any]:
        graded: dict[int, list[str]] = {}
        for word in sorted(self.words):
            graded.setdefault(self.words[word], []).append(word)
        return {
            "scripts": sorted(self.scripts),
            "words": [[grade, " ".join(words)] for grade, words in sorted(graded.items())],
            "weights": base64.b64encode(zlib.compress(self.weights.tobytes())).decode(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        words = {word: grade for grade, words in data["words"] for word in words.split(" ")}
        weights = np.frombuffer(zlib.decompress(base64.b64decode(data["weights"])), dtype=np.int8)
        return cls(data["scripts"], words, weights.reshape(-1, PLACES))
