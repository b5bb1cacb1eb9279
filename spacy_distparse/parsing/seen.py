"""A bounded record of the sentences that a model was trained on, from which no text can be read.

It holds the smallest hashes of those sentences. These are a fair sample, and any other corpus
can be sampled by the same rule, so the two samples' overlap estimates the corpora's.
"""

import base64
from collections.abc import Iterable

import numpy as np

from ..model.inputs import Batch, Words

SAMPLE_SIZE = 16_384
# Shorter sentences, such as "Thank you.", recur in unrelated corpora.
_SHORTEST = 5


def sentence_hashes(words: Words, sentences: Batch) -> np.ndarray:
    """uint32, one for each long enough sentence. `sentences` covers `words`, in order."""
    if not len(words):
        return np.empty(0, dtype=np.uint32)
    places = np.arange(len(words)) - np.repeat(sentences.starts, sentences.lengths)
    weights = (2 * places + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    sums = np.add.reduceat(words.ids * weights, sentences.starts)
    return (sums[sentences.lengths >= _SHORTEST] >> np.uint64(32)).astype(np.uint32)


def _sample(record: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(record), dtype="<u4")


def extend_record(record: str, hashes: Iterable[np.ndarray]) -> str:
    """Add sentences to a record, which starts as the empty string."""
    sample = np.unique(np.concatenate([_sample(record), *hashes]))[:SAMPLE_SIZE]
    return base64.b64encode(sample.astype("<u4").tobytes()).decode()


def seen_share(record: str, hashes: np.ndarray) -> float:
    """The estimated share of the sentences behind `hashes` that are in the record."""
    sample = _sample(record)
    if len(sample) == SAMPLE_SIZE:
        hashes = hashes[hashes <= sample[-1]]
    return float(np.isin(hashes, sample).mean()) if len(hashes) else 0.0
