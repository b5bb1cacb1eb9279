"""The whole word splitter: splitting a chunk, training, and the saved form."""

import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import accumulate, pairwise
from typing import Any

from ...store import Format
from .affixes import AffixSplitter
from .chooser import Chooser
from .contractions import Contractions
from .custom import Piece, changed_cuts, moved_multiwords
from .cuts import Cuts, GoldChunk, Template, exception_pairs
from .expansions import Analysis, Clitic, Expansions
from .finder import WordFinder
from .finder_training import as_found, learn_finder
from .gold import WrittenPassage, passage_text, training_data, unspaced_scripts
from .joins import Joins
from .questions import Place
from .rules import LanguageRules, RuleSplitter
from .scan import context_at
from .stops import Stops
from .templates import Shortcut, atoms_of, join_atoms, template
from .usage import Usage

FORMAT = "distparse-tokenizer"
VERSION = 3
_STORED = Format(
    "tokenizer",
    VERSION,
    remedy="Perhaps it was not saved by distparse.Tokenizer.v1. Copy or train the pipeline again.",
)
_FIRST_STORED = replace(_STORED, version=1, version_key="version")

Split = tuple[list[str], list[tuple[int, tuple[str, ...]]]]
"""A chunk's pieces, and the first piece and the words of each multiword token among them."""

# A byte-order mark or zero-width space is a token of its own, so the words around it are as usual.
_INVISIBLE = re.compile("([\ufeff\u200b]+)")
_CHUNK = re.compile(r"\S+")
_MOST_TEMPLATES = 50_000
_LONGEST_CACHED_TEMPLATE = 16
_LONGEST_CACHED_ATOM = 40
# So long a run of one mark is one token, and its gaps are not worth deciding.
_ENDLESS_RUN = re.compile(r"(([!-/:-@[-`{-~])\2{999,}+)")


