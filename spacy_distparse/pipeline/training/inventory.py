"""What a corpus holds: its words, tags and labels, and the decoder that suits its trees."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from spacy.attrs import DEP, POS, TAG
from spacy.training import Example
from spacy.util import minibatch

from ...model.inputs import Batch
from ...model.spelling import vocabulary_key
from ...parsing.seen import sentence_hashes
from ...trees.decoders import CHU_LIU_EDMONDS, EISNER
from ...trees.structure import nonprojective_arcs
from .corpus import TREEBANK, distinct
from .targets import Annotated

# Below this share of crossing arcs, forbidding them all fixes more errors than it causes.
NONPROJECTIVE_SHARE = 0.01
# Fewer arcs measure that share too poorly to overrule a trained model.
ARCS_TO_CHOOSE_A_DECODER = 10_000


@dataclass
class Inventory:
    """Counts over a corpus."""

    words: Counter[str] = field(default_factory=Counter)
    tags: Counter[str] = field(default_factory=Counter)
    upos: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    treebanks: set[str] = field(default_factory=set)
    hashes: list[np.ndarray] = field(default_factory=list)
    arcs: int = 0
    crossing_arcs: int = 0

    @classmethod
    def count(cls, examples: Iterable[Example]) -> "Inventory":
        found = cls()
        for group in minibatch(distinct(examples), 1000):
            annotated = Annotated.read(group)
            words, columns = annotated.packed.words, annotated.reference.columns
            assert words.tags is not None
            gold_tags = annotated.reference.columns[TAG]
            for counter, ids in (
                (found.words, words.ids),
                (found.tags, np.where(words.tags > 0, words.tags, gold_tags)),
                (found.upos, columns[POS]),
                (found.labels, columns[DEP][annotated.heads > 0]),
            ):
                for key, count in Counter(ids[ids > 0].tolist()).items():
                    counter[words.strings[key]] += count
            found.treebanks.update(
                filter(None, (e.reference.user_data.get(TREEBANK) for e in group))
            )
            found.hashes.append(sentence_hashes(words, annotated.sentences))
            found.arcs += int((annotated.heads >= 0).sum())
            found.crossing_arcs += count_crossing_arcs(annotated.heads, annotated.sentences)
        return found

    def vocabulary(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for word, count in self.words.items():
            counts[vocabulary_key(word)] += count
        return counts

    @property
    def decoder(self) -> str:
        crossing = self.crossing_arcs > NONPROJECTIVE_SHARE * self.arcs
        return (CHU_LIU_EDMONDS if crossing else EISNER).name


def count_crossing_arcs(heads: np.ndarray, sentences: Batch) -> int:
    """The non-projective arcs among `heads` [n], which `sentences` cover in order."""
    owners = np.repeat(np.arange(len(sentences)), sentences.lengths)
    words = np.arange(len(heads))
    parents = np.where(heads > 0, sentences.starts[owners] + heads - 1, -1)
    left, right = np.minimum(words, parents), np.maximum(words, parents)
    # An arc is projective if each word under it has its head under it too. Nearly all are.
    spans = np.where(heads > 0, right - left - 1, 0).clip(0)
    arcs = np.repeat(words, spans)
    under = parents[left[arcs] + 1 + np.arange(len(arcs)) - (spans.cumsum() - spans)[arcs]]
    doubtful = np.unique(owners[arcs[(under < left[arcs]) | (under > right[arcs])]])
    ranges = zip(sentences.starts[doubtful], sentences.lengths[doubtful], strict=True)
    return sum(int(nonprojective_arcs(heads[at : at + size]).sum()) for at, size in ranges)
