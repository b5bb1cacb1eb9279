"""A head that learns a new label with an encoder of its own, and so leaves the parser alone.

A word's summary keeps only what the trained classes need. No layer over it can tell animals from
other nouns, so the encoder has to learn too.
"""

import secrets
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from spacy.training import Example
from thinc.api import Optimizer

from ..backbone.backbone import Backbone
from ..backbone.learning import learn
from ..training.anchor import Anchor
from ..training.targets import Annotated
from .classifier import ClassifierHead
from .trees import predict_trees, write_parse

_PULL = 4.0  # on all but the word embeddings, which have the most to learn


class OwnEncoderHead(ClassifierHead):
    """It copies a fast backbone once it has a new class that the parser does not learn with it."""

    _has_new_classes = False
    _tree_source: Backbone | None = None  # not the copy, whose engine each update would rebuild

    def add_classes(self, description: dict[str, Any]) -> bool:
        was_trained, is_larger = bool(self.classes), super().add_classes(description)
        self._has_new_classes |= was_trained and is_larger
        return is_larger

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        if self._loss is None and any(map(len, examples)):
            if not self.has_own_encoder and self._needs_encoder(examples):
                self._copy_encoder()
            if self.has_own_encoder:
                learn(self.checked_backbone(), self._with_trees(examples), [self], drop)
        return super().update(examples, drop=drop, sgd=sgd, losses=losses)

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        if self.has_own_encoder:
            self.backbone.shim.progress = self.shim.progress
            self.backbone.model.finish_update(sgd)

    def _needs_encoder(self, examples: list[Example]) -> bool:
        """A transformer's summaries hold more, and running it twice would cost too much."""
        backbone = self.checked_backbone()
        if (
            backbone.description.architecture["encoder"]["kind"] != "bilstm"
            or backbone.model.layers
        ):
            return False
        self.targets(Annotated.read(examples))  # It adds the classes that are new.
        has_trees = any(example.reference.has_annotation("DEP") for example in examples)
        is_parser_frozen = self in self.shared.learners  # It has not taken the last request.
        return self._has_new_classes and (is_parser_frozen or not has_trees)

    def _copy_encoder(self) -> None:
        start = self.checked_backbone()
        own = Backbone(self.vocab)
        own.restore(start.contents(), start.name)
        own.shim.move(start.shim.device)
        identity = own.network.description.identity = secrets.token_hex(8)
        anchor = own.shim.anchor = Anchor(deepcopy(own.network), _PULL)
        anchor.weights["embedding.table"] = anchor.weights["embedding.table"][:0].clone()
        self.description.update(parser=identity, own_encoder=identity)
        self._own, self._tree_source = own, start

    def _with_trees(self, examples: list[Example]) -> list[Example]:
        """Predicted where there are none, so that the copy reads sentences as it does in use."""
        source = self._tree_source = self._tree_source or self.backbone.snapshot()
        references = [example.reference.copy() for example in examples]
        if bare := [doc for doc in references if not doc.has_annotation("DEP")]:
            write_parse(source, bare, predict_trees(source, bare))
        return [Example(e.predicted, doc) for e, doc in zip(examples, references, strict=True)]
