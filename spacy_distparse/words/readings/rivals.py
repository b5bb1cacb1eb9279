"""How sure a teacher is of a word's features, as labelled text keeps it in MISC.

`OtherFeats=Case:Nom:0.31;Mood::0.05` gives the probabilities of values that the word's FEATS do not
have. An empty value is the feature's absence. What is left of each feature belongs to FEATS.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..feature_values import parsed

OTHER_FEATS = "OtherFeats"
"""Also the key in `Doc.user_data` of a list of tokens' indices, each with such a text."""
LEAST_SHARE = 0.02

_ENTRY = re.compile(rf"(?:^|\|){OTHER_FEATS}=([^|]+)")
_RIVAL = re.compile(r"([^:]+):(.*):([01]\.\d+)")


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


def read_rival(text: str) -> tuple[str, float]:
    """From "Case:Nom:0.31" to "Case=Nom" and its probability. A malformed one has no value."""
    found = _RIVAL.fullmatch(text)
    return (f"{found[1]}={found[2]}", float(found[3])) if found else ("", 0.0)


def find_rivals(miscs: Iterable[str]) -> list[tuple[int, str]]:
    """The place of each word that has any in its MISC, and their text."""
    found = ((word, _ENTRY.search(misc)) for word, misc in enumerate(miscs) if OTHER_FEATS in misc)
    return [(word, entry[1]) for word, entry in found if entry]
