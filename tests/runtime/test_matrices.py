import numpy as np
import pytest
import torch

from spacy_distparse.runtime.decoding.choices import best_classes, rank_heads
from spacy_distparse.runtime.kernels import instructions as chooser
from spacy_distparse.runtime.kernels.matrices import (
    FloatLayer,
    QuantisedLayer,
    RoundingLayer,
    supported_instructions,
)
from spacy_distparse.runtime.kernels.quantise import quantise

every_kernel = pytest.mark.parametrize("instructions", supported_instructions())


def awkward_weights(width, depth):
    """Ordinary rows, and rows built to overflow each of the kernel's integers."""
    weights = np.random.default_rng(depth).normal(size=(width, depth)).astype(np.float32)
    weights[0], weights[1], weights[2] = 1, -1, 0
    weights[3] = np.arange(depth) < 2
    weights[4] = np.arange(depth) == 5
    weights[5] = (-1) ** np.arange(depth)
    weights[6] *= 1e-30
    return weights


@every_kernel
@pytest.mark.parametrize(("width", "depth"), [(16, 16), (48, 48), (32, 96), (80, 208)])
def test_byte_products_are_exact_even_for_the_worst_inputs(instructions, width, depth):
    weights = awkward_weights(width, depth)
    integers, steps = quantise(weights)
    worst = 127 * np.sign(weights).astype(int)
    values = np.concatenate(
        [worst, -worst, np.random.default_rng(0).integers(-127, 128, (9, depth))]
    )
    bias = np.linspace(-1, 1, width)
    layer = QuantisedLayer(weights, bias, instructions)
    expected = (values @ integers.T.astype(int)) * steps / 127 + bias
    np.testing.assert_allclose(layer((values + 128).astype(np.uint8)), expected, 1e-6, 1e-6)


def test_rounding_changes_a_typical_row_by_about_two_percent():
    weights = np.random.default_rng(0).normal(size=(64, 192))
    integers, steps = quantise(weights)
    assert (integers * steps[:, None] - weights).std() < 0.022


@every_kernel
def test_a_row_is_the_same_to_the_bit_in_any_batch(instructions):
    random = np.random.default_rng(0)
    weights, bias = random.normal(size=(40, 48)), random.normal(size=40)
    for layer, rows in [
        (QuantisedLayer(weights, bias, instructions), random.integers(1, 256, (61, 48), np.uint8)),
        (FloatLayer(weights, bias, instructions), random.random((61, 48), np.float32)),
        (RoundingLayer(weights, bias, instructions), random.random((61, 48), np.float32)),
    ]:
        whole = layer(rows)
        for count in range(14):
            assert np.array_equal(layer(rows[count : 2 * count]), whole[count : 2 * count])


@every_kernel
@pytest.mark.parametrize(("width", "depth"), [(1, 1), (17, 7), (400, 64)])
def test_float_layer_matches_numpy(instructions, width, depth):
    random = np.random.default_rng(0)
    weights, bias = random.normal(size=(width, depth)), random.normal(size=width) - 50
    rows = random.normal(size=(101, depth)).astype(np.float32)
    layer = FloatLayer(weights, bias, instructions, -np.inf)
    expected = rows @ weights.T + bias
    np.testing.assert_allclose(layer(rows)[:, :width], expected, atol=1e-4)
    assert layer.best(rows).tolist() == expected.argmax(axis=1).tolist()
    with pytest.raises(ValueError, match="inputs"):
        layer(np.zeros((1, depth + 1), dtype=np.float32))


@every_kernel
@pytest.mark.parametrize(("width", "depth"), [(1, 1), (17, 7), (400, 64), (20, 1000)])
def test_a_rounding_layer_is_close_for_rows_of_any_range(instructions, width, depth):
    random = np.random.default_rng(0)
    weights, bias = random.normal(size=(width, depth)), random.normal(size=width)
    rows = random.normal(size=(101, depth)) * np.logspace(-6, 6, 101)[:, None]
    rows[::2], rows[0], rows[1] = rows[::2].clip(0), 0, -3
    layer = RoundingLayer(weights, bias, instructions, -np.inf)
    found = layer(rows.astype(np.float32))
    errors = np.abs(found[:, :width] - (rows @ weights.T + bias)).max(axis=1)
    assert (errors < 0.12 * np.linalg.norm(rows, axis=1) + 1e-6).all()
    assert layer.best(rows.astype(np.float32)).tolist() == found.argmax(axis=1).tolist()


@every_kernel
def test_the_first_of_equal_scores_is_the_best(instructions):
    scores = np.triu(np.ones((40, 40), dtype=np.float32))
    assert best_classes(scores, 0, instructions)[0].tolist() == list(range(40))
    assert best_classes(scores * np.nan, 0, instructions)[0].max() < 48


@every_kernel
@pytest.mark.parametrize("spread", [1, 30, 1e30])
def test_probabilities_match_torch(instructions, spread):
    random = np.random.default_rng(0)
    lengths = np.array([33, 1, 15, 16], dtype=np.int32)
    scores = (random.normal(size=(4, 34, 34)) * spread).astype(np.float32)
    scores[:, range(34), range(34)] = -np.inf
    heads = (random.random((4, 34)) * (lengths[:, None] + 1)).astype(np.int32)
    chosen, best, shares = rank_heads(scores, lengths, heads, 1.7, 4, instructions)
    words = [(b, word) for b, length in enumerate(lengths) for word in range(1, length + 1)]
    assert len(chosen) == len(words)
    for row, (b, word) in enumerate(words):
        expected = (torch.tensor(scores[b, word, : lengths[b] + 1]).double() / 1.7).softmax(0)
        assert chosen[row] == pytest.approx(float(expected[heads[b, word]]), abs=1e-5)
        top = [*sorted(expected.tolist(), reverse=True), 0, 0][:4]
        assert shares[row] == pytest.approx(top, abs=1e-5)
        real = shares[row] > 0
        assert expected.numpy()[best[row, real]] == pytest.approx(shares[row, real], abs=1e-5)
    classes, sure = best_classes(scores[0, :, :21], 0.6, instructions)
    expected = (torch.tensor(scores[0, :, :21]).double() / 0.6).softmax(1).max(1)
    assert classes.tolist() == expected.indices.tolist()
    assert sure == pytest.approx(expected.values.numpy(), abs=1e-5)


def test_the_fastest_kernels_pass_their_self_check():
    assert chooser.best_instructions() == supported_instructions()[-1]


def test_kernels_that_disagree_are_passed_over(monkeypatch):
    monkeypatch.setattr(chooser, "supported_instructions", lambda: ["portable", "good", "bad"])
    monkeypatch.setattr(chooser, "_probe", lambda name: [np.full(3, float(name == "bad"))])
    with pytest.warns(RuntimeWarning, match="bad kernels failed"):
        assert chooser.best_instructions.__wrapped__() == "good"
