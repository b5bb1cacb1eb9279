"""The feature templates of the linear and quadratic stages.

Saved weights are indexed by hashes of these templates, so any change here needs a new
`storage.FORMAT_VERSION`.

A template is a string of parts. A part names a column and an offset: "t-1" is the previous
word's tag.
"""

from enum import IntEnum

import numpy as np

from . import kernels
from .arcs import PUNCTUATION, SHAPE, SUFFIX, TAG, WORD, TaggedSentences

# t tag, w word, s suffix, h shape, b and e distance to the beginning and the end,
# l and r likely clause heads on the left and the right, z the sentence's last tag,
# f and o how much the linear stage takes the word for a leaf and for the root,
# p where it places the word's head.
_COLUMNS = "twshbelrzfop"
_MAX_PARTS = 4


class Context(IntEnum):
    """What an arc template knows about the arc. Each includes the direction."""

    DIRECTION = 0
    RANGE = 1  # Next word, within five, or further.
    DISTANCE = 2
    HEAD_TAGS = 3  # Whether a word with the head's tag lies between.
    DEPENDENT_TAGS = 4  # The same for the dependent's tag, and the punctuation between.
    CLAUSES = 5  # Likely clause heads between.
    PHRASES = 6  # Likely heads between.
    RIVALS = 7  # Both counts, coarsely.


WORD_TEMPLATES = (
    *("", "t", "w", "w t", "t s", "t h", "w-1", "w+1", "t w-1", "t w+1", "w w+1", "w w-1"),
    *(f"t t{offset:+}" for offset in (-5, -4, -3, -2, 2, 3, 4, 5)),
    *(f"w t{offset:+}" for offset in (-2, -1, 1, 2)),
    *("t t-1", "t t+1", "t t-1 t+1", "t t+1 t+2", "t t-1 t-2", "t t+1 t+2 t+3", "t w-2", "t w+2"),
    *("t b", "t e", "t l r", "w l r", "t z l", "t h h+1", "t h h-1"),
)

# The head's parts, the dependent's parts, and the context.
ARC_TEMPLATES = (
    ("t", "t", Context.DISTANCE),
    ("t", "t", Context.HEAD_TAGS),
    ("t", "t", Context.DEPENDENT_TAGS),
    ("t", "t", Context.CLAUSES),
    ("t", "t", Context.PHRASES),
    ("w", "t", Context.RANGE),
    ("t", "w", Context.RANGE),
    ("w", "w", Context.DIRECTION),
    ("t t+1", "t t-1", Context.DIRECTION),
    ("t t-1", "t t-1", Context.DIRECTION),
    ("t t-1", "t t+1", Context.DIRECTION),
    ("t t+1", "t", Context.RANGE),
    ("t t-1", "t", Context.RANGE),
    ("t", "t t+1", Context.RANGE),
    ("t", "t w-1", Context.DIRECTION),
    ("", "t t-1 t-2", Context.RIVALS),
    ("", "t t+1 t+2", Context.RIVALS),
    ("", "w", Context.RIVALS),
    ("f o", "t", Context.RIVALS),
    ("f o", "f o", Context.CLAUSES),
    ("o l", "t e", Context.DIRECTION),
    ("t p", "t", Context.RANGE),
    ("f p", "t p", Context.PHRASES),
    ("h", "h", Context.RANGE),
    ("t t-1 t-2", "", Context.CLAUSES),
    ("t t+1 t+2", "", Context.RIVALS),
)


def _compile(templates: tuple[str, ...]) -> np.ndarray:
    table = np.full((len(templates), _MAX_PARTS, 2), -1, dtype=np.int32)
    for row, template in zip(table, templates, strict=True):
        for place, part in enumerate(template.split()):
            row[place] = _COLUMNS.index(part[0]), int(part[1:] or 0)
    return table


_WORD_TABLE = _compile(WORD_TEMPLATES)
_HEAD_TABLE = _compile(tuple(head for head, _, _ in ARC_TEMPLATES))
_DEPENDENT_TABLE = _compile(tuple(dependent for _, dependent, _ in ARC_TEMPLATES))
_CONTEXTS = np.array([context for _, _, context in ARC_TEMPLATES], dtype=np.int32)
_EDGE_BUCKETS = np.array([0, 1, 2, 3, 3, 4, 4, 4, 4, 4, 5])


def clausal_tags(train: TaggedSentences, tag_count: int) -> np.ndarray:
    """bool [tags]: the tags that govern long stretches. This finds the verbs of any tag set."""
    attached = train.gold > 0
    lengths = np.abs(train.gold - train.positions)[attached]
    heads = (train.offsets[train.sentence] + train.gold - 1)[attached]
    load = np.bincount(train.tags[heads], lengths, minlength=tag_count)
    counts = np.bincount(train.tags, minlength=tag_count)
    return load > 2 * counts * lengths.sum() / len(train)


def word_columns(sentences: TaggedSentences, clausal: np.ndarray) -> np.ndarray:
    """uint32 [columns, words]: what templates are made of. `arc_features` fills the last three."""
    columns = np.zeros((len(_COLUMNS), len(sentences)), dtype=np.uint32)
    columns[:4] = sentences.atoms.T[[TAG, WORD, SUFFIX, SHAPE]]
    first, end = sentences.offsets[sentences.sentence], sentences.offsets[sentences.sentence + 1]
    columns[4] = _EDGE_BUCKETS.take(sentences.positions - 1, mode="clip")
    columns[5] = _EDGE_BUCKETS.take(end - first - sentences.positions, mode="clip")
    before = np.concatenate([[0], np.cumsum(clausal[sentences.tags])])
    columns[6] = np.minimum(before[:-1] - before[first], 2)
    columns[7] = np.minimum(before[end] - before[1:], 2)
    columns[8] = sentences.tags[end - 1]
    return columns


def word_features(sentences: TaggedSentences, columns: np.ndarray) -> np.ndarray:
    """uint32 [words, templates]: the one feature vector of the eight linear classifiers."""
    return kernels.word_keys(columns, sentences.offsets, _WORD_TABLE, 0)


def arc_features(
    sentences: TaggedSentences,
    columns: np.ndarray,
    clausal: np.ndarray,
    word_scores: np.ndarray | None,
) -> kernels.ArcFeatures:
    """word_scores: float32 [words, 8], the linear stage's `evidence` if the cascade has one."""
    if word_scores is None:
        word_scores = np.zeros((len(sentences), 8), dtype=np.float32)
    leaf, root = word_scores[:, 0], word_scores[:, 7]
    columns[9] = (leaf > -0.9).astype(np.uint8) + (leaf > 0) + (leaf > 0.7)
    columns[10] = (root > -1.6).astype(np.uint8) + (root > -0.9) + (root > 0)
    sure = (word_scores > 0).view(np.uint8)
    columns[11] = (
        sure[:, 1] + 2 * sure[:, 2] + 4 * (sure[:, 3] | sure[:, 4]) + 8 * (sure[:, 5] | sure[:, 6])
    )
    punctuation = sentences.atoms[:, PUNCTUATION] > 0
    phrase = (leaf <= 0) & ~punctuation
    return kernels.ArcFeatures(
        sentences.tags,
        sentences.offsets,
        kernels.word_keys(columns, sentences.offsets, _HEAD_TABLE, 1),
        kernels.word_keys(columns, sentences.offsets, _DEPENDENT_TABLE, 2),
        _CONTEXTS,
        np.stack([punctuation, phrase, phrase & clausal[sentences.tags]], axis=1),
        word_scores,
    )
