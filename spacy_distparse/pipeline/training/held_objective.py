"""A student's loss over text that lies on its device. It mirrors `objective.parser_loss`."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...model.inputs import UNKNOWN, Batch
from ...networks.precision import narrow_products
from ...parsing.sentences import length_batches
from ..components.fog_parser import FogParser
from ..components.word_columns import WordColumn
from .held_text import HeldText
from .objective import TAG_WEIGHT

# Sentences of like length show no boundaries, so each step adds this share of running text.
_RUNNING_SHARE = 1 / 8
_BOUNDARY_WEIGHT = 0.5


class HeldObjective(nn.Module):
    """Its weights are the parser's and the columns', which are all on one device."""

    def __init__(
        self, text: HeldText, parser: FogParser, columns: Sequence[WordColumn], seed: int
    ) -> None:
        super().__init__()
        self.network, self.text = parser.network, text
        self.columns = nn.ModuleList(column.network for column in columns)
        self._column_weights = [column.loss_weight for column in columns]
        self._mixed_precision = parser.mixed_precision
        self._generator = np.random.default_rng(seed)
        self._paragraphs = np.append(np.flatnonzero(text.words.paragraph_starts), len(text.words))
        embedding, strings = self.network.embedding, text.words.strings
        rows = [embedding.rows(strings[key]) for key in range(text.words.ids.max() + 1)]
        self._rows, self._types = self._tensor(np.array(rows)), self._tensor(text.words.ids)
        self._hide_rates = self._tensor(embedding.hide_rates)
        self._classes = self._tensor(text.classes)
        self._candidates, self._shares = self._tensor(text.candidates), self._tensor(text.shares)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.network.summary.weight.device)

    def batches(self, batch_words: int) -> Iterator[Batch]:
        """Sentences of like length, in a new order for each pass, without end."""
        sentences, shuffled = self.text.sentences, self._generator.permutation
        while True:
            order = shuffled(len(sentences))
            mixed = Batch(sentences.starts[order], sentences.lengths[order])
            batches = list(length_batches(mixed, batch_words))
            for number in shuffled(len(batches)):
                yield Batch(batches[number].starts, batches[number].lengths)

    def forward(self, batch: Batch, dropout: float) -> Tensor:
        """The summed loss of the batch, with that of some running text's boundaries."""
        network, size = self.network, int(batch.lengths.sum())
        start, end = self._running_text(size)
        positions = self._tensor(batch.positions)
        running = torch.arange(start, end, device=positions.device)
        inputs, around = self._embed(torch.cat([positions[:, 1:].flatten(), running])).split(
            [positions[:, 1:].numel(), end - start]
        )
        words, boundaries = self.text.stretch(start, end), self.text.boundaries[start:end]
        loss = network.segmenter.loss(words, around, boundaries, dropout)
        loss = loss * (_BOUNDARY_WEIGHT * size / (end - start))
        is_word = self._tensor(batch.is_word)
        classes = self._classes[positions].long().masked_fill(~is_word[..., None], UNKNOWN)
        heads, labels, upos, *others = classes.unbind(2)

        states = self._encode(inputs.unflatten(0, (len(batch), -1)), batch, dropout)
        arcs = self._arc_losses(network.scorer(states, dropout), positions, is_word)
        arcs = arcs + _class_losses(network.labeller(states, heads.clamp(min=0), dropout), labels)
        loss = loss + arcs.sum()
        summaries = network.summarize(states)
        layers, weights = [network.upos, *self.columns], [TAG_WEIGHT, *self._column_weights]
        for layer, weight, right in zip(layers, weights, [upos, *others], strict=True):
            loss = loss + weight * _class_losses(layer(summaries), right).sum()
        return loss

    def _running_text(self, batch_words: int) -> tuple[int, int]:
        """Where some whole paragraphs start and end."""
        edges = self._paragraphs
        start = edges[self._generator.integers(len(edges) - 1)]
        reach = min(start + 1 + int(batch_words * _RUNNING_SHARE), edges[-1])
        return int(start), int(edges[edges.searchsorted(reach)])

    def _embed(self, positions: Tensor) -> Tensor:
        """As `WordEmbedding` does in training, without leaving the device."""
        embedding, rows = self.network.embedding, self._rows[self._types[positions]]
        own = rows[:, 0]
        if self.training:
            own = own * (torch.rand(len(own), device=own.device) >= self._hide_rates[own])
        used, places = torch.cat([own[:, None], rows[:, 1:]], dim=1).unique(return_inverse=True)
        table = functional.embedding(used, embedding.table, sparse=True)
        counts = (rows[:, 1:] > 0).to(table.dtype)  # Row 0 pads.
        sums = functional.embedding_bag(places[:, 1:], table, mode="sum", per_sample_weights=counts)
        return embedding.norm(sums + functional.embedding(places[:, 0], table))

    def _encode(self, padded: Tensor, batch: Batch, dropout: float) -> Tensor:
        """States [B, N + 1, width] for the embeddings `padded` [B, N, width]."""
        encoder = self.network.encoder
        if not padded.is_cpu:
            return encoder.run(padded, batch, dropout)
        own = Batch(np.arange(len(batch)) * padded.shape[1], batch.lengths)
        with narrow_products(padded.device, self._mixed_precision, is_lstm=True):
            states, (rows,) = encoder.run_packed(padded.flatten(0, 1), [own], dropout)
        return functional.embedding(self._tensor(rows), states)

    def _arc_losses(self, scores: Tensor, positions: Tensor, is_word: Tensor) -> Tensor:
        """Each word's cross-entropy against its heads' shares, [B, N + 1]."""
        places = torch.arange(scores.shape[1], device=scores.device)
        impossible = (~is_word[:, None] | (places[:, None] == places)) & (places > 0)
        logs = scores.masked_fill(impossible, -torch.inf).log_softmax(dim=2)
        candidates = self._candidates[positions].long() * is_word[..., None]
        return -(logs.gather(2, candidates) * self._shares[positions]).sum(dim=2) * is_word


def _class_losses(scores: Tensor, classes: Tensor) -> Tensor:
    losses = functional.cross_entropy(
        scores.flatten(0, 1), classes.flatten(), ignore_index=UNKNOWN, reduction="none"
    )
    return losses.view(classes.shape)
