"""Which rows of an embedding table a word adds up."""

from collections.abc import Iterable

from .spelling import FEATURE_COUNT, normalize, spelling_features


class TableRows:
    """Row 0 is padding and the unknown word. Then come the hashed rows, then the vocabulary."""

    def __init__(self, words: Iterable[str], buckets: int) -> None:
        self.buckets = buckets
        self.vocabulary = {word: row for row, word in enumerate(words, start=1 + buckets)}

    def rows(self, word: str) -> list[int]:
        """The word's own row (0 if it has none), then FEATURE_COUNT rows of its spelling."""
        plain = normalize(word)
        rows = [self.vocabulary.get(plain.lower(), 0)]
        if self.buckets:
            rows += [1 + feature % self.buckets for feature in spelling_features(plain)]
        return rows + [0] * (1 + FEATURE_COUNT - len(rows))
