"""Questions about one sentence's arcs.

`heads` [n] is in CoNLL-U numbering: heads[i] is the head of word i + 1, 0 is the root, and -1
is an unknown head.
"""

from collections.abc import Sequence

import numpy as np

Heads = Sequence[int] | np.ndarray


def find_cycle(heads: Heads) -> list[int] | None:
    """The words of one cycle, each followed by its head, or None if there is no cycle."""
    head_of = [0, *map(int, heads)]
    reached_from = [0] * len(head_of)
    for start in range(1, len(head_of)):
        word = start
        while word > 0 and not reached_from[word]:
            reached_from[word] = start
            word = head_of[word]
        if word > 0 and reached_from[word] == start:
            cycle = [word]
            while head_of[cycle[-1]] != word:
                cycle.append(head_of[cycle[-1]])
            return cycle
    return None


def dominance(heads: Heads) -> np.ndarray:
    """bool [n+1, n+1], True at [word, other] if `other` is the word or a known ancestor of it."""
    size = len(heads) + 1
    head_of = np.concatenate([[-1], np.asarray(heads, dtype=np.intp)])
    dominated = np.zeros((size, size), dtype=bool)
    words = ancestors = np.arange(size)
    while len(words):
        dominated[words, ancestors] = True
        ancestors = head_of[ancestors]
        # The second test ends the walk round a cycle.
        going = (ancestors >= 0) & ~dominated[words, ancestors]
        words, ancestors = words[going], ancestors[going]
    return dominated


def nonprojective_arcs(heads: Heads) -> np.ndarray:
    """bool [n], True for a word whose arc passes over a word that its head does not dominate.

    Under partial annotation, an arc counts only if it is non-projective however the unknown
    heads above the words it passes over are filled in.
    """
    heads = np.asarray(heads, dtype=np.intp)
    nodes = np.arange(len(heads) + 1)
    left = np.minimum(heads, nodes[1:])[:, None]
    right = np.maximum(heads, nodes[1:])[:, None]
    passed = (left < nodes) & (nodes < right) & (heads > 0)[:, None]
    dominated = dominance(heads)
    # A word under an unattached ancestor can still come under any head outside that subtree.
    under_unattached = dominated[:, 1:][:, heads < 0]
    top = under_unattached @ nodes[1:][heads < 0]
    undecided = (top > 0) & (top != top[heads][:, None])
    return (passed & ~dominated.T[heads] & ~undecided).any(axis=1)
