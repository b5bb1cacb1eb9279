"""Training adapters on the kernels, against Hugging Face's layers and torch's gradients."""

import copy

import numpy as np
import pytest
import torch
from torch import nn

from spacy_distparse.model.inputs import Words
from spacy_distparse.networks.adapters import add_adapters
from spacy_distparse.networks.transformer import TransformerEncoder
from spacy_distparse.runtime.kernels.matrices import supported_instructions
from spacy_distparse.runtime.transformer import training
from spacy_distparse.runtime.transformer.gradients import AddNorm, multiply

transformers = pytest.importorskip("transformers")
LENGTHS = np.array([37, 1, 16, 5])


def adapted(kind="roberta", rank=4):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=50,
        hidden_size=96,
        intermediate_size=80,
        num_attention_heads=2,
        num_hidden_layers=2,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    model = transformers.AutoModel.from_config(config, add_pooling_layer=False).train()
    add_adapters(model, rank)
    for name, weight in model.named_parameters():
        nn.init.normal_(weight, mean=name.endswith("LayerNorm.weight"), std=0.1)
    model.embeddings.LayerNorm.bias.requires_grad_()  # It shows the gradient of the inputs.
    return model


def results(model, read, lengths=LENGTHS):
    random = np.random.default_rng(1)
    states = read(random.integers(3, 50, lengths.sum()), lengths)
    loss = (states * torch.from_numpy(random.normal(size=states.shape))).sum()
    return [states, *torch.autograd.grad(loss, [p for p in model.parameters() if p.requires_grad])]


def in_torch(model):
    def read(ids, lengths):
        each = torch.as_tensor(ids).split(lengths.tolist())
        return torch.cat([model(input_ids=one[None]).last_hidden_state[0] for one in each])

    return read


class Unrounded:
    def __init__(self, weight, typical_inputs=None):
        self.weight = weight

    def linear(self, bias, instructions):
        return lambda rows, out: np.add(rows @ self.weight.T, 0 if bias is None else bias, out=out)


def assert_close(found, expected, within):
    for one, other in zip(found, expected, strict=True):
        assert (one - other).norm() < within * other.norm()


@pytest.mark.parametrize("instructions", supported_instructions())
@pytest.mark.parametrize(("kind", "rank"), [("roberta", 4), ("bert", 32)])
def test_without_rounding_the_gradients_are_torchs(kind, rank, instructions, monkeypatch):
    monkeypatch.setattr(training.Rounded, "of", Unrounded)
    monkeypatch.setattr(training, "best_instructions", lambda: instructions)
    model = adapted(kind, rank)
    bert = training.TrainingBert(model)
    for lengths in LENGTHS, np.array([300, 3]), LENGTHS:  # Its memory grows, and is reused.
        expected = results(model, in_torch(model), lengths)
        assert_close(results(model, bert, lengths), expected, 0.005)


def test_in_8_bits_they_are_close():
    model = adapted()
    assert_close(results(model, training.TrainingBert(model)), results(model, in_torch(model)), 0.1)


def test_a_second_pass_leaves_the_first_ones_gradients_alone():
    model = adapted()
    bert = training.TrainingBert(model)

    def twice(ids, lengths):
        first = bert(ids, lengths)
        return first + 0 * bert(ids[::-1].copy(), lengths)

    expected = results(model, bert)
    assert all(map(torch.equal, results(model, twice), expected))


def encoder_on(hub_folder, **changes):
    config = adapted().config.to_dict() | {"vocab_size": 400} | changes
    tokenizer = (hub_folder / "tiny/roberta/tokenizer.json").read_text(encoding="utf-8")
    sizes = {"window": 12, "width": 8, "depth": 1, "rank": 4}
    encoder = TransformerEncoder(
        1, name="tiny", config=config, tokenizer=tokenizer, passages=True, **sizes
    )
    training.train_quantised(encoder)
    return encoder


def vectors_of(encoder):
    forms = ["The", "ferry", "left", "at", "six", ",", "and", "we", "watched", "Ærø", "go", "."]
    places = np.arange(len(forms))
    words = Words(places.astype(np.uint64), dict(enumerate(forms)), places >= 0, places % 9 == 0)
    return encoder.read_passages(words, torch.zeros(len(forms), 1))[0]


def test_an_encoder_trains_on_the_kernels_and_follows_its_weights(hub_folder, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    encoder = encoder_on(hub_folder)
    for _ in range(2):
        exact, rounded = vectors_of(encoder.eval()), vectors_of(encoder.train())
        assert 1e-5 < (rounded - exact).norm() / exact.norm() < 0.05
        assert torch.equal(vectors_of(copy.deepcopy(encoder)), rounded)
        weights = encoder.state_dict().items()
        encoder.load_state_dict(
            {name: each + 0.05 * torch.randn_like(each) for name, each in weights}
        )


@pytest.mark.parametrize("changes", [{"num_attention_heads": 4}, {"hidden_act": "relu"}])
def test_other_encoders_train_in_torch(hub_folder, changes):
    encoder = encoder_on(hub_folder, **changes)
    assert torch.allclose(vectors_of(encoder.train()), vectors_of(encoder.eval()), atol=1e-6)


def test_dropout_drops_its_share_and_the_same_values_in_both_passes():
    def norm(seed):
        return AddNorm(np.ones(64, "f"), np.zeros(64, "f"), 1e-5, 0.25, seed, "portable")

    zeros, ones = np.zeros((200, 64), "f"), np.ones((200, 64), "f")
    kept, other = (norm(seed).forward(zeros, ones.copy(), zeros.copy()) > 0 for seed in (7, 10**9))
    assert kept.mean() == pytest.approx(0.75, abs=0.02)
    for unrelated in other, np.roll(kept, 1, axis=0), np.roll(kept, 1, axis=1):
        assert (kept & unrelated).mean() == pytest.approx(0.75**2, abs=0.02)

    states, changes, gradient = np.random.default_rng(0).normal(size=(3, 200, 64)).astype("f")
    inputs = [torch.tensor(one, requires_grad=True) for one in (states, changes)]
    expected = nn.functional.layer_norm(inputs[0] + inputs[1] * torch.tensor(kept) / 0.75, [64])
    expected.backward(torch.tensor(gradient))
    used, d_changes = norm(7), zeros.copy()
    assert np.allclose(used.forward(states, changes, zeros.copy()), expected.detach(), atol=1e-4)
    used.backward(gradient, d_changes)
    assert np.allclose([gradient, d_changes], [one.grad.numpy() for one in inputs], atol=1e-4)


def test_factors_that_do_not_fit_are_refused():
    left, right, out = np.ones((3, 5), "f"), np.ones((4, 16), "f"), np.ones((3, 16), "f")
    with pytest.raises(ValueError, match="do not fit"):
        multiply(left, right, out, "portable")
