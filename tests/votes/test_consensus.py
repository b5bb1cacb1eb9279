import random
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest

from spacy_distparse.errors import DistparseError
from spacy_distparse.trees.decoders import CHU_LIU_EDMONDS, EISNER
from spacy_distparse.votes.consensus import NO_LABEL, Ballot, Tally
from spacy_distparse.votes.schemes import check_schemes


def all_trees(size):
    candidates = (heads for heads in product(range(size + 1), repeat=size) if heads.count(0) == 1)
    return [h for h in candidates if nx.is_tree(nx.MultiGraph(list(enumerate(h, start=1))))]


def tally(*members):
    ballots = [Ballot.from_trees(heads, labels.split()) for heads, labels in members]
    return Tally.count(ballots, [len(members[0][0])])


def test_consensus_has_the_least_expected_hamming_cost():
    generator = random.Random(0)
    trees = {size: all_trees(size) for size in (1, 2, 3, 4)}
    lengths = [generator.choice(list(trees)) for _ in range(60)]
    members = [[generator.choice(trees[size]) for size in lengths] for _ in range(5)]
    ballots = [Ballot.from_trees(sum(parse, ()), ["x"] * sum(lengths)) for parse in members]
    heads = Tally.count(ballots, lengths).decode(CHU_LIU_EDMONDS).heads
    for index, found in enumerate(np.split(heads, np.cumsum(lengths)[:-1])):
        opinions = np.array([parse[index] for parse in members])
        risks = {tree: (opinions != tree).sum() for tree in trees[lengths[index]]}
        assert risks[tuple(found)] == min(risks.values())


def test_figure_1_of_the_paper():
    labels = "nsubj root det obj prep det pobj"
    votes = tally(*[([2, 0, 4, 2, 2, 7, 5], labels)] * 19, ([2, 0, 4, 2, 4, 7, 5], labels))
    assert votes.decode(EISNER).heads.tolist() == [2, 0, 4, 2, 2, 7, 5]
    (sentence,) = votes.sentences()
    assert sentence.head_matrix()[5] == pytest.approx([0, 0, 0.95, 0, 0.05, 0, 0, 0])
    heads, shares = votes.candidates()
    assert (heads[4].tolist(), shares[4].tolist()) == ([2, 4], pytest.approx([0.95, 0.05]))


def test_label_is_the_commonest_among_those_who_chose_the_arc():
    found = tally(
        *[([0, 1, 1], f"root obj {label}") for label in ("obl", "obl", "iobj", "nmod")],
        *[([0, 1, 2], "root obj nmod")] * 3,
    ).decode(EISNER)
    assert (found.heads[2], found.labels[2]) == (1, "obl")
    assert (found.head_shares[2], found.arc_shares[2]) == pytest.approx((4 / 7, 2 / 7))


def test_an_arc_without_votes_takes_a_label_that_is_valid_there():
    two_roots = tally(([0, 0], "root root")).decode(EISNER)
    assert sorted(zip(two_roots.labels, two_roots.head_shares, strict=True)) == [
        ("dep", 0),
        ("root", 1),
    ]
    crossing = tally(([3, 4, 0, 3], "nsubj obl root obj")).decode(EISNER)
    assert crossing.labels == ["nsubj", "obl", "root", "obj"]
    assert sorted(crossing.arc_shares) == [0, 1, 1, 1]
    cycle = tally(([2, 1], "obj obj")).decode(CHU_LIU_EDMONDS)
    assert sorted(cycle.labels) == ["obj", "root"]


def test_ties_do_not_depend_on_the_order_of_members():
    members = [([0, 1, 1], "root obj obl"), ([2, 0, 2], "det root obj"), ([0, 1, 2], "root iobj x")]
    results = [tally(*order).decode(CHU_LIU_EDMONDS) for order in permutations(members)]
    assert len({(*found.heads, *found.labels) for found in results}) == 1
    assert results[0].labels[1] == "iobj"


def test_a_sure_member_outweighs_two_unsure_ones():
    def ballot(first):
        labels = (
            ["root", "obj", "obl", NO_LABEL] if first > 0.5 else ["root", "obj", NO_LABEL, "nmod"]
        )
        shares = np.array([1, 1, first, 1 - first])
        return Ballot(np.array([0, 1, 2, 2]), np.array([0, 1, 1, 2]), labels, shares)

    found = Tally.count([ballot(0.6), ballot(0.6), ballot(0.0)], [3]).decode(EISNER)
    assert (found.heads[2], found.labels[2]) == (2, "nmod")
    assert (found.head_shares[2], found.arc_shares[2]) == pytest.approx((0.6, 1 / 3))


UD = "root nsubj obj obl case det amod punct"


@pytest.mark.parametrize(
    "other", ["ROOT nsubj dobj det", "ROOT sb oa nk mo punct", "root NSUBJ OBJ DET"]
)
def test_clashing_schemes(other):
    with pytest.raises(DistparseError, match="a and b use different label schemes"):
        check_schemes({"a": UD.split(), "b": other.split()})


@pytest.mark.parametrize("other", ["ROOT dep nsubj:pass obl:tmod goeswith", "_", "root obj typo"])
def test_one_scheme(other):
    assert check_schemes({"a": UD.split(), "b": other.split()}) is None
