"""Docs from any spaCy pipeline as CoNLL-U sentences, or as a table of words."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ....errors import DistparseError
from ....treebank.sentence import Sentence
from ..extensions.confidence import arc_confidences
from ..multiwords import cut_marks
from ..structs.spellings import Spellings
from ..structs.token_columns import read_columns
from ..uncut.marks import FORMS, KIND
from ..uncut.rows import WordRows
from .token_table import ATTRIBUTES, WORD_FIELDS, FormFlag, Layout, build_sentences
from .word_table import STEPS, Strings, WordTable

_COLUMNS = [int(IDS[name]) for name in ATTRIBUTES]
_ORTH, _HEAD, _DEP = map(ATTRIBUTES.index, ("ORTH", "HEAD", "DEP"))
_ANY_LABEL = get_string_id("dep")
_STRING_COLUMNS = "form", "lemma", "upos", "xpos", "feats", "deprel", "entity"
# Past either, an Exporter starts its cache anew. It then takes about 10 MB.
_MOST_STRINGS = 60_000
_MOST_CHARACTERS = 2_000_000


def _field(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _form(text: str) -> tuple[str, int]:
    if text.isalnum() and text.isascii():
        return text, 0
    if not text.strip():
        breaks = len((text + " ").splitlines()) - 1
        return "", FormFlag.BLANK | (FormFlag.BLANK_LINE if breaks > 1 else 0)
    flags = FormFlag.SPACE_BEFORE * text[0].isspace() | FormFlag.SPACE_AFTER * text[-1].isspace()
    # Korean vowels and final consonants are letters, yet NFC joins them too.
    if unicodedata.category(text[0])[0] == "M" or "\u1161" <= text[0] <= "\u11c2":
        flags |= FormFlag.MARK
    return _field(text), flags | FormFlag.INVISIBLE * _is_invisible(text)


def _tag(text: str) -> str:
    return unicodedata.normalize("NFC", "_".join(text.split()))


def _upos(text: str) -> str:
    return "X" if text == "SPACE" else _tag(text)


def _feats(text: str) -> str:
    """UD sorts without regard to case (Number before NumType), and spaCy with it."""
    if text == "_":
        return ""
    pairs = (feature.partition("=") for feature in _tag(text).split("|"))
    features = [
        key + sign + ",".join(sorted(v.split(","), key=str.lower)) for key, sign, v in pairs
    ]
    return "|".join(sorted(features, key=str.lower))


def _label(text: str) -> str:
    """The label of a word that is not the root."""
    return "dep" if text.lower() == "root" else _tag(text)


class _Read:
    """Docs end to end, with a row for each token and for each word of an uncut one."""

    def __init__(self, docs: Sequence[Doc], confidence: bool) -> None:
        self.rows = rows = WordRows(docs)
        columns = read_columns(docs, _COLUMNS) if docs else np.empty((len(_COLUMNS), 0), np.uint64)
        self.offsets = [*accumulate(map(len, docs), initial=0)]  # each Doc's first row
        self.shares = None  # float32 [2, rows]: the confidence in heads and in arcs
        if confidence:
            bounds = zip(docs, self.offsets, self.offsets[1:], strict=False)
            parts = [_confidence(doc, columns[:, first:end]) for doc, first, end in bounds]
            shares = np.concatenate([np.empty((2, 0)), *parts], axis=1, dtype=np.float32)
            self.shares = rows.spread_confidence(shares)
        self.marks = [cut_marks(doc) if rows.has_cut else {} for doc in docs]
        if rows.has_uncut:
            self.offsets = rows.firsts[self.offsets].tolist()
            for number, _, (_, kind, start, end), mark in rows.uncut():
                self.marks[number][start] = end, kind[len(KIND) :], mark[FORMS]
            is_parsed = columns[_DEP, rows.tokens] != 0
            columns = rows.spread(_COLUMNS, columns)
            columns[_DEP, is_parsed & (columns[_DEP] == 0) & (columns[_HEAD] != 0)] = _ANY_LABEL
        self.table = columns.T.copy()  # [rows, ATTRIBUTES]


class Exporter:
    """Converts the Docs of one vocabulary. Reusing it keeps its caches of strings warm."""

    def __init__(self, vocab: Vocab) -> None:
        self._vocab = vocab
        self._spellings = self._new_spellings()

    def _new_spellings(self) -> list[Spellings]:
        """For `_STRING_COLUMNS`. Most lemmas are forms too, and entities' labels are tags."""

        def spellings(spell: Callable[[str], Any], strings: Any = self._vocab.strings) -> Spellings:
            return Spellings(lambda key: spell(strings[key]))

        forms, upos, tags, feats, labels = map(spellings, (_form, _upos, _tag, _feats, _label))
        return [forms, forms, upos, tags, feats, labels, tags]

    def _bounded_spellings(self) -> list[Spellings]:
        for cache in self._spellings:
            if len(cache.strings) > _MOST_STRINGS or cache.characters > _MOST_CHARACTERS:
                self._spellings = self._new_spellings()
                break
        return self._spellings

    def __call__(
        self,
        doc: Doc,
        *,
        confidence: bool = False,
        offset: int | None = None,
        one_sentence: bool = False,
    ) -> list[tuple[Sentence, list[int]]]:
        """Each sentence as `doc_to_sentences` gives it, with the index of each word's token.

        With `offset`, the place of the Doc in its source, MISC holds each token's `TokenRange`.
        `one_sentence` ignores the Doc's boundaries.
        """
        read = _Read([doc], confidence)
        shares = None if read.shares is None else tuple(read.shares)
        strings = self._bounded_spellings()[:-1]
        found = build_sentences(read.table, strings, read.marks[0], shares, offset, one_sentence)
        if read.rows.has_uncut:
            return [(sentence, read.rows.tokens[rows].tolist()) for sentence, rows in found]
        return found

    def table(
        self, docs: Sequence[Doc], *, confidence: bool = False, one_sentence: bool = False
    ) -> WordTable:
        """The same words and sentences for many Docs at once, as arrays."""
        spellings = self._bounded_spellings()
        read = _Read(docs, confidence)
        layout, doc_bounds = Layout(spellings[:-1], len(read.table)), [0]
        for first, end, marks in zip(read.offsets, read.offsets[1:], read.marks, strict=False):
            doc_bounds.append(layout.add(read.table[first:end], marks, one_sentence))
        words = dict(zip(WORD_FIELDS, layout.words.T, strict=True))
        pools = zip(_STRING_COLUMNS, spellings, strict=True)
        table = WordTable(
            {name: Strings(pool, words[name]) for name, pool in pools},
            number=words["number"],
            head=words["head"],
            start=words["start"],
            end=words["end"],
            space_after=words["space_after"] > 0,
            starts_paragraph=words["starts_paragraph"] > 0,
            in_multiword=words["in_multiword"] > 0,
            confidence=None,
            multiwords=layout.multiwords,
            texts=layout.texts,
            sentence_bounds=layout.bounds,
            doc_bounds=doc_bounds,
        )
        if read.shares is not None:
            rows = table.by_doc(read.offsets[:-1]) + words["token"]
            table.confidence = _in_steps(read.shares[:, rows])
        return table


