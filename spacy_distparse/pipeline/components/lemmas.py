"""Lemmas as spaCy's edit trees: a lexicon for known words, and classes for the rest."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable

from spacy.pipeline._edit_tree_internals.edit_trees import EditTrees
from spacy.strings import StringStore

_CACHED = 200_000


class LemmaRules:
    """Turns (word, lemma) pairs into rules, and applies them.

    A rule is a short JSON text: a casing, and the first pair that showed its edit tree. Pairs are
    saved in place of trees, so that files do not depend on spaCy's internal form of them.
    """

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._trees = EditTrees(StringStore())
        self._rules: dict[tuple[str, int], str] = {}
        self._parsed: dict[str, tuple[str, int]] = {}
        self._seen: dict[tuple[str, str], str] = {}
        for rule in known:
            self._add(*json.loads(rule))

    def _add(self, casing: str, word: str, lemma: str) -> str:
        key = casing, self._trees.add(word, lemma)
        if key not in self._rules:
            self._rules[key] = json.dumps([casing, word, lemma], ensure_ascii=False)
            self._parsed[self._rules[key]] = key
        return self._rules[key]

    def rule(self, word: str, lemma: str) -> str:
        """The rule that turns `word` into `lemma`. One rule serves all casings of a word."""
        if (word, lemma) not in self._seen:
            if len(self._seen) >= _CACHED:
                self._seen.clear()
            casings = {"lower": lemma.lower(), "title": lemma.capitalize(), "upper": lemma.upper()}
            casing = next((name for name, cased in casings.items() if cased == lemma), "keep")
            pair = (word, lemma) if casing == "keep" else (word.lower(), lemma.lower())
            self._seen[word, lemma] = self._add(casing, *pair)
        return self._seen[word, lemma]

    def apply(self, rule: str, word: str) -> str | None:
        """The lemma, or None if the rule does not fit the word."""
        casing, tree = self._parsed[rule]
        lemma = self._trees.apply(tree, word if casing == "keep" else word.lower())
        if not lemma:
            return None
        return {"title": lemma.capitalize(), "upper": lemma.upper()}.get(casing, lemma)


def lexicon_key(word: str, upos: str) -> str:
    return f"{upos} {word}"


def build_lexicon(counts: Counter[tuple[str, str, str]]) -> dict[str, str]:
    """From counts of (word, UPOS, lemma): the lemmas that word and tag nearly always decide."""
    options: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, upos, lemma), count in counts.items():
        options[lexicon_key(word, upos)][lemma] += count
    best = {key: (*lemmas.most_common(1)[0], lemmas.total()) for key, lemmas in options.items()}
    return {key: lemma for key, (lemma, count, total) in best.items() if count >= 0.9 * total}
