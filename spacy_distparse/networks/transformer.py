"""A Hugging Face encoder under a BiLSTM."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

from ..model.encoders import TransformerDescription
from ..model.inputs import Batch, Words
from ..model.pieces import PieceSplitter, Windows
from .bilstm import BiLSTMEncoder
from .pretrained import (
    _QuickDropout,  # noqa: F401 (Pickles of version 0.1 look for it here.)
    build_pretrained,
    build_public,
    fetch_pretrained,
    public_source,
)

PieceReader = Callable[[np.ndarray, np.ndarray], torch.Tensor]

_PIECES_A_GROUP = 2000
_PADDING_A_GROUP = 40  # One more group costs about as much as so many pieces.


def _like_lengths(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """The windows' numbers, in groups that need little padding and little memory."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        longest = lengths[order[0]]
        padding = (longest - lengths[order[: _PIECES_A_GROUP // longest + 1]]).cumsum()
        count = padding.searchsorted(_PADDING_A_GROUP, "right")
        yield order[:count]
        order = order[count:]


class TransformerEncoder(nn.Module):
    """Feeds the mean of each word's pieces, beside its embedding, to a BiLSTM.

    With `passages`, the transformer reads across sentences, in `read_passages`, and so it can also
    say where they start. Without, it reads each sentence alone. The table of word pieces stays
    fixed, so pieces unseen in training keep their meaning.

    Where `kernels(pretrained)` is set, it trains the adapters on a CPU. It maps pieces, and the
    lengths of their windows, to the top states.
    """

    kernels: Callable[[Any], PieceReader] | None = None
    _on_kernels: PieceReader | None = None
    rank = 0

    def __init__(self, input_width: int, **options: Any) -> None:
        super().__init__()
        described = TransformerDescription(**options)
        config, rank = described.config, described.rank
        if public := described.public:
            self.pretrained, tokenizer = build_public(public, config, rank)
        else:
            assert described.tokenizer is not None
            self.pretrained, tokenizer = build_pretrained(config, described.tokenizer, rank)
        self.splitter = PieceSplitter(tokenizer, described.pieces_a_window, described.lone_spaces)
        self.rank = rank
        self.padding = config.get("pad_token_id") or 0
        hidden = self.pretrained.config.hidden_size
        self.bilstm = BiLSTMEncoder(
            input_width + hidden, width=described.width, depth=described.depth
        )
        self.output_width = self.bilstm.output_width
        # How a word looks as the first of a sentence, and as the last.
        self.boundary = nn.Linear(hidden, 2) if described.passages else None

    @staticmethod
    def fetch(*, layers: int, **options: Any) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        """From a config's options to a model's, with the pretrained weights that it must hold."""
        parts, weights = fetch_pretrained(options["name"], layers)
        if options.get("rank") and (source := public_source(options["name"])):
            return options | {"config": parts["config"], "source": source}, {}
        return options | parts, {f"pretrained.{name}": each for name, each in weights.items()}

    def read_passages(
        self, words: Words, inputs: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """The `inputs` [n, width] for `forward`, and log-odds [n] that a sentence starts."""
        if self.boundary is None:
            return inputs, None
        vectors = self._word_vectors(self.splitter.passage_windows(words))
        firsts, lasts = self.boundary(vectors).float().unbind(1)
        follows = torch.as_tensor(~words.paragraph_starts, device=vectors.device)
        return torch.cat([inputs, vectors], dim=1), firsts + lasts.roll(1) * follows

    def forward(
        self, words: Words, inputs: torch.Tensor, batch: Batch, dropout: float = 0.0
    ) -> torch.Tensor:
        """Encode the batch's rows of `inputs` [n, width] as [B, N + 1, 2 * width]."""
        if self.boundary is None:
            places = batch.positions[batch.is_word]
            vectors = self._word_vectors(self.splitter.windows(words, places, batch.lengths))
            rows = torch.as_tensor(places, device=inputs.device)
            inputs = torch.cat([inputs[rows], vectors], dim=1)
            batch = Batch(batch.lengths.cumsum() - batch.lengths, batch.lengths)
        return self.bilstm(words, inputs, batch, dropout)

    def _word_vectors(self, windows: Windows) -> torch.Tensor:
        """[words, hidden]: the mean of each word's pieces in the last layer."""
        if self.training and self.suits_kernels():
            assert self.kernels is not None
            self._on_kernels = self._on_kernels or self.kernels(self.pretrained)
            states, rows = self._on_kernels(windows.ids, windows.lengths), windows.rows
        else:
            states, rows = self._padded_states(windows)
        firsts = windows.sizes.cumsum() - windows.sizes
        pieces, offsets = (torch.as_tensor(x, device=states.device) for x in (rows, firsts))
        return nn.functional.embedding_bag(pieces.long(), states, offsets.long())

    def _padded_states(self, windows: Windows) -> tuple[torch.Tensor, np.ndarray]:
        """The top states [rows, hidden], and which of them are `windows.rows`."""
        device = self.bilstm.root.device
        starts = windows.lengths.cumsum() - windows.lengths
        rows, blocks, done = np.empty(len(windows.ids), dtype=np.int64), [], 0
        for group in _like_lengths(windows.lengths):
            columns = np.arange(windows.lengths[group[0]])
            is_piece = columns < windows.lengths[group, None]
            places = (starts[group, None] + columns)[is_piece]
            ids = np.full(is_piece.shape, self.padding)
            ids[is_piece] = windows.ids[places]
            states = self.pretrained(
                input_ids=torch.as_tensor(ids, device=device),
                attention_mask=torch.as_tensor(is_piece, device=device).long(),
            ).last_hidden_state
            blocks.append(states.flatten(0, 1))
            rows[places] = done + np.flatnonzero(is_piece)
            done += is_piece.size
        return torch.cat(blocks).float(), rows[windows.rows]

    def suits_kernels(self) -> bool:
        """The kernels run on one thread, so they are left out where torch has many."""
        return self.kernels is not None and self.bilstm.root.is_cpu and torch.get_num_threads() <= 4

    def _load_from_state_dict(self, *args: Any, **kwargs: Any) -> None:
        self._on_kernels = None  # The fixed weights may change.
        super()._load_from_state_dict(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_on_kernels": None}
