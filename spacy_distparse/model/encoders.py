"""The typed descriptions of the encoders. Each one's torch module and int8 twin read the same.

In a saved architecture, an encoder is a dictionary: its `kind`, and the fields below.
"""

from dataclasses import dataclass
from typing import Any

from .description import Part
from .public_encoder import PublicEncoder


def options_of(part: Part) -> dict[str, Any]:
    return {name: value for name, value in part.items() if name != "kind"}


@dataclass(frozen=True, kw_only=True)
class BiLSTMDescription:
    width: int  # in each direction
    depth: int


@dataclass(frozen=True, kw_only=True)
class TransformerDescription(BiLSTMDescription):
    """A pretrained transformer, under a BiLSTM of that `width` and `depth`.

    A model either names the `source` of the transformer's fixed weights and tokenizer, or holds
    the weights among its own, and the `tokenizer` here.
    """

    name: str  # on the Hugging Face hub, or a folder
    config: dict[str, Any]  # Hugging Face's, with as many layers as are kept
    window: int  # the most pieces that it reads at a time
    rank: int = 0  # of the adapters; with 0, the transformer's own weights were trained
    passages: bool = False  # whether it reads across sentences, and scores their boundaries
    lone_spaces: bool = True  # whether it reads a piece that is only the space before a word
    source: dict[str, Any] | None = None  # the other fields of a `PublicEncoder`
    tokenizer: str | None = None  # JSON

    @property
    def public(self) -> PublicEncoder | None:
        return None if self.source is None else PublicEncoder(self.name, **self.source)

    @property
    def pieces_a_window(self) -> int:
        """Two positions go to the special pieces, and RoBERTa reserves two more."""
        return min(self.window, self.config.get("max_position_embeddings", self.window + 4) - 4)


def has_bert_layout(config: dict[str, Any]) -> bool:
    """Whether a Hugging Face config is of BERT, RoBERTa or XLM-RoBERTa, with nothing unusual."""
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta")
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )
