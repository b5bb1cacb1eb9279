"""`fog_tagger` and `fog_morphologizer` (XPOS and FEATS), and the base of `fog_lemmatizer`.

Each is one linear layer over the word summaries of the `fog_parser` before it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import srsly
import torch
from spacy.attrs import IS_SPACE, MORPH, PREFIX, TAG
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ...errors import DistparseError
from ...networks.classifier import WordClassifier
from ...runtime.network import classifier
from ..doc_io.packing import hide_invisible
from ..doc_io.references import classes_of
from ..training.corpus import Reader, distinct
from ..training.inventory import copy_rows
from ..training.objective import class_loss
from ..training.targets import Annotated
from ..training.torch_model import wrap_network
from .bundle import BUNDLED, saved_component
from .torch_pipe import TorchPipe

if TYPE_CHECKING:
    from .fog_parser import FogParser

_LOSS_WEIGHT = 0.4


class _Prepared:
    """What prediction derives from the weights, kept because a short text would wait for it."""

    def __init__(self, network: WordClassifier | None = None) -> None:
        self.network = network
        self.vocab: Vocab | None = None
        self.ids: np.ndarray | None = None
        if network is not None:
            self.layer = classifier(network)

    def __reduce__(self) -> tuple:
        return _Prepared, ()


class WordColumn(TorchPipe):
    """Fills one attribute of every word that lacks it."""

    attribute: ClassVar[int]
    factory: ClassVar[str]
    score_name: ClassVar[str]
    reads: ClassVar[tuple[int, ...]] = ()  # the tokens' attributes that `values` needs

    def __init__(self, vocab: Vocab, parser: "FogParser", name: str) -> None:
        super().__init__(vocab, wrap_network("word_classifier", WordClassifier), name)
        self.parser = parser
        self._loss: float | None = None
        self._prepared = _Prepared()
        parser.readers.append(self)

    @property
    def labels(self) -> tuple[str, ...]:
        if self.shim.network is None and self.parser.runs_bundle:
            # spaCy asks for labels while it loads a pipeline, before that one's own weights.
            return tuple(srsly.read_json(BUNDLED / "meta.json")["labels"].get(self.factory, ()))
        return tuple(self.classes) if self.has_weights else ()

    @property
    def classes(self) -> list[str]:
        return self.network.description["classes"]

    def load_default_weights(self) -> None:
        if self.shim.network is None and self.parser.runs_bundle:
            self.from_disk(saved_component("bundled", self.factory) or "")

    def class_ids(self, vocab: Vocab) -> list[int]:
        """The value that each class writes."""
        return [vocab.strings.add(name, allow_transient=False) for name in self.classes]

    def gold_classes(self, annotated: Annotated) -> np.ndarray:
        return classes_of(annotated.reference.columns[self.attribute], self.class_ids(self.vocab))

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        """The description `old`, extended with what the corpus has."""
        found: set[str] = set()
        for group in groups:
            values = np.unique(group.reference.columns[self.attribute]).tolist()
            found.update(group.packed.words.strings[key] for key in values if key)
        return old | {"classes": old["classes"] + sorted(found - set(old["classes"]))}

    def values(
        self, docs: Sequence[Doc], summaries: np.ndarray, tokens: np.ndarray, columns: list
    ) -> np.ndarray:
        """uint64 [words]: the attribute of the words at `tokens`, given the `reads` columns."""
        vocab, prepared = docs[0].vocab, self.prepared()
        ids = prepared.ids if prepared.vocab is vocab else None
        if ids is None:
            ids = np.array(self.class_ids(vocab), dtype=np.uint64)
            if not vocab.in_memory_zone:  # A name that the zone's text had first dies with it.
                prepared.ids, prepared.vocab = ids, vocab
        return ids[prepared.layer.best(summaries)]

    def prepared(self) -> "_Prepared":
        if self._prepared.network is not self.network:
            self._prepared = _Prepared(self.network)
        return self._prepared

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        self._prepared = _Prepared()

    def predict(self, docs: Sequence[Doc]) -> np.ndarray | None:
        """uint64 [tokens], or None if there is nothing to write."""
        if not self.classes:
            return None
        if not self._fits_parser:
            raise DistparseError(
                f"{self.name!r} was trained with another fog_parser than {self.parser.name!r}, and "
                "cannot read this one's encoder. Take both from one pipeline, or train it again."
            )
        blocks = [doc.to_array([self.attribute, IS_SPACE, PREFIX, *self.reads]) for doc in docs]
        values, is_space, prefixes, *columns = np.concatenate(blocks).T.copy()
        hide_invisible(docs, is_space, prefixes)
        (tokens,) = (is_space == 0).nonzero()
        if not len(tokens):
            return None
        summaries = self._summaries(docs, tokens)
        predicted = np.zeros(len(values), dtype=np.uint64)
        predicted[tokens] = self.values(docs, summaries, tokens, columns)
        return np.where(values, values, predicted)

    def _summaries(self, docs: Sequence[Doc], tokens: np.ndarray) -> np.ndarray:
        """float32 [words, width] for the words at `tokens` among the Docs' tokens."""
        summaries = self.parser.summaries.recall(docs, len(tokens))
        if self is self.parser.readers[-1]:
            self.parser.summaries.forget(docs)
        if summaries is None:  # The parser is disabled, or the tokens have changed since.
            packed, parse, _ = self.parser.predict(docs)
            assert parse is not None
            # Training counts an invisible token as a word. It borrows its neighbour's summary.
            summaries = parse.summaries.take(packed.tokens.searchsorted(tokens), 0, mode="clip")
        return summaries

    def set_annotations(self, docs: Sequence[Doc], values: np.ndarray | None) -> None:
        if values is None:
            return
        first = 0
        for doc in docs:
            if len(doc):
                doc.from_array([self.attribute], values[first : first + len(doc)])
                first += len(doc)

    def shared_loss(self, annotated: Annotated, summaries: torch.Tensor) -> torch.Tensor:
        """Called by the parser in its update, so that one backward pass serves all."""
        if self.shim.network is None or not self._fits_parser:
            return summaries.new_zeros(())
        loss = class_loss(self.network(summaries), self.gold_classes(annotated))
        self._loss = loss.item()
        return _LOSS_WEIGHT * loss

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        losses = {} if losses is None else losses
        if self._loss is None and (annotated := self._annotated(examples)):
            # The parser is frozen, so this layer learns alone.
            count = len(annotated.packed.words)
            summaries = self._summaries(annotated.packed.docs, annotated.packed.tokens)
            inputs = torch.as_tensor(summaries, device=self.shim.device)
            self.network  # noqa: B018 (raises if there is none)
            (self.shared_loss(annotated, inputs) / count).backward()
        losses[self.name] = losses.get(self.name, 0.0) + (self._loss or 0.0)
        self._loss = None
        if sgd:
            self.finish_update(sgd)
        return losses

    @staticmethod
    def _annotated(examples: list[Example]) -> Annotated | None:
        annotated = Annotated.read(examples) if examples else None
        return annotated if annotated and len(annotated.packed.words) else None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
        corpus: Reader | None = None,
    ) -> None:
        """As `FogParser.initialize`. A column that the treebank lacks is left unset."""

        def describe(old: dict[str, Any]) -> dict[str, Any]:
            examples = distinct(corpus(nlp) if corpus and nlp else get_examples())
            groups = filter(None, map(self._annotated, minibatch(examples, 1000)))
            return self.describe(groups, old) | {"parser": parser.description["identity"]}

        parser = self.parser.network
        description = describe({"width": parser.summary.out_features, "classes": []})
        folder = saved_component(start_from, self.factory) if start_from else None
        if folder and (description["classes"] or self.shim.network is None):
            self.from_disk(folder)
        if description["classes"] and folder:
            start = self.network
            self.shim.network = WordClassifier(describe(start.description))
            copy_rows(start, self.network)
        elif description["classes"] or not (self.has_weights and self._fits_parser):
            self.shim.network = WordClassifier(description)

    @property
    def _fits_parser(self) -> bool:
        return self.network.description["parser"] == self.parser.network.description["identity"]

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        annotated = self._annotated(list(examples))
        accuracy = None
        if annotated and (gold := annotated.reference.columns[self.attribute]).any():
            found = np.concatenate([doc.to_array(self.attribute) for doc in annotated.packed.docs])
            accuracy = float((found[annotated.packed.tokens] == gold)[gold > 0].mean())
        return {f"{self.score_name}_acc": accuracy}


class Tagger(WordColumn):
    attribute, factory, score_name = TAG, "fog_tagger", "tag"


class Morphologizer(WordColumn):
    attribute, factory, score_name = MORPH, "fog_morphologizer", "morph"

    def class_ids(self, vocab: Vocab) -> list[int]:
        return [vocab.morphology.add(name) for name in self.classes]


def register_column(column: type[WordColumn]) -> None:
    def make(nlp: Language, name: str, parser: str) -> WordColumn:
        parsers = {key: pipe for key, pipe in nlp.components if hasattr(pipe, "readers")}
        # A parser may have been renamed, which leaves this setting behind.
        upstream = parsers.popitem()[1] if len(parsers) == 1 else parsers.get(parser)
        if upstream is None:
            raise DistparseError(
                f"{name!r} reads the encoder of a fog_parser named {parser!r}, and the pipeline "
                "has none before it. Add the parser first, or give its name as `parser`."
            )
        return column(nlp.vocab, upstream, name)

    Language.factory(
        column.factory,
        assigns=[f"token.{column.score_name}"],
        default_config={"parser": "fog_parser"},
        default_score_weights={f"{column.score_name}_acc": 0.0},
        func=make,
    )


register_column(Tagger)
register_column(Morphologizer)
