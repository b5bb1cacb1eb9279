"""Docs from any spaCy pipeline as CoNLL-U sentences."""

import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...errors import DistparseError
from ...treebank.sentence import Sentence
from .confidence import arc_confidences
from .multiwords import multiword_marks
from .token_table import ATTRIBUTES, FormFlag, build_sentences

_COLUMNS = [int(IDS[name]) for name in ATTRIBUTES]
_ORTH, _HEAD, _DEP = map(ATTRIBUTES.index, ("ORTH", "HEAD", "DEP"))
_CACHE_SIZE = 50_000


class _Spellings(dict[int, Any]):
    """What to write for each string ID, worked out once. Emptied when full."""

    def __init__(self, vocab: Vocab, spell: Callable[[str], Any]) -> None:
        self._strings = vocab.strings
        self._spell = spell

    def __missing__(self, key: int) -> Any:
        if len(self) >= _CACHE_SIZE:
            self.clear()
        value = self[key] = self._spell(self._strings[key])
        return value


def _field(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())) or "_"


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
    return _field(text), flags


def _tag(text: str) -> str:
    return unicodedata.normalize("NFC", "_".join(text.split())) or "_"


def _upos(text: str) -> str:
    return "X" if text == "SPACE" else _tag(text)


def _feats(text: str) -> str:
    """UD sorts without regard to case (Number before NumType), and spaCy with it."""
    pairs = (feature.partition("=") for feature in _tag(text).split("|"))
    features = [
        key + sign + ",".join(sorted(v.split(","), key=str.lower)) for key, sign, v in pairs
    ]
    return "|".join(sorted(features, key=str.lower))


def _label(text: str) -> str:
    """The label of a word that is not the root."""
    return "dep" if text.lower() == "root" else _tag(text)


class Exporter:
    """Converts the Docs of one vocabulary. Reusing it keeps its caches of strings warm."""

    def __init__(self, vocab: Vocab) -> None:
        spellers = _form, _field, _upos, _tag, _feats, _label
        self._strings = [_Spellings(vocab, spell) for spell in spellers]

    def __call__(
        self,
        doc: Doc,
        *,
        confidence: bool = False,
        offset: int | None = None,
        one_sentence: bool = False,
    ) -> list[tuple[Sentence, list[int]]]:
        """Each sentence as `doc_to_sentences` gives it, with the Doc's index of each word.

        With `offset`, the place of the Doc in its source, MISC holds each token's `TokenRange`.
        `one_sentence` ignores the Doc's boundaries.
        """
        multiwords = multiword_marks(doc)
        table = doc.to_array(_COLUMNS)
        confidences = require_confidence(doc, table) if confidence else None
        found = build_sentences(table, self._strings, multiwords, confidences, offset, one_sentence)
        if len(found) == 1 and (only := found[0][0]).heads[0] < 0 and _is_invisible(only.text):
            # Parsers take zero-width characters for whitespace, but UD needs a tree over them.
            only.heads = [0] + [1] * (len(only) - 1)
            only.deprels = ["root"] + ["dep"] * (len(only) - 1)
        if doc.has_annotation("ENT_IOB"):
            tags = entity_tags(doc)
            for sentence, tokens in found:
                sentence.misc = [
                    _with_entity(misc, tags[token])
                    for misc, token in zip(sentence.misc, tokens, strict=True)
                ]
        return found


def entity_tags(doc: Doc) -> list[str]:
    """Each token's tag, such as "B-ORG", "I-ORG" or "O", and "" where it has none."""
    tags = ["O" if state else "" for state in doc.to_array("ENT_IOB").tolist()]
    for entity in doc.ents:
        # Whitespace is not exported, so the first word opens the entity.
        words = [token.i for token in entity if not token.is_space]
        for token in words:
            tags[token] = f"{'B' if token == words[0] else 'I'}-{_tag(entity.label_)}"
    return tags


def _with_entity(misc: str, tag: str) -> str:
    if not tag:
        return misc
    return f"NE={tag}" if misc == "_" else f"NE={tag}|{misc}"


def _is_invisible(text: str) -> bool:
    return all(letter.isspace() or unicodedata.category(letter) == "Cf" for letter in text)


def require_confidence(
    doc: Doc, table: NDArray[np.uint64] | None = None
) -> tuple[NDArray[np.float32], NDArray[np.float32]] | None:
    """Head and arc confidences, each [len(doc)]. Only a Doc without words may have none.

    `table` [len(doc), len(ATTRIBUTES)] saves reading the Doc again.
    """
    if table is None:
        table = doc.to_array(_COLUMNS)
    stored = arc_confidences(doc, table[:, _ORTH], table[:, _HEAD], table[:, _DEP])
    if stored is not None:
        return stored
    if not _is_invisible(doc.text):
        raise DistparseError(
            "This pipeline gives no confidences. They come from fog_parser and mbr_ensemble."
        )
    return None


def doc_to_sentences(doc: Doc, *, confidence: bool = False) -> list[Sentence]:
    """The Doc's sentences, in NFC, each with a `# text` comment and at most one root.

    Whitespace tokens are left out, and their dependents move up the tree. A word without a
    label gets the head "_". `confidence` writes `ArcConf` and `HeadConf` in MISC.
    """
    return [sentence for sentence, _ in Exporter(doc.vocab)(doc, confidence=confidence)]
