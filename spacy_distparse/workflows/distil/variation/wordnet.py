"""The names and drugs that WordNet lists."""

from collections import Counter
from functools import cached_property
from pathlib import Path

from ....errors import DistparseError
from ....treebank.textfiles import read_lines

_NARROWER = ("~", "~i")  # WordNet's pointers to kinds, and to instances


class Nouns:
    """WordNet's nouns, from the file data.noun in its `folder`."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "data.noun").is_file():
            raise DistparseError(f"{folder} is not WordNet's folder: it has no data.noun.")
        self._words: dict[str, list[str]] = {}
        self._narrower: dict[str, list[str]] = {}
        for line in read_lines(folder / "data.noun"):
            if line[:1].isdigit():  # The licence is indented.
                key, _, _, count, *rest = line.partition(" | ")[0].split()
                end = 2 * int(count, 16)
                self._words[key] = [word.replace("_", " ") for word in rest[:end:2]]
                pointers = zip(rest[end + 1 :: 4], rest[end + 2 :: 4], strict=False)
                self._narrower[key] = [other for kind, other in pointers if kind in _NARROWER]

    @cached_property
    def senses(self) -> Counter[str]:
        """How many each word has, in lower case."""
        return Counter(word.lower() for words in self._words.values() for word in words)

    def below(self, *synonyms: str) -> list[list[str]]:
        """The synonyms of each kind and instance of the sense that has all these `synonyms`."""
        level = {key for key, words in self._words.items() if all(w in words for w in synonyms)}
        found: set[str] = set()
        while level := {other for key in level for other in self._narrower[key]} - found:
            found |= level
        return [self._words[key] for key in sorted(found)]
