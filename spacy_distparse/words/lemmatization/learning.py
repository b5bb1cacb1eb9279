"""Learning a lemmatizer's rules, lexicon and ratings from annotated words and a word list."""

import random
from collections import Counter, defaultdict
from os.path import commonprefix
from typing import Any

from ..lemma_lists import Row, WordList
from .closed_classes import CLOSED_TAGS
from .fitting import Witnesses, fit_ratings
from .known_words import TEXT_LEVELS, KnownWords
from .lemmatizer import Lemmas
from .lexicon import ambiguous_words, believed_entries, listed_exceptions, uninflected_nouns
from .ratings import Ratings
from .rows import (
    Triple,
    corrected,
    has_dotless_i,
    with_implied_rows,
    without_capital_is,
    without_features,
    without_invented,
    without_strays,
)
from .rules import IRREGULAR, MORPHEMES, LemmaRules, build_lexicon, lexicon_key
from .slips import taken_slots, without_slips
from .weights import pack_ratings, read_ratings, rules_by_tag

# With the lexicon's and the weights' limits, these keep a description below 2 MB.
_MOST_IRREGULAR = 16_000
_MOST_TEXT_WORDS = 70_000

_MOST_READINGS = 20_000  # of a word list, to learn rules and ratings from
_TYPES_A_VOTE = 5_000  # A tag's rules need one more word type for every so many that it has.
_MANY_ROWS = 10  # ... or this many rows.
_LONGEST_CUT_ENDING = 4
_UNRULED_SHARE = 0.004  # A tag has cuts if more of its words have no rule.
# For each tag that has cuts: the tags that learn them from its words.
_INFLECTED = {
    "ADJ": ["ADJ", "NOUN"],
    "ADV": ["ADV"],
    "NOUN": ["NOUN", "PROPN", "ADJ"],
    "PROPN": ["PROPN", "NOUN"],
    "VERB": ["VERB"],
}

Cut = tuple[str, str, str]  # UPOS, the first letters of a word's ending, the lemma's ending


def learn_lemmas(
    counts: Counter[Row],
    word_list: WordList | None = None,
    old: dict[str, Any] | None = None,
    *,
    min_rule_count: int = 3,
) -> dict[str, Any]:
    """The description that `Lemmas` takes, from the `counts` of rows that are not `misspelt`.

    It extends `old`, whose classes keep their places and whose other keys are passed on. Offers
    are rated if there is a `word_list`, even an empty one, or if `old` rates them. A rule that
    only ambiguous words use needs `min_rule_count` rows.
    """
    old = {"classes": [], "lexicon": {}} | (old or {})
    if not counts:
        return old
    judge = word_list if word_list and word_list.overrule else None
    counts = corrected(counts, judge) if judge else counts
    counts = without_invented(without_slips(counts, word_list), word_list) if word_list else counts
    counts = without_strays(counts)
    ratings = read_ratings(old)
    description: dict[str, Any]
    if word_list is None and ratings is None:
        description = old | {"classes": _classes(without_features(counts), old, min_rule_count)}
        witnesses = Witnesses((), KnownWords())
        entries = believed_entries(counts, Lemmas(description), witnesses, None)
        return description | {"lexicon": old["lexicon"] | entries}

    if old.get("dotless_i") or has_dotless_i(counts):
        counts, old = without_capital_is(counts), old | {"dotless_i": True}
    word_list, annotated = word_list or WordList(), {row[:2] for row in counts}
    rows = counts + _some_readings(word_list, annotated)
    description = old | {"classes": _classes(without_features(rows), old, min_rule_count)}
    if IRREGULAR not in description["classes"]:
        description["classes"] = [*description["classes"], IRREGULAR]
    # A lemmatizer that had no ratings has only its lexicon to show what it learned from.
    for key, lemma in old["lexicon"].items() if ratings is None else ():
        upos, _, word = key.partition(" ")
        rows[word, upos, "", lemma] += 1
    triples = without_features(rows)
    irregular = _irregular(word_list, description["classes"])
    outside = KnownWords(KnownWords(old.get("known", "")).pack_with(_listed(word_list, irregular)))
    witnesses = Witnesses(() if judge else triples, outside)
    description |= {
        "ambiguous": old.get("ambiguous", {}) | ambiguous_words(without_features(counts)),
        "irregular": old.get("irregular", {}) | {lexicon_key(*k): v for k, v in irregular.items()},
        "closed": CLOSED_TAGS,
        "known": outside.pack_with(witnesses.forms),
        "ratings": pack_ratings(Ratings(*ratings.arrays()) if ratings else Ratings()),
        **_rules_in_use(description, triples),
    }
    description.pop("weights", None)
    if "NOUN" in word_list.tags:
        description["dictionary"] = True
    description["ratings"] = pack_ratings(fit_ratings(Lemmas(description), rows, witnesses, judge))
    counts = with_implied_rows(counts)
    entries = believed_entries(counts, Lemmas(description), witnesses, judge)
    description["lexicon"] = old["lexicon"] | entries
    rated = Lemmas(description | {"width": 0})
    exceptions = uninflected_nouns(word_list, rated, counts)
    exceptions |= listed_exceptions(word_list, rated, counts)
    return description | {"lexicon": exceptions | description["lexicon"]}


def _some_readings(word_list: WordList, annotated: set[tuple[str, str]]) -> Counter[Row]:
    """A sample of the list's readings. Where a treebank has the word, its conventions hold."""
    size = min(len(word_list.readings), _MOST_READINGS)
    sample = random.Random(0).sample(word_list.readings, size)
    return Counter(row for row in sample if row[:2] not in annotated)


