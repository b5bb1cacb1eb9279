import numpy as np

from spacy_distparse.model.inputs import Batch, Words
from spacy_distparse.parsing.sentences import (
    LONGEST_OWN_SENTENCE,
    fit_boundary_bias,
    length_batches,
    split_sentences,
)


def paragraph(count):
    return Words(np.zeros(count, np.uint64), {}, np.ones(count, bool), np.arange(count) == 0)


def test_presets_win_over_scores():
    scores, preset = np.array([-1, 5, 5, -5, -5]), np.array([1, 0, -1, 1, 0])
    assert split_sentences(scores, preset, paragraph(5)).tolist() == [1, 1, 0, 1, 0]


def test_a_long_run_is_cut_at_its_likeliest_free_gap():
    count = LONGEST_OWN_SENTENCE + 50
    scores, preset = np.full(count, -9.0), np.zeros(count, int)
    scores[[90, 120]] = -1, -2
    preset[90] = -1
    assert np.flatnonzero(split_sentences(scores, preset, paragraph(count))).tolist() == [0, 120]


def test_batches_hold_each_sentence_once_within_the_limit():
    lengths = np.random.default_rng(0).integers(1, 80, 500).astype(np.int32)
    lengths[7] = 2000
    batches = list(length_batches(Batch(np.arange(500), lengths), 600))
    assert sorted(start for batch in batches for start in batch.starts) == list(range(500))
    assert all(len(batch) == 1 or batch.is_word.size <= 600 for batch in batches)


def test_only_a_timid_segmenter_gets_a_boundary_bias():
    is_boundary = np.arange(600) % 20 == 0
    timid = np.random.default_rng(0).normal(-4, 0.5, 600) + is_boundary
    assert (timid > 0).sum() == 0
    assert (timid + fit_boundary_bias(timid, is_boundary) > 0).sum() == 20
    assert fit_boundary_bias(np.where(is_boundary, 3.0, -3.0), is_boundary) == 0
    assert fit_boundary_bias(timid[:60], is_boundary[:60]) == 0
