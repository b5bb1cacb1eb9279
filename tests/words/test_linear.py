import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from spacy_distparse.words.linear import Sample, fit


def test_the_weights_are_scikit_learns():
    rng = np.random.default_rng(0)
    present = rng.random((300, 6)) < 0.4
    labels = present @ [2, -2, 1, 0.5, -1, 3] + rng.logistic(size=300) > 0
    counts = rng.integers(1, 4, 300)
    samples = [
        Sample([str(column) for column in np.flatnonzero(row)], 0.0, label, count)
        for row, label, count in zip(present, labels, counts, strict=True)
    ]
    weights = fit(samples, penalty=0.5)
    expected = LogisticRegression(C=2, fit_intercept=False).fit(present, labels, counts).coef_[0]
    assert [weights[str(column)] for column in range(6)] == pytest.approx(expected, abs=0.03)
