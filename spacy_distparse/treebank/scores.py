"""The scores of the CoNLL 2018 shared task (Zeman et al. 2018), and finer ones.

Those are exact match, and scores for each label and for each value of a feature.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import DistparseError
from ..pickles import stable_name
from .alignment import Layout, align_words
from .conllu import read_conllu
from .sentence import Sentence, word_on_cycle
from .tagsets import CONTENT_RELATIONS, FUNCTION_RELATIONS, UNIVERSAL_FEATURES, UPOS_TAGS

_ROOT, _UNKNOWN, _UNALIGNED = -1, -2, -3


@stable_name
class Score(NamedTuple):
    """Counts, and the percentages that follow from them."""

    correct: int
    gold: int
    system: int
    aligned: int | None = None

    @property
    def precision(self) -> float:
        return _percent(self.correct, self.system)

    @property
    def recall(self) -> float:
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.correct, self.gold + self.system)

    @property
    def aligned_accuracy(self) -> float | None:
        return None if self.aligned is None else _percent(self.correct, self.aligned)


def _percent(part: int, whole: int) -> float:
    return 100 * (part / whole) if whole else 0.0


@stable_name
@dataclass(frozen=True)
class Evaluation:
    """`evaluation["LAS"].f1` is the official LAS."""

    metrics: dict[str, Score]
    """Tokens, Sentences, Words, UPOS, XPOS, UFeats, AllTags, Lemmas, UAS, LAS, CLAS, MLAS, BLEX."""
    by_sentence: dict[str, NDArray[np.int64]]
    """For each metric, [gold sentences, 3]: the correct, gold and system counts."""
    labels: dict[str, Score]
    """LAS for each relation, without subtypes."""
    uem: float
    """The percentage of gold sentences with their boundaries and all their heads right."""
    lem: float
    """The same with all labels right too."""
    features: dict[str, Score] = field(default_factory=dict)
    """For each value of a feature, such as "Mood=Sub": the words that have it."""
    verb_features: dict[str, Score] = field(default_factory=dict)
    """The same among verbs and auxiliaries, where the pronouns' persons cannot hide theirs."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"features": {}, "verb_features": {}} | state)  # 0.1 stored neither.

    def __getitem__(self, metric: str) -> Score:
        return self.metrics[metric]

    def to_dict(self) -> dict[str, Any]:
        """F1 by lower-case metric name, exact match, and the counts and rates behind them."""

        def describe(score: Score) -> dict[str, Any]:
            names = (*score._fields, "precision", "recall", "f1", "aligned_accuracy")
            return {name: value for name in names if (value := getattr(score, name)) is not None}

        return {name.lower(): score.f1 for name, score in self.metrics.items()} | {
            "uem": self.uem,
            "lem": self.lem,
            "details": {name.lower(): describe(score) for name, score in self.metrics.items()},
            "labels": {label: describe(score) for label, score in self.labels.items()},
            "features": {value: describe(score) for value, score in self.features.items()},
            "verb_features": {value: describe(s) for value, s in self.verb_features.items()},
        }


