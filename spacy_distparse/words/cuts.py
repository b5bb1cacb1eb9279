"""Deciding which gaps between a chunk's atoms are token boundaries.

The language's rules give each gap a first score, and a linear model corrects it to fit the
treebank. What the treebank never shows is therefore left as the rules have it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from . import linear
from .atoms import EMOJI, fold, script, shape
from .gaps import context_features, gap_features, needs_context, unbreakable
from .rules import RuleSplitter
from .runs import LONGEST_WORD, jackknife, run_features
from .scan import CONTEXTS
from .templates import atoms_of, template

Template = tuple[str, ...]

_RULE_PRIOR = 2.5
_PENALTY = 0.3


class GoldChunk(NamedTuple):
    atoms: list[str]
    cuts: tuple[int, ...]
    """The index of each token's first atom, apart from 0."""
    context: int


class _Gap(NamedTuple):
    place: int
    features: list[str]
    prior: float


@dataclass
class Cuts:
    """What is learned about token boundaries."""

    weights: dict[str, float] = field(default_factory=dict)
    telling: set[str] = field(default_factory=set)
    """Pairs of atoms that are cut differently from others of their shape: "corp.", "anti-"."""
    unspaced: set[str] = field(default_factory=set)
    """Scripts that are written without spaces."""
    words: set[str] = field(default_factory=set)
    """The words of those scripts, as atoms joined by spaces."""
    symmetric: set[str] = field(default_factory=set)
    """Of "-" and "/", those that inside a word are cut on both sides or on neither."""
    openers: set[str] = field(default_factory=set)
    closers: set[str] = field(default_factory=set)
    """Marks that are always cut from a chunk's first or last word or number."""

    def predict(self, atoms: Template, rules: RuleSplitter) -> tuple[tuple[int, ...], ...]:
        """The cuts of a template: one answer, or one for each context if that matters.

        Only a final full stop depends on the context, which is how the next chunk begins.
        """
        gaps, cuts = self._gaps(atoms, rules, self.words.__contains__)
        last: list[bool] = []
        scores = {}
        for index, features, prior in gaps:
            total = prior + linear.score(self.weights, features)
            if needs_context(atoms, index):
                for context in range(CONTEXTS):
                    extra = context_features(atoms, prior, context)
                    last.append(total + linear.score(self.weights, extra) > 0)
            else:
                scores[index] = total
        for index in _inner_hyphens(atoms):
            if atoms[index] in self.symmetric and index in scores and index + 1 in scores:
                scores[index] = scores[index + 1] = scores[index] + scores[index + 1]
        cuts += [index for index, total in scores.items() if total > 0]
        answers = tuple((*sorted(cuts), *[len(atoms) - 1] * cut) for cut in last or [False])
        return answers if len(set(answers)) > 1 else answers[:1]

    def learn(self, chunks: Sequence[GoldChunk], rules: RuleSplitter) -> None:
        """Fit the treebank's chunks, starting from what is already known."""
        self.telling |= _telling_pairs(chunks)
        self.symmetric = _symmetric_marks(chunks)
        self.openers, self.closers = _loose_marks(chunks)
        counts = Counter(
            (template(atoms, self.telling), cuts, context if atoms[-1] == "." else 0)
            for atoms, cuts, context in chunks
            if len(atoms) > 1
        )
        words = [self._unspaced_words(atoms, cuts) for atoms, cuts, _ in counts]

        def samples() -> Iterator[linear.Sample]:
            for (atoms, cuts, context), known in zip(counts, jackknife(words), strict=True):
                gold, count = set(cuts), counts[atoms, cuts, context]
                is_word = _either(self.words.__contains__, known)
                for index, features, prior in self._gaps(atoms, rules, is_word)[0]:
                    if needs_context(atoms, index):
                        features += context_features(atoms, prior, context)
                    prior += linear.score(self.weights, features)
                    yield linear.Sample(features, prior, index in gold, count)

        for feature, weight in linear.fit(samples(), penalty=_PENALTY).items():
            self.weights[feature] = round(self.weights.get(feature, 0.0) + weight, 2)
        self.words.update(*words)

    def _is_unspaced(self, atom: str) -> bool:
        return atom[0].isalpha() and script(atom[0]) in self.unspaced

    def _unspaced_words(self, atoms: Template, cuts: tuple[int, ...]) -> list[str]:
        if not self.unspaced:
            return []
        words = (atoms[start:end] for start, end in pairwise((0, *cuts, len(atoms))))
        return [" ".join(word).lower() for word in words if len(word) <= LONGEST_WORD]

    def _gaps(
        self, atoms: Template, rules: RuleSplitter, is_word: Callable[[str], bool]
    ) -> tuple[list[_Gap], list[int]]:
        """The gaps that the model decides, and those that are cut whatever it says."""
        offsets = [0, *accumulate(map(len, atoms))]
        text = "".join(atoms)
        # The rules list "Mr." but not "MR.".
        titled = text.title() if text.isascii() and text.isupper() else text
        by_rule = rules.cuts(titled if titled in rules.rules.exceptions else text)
        lower = [atom.lower() for atom in atoms]
        shapes = [shape(atom) for atom in atoms]
        alone = [self._is_unspaced(atom) for atom in atoms]
        in_runs = list(run_features(lower, shapes, is_word)) if any(alone) else []
        protected: set[int] = set()
        for start, end in unbreakable(text, by_rule, rules.rules.exceptions):
            protected.update(range(bisect_left(offsets, start) + 1, bisect_left(offsets, end)))
        gaps, cuts = [], []
        for index in range(1, len(atoms)):
            if EMOJI in atoms[index - 1 : index + 1]:
                cuts.append(index)
            elif in_runs and not (atoms[index - 1] + atoms[index]).isascii():
                prior = 0.0 if alone[index - 1] and alone[index] else _RULE_PRIOR
                gaps.append(_Gap(index, in_runs[index - 1], prior))
            elif index not in protected:
                cut = offsets[index] in by_rule
                features = gap_features(lower, shapes, index, cut)
                gaps.append(_Gap(index, features, _RULE_PRIOR if cut else -_RULE_PRIOR))
        return gaps, cuts


