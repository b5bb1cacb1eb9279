from collections.abc import Callable

import numpy as np

from .lemmatizer import Strings
from .offers import Offers

class LemmaCache:
    """Asks `look_up(word, upos, feats)` about each type once. It holds at most `limit` bytes."""

    strings: Strings
    size: int

    def __init__(
        self, strings: Strings, look_up: Callable[[str, str, str], str | Offers], limit: int
    ) -> None: ...
    def lemma_ids(
        self,
        words: np.ndarray,
        upos: np.ndarray,
        feats: np.ndarray,
        scores_at: Callable[[np.ndarray], np.ndarray],
        unrated: Callable[[str, np.ndarray], str | None],
        strings_last: bool,
    ) -> np.ndarray:
        """As `Lemmas.lemma_ids`. `unrated(word, scores)` chooses where offers have no classes."""
