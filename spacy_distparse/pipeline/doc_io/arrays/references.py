"""The reference annotation of Examples, as arrays over the predicted Docs' words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, LEMMA, MORPH, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.training import Example

from ....model.inputs import UNKNOWN
from ..conllu.docs import CONLLU_STARTS, UNLABELLED
from ..uncut.marks import FORMS, likely_main
from ..uncut.rows import WordRows
from .packing import PackedDocs

_COLUMNS = [ORTH, HEAD, SENT_START, DEP, POS, TAG, MORPH, LEMMA, ENT_IOB, ENT_TYPE]
_INSIDE, _BEGINS = 1, 3  # spaCy's values of ENT_IOB
_NO_LABEL = 1  # No label's ID. It stands where a head is given without one.


@dataclass
class Reference:
    """Arrays [words]. A word that matches no single reference token has no annotation."""

    matched: np.ndarray  # bool
    starts: np.ndarray  # 1, -1, or 0 where unknown
    heads: np.ndarray  # an index into the words (a root's own), or UNKNOWN
    columns: dict[int, np.ndarray]  # uint64, by attribute from DEP to ENT_TYPE; 0 if unknown


def read_reference(examples: Sequence[Example], packed: PackedDocs) -> Reference:
    """`packed` holds the examples' predicted Docs."""
    blocks = []
    sizes = np.diff(packed.row_offsets).tolist()
    for example, (first, end), size in zip(examples, pairwise(packed.offsets), sizes, strict=True):
        rows = WordRows([example.reference])
        gold = rows.read(_COLUMNS).T
        _mark_gaps(example.reference, rows, gold)
        has_uncut = rows.has_uncut or size != end - first
        if has_uncut or not np.array_equal(gold[:, 0], packed.orths[first:end]):
            gold = _align(example, rows, gold)
        blocks.append(gold)
    table = np.concatenate(blocks)
    word_at = np.full(len(table) + 1, UNKNOWN)
    word_at[packed.rows] = np.arange(len(packed.rows))
    opened = np.diff((table[:, 2] == 1).cumsum()[packed.rows], prepend=0) > 0
    orths, offsets, starts, labels, *tags = table[packed.rows].T
    heads = np.where(labels > 0, word_at[packed.rows + offsets.astype(np.int64)], UNKNOWN)
    labelled = (heads != UNKNOWN) & (labels != _NO_LABEL)
    columns = dict(zip(_COLUMNS[3:], [labels * labelled, *tags], strict=True))
    return Reference(orths > 0, np.where(opened, 1, starts.astype(np.int64)), heads, columns)


def _mark_gaps(doc: Doc, rows: WordRows, gold: np.ndarray) -> None:
    """Correct `gold` [rows, columns] where spaCy cannot say that something is not given."""
    _, offsets, starts, labels = gold.T[:4]
    if UNLABELLED in doc.user_data:
        labels[rows.mains[list(doc.user_data[UNLABELLED])]] = _NO_LABEL
    (tops,) = (offsets == 0).nonzero()
    strings = doc.vocab.strings
    # A missing head reads as the token itself, whatever its label.
    missing = [i for i in tops.tolist() if strings[int(labels[i])].lower() != "root"]
    labels[missing] = 0
    labels[(offsets != 0) & (labels == 0)] = _NO_LABEL
    partly = labels.any() and any(not doc[i].is_space for i in rows.tokens[missing].tolist())
    if partly and CONLLU_STARTS not in doc.user_data:
        starts[1:] = 0  # spaCy has derived them from the arcs that happen to be there.


def match_tokens(example: Example) -> tuple[np.ndarray, np.ndarray]:
    """For each reference token: the first predicted one over it or UNKNOWN, and whether the two
    are the same token.
    """
    x2y, y2x = example.alignment.x2y, example.alignment.y2x
    firsts = np.full(len(example.reference), UNKNOWN)
    covered = y2x.lengths > 0
    firsts[covered] = y2x.data[(y2x.lengths.cumsum() - y2x.lengths)[covered]]
    matched = y2x.lengths == 1
    matched[matched] = x2y.lengths[firsts[matched]] == 1
    return firsts, matched


def _match_words(
    example: Example, ours: WordRows, theirs: WordRows
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`match_tokens` for rows, and which reference rows are an uncut token without its words."""
    tokens, matched = (each[theirs.tokens] for each in match_tokens(example))
    firsts = np.where(tokens == UNKNOWN, UNKNOWN, ours.firsts[tokens])
    sizes = np.diff(ours.firsts, append=0)[tokens]
    gold_sizes = np.diff(theirs.firsts)[theirs.tokens]
    is_whole = matched & (sizes > 1) & (gold_sizes == 1)
    matched &= sizes == gold_sizes
    firsts += (np.arange(len(firsts)) - theirs.firsts[theirs.tokens]) * matched
    for _, token, _, mark in ours.uncut() if not matched.all() else ():
        (own,) = (tokens == token).nonzero()
        if len(own) == 1 and is_whole[own[0]]:
            gold = example.reference[theirs.tokens[own[0]]]
            main = likely_main(mark[FORMS], gold.pos, gold.dep)
            firsts[own] = ours.mains[token] if example.predicted[token].dep else firsts[own] + main
            matched[own] = True
        elif len(own) == len(mark[FORMS]) == example.alignment.x2y.lengths[token]:
            # The reference has a piece of it for each word.
            firsts[own], matched[own] = ours.firsts[token] + np.arange(len(own)), True
    return firsts, matched, is_whole


def _align(example: Example, theirs: WordRows, gold: np.ndarray) -> np.ndarray:
    """Move `gold` [reference rows, columns] onto the predicted rows."""
    ours = WordRows([example.predicted])
    firsts, matched, is_whole = _match_words(example, ours, theirs)
    heads = np.arange(len(gold)) + gold[:, 1].astype(np.int64)
    rows = gold.copy()
    rows[:, 1] = ((firsts[heads] - firsts) * matched[heads]).astype(np.uint64)
    rows[:, 3] *= matched[heads]
    aligned = np.zeros((len(ours), gold.shape[1]), dtype=np.uint64)
    aligned[firsts[matched]] = rows[matched]
    for row in np.flatnonzero(is_whole).tolist():
        # Its other words have no annotation but the entity, and are not wrong.
        token = ours.tokens[firsts[row]]
        words = aligned[ours.firsts[token] : ours.firsts[token + 1]]
        words[:, 0], words[:, 2], words[:, -2:] = gold[row, 0], 0, gold[row, -2:]
        words[0, 2], firsts[row] = gold[row, 2], ours.firsts[token]
        words[1:, -2] = _INSIDE if gold[row, -2] == _BEGINS else gold[row, -2]
    aligned[firsts[(firsts != UNKNOWN) & (gold[:, 2] == 1)], 2] = 1
    return aligned


def classes_of(values: np.ndarray, known: Sequence[int]) -> np.ndarray:
    """The place of each of `values` among `known`, or UNKNOWN."""
    places = {value: place for place, value in enumerate(known)}
    types, type_of = np.unique(values, return_inverse=True)
    return np.array([places.get(value, UNKNOWN) for value in types.tolist()], np.int64)[type_of]
