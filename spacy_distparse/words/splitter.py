"""The whole word splitter: splitting a chunk, training, and the saved form."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..errors import DistparseError
from .cuts import Cuts, Template, exception_pairs
from .expansions import Analysis, Clitic, Expansions
from .gold import Passage, training_data, unspaced_scripts
from .joins import Joins
from .rules import Rules, RuleSplitter
from .scan import CONTEXTS
from .templates import Shortcut, atoms_of, join_atoms, template

FORMAT = "distparse-tokenizer"
VERSION = 1

Split = tuple[list[str], list[tuple[int, tuple[str, ...]]]]
"""A chunk's pieces, and the first piece and the words of each multiword token among them."""

# A byte-order mark or zero-width space is a token of its own, so the words around it are as usual.
_INVISIBLE = re.compile("([\ufeff\u200b]+)")
_MOST_TEMPLATES = 50_000
_LONGEST_CACHED_TEMPLATE = 16


class WordSplitter:
    """Until it has learned from a treebank, it splits as the rules do."""

    def __init__(self, rules: Rules) -> None:
        self.rules = RuleSplitter(rules)
        self.cuts = Cuts(telling=exception_pairs(self.rules))
        self.expansions = Expansions()
        self.expansions.learn(Counter(), rules.exceptions)
        self.joins = Joins()
        self.trained = False
        self._decided: dict[Template, tuple[tuple[int, ...], ...]] = {}

    def split(self, chunk: str) -> list[Split]:
        """How a chunk is split: in one way, or in one for each context if that matters."""
        unspaced = self.cuts.unspaced
        if chunk.isalpha() and not unspaced:
            return [self._expand([chunk])]
        if not chunk.isascii() and len(parts := _INVISIBLE.split(chunk)) > 1:
            return self._split_parts(parts)
        atoms = atoms_of(chunk, unspaced)
        key = template(atoms, self.cuts.telling)
        return [self._expand(join_atoms(atoms, cuts)) for cuts in self._decide(key)]

    def shortcut(self) -> Shortcut | None:
        """A quicker way to the same result for most chunks, valid until the next `learn`."""
        if self.cuts.unspaced:
            return None
        affixes = self.expansions.affixes
        listed = self.expansions.listed
        return Shortcut(self.cuts.telling, self._decided, listed, affixes.starts, affixes.ends)

    def learn(self, passages: Sequence[Passage]) -> bool:
        """Fit a treebank's passages, starting from what is already known.

        Returns False if they put a space after every token. They then show nothing about
        punctuation, which stays as it was.
        """
        if not self.trained:
            self.expansions = Expansions()
        self.cuts.unspaced |= unspaced_scripts(passages)
        chunks, analyses = training_data(passages, self.cuts.unspaced)
        shows_cuts = any(chunk.cuts for chunk in chunks)
        if shows_cuts:
            self.cuts.learn(chunks, self.rules)
        self.expansions.learn(analyses, self.rules.rules.exceptions)
        self.joins.learn([[(token.form, token.space) for token in each] for each in passages])
        self.trained = True
        self._decided = {}
        return shows_cuts

    def to_bytes(self) -> bytes:
        data = {
            "format": FORMAT,
            "version": VERSION,
            "trained": self.trained,
            "rules": asdict(self.rules.rules),
            "cuts": vars(self.cuts),
            "joins": vars(self.joins),
            "listed": self.expansions.listed,
            "words": self.expansions.words,
            "clitics": list(self.expansions.clitics.items()),
        }
        return json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=sorted).encode()

    @classmethod
    def from_bytes(cls, content: bytes, source: str = "The tokenizer's data") -> "WordSplitter":
        try:
            data = json.loads(content)
            if data["format"] != FORMAT:
                raise KeyError("format")
            if data["version"] <= VERSION:
                return cls._from_data(data)
        except (ValueError, KeyError, TypeError, AttributeError, re.error) as error:
            raise DistparseError(
                f"{source} is damaged, or was not saved by distparse.Tokenizer.v1. "
                "Copy or train the pipeline again."
            ) from error
        raise DistparseError(
            f"{source} has format version {data['version']}, and this release reads up to "
            f"{VERSION}. Upgrade spacy-distparse."
        )

    @classmethod
    def _from_data(cls, data: dict[str, Any]) -> "WordSplitter":
        splitter = cls(Rules(**data["rules"]))
        splitter.trained = data["trained"]
        splitter.cuts = Cuts(**_with_sets(data["cuts"]))
        splitter.joins = Joins(**_with_sets(data["joins"]))
        splitter.expansions = Expansions(
            {key: Analysis(tuple(words), flag) for key, (words, flag) in data["listed"].items()},
            set(data["words"]),
            {
                Clitic(final, affix, repair, tuple(words), flag): table
                for (final, affix, repair, words, flag), table in data["clitics"]
            },
        )
        return splitter

    def _decide(self, key: Template) -> tuple[tuple[int, ...], ...]:
        answers = self._decided.get(key)
        if answers is None:
            if len(key) > _LONGEST_CACHED_TEMPLATE:
                return self.cuts.predict(key, self.rules)
            answers = self._decide_in_parts(key) or self.cuts.predict(key, self.rules)
            if len(self._decided) >= _MOST_TEMPLATES:
                self._decided.clear()
            self._decided[key] = answers
        return answers

    def _decide_in_parts(self, key: Template) -> tuple[tuple[int, ...], ...]:
        """Take off the marks around a word. What is left has far more often been decided."""
        if len(key) < 2:
            return ((),)
        if "".join(key) in self.rules.rules.exceptions or ("/" in key and "(" in key):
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

    def _expand(self, tokens: list[str]) -> Split:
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
        """`parts` are visible and invisible by turns."""
        splits: list[Split] = [([], []) for _ in range(CONTEXTS)]
        for index, part in enumerate(parts):
            if part:
                inner = [([part], [])] if index % 2 else self.split(part)
                for context, (pieces, multiwords) in enumerate(splits):
                    more, ranges = inner[context % len(inner)]
                    multiwords += [(len(pieces) + start, words) for start, words in ranges]
                    pieces += more
        return splits


def _with_sets(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: set(value) if isinstance(value, list) else value for key, value in fields.items()}
