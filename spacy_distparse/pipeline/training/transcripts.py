"""Running text as a speech recogniser writes it, from which the segmenter learns transcripts.

Boundaries need far more such text than trees do, so it is made anew from each batch's arrays.
The copies from which trees and entities are learned are those of `noise`.
"""

from typing import NamedTuple

import numpy as np

from ...model.gaps import Kind
from ...model.inputs import UNKNOWN, Batch, Words
from ...model.marks import kind_of
from ...model.transcripts import LONGEST_WINDOW
from ...parsing.sentences import sentences_at

_SPOKEN = {Kind.LOWER, Kind.TITLE, Kind.UPPER, Kind.CASELESS, Kind.NUMBER, Kind.SYMBOL}
_MEAN_WORDS = 40
# The share of a passage's words that keep their capitals. Some recognisers write those of names.
_CAPITALS = [0.0] * 6 + [0.5, 1.0]


class Transcripts(NamedTuple):
    words: Words
    passages: Batch
    boundaries: np.ndarray  # float32 [n], as in `Targets`


def transcribe(
    words: Words, boundaries: np.ndarray, places: np.ndarray, generator: np.random.Generator
) -> Transcripts | None:
    """The running words at `places` without their punctuation, or None if too few are left.

    Paragraphs are often a sentence or two, so they are joined and cut again at random.
    """
    forms = [words.strings[key] for key in words.ids[places].tolist()]
    kept = np.flatnonzero([*map(is_spoken, forms, words.spaces[places])])
    if len(kept) < 2:
        return None
    known = _with_paragraph_starts(boundaries[places], words.paragraph_starts[places])
    # A boundary before an opening mark moves to the next word.
    known = np.maximum.reduceat(known[: kept[-1] + 1], np.append(0, kept[:-1] + 1))
    starts = _passage_starts(known > 0.5, generator)
    known[starts] = UNKNOWN
    capitals = generator.choice(_CAPITALS, starts.sum())[starts.cumsum() - 1]
    is_cased = generator.random(len(kept)) < capitals
    strings = [
        forms[word] if cased else forms[word].lower()
        for word, cased in zip(kept.tolist(), is_cased, strict=True)
    ]
    # Tags are hashes in the old strings, so the new words take numbers that no tag has.
    texts = dict(enumerate(strings, 1 << 32))
    at = places[kept]
    heard = Words(np.array([*texts], dtype=np.uint64), texts, words.spaces[at], starts)
    if words.tags is not None:
        heard.tags = words.tags[at]
        texts |= {key: words.strings[key] for key in set(heard.tags.tolist())}
    if words.vectors is not None:
        heard.vectors = words.vectors[at]
    return Transcripts(heard, sentences_at(starts), known)


def is_spoken(form: str, is_spaced: bool) -> bool:
    """Whether a recogniser writes this token, as it does a word or the hyphen inside one."""
    return form.isalnum() or kind_of(form) in _SPOKEN or (form == "-" and not is_spaced)


def _with_paragraph_starts(boundaries: np.ndarray, paragraph_starts: np.ndarray) -> np.ndarray:
    """A paragraph starts a sentence, unless it opens with context, whose gaps are unknown."""
    goes_on_known = np.append((boundaries[1:] >= 0) | paragraph_starts[1:], False)
    return np.where(paragraph_starts & goes_on_known, np.float32(1), boundaries)


def _passage_starts(sentence_starts: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """bool [n]: passages of one sentence or several, and none longer than a window."""
    edges = np.append(np.flatnonzero(sentence_starts), len(sentence_starts))
    starts, start = np.zeros_like(sentence_starts), 0
    while start < len(starts):
        starts[start] = True
        wanted = min(start + 1 + generator.exponential(_MEAN_WORDS), len(starts))
        start = min(edges[edges.searchsorted(wanted)], start + LONGEST_WINDOW)
    return starts
