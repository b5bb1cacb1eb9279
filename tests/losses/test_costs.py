import pytest
import torch

from spacy_distparse.errors import DistparseError
from spacy_distparse.losses.costs import distillation_cost, hamming_cost


def one_word(word, gold_head, votes_for, size):
    gold = torch.full((1, size), -1)
    gold[0, word] = gold_head
    votes = torch.zeros(1, size, size)
    for head, count in votes_for.items():
        votes[0, word, head] = count / sum(votes_for.values())
    return gold, votes


def test_table_2():
    # The heads of "including": go, work, modification, changes, system, pump, stations.
    gold, votes = one_word(8, 4, dict(enumerate([3, 2, 4, 6, 2, 4, 0], 1)), 9)
    expected = [0.143, 0.191, 0.096, 0.000, 0.191, 0.096, 0.286]
    assert distillation_cost(gold, votes)[0, 8, 1:8].tolist() == pytest.approx(expected, abs=1e-3)
    assert hamming_cost(gold, votes)[0, 8, 1:8].tolist() == [1, 1, 1, 0, 1, 1, 1]


def test_table_3():
    # John saw the woman with a telescope: 19 members attach "with" to "saw", one to "woman".
    gold, votes = one_word(5, 2, {2: 19, 4: 1}, 8)
    costs = distillation_cost(gold, votes)[0, 5, [1, 2, 3, 4, 6, 7]]
    assert costs.tolist() == pytest.approx([0.95, 0, 0.95, 0.9, 0.95, 0.95])


def test_a_head_with_more_votes_than_the_gold_one_is_free():
    gold, votes = one_word(5, 4, {2: 19, 4: 1}, 8)
    assert distillation_cost(gold, votes)[0, 5, 1:5].tolist() == pytest.approx([0.05, 0, 0.05, 0])


@pytest.mark.parametrize("gold_head", [3, -1])
def test_a_gold_head_that_is_unknown_or_has_no_votes_frees_its_row(gold_head):
    assert not distillation_cost(*one_word(1, gold_head, {0: 2, 2: 1}, 4)).any()


def test_missing_votes_are_an_error():
    with pytest.raises(DistparseError, match="votes"):
        distillation_cost(torch.tensor([[-1, 0]]), None)


@pytest.mark.parametrize(("gold_head", "expected"), [(3, [1, 1, 1, 0]), (0, [0, 0.75, 0.5, 0.75])])
def test_hamming_cost_can_stand_in_where_the_gold_head_has_no_votes(gold_head, expected):
    costs = distillation_cost(*one_word(1, gold_head, {0: 3, 2: 1}, 4), unvoted="hamming")
    assert costs[0, 1].tolist() == expected
    assert not costs[0, 0].any()
