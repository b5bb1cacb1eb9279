"""Attributes of the tokens of many Docs, as arrays over all of them."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc


def read_columns(docs: Sequence[Doc], attributes: list[int]) -> np.ndarray:
    """uint64 [attributes, tokens], for two attributes or more."""
    return np.concatenate([doc.to_array(attributes) for doc in docs]).T.copy()


def write_columns(docs: Sequence[Doc], attributes: list[int], columns: np.ndarray) -> None:
    """Undo `read_columns`."""
    first = 0
    for doc in docs:
        if len(doc):
            doc.from_array(attributes, columns[:, first : first + len(doc)].T)
            first += len(doc)
