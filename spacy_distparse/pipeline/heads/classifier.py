"""A head that gives each word a class, by a linear layer over the word's summary."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import Any, ClassVar

import numpy as np
from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Optimizer

from ...catalogue.pipelines import saved_component
from ...runtime.network import classifier
from ...store import check_texts
from ..backbone.learning import learn
from ..doc_io.structs.token_columns import read_columns
from ..training.anchor import Anchor
from ..training.corpus import Reader, distinct
from ..training.targets import Annotated
from .head_pipe import HeadPipe
from .trees import predict_trees, write_parse


class ClassifierHead(HeadPipe):
    """A subclass learns its classes in `describe`, reads the right ones in `gold_classes`, and
    writes its predictions in spaCy's `predict` and `set_annotations`.

    Its description holds the `classes`, the summaries' `width`, and whatever `describe` adds.
    """

    loss_weight: float = 0.4  # beside the parser's own loss
    grows_in_updates: ClassVar[bool] = True  # False if `describe` needs a whole corpus
    _loss: float | None = None  # since its last update
    unseen: Set[int] = frozenset()  # the classes that were added, until an example has them

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        """The description `old`, extended with what the corpus has."""
        raise NotImplementedError

    def gold_classes(self, annotated: Annotated) -> np.ndarray:
        """int [words]: each word's place in `classes`, or UNKNOWN."""
        raise NotImplementedError

    @property
    def classes(self) -> list[str]:
        return self.description["classes"]

    def class_labels(self) -> tuple[str, ...]:
        return tuple(self.classes)

    @property
    def labels(self) -> tuple[str, ...]:
        if self.shim.description is None and self.shared.ready:
            return self.shared.ready.labels(self.factory)
        return self.class_labels() if self.has_weights else ()

    @property
    def layer(self) -> Any:
        """On the kernels. It scores summaries [n, width], and `best` gives their classes."""
        return self.shim.derived("layer", lambda: classifier(self.shim.saved))

    def best_classes(self, docs: Sequence[Doc]) -> np.ndarray:
        """int [tokens], for the Docs end to end: each one's likeliest class. Whitespace has -1."""
        orths = read_columns(docs, [ORTH])[0]
        classes = np.full(len(orths), -1)
        if encoding := self.encode(docs, orths):
            words = encoding.main_words(docs)
            classes[encoding.tokens[words]] = self.layer.best(encoding.parse.summaries)[words]
        return classes

    def load_default_weights(self) -> None:
        if self.shim.description is None and self.shared.ready:
            folder = self.shared.ready.folder(self.factory)
            if folder.is_dir():
                self.read_folder(folder)

    def restore(self, contents: list[bytes], source: str) -> None:
        super().restore(contents, source)
        self.unseen = frozenset()

    def check_weights(self) -> None:
        layer, description = self.layer, self.description
        check_texts(description["classes"], "classes")
        shape = max(len(description["classes"]), 1), description["width"]
        if (layer.outputs, layer.inputs) != shape or not description["parser"]:
            raise ValueError("its weights do not fit its description")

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
            return self.describe(filter(None, map(_annotated, minibatch(examples, 1000))), old)

        description = describe({"classes": []})
        folder = saved_component(start_from, self.factory) if start_from else None
        if folder and (description["classes"] or self.shim.description is None):
            self.read_folder(folder)
        keeps_rows = bool(folder and description["classes"])
        if keeps_rows:
            description = describe(self.description)

        def start_layer() -> None:
            backbone = self._own if self._own and not self.shared.has_parser else self.shared
            trunk = backbone.description
            if description["classes"] or not (self.has_weights and self.fits(self.backbone)):
                about = {"width": trunk.architecture["summary_width"], "parser": trunk.identity}
                self.new_layer(description | about, keep_rows=keeps_rows)

        pipes = [pipe for _, pipe in nlp.pipeline] if nlp else []
        later = pipes[pipes.index(self) :] if self in pipes else []
        if any(getattr(pipe, "model", None) is self.shared.model for pipe in later):
            self.shared.after_initialize.append(start_layer)
        else:
            start_layer()

    def new_layer(self, description: dict[str, Any], *, keep_rows: bool) -> None:
        """With `keep_rows`, the classes that it has now come first, and keep their weights."""
        old = self.network if keep_rows else None
        self.shim.network, self.unseen = self.shim.build(description), frozenset()
        anchor = self.shared.shim.anchor
        self.shim.anchor = Anchor(old, anchor.pull) if anchor and old is not None else None
        if old is not None:
            from ..training.new_network import copy_rows

            copy_rows(old, self.network)

    def add_classes(self, description: dict[str, Any]) -> bool:
        """Take `description` if it has more classes. Until they are trained, those never win."""
        if len(description["classes"]) == len(self.classes):
            return False
        network = self.network
        from ...networks.classifier import grow

        self.unseen = {*self.unseen, *range(len(self.classes), len(description["classes"]))}
        network.description = description
        grow(network, len(description["classes"]))
        self.shim.network = network
        return True

    def targets(self, annotated: Annotated) -> np.ndarray:
        """`gold_classes`, once it has every class that the examples show."""
        if self.grows_in_updates:
            self.add_classes(self.describe([annotated], self.description))
        return self.gold_classes(annotated)

    def loss(self, summaries: Any, classes: np.ndarray) -> Any:
        from ...networks.classifier import start_near_rival

        self.shim.move(self.backbone.shim.device)
        for row in [row for row in self.unseen if row in classes]:
            start_near_rival(self.network, row, summaries, classes)
            self.unseen -= {row}
        loss = self.class_loss(self.network(summaries), classes)
        self._loss = loss.item()
        return loss

    def class_loss(self, scores: Any, classes: np.ndarray) -> Any:
        """The summed loss, from the torch layer's `scores`."""
        from ..training.objective import class_loss

        return class_loss(scores, classes)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Each update asks for a share in the backbone's next. So a frozen head never has one.

        If it had no share in the last, as behind a frozen parser, it learns alone.
        """
        self.network  # noqa: B018 (raises without weights, or without torch)
        if self._loss is None and (annotated := _annotated(list(examples))):
            self._learn_alone(annotated)
        loss, self._loss = self._loss or 0.0, None
        if self not in self.shared.learners:
            self.shared.learners.append(self)
        return self.finish_step(loss, sgd, losses)

    def relearn(self, taught: list[Example]) -> float:
        """With the trees of that time, so that the backbone reads the same sentences."""
        start, docs = self._start.backbone, [example.reference for example in taught]
        if not docs:
            return 0.0
        write_parse(start, docs, predict_trees(start, docs))
        unreported, self._loss = self._loss, None
        learn(self.checked_backbone(), taught, [self], 0.0)
        loss, self._loss = self._loss or 0.0, unreported
        return loss

    def _learn_alone(self, annotated: Annotated) -> None:
        import torch

        packed, backbone = annotated.packed, self.checked_backbone()
        if (encoding := backbone.encode(packed.docs, packed.orths)) is not None:
            # Training counts an invisible token as a word. It borrows its neighbour's summary.
            rows = encoding.rows.searchsorted(packed.rows)
            summaries = encoding.parse.summaries.take(rows, 0, mode="clip")
            inputs = torch.as_tensor(summaries, device=backbone.shim.device)
            (self.loss_weight * self.loss(inputs, self.targets(annotated)) / len(rows)).backward()


def _annotated(examples: list[Example]) -> Annotated | None:
    annotated = Annotated.read(examples) if examples else None
    return annotated if annotated and len(annotated.packed.words) else None
