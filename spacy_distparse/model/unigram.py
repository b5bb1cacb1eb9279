"""XLM-RoBERTa's kind of tokenizer (Kudo 2018), in a fraction of the library's memory.

The `tokenizers` library keeps the pieces in a trie with a hash table at each node. Here they are
one dictionary, and the library only normalises the text and adds the special pieces.
"""

import json
import math
from array import array
from typing import Any

from .public_encoder import needed_library

_UNKNOWN_PENALTY = 10.0  # below the rarest piece, as in SentencePiece


def is_plain_unigram(settings: dict[str, Any]) -> bool:
    """Whether `UnigramTokenizer` covers this content of a tokenizer.json."""
    model = settings["model"]
    return (
        model.get("unk_id") is not None
        and not model.get("byte_fallback")
        and all(token["special"] for token in settings["added_tokens"])
        and all(settings[step] for step in ("normalizer", "pre_tokenizer"))
    )


class UnigramTokenizer:
    """Gives the library's own `Encoding`, without padding or truncation."""

    def __init__(self, settings: dict[str, Any]) -> None:
        pieces, self._unknown = settings["model"]["vocab"], settings["model"]["unk_id"]
        self._ids = {piece: place for place, (piece, _) in enumerate(pieces)}
        self._scores = array("d", (score for _, score in pieces))
        self._unknown_score = min(self._scores) - _UNKNOWN_PENALTY
        self._longest = max(map(len, self._ids))
        model = settings["model"] | {"vocab": pieces[: self._unknown + 1]}
        rest = {**settings, "model": model, "added_tokens": [], "padding": None, "truncation": None}
        self._steps = needed_library("tokenizers").Tokenizer.from_str(json.dumps(rest))

    def encode(self, text: str, add_special_tokens: bool = True) -> Any:
        import tokenizers

        words = tokenizers.PreTokenizedString(text)
        words.normalize(self._steps.normalizer.normalize)
        self._steps.pre_tokenizer.pre_tokenize(words)
        words.tokenize(lambda word: [tokenizers.Token(*piece) for piece in self._pieces(word)])
        encoding = words.to_encoding()
        return self._steps.post_process(encoding) if add_special_tokens else encoding

    def encode_batch(self, texts: list[str]) -> list[Any]:
        return [self.encode(text) for text in texts]

    def _pieces(self, word: str) -> list[tuple[int, str, tuple[int, int]]]:
        """The likeliest pieces, each as its id, its text and the bytes that it covers."""
        last = self._last_pieces(word)
        pieces, end, last_byte = [], len(word), len(word.encode())
        while end:
            start, piece = last[end]
            while piece == self._unknown == last[start][1]:  # A run of them is one piece.
                start = last[start][0]
            first_byte = last_byte - len(word[start:end].encode())
            pieces.append((piece, word[start:end], (first_byte, last_byte)))
            end, last_byte = start, first_byte
        return pieces[::-1]

    def _last_pieces(self, word: str) -> list[tuple[int, int]]:
        """Viterbi's search: for each prefix, the start and id of the last of its best pieces."""
        find, scores = self._ids.get, self._scores
        best, last = [0.0], [(0, -1)]
        for end in range(1, len(word) + 1):
            top, choice = -math.inf, (0, -1)
            for start in range(max(end - self._longest, 0), end):
                piece = find(word[start:end])
                if piece is not None and (score := best[start] + scores[piece]) > top:
                    top, choice = score, (start, piece)
            if piece is None and (score := best[start] + self._unknown_score) > top:
                top, choice = score, (start, self._unknown)
            best.append(top)
            last.append(choice)
        return last
