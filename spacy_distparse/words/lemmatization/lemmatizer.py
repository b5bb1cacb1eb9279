"""From a word, its UPOS and its features to its lemma.

The lexicon decides most words. For the rest, each rule that fits offers a lemma, and a log-linear
model rates the offers by spelling, features and the word list. A classifier may rate them in
context too, and then the best sum wins. All before that depends on the word type alone, and is
kept in a table.

A lemmatizer's description is JSON, with these keys (`learning.py` makes it):

    classes       the names of the rules, in the classifier's order
    width         of the classifier's input; 0 if there is no classifier
    lexicon       {"UPOS form": lemma}
    ambiguous     {"UPOS form": the lemmas that it was seen with}
    irregular     {"UPOS form": lemma}, from the word list
    known         the word list, as `KnownWords` packs it
    ratings       the model's weights; see `weights.py`
    tags          {UPOS: its classes}
    cuts          {UPOS: {letters: the endings that may replace all from there on}}
    longest_cuts  {UPOS: how many letters a cut may take off}
    capitalised   the tags whose words keep their capitals through a cut
    closed        the tags whose words get only themselves or a known word
    dictionary    whether the list has nearly all lemmas, so that rules may invent fewer
    dotless_i     whether I and İ are the capitals of two letters, as in Turkish
    particles     whether a verb's lemma begins with its separated particle, as in Dutch

With only the first three, offers are not rated.
"""

from collections.abc import Callable
from itertools import chain
from typing import Any, Protocol

import numpy as np

from ...store import check_texts
from .cache import LemmaCache
from .offers import Offering
from .rules import IRREGULAR
from .weights import rules_by_tag

PARTICLE = "compound:prt"

_UNRATED_RANKS = 10  # Without ratings, only so many of the classifier's best rules are tried.
_CACHE_BYTES = 20_000_000


class Strings(Protocol):
    """Texts by 64-bit ID, as in spaCy's StringStore."""

    def __getitem__(self, key: int, /) -> Any: ...
    def add(self, text: str, /) -> int: ...


class Lemmas(Offering):
    """One lemmatizer's description, ready for use. Threads may share it."""

    def __init__(self, description: dict[str, Any]) -> None:
        super().__init__(description)
        self._cache: LemmaCache | None = None

    def __reduce__(self) -> tuple:
        return Lemmas, (self.description,)

    def check(self) -> None:
        """Raise if a loaded description has a part of the wrong kind."""
        description = self.description
        for lemmas in (description["lexicon"], description.get("irregular", {})):
            check_texts(lemmas.values(), "lemmas")
        for lemmas in description.get("ambiguous", {}).values():
            check_texts(lemmas, "lemmas")
        for upos, cuts in description.get("cuts", {}).items():
            check_texts(chain(*cuts.values(), description["capitalised"]), "endings and tags")
            if not isinstance(description["longest_cuts"][upos], int):
                raise ValueError("its cuts have no limit")
        used = set(chain.from_iterable(rules_by_tag(description).values()))
        if not used <= set(range(len(description["classes"]))):
            raise ValueError("its tags use rules that it lacks")
        has_others = any(map(description.get, ("ambiguous", "irregular", "cuts")))
        if has_others and IRREGULAR not in self.places:
            raise ValueError("it has irregular forms, and no class for them")
        if not self.reads_context and self.ratings is None:
            raise ValueError("it has neither a classifier nor ratings")

    def target(self, word: str, lemma: str) -> int | None:
        """The class that the classifier should give, if there is one."""
        rule = self.rules.rule(word, lemma)
        if rule not in self.places:
            rule = self.rules.rule(word.replace("’", "'"), lemma)
        return self.places.get(rule, self.places.get(IRREGULAR))

    def lemma_ids(
        self,
        words: np.ndarray,
        upos: np.ndarray,
        feats: np.ndarray,
        strings: Strings,
        scores_at: Callable[[np.ndarray], np.ndarray],
        *,
        strings_last: bool = False,
    ) -> np.ndarray:
        """uint64 [n]: the lemmas of `words` with `upos` and `feats`, all [n] IDs in `strings`.

        `scores_at` gives the classifier's scores [places, classes] for the few places that need
        them. It is called at most once. `strings_last` says that what is added to them stays.
        """
        cache = self._cache
        if cache is None or cache.strings is not strings:
            cache = self._cache = LemmaCache(strings, self.look_up, _CACHE_BYTES)
        feats = feats if self.reads_features else np.zeros(len(feats), np.uint64)
        return cache.lemma_ids(words, upos, feats, scores_at, self._by_best_rule, strings_last)

    def _by_best_rule(self, word: str, scores: np.ndarray) -> str | None:
        """Without ratings, the best rule by `scores` [classes] that fits the word wins."""
        classes = self.description["classes"]
        ranked = np.argsort(-scores[: len(classes)], kind="stable")[:_UNRATED_RANKS]
        lemmas = (self.rules.apply(classes[place], word) for place in ranked.tolist())
        return next(filter(None, lemmas), None)
