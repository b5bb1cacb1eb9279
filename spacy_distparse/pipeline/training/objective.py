"""The parser's training loss over packed words."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from ...losses.arcs import ArcBatch
from ...model.inputs import UNKNOWN, Batch, Words
from ...networks.fog import FogNetwork
from ...networks.labeller import Labeller
from ...networks.precision import narrow_products
from ...networks.scorers import distance_classes
from ...networks.segmenter import Segmenter, boundary_loss
from ...networks.transformer import TransformerEncoder
from ...parsing.sentences import length_batches
from ...parsing.word_filter import WordFilter
from ...trees.decoders import Decoder
from .arc_training import batch_arc_loss
from .targets import Targets
from .transcripts import transcribe

_WORDS_A_BATCH = 8000
_TAG_WEIGHT = 0.5
_TRANSCRIPT_SHARE = 1 / 7  # of a batch's words
_TRANSCRIPT_WEIGHT = 2.0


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
) -> tuple[torch.Tensor, list[np.ndarray]]:
    """States [rows, width], and for each batch the rows of its cells, int [B, N + 1]."""
    if (run_packed := getattr(encoder, "run_packed", None)) and inputs.is_cpu:
        return run_packed(inputs, batches, dropout)
    blocks = [encoder(words, inputs, batch, dropout).float().flatten(0, 1) for batch in batches]
    firsts = np.cumsum([0, *map(len, blocks)])
    return torch.cat(blocks), [
        first + np.arange(batch.is_word.size).reshape(batch.is_word.shape)
        for first, batch in zip(firsts, batches, strict=False)
    ]


def _padded(states: torch.Tensor, rows: list[np.ndarray]) -> list[torch.Tensor]:
    """[B, N + 1, width] for each batch. Picked at once, they have one gradient."""
    every = torch.as_tensor(np.concatenate(rows, axis=None), device=states.device)
    blocks = states.index_select(0, every).split([own.size for own in rows])
    return [block.view(*own.shape, -1) for block, own in zip(blocks, rows, strict=True)]


def _boundary_loss(
    segmenter: Segmenter,
    words: Words,
    embedded: torch.Tensor,
    context: torch.Tensor | None,
    targets: Targets,
    dropout: float,
) -> torch.Tensor:
    part = targets.running
    own = Words(words.ids[part], words.strings, words.spaces[part], words.paragraph_starts[part])
    context = None if context is None else context[part]
    loss = segmenter.loss(own, embedded[part], targets.boundaries[part], dropout, context)
    return targets.boundary_weight * loss


def _transcript_loss(
    network: FogNetwork, words: Words, targets: Targets, dropout: float, trains_encoder: bool
) -> torch.Tensor | float:
    """That of the boundaries in a transcript of some of the running words."""
    if (scorer := network.segmenter.transcripts) is None:
        return 0.0
    places = np.arange(len(words))[targets.running][: round(_TRANSCRIPT_SHARE * len(words))]
    generator = np.random.default_rng(int(torch.randint(1 << 31, ())))
    if (found := transcribe(words, targets.boundaries, places, generator)) is None:
        return 0.0
    heard, passages, boundaries = found
    inputs, _ = network.read(heard, network.embedding(heard))
    states, (rows,) = _encode(network.encoder, heard, inputs, [passages], dropout)
    states, is_word = states if trains_encoder else states.detach(), passages.is_word[:, 1:]
    sides = _padded(states, [rows[:, :-1][is_word], rows[:, 1:][is_word]])
    return _TRANSCRIPT_WEIGHT * boundary_loss(scorer(*sides), boundaries)


def _label_loss(
    labeller: Labeller,
    states: torch.Tensor,
    batches: list[Batch],
    rows: list[np.ndarray],
    targets: Targets,
    dropout: float,
) -> torch.Tensor:
    places, heads, head_rows = np.zeros((3, len(states)), dtype=np.int64)
    labels = np.full(len(states), UNKNOWN)
    for batch, own in zip(batches, rows, strict=True):
        sentences, columns = batch.is_word.nonzero()
        at, words = own[sentences, columns], batch.positions[sentences, columns]
        places[at], heads[at] = columns, targets.heads[words].clip(0)
        head_rows[at], labels[at] = own[sentences, heads[at]], targets.labels[words]
    tensors = torch.as_tensor(np.stack([head_rows, places, heads]), device=states.device)
    scores = labeller.score_rows(states, tensors[0], distance_classes(*tensors[1:]), dropout)
    return class_loss(scores, labels)


def _by_word(
    values: torch.Tensor, batches: list[Batch], rows: list[np.ndarray], count: int
) -> torch.Tensor:
    """`values` [rows, width] as [count, width]. Words outside the batches get row 0."""
    found = np.zeros(count, dtype=np.int64)
    for batch, own in zip(batches, rows, strict=True):
        found[batch.positions[batch.is_word]] = own[batch.is_word]
    return values.index_select(0, torch.as_tensor(found, device=values.device))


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
    side_losses: bool = True,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The summed loss of boundaries, arcs, labels and tags, and the summaries [n, width].

    The labeller learns from the reference arcs, whichever loss the scorer has. Without
    `side_losses`, boundaries and tags train only the layers of their own.
    """
    embedded = network.embedding(words)
    device = embedded.device
    if targets.treebanks is not None:
        embedded = embedded + network.treebanks(torch.as_tensor(targets.treebanks, device=device))
    shared = embedded if side_losses else embedded.detach()
    batches = list(length_batches(targets.sentences, _WORDS_A_BATCH))
    # Only the encoder gains: oneDNN compiles a bfloat16 product anew for each shape.
    encoder = network.encoder
    is_in_8_bits = isinstance(encoder, TransformerEncoder) and encoder.suits_kernels()
    with narrow_products(device, mixed_precision and not is_in_8_bits):
        inputs, context = network.read(words, embedded)
    # Once a transformer has read the passages, only its BiLSTM is left to read the sentences.
    encoder = encoder if context is None else getattr(encoder, "bilstm", encoder)
    with narrow_products(device, mixed_precision, is_lstm=hasattr(encoder, "run_packed")):
        states, rows = _encode(encoder, words, inputs, batches, dropout)
    loss = _boundary_loss(network.segmenter, words, shared, context, targets, dropout)
    loss = loss + _transcript_loss(network, words, targets, dropout, side_losses)
    for batch, block in zip(batches, _padded(states, rows), strict=True):
        heads = np.where(batch.is_word, targets.heads[batch.positions], UNKNOWN)
        padded = targets.padded_votes(batch)
        votes = None if padded is None else torch.as_tensor(padded, device=device)
        loss = loss + batch_arc_loss(
            network.scorer,
            block,
            batch,
            torch.as_tensor(heads, device=device),
            votes,
            arc_filter.allowed(batch) if arc_filter else None,
            arc_loss=arc_loss,
            decoder=decoder,
            dropout=dropout,
        )
    loss = loss + _label_loss(network.labeller, states, batches, rows, targets, dropout)
    shared = states if side_losses else states.detach()
    summaries = _by_word(network.summarize(shared), batches, rows, len(words))
    return loss + _TAG_WEIGHT * class_loss(network.upos(summaries), targets.upos), summaries
