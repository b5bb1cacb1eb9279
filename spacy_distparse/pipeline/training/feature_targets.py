"""What a morphologizer that learns by feature is taught: bundles, and a teacher's doubts."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ...model.inputs import UNKNOWN
from ...words.feature_values import FeatureValues
from ...words.readings.rivals import OTHER_FEATS, read_rival
from .targets import Annotated

_RIVALS = 4  # for a word
_STEPS = 64  # of a probability
_MOST_VALUES = 2**15 // _STEPS  # A rival is kept in 16 bits.


def feature_targets(annotated: Annotated, classes: np.ndarray, values: Sequence[str]) -> np.ndarray:
    """int [words, 1 + rivals]: each word's class, then its likeliest other values or UNKNOWN.

    Each of those is `_STEPS` times its place in `values`, plus its probability in steps.
    """
    places = {value: place for place, value in enumerate(values[:_MOST_VALUES])}

    @cache
    def code(text: str) -> int:
        value, share = read_rival(text)
        steps = min(round(share * _STEPS), _STEPS - 1)
        return places[value] * _STEPS + steps if value in places else UNKNOWN

    packed = annotated.packed
    rivals = np.full((len(packed.orths), _RIVALS), UNKNOWN)
    for example, offset in zip(annotated.examples, packed.offsets, strict=False):
        if len(example.predicted) == len(example.reference):
            for token, text in example.reference.user_data.get(OTHER_FEATS, ()):
                codes = [*map(code, text.split(";")[:_RIVALS])]
                rivals[offset + token, : len(codes)] = codes
    return np.column_stack([classes, rivals[packed.tokens]])


def feature_loss(scores: Any, targets: np.ndarray, values: FeatureValues) -> Any:
    """Summed cross-entropy of the torch `scores` [n, values], with a softmax for each feature."""
    import torch

    known = np.flatnonzero(targets[:, 0] != UNKNOWN)
    chosen, rivals = values.rows[targets[known, 0]], targets[known, 1:]
    wanted = np.zeros((len(known), scores.shape[1]), dtype=np.float32)
    np.put_along_axis(wanted, chosen, 1, axis=1)
    words, columns = (rivals != UNKNOWN).nonzero()
    others, steps = np.divmod(rivals[words, columns], _STEPS)
    np.add.at(wanted, (words, others), steps / _STEPS)
    np.subtract.at(wanted, (words, chosen[words, values.features[others]]), steps / _STEPS)

    rows, shares, features = (
        torch.as_tensor(own, device=scores.device) for own in (known, wanted, values.features)
    )
    scores, zeros = scores.float().index_select(0, rows), shares.new_zeros(chosen.shape)
    features = features.expand_as(scores)
    tops = zeros.scatter_reduce(1, features, scores.detach(), "amax", include_self=False)
    shifted = scores - tops.gather(1, features)
    return zeros.scatter_add(1, features, shifted.exp()).log().sum() - (shifted * shares).sum()
