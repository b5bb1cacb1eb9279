"""Between a Doc with uncut tokens and a word Doc, which has one token for each word.

Training, labelling and ensembles use word Docs, as they need all that is known of every word.
"""

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, LEMMA, MORPH, NORM, POS, SENT_START, TAG
from spacy.tokens import Doc

from ....words.splitting.surfaces import split_surface, word_pieces
from ..multiwords import mark_multiwords, multiword_ranges, multiword_surfaces
from ..structs.token_columns import read_columns, write_columns
from .rows import WordRows

_TAGS = [POS, TAG, MORPH, LEMMA]
_KEPT = [*_TAGS, NORM, SENT_START]
_INSIDE, _BEGINS = 1, 3  # spaCy's values of ENT_IOB


def word_doc(doc: Doc) -> Doc:
    """The Doc's tags and boundaries, with "zur" cut into "zu" and "r" and read as "zu der".

    A Doc without uncut tokens is returned as it is.
    """
    rows = WordRows([doc])
    if not rows.has_uncut:
        return doc
    firsts, surfaces = rows.firsts.tolist(), multiword_surfaces(doc)
    pieces, spaces = [""] * len(rows), [False] * len(rows)
    for token in doc:
        pieces[firsts[token.i]] = token.text
        spaces[firsts[token.i + 1] - 1] = bool(token.whitespace_)
    multiwords = []
    for start, end, words in multiword_ranges(doc):
        multiwords.append((firsts[start], firsts[end], words))
        if end - start == 1:
            pieces[firsts[start] : firsts[end]] = split_surface(surfaces[start], words)
    result = Doc(doc.vocab, pieces, spaces).from_array(_KEPT, rows.read(_KEPT).T)
    mark_multiwords(result, multiwords, surfaces={firsts[i]: form for i, form in surfaces.items()})
    return result


def joined_doc(words: Doc) -> Doc:
    """A word Doc with all its annotation, and one token wherever the pieces are not the words.

    If there is no such place, it is returned as it is.
    """
    surfaces, ranges = multiword_surfaces(words), multiword_ranges(words)
    whole = {start: end for start, end, forms in ranges if not word_pieces(surfaces[start], forms)}
    if not whole:
        return words
    opens = np.ones(len(words) + 1, dtype=bool)
    for start, end in whole.items():
        opens[start + 1 : end] = False
    firsts, numbers = np.flatnonzero(opens).tolist(), (opens.cumsum() - 1).tolist()
    texts = [surfaces[first] if first in whole else words[first].text for first in firsts[:-1]]
    doc = Doc(words.vocab, texts, [bool(words[end - 1].whitespace_) for end in firsts[1:]])
    mark_multiwords(doc, [(numbers[start], numbers[end], forms) for start, end, forms in ranges])
    rows = WordRows([doc])
    # The boundaries come after the heads, because writing those rewrites them.
    for attributes in [HEAD, DEP] * words.has_annotation(DEP), _TAGS, [SENT_START]:
        rows.write(attributes, read_columns([words], attributes))
    write_columns([doc], [ENT_IOB, ENT_TYPE], _whole_entities(words, rows))
    return doc


def _whole_entities(words: Doc, rows: WordRows) -> np.ndarray:
    """ENT_IOB and ENT_TYPE [2, tokens]. Of two entities in one token, the first takes it."""
    states, kinds = columns = read_columns([words], [ENT_IOB, ENT_TYPE])[:, rows.firsts[:-1]]
    covered = 0
    for entity in words.ents:
        start, end = max(rows.tokens[entity.start], covered), rows.tokens[entity.end - 1] + 1
        if start < end:
            states[start:end], states[start], kinds[start:end] = _INSIDE, _BEGINS, entity.label
            covered = end
    return columns
