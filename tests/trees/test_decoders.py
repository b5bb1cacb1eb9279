import math
import pickle

import networkx
import numpy as np
import pytest

from spacy_distparse.trees.constraints import Constraints, rival_arcs
from spacy_distparse.trees.decoders import DECODERS, NoTreeError, chu_liu_edmonds, eisner
from spacy_distparse.trees.structure import find_cycle, nonprojective_arcs

both = pytest.mark.parametrize("decoder", DECODERS.values(), ids=DECODERS)


@pytest.mark.parametrize("length", range(1, 7))
def test_enumeration_matches_the_closed_forms(all_trees, length):
    assert len(all_trees(length, False)) == length ** (length - 1)
    assert len(all_trees(length, True)) == math.comb(3 * length - 2, length - 1) // length


@both
def test_finds_the_best_allowed_tree(decoder, problems):
    for problem in problems(decoder.projective):
        if len(problem.trees) == 0:
            with pytest.raises(NoTreeError):
                decoder(problem.scores, problem.lengths, problem.constraints)
            continue
        heads = decoder(problem.scores, problem.lengths, problem.constraints)[0, 1:]
        assert problem.totals[problem.index(heads)] == problem.totals.max()


@pytest.mark.parametrize("length", [8, 15, 30])
@pytest.mark.parametrize("levels", [3, 1000])
def test_agrees_with_networkx(length, levels):
    scores = np.random.default_rng(length).integers(levels, size=(length + 1, length + 1))
    words = range(1, length + 1)
    graph = networkx.DiGraph()
    # NetworkX knows nothing of a single root, so root arcs are made too dear to use twice.
    graph.add_weighted_edges_from(
        (head, word, int(scores[word, head]) + (10**6 if head else 1))
        for word in words
        for head in range(length + 1)
        if head != word
    )
    expected = networkx.maximum_spanning_arborescence(graph).edges
    heads = chu_liu_edmonds(scores[None], [length])[0]
    assert find_cycle(heads[1:]) is None and np.count_nonzero(heads[1:] == 0) == 1
    assert scores[words, heads[1:]].sum() == sum(scores[word, head] for head, word in expected)


@both
def test_a_batch_parses_as_its_sentences_do_alone(decoder):
    lengths = np.array([5, 0, 12, 1, 9])
    scores = np.random.default_rng(0).normal(size=(5, 14, 14)).astype(np.float32)
    for row, length in enumerate(lengths):
        scores[row, length + 1 :] = scores[row, :, length + 1 :] = 1e9
    heads = decoder(scores, lengths)
    for row, length in enumerate(lengths):
        alone = decoder(scores[row : row + 1, : length + 1, : length + 1], [length])[0]
        assert heads[row].tolist() == alone.tolist() + [0] * (13 - length)
    assert decoder(scores[:0], lengths[:0]).shape == (0, 14)


@both
def test_constraints_outrank_scores_without_blurring_them(decoder):
    scores = np.zeros((1, 4, 4), dtype=np.float32)
    scores[0, 1, 0], scores[0, 3, 1], scores[0, 3, 2] = 3e38, 1e-3, 2e-3
    filtered = rival_arcs(np.array([[-1, 2, 0, -1]]))
    assert decoder(scores, [3], Constraints(filtered=filtered)).tolist() == [[0, 2, 0, 2]]


@pytest.mark.parametrize(("decode", "length"), [(eisner, 500), (chu_liu_edmonds, 2000)])
def test_long_sentences_and_deep_trees(decode, length):
    # Every word prefers its neighbours, so cycles nest as deeply as they can.
    positions = np.arange(length + 1)
    scores = -np.abs(positions[:, None] - positions).astype(np.float32)
    scores[:, 0] = -1e6 + positions
    assert decode(scores[None], [length])[0, 1:].tolist() == [*range(2, length + 1), 0]


def test_crossing_arcs_need_chu_liu_edmonds():
    given = Constraints(forbidden=rival_arcs(np.array([[-1, -1, -1, -1, -1], [-1, 3, 4, -1, -1]])))
    scores = np.zeros((2, 5, 5))
    heads = chu_liu_edmonds(scores, [4, 4], given)[1, 1:]
    assert heads[:2].tolist() == [3, 4] and nonprojective_arcs(heads).any()
    with pytest.raises(NoTreeError) as caught:
        eisner(scores, [4, 4], given)
    assert pickle.loads(pickle.dumps(caught.value)).sentence == 1


@both
def test_a_broken_span_is_named(decoder):
    given = rival_arcs(np.array([[-1, 3, 3, 0]]))
    with pytest.raises(NoTreeError, match="words 1 to 2"):
        decoder(np.zeros((1, 4, 4)), [3], Constraints(forbidden=given, spans=[[(1, 2)]]))


@both
@pytest.mark.parametrize(
    ("shape", "lengths", "constraints"),
    [
        ((1, 3, 3), [3], None),
        ((1, 3, 3), [-1], None),
        ((1, 3, 4), [2], None),
        ((1, 3, 3), [2, 2], None),
        ((1, 3, 3), [2], Constraints(filtered=np.zeros((1, 2, 2), dtype=bool))),
        ((1, 3, 3), [2], Constraints(spans=[[(1, 3)]])),
    ],
)
def test_arrays_that_do_not_fit_are_refused(decoder, shape, lengths, constraints):
    with pytest.raises(ValueError, match="shape|lengths|within"):
        decoder(np.zeros(shape), lengths, constraints)
