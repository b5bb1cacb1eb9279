"""`fog_morphologizer`: FEATS."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from spacy.attrs import MORPH, POS
from spacy.pipeline.morphologizer import morphologizer_score
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...model.saved import SavedModel
from ...model.weights import Weights
from ...parsing.ud_rules import external_tag
from ...pickles import stable_name
from ...runtime.network import classifier
from ...words.feature_values import FeatureValues, parsed, values_of, written
from ...words.readings.choice import Choices, Readings, with_combinations
from ...words.readings.clauses import Clause, clause_clues
from ...words.readings.rivals import OTHER_FEATS
from ..backbone.backbone import Backbone
from ..backbone.encoding import Encoding
from ..training.feature_targets import feature_loss, feature_targets
from ..training.targets import Annotated
from .word_columns import WordColumn


@stable_name
class Morphologizer(WordColumn):
    """Its classes are the bundles of features that it may write.

    If it learns `by_feature`, its layer has a row for each of the description's `values`, and a
    bundle's score is the sum of its values'. So a rare bundle learns from all that share a value.
    If its description has `tags`, a word's UPOS and form narrow the choice: see `Readings`.
    """

    attribute, factory, score_name = MORPH, "fog_morphologizer", "morph"
    by_feature = False  # how it is initialised. A trained one follows its description.
    adds_combinations = True  # to its table, from the examples that it learns from
    notes_rivals = False  # in `doc.user_data[OTHER_FEATS]`, for `distparse label`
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
        if "values" not in self.description:
            return super().layer
        return self.shim.derived("layer", lambda: self._layer_maker()(slice(None)))

    def _layer_maker(self) -> Callable[[Any], Any]:
        """It makes a layer that scores some of the bundles."""

        def of_bundles() -> dict[str, np.ndarray]:
            saved, values = self.shim.saved, self.feature_values
            assert saved is not None  # It has a description.
            return {name: values.summed(w) if values else w for name, w in saved.weights.items()}

        weights = self.shim.derived("bundles", of_bundles)
        return lambda classes: classifier(
            SavedModel(None, Weights({name: rows[classes] for name, rows in weights.items()}))
        )

    @property
    def reads(self) -> tuple[int, ...]:  # type: ignore[override]
        return (POS,) if "tags" in self.description else ()

    @property
    def readings(self) -> Readings:
        return self.shim.derived(
            "readings", lambda: Readings(self.description, self._layer_maker(), self.vocab.lang)
        )

    def check_weights(self) -> None:
        super().check_weights()
        if "tags" in self.description:
            self.readings  # noqa: B018 (raises if the table is damaged)

    def values(
        self, docs: Sequence[Doc], summaries: np.ndarray, tokens: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        if "tags" not in self.description:
            return super().values(docs, summaries, tokens, columns)
        encoding, vocab = self.backbone.last.encoding, docs[0].vocab
        assert encoding is not None  # The summaries come from it.
        readings, upos, strings = self.readings, columns[0].take(tokens), vocab.strings
        clauses = {} if readings.is_distilled else self._clauses(encoding, upos, strings)
        choices = readings.choose(
            summaries, upos, encoding.word_ids, strings, clauses, with_rivals=self.notes_rivals
        )
        if choices.rivals:
            _note_rivals(docs, encoding.tokens, choices.rivals)
        ids = self.ids_of_classes(vocab).take(choices.classes)
        choices.mended.update(self._external_tags(choices, encoding, upos, strings))
        for word, bundle in choices.mended.items():
            ids[word] = vocab.morphology.add(bundle)
        return ids

    def _label_names(self) -> list[str]:
        """By class. The last is for `NO_LABEL`."""
        return [*self.backbone.description.vocabulary.labels, "dep"]

    def _clauses(self, encoding: Encoding, upos: np.ndarray, strings: Any) -> dict[int, Clause]:
        forms, tags = ([strings[key] for key in own.tolist()] for own in (encoding.word_ids, upos))
        names, parse = self._label_names(), encoding.parse
        labels = [names[label] for label in parse.labels.tolist()]
        return clause_clues(forms, tags, parse.heads.tolist(), labels)

    def _external_tags(
        self, choices: Choices, encoding: Encoding, upos: np.ndarray, strings: Any
    ) -> Iterator[tuple[int, str]]:
        """The words whose `ExtPos` does not fit the tree, each with a bundle that does."""
        names, parse, bundles = self._label_names(), encoding.parse, self.classes
        fixed = set(parse.heads[_is_fixed(*names).take(parse.labels)].tolist())
        (marked,) = self.readings.has_external_tag.take(choices.classes).nonzero()
        for word in fixed.union(marked.tolist()):
            bundle = choices.mended.get(word) or bundles[choices.classes.item(word)]
            label, tag = names[parse.labels.item(word)], strings[upos.item(word)]
            old = parsed(bundle).get("ExtPos")
            if (new := _external_tag(label, tag, old, is_fixed=word in fixed)) != old:
                is_permitted = new in self.description["external_tags"].get(tag, ())
                pairs = [pair for pair in parsed(bundle).items() if pair[0] != "ExtPos"]
                yield word, written(pairs + ([("ExtPos", new)] if new and is_permitted else []))

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        pairs: set[tuple[str, str]] = set()

        def noted(group: Annotated) -> Annotated:
            columns, strings = group.reference.columns, group.packed.words.strings
            keys = set(zip(columns[POS].tolist(), columns[MORPH].tolist(), strict=True))
            pairs.update((strings[tag], strings[bundle]) for tag, bundle in keys if tag and bundle)
            return group

        adds_combinations = self.adds_combinations and "tags" in old
        new = super().describe(map(noted, groups) if adds_combinations else groups, old)
        if adds_combinations:
            new = with_combinations(new, pairs)
        if not ("values" in old if old["classes"] else self.by_feature):
            return new
        known = old.get("values", [])
        added = values_of(new["classes"][len(old["classes"]) :]) - set(known)
        return new | {"values": known + sorted(added)}

    def add_classes(self, description: dict[str, Any]) -> bool:
        if "values" not in description or description == self.description:
            return super().add_classes(description)
        network = self.network
        from ...networks.classifier import grow

        network.description = description
        grow(network, len(description["values"]))
        self.shim.network = network
        return True

    def targets(self, annotated: Annotated) -> np.ndarray:
        classes = super().targets(annotated)
        if "values" not in self.description:
            return classes
        return feature_targets(annotated, classes, self.description["values"])

    def class_loss(self, scores: Any, classes: np.ndarray) -> Any:
        if (values := self.feature_values) is None:
            return super().class_loss(scores, classes)
        return feature_loss(scores, classes, values)

    def class_ids(self, vocab: Vocab) -> list[int]:
        return [vocab.morphology.add(name) for name in self.classes]

    def default_scores(self, examples: list[Example]) -> dict[str, Any]:
        scores = morphologizer_score(examples)
        return {name: score for name, score in scores.items() if name.startswith("morph")}


_external_tag = lru_cache(4096)(external_tag)


@lru_cache(16)
def _is_fixed(*labels: str) -> np.ndarray:
    return np.array([label.startswith("fixed") for label in labels])


def _note_rivals(docs: Sequence[Doc], tokens: np.ndarray, rivals: dict[int, str]) -> None:
    """`tokens` [words] are the words' places in the Docs end to end."""
    firsts = np.cumsum([0, *map(len, docs)])
    for word, text in rivals.items():
        if text:
            number = firsts.searchsorted(tokens[word], "right") - 1
            noted = docs[number].user_data.setdefault(OTHER_FEATS, [])
            noted.append((int(tokens[word] - firsts[number]), text))
