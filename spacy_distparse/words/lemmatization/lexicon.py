"""The words whose lemmas a lemmatizer stores."""

import math
from collections import Counter, defaultdict

from ..lemma_lists import Row, WordList
from .fitting import Witnesses
from .known_words import LISTED, STANDINGS, plain_key
from .lemmatizer import Lemmas
from .offers import CASE_MATTERS
from .rows import Triple, is_overruled, is_uninflected, without_features
from .rules import build_lexicon, lexicon_key

_MOST_ENTRIES = 16_000
_ODD_RATING = 4.0  # One row is not believed if its lemma is rated this far below another.
_ODD_GROWTH = 5  # ... or if no rule gives its lemma, which is new and this many letters longer.
_SAFE_LEAD = 3.0  # The rules can be trusted with a lemma that they rate this far above the rest.


def ambiguous_words(triples: Counter[Triple]) -> dict[str, list[str]]:
    """The words that are left undecided by their tag, with their lemmas."""
    decided, found = build_lexicon(triples), defaultdict(list)
    for word, upos, lemma in sorted(triples):
        if (key := lexicon_key(word, upos)) not in decided:
            found[key].append(lemma)
    return dict(found)


def believed_entries(
    counts: Counter[Row], lemmas: Lemmas, witnesses: Witnesses, judge: WordList | None
) -> dict[str, str]:
    """Of too many, rare words that the rules give are left out."""
    triples, description = without_features(counts), lemmas.description
    decided = build_lexicon(triples)
    if lemmas.ratings is not None:
        worth = _worth(counts, decided, lemmas, witnesses, judge)
        kept = sorted(worth, key=worth.__getitem__, reverse=True)
        decided = {key: decided[key] for key in kept[:_MOST_ENTRIES]}
    # Treebanks mark a lost apostrophe as a typo, so the right spelling has to teach it.
    marked = [key for key in decided if (word := key.partition(" ")[2]).islower() and "'" in word]
    unmarked = {key.replace("'", ""): decided[key] for key in marked}
    taken = {lexicon_key(word, upos) for word, upos, _ in triples} | description["lexicon"].keys()
    return decided | {key: lemma for key, lemma in unmarked.items() if key not in taken}


def _worth(
    counts: Counter[Row],
    decided: dict[str, str],
    lemmas: Lemmas,
    witnesses: Witnesses,
    judge: WordList | None,
) -> dict[str, float]:
    """For each entry that is needed: how many rows the rules may get wrong without it."""
    readings: dict[Triple, Counter[str]] = defaultdict(Counter)
    for (word, upos, feats, lemma), count in counts.items():
        if decided.get(lexicon_key(word, upos)) == lemma:
            readings[word, upos, lemma][feats] += count
    worth = {}
    for (word, upos, lemma), seen in readings.items():
        key, lower = lexicon_key(word, upos), lexicon_key(plain_key(word), upos)
        general = None  # the entry that a capitalised word falls back on
        if key != lower and upos not in CASE_MATTERS:
            general = decided.get(lower) or lemmas.description["ambiguous"].get(lower)
        if isinstance(general, list) and lemma in general:
            continue
        offered = lemmas.offers(word, upos, {})
        leads = [lemmas.lead(offered, feats, lemma) for feats in [*seen, ""]]
        lead = None if None in leads else min(filter(None, leads), default=0.0)
        if judge and is_overruled((word, upos, lemma), offered.lemmas, judge):
            continue
        is_new = key not in lemmas.description["lexicon"]
        if (
            seen.total() == 1
            and is_new
            and _is_a_slip((word, upos, lemma), leads[0], lemmas, witnesses)
        ):
            continue
        # Without a classifier, the ratings have the last word, and a sure one needs no entry.
        is_safe = lead is not None and lead > _SAFE_LEAD and general in (None, lemma)
        if lemmas.reads_context or not is_safe:
            worth[key] = seen.total() / (1 if lead is None else 1 + math.exp(min(lead, 5)))
    return worth


def _is_a_slip(triple: Triple, lead: float | None, lemmas: Lemmas, witnesses: Witnesses) -> bool:
    """Whether a lemma that was seen once is more likely a mistake than an irregular form."""
    if lead is not None:
        return lead < -_ODD_RATING
    word, upos, lemma = triple
    plain, plain_lemma, hidden = plain_key(word), plain_key(lemma), witnesses.hidden(word, upos)

    def standing(key: str) -> str:
        return STANDINGS[hidden[key]] if key in hidden else lemmas.known.standing(key, upos)

    grown = len(lemma) >= len(word) + _ODD_GROWTH and not standing(plain_lemma)
    return plain != plain_lemma and (grown or LISTED in standing(plain))


def uninflected_nouns(word_list: WordList, lemmas: Lemmas, counts: Counter[Row]) -> dict[str, str]:
    """Entries for the listed nouns, such as "rabies", that a tagger and the rules would shorten."""
    bundles = Counter(feats for _, upos, feats, _ in counts if upos == "NOUN").most_common(2)
    nouns = sorted(word for word, upos in word_list.lemmas if upos == "NOUN")
    return {
        lexicon_key(word, "NOUN"): word
        for word in nouns
        for feats, _ in bundles
        if isinstance(lemma := lemmas.look_up(word, "NOUN", feats), str)
        and is_uninflected(word, "NOUN", lemma.lower(), word_list)
    }


def listed_exceptions(word_list: WordList, lemmas: Lemmas, counts: Counter[Row]) -> dict[str, str]:
    """Entries for the list's readings that the ratings get wrong, but for the words of `counts`."""
    annotated = {row[:2] for row in counts}
    auxiliaries = {lemma for _, upos, _, lemma in counts if upos == "AUX"}
    readings: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for word, upos, feats, lemma in word_list.readings:
        readings[word, upos].setdefault(lemma, feats)
        if upos == "VERB" and lemma in auxiliaries:
            readings[word, "AUX"].setdefault(lemma, feats)
    entries = {}
    for (word, upos), listed in readings.items():
        if (word, upos) in annotated:
            continue
        commonest = max(listed, key=lambda lemma: word_list.counts[lemma.lower()])
        # A word that is in use must also be right if its features are not.
        tried = [listed[commonest], ""] if word.lower() in word_list.counts else [listed[commonest]]
        if any(lemmas.look_up(word, upos, feats) not in listed for feats in tried):
            entries[lexicon_key(word, upos)] = commonest
    return entries
