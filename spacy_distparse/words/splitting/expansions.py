"""Splitting a token into its words: "zur" into "zu der", "armaque" into "arma que".

A token that the treebank has is split as it most often is there. Any other is tried against the
clitics that the treebank shows at the start or the end of its tokens.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from .atoms import fold
from .surfaces import shared_prefix, split_surface

LONGEST_TOKEN = 80
_MOST_CLITICS = 3
# How many observations the estimate from a shorter context is worth in a longer one.
_SMOOTHING = 2.0
# A token seen no more often than this does not overrule a clitic that is regular.
_ODD = 4


class Analysis(NamedTuple):
    words: tuple[str, ...]
    multiword: bool
    """False where the treebank writes the words as tokens of their own, with no range line."""


class Clitic(NamedTuple):
    """Strip `affix`, mend the stem with `repair`, and put `words` on that side of it."""

    final: bool
    affix: str
    repair: str
    words: tuple[str, ...]
    multiword: bool

    def stem(self, token: str) -> str:
        size = len(self.affix)
        return token[:-size] + self.repair if self.final else self.repair + token[size:]

    def attach(self, stem: tuple[str, ...]) -> Analysis:
        return Analysis(stem + self.words if self.final else self.words + stem, self.multiword)

    def contexts(self, token: str, known_stem: bool) -> list[str]:
        """Ever narrower descriptions of the stem."""
        size = len(self.affix)
        inward = token[-size - 1 :: -1] if self.final else token[size:]
        kind = "short" if len(inward) < 3 else "known" if known_stem else "new"
        return ["", kind, f"{kind} {inward[:1]}", f"{kind} {inward[:2]} "]


@dataclass
class Expansions:
    """What is learned about tokens of several words. All strings are folded and in lower case."""

    listed: dict[str, Analysis] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)
    clitics: dict[Clitic, dict[str, list[int]]] = field(default_factory=dict)
    """By context, how many token types with the affix are split so, and how many there are."""
    hosts: dict[str, str] = field(default_factory=dict)
    """If there are any, the only stems that take a clitic, with their words: "dá" is "da"."""

    def expand(self, token: str) -> tuple[list[str], tuple[str, ...] | None] | None:
        """The token's pieces, with its words if it is a multiword token. None if it is one word."""
        if len(token) > LONGEST_TOKEN:
            return None
        key = (token if token.isascii() else fold(token)).lower()
        if key not in self.listed and not self.affixes.may_match(key):
            return None
        analysis = self._analyse(key, _MOST_CLITICS)
        if analysis is None or len(key) < len(analysis.words):
            return None
        pieces = _same_pieces(token, split_surface(key, analysis.words))
        if not all(pieces):
            return None
        return pieces, _as_written(token, pieces, analysis.words) if analysis.multiword else None

    def hidden_words(self, token: str) -> tuple[str, ...]:
        """The words of a token that has too few characters to give each a piece, as "à" has."""
        key = fold(token).lower()
        analysis = self.listed.get(key)
        if analysis is None or not analysis.multiword or len(key) >= len(analysis.words):
            return ()
        return _recase(analysis.words[0], token, token), *analysis.words[1:]

    def learn(
        self, counts: Counter[tuple[str, Analysis | None]], exceptions: Mapping[str, Sequence[str]]
    ) -> None:
        """Fit the counts of tokens and their analyses, starting from what is already known."""
        usual: dict[str, Analysis | None] = {}
        for token, analysis in sorted(counts, key=lambda item: (counts[item], item[1] is None)):
            usual[token] = analysis
        regular = _regular_analyses(usual)
        usual |= {token: each for token, each in regular.items() if counts[token, None] <= _ODD}
        holders = _holders(usual)
        evidence = _count_clitics(usual, holders)
        self.listed |= _trusted_exceptions(exceptions, usual, self.words.union(self.listed))
        analyses = [analysis for analysis in usual.values() if analysis]
        has_ranges = 2 * sum(analysis.multiword for analysis in analyses) > len(analyses)
        for token, analysis in usual.items():
            count = counts[token, analysis]
            # Where multiword tokens have range lines, words without one ran together by mistake.
            stray = analysis and has_ranges and not analysis.multiword and count <= _ODD
            if analysis and not stray and not _is_slip(token, analysis, count, evidence):
                self.listed[token] = analysis
            else:
                self.listed.pop(token, None)
        self.words.update(holders)
        for clitic, table in evidence.items():
            for context, (split, total) in self.clitics.pop(clitic, {}).items():
                table[context] = [table[context][0] + split, table[context][1] + total]
            if _is_productive(clitic, table):
                self.clitics[clitic] = dict(table)
        vars(self).pop("affixes", None)

    def set_enclitics(self, clitics: Iterable[Clitic], hosts: Mapping[str, str]) -> None:
        """Put a grammar's clitics, which are certain, in place of those that were learned."""
        self.clitics = {clitic: {"": [1, 1]} for clitic in clitics}
        self.hosts = dict(hosts)
        vars(self).pop("affixes", None)

    def on_host(self, token: str) -> Analysis | None:
        """The token as one of the `hosts` and its clitics, even if it is also a known word."""
        for clitic in self.affixes.matching(token):
            if word := self.hosts.get(clitic.stem(token)):
                return clitic.attach((word,))
        return None

    @cached_property
    def affixes(self) -> "Affixes":
        return Affixes(list(self.clitics))

    def _analyse(self, token: str, depth: int) -> Analysis | None:
        if token in self.listed:
            return self.listed[token]
        if token in self.words or not depth:
            return None
        if self.hosts:
            return self.on_host(token)
        best, best_chance = None, 0.5
        for clitic in self.affixes.matching(token):
            chance, table = 0.0, self.clitics[clitic]
            for context in clitic.contexts(token, clitic.stem(token) in self.words):
                split, total = table.get(context, (0, 0))
                smoothing = _SMOOTHING if context else 0.5
                chance = (split + smoothing * chance) / (total + smoothing)
            if chance > best_chance:
                best, best_chance = clitic, chance
        if best is None:
            return None
        stem = best.stem(token)
        inner = self._analyse(stem, depth - 1)
        return best.attach(inner.words if inner else (stem,))


