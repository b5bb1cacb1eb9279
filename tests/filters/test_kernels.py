import numpy as np
import pytest
from scipy.sparse import csr_array

from spacy_distparse.filters import features, kernels
from spacy_distparse.filters.arcs import TaggedSentences
from spacy_distparse.filters.tag_stages import TagLimits


def sentences_of(*tag_lists):
    atoms = np.zeros((sum(map(len, tag_lists)), 5), dtype=np.uint32)
    atoms[:, 0] = np.concatenate(tag_lists)
    return TaggedSentences(atoms, np.array([len(tags) for tags in tag_lists]))


def survives(d, h, tags, limits, margins, projective):
    """The slides' rules for one arc, with words counted from 1."""
    taken = margins > 0
    root = int(margins[:, 7].argmax()) + 1 if taken[:, 7].any() else None
    offset = h - d if h else 0
    true = [offset < 0, offset > 0, -5 <= offset < 0, 0 < offset <= 5, offset == -1, offset == 1]
    if h == d or any(said and not fact for said, fact in zip(taken[d - 1, 1:7], true, strict=True)):
        return False
    if h == 0:
        return limits.may_be_root[tags[d - 1]] and root in (None, d)
    if taken[h - 1, 0] or d == root or (projective and root and min(d, h) < root < max(d, h)):
        return False
    return abs(offset) <= limits.reach[int(h > d), tags[d - 1], tags[h - 1]]


@pytest.mark.parametrize("projective", [True, False])
def test_survivors_follow_the_rules_arc_by_arc(projective):
    random = np.random.default_rng(0)
    tag_lists = [random.integers(0, 4, size=n) for n in [1, 2, *random.integers(1, 16, size=60)]]
    sentences = sentences_of(*tag_lists)
    limits = TagLimits(random.integers(0, 14, (2, 4, 4)).astype(np.int32), np.arange(4) != 2)
    margins = (random.normal(size=(len(sentences), 8)) - 1.4).astype(np.float32)
    masks = limits.survivors(sentences, margins, projective=projective).mask(sentences)
    for tags, first, mask in zip(tag_lists, sentences.offsets, masks, strict=False):
        expected, own = np.zeros_like(mask), margins[first : first + len(tags)]
        for d in range(1, len(tags) + 1):
            for h in range(len(tags) + 1):
                expected[d, h] = survives(d, h, tags, limits, own, projective)
        assert np.array_equal(mask, expected)


def arc_matrix(sentences, word_scores=None):
    clausal = np.arange(40) == 3
    columns = features.word_columns(sentences, clausal)
    extractor = features.arc_features(sentences, columns, clausal, word_scores)
    arcs = TagLimits.none(40).survivors(sentences)
    matrix = csr_array(
        extractor.matrix(arcs.starts, arcs.heads, 1 << 20), shape=(len(arcs), 1 << 20)
    )
    return extractor, arcs, matrix


def test_arcs_are_scored_with_the_features_that_they_were_trained_on(dev):
    random = np.random.default_rng(0)
    extractor, arcs, matrix = arc_matrix(dev, random.normal(size=(len(dev), 8)).astype(np.float32))
    weights = random.normal(size=1 << 20).astype(np.float32)
    scores = extractor.scores(arcs.starts, arcs.heads, weights)
    assert np.allclose(scores, matrix @ weights, atol=1e-4)


def test_between_tags_count_only_within_five_words_of_either_end():
    def longest_arc(changed=None):
        tags = np.arange(10, 26)
        if changed:
            tags[changed] = 30
        _, arcs, matrix = arc_matrix(sentences_of(tags))
        return set(matrix[(arcs.dependents == 0) & (arcs.heads == 16)].indices)

    noticed = [place for place in range(1, 15) if longest_arc(place) != longest_arc()]
    assert noticed == [1, 2, 3, 4, 5, 10, 11, 12, 13, 14]


def test_word_scores_are_a_sum_of_rows():
    random = np.random.default_rng(0)
    keys = random.integers(0, 2**32, (9, 5), dtype=np.uint32)
    weights = random.normal(size=(64, 8)).astype(np.float32)
    assert np.allclose(
        kernels.word_scores(keys, weights), weights[keys % 64].sum(axis=1), atol=1e-5
    )


def test_each_best_head_and_the_best_root_always_stay():
    scores = np.array([1, 4, 2, 6], dtype=np.float32)
    heads = np.array([0, 2, 0, 1], dtype=np.int32)
    relative = kernels.relative_scores(scores, np.array([0, 2]), np.array([0, 2, 4]), heads, 0.5)
    assert relative.tolist() == [1 - 2, np.inf, np.inf, np.inf]
