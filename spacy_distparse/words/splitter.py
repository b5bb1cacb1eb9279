"""The whole word splitter: splitting a chunk, training, and the saved form."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..errors import DistparseError
from .atoms import split_atoms, template
from .cuts import Cuts, Template, exception_words
from .expansions import Analysis, Clitic, Expansions
from .gold import Passage, training_data, unspaced_scripts
from .joins import Joins
from .rules import Rules, RuleSplitter
from .scan import CONTEXTS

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
        self.cuts = Cuts(telling=exception_words(self.rules))
        self.expansions = Expansions()
        self.expansions.learn(Counter(), rules.exceptions)
        self.joins = Joins()
        self.trained = False
        self._decided: dict[Template, tuple[tuple[int, ...], ...]] = {}

    def split(self, chunk: str) -> list[Split]:
        """How a chunk is split: in one way, or in one for each context if that matters."""
        if not self.cuts.unspaced:
            # Most new chunks are a word, perhaps with a comma or a bracket.
            if chunk.isalpha():
                return [self._expand([chunk])]
            if len(chunk) > 3:
                if chunk[-1] in self.cuts.closers and chunk[:-1].isalpha():
                    return [self._expand([chunk[:-1], chunk[-1]])]
                if chunk[0] in self.cuts.openers and chunk[1:].isalpha():
                    return [self._expand([chunk[0], chunk[1:]])]
        if not chunk.isascii() and len(parts := _INVISIBLE.split(chunk)) > 1:
            return self._split_parts(parts)
        atoms = split_atoms(chunk, self.cuts.unspaced)
        key = template(atoms, self.cuts.telling)
        answers = self._decided.get(key)
        if answers is None:
            answers = self.cuts.predict(key, self.rules)
            if len(self._decided) >= _MOST_TEMPLATES:
                self._decided.clear()
            if len(key) <= _LONGEST_CACHED_TEMPLATE:
                self._decided[key] = answers
        splits = []
        for cuts in answers:
            tokens, start = [], 0
            for end in (*cuts, len(atoms)):
                tokens.append("".join(atoms[start:end]))
                start = end
            splits.append(self._expand(tokens))
        return splits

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
