"""How sure a teacher is of a word's features, as labelled text keeps it in MISC.

`OtherFeats=Case:Nom:0.31;Mood::0.05` gives the probabilities of values that the word's FEATS do not
have. An empty value is the feature's absence. What is left of each feature belongs to FEATS.
"""

from collections import defaultdict
from collections.abc import Iterable

from ..feature_values import parsed

OTHER_FEATS = "OtherFeats"
LEAST_SHARE = 0.02


def written_rivals(bundle: str, shares: Iterable[tuple[str, float]]) -> str:
    """From the chosen `bundle` and each likely bundle's probability. Empty if all agree."""
    chosen, totals = parsed(bundle), defaultdict[tuple[str, str], float](float)
    for other, share in shares:
        own = parsed(other)
        for name in (own.keys() | chosen.keys()) - {"ExtPos"}:  # That follows from the tree.
            if own.get(name) != chosen.get(name):
                totals[name, own.get(name, "")] += share
    likely = sorted((-round(share, 2), *v) for v, share in totals.items() if share >= LEAST_SHARE)
    return ";".join(f"{name}:{value}:{-share}" for share, name, value in likely)
