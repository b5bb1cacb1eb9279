"""The rows that a lemmatizer learns from: those to believe, and those that they imply."""

from collections import Counter

import numpy as np

from ...treebank.sentence import Sentence
from ..lemma_lists import Row, WordList
from .known_words import plain_key
from .offers import CASE_MATTERS
from .rules import without_capital_i

Triple = tuple[str, str, str]  # form, UPOS, lemma

_TWIN_TAGS = {"AUX": "VERB", "VERB": "AUX", "DET": "PRON", "PRON": "DET"}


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

    A word that is a listed lemma itself, as "diabetes" is, is not given an unlisted one.
    """
    found: Counter[Row] = Counter()
    for (word, upos, feats, lemma), count in counts.items():
        plain, given = plain_key(word), plain_key(lemma)
        listed = judge.forms.get((plain, upos))
        if listed and given not in (plain, listed.lower()):
            lemma = listed
        elif given != plain and (plain, upos) in judge.lemmas and (given, upos) not in judge.lemmas:
            lemma = plain
        found[word, upos, feats, lemma] += count
    return found


def is_overruled(triple: Triple, offered: list[str], judge: WordList) -> bool:
    """Whether the list has an offered lemma, and speaks against the given one."""
    word, upos, lemma = triple
    if not any((plain_key(offer), upos) in judge.lemmas for offer in offered):
        return False
    is_plain = lemma == word.lower() and (lemma, upos) not in judge.forms
    return not is_plain and (lemma not in offered or (plain_key(lemma), upos) not in judge.lemmas)


def without_invented(counts: Counter[Row], readings: list[Row]) -> Counter[Row]:
    """Drop a listed noun or verb whose lemma neither the `readings` nor any other form has."""
    listed = {row[:2] for row in readings if row[1] in ("NOUN", "VERB")}
    real = {(lemma, upos) for _, upos, _, lemma in readings}
    forms = Counter(
        (lemma, upos) for _, upos, lemma in {(r[0].lower(), r[1], r[3]) for r in counts}
    )

    def is_invented(word: str, upos: str, _: str, lemma: str) -> bool:
        is_listed = (word, upos) in listed or (word.lower(), upos) in listed
        return is_listed and forms[lemma, upos] == 1 and (lemma, upos) not in real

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
        twin = _TWIN_TAGS.get(upos, upos)
        for tag in {upos, twin} if upos == "AUX" or (lemma, twin) in lemmas else {upos}:
            for form in {word, word.lower()} if is_lower else {word}:
                if (form, tag) not in seen:
                    implied[form, tag, feats, lemma] += count
    return counts + Counter(dict(sorted(implied.items())))


def has_dotless_i(counts: Counter[Row]) -> bool:
    initials = {(word[0], lemma[0]) for word, _, _, lemma in counts}
    return ("İ", "i") in initials or ("I", without_capital_i("I")) in initials


def without_capital_is(counts: Counter[Row]) -> Counter[Row]:
    found: Counter[Row] = Counter()
    for (word, upos, feats, lemma), count in counts.items():
        found[word if upos in CASE_MATTERS else without_capital_i(word), upos, feats, lemma] += (
            count
        )
    return found