class Affixes:
    """Finds the clitics that a token could have."""

    def __init__(self, clitics: list[Clitic]) -> None:
        self._clitics: dict[tuple[bool, str], list[Clitic]] = defaultdict(list)
        for clitic in clitics:
            self._clitics[clitic.final, clitic.affix].append(clitic)
        self._sizes = sorted({(clitic.final, len(clitic.affix)) for clitic in clitics})[::-1]
        self.ends = tuple(clitic.affix for clitic in clitics if clitic.final)
        self.starts = tuple(clitic.affix for clitic in clitics if not clitic.final)

    def may_match(self, token: str) -> bool:
        return token.endswith(self.ends) or token.startswith(self.starts)

    def matching(self, token: str) -> list[Clitic]:
        if not self.may_match(token):
            return []
        found: list[Clitic] = []
        for final, size in self._sizes:
            if size < len(token):
                found += self._clitics.get((final, token[-size:] if final else token[:size]), ())
        return found


def _clitics_of(token: str, analysis: Analysis) -> Iterator[Clitic]:
    words, multiword = analysis
    kept = shared_prefix(token, words[0])
    if 1 < kept < len(token):
        yield Clitic(True, token[kept:], words[0][kept:], words[1:], multiword)
    kept = shared_prefix(token[::-1], words[-1][::-1])
    if 2 < kept < len(token) and token[-kept].isalpha():
        yield Clitic(False, token[:-kept], words[-1][:-kept], words[:-1], multiword)


def _holders(usual: Mapping[str, Analysis | None]) -> Counter[str]:
    """How many token types hold each word."""
    return Counter(
        word
        for token, analysis in usual.items()
        for word in (set(analysis.words) if analysis else (token,))
    )


def _regular_analyses(usual: Mapping[str, Analysis | None]) -> dict[str, Analysis]:
    """For tokens that the treebank leaves whole, the split of nearly all others like them.

    That is only for a clitic that is set off by a mark, as "'s" is. Any other may be by chance
    the end of a word, as in Latin "quoque".
    """
    evidence = _count_clitics(usual, _holders(usual))
    affixes = Affixes(
        [
            clitic
            for clitic, table in evidence.items()
            if not clitic.affix.isalpha() and table[""][0] >= max(5, 0.75 * table[""][1])
        ]
    )
    return {
        token: clitic.attach((clitic.stem(token),))
        for token, analysis in usual.items()
        if analysis is None
        for clitic in affixes.matching(token)[:1]
        if clitic.stem(token).isalpha()
    }


