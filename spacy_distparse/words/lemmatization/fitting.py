"""Training the ratings, on words that are each made to look new."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..lemma_lists import Row, WordList
from .known_words import STANDINGS, KnownWords, plain_key
from .lemmatizer import Lemmas
from .ratings import Offered, Ratings
from .rows import Triple, is_overruled
from .rules import MORPHEMES, lexicon_key

_MOST_ROWS = 50_000
_MOST_WEIGHTS = 40_000
_EPOCHS = 6
_FEWEST_STEPS = 5_000
_STEP_SIZE = 0.06  # at first; it falls to 0
_DROPOUT = 0.4
_MOST_REPEATS = 12  # of an ambiguous word in an epoch
_WRONG_FEATURES = 0.1  # the share of steps with those of a similar word, as a tagger may give them
_NO_FEATURES = 0.05
_UNLISTED = 0.1  # of the words. Spelling has to decide alone where a long word list is silent.
_UNLISTED_WITH_FORMS = 0.25  # ... and gets less practice if the list has the irregular forms too.


class Witnesses:
    """What speaks for a lemma apart from the word in question, as if that word were new."""

    def __init__(self, rows: Iterable[Triple], outside: KnownWords) -> None:
        self.outside = outside
        self.forms: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._shown: dict[tuple[str, str], set[str]] = defaultdict(set)
        for word, upos, lemma in rows:
            plain, key = plain_key(word), plain_key(lemma)
            first, *rest = [key] if MORPHEMES in plain else key.split(MORPHEMES)
            for part in [first, *(MORPHEMES + morpheme for morpheme in rest)]:
                self.forms[part, upos].add(plain)
                self._shown[plain, upos].add(part)

    def hidden(self, word: str, upos: str) -> dict[str, int]:
        """The lemmas that only this word shows, with their standing without it."""
        return {
            lemma: STANDINGS.index(self.outside.standing(lemma, upos))
            for lemma in self._shown.get((plain_key(word), upos), ())
            if len(self.forms[lemma, upos]) == 1
        }


class _Question(NamedTuple):
    offered: Offered
    feats: str
    lemma: str
    confusable: list[str]  # the features of words with this tag and ending


def fit_ratings(
    lemmas: Lemmas, rows: Counter[Row], witnesses: Witnesses, judge: WordList | None
) -> Ratings:
    """Weights under which each row's lemma is likely. They start from those of `lemmas`."""
    assert lemmas.ratings is not None
    ratings, generator = lemmas.ratings, random.Random(0)
    questions = _questions(lemmas, rows, witnesses, judge)
    epochs = max(_EPOCHS, _FEWEST_STEPS // len(questions)) if questions else 0
    for epoch in range(epochs):
        if is_last := epoch == epochs - 1:
            ratings = _largest(ratings)  # The last epoch makes up for what is dropped.
        generator.shuffle(questions)
        for step, (offered, feats, lemma, confusable) in enumerate(questions):
            size = _STEP_SIZE * (1 - (epoch + step / len(questions)) / epochs)
            chance = generator.random()
            if chance < _NO_FEATURES + _WRONG_FEATURES:
                feats = "" if chance < _NO_FEATURES else generator.choice(confusable)
            ratings.learn(offered, feats, lemma, size, _DROPOUT, not is_last)
    return ratings


def _questions(
    lemmas: Lemmas, rows: Counter[Row], witnesses: Witnesses, judge: WordList | None
) -> list[_Question]:
    """One for each type, since new words are rare ones. An ambiguous word's go by its counts."""
    ambiguous = lemmas.description["ambiguous"]
    totals: Counter[tuple[str, str]] = Counter()
    confusable = defaultdict(list)
    for (word, upos, feats, _), count in sorted(rows.items()):
        totals[word, upos] += count
        confusable[word[-1:], upos].append(feats)
    questions, generator = [], random.Random(1)
    share = _MOST_ROWS / len(rows)
    unlisted = _UNLISTED_WITH_FORMS if lemmas.description["irregular"] else _UNLISTED
    for (word, upos, feats, lemma), count in sorted(rows.items()):
        repeats = int(generator.random() < share)
        if lexicon_key(word, upos) in ambiguous:
            repeats = max(min(count, round(_MOST_REPEATS * count / totals[word, upos])), 1)
        if repeats:
            hidden = witnesses.hidden(word, upos)
            if generator.random() < unlisted:
                hidden[plain_key(lemma)] = 0
            offered = lemmas.offers(word, upos, hidden)
            if judge and is_overruled((word, upos, lemma), offered.lemmas, judge):
                continue
            if lemma in offered.lemmas and len(set(offered.lemmas)) > 1:
                questions += [
                    _Question(offered, feats, lemma, confusable[word[-1:], upos])
                ] * repeats
    return questions


def _largest(ratings: Ratings) -> Ratings:
    keys, weights = ratings.arrays()
    kept = np.lexsort([keys, -abs(weights)])[:_MOST_WEIGHTS]
    return Ratings(keys[kept], weights[kept])
