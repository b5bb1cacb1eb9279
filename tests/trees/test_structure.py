import itertools

import networkx
import pytest

from spacy_distparse.trees.structure import find_cycle, nonprojective_arcs


def test_find_cycle_agrees_with_networkx():
    for heads in itertools.product(range(-1, 5), repeat=4):
        graph = networkx.DiGraph(list(enumerate(heads, 1)))
        cycle = find_cycle(heads)
        assert (cycle is None) == networkx.is_directed_acyclic_graph(graph)
        if cycle:
            assert [heads[word - 1] for word in cycle] == cycle[1:] + cycle[:1]


def test_a_tree_is_projective_when_no_arcs_cross(all_trees):
    projective = [tree for tree in all_trees(5, False) if not nonprojective_arcs(tree).any()]
    assert [tree.tolist() for tree in projective] == all_trees(5, True).tolist()


@pytest.mark.parametrize(
    ("heads", "expected"),
    [
        ([], []),
        ([2, 0, 1], [3]),
        ([3, -1, 0], []),
        ([3, 0, -1], [1]),
        ([3, 4, 4, -1], [1]),
        ([2, 1, 0], []),
    ],
)
def test_names_the_nonprojective_arcs(heads, expected):
    assert (nonprojective_arcs(heads).nonzero()[0] + 1).tolist() == expected
