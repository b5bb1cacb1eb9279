"""`fog_ner`: named entities, as the best well-formed sequence of per-word tags."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, IDX, ORTH
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ...model.inputs import UNKNOWN
from ...pickles import stable_name
from ...runtime.decoding.spans import best_spans, span_rows
from ..backbone.encoding import Encoding
from ..doc_io.arrays.references import classes_of
from ..doc_io.extensions.entity_confidence import store_entities
from ..doc_io.structs.token_columns import read_columns, write_columns
from ..heads.own_encoder import OwnEncoderHead
from ..training.entity_calibration import (
    SpanCalibration,
    Verdict,
    fit_span_calibration,
    judge_entities,
)
from ..training.targets import Annotated
from .word_columns import WordColumn

_INSIDE, _OUTSIDE, _BEGINS = 1, 2, 3  # spaCy's values of ENT_IOB. 0 is unknown.
_PLACES = "BILU"
_COLUMNS = [ENT_IOB, ENT_TYPE, IDX, ORTH]
_DOCS_AT_ONCE = 100

Scaling = tuple[float, float, np.ndarray | None]  # the last arguments of `best_spans`
_NO_CONFIDENCE: Scaling = 1.0, 1.0, None


class Prediction(NamedTuple):
    entities: np.ndarray  # uint64 [2, tokens]: ENT_IOB and ENT_TYPE
    rows: np.ndarray  # These two are for `store_entities`.
    bounds: list[int]


def _classes(labels: Iterable[str]) -> list[str]:
    return [f"{place}-{label}" for label in labels for place in _PLACES]


@stable_name
class EntityRecognizer(OwnEncoderHead, WordColumn):
    """Its classes are "O", then B, I, L and U for each label. Entities that are set stay."""

    attribute, factory, score_name = ENT_TYPE, "fog_ner", "ents"
    loss_weight = 1.0

    def class_labels(self) -> tuple[str, ...]:
        return tuple(name[2:] for name in self.classes[1 :: len(_PLACES)])

    def class_ids(self, vocab: Vocab) -> list[int]:
        """For each label, and then 0."""
        return [*(vocab.strings.add(n, allow_transient=False) for n in self.class_labels()), 0]

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        labels = super().describe(groups, {"classes": []})["classes"]
        new = [name for name in _classes(labels) if name not in old["classes"]]
        return old | {"classes": (old["classes"] or ["O"] * bool(new)) + new}

    def add_label(self, label: str) -> int:
        """Before it is initialised there is nothing to do: labels are read from the examples."""
        if not self.has_weights or label in self.labels:
            return 0
        classes = (self.classes or ["O"]) + _classes([label])
        return int(self.add_classes(self.description | {"classes": classes}))

    def gold_classes(self, annotated: Annotated) -> np.ndarray:
        states, kinds = (annotated.reference.columns[key] for key in (ENT_IOB, ENT_TYPE))
        following = np.append(states[1:], np.uint64(_OUTSIDE))
        following[annotated.packed.word_offsets[1:] - 1] = _OUTSIDE
        goes_on, begins = following == _INSIDE, states == _BEGINS
        places = np.where(goes_on, np.where(begins, 0, 1), np.where(begins, 3, 2))
        labels = classes_of(kinds, self.class_ids(self.vocab)[:-1])
        is_known = (labels != UNKNOWN) & (following != 0)
        classes = np.where(is_known, 1 + len(_PLACES) * labels + places, UNKNOWN)
        return np.where((states == _OUTSIDE) & bool(self.classes), 0, classes)

    @property
    def calibration(self) -> SpanCalibration:
        return SpanCalibration(**self.description.get("calibration", {}))

    def _scaling(self) -> Scaling:
        return self.shim.derived("scaling", lambda: self.calibration.for_labels(self.labels))

    def check_weights(self) -> None:
        super().check_weights()
        temperature, slope, offsets = self.calibration.for_labels(self.labels)
        if not (np.isfinite(np.append(offsets, slope)).all() and 0 < temperature < np.inf):
            raise ValueError("its calibration is not usable")

    def predict(self, docs: Sequence[Doc]) -> Prediction | None:  # type: ignore[override]
        if not self.classes:
            return None
        columns = read_columns(docs, _COLUMNS)
        encoding = self.encode(docs, columns[-1])
        scaling = self._scaling() if self.backbone.options.confidence else _NO_CONFIDENCE
        shares = self._find(docs[0].vocab, encoding, columns[:2], scaling)
        ends = np.fromiter(accumulate(map(len, docs)), np.int64, len(docs))
        return Prediction(columns[:2], *span_rows(columns, shares, ends))

    def _find(
        self, vocab: Vocab, encoding: Encoding | None, entities: np.ndarray, scaling: Scaling
    ) -> np.ndarray:
        """`best_spans`, which adds to `entities`."""
        if encoding is None:
            entities[0, entities[0] == 0] = _OUTSIDE
            return np.zeros(entities.shape[1])
        parse, ids = encoding.parse, self.ids_of_classes(vocab)
        starts = parse.starts.view(np.uint8)
        return best_spans(
            self.layer, parse.summaries, starts, encoding.tokens, ids, entities, *scaling
        )

    def set_annotations(self, docs: Sequence[Doc], prediction: Prediction | None) -> None:  # type: ignore[override]
        if prediction is not None:
            store_entities(docs, prediction.rows, prediction.bounds)
            write_columns(docs, [ENT_IOB, ENT_TYPE], prediction.entities)

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Fit `entity_confidence` to examples that it was not trained on.

        Their predicted Docs are not changed, and any entities in those are ignored. If the
        references judge none of its entities, the calibration stays as it is.
        """
        annotated = (e for e in examples if self.classes and e.reference.has_annotation("ENT_IOB"))
        groups: list[tuple[Encoding | None, int, list[int]]] = []
        judged: list[Verdict] = []
        for group in minibatch(annotated, _DOCS_AT_ONCE):
            docs = [example.predicted for example in group]
            orths = read_columns(docs, [ORTH])[0]
            encoding, entities = self.encode(docs, orths), np.zeros((2, len(orths)), np.uint64)
            self._find(self.vocab, encoding, entities, _NO_CONFIDENCE)
            judged += (own := list(judge_entities(group, entities)))
            groups.append((encoding, len(orths), [verdict.token for verdict in own]))

        def marginals(temperature: float) -> np.ndarray:
            scaling = SpanCalibration(temperature).for_labels(self.labels)
            parts = [
                self._find(self.vocab, encoding, np.zeros((2, size), np.uint64), scaling)[tokens]
                for encoding, size, tokens in groups
            ]
            return np.concatenate(parts)

        if judged:
            labels = [self.vocab.strings[verdict.label] for verdict in judged]
            fitted = fit_span_calibration(marginals, labels, [v.is_right for v in judged])
            self.description["calibration"] = fitted._asdict()
            self.shim.weights_changed()

    def default_scores(self, examples: list[Example]) -> dict[str, Any]:
        return get_ner_prf(examples)
