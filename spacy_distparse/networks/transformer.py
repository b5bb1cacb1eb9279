"""A Hugging Face encoder under a BiLSTM."""

import json
from typing import Any

import numpy as np
import torch
from torch import nn

from ..errors import DistparseError
from ..model.inputs import Batch, Words
from ..model.spelling import plain_typography
from .adapters import add_adapters
from .bilstm import BiLSTMEncoder, drop_values

_PIECES_A_WORD = 8


def _transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise DistparseError(
            "The transformer encoder needs the extra spacy-distparse[transformers]. "
            "In the checkout: pip install '.[transformers]'"
        ) from error
    return transformers


def _load(name: str) -> tuple[Any, Any]:
    library = _transformers()
    try:
        tokenizer = library.AutoTokenizer.from_pretrained(name)
        model = library.AutoModel.from_pretrained(name).float()  # Some are stored in 16 bits.
    except (OSError, ValueError, ImportError) as error:
        raise DistparseError(f"Cannot load the transformer {name!r}: {error}") from error
    if lack := _obstacle(tokenizer, model):
        raise DistparseError(f"The transformer {name!r} {lack}. Choose an encoder of BERT's kind.")
    return tokenizer, model


def _obstacle(tokenizer: Any, model: Any) -> str | None:
    if model.config.is_encoder_decoder:
        return "has a decoder"
    if not hasattr(tokenizer, "backend_tokenizer"):
        return "has no fast tokenizer (tokenizer.json)"
    marks = tokenizer.backend_tokenizer.encode("a").special_tokens_mask
    if not (len(marks) > 2 and marks[0] and marks[-1] and sum(marks) == 2):
        return "does not put one piece such as [CLS] before a text, and one such as [SEP] after it"
    return None


def word_piece_means(name: str, words: list[str]) -> torch.Tensor:
    """[words, width]: the mean of each word's rows in an encoder's table of pieces."""
    tokenizer, model = _load(name)
    pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    flat = torch.tensor([piece for word in pieces for piece in word])
    starts = torch.tensor([0, *map(len, pieces[:-1])]).cumsum(0)
    return nn.functional.embedding_bag(flat, model.get_input_embeddings().weight.detach(), starts)


def fetch_pretrained(name: str, layers: int = 0) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """Load an encoder by name or folder: all that rebuilds it offline, and its weights.

    Unless `layers` is 0, only so many of its lowest layers are kept.
    """
    tokenizer, model = _load(name)
    if not 0 <= layers <= model.config.num_hidden_layers:
        raise DistparseError(
            f"Cannot keep {layers} layers of {name!r}: it has {model.config.num_hidden_layers}."
        )
    weights = model.state_dict()
    if layers:
        if getattr(model.config, "layer_types", None):  # ModernBERT's, one for each layer
            model.config.layer_types = model.config.layer_types[:layers]
        model.config.num_hidden_layers = layers
        with torch.device("meta"):
            kept = _transformers().AutoModel.from_config(model.config).state_dict()
        weights = {key: weights[key] for key in kept}
    config = json.loads(model.config.to_json_string(use_diff=False))
    config.pop("_name_or_path", None)
    return {"config": config, "tokenizer": tokenizer.backend_tokenizer.to_str()}, weights


class _QuickDropout(nn.Dropout):
    """With torch's own, a CPU spends a tenth of each step on random numbers."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return drop_values(values, self.p * self.training)


def build_pretrained(config: dict[str, Any], tokenizer: str, rank: int = 0) -> tuple[Any, Any]:
    """The encoder, without its weights, and the tokenizer that `fetch_pretrained` described.

    With a `rank`, only adapters of that rank will learn.
    """
    library = _transformers()
    from tokenizers import Tokenizer

    model = library.AutoModel.from_config(library.AutoConfig.for_model(**config)).float()
    model.get_input_embeddings().requires_grad_(False)
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, _QuickDropout(module.p).train(module.training))
    if rank:
        add_adapters(model, rank)
    splitter = Tokenizer.from_str(tokenizer)
    splitter.no_padding()
    splitter.no_truncation()
    # Users' text such as "[SEP]" stays text.
    splitter.encode_special_tokens = True
    return model, splitter


def load_pretrained(model: nn.Module, weights: dict[str, torch.Tensor]) -> None:
    """Take each of the model's weights from `weights`, which has none for adapters."""
    own = model.state_dict()
    fixed = (name for name in own if not name.endswith((".down", ".up")))
    model.load_state_dict(own | {name: weights[name] for name in fixed})


