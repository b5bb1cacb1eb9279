"""The words that have rows of their own in a student, which are most of its size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from spacy.language import Language

from ...errors import DistparseError
from ...model.saved import SavedModel
from ...model.weights import Weights
from ...pipeline.components.fog_parser import FogParser, parser_of

_TABLE = "embedding.table"
_BYTES_BESIDE_A_ROW = 7  # at least: its step, its count and the punctuation of JSON


def trim_vocabulary(parser: FogParser, size: int) -> None:
    """Keep the `size` commonest words, or all if it is 0, with the commonest first."""
    counts = Counter(parser.description.vocabulary.word_counts())
    _keep_words(parser, [word for word, _ in counts.most_common(size or None)])


def fit_into(nlp: Language, megabytes: float) -> None:
    """Drop a finished student's last words, which are its rarest, until it takes no more."""
    with TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
    excess = size - megabytes * 1e6
    if excess <= 0:
        return
    parser = parser_of(nlp)
    words = [*parser.description.vocabulary.words] if parser else []
    while parser and words and excess > 0:
        width = parser.description.architecture["embedding"]["width"]
        excess -= width + _BYTES_BESIDE_A_ROW + len(words.pop().encode())
    if parser is None or excess > 0:
        raise DistparseError(
            f"Even without words, the student takes {megabytes + excess / 1e6:.1f} MB. "
            "Repeat the command with more --megabytes. It will not train again."
        )
    _keep_words(parser, words)


def _keep_words(parser: FogParser, words: Sequence[str]) -> None:
    saved, description = parser.shim.saved, parser.description.copy()
    assert saved is not None  # It has a description.
    old, first = description.vocabulary, 1 + description.architecture["embedding"]["buckets"]
    places = {word: place for place, word in enumerate(old.words)}
    kept = [places[word] for word in words]
    description.vocabulary = replace(old, words=[*words], counts=[old.counts[i] for i in kept])
    rows = np.array([*range(first), *(first + place for place in kept)])
    stored = saved.weights.stored
    tables = {name: array[rows] for name, array in stored.items() if name.startswith(_TABLE)}
    parser.shim.saved = SavedModel(description, Weights(stored | tables))
