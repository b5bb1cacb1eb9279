"""The engine that runs a network in torch."""

from functools import cached_property

import numpy as np
import torch

from ..model.inputs import Batch, Words
from .fog import FogNetwork
from .scorers import score_allowed


class TorchEngine:
    """Runs any architecture, on the device that holds its weights."""

    name = "torch"

    def __init__(self, network: FogNetwork) -> None:
        self.network = network

    def embed(self, words: Words) -> "TorchEmbedded":
        return TorchEmbedded(self.network, words)


class TorchEmbedded:
    @torch.no_grad()
    def __init__(self, network: FogNetwork, words: Words) -> None:
        self.network = network.eval() if network.training else network
        self.words = words
        self.embedded = network.embedding(words)
        self.inputs, self.context = network.read(words, self.embedded)

    @torch.no_grad()
    def boundary_scores(self) -> np.ndarray:
        segmenter = self.network.segmenter
        return segmenter(self.words, self.embedded, self.context, self._score_windows).cpu().numpy()

    def _score_windows(self, windows: Batch) -> np.ndarray:
        states, scorer = self.encode(windows).states, self.network.segmenter.transcripts
        assert scorer is not None
        return scorer(states[:, :-1], states[:, 1:]).cpu().numpy()

    @torch.no_grad()
    def encode(self, batch: Batch) -> "TorchEncoded":
        states = self.network.encoder(self.words, self.inputs, batch)
        return TorchEncoded(self.network, states, batch)


class TorchEncoded:
    def __init__(self, network: FogNetwork, states: torch.Tensor, batch: Batch) -> None:
        self.network = network
        self.states = states
        self.batch = batch

    @torch.no_grad()
    def arc_scores(self) -> np.ndarray:
        scores = self.network.scorer(self.states).cpu().numpy()
        return np.where(self.batch.possible_arcs, scores, np.float32(-np.inf))

    @torch.no_grad()
    def candidate_scores(self, allowed: np.ndarray) -> np.ndarray:
        return score_allowed(self.network.scorer, self.states, allowed).cpu().numpy()

    @cached_property
    @torch.no_grad()
    def _sibling_roles(self) -> torch.Tensor:
        return self.network.scorer.roles(self.states)

    @torch.no_grad()
    def sibling_scores(self, triples: np.ndarray) -> np.ndarray:
        """float32 [T] for `triples` [T, 4]. Only this engine runs second-order scorers."""
        return self.network.scorer.score_triples(self._sibling_roles, triples).cpu().numpy()

    @torch.no_grad()
    def label_scores(self, heads: np.ndarray) -> np.ndarray:
        chosen = torch.as_tensor(heads, device=self.states.device).long()
        return self.network.labeller(self.states, chosen).cpu().numpy()[self.batch.is_word]

    @torch.no_grad()
    def summaries(self) -> tuple[np.ndarray, np.ndarray]:
        summaries = self.network.summarize(self.states)
        upos = self.network.upos(summaries).argmax(2)
        return summaries.cpu().numpy()[self.batch.is_word], upos.cpu().numpy()[self.batch.is_word]

    @torch.no_grad()
    def tag_scores(self) -> np.ndarray:
        scores = self.network.upos(self.network.summarize(self.states))
        return scores.cpu().numpy()[self.batch.is_word]
