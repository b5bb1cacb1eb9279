"""Rules from a word to its lemma, and the lexicon of the words that need none.

A rule is a casing and an edit tree (Chrupała 2008). Saved rules depend on every detail of how a
tree is built.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .edit_trees import CASINGS, RuleIndex, edit

IRREGULAR = "irregular"
"""The class of the lemmas that no rule gives. It fits no word: a list or a cut supplies it."""

MORPHEMES = "+"
"""Stands between the morphemes of a lemma in treebanks that list them all, as Korean ones do."""

_CACHED = 200_000


class _Replace(NamedTuple):
    old: str
    new: str


class _Keep(NamedTuple):
    """Keep all but the first `before` and last `after` letters, which have trees of their own."""

    before: int
    after: int
    left: "_Tree | None"
    right: "_Tree | None"


_Tree = _Keep | _Replace


def _edit_tree(word: str, lemma: str) -> _Tree | None:
    """Keep the first of the longest common parts, and treat what is on each side likewise."""
    if not word and not lemma:
        return None
    start = size = 0
    for at in range(len(word)):
        while at + size < len(word) and word[at : at + size + 1] in lemma:
            start, size = at, size + 1
    if not size:
        return _Replace(word, lemma)
    left, _, right = lemma.partition(word[start : start + size])
    rest = word[start + size :]
    return _Keep(start, len(rest), _edit_tree(word[:start], left), _edit_tree(rest, right))


class LemmaRules:
    """Turns (word, lemma) pairs into rules, and applies them.

    A rule's name is a short JSON text: a casing, and the first pair that showed its edit tree.
    """

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._names: dict[tuple[str, _Tree | None], str] = {}
        self._parsed: dict[str, tuple[str, _Tree | None]] = {}
        self._seen: dict[tuple[str, str], str] = {}
        for name in known:
            if name != IRREGULAR:
                self._add(*json.loads(name))

    def _add(self, casing: str, word: str, lemma: str) -> str:
        key = casing, _edit_tree(word, lemma)
        if key not in self._names:
            self._names[key] = json.dumps([casing, word, lemma], ensure_ascii=False)
            self._parsed[self._names[key]] = key
        return self._names[key]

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
        if rule == IRREGULAR:
            return None
        casing, tree = self._parsed[rule]
        lemma = edit(tree, word if casing == "keep" else word.lower())
        return CASINGS[casing](lemma) if lemma else None

    def index(self, names: dict[int, str]) -> RuleIndex:
        """An index of some rules, which are given by their classes."""
        rules = {at: self._parsed[name] for at, name in names.items() if name != IRREGULAR}
        return RuleIndex(rules)


def without_capital_i(word: str) -> str:
    """For Turkish, where `str.lower` gives the wrong small letter for both capitals."""
    return word.replace("İ", "i").replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")


def with_one_dot(lemma: str) -> str:
    """`str.lower` makes İ an i and a second dot, which a rule passes on."""
    return lemma.replace("i\u0307", "i").replace("I\u0307", "İ")


def lexicon_key(word: str, upos: str) -> str:
    return f"{upos} {word}"


def build_lexicon(counts: Counter[tuple[str, str, str]]) -> dict[str, str]:
    """From counts of (word, UPOS, lemma): the lemmas that word and tag nearly always decide."""
    options: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, upos, lemma), count in counts.items():
        options[lexicon_key(word, upos)][lemma] += count
    best = {key: (*lemmas.most_common(1)[0], lemmas.total()) for key, lemmas in options.items()}
    return {key: lemma for key, (lemma, count, total) in best.items() if count >= 0.9 * total}
