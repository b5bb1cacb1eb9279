"""Each loss and its gradient, against its definition written out over all trees."""

import itertools

import numpy as np
import pytest
import torch

from spacy_distparse.losses import arcs
from spacy_distparse.losses.costs import distillation_cost, hamming_cost
from spacy_distparse.losses.siblings import sibling_hinge
from spacy_distparse.trees.decoders import DECODERS, EISNER
from spacy_distparse.trees.siblings import sibling_triples
from spacy_distparse.trees.structure import find_cycle, nonprojective_arcs

COMPLETE = [[2, 0, 4, 2], [0, 1]]
PARTIAL = [[2, -1, -1, 2], [-1, -1]]
costs = pytest.mark.parametrize("cost", [hamming_cost, distillation_cost])
golds = pytest.mark.parametrize("golds", [COMPLETE, PARTIAL], ids=["complete", "partial"])


def make_batch(golds, decoder=EISNER):
    torch.manual_seed(0)
    scores, votes = torch.randn(2, 5, 5), torch.rand(2, 5, 5)
    gold = torch.full((2, 5), -1)
    for row, heads in enumerate(golds):
        gold[row, 1 : len(heads) + 1] = torch.tensor(heads)
        scores[row, :, len(heads) + 1 :] = -torch.inf
        scores[row, len(heads) + 1 :] = scores[row, 0] = -torch.inf
    scores.diagonal(dim1=1, dim2=2).fill_(-torch.inf)
    votes[scores.isneginf()] = 0
    votes /= votes.sum(dim=2, keepdim=True).clamp(min=1e-9)
    lengths = np.array([len(heads) for heads in golds], dtype=np.int32)
    return arcs.ArcBatch(scores.requires_grad_(), lengths, gold, votes, decoder)


def all_trees(length, projective):
    return torch.tensor(
        [
            heads
            for heads in itertools.product(range(length + 1), repeat=length)
            if heads.count(0) == 1
            and not find_cycle(heads)
            and not (projective and nonprojective_arcs(heads).any())
        ]
    )


def by_definition(definition, batch, cost, extra=lambda row, tree: torch.tensor(0.0)):
    total = 0
    for row, length in enumerate(batch.lengths):
        trees, words = all_trees(length, batch.decoder.projective), torch.arange(1, length + 1)
        scores = batch.scores[row, words, trees].sum(dim=1)
        scores = scores + torch.stack([extra(row, tree) for tree in trees.tolist()])
        tree_costs = cost(batch.gold, batch.votes)[row, words, trees].sum(dim=1)
        gold = batch.gold[row, words]
        total = total + definition(scores, tree_costs, ((trees == gold) | (gold < 0)).all(dim=1))
    return total


def assert_same(found, expected, *inputs):
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        torch.autograd.grad(found, inputs), torch.autograd.grad(expected, inputs)
    )


DEFINITIONS = {
    arcs.structured_hinge: lambda s, c, is_gold: (s + c).max() - s[is_gold].max(),
    arcs.softmax_margin: lambda s, c, is_gold: (s + c).logsumexp(0) - s[is_gold].logsumexp(0),
    arcs.minimum_risk: lambda s, c, is_gold: s.softmax(0) @ c,
}


@golds
@costs
@pytest.mark.parametrize("decoder", DECODERS.values(), ids=DECODERS)
@pytest.mark.parametrize("loss", DEFINITIONS)
def test_losses_over_trees(loss, decoder, cost, golds):
    batch = make_batch(golds, decoder)
    assert_same(loss(batch, cost), by_definition(DEFINITIONS[loss], batch, cost), batch.scores)


@golds
@costs
def test_sibling_hinge(cost, golds):
    batch = make_batch(golds)
    triples = sibling_triples(None, batch.lengths)
    triple_scores = (torch.randn(len(triples)) + 1).requires_grad_()

    def sibling_score(row, tree):
        used = [
            sentence == row
            and tree[sibling - 1] == tree[word - 1] == head
            and head not in tree[min(sibling, word) : max(sibling, word) - 1]
            for sentence, head, sibling, word in triples
        ]
        return triple_scores[torch.tensor(used)].sum()

    expected = by_definition(DEFINITIONS[arcs.structured_hinge], batch, cost, sibling_score)
    found = sibling_hinge(batch, triples, triple_scores, cost)
    assert_same(found, expected, batch.scores, triple_scores)


@pytest.mark.parametrize("loss", DEFINITIONS)
def test_crossing_gold_arcs_train_a_projective_decoder(loss):
    batch = make_batch([[3, 4, 0, 3], [0, -1]])
    with torch.no_grad():
        batch.scores[0, [1, 2, 3, 4], [3, 4, 0, 3]] = 50
    value = loss(batch)
    assert value >= 0 and torch.autograd.grad(value, batch.scores)[0].isfinite().all()


def test_cross_entropy_skips_unknown_heads():
    batch = make_batch(PARTIAL)
    expected = -batch.scores[0, [1, 4]].log_softmax(dim=1)[:, 2].sum()
    assert_same(arcs.cross_entropy(batch), expected, batch.scores)


def test_soft_cross_entropy_uses_votes_then_gold_then_nothing():
    batch = make_batch(PARTIAL)
    batch.votes.zero_()
    batch.votes[0, 1, 2], batch.votes[0, 1, 3], batch.votes[0, 2, 0] = 0.6, 0.2, 1.0
    logs = batch.scores[0, 1:].log_softmax(dim=1)
    expected = -(0.75 * logs[0, 2] + 0.25 * logs[0, 3] + logs[1, 0] + logs[3, 2])
    assert_same(arcs.soft_cross_entropy(batch), expected, batch.scores)