def _count_clitics(
    usual: Mapping[str, Analysis | None], holders: Counter[str]
) -> dict[Clitic, dict[str, list[int]]]:
    """Count types, not tokens: frequent words say little about unseen ones."""
    found = {token: list(_clitics_of(token, each)) for token, each in usual.items() if each}
    support = Counter(clitic for clitics in found.values() for clitic in clitics)
    # "China's" shows the clitic "'s", and not "China": the side that more tokens share.
    chosen = {max(each, key=support.__getitem__): None for each in found.values() if each}
    affixes = Affixes(list(chosen))
    evidence: dict[Clitic, dict[str, list[int]]] = {
        clitic: defaultdict(lambda: [0, 0]) for clitic in chosen
    }
    for token, analysis in usual.items():
        for clitic in affixes.matching(token):
            stem = clitic.stem(token)
            known = holders[stem] > (analysis is not None and stem in analysis.words)
            for context in clitic.contexts(token, known):
                evidence[clitic][context][0] += clitic.attach((stem,)) == analysis
                evidence[clitic][context][1] += 1
    return evidence


def _is_productive(clitic: Clitic, table: Mapping[str, list[int]]) -> bool:
    """Whether to try a clitic on unseen tokens. Words that were run together by mistake fail."""
    split, total = table[""]
    if split == 1:
        return total == 1 and clitic.multiword and clitic.final and len(clitic.affix) > 2
    return 10 * split > total and any(1 < each > seen / 2 for each, seen in table.values())


def _is_slip(
    token: str, analysis: Analysis, count: int, evidence: Mapping[Clitic, Mapping[str, list[int]]]
) -> bool:
    """Whether a rare split mends a typing slip, as "nights" for "night's"."""
    tables = (
        evidence[each][""]
        for each in _clitics_of(token, analysis)
        if each in evidence and count <= (_ODD if len(each.affix) == 1 else 1)
    )
    return "".join(analysis.words) == token and any(split * 20 < total for split, total in tables)


def _trusted_exceptions(
    exceptions: Mapping[str, Sequence[str]], usual: Mapping[str, Analysis | None], known: set[str]
) -> dict[str, Analysis]:
    """The rules' splits of unseen tokens, unless the treebank mostly disagrees with the rules."""
    splits = {
        text: tuple(pieces)
        for text, pieces in exceptions.items()
        if len(pieces) > 1 and text == fold(text).lower() and not text[0].isdecimal()
    }
    seen = [(pieces, usual[text]) for text, pieces in splits.items() if text in usual]
    agreeing = [each.multiword for pieces, each in seen if each and each.words == pieces]
    if 2 * len(agreeing) < len(seen):
        return {}
    multiword = 2 * sum(agreeing) > len(agreeing)
    return {
        text: Analysis(pieces, multiword)
        for text, pieces in splits.items()
        # The shortest, such as "wed" for "we'd", are also ordinary words.
        if text not in known and not (usual and len(text) < 4 and text.isalpha())
    }


def _same_pieces(token: str, folded_pieces: list[str]) -> list[str]:
    """Cut `token` where its folded form is cut. Folding may have changed its length."""
    offsets = [0]
    size = 0
    for piece in folded_pieces[:-1]:
        size += len(piece)
        if token.isascii():
            offsets.append(size)
        else:
            ends = range(len(token))
            offsets.append(max(end for end in ends if len(fold(token[:end]).lower()) <= size))
    return [token[start:end] for start, end in pairwise([*offsets, len(token)])]


def written_words(token: str, words: Sequence[str]) -> tuple[str, ...]:
    """A token's folded words, with its own capitals and typography."""
    return _as_written(token, _same_pieces(token, split_surface(fold(token).lower(), words)), words)


def _as_written(token: str, pieces: Sequence[str], words: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        piece if fold(piece).lower() == word else _recase(word, piece, token)
        for piece, word in zip(pieces, words, strict=True)
    )


def _recase(word: str, piece: str, token: str) -> str:
    if token.isupper() and sum(map(str.isalpha, token)) > 1:
        return word.upper()
    return word[0].upper() + word[1:] if piece[:1].isupper() else word
