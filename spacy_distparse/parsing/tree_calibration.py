"""The temperature of the distribution over whole trees.

Scores that were trained word by word already know much of what makes a tree. Summing over trees
counts that again, so marginals need a higher temperature than the softmax over heads.
"""

from collections.abc import Sequence

import numpy as np

from ..trees.decoders import DECODERS
from .driver import Scored, Settings

_FACTORS = np.geomspace(0.8, 2.5, 11)
# Marginals take cubic time, and one number needs little data.
_SENTENCES = 300
_LONGEST = 50


def fit_tree_factor(
    batches: Sequence[Scored], gold: np.ndarray, settings: Settings, temperature: float
) -> float:
    """The factor on the heads' `temperature` at which marginals best predict the right heads.

    `gold` is over the packed words, in CoNLL-U numbering, and negative where unknown.
    """
    if settings.decoder.name not in DECODERS:
        return 1.0
    rows = [(s, int(row)) for s in batches for row in np.flatnonzero(s.batch.lengths <= _LONGEST)]
    losses = np.zeros(len(_FACTORS))
    outcomes: set[bool] = set()
    for scored, row in rows[:: 1 + len(rows) // _SENTENCES]:
        chosen, allowed = scored.heads[scored.words_of(row)], scored.allowed(row, settings)
        wanted = gold[scored.batch.starts[row] :][: len(chosen)]
        known = np.flatnonzero(wanted >= 0)
        right = chosen[known] == wanted[known]
        outcomes.update(right.tolist())
        for index, factor in enumerate(_FACTORS):
            sure = allowed.marginals(temperature * factor)[known, chosen[known]]
            losses[index] -= np.log(np.where(right, sure, 1 - sure).clip(1e-6)).sum()
    return float(_FACTORS[losses.argmin()]) if len(outcomes) == 2 else 1.0
