"""Choosing each word's bundle of features, from the network's scores and the language's table."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from .endings import EndingTable

VERBS = ("AUX", "VERB")

# Chosen on the development files of 27 languages. Scores are logarithms of probabilities.
FORM_WEIGHT = 0.5  # of what a treebank's counts say, beside the network's score
SMOOTHING = 2.0  # the weight of a shorter ending, in counts for each class of the longer one
LEAST_SHARE = 1e-3  # of the commonest class's, so that the network can always overrule the counts
UNLISTED_VERB, UNLISTED_OTHER = 20.0, 5.0  # the cost of a reading that the word lists lack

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
        self.offsets = lru_cache(_CACHED_WORDS)(self._offsets)

    def best(
        self, layer: Callable, summaries: np.ndarray, tags: list[str], forms: list[str]
    ) -> np.ndarray:
        """int [words]: each word's class. `layer` scores all the classes from the `summaries`."""
        chosen = np.full(len(tags), self.empty)
        for start in range(0, len(tags), _WORDS_AT_ONCE):
            scores, places = layer(summaries[start : start + _WORDS_AT_ONCE]), defaultdict(list)
            for place, tag in enumerate(tags[start : start + _WORDS_AT_ONCE]):
                places[tag].append(place)
            for tag in places.keys() & self.tags.keys():
                own, classes = np.array(places[tag]), self.tags[tag][0]
                totals = scores[own[:, None], classes]
                if len(classes) > 1:
                    totals += [self.offsets(tag, forms[word]) for word in (start + own).tolist()]
                chosen[start + own] = classes[totals.argmax(1)]
        return chosen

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