class _Words:
    """One side's words as arrays. Heads count through the whole file."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        def column(values: Iterable[Any]) -> NDArray[Any]:
            return np.fromiter(values, dtype=object)

        heads: list[int] = []
        for sentence in sentences:
            if word := word_on_cycle(sentence.heads):
                raise DistparseError(
                    f"{sentence.place}: the heads form a cycle through word {word}."
                )
            before = len(heads) - 1
            heads += [before + h if h > 0 else _UNKNOWN if h else _ROOT for h in sentence.heads]
        self.layout = Layout(sentences)
        self.starts = np.array([word.start for word in self.layout.words], dtype=np.int64)
        self.heads = np.array(heads, dtype=np.int64)
        self.upos = column(tag for s in sentences for tag in s.upos)
        self.xpos = column(tag for s in sentences for tag in s.xpos)
        self.lemmas = column(lemma for s in sentences for lemma in s.lemmas)
        self.all_feats = column(feats for s in sentences for feats in s.feats)
        self.feats = column(map(_universal, self.all_feats))
        self.verbs = (self.upos == "VERB") | (self.upos == "AUX")
        self.labels = column(label.partition(":")[0] for s in sentences for label in s.deprels)
        self.content = np.array([label in CONTENT_RELATIONS for label in self.labels], dtype=bool)
        forms = (word.form for word in self.layout.words)
        self.punctuation = np.array(list(map(_is_punctuation, forms, self.upos)), dtype=bool)

    def function_words(self, identity: Sequence[int]) -> NDArray[Any]:
        """For each word, what MLAS compares of its functional dependents."""
        found = np.fromiter((() for _ in self.heads), dtype=object)
        for i, (head, label) in enumerate(zip(self.heads.tolist(), self.labels, strict=True)):
            if head >= 0 and label in FUNCTION_RELATIONS:
                found[head] += (identity[i], label, self.upos[i], self.feats[i])
        return found


@lru_cache(maxsize=4096)
def _universal(feats: str) -> str:
    return "|".join(sorted(f for f in feats.split("|") if f.split("=")[0] in UNIVERSAL_FEATURES))


def _value_scores(gold: Iterable[str], system: Iterable[str], pairs: Iterable[tuple]) -> dict:
    """From each side's FEATS, and the (gold, system) FEATS of the aligned words."""

    def values(feats: str) -> set[str]:
        return {value for value in feats.split("|") if "=" in value}

    def counted(groups: Iterable[tuple[set[str], int]]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for own, count in groups:
            counts.update(dict.fromkeys(own, count))
        return counts

    hits = counted((values(a) & values(b), count) for (a, b), count in Counter(pairs).items())
    wanted, given = (
        counted((values(feats), count) for feats, count in Counter(side).items())
        for side in (gold, system)
    )
    return {x: Score(hits[x], wanted[x], given[x]) for x in sorted(wanted | given)}


def _feature_scores(
    ours: _Words, theirs: _Words, g: np.ndarray, s: np.ndarray
) -> tuple[dict[str, Score], dict[str, Score]]:
    """Of all words, and of the verbs. The gold tag says whether an aligned word is a verb."""
    gold, system, is_verb = ours.all_feats, theirs.all_feats, ours.verbs[g]
    their_verbs = theirs.verbs.copy()
    their_verbs[s] = is_verb
    verb_pairs = zip(gold[g[is_verb]], system[s[is_verb]], strict=True)
    return (
        _value_scores(gold, system, zip(gold[g], system[s], strict=True)),
        _value_scores(gold[ours.verbs], system[their_verbs], verb_pairs),
    )


def _is_punctuation(form: str, tag: str) -> bool:
    if tag in UPOS_TAGS:
        return tag == "PUNCT"
    return all(unicodedata.category(character)[0] == "P" for character in form)


def evaluate(
    gold: Iterable[Sentence], system: Iterable[Sentence], *, punctuation: bool = True
) -> Evaluation:
    """Score `system`, whose tokens and sentences may differ from `gold`'s but not its text.

    Attachment scores leave out words whose gold head is "_" and, with `punctuation=False`,
    words whose gold tag is PUNCT.
    """
    ours, theirs = _Words(list(gold)), _Words(list(system))
    g, s = np.array(align_words(ours.layout, theirs.layout), dtype=np.int64).reshape(-1, 2).T
    # The two extra entries map the system's _UNKNOWN and _ROOT.
    in_gold = np.array([_UNALIGNED] * (len(theirs.heads) + 1) + [_ROOT])
    in_gold[s] = g

    upos, xpos = ours.upos[g] == theirs.upos[s], ours.xpos[g] == theirs.xpos[s]
    feats = ours.feats[g] == theirs.feats[s]
    lemma = (ours.lemmas[g] == theirs.lemmas[s]) | (ours.lemmas[g] == "_")
    head = ours.heads[g] == in_gold[theirs.heads[s]]
    arc = head & (ours.labels[g] == theirs.labels[s])
    function_words = (
        ours.function_words(range(len(ours.heads)))[g] == theirs.function_words(in_gold.tolist())[s]
    )

    every = np.ones(len(ours.heads), dtype=bool), np.ones(len(theirs.heads), dtype=bool)
    attached = (
        (ours.heads != _UNKNOWN) & (punctuation | ~ours.punctuation),
        punctuation | ~theirs.punctuation,
    )
    attached[1][s] = attached[0][g]
    content = attached[0] & ours.content, attached[1] & theirs.content

    sentence_ends = np.array([end for _, end in ours.layout.sentences], dtype=np.int64)

    def tally(*starts: Any) -> NDArray[np.int64]:
        indexes = (np.searchsorted(sentence_ends, x, side="right") for x in starts)
        return np.stack([np.bincount(i, minlength=len(sentence_ends)) for i in indexes], axis=1)

    by_sentence = {}
    aligned = {}
    for name, left, right in (
        ("Tokens", ours.layout.tokens, theirs.layout.tokens),
        ("Sentences", ours.layout.sentences, theirs.layout.sentences),
    ):
        groups = set(left) & set(right), left, right
        by_sentence[name] = tally(*([start for start, _ in spans] for spans in groups))
    for name, matches, (gold_scored, system_scored) in (
        ("Words", np.ones(len(g), dtype=bool), every),
        ("UPOS", upos, every),
        ("XPOS", xpos, every),
        ("UFeats", feats, every),
        ("AllTags", upos & xpos & feats, every),
        ("Lemmas", lemma, every),
        ("UAS", head, attached),
        ("LAS", arc, attached),
        ("CLAS", arc, content),
        ("MLAS", arc & upos & feats & function_words, content),
        ("BLEX", arc & lemma, content),
    ):
        correct = ours.starts[g[matches & gold_scored[g]]]
        by_sentence[name] = tally(correct, ours.starts[gold_scored], theirs.starts[system_scored])
        if name != "Words":
            aligned[name] = int(gold_scored[g].sum())

    def exact_match(metric: str) -> float:
        counts = by_sentence[metric]
        exact = (counts[:, 0] == counts[:, 1]) & (by_sentence["Sentences"][:, 0] == 1)
        return _percent(int(exact.sum()), len(exact))

    metrics = {}
    for name, counts in by_sentence.items():
        correct, in_gold_file, in_system_file = counts.sum(axis=0).tolist()
        metrics[name] = Score(correct, in_gold_file, in_system_file, aligned.get(name))
    hits = Counter(ours.labels[g[arc & attached[0][g]]])
    wanted, given = Counter(ours.labels[attached[0]]), Counter(theirs.labels[attached[1]])
    labels = {x: Score(hits[x], wanted[x], given[x]) for x in sorted(wanted | given)}
    exact = exact_match("UAS"), exact_match("LAS")
    return Evaluation(metrics, by_sentence, labels, *exact, *_feature_scores(ours, theirs, g, s))


def evaluate_files(gold: Path | str, system: Path | str, *, punctuation: bool = True) -> Evaluation:
    """`evaluate` on two CoNLL-U files."""
    sentences = list(read_conllu(gold))
    if not sentences:
        raise DistparseError(f"{gold} has no sentences to score against.")
    return evaluate(sentences, read_conllu(system), punctuation=punctuation)
