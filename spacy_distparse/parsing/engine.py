"""What the driver needs from a network, and the plain torch way to provide it."""

from functools import cached_property
from typing import Protocol

import numpy as np
import torch

from ..networks.fog import FogNetwork
from ..networks.scorers import score_allowed
from ..networks.words import Batch, Words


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


class Embedded(Protocol):
    """Words that have been looked up."""

    def boundary_scores(self) -> np.ndarray:
        """float32 [n]: the log-odds that a sentence starts at each word."""

    def encode(self, batch: Batch) -> Encoded: ...


class Engine(Protocol):
    """One way to run a network."""

    name: str

    def embed(self, words: Words) -> Embedded: ...


class TorchEngine:
    """Runs any architecture, on the device that holds its weights. Call it without gradients."""

    name = "torch"

    def __init__(self, network: FogNetwork) -> None:
        self.network = network

    def embed(self, words: Words) -> "TorchEmbedded":
        return TorchEmbedded(self.network, words)


class TorchEmbedded:
    def __init__(self, network: FogNetwork, words: Words) -> None:
        self.network = network
        self.words = words
        self.embedded = network.embedding(words)
        self.inputs = network.extra_inputs(words, self.embedded)

    def boundary_scores(self) -> np.ndarray:
        return self.network.segmenter(self.words, self.embedded).cpu().numpy()

    def encode(self, batch: Batch) -> "TorchEncoded":
        states = self.network.encoder(self.words, self.inputs, batch)
        return TorchEncoded(self.network, states, batch)


class TorchEncoded:
    def __init__(self, network: FogNetwork, states: torch.Tensor, batch: Batch) -> None:
        self.network = network
        self.states = states
        self.batch = batch

    def arc_scores(self) -> np.ndarray:
        scores = self.network.scorer(self.states).cpu().numpy()
        return np.where(self.batch.possible_arcs, scores, np.float32(-np.inf))

    def candidate_scores(self, allowed: np.ndarray) -> np.ndarray:
        return score_allowed(self.network.scorer, self.states, allowed).cpu().numpy()

    @cached_property
    def _sibling_roles(self) -> torch.Tensor:
        return self.network.scorer.roles(self.states)

    def sibling_scores(self, triples: np.ndarray) -> np.ndarray:
        """float32 [T] for `triples` [T, 4]. Only this engine runs second-order scorers."""
        return self.network.scorer.score_triples(self._sibling_roles, triples).cpu().numpy()

    def label_scores(self, heads: np.ndarray) -> np.ndarray:
        chosen = torch.as_tensor(heads, device=self.states.device).long()
        return self.network.labeller(self.states, chosen).cpu().numpy()[self.batch.is_word]

    def summaries(self) -> tuple[np.ndarray, np.ndarray]:
        summaries = self.network.summarize(self.states)
        upos = self.network.upos(summaries).argmax(2)
        return summaries.cpu().numpy()[self.batch.is_word], upos.cpu().numpy()[self.batch.is_word]
