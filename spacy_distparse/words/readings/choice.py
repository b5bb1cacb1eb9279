"""Choosing each word's bundle of features, from the network's scores and the language's table."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from ..feature_values import parsed
from .clauses import VERBS, Clause, clause_values
from .endings import EndingTable
from .pronouns import with_certain_values
from .rivals import LEAST_SHARE as LEAST_RIVAL
from .rivals import written_rivals

# Chosen on the development files of 27 languages. Scores are logarithms of probabilities.
FORM_WEIGHT = 0.6  # of what a treebank's counts say, beside the network's score
SMOOTHING = 1.0  # the weight of a shorter ending, in counts for each class of the longer one
LEAST_SHARE = 1e-4  # of the commonest class's, so that the network can always overrule the counts
# The cost of a reading that the word lists lack: for a verb that they have whole, for one that is
# judged by its ending, and for any other word.
UNLISTED_WHOLE, UNLISTED_VERB, UNLISTED_OTHER = 50.0, 20.0, 5.0
DISAGREEMENT = 12.0  # the cost of a person that a subject in the first or second does not have
CLAUSE_WEIGHT = 1.0  # of what a verb's clause says
# A student has learned what the biases and counts told its teacher, but for the rarest words.
DISTILLED_WEIGHT = 0.5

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
    - `external_tags` has, for each UPOS, the values of `ExtPos` that a rule may give it;
    - `distilled` says that the network has learned from a teacher with this table.
    """

    def __init__(self, description: dict[str, Any], lang: str = "xx") -> None:
        self.lang = lang if "table_classes" in description else "xx"
        self.size = len(description["classes"])
        self.empty = description["classes"].index("_")
        self.has_external_tag = np.array(["ExtPos=" in name for name in description["classes"]])
        self.weight = DISTILLED_WEIGHT if description.get("distilled") else 1.0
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
        self.persons = np.array([parsed(bundle).get("Person", "") for bundle in self.bundles])
        self.clue_offsets = lru_cache(_CACHED_WORDS)(self._clue_offsets)
        self.offsets = lru_cache(_CACHED_WORDS)(self._offsets)

    def best(
        self,
        layer: Callable,
        summaries: np.ndarray,
        tags: list[str],
        forms: list[str],
        clauses: Mapping[int, Clause],
        rivals: dict[int, str] | None = None,
    ) -> np.ndarray:
        """int [words]: each word's class. `layer` scores all the classes from the `summaries`.

        The words that are in doubt are entered in `rivals`, as `written_rivals` has them.
        """
        chosen, places = np.full(len(tags), self.empty), defaultdict(list)
        for place, tag in enumerate(tags):
            places[tag].append(place)
        # Verbs come last, to agree with their subjects.
        for tag in sorted(places.keys() & self.tags.keys(), key=VERBS.__contains__):
            classes = self.tags[tag][0]
            if len(classes) == 1:
                chosen[places[tag]] = classes[0]
                continue
            for start in range(0, len(places[tag]), _WORDS_AT_ONCE):
                words = places[tag][start : start + _WORDS_AT_ONCE]
                totals = layer(summaries[words])[:, classes]
                for row, word in zip(totals, words, strict=True):
                    row += self.offsets(tag, forms[word])
                    if word in clauses:
                        row += self._clause_offsets(tag, clauses[word], chosen)
                chosen[words] = classes[totals.argmax(1)]
                if rivals is not None:
                    shares = np.exp(totals - totals.max(1, keepdims=True))
                    shares /= shares.sum(1, keepdims=True)
                    for row in np.flatnonzero(shares.max(1) <= 1 - LEAST_RIVAL).tolist():
                        rivals[words[row]] = self._rivals(tag, forms[words[row]], shares[row])
        return chosen

    def bundle(self, tag: str, form: str, chosen: int) -> str:
        """What a word of that class is given."""
        return with_certain_values(self.lang, tag, form, self.bundles[chosen])

    def _rivals(self, tag: str, form: str, shares: np.ndarray) -> str:
        likely = np.flatnonzero(shares > shares.max() / 500)
        bundles = [self.bundle(tag, form, own) for own in self.tags[tag][0][likely]]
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

    def _offsets(self, tag: str, form: str) -> np.ndarray:
        """float16 [the tag's classes]: what the table adds to the network's scores."""
        classes, biases = self.tags[tag]
        evidence = np.zeros(len(classes))
        if self.counts and (rows := list(self.counts.find(tag, form))):
            evidence += self.weight * form_scores(self._shares(rows)[classes])
        if self.listed and (rows := list(self.listed.find(listed_tag(tag), form))):
            of_verb = UNLISTED_WHOLE if self.listed.has_whole("VERB", form) else UNLISTED_VERB
            costs = np.full(self.size, of_verb if tag in VERBS else UNLISTED_OTHER)
            costs[rows[-1][0]] = 0
            evidence -= costs[classes]
        evidence[classes >= self.known] = 0
        return (self.weight * biases + evidence).astype(np.float16)

    def _shares(self, rows: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """[classes]: Witten-Bell smoothing of each ending's counts by those of the shorter ones."""
        shares = np.full(self.size, 1 / self.size)
        for classes, counts in rows:
            weight = SMOOTHING * len(classes)
            shares *= weight
            shares[classes] += counts
            shares /= weight + counts.sum()
        return shares
