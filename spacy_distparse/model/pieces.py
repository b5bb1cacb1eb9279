"""Words as a transformer's pieces, in windows that fit it. Both engines read this layout."""

import json
import math
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .inputs import Words
from .public_encoder import needed_library
from .spelling import plain_typography
from .unigram import UnigramTokenizer, is_plain_unigram

_PIECES_A_WORD = 8
_CONTEXT_SHARE = 0.75
_SPACE_PIECES = "▁", "Ġ"  # SentencePiece's, and byte-level BPE's

Scores = TypeVar("Scores")


class Windows(NamedTuple):
    """What a transformer reads. A word's vector is the mean of its pieces' `rows` in the output."""

    ids: np.ndarray  # int [pieces]: the windows end to end, each between its two special pieces
    lengths: np.ndarray  # int [windows]
    rows: np.ndarray  # int [sizes.sum()]: the place in `ids` of each piece of each word
    sizes: np.ndarray  # int [words]: how many pieces each word has


def spans(count: int, size: int) -> list[tuple[int, int, int, int]]:
    """Cover `count` pieces with windows of at most `size`, which overlap by an eighth each way.

    Returns each window's start, the range of pieces that take their vector from it, and its end.
    """
    margin = size // 8
    number = max(math.ceil((count - 2 * margin) / (size - 2 * margin)), 1)
    inner = [margin + (count - 2 * margin) * place // number for place in range(1, number)]
    return [
        (max(first - margin, 0), first, last, min(last + margin, count))
        for first, last in zip([0, *inner], [*inner, count], strict=True)
    ]


def read_tokenizer(text: str) -> Any:
    """A tokenizer of the `tokenizers` library, or a smaller twin of it, from its JSON."""
    # Only a unigram model has this key, so others are spared a second parse.
    if '"unk_id":' in text and is_plain_unigram(settings := json.loads(text)):
        return UnigramTokenizer(settings)
    return _for_plain_text(needed_library("tokenizers").Tokenizer.from_str(text))


def _for_plain_text(tokenizer: Any) -> Any:
    if isinstance(tokenizer, UnigramTokenizer):
        return tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # Users' text such as "[SEP]" stays text.
    return tokenizer


class PieceSplitter:
    """`tokenizer` is from `read_tokenizer`. A window holds at most `window` pieces.

    XLM-RoBERTa gives the space before most punctuation and Chinese words a piece of its own.
    Without `lone_spaces` that is left out, which saves time and is nearer to real text.
    """

    def __init__(self, tokenizer: Any, window: int, lone_spaces: bool = True) -> None:
        self.tokenizer, self.window = _for_plain_text(tokenizer), window
        self.lone_spaces = lone_spaces
        self._opening, *_, self._closing = tokenizer.encode("a").ids

    def __reduce__(self) -> tuple:
        # A pickled tokenizer forgets `encode_special_tokens`.
        return PieceSplitter, (self.tokenizer, self.window, self.lone_spaces)

    def pieces(self, word: str) -> list[int]:
        """The piece ids of one word: at least one, and its two ends if it has very many."""
        text = " " + plain_typography(word)
        encoded = self.tokenizer.encode(text, add_special_tokens=False)
        ids = encoded.ids or [self._closing]
        if not self.lone_spaces and len(ids) > 1 and encoded.tokens[0] in _SPACE_PIECES:
            ids = ids[1:]
        return ids if len(ids) <= _PIECES_A_WORD else ids[: _PIECES_A_WORD - 1] + ids[-1:]

    def windows(self, words: Words, places: np.ndarray, run_lengths: np.ndarray) -> Windows:
        """For the words at `places`, which form runs of these lengths. No window joins two runs."""
        keys = words.ids[places].tolist()
        split = {key: self.pieces(words.strings[key]) for key in set(keys)}
        sizes = np.array([len(split[key]) for key in keys])
        pieces = [piece for key in keys for piece in split[key]]
        ends = sizes.cumsum()[run_lengths.cumsum() - 1].tolist()
        ids: list[int] = []
        lengths: list[int] = []
        rows: list[int] = []
        for offset, run_end in zip([0, *ends], ends, strict=False):
            for start, first, last, end in spans(run_end - offset, self.window):
                shift = len(ids) + 1 - start
                rows += range(shift + first, shift + last)
                ids += self._opening, *pieces[offset + start : offset + end], self._closing
                lengths.append(end - start + 2)
        return Windows(np.array(ids), np.array(lengths), np.array(rows), sizes)

    def passage_windows(self, words: Words) -> Windows:
        """For all the words, a passage at a time."""
        edges = np.append(np.flatnonzero(words.paragraph_starts), len(words))
        return self.windows(words, np.arange(len(words)), np.diff(edges))


def mixed_scores(local: Scores, context: Scores) -> Scores:
    """The log-odds of sentence boundaries, from the segmenter's and from the transformer's."""
    return (1 - _CONTEXT_SHARE) * local + _CONTEXT_SHARE * context  # type: ignore[operator, return-value]
