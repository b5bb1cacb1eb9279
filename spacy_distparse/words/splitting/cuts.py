"""Deciding which gaps between a chunk's atoms are token boundaries.

The language's rules give each gap a first score, and a linear model corrects it to fit the
treebank. What the treebank never shows is therefore left as the rules have it.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from .. import linear
from .atoms import EMOJI, fold, script, shape
from .gaps import context_features, gap_features, needs_context, unbreakable
from .patterns import PATTERNS, regular_gaps, upheld_patterns
from .rules import RuleSplitter
from .runs import run_features
from .scan import CONTEXTS
from .stops import CUT, OPEN, Stops
from .templates import atoms_of, template
from .usage import Usage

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
    """Scripts that are written without spaces, unless a `WordFinder` splits them."""
    words: set[str] = field(default_factory=set)
    """Their words, as atoms joined by spaces. Only a tokenizer stored by version 0.1 has any."""
    symmetric: set[str] = field(default_factory=set)
    """Of "-" and "/", those that inside a word are cut on both sides or on neither."""
    openers: set[str] = field(default_factory=set)
    closers: set[str] = field(default_factory=set)
    """Marks that are always cut from a chunk's first or last word or number."""
    patterns: set[str] = field(default_factory=set)
    """The names of the regular patterns that hold."""
    hyphenated: set[str] = field(default_factory=set)
    """Words that take the hyphen before them wherever the rules say so: French "dit" "-il"."""
    singly: bool = False
    """Whether all gaps in a script without spaces are cut, for a `Chooser` to join again."""

    def predict(
        self, atoms: Template, rules: RuleSplitter, stops: Stops | None = None
    ) -> tuple[tuple[int, ...], ...]:
        """The cuts of a template: one answer, or one for each context if that matters.

        Only a final full stop depends on the context, which is how the next chunk begins.
        """
        last: list[bool] = []
        scores, by_rule = {}, set()
        certain = {index: cut for _, index, cut in regular_gaps(atoms, self.patterns)}
        by_emoji = (
            index for index in range(1, len(atoms)) if EMOJI in atoms[index - 1 : index + 1]
        )
        cuts = [index for index in by_emoji if certain.get(index, True)]
        for index, features, prior in self._gaps(atoms, rules):
            if prior > 0:
                by_rule.add(index)
            total = prior + linear.score(self.weights, features)
            if needs_context(atoms, index) and index not in certain:
                for context in range(CONTEXTS):
                    extra = linear.score(self.weights, context_features(atoms, prior, context))
                    verdict = stops.verdict(atoms, index, context) if stops else OPEN
                    last.append(total + extra > 0 if verdict == OPEN else verdict == CUT)
            else:
                scores[index] = total
        for index in _inner_hyphens(atoms):
            if atoms[index] in self.symmetric and index in scores and index + 1 in scores:
                scores[index] = scores[index + 1] = scores[index] + scores[index + 1]
        for index in _inner_hyphens(atoms):
            rest = (atom.lower() for atom in atoms[index + 1 :] if atom.isalnum())
            if index in by_rule and all(word in self.hyphenated for word in rest):
                # A single letter only links the two: "a" "-t-il".
                links = len(atoms[index - 1]) == 1 and index - 2 in certain
                certain |= {index: not links, index + 1: False}
        certain.update(stops.inner_gaps(atoms) if stops else ())
        cuts += [index for index, total in scores.items() if certain.get(index, total > 0)]
        answers = tuple((*sorted(cuts), *[len(atoms) - 1] * cut) for cut in last or [False])
        return answers if len(set(answers)) > 1 else answers[:1]

    def learn(
        self, chunks: Sequence[GoldChunk], rules: RuleSplitter, usage: Usage | None = None
    ) -> None:
        """Fit the treebank's chunks, starting from what is already known."""
        self.telling |= _telling_pairs(chunks)
        self.hyphenated |= _hyphenated_words(chunks, rules, usage)
        self.telling |= {f"-{word}" for word in self.hyphenated}
        self.symmetric = _symmetric_marks(chunks)
        self.openers, self.closers = _loose_marks(chunks)
        counts = Counter(
            (template(atoms, self.telling), cuts, context if atoms[-1] == "." else 0)
            for atoms, cuts, context in chunks
            if len(atoms) > 1
        )
        self.patterns = upheld_patterns((key[:2] for key in counts), self.patterns or PATTERNS)

        def samples() -> Iterator[linear.Sample]:
            for (atoms, cuts, context), count in counts.items():
                gold = set(cuts)
                for index, features, prior in self._gaps(atoms, rules):
                    if needs_context(atoms, index):
                        features += context_features(atoms, prior, context)
                    if features:
                        prior += linear.score(self.weights, features)
                        yield linear.Sample(features, prior, index in gold, count)

        for feature, weight in linear.fit(samples(), penalty=_PENALTY).items():
            self.weights[feature] = round(self.weights.get(feature, 0.0) + weight, 2)

    def _is_unspaced(self, atom: str) -> bool:
        return atom[0].isalpha() and script(atom[0]) in self.unspaced

    def _gaps(self, atoms: Template, rules: RuleSplitter) -> Iterator[_Gap]:
        """The gaps that the model decides. One at a time, as their features take 1 kB each."""
        offsets = [0, *accumulate(map(len, atoms))]
        # An emoji is no suffix to the French or Persian rules, and would hide the mark before it.
        text = "".join(atoms).rstrip(EMOJI) or EMOJI
        # The rules list "Mr." but not "MR.".
        titled = text.title() if text.isascii() and text.isupper() else text
        by_rule = rules.cuts(titled if titled in rules.exceptions else text)
        lower = [atom.lower() for atom in atoms]
        shapes = [shape(atom) for atom in atoms]
        alone = [self._is_unspaced(atom) for atom in atoms]
        has_runs, is_word = any(alone), self.words.__contains__
        in_runs = list(run_features(lower, shapes, is_word)) if has_runs and not self.singly else []
        protected: set[int] = set()
        for start, end in unbreakable(text, by_rule, rules.exceptions):
            protected.update(range(bisect_left(offsets, start) + 1, bisect_left(offsets, end)))
        for index in range(1, len(atoms)):
            if EMOJI in atoms[index - 1 : index + 1]:
                continue
            if has_runs and not (atoms[index - 1] + atoms[index]).isascii():
                is_even = in_runs and alone[index - 1] and alone[index]
                features = in_runs[index - 1] if in_runs else []
                yield _Gap(index, features, 0.0 if is_even else _RULE_PRIOR)
            elif index not in protected:
                cut = offsets[index] in by_rule
                features = gap_features(lower, shapes, index, cut)
                yield _Gap(index, features, _RULE_PRIOR if cut else -_RULE_PRIOR)


