from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

class WordRows:
    """Some Docs end to end, with a row for each token, and for each word of an uncut one.

    It holds until something else changes the Docs. All the Docs share a vocabulary.
    """

    has_uncut: bool
    """If not, the rows are the tokens."""
    has_cut: bool
    """Whether any Doc has a multiword token that is cut."""
    hidden: int
    """How many more rows than tokens there are."""
    tokens: np.ndarray
    """int [rows]: each one's token."""
    firsts: np.ndarray
    """int [tokens + 1]: each one's first row, and the end."""
    mains: np.ndarray
    """int [tokens]: the row of each one's main word."""

    def __init__(self, docs: Sequence[Doc]) -> None: ...
    def __len__(self) -> int: ...
    def without_docs(self) -> WordRows:
        """A copy that keeps no Doc alive, for `with_docs`."""

    def with_docs(self, docs: Sequence[Doc]) -> WordRows:
        """The rows of the same Docs, with the same tokens. It is quick if no mark has changed."""

    def uncut(self) -> list[tuple[int, int, tuple[Any, ...], Sequence[Any]]]:
        """For each uncut token: its Doc's number, its place there, and its mark's key and value."""

    def cut_word_ids(self, orths: np.ndarray) -> np.ndarray:
        """The `orths`, uint64 [tokens], with its word for each piece of a token that is cut."""

    def read(self, attributes: list[int]) -> np.ndarray:
        """As `read_columns`, uint64 [attributes, rows]. HEAD counts rows, and needs DEP.

        Each word has its own ORTH, tags and arc. What is unknown of it is 0, and the rest, such
        as IDX, is its token's.
        """

    def spread(self, attributes: list[int], columns: np.ndarray) -> np.ndarray:
        """`read`, for a caller that has the tokens' `columns` already."""

    def write(self, attributes: list[int], table: np.ndarray) -> None:
        """Undo `read`. Arcs decide which word of a token is its main one."""

    def keep_confidence(self, table: np.ndarray) -> np.ndarray:
        """Put the words' values from a `Confidence.table` of the rows in their marks, after their
        arcs have been written, and return the table of the tokens.
        """

    def spread_confidence(self, shares: np.ndarray) -> np.ndarray:
        """float32 [2, rows], from the head's and the arc's confidence [2, tokens].

        A word has none, which is NaN, if its token has none.
        """
