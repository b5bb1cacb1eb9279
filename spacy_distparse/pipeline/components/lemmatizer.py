"""`fog_lemmatizer`: a lexicon for known words, and a choice among rules for the rest."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from spacy.attrs import LEMMA, ORTH, POS
from spacy.strings import StringStore
from spacy.tokens import Doc

from ...model.inputs import UNKNOWN
from ...model.spelling import plain_typography
from ..doc_io.multiwords import packed_word_ids
from ..training.targets import Annotated
from .lemmas import LemmaRules, build_lexicon, lexicon_key
from .word_columns import WordColumn

_REMEMBERED = 50_000
_RULES_TRIED = 10
_FEW_WORDS = 200  # Below this, sorting out the distinct words takes longer than it saves.


class Lemmatizer(WordColumn):
    """Takes a word's lemma from the lexicon if it can, else from the best rule that fits."""

    attribute, factory, score_name = LEMMA, "fog_lemmatizer", "lemma"
    reads = ORTH, POS
    min_rule_count = 3
    _memory: "_Memory | None" = None

    @property
    def memory(self) -> "_Memory":
        if self._memory is None or self._memory.description is not self.description:
            self._memory = _Memory(self.description)
        return self._memory

    def gold_classes(self, annotated: Annotated) -> np.ndarray:
        words, rules = annotated.packed.words, self.memory.rules
        places = {rule: place for place, rule in enumerate(self.classes)}
        pairs = list(
            zip(words.ids.tolist(), annotated.reference.columns[LEMMA].tolist(), strict=True)
        )
        classes = {
            (word, lemma): places.get(
                rules.rule(words.strings[word], words.strings[lemma]), UNKNOWN
            )
            for word, lemma in set(pairs)
            if lemma
        }
        return np.array([classes.get(pair, UNKNOWN) for pair in pairs])

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        counts: Counter[tuple[str, str, str]] = Counter()
        for group in groups:
            words, columns = group.packed.words, group.reference.columns
            rows = np.stack([words.ids, columns[POS], columns[LEMMA]], axis=1)
            for word, upos, lemma in rows[columns[LEMMA] > 0].tolist():
                counts[words.strings[word], words.strings[upos], words.strings[lemma]] += 1
        rules = LemmaRules(old["classes"])
        # Rules are for unknown words, so they are counted over word types.
        used = Counter(rules.rule(word, lemma) for word, _, lemma in counts)
        lexicon = build_lexicon(counts)
        ambiguous = [
            rules.rule(word, lemma)
            for (word, upos, lemma), count in counts.items()
            if count >= self.min_rule_count and lexicon_key(word, upos) not in lexicon
        ]
        common = {rule for rule, count in used.items() if count >= 2}.union(ambiguous) or set(used)
        return old | {
            "classes": old["classes"] + sorted(common - set(old["classes"])),
            "lexicon": old.get("lexicon", {}) | lexicon,
        }

    def values(
        self, docs: Sequence[Doc], summaries: np.ndarray, tokens: np.ndarray, columns: list
    ) -> np.ndarray:
        strings, memory = docs[0].vocab.strings, self.memory
        words, upos = packed_word_ids(docs, columns[0])[tokens], columns[1][tokens]
        lemmas = memory.from_lexicon(strings, words, upos)
        (rest,) = (lemmas == 0).nonzero()
        if len(rest):
            layer = self.prepared().layer
            lemmas[rest] = memory.from_rules(strings, words[rest], layer.best(summaries[rest]))
            misfits = rest[lemmas[rest] == 0]
            if not len(misfits):
                return lemmas
            ranked = np.argsort(-layer(summaries[misfits])[:, : layer.outputs], kind="stable")
            for place, classes in zip(misfits, ranked[:, 1:_RULES_TRIED].tolist(), strict=True):
                text = strings[int(words[place])]
                fitting = (memory.apply(text, rule) for rule in classes)
                lemmas[place] = strings.add(next(filter(None, fitting), text))
        return lemmas


class _Memory:
    """One model's lexicon and rules, and bounded caches of what they gave.

    The caches hold texts, not IDs, as the strings behind IDs die with a memory zone.
    """

    def __init__(self, description: dict[str, Any]) -> None:
        self.description = description
        self.rules = LemmaRules(description["classes"])
        self._listed: dict[int, str] = {}
        self._derived: dict[int, str] = {}

    def __reduce__(self) -> tuple:
        return _Memory, (self.description,)

    def apply(self, word: str, rule: int) -> str:
        """The lemma by this class's rule, or "" if it does not fit."""
        return self.rules.apply(self.description["classes"][rule], word) or ""

    def from_lexicon(self, strings: StringStore, words: np.ndarray, upos: np.ndarray) -> np.ndarray:
        """The lemma IDs [n] of `words` [n] with the tags `upos` [n]; 0 where none is listed."""
        lexicon = self.description["lexicon"]

        def look_up(word: str, tag_id: int) -> str:
            tag = strings[tag_id]
            lemma = lexicon.get(lexicon_key(word, tag))
            if lemma is None and tag not in ("PROPN", "NUM", "X", "SYM"):
                plain = word if word.isascii() and word.isalpha() else plain_typography(word)
                lemma = lexicon.get(lexicon_key(plain.lower(), tag))
            return lemma or ""

        return _by_pair(self._listed, look_up, strings, words, upos)

    def from_rules(self, strings: StringStore, words: np.ndarray, rules: np.ndarray) -> np.ndarray:
        """The lemma IDs [n] of `words` [n] by the classes `rules` [n]; 0 where one misfits."""
        return _by_pair(self._derived, self.apply, strings, words, rules.astype(np.uint64))


def _by_pair(
    cache: dict[int, str],
    lemma_of: Callable[[str, int], str],
    strings: StringStore,
    words: np.ndarray,
    classes: np.ndarray,
) -> np.ndarray:
    """The ID of `lemma_of` each (word, class), calling it only for pairs that `cache` lacks."""
    keys = words + 0x9E3779B97F4A7C15 * classes
    pair_of: np.ndarray | slice = slice(None)
    if len(keys) > _FEW_WORDS:
        unique, pair_of = np.unique(keys, return_inverse=True)
        places = np.empty(len(unique), dtype=np.intp)
        places[pair_of] = np.arange(len(keys))
        keys, words, classes = unique, words[places], classes[places]
    lemmas: list[Any] = list(map(cache.get, keys.tolist()))
    if new := [pair for pair, lemma in enumerate(lemmas) if lemma is None]:
        if len(cache) + len(new) > _REMEMBERED:
            cache.clear()
        columns = np.array([keys, words, classes])[:, new].tolist()
        for pair, key, word, label in zip(new, *columns, strict=True):
            lemmas[pair] = cache[key] = lemma_of(strings[word], label)
    return np.fromiter(map(strings.add, lemmas), np.uint64, len(lemmas))[pair_of]
