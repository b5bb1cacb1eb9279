"""The parser's training loss over packed words."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from ...losses.arcs import ArcBatch
from ...model.inputs import UNKNOWN, Words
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
    summaries = embedded.new_zeros(len(words), network.summary.out_features)
    for batch in length_batches(targets.sentences, _WORDS_A_BATCH):
        heads, labels = (
            np.where(batch.is_word, column[batch.positions], UNKNOWN)
            for column in (targets.heads, targets.labels)
        )
        gold = torch.as_tensor(heads, device=device)
        # Only the encoder gains: oneDNN compiles a bfloat16 product anew for each shape.
        with bfloat16_products(device, mixed_precision):
            states = network.encoder(words, inputs, batch, dropout).float()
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
        cells = torch.as_tensor(np.flatnonzero(batch.is_word), device=device)
        places = torch.as_tensor(batch.positions[batch.is_word], device=device)
        found = network.summarize(states).flatten(0, 1).index_select(0, cells)
        summaries = summaries.index_copy(0, places, found)
    return loss + _TAG_WEIGHT * class_loss(network.upos(summaries), targets.upos), summaries
