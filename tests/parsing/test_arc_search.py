"""Filtered and second-order search and training, against enumeration of all trees."""

from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
import torch

from spacy_distparse.errors import DistparseError
from spacy_distparse.model.inputs import Batch
from spacy_distparse.networks import scorers
from spacy_distparse.networks.engine import TorchEncoded
from spacy_distparse.networks.siblings import SiblingScorer
from spacy_distparse.networks.tanh_rows import tanh_rows
from spacy_distparse.parsing import arc_search
from spacy_distparse.parsing.arc_search import SIBLING_EISNER, best_trees
from spacy_distparse.parsing.word_filter import word_arcs
from spacy_distparse.pipeline.training.arc_training import training_mask
from spacy_distparse.trees.decoders import CHU_LIU_EDMONDS, EISNER
from spacy_distparse.trees.structure import find_cycle, nonprojective_arcs


def batch_of(*lengths):
    return Batch(np.cumsum([0, *lengths[:-1]]), np.array(lengths, dtype=np.int32))


@cache
def all_trees(length, projective):
    trees = (np.array(heads) for heads in product(range(length + 1), repeat=length))
    return [
        heads
        for heads in trees
        if (heads == 0).sum() == 1
        and not find_cycle(heads)
        and not (projective and nonprojective_arcs(heads).any())
    ]


def sibling_score(scorer, roles, heads):
    """The scorer's formula, over the adjacent dependents on each side of each head."""
    total = 0.0
    for head in range(1, len(heads) + 1):
        dependents = (np.flatnonzero(heads == head) + 1).tolist()
        sides = [d for d in dependents[::-1] if d < head], [d for d in dependents if d > head]
        for side, outwards in enumerate(sides):
            for sibling, dependent in pairwise(outwards):
                hidden = roles[head, side] + roles[sibling, 2] + roles[dependent, 3]
                total += np.tanh(hidden) @ scorer.v.numpy()
    return total


@pytest.mark.parametrize("share", [None, 0.8, 0.4])
@pytest.mark.parametrize("decoder", [EISNER, CHU_LIU_EDMONDS, SIBLING_EISNER], ids=lambda d: d.name)
@torch.no_grad()
def test_the_tree_is_the_best_of_those_with_fewest_filtered_arcs(decoder, share, monkeypatch):
    monkeypatch.setattr(arc_search, "_TRIPLES_AT_ONCE", 25)
    torch.manual_seed(0)
    random, network = np.random.default_rng(0), torch.nn.Module()
    network.scorer = scorers.TanhScorer(6, width=5)
    if decoder == SIBLING_EISNER:
        network.scorer = SiblingScorer(6, arcs=network.scorer, width=4)
        network.scorer.v.data = torch.randn(4)
    batch = batch_of(*[1, 2, 3, 4, 5, 5] * 3)
    states = 3 * torch.randn(len(batch), 6, 6)
    allowed = share and word_arcs(batch) & (random.random((len(batch), 6, 6)) < share)
    found = best_trees(TorchEncoded(network, states, batch), batch, decoder, allowed)

    arc_scores, without_tree = network.scorer(states).numpy(), []
    for row, length in enumerate(batch.lengths):
        ranked, words = [], np.arange(1, length + 1)
        for heads in all_trees(length, decoder.projective):
            score = arc_scores[row, words, heads].sum()
            if decoder == SIBLING_EISNER:
                roles = network.scorer.roles(states[row]).view(6, 4, 4).numpy()
                score += sibling_score(network.scorer, roles, heads)
            ranked.append(
                ((~allowed[row, words, heads]).sum() if share else 0, -score, heads.tolist())
            )
        filtered, _, best = min(ranked)
        assert found.trees[row, words].tolist() == best
        without_tree += [row] * bool(filtered)
    assert sorted(found.rescored) == without_tree
    assert len(without_tree) > 3 or share != 0.4


@pytest.mark.parametrize("kind", [scorers.TanhScorer, scorers.BiaffineScorer])
def test_candidates_get_the_scores_and_gradients_of_the_full_table(kind, monkeypatch):
    monkeypatch.setattr(scorers, "_CELLS_AT_ONCE", 70)
    torch.manual_seed(0)
    scorer, states = kind(6, width=5), torch.randn(3, 7, 6, requires_grad=True)
    for weight in scorer.parameters():
        weight.data.normal_()
    allowed = np.random.default_rng(0).random((3, 7, 7)) < 0.3
    sparse, full = scorers.score_allowed(scorer, states, allowed), scorer(states)
    assert sparse[~allowed].isneginf().all()
    assert torch.allclose(sparse[allowed], full[allowed], atol=1e-4)
    inputs = [states, *scorer.parameters()]
    gradients = (torch.autograd.grad(s[allowed].relu().sum(), inputs) for s in (sparse, full))
    for left, right in zip(*gradients, strict=True):
        assert torch.allclose(left, right, atol=1e-3)


def test_tanh_rows_has_the_numerical_gradient():
    table, v = (
        torch.randn(*shape, dtype=torch.float64, requires_grad=True) for shape in [(5, 3), (3,)]
    )
    rows = torch.tensor([[0, 1, 2], [2, 2, 4], [0, 3, 4]], dtype=torch.int32)
    assert torch.autograd.gradcheck(lambda table, v: tanh_rows(table, v, rows), (table, v))


def test_training_keeps_gold_arcs_unknown_heads_and_a_projective_tree():
    batch = batch_of(4, 3)
    gold = np.array([[-1, 3, 4, 0, 3], [-1, 2, 0, -1, -1]])  # The first tree has crossing arcs.
    mask = training_mask(np.zeros((2, 5, 5), dtype=bool), gold, batch, EISNER)
    assert mask[0, [1, 2, 3, 4], gold[0, 1:]].all() and mask[0].sum() == 5
    assert any(mask[0, [1, 2, 3, 4], heads].all() for heads in all_trees(4, True))
    assert np.argwhere(mask[1]).tolist() == [[1, 2], [2, 0], [3, 0], [3, 1], [3, 2]]


def test_second_order_takes_sentences_of_up_to_400_words():
    arc_search.checked_triple_counts(None, np.array([400]))
    with pytest.raises(DistparseError, match="402 words"):
        arc_search.checked_triple_counts(None, np.array([5, 402]))
