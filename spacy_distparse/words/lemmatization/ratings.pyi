from collections.abc import Sequence

import numpy as np

def named_key(context: str, name: str) -> int:
    """The key of a weight that a description holds by name."""

class Offered:
    """The lemmas that are offered for a word type, with all that `Ratings` reads of them."""

    word: str
    upos: str
    lemmas: list[str]

    def __init__(self, word: str, upos: str, lemmas: list[str]) -> None: ...

class Ratings:
    """Weights by their keys, of which 32 bits count."""

    is_named: bool
    """Such weights have keys of 64 bits, and know nothing of features or the lemma's letters."""

    def __init__(
        self,
        keys: Sequence[int] | np.ndarray = (),
        weights: Sequence[float] | np.ndarray = (),
        is_named: bool = False,
    ) -> None: ...
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """The keys and their weights, in no order."""

    def learn(
        self,
        found: Offered,
        feats: str,
        lemma: str,
        step_size: float,
        dropout: float,
        grows: bool = True,
    ) -> None:
        """A gradient step on the log-likelihood of `lemma`, without a share of the weights.

        Only if it `grows` does it make new ones. `found` loses the offers that have no chance.
        """