def _classes(triples: Counter[Triple], old: dict[str, Any], min_rule_count: int) -> list[str]:
    rules, decided = LemmaRules(old["classes"]), build_lexicon(triples)
    # Rules are for unknown words, so they are counted over word types.
    used = Counter(rules.rule(word, lemma) for word, _, lemma in triples)
    ambiguous = [
        rules.rule(word, lemma)
        for (word, upos, lemma), count in triples.items()
        if count >= min_rule_count and lexicon_key(word, upos) not in decided
    ]
    common = {rule for rule, count in used.items() if count >= 2}.union(ambiguous) or set(used)
    return old["classes"] + sorted(common - set(old["classes"]))


def _listed(word_list: WordList, irregular: dict[tuple[str, str], str]) -> set[tuple[str, str]]:
    listed = word_list.lemmas | {(lemma.lower(), upos) for _, upos, _, lemma in word_list.readings}
    for word, count in word_list.counts.most_common(_MOST_TEXT_WORDS):
        if level := next((name for name, least in TEXT_LEVELS.items() if count >= least), None):
            listed.add((word, level))
    return listed | taken_slots(irregular)


def _irregular(word_list: WordList, classes: list[str]) -> dict[tuple[str, str], str]:
    """The list's inflected forms. Of a full list, those that no class gives, and rare rules'."""
    rules, learned = LemmaRules(classes), set(classes)
    rule_of = {key: rules.rule(key[0], lemma) for key, lemma in word_list.forms.items()}
    used = Counter(rule_of.values())
    ranked = sorted(rule_of, key=lambda key: (rule_of[key] in learned, used[rule_of[key]]))
    return {key: word_list.forms[key] for key in ranked[:_MOST_IRREGULAR]}


def _rules_in_use(description: dict[str, Any], triples: Counter[Triple]) -> dict[str, Any]:
    """The description's `tags` and `cuts`, with those that the rows use often enough."""
    lemmas = Lemmas(description)
    votes: Counter[tuple[str, int | None]] = Counter()
    totals: Counter[tuple[str, int | None]] = Counter()
    for (word, upos, lemma), count in triples.items():
        votes[pair := (upos, lemmas.target(word, lemma))] += 1
        totals[pair] += count
    types = Counter(upos for _, upos, _ in triples)
    tags = defaultdict(set, {tag: set(old) for tag, old in rules_by_tag(description).items()})
    for (upos, place), count in votes.items():
        is_common = count > types[upos] // _TYPES_A_VOTE or totals[upos, place] >= _MANY_ROWS
        if place is not None and is_common:
            tags[upos].add(place)
    unruled = {row for row in triples if lemmas.target(row[0], row[2]) == lemmas.places[IRREGULAR]}
    cuts = _cuts(triples, unruled, with_short=not lemmas.reads_context)
    return {
        "tags": {tag: sorted(places) for tag, places in sorted(tags.items())},
        "cuts": _merged_cuts(cuts, description.get("cuts", {})),
        "longest_cuts": _longest_cuts(triples) | description.get("longest_cuts", {}),
        "capitalised": description.get("capitalised") or _capitalised(triples),
    }


def _longest_cuts(triples: Counter[Triple]) -> dict[str, int]:
    """How many letters a word of each tag loses at most, the oddest hundredth aside."""
    lost: dict[str, list[int]] = {upos: [0] for upos in _INFLECTED}
    for word, upos, lemma in triples:
        if 2 <= (kept := len(commonprefix([word.lower(), lemma.lower()]))) < len(word):
            for tag in _INFLECTED.get(upos, ()):
                lost[tag].append(len(word) - kept)
    return {upos: sorted(sizes)[len(sizes) * 99 // 100] for upos, sizes in lost.items()}


def _capitalised(triples: Counter[Triple]) -> list[str]:
    """The tags whose capitalised words mostly have such a lemma."""
    votes: Counter[str] = Counter()
    for word, upos, lemma in triples:
        votes[upos] += word[0].isupper() * (1 if lemma[0].isupper() else -1)
    return sorted(+votes)


def _cuts(triples: Counter[Triple], unruled: set[Triple], *, with_short: bool) -> set[Cut]:
    """A language that stacks its suffixes has more endings than any treebank shows.

    So where many of a tag's words have no rule, an ending's first two letters stand for all of it.
    Cuts at one letter are many, and too slow for a fast model.
    """
    types = Counter(upos for _, upos, _ in triples)
    lacking = Counter(upos for _, upos, _ in unruled)
    tags = {upos for upos in types if lacking[upos] > _UNRULED_SHARE * types[upos]} & {*_INFLECTED}
    endings: dict[Cut, set[str]] = defaultdict(set)
    short: Counter[Cut] = Counter()
    for word, upos, lemma in triples:
        word, lemma = word.lower(), lemma.lower()
        kept = len(commonprefix([word, lemma]))
        removed, added = word[kept:], lemma[kept:]
        if kept >= 2 and len(added) <= _LONGEST_CUT_ENDING and word != lemma:
            for tag in tags.intersection(_INFLECTED.get(upos, ())):
                endings[tag, removed[:2], added].add(removed)
                short[tag, removed[:1], added] += with_short and MORPHEMES not in added
    return {cut for cut in endings if len(endings[cut]) >= 2} | {*+short}


def _merged_cuts(cuts: set[Cut], old: dict[str, Any]) -> dict[str, dict[str, list[str]]]:
    before = {(tag, at, added) for tag in old for at in old[tag] for added in old[tag][at]}
    merged: dict[str, dict[str, list[str]]] = {}
    for upos, letters, added in sorted(cuts | before):
        merged.setdefault(upos, {}).setdefault(letters, []).append(added)
    return merged
