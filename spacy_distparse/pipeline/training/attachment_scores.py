"""A parser's scores, counted as the users of its labels count them."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, IS_SPACE
from spacy.pipeline.dep_parser import parser_score
from spacy.scorer import Scorer
from spacy.training import Example
from spacy.util import registry

from ...pickles import stable_name
from ..doc_io.arrays.packing import pack_docs
from ..doc_io.arrays.references import read_reference
from ..doc_io.uncut.rows import WordRows


def _f1(right: float, found: float, wanted: float) -> float | None:
    return float(2 * right / (found + wanted)) if wanted else None


def _prf(right: float, found: float, wanted: float) -> dict[str, float]:
    shares = right / max(found, 1), right / max(wanted, 1), 2 * right / max(found + wanted, 1)
    return dict(zip("prf", map(float, shares), strict=True))


@stable_name
def attachment_scores(
    examples: Iterable[Example], labels: Collection[str] = (), **_: Any
) -> dict[str, Any]:
    """UAS and LAS, sentence F1, and spaCy's pos_acc.

    A parser with spaCy's English `labels` is scored by spaCy, which leaves out punctuation. Any
    other is scored as in the CoNLL 2018 shared task, with punctuation and without subtypes.
    """
    examples = list(examples)
    scores = parser_score(examples) if "pobj" in labels else _official_scores(examples)
    return scores | Scorer.score_token_attr(examples, "pos")


def _official_scores(examples: list[Example]) -> dict[str, Any]:
    examples = [example for example in examples if len(example)]
    if not examples:
        return dict.fromkeys(("dep_uas", "dep_las", "dep_las_per_type", "sents_f"))
    packed = pack_docs([example.predicted for example in examples])
    gold = read_reference(examples, packed)
    found = read_reference([Example(e.predicted, e.predicted) for e in examples], packed)
    strings = packed.words.strings
    relations = [
        np.array([strings[key].partition(":")[0].lower() for key in side.columns[DEP].tolist()])
        for side in (gold, found)
    ]
    known = gold.heads >= 0
    judged = (known | ~gold.matched).sum()
    attached = known & (gold.heads == found.heads)
    references = WordRows([example.reference for example in examples])
    labels, offsets, is_space = references.read([DEP, HEAD, IS_SPACE])
    arcs = (((labels | offsets) != 0) & (is_space == 0)).sum()
    sentences = [
        {*zip(firsts, [*firsts[1:], None], strict=False)}
        for firsts in (np.flatnonzero(side.starts > 0).tolist() for side in (gold, found))
    ]
    right = attached & (relations[0] == relations[1])
    counted = relations[0][right], relations[1][known | ~gold.matched], relations[0][known]
    return {
        "dep_uas": _f1(attached.sum(), judged, arcs),
        "dep_las": _f1(right.sum(), judged, arcs),
        "dep_las_per_type": {
            name: _prf(*((side == name).sum() for side in counted))
            for name in np.unique(np.concatenate(counted)).tolist()
            if name
        },
        "sents_f": _f1(len(sentences[0] & sentences[1]), len(sentences[1]), len(sentences[0])),
    }


@registry.scorers("distparse.AttachmentScorer.v1")
def create_scorer() -> Any:
    return attachment_scores
