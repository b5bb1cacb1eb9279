"""Choosing each word's bundle of features, from the network's scores and the language's table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..feature_values import parsed
from .clauses import VERBS, Clause, clause_values
from .endings import EndingTable
from .offsets import Offsets
from .pronouns import certain_values, with_certain_values
from .rivals import LEAST_SHARE, written_rivals

# Chosen on the development files of 27 languages. Scores are logarithms of probabilities.
DISAGREEMENT = 12.0  # the cost of a person that a subject in the first or second does not have
CLAUSE_WEIGHT = 1.0  # of what a verb's clause says

_CACHE_BYTES = 16_000_000
_CACHED_ANSWERS = 8192
_WORDS_AT_ONCE = 256

Layer = Callable[[np.ndarray], np.ndarray]


class Choices(NamedTuple):
    classes: np.ndarray  # int [words]
    mended: dict[int, str]  # the bundle of each word that does not have its class's
    rivals: dict[int, str]  # of the words that are in doubt, as `written_rivals` has them


def with_combinations(description: dict[str, Any], pairs: Iterable[tuple[str, str]]) -> dict:
    """The description, in which each of these UPOS also allows its bundle, one of the classes."""
    places = {bundle: place for place, bundle in enumerate(description["classes"])}
    tags = dict(description["tags"])
    for tag, bundle in sorted(pairs):
        own = tags.get(tag, {"classes": [], "biases": []})
        if places[bundle] not in own["classes"]:
            tags[tag] = {
                "classes": [*own["classes"], places[bundle]],
                "biases": [*own["biases"], 0],
            }
    return description | {"tags": tags}


class Readings:
    """A morphologizer's table. In its description,

    - `tags` has, for each UPOS, the `classes` that it allows and a bias for each of them;
    - `counts`, if any, says how often a treebank's forms and endings have each class;
    - `listed`, if any, gives a form the classes of its longest ending there;
    - `table_classes` is how many classes those two know. They cost a later one nothing;
    - `clauses`, if any, has what `learn_clauses` found;
    - `external_tags` has, for each UPOS, the values of `ExtPos` that a rule may give it;
    - `distilled` says that the network has learned from a teacher with this table. Then the
      biases and counts weigh less, and no clause is read.
    """

    def __init__(
        self, description: dict[str, Any], layer_for: Callable[[np.ndarray], Layer], lang: str
    ) -> None:
        """`layer_for(classes)` scores those from summaries, and gives any further column -inf."""
        self.bundles, self.clauses = description["classes"], description.get("clauses", {})
        self.lang = lang if "table_classes" in description else "xx"
        self.is_distilled = description.get("distilled", False)
        size, self.empty = len(self.bundles), self.bundles.index("_")
        self.has_external_tag = np.array(["ExtPos=" in bundle for bundle in self.bundles])
        self.persons = np.array([parsed(bundle).get("Person", "") for bundle in self.bundles])
        self.tags = {
            tag: (np.array(own["classes"], dtype=int), np.array(own["biases"], dtype=np.float32))
            for tag, own in description["tags"].items()
        }
        for classes, biases in self.tags.values():
            if not (0 < len(classes) == len(biases) and 0 <= min(classes) <= max(classes) < size):
                raise ValueError("its tags do not fit its classes")
        self.layers = {tag: layer_for(own) for tag, (own, _) in self.tags.items() if len(own) > 1}
        counts, listed = (
            EndingTable.from_text(description[name], size) if name in description else None
            for name in ("counts", "listed")
        )
        self.offsets = Offsets(
            self.tags,
            counts,
            listed,
            size=size,
            known=description.get("table_classes", 0),
            is_distilled=self.is_distilled,
            noted=certain_values(self.lang),
            limit=_CACHE_BYTES,
        )
        self.clue_offsets = lru_cache(_CACHED_ANSWERS)(self._clue_offsets)
        self.of_pronoun = lru_cache(_CACHED_ANSWERS)(self._bundle)

    def choose(
        self,
        summaries: np.ndarray,
        upos: np.ndarray,
        forms: np.ndarray,
        strings: Any,
        clauses: Mapping[int, Clause],
        *,
        with_rivals: bool = False,
    ) -> Choices:
        """`upos` and `forms` are uint64 [words], and keys in `strings`. A UPOS's is below 256."""
        chosen, mended, rivals = choices = Choices(np.full(len(upos), self.empty), {}, {})
        for tag, words in self._groups(upos, strings):
            classes = self.tags[tag][0]
            if len(classes) == 1:
                chosen[words] = classes[0]
                continue
            totals, own = self.layers[tag](summaries.take(words, 0)), forms.take(words)
            pronouns = self.offsets.add(tag, own, strings, totals)
            if clauses and tag in VERBS:
                for row, word in zip(totals, words.tolist(), strict=True):
                    if word in clauses:
                        row[: len(classes)] += self._clause_offsets(tag, clauses[word], chosen)
            chosen[words] = best = classes.take(totals.argmax(1))
            for row in pronouns:
                bundle = self.of_pronoun(tag, strings[own.item(row)], best.item(row))
                if bundle != self.bundles[best.item(row)]:
                    mended[words.item(row)] = bundle
            for row, shares in _in_doubt(totals) if with_rivals else ():
                rivals[words.item(row)] = self._rivals(tag, strings[own.item(row)], shares)
        return choices

    def _groups(self, upos: np.ndarray, strings: Any) -> Iterator[tuple[str, np.ndarray]]:
        """Some words at a time, with their UPOS. Verbs come last, to agree with their subjects."""
        keys = upos.astype(np.uint8)
        order, sizes = keys.argsort(kind="stable"), np.bincount(keys)
        (present,) = sizes.nonzero()
        edges = pairwise([0, *sizes.take(present).cumsum().tolist()])
        runs = {strings[key]: run for key, run in zip(present.tolist(), edges, strict=True)}
        for tag in sorted(runs.keys() & self.tags.keys(), key=VERBS.__contains__):
            first, end = runs[tag]
            for start in range(first, end, _WORDS_AT_ONCE):
                yield tag, order[start : min(start + _WORDS_AT_ONCE, end)]

    def _bundle(self, tag: str, form: str, chosen: int) -> str:
        return with_certain_values(self.lang, tag, form, self.bundles[chosen])

    def _rivals(self, tag: str, form: str, shares: np.ndarray) -> str:
        likely = np.flatnonzero(shares > shares.max() / 500)
        bundles = [self._bundle(tag, form, own) for own in self.tags[tag][0][likely]]
        pairs = zip(bundles, shares[likely].tolist(), strict=True)
        return written_rivals(bundles[shares[likely].argmax()], pairs)

    def _clause_offsets(self, tag: str, clause: Clause, chosen: np.ndarray) -> Any:
        offsets = sum(self.clue_offsets(tag, clue) for clue in clause.clues if clue in self.clauses)
        subject = {} if clause.pronoun is None else parsed(self.bundles[chosen[clause.pronoun]])
        person, odds = subject.get("Person"), self.clauses.get(clause.clues[0], {})
        # The rule is for pronouns that a treebank has too seldom to show what they take. A polite
        # one may take the third person.
        is_shown = odds.get("Person=3", 0) < -2 or odds.get(f"Person={person}", 0) < 0
        if person in ("1", "2") and "Polite" not in subject and not is_shown:
            persons = self.persons[self.tags[tag][0]]
            return offsets - DISAGREEMENT * ((persons != person) & (persons != ""))
        return offsets

    def _clue_offsets(self, tag: str, clue: str) -> np.ndarray:
        odds, bundles = self.clauses[clue], (self.bundles[own] for own in self.tags[tag][0])
        sums = [sum(odds.get(value, 0) for value in clause_values(bundle)) for bundle in bundles]
        return CLAUSE_WEIGHT * np.array(sums, dtype=np.float32)


def _in_doubt(totals: np.ndarray) -> Iterable[tuple[int, np.ndarray]]:
    """The rows of scores that leave a doubt, each with its probabilities."""
    shares = np.exp(totals - totals.max(1, keepdims=True))
    shares /= shares.sum(1, keepdims=True)
    return ((row, shares[row]) for row in np.flatnonzero(shares.max(1) <= 1 - LEAST_SHARE).tolist())
