"""Examples to the parser's training arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from spacy.attrs import DEP, POS
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.tokens import Token
from spacy.training import Example

from ...model.description import Vocabulary
from ...model.inputs import UNKNOWN, Batch, Words
from ...parsing.driver import ROOT_LABEL
from ...parsing.sentences import sentences_at, split_sentences
from ..doc_io.arrays.packing import PackedDocs, pack_docs
from ..doc_io.arrays.references import Reference, classes_of, match_tokens, read_reference
from .corpus import CONTEXT, TREEBANK, VOTES


@dataclass
class Targets:
    """The right answers for packed words, UNKNOWN where there is none."""

    sentences: Batch  # Words outside these are context for the segmenter.
    boundaries: np.ndarray  # float32 [n]: the probability that a sentence starts
    heads: np.ndarray  # int [n], in CoNLL-U numbering
    labels: np.ndarray  # int [n]
    upos: np.ndarray  # int [n]
    votes: dict[int, np.ndarray]  # float32 [length + 1, length + 1], by a sentence's first word
    running: slice = field(default_factory=lambda: slice(None))  # the words that teach boundaries
    boundary_weight: float = 1.0
    treebanks: np.ndarray | None = None  # int [n]: rows of the network's `treebanks`

    def padded_votes(self, batch: Batch) -> np.ndarray | None:
        """float32 [B, N + 1, N + 1], zero for sentences without votes."""
        if not self.votes:
            return None
        padded = np.zeros(batch.possible_arcs.shape, dtype=np.float32)
        for row, start in zip(padded, batch.starts.tolist(), strict=True):
            if (votes := self.votes.get(start)) is not None:
                row[: len(votes), : len(votes)] = votes
        return padded


@dataclass
class Annotated:
    """Examples as packed words, their reference, and its sentences."""

    examples: Sequence[Example]
    packed: PackedDocs
    reference: Reference
    sentences: Batch
    heads: np.ndarray  # int [words] in CoNLL-U numbering, or UNKNOWN

    @classmethod
    def read(cls, examples: Sequence[Example]) -> "Annotated":
        packed = pack_docs([example.predicted for example in examples])
        reference = read_reference(examples, packed)
        firsts = packed.word_offsets[:-1]
        preset = reference.starts.copy()
        preset[firsts[firsts < len(preset)]] = 1
        # Text without known boundaries is still cut into pieces of a bounded size.
        sentences = sentences_at(split_sentences(np.zeros(len(preset)), preset, packed.words))
        numbers = reference.heads - np.repeat(sentences.starts - 1, sentences.lengths)
        inside = (numbers > 0) & (numbers <= np.repeat(sentences.lengths, sentences.lengths))
        heads = np.where(inside, numbers, UNKNOWN)
        heads[reference.heads == np.arange(len(heads))] = 0
        return cls(examples, packed, reference, sentences, heads)

    def gold_tokens(self) -> list[Token | None]:
        """Each word's token in the reference, or None where the two are split differently."""
        tokens: list[Token | None] = [None] * len(self.packed.orths)
        for example, offset in zip(self.examples, self.packed.offsets, strict=False):
            places, matched = match_tokens(example)
            for index in np.flatnonzero(matched).tolist():
                tokens[offset + places[index]] = example.reference[index]
        return [tokens[place] for place in self.packed.tokens]

    def names(self, ids: np.ndarray) -> set[str]:
        """The texts of some of the reference's values. 0 has none."""
        return {self.packed.words.strings[key] for key in np.unique(ids).tolist() if key}

    def label_classes(self, labels: Sequence[str]) -> np.ndarray:
        """int [words]: each word's place in `labels`, or UNKNOWN."""
        classes = classes_of(self.reference.columns[DEP], [get_string_id(name) for name in labels])
        return np.where(self.heads > 0, classes, np.where(self.heads == 0, ROOT_LABEL, UNKNOWN))


def training_arrays(
    examples: Sequence[Example],
    annotated: Annotated,
    vocabulary: Vocabulary,
    vectors: Any,
) -> tuple[Words, Targets, np.ndarray]:
    """The words with their neighbours from the corpus, their targets, and each word's new place.

    An Example of one sentence shows the segmenter no boundary, so the reader notes the words on
    either side of it in `user_data[CONTEXT]`.
    """
    own = annotated.packed.with_vectors(vectors)
    offsets = annotated.packed.word_offsets
    contexts = [example.reference.user_data.get(CONTEXT, ((), ())) for example in examples]
    before, after = np.array([[len(side) for side in context] for context in contexts]).T
    sizes = np.diff(offsets)
    shifts = (before + after).cumsum() - after
    places = np.arange(len(own)) + np.repeat(shifts, sizes)
    total = len(own) + int(before.sum() + after.sum())
    is_context = np.ones(total, dtype=bool)
    is_context[places] = False

    def spread(values: np.ndarray, rest: object) -> np.ndarray:
        result = np.empty(total, dtype=values.dtype)
        result[places], result[is_context] = values, rest
        return result

    neighbours = [word for context in contexts for side in context for word in side]
    add = examples[0].predicted.vocab.strings.add
    assert own.tags is not None
    words = Words(
        spread(own.ids, np.array([add(form) for form, _ in neighbours], dtype=np.uint64)),
        own.strings,
        spread(own.spaces, [space for _, space in neighbours]),
        spread(own.paragraph_starts, False),
        spread(own.tags, 0),
    )
    firsts = (offsets[:-1] + shifts)[sizes > 0]
    words.paragraph_starts[firsts] = False
    words.paragraph_starts[firsts - before[sizes > 0]] = True
    if own.vectors is not None:
        words.vectors = own.vectors.new_zeros(total, own.vectors.shape[1])
        words.vectors[places] = own.vectors

    marks = annotated.reference.starts
    boundaries = np.where(marks == 0, UNKNOWN, marks > 0).astype(np.float32)
    votes = {}
    for example, first in zip(examples, offsets.tolist(), strict=False):
        for sentence in example.reference.user_data.get(VOTES, ()):
            votes[int(places[first])] = sentence.head_matrix()
            if sentence.boundaries is not None:
                boundaries[first : first + len(sentence)] = sentence.boundaries
            first += len(sentence)
    boundaries = spread(boundaries, UNKNOWN)
    boundaries[words.paragraph_starts] = UNKNOWN
    upos = classes_of(annotated.reference.columns[POS], [POS_IDS[t] for t in vocabulary.upos])
    labels = annotated.label_classes(vocabulary.labels)
    targets = Targets(
        Batch(places[annotated.sentences.starts], annotated.sentences.lengths),
        boundaries,
        spread(annotated.heads, UNKNOWN),
        spread(labels, UNKNOWN),
        spread(upos, UNKNOWN),
        votes,
    )
    if vocabulary.treebanks:
        rows = {name: row for row, name in enumerate(vocabulary.treebanks, 1)}
        each = [rows.get(example.reference.user_data.get(TREEBANK), 0) for example in examples]
        targets.treebanks = np.repeat(each, before + sizes + after)
    return words, targets, places
