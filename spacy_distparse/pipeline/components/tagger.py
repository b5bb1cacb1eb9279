"""`fog_tagger`: XPOS."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.attrs import MORPH, ORTH, POS, TAG
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.pipeline.morphologizer import morphologizer_score
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...pickles import stable_name
from ..backbone.backbone import Backbone
from ..doc_io.arrays.references import classes_of
from ..doc_io.structs.token_columns import read_columns
from ..training.targets import Annotated
from .morphologizer import Morphologizer  # noqa: F401 (Pickles of version 0.1 look for it here.)
from .word_columns import WordColumn

_JOINT = [TAG, POS, MORPH]
_WHITESPACE = "_SP\tSPACE\t_"  # as spaCy's own pipelines tag it


@stable_name
class Tagger(WordColumn):
    """A `joint` tagger's class is a tag, a UPOS and features, with tabs between them."""

    attribute, factory, score_name = TAG, "fog_tagger", "tag"
    joint = False  # how it is initialised. A trained one follows its description.

    def __init__(self, vocab: Vocab, shared: Backbone, name: str, joint: bool = False) -> None:
        super().__init__(vocab, shared, name)
        self.joint = joint

    @property
    def _is_joint(self) -> bool:
        return self.description.get("joint", False)

    def class_labels(self) -> tuple[str, ...]:
        classes = [*self.classes, _WHITESPACE] if self._is_joint else self.classes
        return tuple(dict.fromkeys(name.partition("\t")[0] for name in classes))

    def class_ids(self, vocab: Vocab) -> list:
        if not self._is_joint:
            return super().class_ids(vocab)
        parts = (name.split("\t") for name in [*self.classes, _WHITESPACE])
        add_tag, add_features = vocab.strings.add, vocab.morphology.add
        return [(add_tag(t, False), POS_IDS[upos], add_features(f)) for t, upos, f in parts]

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        if not (old.get("joint", False) if old["classes"] else self.joint):
            return super().describe(groups, old)
        found: set[str] = set()
        for group in groups:
            rows = zip(*(group.reference.columns[key].tolist() for key in _JOINT), strict=True)
            strings = group.packed.words.strings
            found.update(
                f"{strings[tag]}\t{strings[upos]}\t{strings[features] or '_'}"
                for tag, upos, features in set(rows)
                if tag
            )
        return old | {"joint": True, "classes": old["classes"] + sorted(found - {*old["classes"]})}

    def gold_classes(self, annotated: Annotated) -> np.ndarray:
        if not self._is_joint:
            return super().gold_classes(annotated)
        tags, upos, features = (annotated.reference.columns[key] for key in _JOINT)
        features = np.where(features, features, np.uint64(self.vocab.morphology.add("_")))
        known = self.ids_of_classes(self.vocab)[:-1].T
        return classes_of(_key(tags, upos, features), _key(*known).tolist())

    def predict(self, docs: Sequence[Doc]) -> np.ndarray | None:
        """A joint tagger gives uint64 [3, rows]."""
        if not self.classes or not self._is_joint:
            return super().predict(docs)
        encoding, rows = self.encode_rows(docs, read_columns(docs, [ORTH])[0])
        given, classes = rows.read(_JOINT), np.full(len(rows), -1)
        if encoding:
            classes[encoding.rows] = self.layer.best(encoding.parse.summaries)
        return np.where(given, given, self.ids_of_classes(docs[0].vocab)[classes].T)

    def set_annotations(self, docs: Sequence[Doc], values: np.ndarray | None) -> None:
        if values is not None and values.ndim == 2:
            self.write_rows(docs, _JOINT, values)
        else:
            super().set_annotations(docs, values)

    def default_scores(self, examples: list[Example]) -> dict[str, Any]:
        joint = morphologizer_score(examples) if self._is_joint else {}
        return super().default_scores(examples) | joint


def _key(tags: np.ndarray, upos: np.ndarray, features: np.ndarray) -> np.ndarray:
    return tags + 0x9E3779B97F4A7C15 * upos + 3 * features