def exception_pairs(rules: RuleSplitter) -> set[str]:
    """The words that the rules single out, which a template must therefore keep."""
    pairs = {"http:", "https:", "mailto:"}
    for text in rules.exceptions:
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
        for (left, right, cut), count in gaps.items()
        if cut != (votes[shape(left), shape(right)] > 0) and 2 < len(left + right) < 20
        # A rare "company's" that is left whole is a slip.
        if cut or right != "'" or len(left) < 4 or count > 2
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


def _hyphenated_words(
    chunks: Sequence[GoldChunk], rules: RuleSplitter, usage: Usage | None
) -> set[str]:
    """The suffixes of that kind in the rules and the text, less those that the treebank refutes."""
    words = set(re.findall(r"[^\W\d_]+", (rules.rules.suffix or "").lower()))
    words = {word for word in words if rules.cuts(f"xxxx-{word}") == {0, 4, 5 + len(word)}}
    if words and usage:
        words |= usage.after_hyphens()
    margins: Counter[str] = Counter()
    for atoms, cuts, _ in chunks:
        for index in _inner_hyphens(atoms):
            word = atoms[index + 1].lower()
            if word in words and not any(map(str.isalpha, atoms[index + 2 :])):
                margins[word] += (
                    1 if index + 1 not in cuts and {index, index - 2} & set(cuts) else -1
                )
    return {word for word in words if margins[word] >= 0} if any(+margins) else set()
