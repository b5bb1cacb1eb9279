import numpy as np
import pytest

from spacy_distparse.filters.arcs import coverage, joined
from spacy_distparse.filters.tuning import held_out_pairs, train_cascade


def test_folds_hold_out_each_training_sentence_once(train, dev):
    (first, *folds) = held_out_pairs(train, dev, 0.995, 4)
    assert first[0] is train and first[1] is dev
    assert np.array_equal(joined([held_out for _, held_out in folds]).atoms, train.atoms)
    assert [len(rest) + len(held_out) for rest, held_out in folds] == [len(train)] * 4


@pytest.mark.parametrize(("wanted", "folds"), [(0.5, 5), (0.995, 0)])
def test_dev_stands_alone_if_it_may_lose_enough_arcs_or_if_asked(train, dev, wanted, folds):
    assert len(held_out_pairs(train, dev, wanted, folds)) == 1


def test_cross_validation_makes_up_for_a_dev_of_one_short_sentence(train, dev, tags):
    tiny = dev.select(np.arange(len(dev.lengths)) == dev.lengths.argmin())
    settings = {"stages": ["rules", "latent"], "coverage": 0.98, "projective": True}
    alone, crossed = (train_cascade(train, tiny, tags, **settings, folds=n) for n in (0, 5))
    assert coverage(alone(dev), dev) < 0.95
    assert coverage(crossed(dev), dev) == pytest.approx(0.98, abs=0.015)
