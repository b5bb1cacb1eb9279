"""`fog_morphologizer`: FEATS."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.attrs import MORPH
from spacy.pipeline.morphologizer import morphologizer_score
from spacy.training import Example
from spacy.vocab import Vocab

from ...model.saved import SavedModel
from ...model.weights import Weights
from ...pickles import stable_name
from ...runtime.network import classifier
from ...words.feature_values import FeatureValues, values_of
from ..backbone.backbone import Backbone
from ..training.targets import Annotated
from .word_columns import WordColumn


@stable_name
class Morphologizer(WordColumn):
    """Its classes are the bundles of features that it may write.

    If it learns `by_feature`, its layer has a row for each of the description's `values`, and a
    bundle's score is the sum of its values'. So a rare bundle learns from all that share a value.
    """

    attribute, factory, score_name = MORPH, "fog_morphologizer", "morph"
    by_feature = False  # how it is initialised. A trained one follows its description.
    _values: tuple[dict[str, Any], FeatureValues] | None = None

    def __init__(self, vocab: Vocab, shared: Backbone, name: str, by_feature: bool = False) -> None:
        super().__init__(vocab, shared, name)
        self.by_feature = by_feature

    @property
    def feature_values(self) -> FeatureValues | None:
        description = self.description
        if "values" not in description:
            return None
        if self._values is None or self._values[0] is not description:
            self._values = description, FeatureValues(description["values"], self.classes)
        return self._values[1]

    def __reduce__(self) -> Any:
        self._values = None
        return super().__reduce__()

    @property
    def layer(self) -> Any:
        if (values := self.feature_values) is None:
            return super().layer

        def of_bundles() -> Any:
            weights = {name: values.summed(rows) for name, rows in self.shim.saved.weights.items()}
            return classifier(SavedModel(None, Weights(weights)))

        return self.shim.derived("layer", of_bundles)

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        new = super().describe(groups, old)
        if not ("values" in old if old["classes"] else self.by_feature):
            return new
        known = old.get("values", [])
        added = values_of(new["classes"][len(old["classes"]) :]) - set(known)
        return new | {"values": known + sorted(added)}

    def add_classes(self, description: dict[str, Any]) -> bool:
        if "values" not in description or description["classes"] == self.classes:
            return super().add_classes(description)
        network = self.network
        from ...networks.classifier import grow

        network.description = description
        grow(network, len(description["values"]))
        self.shim.network = network
        return True

    def class_loss(self, scores: Any, classes: np.ndarray) -> Any:
        if (values := self.feature_values) is None:
            return super().class_loss(scores, classes)
        from ..training.objective import feature_loss

        return feature_loss(scores, classes, values.rows, values.features)

    def class_ids(self, vocab: Vocab) -> list[int]:
        return [vocab.morphology.add(name) for name in self.classes]

    def default_scores(self, examples: list[Example]) -> dict[str, Any]:
        scores = morphologizer_score(examples)
        return {name: score for name, score in scores.items() if name.startswith("morph")}
