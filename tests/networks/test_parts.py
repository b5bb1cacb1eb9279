from contextlib import nullcontext

import numpy as np
import pytest
import torch

from spacy_distparse.model.inputs import Batch
from spacy_distparse.networks import int16
from spacy_distparse.networks.bilstm import BiLSTMEncoder, drop_values
from spacy_distparse.networks.optimizer import Updater, UpdateRule, orthogonalize
from spacy_distparse.networks.precision import has_bfloat16, narrow_products
from spacy_distparse.networks.scorers import Arcs, BiaffineScorer, TanhScorer
from spacy_distparse.parsing.sentences import length_batches


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_bilstm_with_padding_matches_torchs_own_on_one_sentence():
    encoder = BiLSTMEncoder(5, width=4, depth=1)
    plain = torch.nn.LSTM(5, 4, bidirectional=True)
    backwards = {f"{k}_reverse": v for k, v in encoder.backwards[0].state_dict().items()}
    plain.load_state_dict(encoder.forwards[0].state_dict() | backwards)
    inputs = torch.randn(9, 5)
    states = encoder(None, inputs, Batch(np.array([0, 6]), np.array([6, 3], np.int32)))
    expected, _ = plain(torch.cat([encoder.root[None], inputs[6:]]))
    assert torch.allclose(states[1, :4], expected, atol=1e-6)


def test_tanh_scorer_is_equation_6():
    scorer, x = TanhScorer(6, width=5), torch.randn(1, 4, 6)
    weights = torch.cat([scorer.head.weight, scorer.dependent.weight], dim=1)
    head, dependent = 3, 1
    hidden = torch.tanh(weights @ torch.cat([x[0, head], x[0, dependent]]) + scorer.dependent.bias)
    assert scorer(x)[0, dependent, head].item() == pytest.approx((scorer.v @ hidden).item(), 1e-4)


@pytest.mark.parametrize("kind", [BiaffineScorer, TanhScorer])
def test_candidates_score_as_in_the_full_matrix(kind):
    scorer, states = kind(6, width=5), torch.randn(2, 40, 6)
    for weight in scorer.parameters():
        torch.nn.init.normal_(weight)
    arcs = Arcs(*torch.tensor([[0, 1, 1], [3, 39, 2], [0, 1, 7]]))
    assert torch.allclose(scorer.score_arcs(states, arcs), scorer(states)[tuple(arcs)], atol=1e-4)


def test_orthogonalize_evens_out_singular_values():
    values = torch.linalg.svdvals(orthogonalize(torch.randn(64, 16) * torch.linspace(1, 9, 16)))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_a_row_in_constant_use_moves_as_under_adamw_without_momentum():
    sparse, dense = torch.nn.Embedding(4, 3, sparse=True), torch.nn.Embedding(4, 3)
    dense.load_state_dict(sparse.state_dict())
    unused = sparse.weight[0].clone()
    rule = UpdateRule(0.1, 0.0, 0.9, 1e-8, weight_decay=0.1, grad_clip=0)
    updater = Updater(sparse)
    adamw = torch.optim.AdamW(dense.parameters(), 0.1, (0.0, 0.9), weight_decay=0.1)
    for _ in range(5):
        for table in (sparse, dense):
            table(torch.tensor([2])).square().sum().backward()
        updater.step(rule, 1.0)
        adamw.step()
        adamw.zero_grad()
    assert torch.allclose(sparse.weight[2], dense.weight[2], atol=1e-5)
    assert torch.equal(sparse.weight[0], unused)


@pytest.mark.parametrize("lengths", [[3, 9, 1, 9, 4, 20], [1]])
def test_the_packed_bilstm_has_the_states_and_gradients_of_torchs(lengths):
    torch.manual_seed(0)
    encoder = BiLSTMEncoder(7, width=10, depth=2)
    inputs = torch.randn(sum(lengths), 7, requires_grad=True)
    sentences = Batch(np.cumsum([0, *lengths[:-1]]), np.array(lengths, dtype=np.int32))
    batches = list(length_batches(sentences, 25))

    def results(blocks):
        states = torch.cat([b[batch.is_word] for b, batch in zip(blocks, batches, strict=True)])
        loss = (states * torch.linspace(-1, 1, 20)).sum() + sum(b[:, 0].sum() for b in blocks)
        return [states, *torch.autograd.grad(loss, [inputs, *encoder.parameters()])]

    expected = results([encoder(None, inputs, batch) for batch in batches])
    for context, error in (
        (nullcontext(), 1e-3),
        (narrow_products(torch.device("cpu"), True), 0.05 if has_bfloat16(inputs.device) else 5e-3),
        (torch.autocast("cpu", torch.bfloat16), 0.05),
    ):
        with context:
            states, rows = encoder.run_packed(inputs, batches, 0.0)
        found = results([states[own] for own in rows])
        torch.testing.assert_close(found, expected, atol=error, rtol=error)


@pytest.mark.skipif(not int16.supported(), reason="needs AVX2")
@pytest.mark.parametrize("sizes", [(1, 1, 1), (7, 3, 5), (101, 301, 33), (96, 512, 208)])
@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_int16_products_are_close_in_lines_of_any_size(sizes, orders):
    rows, depth, columns = sizes
    random = np.random.default_rng(0)
    scales = 10.0 ** random.integers(-8, 8, (rows, 1))
    left = np.array(random.normal(size=(rows, depth)) * scales, np.float32, order=orders[0])
    right = np.array(random.normal(size=(depth, columns)), np.float32, order=orders[1])
    left[0], right[:, 0] = scales[0], 1  # the largest sum that a block can have
    wide = np.zeros((rows, columns + 1), np.float32)
    factor = int16.RightFactor(right)
    factor.multiply(left, wide[:, :-1])
    factor.multiply(left, wide[:, :-1], adds=True)
    assert not wide[:, -1].any()
    assert np.abs((wide[:, :-1] - 2 * left @ right) / scales).max() < 0.005 * depth**0.5


def test_a_narrow_linear_layer_has_nearly_the_same_gradients():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(40, 24), torch.randn(3, 100, 40, requires_grad=True)
    results = []
    for wanted in (False, True):
        with narrow_products(inputs.device, wanted):
            outputs = layer(inputs).float()
        gradients = torch.autograd.grad(outputs.square().sum(), [inputs, *layer.parameters()])
        results.append([outputs, *gradients])
    for exact, narrow in zip(*results, strict=True):
        assert (exact - narrow).norm() < 0.01 * exact.norm()


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = drop_values(torch.ones(301, 333), 0.1)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("first", [True, False])
def test_a_weight_keeps_the_method_of_its_first_step(first):
    """`nlp.rehearse` steps with an optimizer that has only the rates of the user's."""

    def trained(second):
        torch.manual_seed(0)
        table, lstm = torch.nn.Embedding(5, 4, sparse=True), torch.nn.LSTM(4, 4)
        network = torch.nn.ModuleList([table, lstm])
        updater = Updater(network)
        for choice in first, second:
            lstm(table(torch.tensor([1, 2])))[0].sum().backward()
            updater.step(UpdateRule(0.1, 0.9, 0.98, 1e-8, 0, 0, choice, None, choice), 1.0)
        return torch.cat([weight.flatten() for weight in network.parameters()])

    assert torch.equal(trained(not first), trained(first))
