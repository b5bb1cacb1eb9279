"""Which bundles of features a language allows for each UPOS, though a treebank shows only some."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from ..feature_values import parsed, written
from .clauses import VERBS

Seen = Mapping[str, int]  # the bundles of one UPOS, and how many words have each

_AGREEMENT = ("Animacy", "Gender", "Number", "Person")
_INFLECTING = ("ADJ", "AUX", "DET", "NOUN", "NUM", "PROPN", "VERB")
_FEWEST_TO_VARY = 4  # words, or else a bundle may be a slip


def values_in(bundles: Iterable[str]) -> set[tuple[str, str]]:
    return {pair for bundle in bundles for pair in parsed(bundle).items()}


def without_slips(tag: str, seen: Seen) -> Counter[str]:
    """Where nearly all finite verbs have a mood, one without is a failure of a converter."""
    finite = {bundle: count for bundle, count in seen.items() if "VerbForm=Fin" in bundle}
    moodless = {bundle: count for bundle, count in finite.items() if "Mood=" not in bundle}
    is_slip = tag not in VERBS or sum(moodless.values()) < sum(finite.values()) / 10
    return Counter({b: count for b, count in seen.items() if not (is_slip and b in moodless)})


def recombined(tag: str, seen: Seen) -> Iterator[str]:
    """Case and agreement vary freely among bundles that have the same features.

    So a first person plural and an imperfect subjunctive give the two together. An imperative
    only gains the second person, and a determiner's person is no agreement.
    """
    if tag not in _INFLECTING:
        return
    agreeing = _AGREEMENT if tag in VERBS else _AGREEMENT[:-1]
    shapes: dict[tuple, tuple[Counter, ...]] = defaultdict(
        lambda: (Counter(), Counter(), Counter())
    )
    for bundle, count in seen.items():
        pairs = parsed(bundle).items()
        case = tuple(pair for pair in pairs if pair[0] == "Case")
        agreement = tuple(pair for pair in pairs if pair[0] in agreeing)
        rest = tuple(pair for pair in pairs if pair not in case + agreement)
        shape = tuple(name for name, _ in case + agreement), parsed(bundle).get("VerbForm")
        for counts, part in zip(shapes[shape], (rest, case, agreement), strict=True):
            counts[part] += count
    for rests, cases, agreements in shapes.values():
        usual = [rest for rest, count in rests.items() if count >= _FEWEST_TO_VARY]
        for rest, case, agreement in product(usual, cases, agreements):
            if ("Mood", "Imp") not in rest or ("Person", "2") in agreement:
                yield written(rest + case + agreement)
