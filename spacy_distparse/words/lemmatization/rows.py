"""The rows that a lemmatizer learns from: those to believe, and those that they imply."""

from collections import Counter

import numpy as np

from ...treebank.sentence import Sentence
from ..lemma_lists import Row, WordList
from .closed_classes import TWIN_TAGS
from .known_words import plain_key
from .offers import CASE_MATTERS
from .rules import without_capital_i

Triple = tuple[str, str, str]  # form, UPOS, lemma

RARER = 10  # A lemma that is so many times rarer than another is hardly in use.


def misspelt(typos: np.ndarray, goeswith: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """bool [n]: the words whose lemma is that of another spelling, and so teaches nothing.

    `typos` [n] marks Typo=Yes, and `goeswith` [n] that label. `heads` [n] are indices into the
    words, negative where unknown: the first part of a broken word has the lemma of the whole.
    """
    found = typos | goeswith
    found[heads[goeswith & (heads >= 0)]] = True
    return found


def believed_rows(sentence: Sentence) -> list[Row]:
    """Of the words that have a lemma, and are not `misspelt`."""
    unfit = misspelt(
        np.array(["Typo=Yes" in features for features in sentence.feats]),
        np.array(sentence.deprels) == "goeswith",
        np.array(sentence.heads) - 1,
    )
    feats = ["" if features == "_" else features for features in sentence.feats]
    rows = zip(sentence.forms, sentence.upos, feats, sentence.lemmas, strict=True)
    return [row for row, skip in zip(rows, unfit, strict=True) if not skip and row[3] != "_"]


def without_features(counts: Counter[Row]) -> Counter[Triple]:
    triples: Counter[Triple] = Counter()
    for (word, upos, _, lemma), count in counts.items():
        triples[word, upos, lemma] += count
    return triples


def corrected(counts: Counter[Row], judge: WordList) -> Counter[Row]:
    """Where the list and a row both take a word as inflected, the list has the lemma.

    A word that `is_uninflected` is its own lemma.
    """
    found: Counter[Row] = Counter()
    for (word, upos, feats, lemma), count in counts.items():
        plain, given = plain_key(word), plain_key(lemma)
        listed = judge.forms.get((plain, upos))
        if listed and given not in (plain, listed.lower()):
            lemma = listed
        elif is_uninflected(plain, upos, given, judge):
            lemma = plain
        found[word, upos, feats, lemma] += count
    return found


def is_uninflected(word: str, upos: str, lemma: str, word_list: WordList) -> bool:
    """Whether `word` is a listed lemma that only looks like a form of `lemma`.

    That is so if the list lacks `lemma`, or if a noun is far commoner than its supposed singular,
    as "species" is. Both are in lower case.
    """
    if word == lemma or (word, upos) not in word_list.lemmas:
        return False
    if (lemma, upos) not in word_list.lemmas:
        return True
    is_regular = upos == "NOUN" and (word, upos) not in word_list.forms
    return is_regular and word_list.counts[word] > RARER * word_list.counts[lemma] + 1


def is_overruled(triple: Triple, offered: list[str], judge: WordList) -> bool:
    """Whether the list speaks against the given lemma, or for another offer."""
    word, upos, lemma = triple
    given, plain = plain_key(lemma), plain_key(word)
    listed = {key for key in map(plain_key, offered) if (key, upos) in judge.lemmas}
    if not listed:
        # A model guesses at the words that the list lacks, and rules can learn from the others.
        is_guess = upos in judge.tags and given != plain and (given, upos) not in judge.lemmas
        return is_guess and word.isalpha()
    if lemma == word.lower() and (lemma, upos) not in judge.forms:
        return False
    if lemma not in offered or given not in listed:
        return True
    rivals = (judge.counts[key] for key in listed - {plain})
    return upos == "NOUN" and not judge.counts[given] and max(rivals, default=0) >= RARER


def without_invented(counts: Counter[Row], word_list: WordList) -> Counter[Row]:
    """Drop a listed noun or verb whose lemma neither the list nor any other form has.

    A list of irregular forms alone is no match for a word that has three rows or more.
    """
    listed = {row[:2] for row in word_list.readings}
    listed |= word_list.forms.keys() - {row[:2] for row, count in counts.items() if count >= 3}
    real = {(lemma, upos) for _, upos, _, lemma in word_list.readings} | word_list.lemmas
    forms = Counter(
        (lemma, upos) for _, upos, lemma in {(r[0].lower(), r[1], r[3]) for r in counts}
    )

    def is_invented(word: str, upos: str, _: str, lemma: str) -> bool:
        is_listed = (word, upos) in listed or (word.lower(), upos) in listed
        is_real = (lemma, upos) in real or (lemma.lower(), upos) in word_list.lemmas
        return upos in ("NOUN", "VERB") and is_listed and forms[lemma, upos] == 1 and not is_real

    return Counter({row: count for row, count in counts.items() if not is_invented(*row)})


def without_strays(counts: Counter[Row]) -> Counter[Row]:
    """Drop a lemma that one row gives against three or more."""
    triples = without_features(counts)
    most: Counter[tuple[str, str]] = Counter()
    for (word, upos, _), count in triples.items():
        most[word, upos] = max(most[word, upos], count)
    strays = {triple for triple, count in triples.items() if count == 1 and most[triple[:2]] >= 3}
    return Counter({row: n for row, n in counts.items() if (*row[:2], row[3]) not in strays})


def with_implied_rows(counts: Counter[Row]) -> Counter[Row]:
    """A word that only opened a sentence also stands within one. An auxiliary is also a verb."""
    seen, lemmas = {row[:2] for row in counts}, {(row[3], row[1]) for row in counts}
    implied: Counter[Row] = Counter()
    for (word, upos, feats, lemma), count in counts.items():
        is_lower = upos not in CASE_MATTERS and word.istitle() and lemma.islower()
        twin = TWIN_TAGS.get(upos, upos)
        for tag in {upos, twin} if upos == "AUX" or (lemma, twin) in lemmas else {upos}:
            for form in {word, word.lower()} if is_lower else {word}:
                if (form, tag) not in seen:
                    implied[form, tag, feats, lemma] += count
    return counts + Counter(dict(sorted(implied.items())))


def has_dotless_i(counts: Counter[Row]) -> bool:
    """By majority, as a treebank of any language may quote a Turkish word."""
    initials = Counter((word[0], lemma[0]) for word, _, _, lemma in counts)
    return initials["İ", "i"] + initials["I", without_capital_i("I")] > initials["I", "i"]


def without_capital_is(counts: Counter[Row]) -> Counter[Row]:
    found: Counter[Row] = Counter()
    for (word, upos, feats, lemma), count in counts.items():
        found[word if upos in CASE_MATTERS else without_capital_i(word), upos, feats, lemma] += (
            count
        )
    return found
