"""`fog_lemmatizer`: a lexicon for known words, and a choice among rules for the rest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from spacy.attrs import DEP, LEMMA, MORPH, ORTH, POS
from spacy.language import Language
from spacy.parts_of_speech import SPACE, VERB
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...model.inputs import UNKNOWN
from ...model.saved import SavedModel
from ...model.weights import Weights
from ...pickles import stable_name
from ...words.lemma_lists import Row, WordList
from ...words.lemmatization.learning import learn_lemmas
from ...words.lemmatization.lemmatizer import PARTICLE, Lemmas
from ...words.lemmatization.rows import misspelt
from ..backbone.backbone import Backbone
from ..training.corpus import Reader
from ..training.targets import Annotated
from .word_columns import WordColumn


@stable_name
class Lemmatizer(WordColumn):
    """Takes a word's lemma from the lexicon if it can, else from the best rule that fits.

    One that has no layer chooses by tag and features alone. It fits any backbone, and updates
    leave it as it is.
    """

    attribute, factory, score_name = LEMMA, "fog_lemmatizer", "lemma"
    reads = ORTH, POS, MORPH
    grows_in_updates = False  # A rule needs several examples.
    min_rule_count = 3
    _memory: Lemmas | None = None
    _word_list: WordList | None = None

    @property
    def mode(self) -> str:
        """In the terms of spaCy's lemmatizer: it applies rules, by each word's UPOS."""
        return "rule"

    @property
    def memory(self) -> Lemmas:
        memory = self._memory
        if memory is None or memory.description is not self.shim.description:
            memory = self._memory = Lemmas(self.description)
        return memory

    @property
    def has_layer(self) -> bool:
        return not self.has_weights or self.shim.description["width"] != 0

    def fits(self, backbone: Backbone) -> bool:
        return super().fits(backbone) if self.has_layer else backbone.shim.description is not None

    def contents(self) -> list[bytes]:
        # A saved head finds its backbone by this name if the parser is excluded.
        if not self.has_layer and self.backbone.has_weights:
            self.description["parser"] = self.backbone.description.identity
        return super().contents()

    def new_layer(self, description: dict[str, Any], *, keep_rows: bool) -> None:
        if description["width"]:
            super().new_layer(description, keep_rows=keep_rows and self.has_layer)
        else:
            self.shim.saved = SavedModel(description, Weights({}))

    def update(self, examples: Iterable[Example], **options: Any) -> dict[str, float]:
        if self.has_layer:
            return super().update(examples, **options)
        return self.finish_step(0.0, None, options.get("losses"))

    def relearn(self, taught: list[Example]) -> float:
        return super().relearn(taught) if self.has_layer else 0.0

    def __reduce__(self) -> Any:
        self._memory = None
        return super().__reduce__()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
        corpus: Reader | None = None,
        word_list: WordList | None = None,
    ) -> None:
        """As for any head. The rules' results are checked against `word_list`."""
        self._word_list = word_list
        try:
            super().initialize(get_examples, nlp=nlp, start_from=start_from, corpus=corpus)
        finally:
            self._word_list = None

    def class_ids(self, vocab: Vocab) -> list:
        return []  # Its classes are rules, which are not written.

    def check_weights(self) -> None:
        if self.has_layer:
            super().check_weights()
        if self.classes:
            self.memory.check()

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        counts: Counter[Row] = Counter()
        for group in groups:
            counts.update(_rows(group))
        old = {key: value for key, value in old.items() if key != "width"}  # It will have a layer.
        return learn_lemmas(counts, self._word_list, old, min_rule_count=self.min_rule_count)

    def gold_classes(self, annotated: Annotated) -> np.ndarray:
        words, memory = annotated.packed.words, self.memory
        pairs = list(zip(words.ids.tolist(), _taught(annotated).tolist(), strict=True))
        classes = {
            (word, lemma): memory.target(words.strings[word], words.strings[lemma])
            for word, lemma in set(pairs)
            if lemma
        }
        return np.array([UNKNOWN if (found := classes.get(p)) is None else found for p in pairs])

    def for_whitespace(self, orths: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Where a tagger has marked it as SPACE, as spaCy's do, it is its own lemma."""
        return orths * (columns[1] == int(SPACE))

    def values(
        self, docs: Sequence[Doc], summaries: np.ndarray, tokens: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        encoding = self.backbone.last.encoding  # from which the summaries come
        assert encoding is not None
        vocab, upos = docs[0].vocab, columns[1].take(tokens)
        lemmas = self.memory.lemma_ids(
            encoding.word_ids,
            upos,
            columns[2].take(tokens),
            vocab.strings,
            lambda places: self.layer(summaries.take(places, 0)),
            strings_last=not vocab.in_memory_zone,
        )
        if self.description.get("particles") and PARTICLE in (labels := self.backbone.labels):
            parse, strings = encoding.parse, vocab.strings
            for word in np.flatnonzero(parse.labels == labels.index(PARTICLE)).tolist():
                verb, particle = parse.heads[word], strings[encoding.word_ids.item(word)].lower()
                if upos[verb] == int(VERB) and particle.isalpha():
                    lemmas[verb] = strings.add(particle + strings[lemmas.item(verb)])
        return lemmas


def _taught(annotated: Annotated) -> np.ndarray:
    """uint64 [words]: the reference's lemmas, and 0 where there is none to learn from."""
    strings, reference = annotated.packed.words.strings, annotated.reference

    def having(column: int, text: str) -> np.ndarray:
        values = reference.columns[column]
        marked = [key for key in set(values.tolist()) if text in strings[key]]
        return np.isin(values, np.array(marked, dtype=np.uint64))

    unfit = misspelt(having(MORPH, "Typo=Yes"), having(DEP, "goeswith"), reference.heads)
    return reference.columns[LEMMA] * ~unfit


def _rows(annotated: Annotated) -> Iterator[Row]:
    words, lemmas = annotated.packed.words, _taught(annotated)
    strings, columns = words.strings, annotated.reference.columns
    rows = np.stack([words.ids, columns[POS], columns[MORPH], lemmas], axis=1)
    for word, upos, feats, lemma in rows[lemmas > 0].tolist():
        yield strings[word], strings[upos], strings[feats].strip("_"), strings[lemma]
