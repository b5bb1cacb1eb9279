"""What the parser needs from whatever runs a model."""

from typing import Protocol

import numpy as np

from .inputs import Batch, Words


class Encoded(Protocol):
    """A batch of sentences after the encoder."""

    def arc_scores(self) -> np.ndarray:
        """float32 [B, N + 1, N + 1], with -inf for self-loops and heads in the padding."""

    def candidate_scores(self, allowed: np.ndarray) -> np.ndarray:
        """The same for the arcs in `allowed`, bool [B, N + 1, N + 1]. Others are not scored."""

    def label_scores(self, heads: np.ndarray) -> np.ndarray:
        """float32 [words, labels] for the arcs in `heads` [B, N + 1], sentence by sentence."""

    def summaries(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's summary, float32 [words, width], and its best UPOS class, int [words]."""

    def tag_scores(self) -> np.ndarray:
        """float32 [words, UPOS classes]."""


class Embedded(Protocol):
    """Words that have been looked up."""

    def boundary_scores(self) -> np.ndarray:
        """float32 [n]: the log-odds that a sentence starts at each word."""

    def encode(self, batch: Batch) -> Encoded: ...


class Engine(Protocol):
    """One way to run a network."""

    name: str

    def embed(self, words: Words) -> Embedded: ...