def windows(count: int, size: int) -> list[tuple[int, int, int]]:
    """Cover `count` pieces with overlapping windows of `size`.

    Returns each window's start, and the range of pieces that take their vector from it.
    """
    starts = [*range(0, count - size, max(size // 2, 1)), max(count - size, 0)]
    middles = [(left + size + right) // 2 for left, right in zip(starts, starts[1:], strict=False)]
    return list(zip(starts, [0, *middles], [*middles, count], strict=True))


class TransformerEncoder(nn.Module):
    """Feeds the mean of each word's pieces, beside its embedding, to a BiLSTM.

    The table of word pieces stays fixed, so pieces unseen in training keep their meaning.
    """

    def __init__(
        self,
        input_width: int,
        *,
        name: str,
        window: int,
        width: int,
        depth: int,
        config: dict[str, Any],
        tokenizer: str,
        rank: int = 0,
    ) -> None:
        super().__init__()
        self.pretrained, self.tokenizer = build_pretrained(config, tokenizer, rank)
        self._opening, *_, self._closing = self.tokenizer.encode("a").ids
        # Two places go to the special pieces, and RoBERTa reserves two more.
        self.window = min(window, config.get("max_position_embeddings", window + 4) - 4)
        self.padding = config.get("pad_token_id") or 0
        hidden = self.pretrained.config.hidden_size
        self.bilstm = BiLSTMEncoder(input_width + hidden, width=width, depth=depth)
        self.output_width = self.bilstm.output_width

    def pieces(self, word: str) -> list[int]:
        """The piece ids of one word: at least one, and its two ends if it has very many."""
        text = " " + plain_typography(word)
        ids = self.tokenizer.encode(text, add_special_tokens=False).ids or [self._closing]
        return ids if len(ids) <= _PIECES_A_WORD else ids[: _PIECES_A_WORD - 1] + ids[-1:]

    def forward(
        self, words: Words, inputs: torch.Tensor, batch: Batch, dropout: float = 0.0
    ) -> torch.Tensor:
        """Encode the batch's rows of `inputs` [n, input_width] as [B, N + 1, 2 * width]."""
        keys = words.ids[batch.positions[batch.is_word]].tolist()
        split = {key: self.pieces(words.strings[key]) for key in set(keys)}
        sizes = np.array([len(split[key]) for key in keys])
        ids = [piece for key in keys for piece in split[key]]
        ends = sizes.cumsum()[batch.lengths.cumsum() - 1].tolist()
        vectors = self._encode([ids[a:b] for a, b in zip([0, *ends], ends, strict=False)])
        device = inputs.device
        owners = torch.as_tensor(np.repeat(np.flatnonzero(batch.is_word[:, 1:]), sizes))
        weights = torch.as_tensor(np.repeat(1 / sizes, sizes), dtype=torch.float32, device=device)
        pooled = vectors.new_zeros(batch.is_word[:, 1:].size, vectors.shape[1])
        pooled = pooled.index_add(0, owners.to(device), vectors * weights[:, None])
        embedded = inputs[torch.as_tensor(batch.positions[:, 1:], device=device)]
        padded = torch.cat([embedded, pooled.unflatten(0, embedded.shape[:2])], dim=2)
        return self.bilstm.run(padded, batch, dropout)

    def _encode(self, sentences: list[list[int]]) -> torch.Tensor:
        """One vector for each piece of each sentence, end to end."""
        rows = [
            (
                [self._opening, *ids[start : start + self.window], self._closing],
                a - start,
                b - start,
            )
            for ids in sentences
            for start, a, b in windows(len(ids), self.window)
        ]
        # Sentences of one length in words differ much in pieces, so they run in two groups.
        order = sorted(range(len(rows)), key=lambda row: len(rows[row][0]))
        sizes = np.array([len(rows[row][0]) for row in order])
        counts = np.arange(1, len(rows) + 1)
        cut = int(np.argmin(counts * sizes + (len(rows) - counts) * sizes[-1])) + 1
        device = self.bilstm.root.device
        vectors = {}
        for group in filter(None, (order[:cut], order[cut:])):
            ids = np.full((len(group), len(rows[group[-1]][0])), -1)
            for padded, row in zip(ids, group, strict=True):
                padded[: len(rows[row][0])] = rows[row][0]
            states = self.pretrained(
                input_ids=torch.as_tensor(np.where(ids < 0, self.padding, ids), device=device),
                attention_mask=torch.as_tensor(ids >= 0, device=device).long(),
            ).last_hidden_state
            for state, row in zip(states.unbind(), group, strict=True):
                vectors[row] = state[1 + rows[row][1] : 1 + rows[row][2]]
        return torch.cat([vectors[row] for row in range(len(rows))]).float()
