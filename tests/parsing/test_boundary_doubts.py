"""The share of an arc's confidence that uncertain sentence boundaries leave it."""

import numpy as np
import pytest

from spacy_distparse.parsing.boundary_doubts import boundary_factors

STARTS = np.array([1, 0, 0, 1, 0], dtype=bool)
HEADS = np.array([0, 0, 0, 4, 4])


def factors(chances, preset=(0, 0, 0, 0, 0), paragraphs=(1, 0, 0, 0, 0)):
    scores = np.log(np.divide(chances, np.subtract(1, chances)), dtype=np.float32)
    preset, paragraphs = np.array(preset, np.int8), np.array(paragraphs, bool)
    return boundary_factors(scores, preset, paragraphs, STARTS, HEADS)


def test_an_arc_needs_no_boundary_under_it_and_a_root_needs_its_ends():
    found = factors([0.5, 0.1, 0.25, 0.64, 0.5])
    assert found == pytest.approx([0.8, 0.9, 0.9 * 0.75, 0.5, 0.8])


def test_sure_and_fixed_boundaries_cast_no_doubt():
    assert factors([0.5, 1e-4, 1e-4, 0.9999, 1e-4]) is None
    assert factors([0.5] * 5, preset=[1, -1, -1, 1, -1]) is None
    assert factors([0.5, 1e-4, 1e-4, 0.5, 1e-4], paragraphs=[1, 0, 0, 1, 0]) is None
