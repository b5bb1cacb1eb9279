"""Choosing each word's bundle of features, from the network's scores and the language's table."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from .clauses import VERBS, clause_values
from .endings import EndingTable

# Chosen on the development files of 27 languages. Scores are logarithms of probabilities.
FORM_WEIGHT = 0.6  # of what a treebank's counts say, beside the network's score
SMOOTHING = 1.0  # the weight of a shorter ending, in counts for each class of the longer one
LEAST_SHARE = 1e-4  # of the commonest class's, so that the network can always overrule the counts
UNLISTED_VERB, UNLISTED_OTHER = 20.0, 5.0  # the cost of a reading that the word lists lack
CLAUSE_WEIGHT = 1.0  # of what a verb's clause says

_CACHED_WORDS = 8192
_WORDS_AT_ONCE = 512


def listed_tag(tag: str) -> str:
    return "VERB" if tag in VERBS else tag


def form_scores(shares: np.ndarray) -> np.ndarray:
    return FORM_WEIGHT * np.log(np.maximum(shares / shares.max(), LEAST_SHARE))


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
    - `external_tags` has, for each UPOS, the values of `ExtPos` that a rule may give it.
    """

    def __init__(self, description: dict[str, Any]) -> None:
        self.size = len(description["classes"])
        self.empty = description["classes"].index("_")
        self.has_external_tag = np.array(["ExtPos=" in name for name in description["classes"]])
        self.known = description.get("table_classes", 0)
        self.tags = {
            tag: (np.array(own["classes"], dtype=int), np.array(own["biases"], dtype=np.float32))
            for tag, own in description["tags"].items()
        }
        for classes, biases in self.tags.values():
            if not (
                0 < len(classes) == len(biases) and 0 <= min(classes) <= max(classes) < self.size
            ):
                raise ValueError("its tags do not fit its classes")
        self.counts, self.listed = (
            EndingTable.from_text(description[name], self.size) if name in description else None
            for name in ("counts", "listed")
        )
        self.bundles, self.clauses = description["classes"], description.get("clauses", {})
        self.clue_offsets = lru_cache(_CACHED_WORDS)(self._clue_offsets)
        self.offsets = lru_cache(_CACHED_WORDS)(self._offsets)

    def best(
        self,
        layer: Callable,
        summaries: np.ndarray,
        tags: list[str],
        forms: list[str],
        clues: Mapping[int, list[str]],
    ) -> np.ndarray:
        """int [words]: each word's class. `layer` scores all the classes from the `summaries`.

        `clues` are those of `clause_clues`.
        """
        chosen = np.full(len(tags), self.empty)
        for start in range(0, len(tags), _WORDS_AT_ONCE):
            scores, places = layer(summaries[start : start + _WORDS_AT_ONCE]), defaultdict(list)
            for place, tag in enumerate(tags[start : start + _WORDS_AT_ONCE]):
                places[tag].append(place)
            for tag in places.keys() & self.tags.keys():
                own, classes = np.array(places[tag]), self.tags[tag][0]
                totals = scores[own[:, None], classes]
                for row, word in enumerate((start + own).tolist() if len(classes) > 1 else []):
                    totals[row] += self.offsets(tag, forms[word])
                    for clue in filter(self.clauses.__contains__, clues.get(word, ())):
                        totals[row] += self.clue_offsets(tag, clue)
                chosen[start + own] = classes[totals.argmax(1)]
        return chosen

    def _clue_offsets(self, tag: str, clue: str) -> np.ndarray:
        odds, bundles = self.clauses[clue], (self.bundles[own] for own in self.tags[tag][0])
        sums = [sum(odds.get(value, 0) for value in clause_values(bundle)) for bundle in bundles]
        return CLAUSE_WEIGHT * np.array(sums, dtype=np.float32)

    def _offsets(self, tag: str, form: str) -> np.ndarray:
        """float16 [the tag's classes]: what the table adds to the network's scores."""
        classes, biases = self.tags[tag]
        evidence = np.zeros(len(classes))
        if self.counts and (rows := list(self.counts.find(tag, form))):
            evidence += form_scores(self._shares(rows)[classes])
        if self.listed and (rows := list(self.listed.find(listed_tag(tag), form))):
            costs = np.full(self.size, UNLISTED_VERB if tag in VERBS else UNLISTED_OTHER)
            costs[rows[-1][0]] = 0
            evidence -= costs[classes]
        evidence[classes >= self.known] = 0
        return (biases + evidence).astype(np.float16)

    def _shares(self, rows: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """[classes]: Witten-Bell smoothing of each ending's counts by those of the shorter ones."""
        shares = np.full(self.size, 1 / self.size)
        for classes, counts in rows:
            weight = SMOOTHING * len(classes)
            shares *= weight
            shares[classes] += counts
            shares /= weight + counts.sum()
        return shares
