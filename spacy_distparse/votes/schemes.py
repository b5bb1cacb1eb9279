"""Telling whether parsers' labels come from one annotation scheme."""

from collections.abc import Iterable, Mapping
from itertools import permutations

from ..errors import DistparseError
from ..treebank.tagsets import CONTENT_RELATIONS, FUNCTION_RELATIONS

_UD = frozenset({*CONTENT_RELATIONS, *FUNCTION_RELATIONS, "punct"})
_SHARED_BY_ALL = {"root", "ROOT", "dep", "_", ""}
# Stanford, ClearNLP and UD v1 agree with UD on most labels, so one of these has to be enough.
_OLDER = {"dobj", "pobj", "prep", "poss", "attr", "nsubjpass", "auxpass", "neg", "nn", "mwe"}
_STRAY_LABELS = 2
_ENOUGH_LABELS = 5


def check_schemes(label_sets: Mapping[str, Iterable[str]]) -> None:
    """Raise if two of the named sets clash. Subtypes and missing rare labels do not count."""
    bases = {
        name: {label.partition(":")[0] for label in labels} - _SHARED_BY_ALL
        for name, labels in label_sets.items()
    }
    for (name, ours), (other, theirs) in permutations(bases.items(), 2):
        if _clash(ours, theirs):
            raise DistparseError(
                f"{name} and {other} use different label schemes: the first has "
                f"{_some(ours - theirs)}, and the second has {_some(theirs - ours)}. "
                "Their trees follow different rules, so combine only parsers of one scheme."
            )


def _clash(ours: set[str], theirs: set[str]) -> bool:
    if ours <= theirs or theirs <= ours:
        return False
    if ours <= _UD:
        foreign = theirs - _UD
        return bool(foreign & _OLDER) or len(foreign) > _STRAY_LABELS
    smaller = min(len(ours), len(theirs))
    return not theirs <= _UD and smaller >= _ENOUGH_LABELS and len(ours & theirs) < 2 / 3 * smaller


def _some(labels: set[str]) -> str:
    return ", ".join(sorted(labels, key=lambda label: (label not in _OLDER, label))[:4])
