import numpy as np
import pytest

from spacy_distparse.trees.decoders import DECODERS, NoTreeError
from spacy_distparse.trees.kbest import kbest

both = pytest.mark.parametrize("decoder", DECODERS.values(), ids=DECODERS)


@both
def test_agrees_with_enumeration(decoder, problems):
    for problem in problems(decoder.projective, count=50):
        if len(problem.trees) == 0:
            with pytest.raises(NoTreeError):
                kbest(problem.scores[0], 25, decoder, problem.constraints)
            continue
        trees = kbest(problem.scores[0], 25, decoder, problem.constraints)
        found = [problem.index(tree.heads) for tree in trees]
        assert len(set(found)) == len(found)
        assert problem.totals[found].tolist() == sorted(problem.totals, reverse=True)[:25]
        probabilities = np.array([tree.probability for tree in trees])
        np.testing.assert_allclose(probabilities, problem.probabilities[found], rtol=1e-8)


@both
def test_lists_every_tree_once(decoder, all_trees):
    scores = np.random.default_rng(0).normal(size=(6, 6))
    trees = kbest(scores, 10_000, decoder)
    expected = all_trees(5, decoder.projective).tolist()
    assert sorted(tree.heads.tolist() for tree in trees) == expected
    assert sum(tree.probability for tree in trees) == pytest.approx(1)


@both
def test_the_first_tree_is_the_decoders_even_among_ties(decoder):
    scores = np.random.default_rng(0).integers(2, size=(20, 9, 9))
    for matrix, heads in zip(scores, decoder(scores, [8] * 20), strict=True):
        assert kbest(matrix, 2, decoder)[0].heads.tolist() == heads[1:].tolist()
