"""Arc-standard transitions with SWAP (Nivre 2009), and the plan of a tree's derivation.

There is no root item. A derivation ends when the buffer is empty and one subtree is left, whose
head is the root, so every derivation gives a tree with one root. Words count from 0 here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..errors import DistparseError

SHIFT, SWAP, LEFT, RIGHT = range(4)


def oracle(heads: Sequence[int]) -> list[int]:
    """The moves that build a tree, given in CoNLL-U numbering.

    SWAP is put off while the next word is in the same projective component (Nivre, Kuhlmann and
    Hall 2009), which makes it rare. A projective tree has none.
    """
    parents = [head - 1 for head in heads]
    rank = _projective_ranks(parents)
    component = _projective_components(parents)
    missing = _dependent_counts(parents)
    stack: list[int] = []
    buffer = list(reversed(range(len(parents))))
    moves = []
    while buffer or len(stack) > 1:
        if (move := _reduce(stack, parents, missing)) is not None:
            moves.append(move)
        elif (
            len(stack) > 1
            and rank[stack[-1]] < rank[stack[-2]]
            and not (buffer and component[stack[-1]] == component[buffer[-1]])
        ):
            buffer.append(stack.pop(-2))
            moves.append(SWAP)
        else:
            stack.append(buffer.pop())
            moves.append(SHIFT)
    return moves


def legal_moves(depth: np.ndarray, waiting: np.ndarray, in_order: np.ndarray) -> np.ndarray:
    """bool [states, 4]: the moves that each state allows.

    depth, waiting: int [states], the sizes of stack and buffer.
    in_order: bool [states], whether the top two subtrees' heads are in sentence order. Swapping
        only those makes every derivation end.
    """
    pair = depth > 1
    return np.stack([waiting > 0, pair & in_order, pair, pair], axis=1)


@dataclass(frozen=True, eq=False)
class Plan:
    """Every subtree, stack and buffer that a derivation passes through, as index arrays.

    Knowing them in advance lets a network compute all that have the same depth in one step.
    Subtrees 1..n are the words and later ones come from reductions. Stack and buffer cells count
    from 1 in order of creation. Index 0 always means "none".
    """

    words: int
    reductions: np.ndarray  # int32 [n - 1, 4]: head subtree, dependent subtree, step, height
    stack: np.ndarray  # int32 [cells, 3]: subtree, the cell below, depth
    buffer: np.ndarray  # int32 [cells, 3]: the same
    moves: np.ndarray  # int32 [steps, 2]: move, and the word that it attaches (else 0)
    cells: np.ndarray  # int32 [steps, 2]: top cell of stack and of buffer before the move
    subtrees: np.ndarray  # int32 [steps, 4]: top three of the stack and top of the buffer
    legal: np.ndarray  # bool [steps, 4]


@lru_cache(maxsize=32768)  # epochs and ensemble members go over the same trees
def plan(heads: tuple[int, ...]) -> Plan:
    """The plan of `oracle(heads)`."""
    size = len(heads)
    word = [-1, *range(size)]  # the head word of each subtree
    height = [0] * (size + 1)
    stack_cells, buffer_cells = [(0, 0, 0)], [(0, 0, 0)]

    def push(cells: list[tuple[int, int, int]], below: int, subtree: int) -> int:
        cells.append((subtree, below, cells[below][2] + 1))
        return len(cells) - 1

    stack = buffer = 0
    for subtree in range(size, 0, -1):
        buffer = push(buffer_cells, buffer, subtree)
    reductions, steps = [], []
    for step, move in enumerate(oracle(heads)):
        first, below, depth = stack_cells[stack]
        second, rest, _ = stack_cells[below]
        front, behind, waiting = buffer_cells[buffer]
        head, dependent = (first, second) if move == LEFT else (second, first)
        attached = word[dependent] if move >= LEFT else 0
        seen = stack, buffer, first, second, stack_cells[rest][0], front
        steps.append((move, attached, *seen, depth, waiting, word[second] < word[first]))
        if move == SHIFT:
            stack, buffer = push(stack_cells, stack, front), behind
        elif move == SWAP:
            stack, buffer = push(stack_cells, rest, first), push(buffer_cells, buffer, second)
        else:
            word.append(word[head])
            height.append(max(height[head], height[dependent]) + 1)
            reductions.append((head, dependent, step, height[-1]))
            stack = push(stack_cells, rest, len(word) - 1)
    table = np.array(steps, dtype=np.int32)
    return Plan(
        size,
        np.array(reductions, dtype=np.int32).reshape(-1, 4),
        np.array(stack_cells[1:], dtype=np.int32),
        np.array(buffer_cells[1:], dtype=np.int32),
        table[:, :2],
        table[:, 2:4],
        table[:, 4:8],
        legal_moves(table[:, 8], table[:, 9], table[:, 10] > 0),
    )


def _reduce(stack: list[int], parents: list[int], missing: list[int]) -> int | None:
    """Attach one of the top two words to the other if the tree says so and it is complete."""
    if len(stack) > 1:
        for move, dependent, head in (LEFT, -2, -1), (RIGHT, -1, -2):
            if parents[stack[dependent]] == stack[head] and not missing[stack[dependent]]:
                missing[stack[head]] -= 1
                del stack[dependent]
                return move
    return None


def _dependent_counts(parents: list[int]) -> list[int]:
    counts = [0] * len(parents)
    for parent in parents:
        if parent >= 0:
            counts[parent] += 1
    return counts


def _projective_ranks(parents: list[int]) -> list[int]:
    """Each word's place in an in-order walk: the word order that makes the tree projective."""
    if parents.count(-1) != 1 or not all(-1 <= parent < len(parents) for parent in parents):
        raise DistparseError("A derivation needs a head for every word and exactly one root.")
    families: list[list[int]] = [[] for _ in parents]  # a word and its dependents, in order
    for word, parent in enumerate(parents):
        families[word].append(~word)
        if parent >= 0:
            families[parent].append(word)
    ranks, placed, pending = [0] * len(parents), 0, [parents.index(-1)]
    while pending:
        item = pending.pop()
        if item < 0:
            ranks[~item] = placed
            placed += 1
        else:
            pending.extend(reversed(families[item]))
    if placed != len(parents):
        raise DistparseError("These heads form a cycle, so no derivation builds them.")
    return ranks


def _projective_components(parents: list[int]) -> list[int]:
    """For each word, the head of the largest subtree around it that needs no SWAP."""
    missing = _dependent_counts(parents)
    stack: list[int] = []
    attached = []
    for word in range(len(parents)):
        stack.append(word)
        pair = stack[-2:]
        while (move := _reduce(stack, parents, missing)) is not None:
            attached.append(pair[0] if move == LEFT else pair[1])
            pair = stack[-2:]
    component = list(range(len(parents)))
    for word in reversed(attached):
        component[word] = component[parents[word]]
    return component