def _in_steps(shares: NDArray[np.float32]) -> NDArray[np.int64]:
    """[2, words]. NaN marks a word without any."""
    steps = np.floor((shares * np.float32(STEPS)).astype(np.float64) + 0.5)
    return np.where(((steps >= 0) & (steps <= STEPS)).all(axis=0), steps, -1).astype(np.int64)


def _is_invisible(text: str) -> bool:
    return all(letter.isspace() or unicodedata.category(letter) == "Cf" for letter in text)


def _confidence(doc: Doc, columns: NDArray[np.uint64]) -> Any:
    """Head and arc confidences [2, tokens]. Only a Doc without words may have none."""
    stored = arc_confidences(doc, columns[_ORTH], columns[_HEAD], columns[_DEP])
    if stored is not None:
        return stored
    if not _is_invisible(doc.text):
        raise DistparseError(
            "This pipeline gives no confidences. They come from fog_parser and mbr_ensemble."
        )
    return np.full((2, len(doc)), np.nan)


def doc_to_sentences(doc: Doc, *, confidence: bool = False) -> list[Sentence]:
    """The Doc's sentences, in NFC, each with a `# text` comment and at most one root.

    Whitespace tokens are left out, and their dependents move up the tree. A word without a
    label gets the head "_". `confidence` writes `ArcConf` and `HeadConf` in MISC.
    """
    return [sentence for sentence, _ in Exporter(doc.vocab)(doc, confidence=confidence)]