class WordSplitter:
    """Until it has learned from a treebank, it splits as the rules do."""

    def __init__(self, rules: LanguageRules) -> None:
        self.rules = RuleSplitter(rules)
        self.cuts = Cuts(telling=exception_pairs(self.rules))
        self.expansions = Expansions()
        self.expansions.learn(Counter(), rules.exceptions)
        self.stops = Stops()
        self.joins = Joins()
        self.contractions = Contractions()
        self.finder: WordFinder | None = None
        self.chooser: Chooser | None = None
        self.trained = False
        self.special_cases: dict[str, list[Piece]] = {}
        self.changed_patterns: dict[str, Any] = {}
        self._old_and_new: tuple[AffixSplitter, AffixSplitter] | None = None
        self._decided: dict[Template, tuple[tuple[int, ...], ...]] = {}

    def split(self, chunk: str) -> list[Split]:
        """How a chunk is split: in one way, or in one for each context if that matters."""
        splits = self._split_found(chunk, self.finder) if self.finder else self._split(chunk)
        if self._old_and_new:
            return [_changed(chunk, split, *self._old_and_new) for split in splits]
        return splits

    @property
    def current_rules(self) -> LanguageRules:
        """The language's rules with the user's changes."""
        return replace(self.rules.rules, **self.changed_patterns)

    def change_patterns(self, patterns: Mapping[str, Any]) -> None:
        """Replace fields of the rules. They overrule the model where that makes them differ."""
        original = self.rules.rules
        self.changed_patterns = {
            name: pattern
            for name, pattern in {**self.changed_patterns, **patterns}.items()
            if pattern != getattr(original, name)
        }
        is_changed = bool(self.changed_patterns)
        self._old_and_new = (original.exact(), self.current_rules.exact()) if is_changed else None

    def users_starts(self, text: str) -> set[int]:
        """The offsets in a text of the tokens that the user's patterns cut off or keep whole."""
        if not self._old_and_new:
            return set()
        (old, new), found = self._old_and_new, set()
        for chunk in _CHUNK.finditer(text):
            before = old.cuts(chunk[0])
            for start, end in pairwise(sorted(new.cuts(chunk[0]))):
                token = chunk[0][start:end]
                if start not in before or (
                    new.matches_whole(token) and not old.matches_whole(token)
                ):
                    found.add(chunk.start() + start)
        return found

    def _split_found(self, chunk: str, finder: WordFinder) -> list[Split]:
        parts, start = [], 0
        for end, is_ruled in finder(chunk, 0, len(chunk)):
            piece = chunk[start:end]
            splits = self._split(piece) if is_ruled else [self.expand([piece])]
            if len(splits) > 1 and end < len(chunk):
                splits = [splits[context_at(chunk, end, self.stops.starters)]]
            parts.append(splits)
            start = end
        return _in_a_row(parts)

    def _split(self, chunk: str) -> list[Split]:
        unspaced = self.cuts.unspaced
        if chunk.isalpha() and not unspaced:
            return [self.expand([chunk])]
        if not chunk.isascii() and len(parts := _INVISIBLE.split(chunk)) > 1:
            return self._split_parts(parts)
        if len(chunk) >= 1000 and len(parts := _ENDLESS_RUN.split(chunk)) > 1:
            del parts[2::3]  # the mark alone
            return self._split_parts(parts)
        atoms = atoms_of(chunk, unspaced)
        key = template(atoms, self.cuts.telling)
        return [self.expand(join_atoms(atoms, cuts)) for cuts in self._decide(key)]

    def places(self, text: str) -> list[Place]:
        """A text's written tokens, without whitespace, joins or special cases. For training."""
        places = []
        for chunk in _CHUNK.finditer(text):
            splits = self.split(chunk[0])
            context = context_at(text, chunk.end(), self.stops.starters)
            pieces, multiwords = splits[context % len(splits)]
            edges = list(accumulate(map(len, pieces), initial=chunk.start()))
            inner = {first + step for first, words in multiwords for step in range(1, len(words))}
            outer = (edge for index, edge in enumerate(edges) if index not in inner)
            places += [Place(start, end) for start, end in pairwise(outer)]
        return places

    def atom_cuts(self, chunk: str) -> tuple[tuple[int, ...], ...]:
        """The atoms at which a short chunk is cut: one answer, or one for each context."""
        return self._decide(template(atoms_of(chunk, self.cuts.unspaced), self.cuts.telling))

    def shortcut(self) -> Shortcut | None:
        """A quicker way to the same result for most chunks, valid until the next `learn`."""
        if self.cuts.unspaced or self.changed_patterns:
            return None
        affixes = self.expansions.affixes
        return Shortcut(self.expansions.listed, affixes.starts, affixes.ends)

    def learn(self, passages: Sequence[WrittenPassage], usage: Usage | None = None) -> bool:
        """Fit a treebank's passages, starting from what is already known.

        `usage` is of unlabelled text, for want of which the passages' own text serves.

        Returns False if they put a space after every token. They then show nothing about
        punctuation, which stays as it was.
        """
        if not self.trained:
            self.expansions = Expansions()
        scripts = unspaced_scripts(passages)
        if self.cuts.singly or self.cuts.words:
            self.cuts.unspaced |= scripts
        elif scripts or self.finder:
            self.finder = learn_finder(passages, scripts, self.finder)
        if usage or not self.stops.starters:
            self.stops = Stops()
        usage = usage or Usage(map(passage_text, passages))
        self.stops.starters = self.stops.starters or usage.starters()
        chunks, analyses = self.training_data(passages)
        shows_cuts = any(chunk.cuts for chunk in chunks)
        if shows_cuts:
            forms = (token.form for passage in passages for token in passage[:-1])
            self.stops.learn(usage, {*self.rules.exceptions, *forms})
            self.stops.follow(
                (atoms, context, len(atoms) - 1 in cuts)
                for atoms, cuts, context in chunks
                if atoms[-1] == "."
            )
            self.cuts.telling |= self.stops.telling()
            self.cuts.learn(chunks, self.rules, usage)
        self.expansions.learn(analyses, self.rules.exceptions)
        self.expansions.listed |= self.contractions.learn(passages, usage)
        if not (self.chooser and self.chooser.joins_words):
            self.joins.learn([[(token.form, token.space) for token in each] for each in passages])
        self.trained = True
        self._decided = {}
        return shows_cuts or bool(self.finder)

    def training_data(
        self, passages: Sequence[WrittenPassage]
    ) -> tuple[list[GoldChunk], Counter[tuple[str, Analysis | None]]]:
        """What the passages show to the `cuts`, and to the `expansions`."""
        spaced = list(map(as_found, passages)) if self.finder else passages
        return training_data(spaced, self.cuts.unspaced, self.stops.starters)

    def to_bytes(self) -> bytes:
        data = {
            "format": FORMAT,
            "trained": self.trained,
            "rules": asdict(self.rules.rules),
            "cuts": _with_lists(vars(self.cuts)),
            "stops": _with_lists(vars(self.stops)),
            "joins": _with_lists(vars(self.joins)),
            "contractions": vars(self.contractions),
            "listed": self.expansions.listed,
            "words": sorted(self.expansions.words),
            "clitics": list(self.expansions.clitics.items()),
            "hosts": self.expansions.hosts,
            "finder": self.finder and self.finder.to_data(),
            "chooser": self.chooser and self.chooser.to_data(),
            "special_cases": self.special_cases,
            "changed_patterns": self.changed_patterns,
        }
        return gzip.compress(_STORED.dump(data)[0], compresslevel=6, mtime=0)

    @classmethod
    def from_bytes(cls, content: bytes, source: str = "The tokenizer's data") -> "WordSplitter":
        with _STORED.reading(source):
            if not content.startswith(b"{"):  # Before version 3, the JSON was not compressed.
                content = zlib.decompress(content, wbits=zlib.MAX_WBITS | 16)
            stored = _FIRST_STORED if "version" in json.loads(content) else _STORED
            data = stored.load(content, None, source).fields
            if data["format"] != FORMAT:
                raise ValueError(f"its format is {data['format']!r}")
            try:
                return cls._from_data(data)
            except re.error as error:
                raise ValueError(f"a pattern is broken: {error}") from error

    @classmethod
    def _from_data(cls, data: dict[str, Any]) -> "WordSplitter":
        splitter = cls(LanguageRules(**data["rules"]))
        splitter.trained = data["trained"]
        splitter.cuts = Cuts(**_with_sets(data["cuts"]))
        splitter.stops = Stops(**_with_sets(data.get("stops", {})))
        splitter.joins = Joins(**_with_sets(data["joins"]))
        data.setdefault("contractions", {}).pop("uncut", None)  # Version 2 has it.
        splitter.contractions = Contractions(**data["contractions"])
        splitter.expansions = Expansions(
            {key: Analysis(tuple(words), flag) for key, (words, flag) in data["listed"].items()},
            set(data["words"]),
            {
                Clitic(final, affix, repair, tuple(words), flag): table
                for (final, affix, repair, words, flag), table in data["clitics"]
            },
            data.get("hosts", {}),
        )
        splitter.finder = WordFinder.from_data(data["finder"]) if data.get("finder") else None
        splitter.chooser = Chooser.from_data(data["chooser"]) if data.get("chooser") else None
        splitter.special_cases = {
            text: [(piece, norm) for piece, norm in pieces]
            for text, pieces in data.get("special_cases", {}).items()
        }
        splitter.change_patterns(data.get("changed_patterns", {}))
        return splitter

    def _decide(self, key: Template) -> tuple[tuple[int, ...], ...]:
        answers = self._decided.get(key)
        if answers is None:
            if len(key) > _LONGEST_CACHED_TEMPLATE:
                return self.cuts.predict(key, self.rules, self.stops)
            answers = self._decide_in_parts(key) or self.cuts.predict(key, self.rules, self.stops)
            if len(self._decided) >= _MOST_TEMPLATES:
                self._decided.clear()
            if max(map(len, key)) <= _LONGEST_CACHED_ATOM:
                self._decided[key] = answers
        return answers

    def _decide_in_parts(self, key: Template) -> tuple[tuple[int, ...], ...]:
        """Take off the marks around a word. What is left has far more often been decided."""
        if len(key) < 2:
            return ((),)
        if "".join(key) in self.rules.exceptions or ("/" in key and "(" in key):
            return ()
        if key[0] in self.cuts.openers and key[1].isalnum():
            return tuple((1, *(cut + 1 for cut in cuts)) for cuts in self._decide(key[1:]))
        end = len(key)
        while end and not key[end - 1].isalnum():
            end -= 1
        if 0 < end < len(key) and key[end] in self.cuts.closers:
            tail = ("xxxx", *key[end:])
            if tail != key:
                core = self._decide(key[:end])[0]
                return tuple(
                    (*core, end, *(cut + end - 1 for cut in cuts if cut > 1))
                    for cuts in self._decide(tail)
                )
        return ()

    def expand(self, tokens: list[str]) -> Split:
        """Split each of the tokens into its words."""
        pieces: list[str] = []
        multiwords = []
        for token in tokens:
            expansion = self.expansions.expand(token)
            if expansion is None:
                pieces.append(token)
                continue
            if expansion[1]:
                multiwords.append((len(pieces), expansion[1]))
            pieces += expansion[0]
        return pieces, multiwords

    def _split_parts(self, parts: list[str]) -> list[Split]:
        """Every second of `parts` is one token, whatever the model would say."""
        kept = ((index, part) for index, part in enumerate(parts) if part)
        return _in_a_row([[([part], [])] if i % 2 else self._split(part) for i, part in kept])


def _in_a_row(parts: list[list[Split]]) -> list[Split]:
    """The splits of a chunk, from those of its parts."""
    splits: list[Split] = [([], []) for _ in range(max(map(len, parts)))]
    for part in parts:
        for context, (pieces, multiwords) in enumerate(splits):
            more, ranges = part[context % len(part)]
            multiwords += [(len(pieces) + start, words) for start, words in ranges]
            pieces += more
    return splits


def _changed(chunk: str, split: Split, old: AffixSplitter, new: AffixSplitter) -> Split:
    edges = [0, *accumulate(map(len, split[0]))]
    places = list(pairwise(sorted(changed_cuts(chunk, set(edges), old, new))))
    multiwords = moved_multiwords(split[1], list(pairwise(edges)), places)
    return [chunk[start:end] for start, end in places], multiwords


def _with_lists(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: sorted(each) if isinstance(each, set) else each for key, each in fields.items()}


def _with_sets(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: set(value) if isinstance(value, list) else value for key, value in fields.items()}
