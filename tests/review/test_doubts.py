import numpy as np
import pytest

from spacy_distparse.review.doubts import SLIP_RATE, LabelScheme, slip_probability
from spacy_distparse.treebank.sentence import Sentence

CLASSES = ["ROOT", "nmod", "nmod:poss", "obl"]


def test_slip_probability_is_the_share_of_slips_in_a_simulation():
    rng, count, size = np.random.default_rng(0), 400_000, 4
    heads = np.array([0.9, 0.08, 0.02, 0.0])
    labels = np.array([0.95, 0.04, 0.01, 0.0])
    head, label = (rng.choice(size, count, p=shares) for shares in (heads, labels))
    slips = rng.random((2, count)) < SLIP_RATE
    head, label = np.where(slips, rng.integers(size, size=(2, count)), [head, label])
    for seen_head, seen_label in [(0, 0), (1, 0), (2, 0), (3, 0), (0, 2), (0, 3)]:
        observed = slips.any(axis=0)[(head == seen_head) & (label == seen_label)].mean()
        share = labels[seen_label]
        found = slip_probability(heads[seen_head], share, share, size, size)
        assert found == pytest.approx(observed, abs=0.02)


def shares_under(labels):
    scheme = LabelScheme(CLASSES, [Sentence(["a"] * 3, heads=[0, 1, 1], deprels=labels)])
    scores = np.log([[1, 0.2, 0.7, 0.1]] * 2)
    root, other = scheme.shares(scores, np.array([0, 1]), 1.0)
    return lambda label: (root[scheme.column(label)], other[scheme.column(label)])


def test_subtypes_count_only_where_both_sides_have_them():
    assert shares_under(["root", "nmod", "nmod:poss"])("nmod") == pytest.approx((0, 0.2))
    assert shares_under(["root", "nmod", "obl"])("nmod") == pytest.approx((0, 0.9))
    assert shares_under(["root", "nmod", "obl:arg"])("obl:arg") == pytest.approx((0, 0.1))


def test_the_root_has_the_treebanks_own_label_and_a_typo_has_no_share():
    shares = shares_under(["PRED", "nmod", "nmdo"])
    assert shares("PRED") == (1, 0) and shares("nmdo") == (0, 0)
