from typing import Any, NamedTuple

from .known_words import KnownWords
from .ratings import Offered, Ratings
from .rules import LemmaRules

CASE_MATTERS: frozenset[str]
"""The tags whose words are not looked up in lower case."""

class Offers(NamedTuple):
    """The lemmas that context has to choose from: the best of class score plus bias wins.

    Without ratings there are no `classes`, and `lemmas` holds the word to try the rules on.
    """

    lemmas: tuple[str, ...]
    classes: tuple[int, ...]
    biases: tuple[float, ...]

class Offering:
    """The part of `Lemmas` that needs no context."""

    description: dict[str, Any]
    places: dict[str, int]
    """Each rule's class, by its name."""
    rules: LemmaRules
    known: KnownWords
    ratings: Ratings | None
    reads_context: bool
    reads_features: bool

    def __init__(self, description: dict[str, Any]) -> None: ...
    def look_up(self, word: str, upos: str, feats: str = "") -> str | Offers:
        """The word's lemma or, if it `reads_context`, perhaps the offers to choose from."""

    def irregular(self, plain: str, upos: str) -> str | None:
        """The lemma that the word list gives for a form."""

    def offers(self, word: str, upos: str, hidden: dict[str, int]) -> Offered:
        """The lemmas of `hidden` count as having those STANDINGS, in place of their own."""

    def lead(self, found: Offered, feats: str, lemma: str) -> float | None:
        """The log-odds of `lemma` against its best rival. None if it is not offered."""
