"""Whatever the scores hold, the compiled code gives trees or `NoTreeError`."""

import contextlib

import numpy as np
import pytest

from spacy_distparse.trees.constraints import Constraints
from spacy_distparse.trees.decoders import DECODERS, NoTreeError
from spacy_distparse.trees.kbest import kbest
from spacy_distparse.trees.marginals import tree_sums
from spacy_distparse.trees.siblings import sibling_eisner, sibling_triples
from spacy_distparse.trees.structure import find_cycle, nonprojective_arcs

AWKWARD = np.array([np.nan, np.inf, -np.inf, 3.4e38, -3.4e38, 1e-45, 0.0, -0.0], dtype=np.float32)


def awkward_scores(rng, shape):
    scores = (rng.normal(size=shape) * 10.0 ** rng.integers(0, 30)).astype(np.float32)
    spoiled = rng.random(shape) < rng.choice([0.05, 0.5, 1])
    scores[spoiled] = rng.choice(AWKWARD, spoiled.sum())
    return scores


def awkward_batches():
    rng = np.random.default_rng(0)
    for _ in range(200):
        lengths = rng.integers(1, 18, size=2)
        scores = awkward_scores(rng, (2, lengths.max() + 1, lengths.max() + 1))
        spans = [[tuple(sorted(rng.integers(1, length + 1, 2)))] for length in lengths]
        constraints = Constraints(filtered=rng.random(scores.shape) < 0.5, spans=spans)
        yield rng, scores, lengths, constraints if rng.random() < 0.5 else None


def assert_tree(heads, scores, projective):
    assert np.count_nonzero(heads == 0) == 1 and 0 <= heads.min() <= heads.max() <= len(heads)
    assert find_cycle(heads) is None
    assert (scores[np.arange(1, len(heads) + 1), heads] > -np.inf).all()
    assert not (projective and nonprojective_arcs(heads).any())


@pytest.mark.parametrize("decoder", DECODERS.values(), ids=DECODERS)
def test_first_order(decoder):
    decoded = 0
    for _, scores, lengths, constraints in awkward_batches():
        try:
            heads = decoder(scores, lengths, constraints)
        except NoTreeError:
            with pytest.raises(NoTreeError):
                tree_sums(scores, lengths, decoder, constraints)
            continue
        decoded += 1
        length = lengths[0]
        assert_tree(heads[1, 1 : lengths[1] + 1], scores[1], decoder.projective)
        sums = tree_sums(scores, lengths, decoder, constraints)
        assert np.isfinite(sums.log_partition).all() and np.isfinite(sums.marginals).all()
        alone = constraints and constraints.row(0, length)
        trees = kbest(scores[0, : length + 1, : length + 1], 3, decoder, alone)
        assert len({tuple(tree.heads) for tree in trees}) == len(trees)
        for tree in trees:
            assert_tree(tree.heads, scores[0], decoder.projective)
            assert 0 <= tree.probability <= 1
    assert decoded > 100


def test_second_order():
    decoded = 0
    for rng, scores, lengths, constraints in awkward_batches():
        triples = sibling_triples(rng.random(scores.shape) < 0.7, lengths)
        triple_scores = awkward_scores(rng, (len(triples),))
        with contextlib.suppress(NoTreeError):
            heads = sibling_eisner(scores, lengths, triples, triple_scores, constraints)
            assert_tree(heads[1, 1 : lengths[1] + 1], scores[1], projective=True)
            decoded += 1
    assert decoded > 100
