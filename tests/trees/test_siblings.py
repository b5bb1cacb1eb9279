import itertools

import numpy as np
import pytest

from spacy_distparse.trees.decoders import NoTreeError, eisner
from spacy_distparse.trees.siblings import (
    count_triples,
    sibling_eisner,
    sibling_triples,
    used_triples,
)


def triples_of(heads):
    found = []
    for head in range(1, len(heads) + 1):
        dependents = [word for word, its_head in enumerate(heads, 1) if its_head == head]
        left = [word for word in reversed(dependents) if word < head]
        right = [word for word in dependents if word > head]
        found += [(head, *pair) for side in (left, right) for pair in itertools.pairwise(side)]
    return found


def test_agrees_with_enumeration(problems):
    rng = np.random.default_rng(1)
    for problem in problems(True, count=60):
        triples = sibling_triples(problem.scores > -np.inf, problem.lengths)
        triples = rng.permutation(triples)
        size = np.abs(problem.scores[np.isfinite(problem.scores)]).max(initial=0)
        extra = (rng.integers(-2, 3, len(triples)) * size).astype(np.float32)
        arguments = (problem.scores, problem.lengths, triples, extra, problem.constraints)
        if len(problem.trees) == 0:
            with pytest.raises(NoTreeError):
                sibling_eisner(*arguments)
            continue
        score_of = dict(zip(map(tuple, triples[:, 1:].tolist()), extra.tolist(), strict=True))
        totals = problem.totals + [
            sum(score_of[triple] for triple in triples_of(tree)) for tree in problem.trees.tolist()
        ]
        heads = sibling_eisner(*arguments)
        assert totals[problem.index(heads[0, 1:])] == totals.max()
        used = triples[used_triples(triples, heads), 1:].tolist()
        assert sorted(map(tuple, used)) == sorted(triples_of(heads[0, 1:]))


def test_lists_exactly_the_triples_of_allowed_arcs():
    lengths = [6, 0, 3]
    allowed = np.random.default_rng(0).random((3, 7, 7)) < 0.7
    expected = [
        [row, head, sibling, word]
        for row, length in enumerate(lengths)
        for head, sibling, word in itertools.product(range(1, length + 1), repeat=3)
        if min(head, word) < sibling < max(head, word) and allowed[row, [sibling, word], head].all()
    ]
    assert sorted(sibling_triples(allowed, lengths).tolist()) == expected
    assert count_triples(allowed, lengths).sum() == len(expected)
    assert count_triples(None, [2000]).tolist() == [2000 * 1999 * 1998 // 3]


def test_zero_sibling_scores_give_first_order_trees():
    lengths = [30, 1, 0, 17]
    scores = np.random.default_rng(0).normal(size=(4, 31, 31))
    triples = sibling_triples(None, lengths)
    heads = sibling_eisner(scores, lengths, triples, np.zeros(len(triples)))
    assert heads.tolist() == eisner(scores, lengths).tolist()


def test_unlisted_triples_are_not_used():
    scores = np.zeros((1, 5, 5))
    scores[0, 2:, 1] = 5
    heads = sibling_eisner(scores, [4], np.empty((0, 4)), np.empty(0))
    assert triples_of(heads[0, 1:]) == []


@pytest.mark.parametrize(
    "triples", [[[0, 1, 2, 9]], [[0, 1, 3, 2]], [[2, 1, 2, 3]], [[1, 1, 2, 3], [0, 1, 2, 3]]]
)
def test_impossible_triples_are_refused(triples):
    with pytest.raises(ValueError, match="sentence order"):
        sibling_eisner(np.zeros((2, 4, 4)), [3, 3], triples, np.zeros(len(triples)))
