"""What a verb's clause says of its mood, person and number, where its form leaves them open.

*Je vois* and *tu vois* differ in the subject, and *se ganhar* and *para ganhar* in the marker.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...treebank.sentence import Sentence
from ..feature_values import parsed
from .endings import spelling

VERBS = ("AUX", "VERB")

_FEWEST_CLAUSES = 3  # with a clue
_SMOOTHING = 4.0  # clauses, with the values of all verbs
_NOT_FINITE = 2  # The network counts it in several features at once, so a clue must too.
_RELATIONS = {"expl:subj": "nsubj"}
_STEM = 5  # characters of the word on which a clause depends


class Clause(NamedTuple):
    pronoun: int | None  # the word that is its subject, if that is one
    clues: list[str]  # The first is that of its subject.


def clause_clues(
    forms: Sequence[str], tags: Sequence[str], heads: Sequence[int], labels: Sequence[str]
) -> dict[int, Clause]:
    """For the verb that can be finite in each clause. A head is an index, and a root is its own."""
    dependents: dict[tuple[int, str], list[int]] = defaultdict(list)
    relations = [_RELATIONS.get(label) or label.partition(":")[0].lower() for label in labels]
    for word, (head, relation) in enumerate(zip(heads, relations, strict=True)):
        dependents[head, "aux" if relation == "cop" else relation].append(word)

    def spelled(words: Iterable[int]) -> str:
        return "".join(spelling(forms[word]) for word in words)

    clauses = {}
    for word, relation in enumerate(relations):
        verb = dependents.get((word, "aux"), [word])[0]
        if tags[verb] not in VERBS or relation in ("aux", "cop"):
            continue
        subjects = dependents.get((word, "nsubj"), [])[:1]
        pronouns = [own for own in subjects if tags[own] == "PRON"]
        clues = ["subject" + spelled(pronouns) if subjects else f"{relation} without a subject"]
        if relation == "root" and not subjects and forms[verb].istitle():
            clues.append("opens the sentence")
        marks = dependents.get((word, "mark"), [])
        marker = spelled(
            own for mark in marks for own in [mark, *dependents.get((mark, "fixed"), [])]
        )
        if marker:
            clues += f"mark{marker}", f"under{spelled([heads[word]])[:_STEM]},{marker}"
        clauses[verb] = Clause(pronouns[0] if pronouns else None, clues)
    return clauses


def clause_values(bundle: str) -> list[str]:
    """Those that a clue speaks of. "Mood=" is that of a verb without one."""
    own = parsed(bundle)
    agreeing = ("Number", "Person") if "Person" in own else ()
    return [f"{name}={own.get(name, '')}" for name in ("Mood", *agreeing)]


def learn_clauses(sentences: Iterable[Sentence]) -> dict[str, dict[str, float]]:
    """For each clue and value, the logarithm of how much likelier the clue makes the value."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    everywhere: Counter[str] = Counter()
    for sentence in sentences:
        heads = [head - 1 if head > 0 else word for word, head in enumerate(sentence.heads)]
        for verb, own in clause_clues(
            sentence.forms, sentence.upos, heads, sentence.deprels
        ).items():
            for counter in everywhere, *(counts[clue] for clue in own.clues):
                counter.update(clause_values(sentence.feats[verb]))

    def totals(values: Counter[str]) -> Counter[str]:
        return Counter(value.partition("=")[0] for value in values.elements())

    clauses, overall = {}, totals(everywhere)
    for clue, values in sorted(counts.items()):
        if (own_totals := totals(values))["Mood"] < _FEWEST_CLAUSES:
            continue
        odds = {}
        for value, count in sorted(everywhere.items()):
            name = value.partition("=")[0]
            usual = count / overall[name]
            share = (values[value] + _SMOOTHING * usual) / (own_totals[name] + _SMOOTHING)
            weight = _NOT_FINITE if value == "Mood=" else 1
            odds[value] = round(weight * math.log(share / usual), 1)
        if any(odds.values()):
            clauses[clue] = {value: score for value, score in odds.items() if score}
    return clauses
