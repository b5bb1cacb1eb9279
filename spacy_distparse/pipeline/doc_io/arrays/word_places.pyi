from collections.abc import Callable, Sequence, Sized

import numpy as np

DEP_LABEL: int

def doc_offsets(docs: Sequence[Sized]) -> np.ndarray:
    """int64 [docs + 1]: each Doc's first token among those of all, and the end."""

def has_either(values: np.ndarray, one: int, other: int) -> bool: ...
def find_words(
    columns: np.ndarray, offsets: np.ndarray, is_blank_line: Callable[[int], bool]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The words' `tokens` and `preset` of `PackedDocs`, and their `paragraph_starts` and `spaces`.

    `columns`, uint64 [any, tokens], begin with ORTH, IS_SPACE, SPACY and SENT_START.
    `is_blank_line` is asked about the ORTH of whitespace.
    """

def tree_columns(
    heads: np.ndarray,
    labels: np.ndarray,
    upos: np.ndarray | None,
    tokens: np.ndarray,
    offsets: np.ndarray,
    marks: np.ndarray,
) -> np.ndarray:
    """uint64 [3, tokens]: HEAD, DEP and POS, from those of the words at `tokens`.

    `write_trees` says where whitespace hangs. In a Doc without words it gets no label.
    """

def confidence_table(
    size: int,
    tokens: np.ndarray,
    head: np.ndarray,
    arc: np.ndarray,
    candidates: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """`Confidence.table` of `size` tokens, from a `Parse` of the words at `tokens`."""
