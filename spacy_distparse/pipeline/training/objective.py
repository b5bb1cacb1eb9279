"""The parser's training loss over packed words."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from ...losses.arcs import ArcBatch
from ...model.inputs import UNKNOWN, Batch, Words
from ...networks.bilstm import BiLSTMEncoder
from ...networks.fog import FogNetwork
from ...networks.precision import bfloat16_products
from ...parsing.sentences import length_batches
from ...parsing.word_filter import WordFilter
from ...trees.decoders import Decoder
from .arc_training import batch_arc_loss
from .targets import Targets

_WORDS_A_BATCH = 8000
_TAG_WEIGHT = 0.5


def class_loss(scores: torch.Tensor, classes: np.ndarray) -> torch.Tensor:
    """Summed cross-entropy of `scores` [..., classes] where `classes` [...] is known."""
    targets = torch.as_tensor(classes, device=scores.device).flatten().long()
    return functional.cross_entropy(
        scores.flatten(0, -2), targets, ignore_index=UNKNOWN, reduction="sum"
    )


def _encode(
    encoder: torch.nn.Module,
    words: Words,
    inputs: torch.Tensor,
    batches: list[Batch],
    dropout: float,
) -> list[torch.Tensor]:
    if isinstance(encoder, BiLSTMEncoder) and inputs.is_cpu:
        return encoder.run_packed(inputs, batches, dropout)
    return [encoder(words, inputs, batch, dropout).float() for batch in batches]


def _by_word(cells: torch.Tensor, batches: list[Batch], count: int) -> torch.Tensor:
    """The batches' padded `cells`, end to end, as [count, width]. Other words get a root's."""
    is_word = np.concatenate([batch.is_word for batch in batches], axis=None)
    positions = np.concatenate([batch.positions for batch in batches], axis=None)
    rows = np.zeros(count, dtype=np.int64)
    rows[positions[is_word]] = np.flatnonzero(is_word)
    return cells.index_select(0, torch.as_tensor(rows, device=cells.device))


def parser_loss(
    network: FogNetwork,
    words: Words,
    targets: Targets,
    *,
    arc_loss: Callable[[ArcBatch], torch.Tensor],
    decoder: Decoder,
    dropout: float,
    arc_filter: WordFilter | None = None,
    mixed_precision: bool = False,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The summed loss of boundaries, arcs, labels and tags, and the summaries [n, width].

    The labeller learns from the reference arcs, whichever loss the scorer has.
    """
    embedded = network.embedding(words)
    device = embedded.device
    loss = network.segmenter.loss(words, embedded, targets.boundaries, dropout)
    inputs = network.extra_inputs(words, embedded)
    batches = list(length_batches(targets.sentences, _WORDS_A_BATCH))
    # Only the encoder gains: oneDNN compiles a bfloat16 product anew for each shape.
    with bfloat16_products(device, mixed_precision):
        encoded = _encode(network.encoder, words, inputs, batches, dropout)
    found = []
    for batch, states in zip(batches, encoded, strict=True):
        heads, labels = (
            np.where(batch.is_word, column[batch.positions], UNKNOWN)
            for column in (targets.heads, targets.labels)
        )
        gold = torch.as_tensor(heads, device=device)
        padded = targets.padded_votes(batch)
        votes = None if padded is None else torch.as_tensor(padded, device=device)
        loss = loss + batch_arc_loss(
            network.scorer,
            states,
            batch,
            gold,
            votes,
            arc_filter.allowed(batch) if arc_filter else None,
            arc_loss=arc_loss,
            decoder=decoder,
            dropout=dropout,
        )
        loss = loss + class_loss(network.labeller(states, gold.clamp(min=0), dropout), labels)
        found.append(network.summarize(states).flatten(0, 1))
    summaries = _by_word(torch.cat(found), batches, len(words))
    return loss + _TAG_WEIGHT * class_loss(network.upos(summaries), targets.upos), summaries
