import math

import numpy as np
import pytest

from spacy_distparse.trees.decoders import CHU_LIU_EDMONDS, DECODERS, EISNER, NoTreeError
from spacy_distparse.trees.marginals import tree_sums

both = pytest.mark.parametrize("decoder", DECODERS.values(), ids=DECODERS)


@both
def test_agrees_with_enumeration(decoder, problems):
    for problem in problems(decoder.projective):
        arguments = (problem.scores, problem.lengths, decoder, problem.constraints)
        if len(problem.trees) == 0:
            with pytest.raises(NoTreeError):
                tree_sums(*arguments)
            continue
        sums = tree_sums(*arguments)
        assert sums.log_partition[0] == pytest.approx(np.logaddexp.reduce(problem.totals))
        is_head = problem.trees[:, :, None] == np.arange(problem.length + 1)
        expected = np.tensordot(problem.probabilities, is_head, axes=1)
        np.testing.assert_allclose(sums.marginals[0, 1:], expected, atol=1e-9)


@pytest.mark.parametrize("length", [1, 10, 120])
def test_equal_scores_count_the_trees(length):
    scores = np.zeros((1, length + 1, length + 1))
    projective = math.log(math.comb(3 * length - 2, length - 1) // length)
    assert tree_sums(scores, [length], EISNER).log_partition[0] == pytest.approx(projective)
    cayley = (length - 1) * math.log(length)
    assert tree_sums(scores, [length], CHU_LIU_EDMONDS).log_partition[0] == pytest.approx(cayley)


def test_agrees_with_the_determinant():
    scores = np.random.default_rng(0).normal(size=(41, 41))
    weights = np.exp(scores[1:, 1:]) * (1 - np.eye(40))
    laplacian = np.diag(weights.sum(axis=1)) - weights
    laplacian[:, 0] = np.exp(scores[1:, 0])
    found = tree_sums(scores[None], [40], CHU_LIU_EDMONDS).log_partition[0]
    assert found == pytest.approx(np.linalg.slogdet(laplacian)[1], rel=1e-12)


@both
@pytest.mark.parametrize("scale", [1e4, 1e30])
def test_huge_scores_put_everything_on_the_best_tree(decoder, scale):
    scores = (np.random.default_rng(1).normal(size=(1, 26, 26)) * scale).astype(np.float32)
    marginals = tree_sums(scores, [25], decoder).marginals[0, 1:]
    np.testing.assert_allclose(marginals, np.eye(26)[decoder(scores, [25])[0, 1:]], atol=1e-6)


@both
def test_a_batch_sums_as_its_sentences_do_alone(decoder):
    lengths = [3, 0, 7, 1]
    scores = np.random.default_rng(0).normal(size=(4, 8, 8))
    scores[:, 0] = scores[0, 4:] = np.nan
    together = tree_sums(scores, lengths, decoder)
    for row, length in enumerate(lengths):
        alone = tree_sums(scores[None, row, : length + 1, : length + 1], [length], decoder)
        assert together.log_partition[row] == pytest.approx(alone.log_partition[0])
        padded = np.pad(alone.marginals[0], (0, 7 - length))
        np.testing.assert_allclose(together.marginals[row], padded)
