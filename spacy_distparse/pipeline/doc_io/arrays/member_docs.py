"""Fresh Docs for an ensemble's members, and their opinions read back as arrays."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, NORM, POS, SENT_START, SPACY, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ....model.inputs import Batch
from ....votes.consensus import NO_LABEL, Ballot
from ..extensions.confidence import read_confidence
from ..multiwords import mark_multiwords, multiword_ranges, multiword_surfaces

TAG_COLUMNS = [POS, TAG, MORPH, LEMMA]


class Template:
    """Some of a word Doc's tokens with their tags and given boundaries, but not its parse."""

    def __init__(self, doc: Doc, tokens: np.ndarray, starts: np.ndarray) -> None:
        """tokens: int [n], ascending. starts: int [n], the values for SENT_START."""
        self._vocab = doc.vocab
        self._columns = doc.to_array([*TAG_COLUMNS, NORM, SENT_START])[tokens]
        self._columns[:, -1] = starts.astype(np.int64).view(np.uint64)
        kept = [doc[index] for index in tokens.tolist()]
        # A member's vocabulary may normalise words its own way; only the tokenizer's norms go.
        self._columns[[token.norm == token.lex.norm for token in kept], -2] = 0
        self._words = [token.text for token in kept]
        skips = np.diff(tokens, append=len(doc)) > 1
        self._spaces = ((doc.to_array(SPACY)[tokens] > 0) | skips).tolist()
        places = {token: place for place, token in enumerate(tokens.tolist())}
        self._multiwords = [
            (places[start], places[start] + end - start, words)
            for start, end, words in multiword_ranges(doc)
        ]
        self._surfaces = {places[start]: form for start, form in multiword_surfaces(doc).items()}

    def __len__(self) -> int:
        return len(self._words)

    def make_doc(self, vocab: Vocab) -> Doc:
        doc = Doc(vocab, words=self._words, spaces=self._spaces)
        share_tags(self._columns, self._vocab, vocab)
        doc.from_array([*TAG_COLUMNS, NORM, SENT_START], self._columns)
        mark_multiwords(doc, self._multiwords, surfaces=self._surfaces)
        return doc


def share_tags(columns: np.ndarray, source: Vocab, target: Vocab) -> None:
    """Make `target` know the strings behind `columns` [n, TAG_COLUMNS and perhaps NORM]."""
    if source is not target:
        for key in set(columns[:, : len(TAG_COLUMNS) + 1].ravel().tolist()):
            target.strings.add(source.strings[key])
        for key in set(columns[:, TAG_COLUMNS.index(MORPH)].tolist()) - {0}:
            target.morphology.add(source.strings[key])


def read_ballot(docs: Sequence[Doc], sentences: Batch, *, probabilities: bool) -> Ballot:
    """A member's votes, from Docs whose tokens are the words of `sentences`.

    A word with no arc, or with an arc that leaves its sentence, abstains.
    """
    table = np.concatenate([doc.to_array([HEAD, DEP]) for doc in docs])
    words, offsets = np.arange(len(table)), table[:, 0].astype(np.int64)
    shares = (table[:, 1] > 0).astype(np.float64)
    keys = table[:, 1].tolist()
    names = {key: docs[0].vocab.strings[key] for key in set(keys)}
    labels = [names[key] for key in keys]
    parts = [(words, offsets, shares)]
    first = 0
    for doc in docs if probabilities else ():
        own = slice(first, first + len(doc))
        first = own.stop
        if (found := read_confidence(doc)) is None:
            continue
        known = ~np.isnan(found.head)
        shares[own][known] = found.arc[known]
        # The chosen head under other labels, and then the other heads.
        parts.append((words[own][known], offsets[own][known], (found.head - found.arc)[known]))
        rivals = known[:, None] & (found.candidates != offsets[own, None]) & (found.shares > 0)
        parts.append(
            (words[own][rivals.nonzero()[0]], found.candidates[rivals], found.shares[rivals])
        )
    words, offsets, shares = map(np.concatenate, zip(*parts, strict=True))
    heads = words + offsets + 1 - np.repeat(sentences.starts, sentences.lengths)[words]
    inside = (heads > 0) & (heads <= np.repeat(sentences.lengths, sentences.lengths)[words])
    labels += [NO_LABEL] * (len(words) - len(labels))
    return Ballot(words, np.where(offsets == 0, 0, heads), labels, shares * inside)


def commonest(opinions: np.ndarray) -> np.ndarray:
    """The commonest value along the first axis of uint64 [members, ...]. Zero is no opinion."""
    ordered = np.sort(opinions, axis=0)  # so that ties do not depend on the members' order
    counts = np.stack([(ordered == row).sum(axis=0) * (row > 0) for row in ordered])
    return np.take_along_axis(ordered, counts.argmax(axis=0)[None], axis=0)[0]
