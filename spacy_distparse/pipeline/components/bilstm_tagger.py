"""The `bilstm_tagger` component, which gives tags to parsers that read them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.attrs import POS, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.parts_of_speech import SPACE
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.util import minibatch, registry
from thinc.api import Model

from ...networks.transition.inputs import TaggerNetwork
from ...parsing.sentences import length_batches
from ...pickles import stable_name
from ..base.sentence_pipe import SentencePipe, punctuated_sentences
from ..doc_io.arrays.packing import PackedDocs, pack_docs
from ..training.architectures import Part, word_embedding
from ..training.corpus import distinct
from ..training.inventory import Inventory
from ..training.objective import UNKNOWN, class_loss
from ..training.targets import Annotated
from ..training.torch_model import Task, wrap_network

_WORDS_A_BATCH = 4000


class Tags(NamedTuple):
    packed: PackedDocs
    classes: np.ndarray  # int [words]


@stable_name
class BiLSTMTagger(SentencePipe):
    """Sets `token.pos` and `token.tag` where they are unset.

    If the training data has only UPOS, the tag is the UPOS too.
    """

    factory = "bilstm_tagger"

    @property
    def labels(self) -> tuple[str, ...]:
        pairs = self.network.description.vocabulary.labels if self.has_weights else ()
        return tuple(sorted({tag for _, tag in pairs}))

    def predict(self, docs: Sequence[Doc]) -> Tags:
        network, packed = self.network, pack_docs(docs)
        classes = np.zeros(len(packed.words), dtype=np.int64)

        def run(_: object) -> None:
            words = self.read_words(packed)
            inputs = network.reader(words, 0.0)
            for batch in length_batches(punctuated_sentences(packed), _WORDS_A_BATCH):
                scores = network(words, inputs, batch)
                classes[batch.positions[batch.is_word]] = scores.argmax(dim=1).numpy()

        if len(classes):
            self.model.predict(Task(list(docs), run))
        return Tags(packed, classes)

    def set_annotations(self, docs: Sequence[Doc], prediction: Tags) -> None:
        packed, classes = prediction
        strings = docs[0].vocab.strings
        ids = [
            (POS_IDS[upos], strings.add(tag, allow_transient=False))
            for upos, tag in self.network.description.vocabulary.labels
        ]
        rows = packed.layout
        table = np.empty((len(rows), 2), dtype=np.uint64)
        table[:] = np.array([SPACE, strings.add("_SP", allow_transient=False)], dtype=np.uint64)
        table[packed.rows] = np.array(ids, dtype=np.uint64)[classes]
        given = rows.read([POS, TAG])
        rows.write([POS, TAG], np.where(given, given, table.T))

    def sentence_loss(self, annotated: Annotated, dropout: float) -> torch.Tensor:
        network = self.network
        known = {tuple(pair): i for i, pair in enumerate(network.description.vocabulary.labels)}
        pairs = _tag_pairs(annotated)
        self.refuse_new({tag for _, tag in pairs if tag} - {tag for _, tag in known})
        classes = np.array([known.get(pair, UNKNOWN) for pair in pairs])
        words = self.read_words(annotated.packed)
        inputs = network.reader(words, dropout)
        losses = [
            class_loss(network(words, inputs, b, dropout), classes[b.positions[b.is_word]])
            for b in length_batches(annotated.sentences, _WORDS_A_BATCH)
        ]
        return torch.stack(losses).sum()

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Make a new network for the examples' words and tags."""
        validate_get_examples(get_examples, "BiLSTMTagger.initialize")
        examples = list(distinct(get_examples()))
        groups = (Annotated.read(group) for group in minibatch(examples, 1000))
        pairs = {pair for group in groups for pair in _tag_pairs(group) if pair[1]}
        self.start_afresh(Inventory.count(examples), [[*pair] for pair in sorted(pairs)], "tags")

    def default_scores(self, examples: list[Example]) -> dict[str, Any]:
        return Scorer.score_token_attr(examples, "tag") | Scorer.score_token_attr(examples, "pos")


def _tag_pairs(annotated: Annotated) -> list[tuple[str, str]]:
    """Each word's reference UPOS and tag, with "" for a missing one."""
    strings, columns = annotated.packed.words.strings, annotated.reference.columns
    keys = list(zip(columns[POS].tolist(), columns[TAG].tolist(), strict=True))
    names = {(upos, tag): (strings[upos], strings[tag or upos]) for upos, tag in set(keys)}
    return [names[key] for key in keys]


@registry.architectures("distparse.TaggerModel.v1")
def tagger_model(embedding: Part | None = None, width: int = 64, depth: int = 1) -> Model:
    """`depth` BiLSTM layers, `width` wide in each direction."""
    architecture = {
        "embedding": embedding or word_embedding(width=64, vector_width=48),
        "sizes": {"width": width, "depth": depth},
    }
    return wrap_network("bilstm_tagger", TaggerNetwork, architecture=architecture)
