"""Low-rank adapters in plain torch."""

import torch
from torch import nn

from spacy_distparse.networks.adapters import add_adapters, merge_adapters


def test_a_model_starts_unchanged_and_only_its_adapters_learn():
    model, inputs = nn.Sequential(nn.Linear(16, 16), nn.LayerNorm(16)).eval(), torch.randn(5, 16)
    expected = model(inputs)
    add_adapters(model, 2)
    assert torch.equal(model(inputs), expected)
    assert [n for n, p in model.named_parameters() if p.requires_grad] == ["0.down", "0.up"]


def test_merging_keeps_the_result():
    model, inputs = nn.Sequential(nn.Linear(32, 64)), torch.randn(9, 32)
    add_adapters(model, 4)
    nn.init.normal_(model[0].up, std=0.1)
    expected = model(inputs)
    merge_adapters(model)
    assert type(model[0]) is nn.Linear
    assert torch.allclose(model(inputs), expected, atol=1e-5)
