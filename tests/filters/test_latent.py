import numpy as np
import pytest

from spacy_distparse.errors import DistparseError
from spacy_distparse.filters import latent_kernels
from spacy_distparse.filters.arcs import coverage, reduction
from spacy_distparse.filters.latent import gold_arcs_lost
from spacy_distparse.filters.linear import targets
from spacy_distparse.filters.storage import dump_cascade, load_cascade
from spacy_distparse.filters.tag_stages import TagLimits
from spacy_distparse.filters.tuning import train_cascade


def half_loss(scores, removes, right, costs):
    """The objective in `latent`'s docstring. removes: bool [words, 8, arcs]."""
    best = np.where(removes & right[..., None], scores[..., None], -np.inf).max(axis=(0, 1))
    false_arcs = np.maximum(0, 1 - best[np.isfinite(best)]) ** 2
    return (false_arcs.sum() + (costs * np.maximum(0, 1 + scores) ** 2).sum()) / 2


@pytest.mark.parametrize("projective", [True, False])
def test_a_step_follows_the_gradient_of_the_objective(train, tags, projective):
    sentence = train.select(np.arange(len(train.lengths)) == np.argmax(train.lengths > 12))
    words, limits = len(sentence), TagLimits.none(len(tags))
    arcs = limits.survivors(sentence)
    every = arcs.mask(sentence)[0]
    each_decision = np.eye(words * 8, dtype=np.float32).reshape(-1, words, 8)
    left = [limits.survivors(sentence, taken, projective=projective) for taken in each_decision]
    removes = np.array([~kept.mask(sentence)[0][every] for kept in left]).reshape(words, 8, -1)
    right = np.ascontiguousarray(targets(sentence)[0].T)
    costs = np.ascontiguousarray(gold_arcs_lost(sentence), dtype=np.float32)

    # Each word has one feature of its own, so its weights are its scores.
    weights = np.random.default_rng(0).normal(size=(64, 8)).astype(np.float32)
    scores = weights[:words].astype(float)
    keys, shown = np.arange(words, dtype=np.uint32)[:, None], np.ones((words, 1), np.uint8)
    squares = np.full_like(weights, 1e12)  # AdaGrad then divides by 1e6, whatever the gradient.
    latent_kernels.descend(
        *(weights, squares, keys, shown, sentence.offsets, np.array([0])),
        *(arcs.starts, arcs.heads, right.view(np.uint8), costs, projective, 1e6),
    )
    before = half_loss(scores, removes, right, costs)
    nudged = [half_loss(scores + 1e-6 * step, removes, right, costs) for step in each_decision]
    gradient = (np.reshape(nudged, scores.shape) - before) / 1e-6
    assert np.allclose(scores - weights[:words], gradient, atol=1e-3)


@pytest.mark.parametrize("stages", [["latent"], ["rules", "latent", "quadratic"]])
def test_it_meets_the_coverage_and_is_saved_under_its_name(train, dev, tags, stages):
    cascade = train_cascade(train, dev, tags, stages=stages, coverage=0.95, projective=True)
    loaded, _ = load_cascade(*dump_cascade(cascade, ["POS"]))
    assert loaded.stages == stages
    assert np.array_equal(loaded(dev).mask(dev), cascade(dev).mask(dev))
    assert coverage(loaded(dev), dev) >= 0.95
    assert reduction(loaded(dev), dev) > 0.55


def test_it_cannot_stand_beside_linear(train, tags):
    with pytest.raises(DistparseError, match="Choose one"):
        train_cascade(train, train, tags, stages=["linear", "latent"], coverage=1, projective=True)
