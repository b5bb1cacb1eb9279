from itertools import combinations, product

import networkx as nx
import pytest

from spacy_distparse.errors import DistparseError
from spacy_distparse.trees.transitions import LEFT, SHIFT, SWAP, oracle, plan


def replay(moves, size):
    stack, buffer, heads = [], list(range(1, size + 1)), [0] * size
    for move in moves:
        if move == SHIFT:
            stack.append(buffer.pop(0))
        elif move == SWAP:
            assert stack[-2] < stack[-1]
            buffer.insert(0, stack.pop(-2))
        else:
            dependent = stack.pop(-2 if move == LEFT else -1)
            heads[dependent - 1] = stack[-1]
    assert len(stack) == 1 and not buffer
    return tuple(heads)


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_the_oracle_builds_every_tree_and_swaps_only_for_crossing_arcs(size):
    count = 0
    for heads in product(range(size + 1), repeat=size):
        arcs = list(enumerate(heads, start=1))
        if heads.count(0) == 1 and nx.is_tree(nx.MultiGraph(arcs)):
            count += 1
            moves = oracle(heads)
            assert replay(moves, size) == heads
            spans = combinations(sorted(map(sorted, arcs)), 2)
            assert (SWAP in moves) == any(a < c < b < d for (a, b), (c, d) in spans)
            derivation = plan(heads)
            assert derivation.legal[range(len(moves)), moves].all()
    assert count == size ** (size - 1)  # Cayley's formula


def test_swaps_are_put_off():
    # "A hearing is scheduled on the issue today": swapping at once takes six, waiting two.
    assert oracle([2, 3, 0, 3, 2, 7, 5, 4]).count(SWAP) == 2


def test_a_deep_tree_needs_no_recursion():
    heads = tuple(range(3000))
    assert replay(oracle(heads), 3000) == heads


@pytest.mark.parametrize("heads", [[0, 0], [2, 1], [0, 3, 2], [0, -1], [0, 7]])
def test_what_is_no_tree_is_refused(heads):
    with pytest.raises(DistparseError):
        oracle(heads)
