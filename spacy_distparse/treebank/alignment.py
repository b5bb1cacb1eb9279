"""Matching the words of two analyses of one text, as the CoNLL 2018 shared task defines it."""

import os
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import DistparseError
from .sentence import Sentence

Span = tuple[int, int]


class Word(NamedTuple):
    """A word and the characters of its token."""

    start: int
    end: int
    in_multiword: bool
    form: str


class Layout:
    """Where sentences, tokens and words lie in the text, with its spaces taken out."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sources = sentences
        self.sentences: list[Span] = []
        self.tokens: list[Span] = []
        self.words: list[Word] = []
        pieces = []
        end = 0
        for sentence in sentences:
            sentence_start = end
            for surface, forms in _tokens(sentence):
                pieces.append(piece := _comparable(surface))
                start, end = end, end + len(piece)
                self.tokens.append((start, end))
                if forms is None:
                    self.words.append(Word(start, end, False, piece))
                else:
                    self.words += [Word(start, end, True, _comparable(form)) for form in forms]
            self.sentences.append((sentence_start, end))
        self.text = "".join(pieces)

    def describe(self, position: int) -> str:
        """What the text holds at `position`, and in which sentence."""
        if not self.sources:
            return "has no sentences"
        if position >= len(self.text):
            return f"ends with the sentence at {self.sources[-1].place}"
        sentence = self.sources[bisect_right(self.sentences, position, key=lambda s: s[0]) - 1]
        return f"has {self.text[position : position + 20]!r} in the sentence at {sentence.place}"


def _tokens(sentence: Sentence) -> Iterator[tuple[str, list[str] | None]]:
    done = 0
    for token in sentence.multiwords:
        yield from ((form, None) for form in sentence.forms[done : token.first - 1])
        yield token.form, sentence.forms[token.first - 1 : token.last]
        done = token.last
    yield from ((form, None) for form in sentence.forms[done:])


def _comparable(form: str) -> str:
    if form.isascii():
        return form.replace(" ", "")
    composed = unicodedata.normalize("NFC", form)
    return "".join(c for c in composed if unicodedata.category(c) != "Zs")


def align_words(gold: Layout, system: Layout) -> list[tuple[int, int]]:
    """Pairs of a gold and a system word's index, in order.

    Plain tokens match if they cover the same characters. The words of multiword tokens have no
    characters of their own, so around them words match by their longest common subsequence.
    """
    if gold.text != system.text:
        at = len(os.path.commonprefix([gold.text, system.text]))
        raise DistparseError(
            f"The two files must spell the same text, but gold {gold.describe(at)} "
            f"and the system {system.describe(at)}."
        )
    pairs = []
    g = s = 0
    while g < len(gold.words) and s < len(system.words):
        ours, theirs = gold.words[g], system.words[s]
        if ours.in_multiword or theirs.in_multiword:
            left, right = _multiword_stretch((gold.words, system.words), (g, s))
            common = _common_subsequence(
                [gold.words[i].form.lower() for i in left],
                [system.words[i].form.lower() for i in right],
            )
            pairs += [(left[i], right[j]) for i, j in common]
            g, s = left.stop, right.stop
        elif ours[:2] == theirs[:2]:
            pairs.append((g, s))
            g, s = g + 1, s + 1
        elif ours.start <= theirs.start:
            g += 1
        else:
            s += 1
    return pairs


def _multiword_stretch(sides: tuple[list[Word], list[Word]], at: Span) -> tuple[range, range]:
    """The words of each side, from `at`, until no multiword token crosses the stretch's end."""
    first = list(at)
    leader = 0 if sides[0][at[0]].in_multiword else 1
    opening, other = sides[leader][at[leader]], sides[1 - leader][at[1 - leader]]
    if not other.in_multiword and other.start < opening.start:
        first[1 - leader] += 1
    stop, end = first.copy(), opening.end
    while True:
        waiting = [(sides[k][stop[k]], k) for k in (0, 1) if stop[k] < len(sides[k])]
        if not any(w.start < end if w.in_multiword else w.end <= end for w, _ in waiting):
            return range(first[0], stop[0]), range(first[1], stop[1])
        word, side = min(waiting, key=lambda pair: pair[0].start)
        stop[side] += 1
        if word.in_multiword:
            end = max(end, word.end)


def _common_subsequence(left: list[str], right: list[str]) -> Iterator[tuple[int, int]]:
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            if left[i] == right[j]:
                longest[i][j] = longest[i + 1][j + 1] + 1
            else:
                longest[i][j] = max(longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i + 1][j] == longest[i][j]:
            i += 1
        else:
            j += 1