def exception_pairs(rules: RuleSplitter) -> set[str]:
    """The words that the rules single out, which a template must therefore keep."""
    pairs = {"http:", "https:", "mailto:"}
    for text in rules.rules.exceptions:
        pairs.update(map("".join, pairwise(atoms_of(fold(text).lower(), ()))))
    return pairs


def _telling_pairs(chunks: Sequence[GoldChunk]) -> set[str]:
    """Neighbouring atoms that are not cut as most of their shape are."""
    gaps = Counter(
        (fold(left), fold(right), index in cuts)
        for atoms, cuts, _ in chunks
        for index, (left, right) in enumerate(pairwise(atoms), 1)
    )
    votes: Counter[tuple[str, str]] = Counter()
    for (left, right, cut), count in gaps.items():
        votes[shape(left), shape(right)] += count if cut else -count
    return {
        (left + right).lower()
        for left, right, cut in gaps
        if cut != (votes[shape(left), shape(right)] > 0) and 2 < len(left + right) < 20
    }


def _loose_marks(chunks: Sequence[GoldChunk]) -> tuple[set[str], set[str]]:
    counts: Counter[tuple[int, str, bool]] = Counter()
    for atoms, cuts, _ in chunks:
        if len(atoms) > 1:
            for edge, neighbour, gap in ((0, 1, 1), (-1, -2, len(atoms) - 1)):
                if atoms[neighbour].isalnum():
                    counts[edge, fold(atoms[edge]), gap in cuts] += 1
    openers, closers = (
        {
            mark
            for mark in ',;:?!()[]"'
            if counts[edge, mark, True] > 20 + 200 * counts[edge, mark, False]
        }
        for edge in (0, -1)
    )
    return openers, closers


def _inner_hyphens(atoms: Sequence[str]) -> list[int]:
    return [
        index
        for index in range(1, len(atoms) - 1)
        if atoms[index] in ("-", "/") and (atoms[index - 1][0] + atoms[index + 1][0]).isalnum()
    ]


def _symmetric_marks(chunks: Sequence[GoldChunk]) -> set[str]:
    counts = Counter(
        (atoms[index], (index in cuts) == (index + 1 in cuts))
        for atoms, cuts, _ in chunks
        for index in _inner_hyphens(atoms)
    )
    return {mark for mark in "-/" if counts[mark, True] >= 20 * counts[mark, False]}


def _either(first: Callable[[str], bool], second: Callable[[str], bool]) -> Callable[[str], bool]:
    return lambda word: first(word) or second(word)
