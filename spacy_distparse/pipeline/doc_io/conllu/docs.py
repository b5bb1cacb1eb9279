"""CoNLL-U sentences as spaCy Docs."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate

import numpy as np
from spacy.attrs import DEP, HEAD, SENT_START
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ....errors import DistparseError
from ....treebank.sentence import Sentence, word_on_cycle
from ....words.readings.rivals import OTHER_FEATS, find_rivals
from ....words.splitting.surfaces import split_surface
from ..multiwords import mark_multiwords
from ..uncut.rows import WordRows
from ..uncut.word_docs import joined_doc

ANNOTATIONS = ("POS", "TAG", "MORPH", "LEMMA", "HEAD", "DEP", "SENT_START", "ENT_IOB")

CONLLU_STARTS = "distparse.conllu_starts"
"""The key in `Doc.user_data` of the tokens that start sentences, where only some heads are given.

spaCy reports "no boundary" all over a partly parsed Doc. This says that it is meant.
"""

UNLABELLED = "distparse.unlabelled"
"""The key in `Doc.user_data` of the tokens whose "dep" only stands in for a missing label."""

_ENTITY_TAG = re.compile(r"(?:^|\|)NE=(?:O|([BILUES])-([^|]+))(?=\||$)")
_INSIDE, _OUTSIDE, _BEGINS = 1, 2, 3  # spaCy's values of ENT_IOB


def sentences_to_doc(
    vocab: Vocab, sentences: Sequence[Sentence], *, annotations: Collection[str] = ANNOTATIONS
) -> Doc:
    """One Doc with the columns that `annotations` names, and tokens as a pipeline makes them.

    "_" leaves an attribute unset, except that in FEATS it means no features. So does a value
    that spaCy cannot hold, such as a tag outside UPOS. A head without a label gets "dep".
    "ENT_IOB" is the entities that `NE=` gives in MISC, as IOB or BILUO tags.
    """
    words = sentences_to_word_doc(vocab, sentences, annotations=annotations)
    doc = joined_doc(words)
    if doc is words:
        return doc
    rows = WordRows([doc])
    if CONLLU_STARTS in words.user_data:
        doc.user_data[CONLLU_STARTS] = rows.tokens[words.user_data[CONLLU_STARTS]].tolist()
    if UNLABELLED in words.user_data:
        unlabelled, tree = np.array(words.user_data[UNLABELLED]), rows.read([DEP, HEAD, SENT_START])
        is_main = np.isin(unlabelled, rows.mains)
        doc.user_data[UNLABELLED] = rows.tokens[unlabelled[is_main]].tolist()
        tree[0, unlabelled[~is_main]] = 0
        rows.write([DEP, HEAD], tree[:2])
        rows.write([SENT_START], tree[2:])
    return doc


def sentences_to_word_doc(
    vocab: Vocab, sentences: Sequence[Sentence], *, annotations: Collection[str] = ANNOTATIONS
) -> Doc:
    """As `sentences_to_doc`, with one token for each word: "zur" is "zu" and "r"."""
    if unknown := set(annotations) - set(ANNOTATIONS):
        raise DistparseError(f"Unknown annotations {sorted(unknown)}; choose from {ANNOTATIONS}.")
    words: list[str] = []
    spaces: list[bool] = []
    multiwords = []
    surfaces = {}
    for sentence in sentences:
        offset = len(words)
        words += sentence.forms
        spaces += sentence.spaces
        for token in sentence.multiwords:
            start, end = offset + token.first - 1, offset + token.last
            if end - start > 1:
                multiwords.append((start, end, words[start:end]))
                words[start:end] = split_surface(token.form, words[start:end])
                if "".join(words[start:end]) != token.form:
                    surfaces[start] = token.form
    doc = Doc(vocab, words=words, spaces=spaces)
    if not words:
        return doc
    if multiwords:
        mark_multiwords(doc, multiwords, surfaces=surfaces)
    columns = _tag_columns(vocab, sentences, annotations)
    if "MORPH" in annotations and (rivals := find_rivals(m for s in sentences for m in s.misc)):
        doc.user_data[OTHER_FEATS] = rivals
    if "HEAD" in annotations or "DEP" in annotations:
        columns |= _tree_columns(vocab, sentences, labelled="DEP" in annotations)
        arcs = (arc for s in sentences for arc in zip(s.heads, s.deprels, strict=True))
        if unlabelled := [i for i, (head, label) in enumerate(arcs) if label == "_" and head > 0]:
            doc.user_data[UNLABELLED] = unlabelled
    if "ENT_IOB" in annotations and any("NE=" in "".join(s.misc) for s in sentences):
        columns |= _entity_columns(vocab, sentences)
    if columns:
        doc.from_array(list(columns), np.array(list(columns.values()), dtype=np.uint64).T)
    if "SENT_START" in annotations:
        # After the heads, because writing those rewrites the boundaries.
        starts = [0, *accumulate(map(len, sentences))][:-1]
        marks = np.full(len(words), -1, dtype=np.int64)
        marks[starts] = 1
        doc.from_array(["SENT_START"], marks.view(np.uint64))
        if "DEP" in columns and 0 in columns["DEP"]:
            doc.user_data[CONLLU_STARTS] = starts
    return doc


def _encode(values: list[str], encode: Callable[[str], int]) -> list[int]:
    codes = {value: encode(value) for value in set(values)}
    return [codes[value] for value in values]


def _tag_columns(
    vocab: Vocab, sentences: Sequence[Sentence], annotations: Collection[str]
) -> dict[str, list[int]]:
    def features(value: str) -> int:
        if value == "_" or all(pair.count("=") == 1 for pair in value.split("|")):
            return vocab.morphology.add(value)
        return 0

    columns = {}
    if "POS" in annotations:
        tags = [tag for sentence in sentences for tag in sentence.upos]
        columns["POS"] = _encode(tags, lambda tag: int(POS_IDS.get(tag.upper(), 0)))
    if "TAG" in annotations:
        tags = ["" if tag == "_" else tag for sentence in sentences for tag in sentence.xpos]
        columns["TAG"] = _encode(tags, vocab.strings.add)
    if "MORPH" in annotations:
        columns["MORPH"] = _encode([value for s in sentences for value in s.feats], features)
    if "LEMMA" in annotations:
        lemmas = [
            "" if lemma == "_" != form else lemma
            for sentence in sentences
            for form, lemma in zip(sentence.forms, sentence.lemmas, strict=True)
        ]
        columns["LEMMA"] = _encode(lemmas, vocab.strings.add)
    return columns


def _entity_columns(vocab: Vocab, sentences: Sequence[Sentence]) -> dict[str, list[int]]:
    """A word without a tag stays unknown. One that continues no entity begins one."""
    states, kinds = [], []
    for sentence in sentences:
        open_kind = ""
        for tag in map(_ENTITY_TAG.search, sentence.misc):
            place, kind = tag.groups("") if tag else ("", "")
            if kind:
                states.append(_INSIDE if kind == open_kind and place in "ILE" else _BEGINS)
            else:
                states.append(_OUTSIDE if tag else 0)
            kinds.append(kind)
            open_kind = kind if place in "BI" else ""
    return {"ENT_IOB": states, "ENT_TYPE": _encode(kinds, vocab.strings.add)}


def _tree_columns(
    vocab: Vocab, sentences: Sequence[Sentence], *, labelled: bool
) -> dict[str, list[int]]:
    offsets: list[int] = []
    labels: list[str] = []
    for sentence in sentences:
        # A Doc accepts a cycle, and code that walks it then hangs.
        if word := word_on_cycle(sentence.heads):
            raise DistparseError(f"{sentence.place}: the heads form a cycle through word {word}.")
        # Modulo 2**64, as `from_array` takes negative offsets.
        offsets += [(h - i) % 2**64 if h > 0 else 0 for i, h in enumerate(sentence.heads, 1)]
        labels += [
            (label if labelled and label != "_" else "dep") if head > 0 else "" if head else "ROOT"
            for head, label in zip(sentence.heads, sentence.deprels, strict=True)
        ]
    return {"HEAD": offsets, "DEP": _encode(labels, vocab.strings.add)}
