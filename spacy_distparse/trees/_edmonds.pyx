# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""The best tree with one root, crossing arcs allowed, in quadratic time.

This is Chu-Liu-Edmonds on a dense graph, as in Tarjan (1977). A node is a word or a contracted
cycle. Each node in turn chooses its best incoming arc, and a cycle of choices becomes a new
node. Root arcs carry a penalty above all others, which leaves as few of them as possible.
"""

import numpy as np

from spacy_distparse.trees._weights cimport (
    Arcs, Weight, arc_weight, best_heads_form_tree, decode_rows, better, impossible, minus, plus, possible,
)

# Above any sum of other penalties, and still exact when they are added to it.
cdef double ROOT_PENALTY = 2.0 ** 44


cdef struct Node:
    int head       # the chosen arc, between words
    int dependent
    Weight weight  # its weight, less that of the inner arcs which it displaces
    int row        # the node's row of `Graph.incoming`
    int cycle      # the node that it was contracted into
    bint displaced


cdef struct Word:
    int node       # the outermost node that holds the word
    Weight offset  # what an arc into the word displaces inside that node
    int first      # the word's descendants in the best tree are numbered first..first + size - 1
    int size


cdef struct Graph:
    const Arcs* arcs
    Weight* incoming  # [row, head word]: the best arc from that word into the row's node
    Node* nodes
    Word* words
    int count


cdef inline Weight rooted_weight(const Arcs* arcs, int dependent, int head) noexcept nogil:
    cdef Weight weight = arc_weight(arcs, dependent, head)
    if head == 0:
        weight.penalty += ROOT_PENALTY
    return weight


cdef inline Weight* row_of(const Graph* graph, int node) noexcept nogil:
    return graph.incoming + <Py_ssize_t>graph.nodes[node].row * (graph.arcs.length + 1)


cdef void reset(Graph* graph) noexcept nogil:
    cdef int word, head
    cdef Weight* row
    graph.count = graph.arcs.length + 1
    for word in range(graph.count):
        graph.nodes[word] = Node(-1, -1, impossible(), word, -1, False)
        graph.words[word].node = word
        graph.words[word].offset = Weight(0, 0)
        row = row_of(graph, word)
        for head in range(graph.count):
            row[head] = rooted_weight(graph.arcs, word, head)


cdef Weight best_entry(
    const Graph* graph, int node, int head, int skipped, int* dependent
) noexcept nogil:
    """The best arc from the word `head` to a word of `node` other than `skipped`."""
    cdef Weight best = impossible(), weight
    cdef int word
    for word in range(1, graph.arcs.length + 1):
        if graph.words[word].node == node and word != skipped:
            weight = minus(rooted_weight(graph.arcs, word, head), graph.words[word].offset)
            if better(weight, best):
                best = weight
                dependent[0] = word
    return best


cdef bint choose(Graph* graph, int node) noexcept nogil:
    cdef const Weight* row = row_of(graph, node)
    cdef Node* chooser = &graph.nodes[node]
    cdef int head
    for head in range(graph.arcs.length + 1):
        if graph.words[head].node != node and better(row[head], chooser.weight):
            chooser.weight = row[head]
            chooser.head = head
    if chooser.head < 0:
        return False
    if node <= graph.arcs.length:
        chooser.dependent = node
    else:
        best_entry(graph, node, chooser.head, -1, &chooser.dependent)
    return True


cdef inline int above(const Graph* graph, int node) noexcept nogil:
    return graph.words[graph.nodes[node].head].node


cdef void contract_any_cycle(Graph* graph, int node) noexcept nogil:
    cdef int member = above(graph, node), cycle = graph.count, word
    cdef Weight weight
    while member != node:
        if graph.nodes[member].head < 0:
            return
        member = above(graph, member)
    graph.count += 1
    graph.nodes[cycle] = Node(-1, -1, impossible(), graph.nodes[node].row, -1, False)
    cdef Weight* merged = row_of(graph, cycle)
    cdef const Weight* row
    while graph.nodes[member].cycle < 0:
        graph.nodes[member].cycle = cycle
        row = row_of(graph, member)
        for word in range(graph.arcs.length + 1):
            weight = minus(row[word], graph.nodes[member].weight)
            if member == node or better(weight, merged[word]):
                merged[word] = weight
        member = above(graph, member)
    for word in range(1, graph.arcs.length + 1):
        member = graph.words[word].node
        if graph.nodes[member].cycle == cycle:
            graph.words[word].offset = plus(graph.words[word].offset, graph.nodes[member].weight)
            graph.words[word].node = cycle


cdef bint best_tree(Graph* graph, int* heads) noexcept nogil:
    cdef int node = 1, inner, roots = 0
    reset(graph)
    while node < graph.count:
        if not choose(graph, node):
            return False
        contract_any_cycle(graph, node)
        node += 1
    for node in range(graph.count - 1, 0, -1):
        if graph.nodes[node].displaced:
            continue
        inner = graph.nodes[node].dependent
        heads[inner] = graph.nodes[node].head
        roots += heads[inner] == 0
        while inner != node:
            graph.nodes[inner].displaced = True
            inner = graph.nodes[inner].cycle
    return roots == 1


cdef void number_subtrees(Word* words, const int* heads, int length) noexcept nogil:
    cdef int word, ancestor, number, child, free
    for word in range(length + 1):
        words[word].size = 1
        words[word].first = -1
    for word in range(1, length + 1):
        ancestor = word
        while ancestor != 0:
            ancestor = heads[ancestor]
            words[ancestor].size += 1
    words[0].first = 0
    for number in range(length + 1):
        word = 0
        while words[word].first != number:
            word += 1
        free = number + 1
        for child in range(1, length + 1):
            if heads[child] == word:
                words[child].first = free
                free += words[child].size


cdef int doubtful_word(Graph* graph, const int* heads) noexcept nogil:
    """The word whose arc is cheapest to give up: NEXT of Camerini, Fratta and Maffioli (1980).

    It replays the contractions. A node whose choice is in the best tree can take any other
    arc that does not come from its own descendants.
    """
    cdef Weight cheapest = impossible(), rival
    cdef int node = 1, word = 0, head, unused, place
    cdef Node chooser
    cdef const Weight* row
    number_subtrees(graph.words, heads, graph.arcs.length)
    reset(graph)
    while node < graph.count:
        choose(graph, node)
        chooser = graph.nodes[node]
        if heads[chooser.dependent] == chooser.head:
            rival = best_entry(graph, node, chooser.head, chooser.dependent, &unused)
            row = row_of(graph, node)
            for head in range(graph.arcs.length + 1):
                place = graph.words[head].first - graph.words[chooser.dependent].first
                if head != chooser.head and not 0 <= place < graph.words[chooser.dependent].size:
                    if better(row[head], rival):
                        rival = row[head]
            if better(minus(rival, chooser.weight), cheapest):
                cheapest = minus(rival, chooser.weight)
                word = chooser.dependent
        contract_any_cycle(graph, node)
        node += 1
    return word if possible(cheapest) and cheapest.penalty < ROOT_PENALTY / 2 else 0


cdef Py_ssize_t scratch_bytes(Py_ssize_t longest, bint penalised) noexcept nogil:
    cdef Py_ssize_t size = longest + 1
    return size * (size * sizeof(Weight) + 2 * sizeof(Node) + sizeof(Word) + sizeof(int))


cdef bint decode_one(const Arcs* arcs, int* heads, int* doubtful, char* scratch) noexcept nogil:
    """One row of `decode`, whose `doubtful` may be NULL. False if there is no tree."""
    cdef Py_ssize_t size = arcs.length + 1
    cdef Graph graph
    graph.arcs = arcs
    graph.incoming = <Weight*>scratch
    graph.nodes = <Node*>(graph.incoming + size * size)
    graph.words = <Word*>(graph.nodes + 2 * size)
    if doubtful == NULL and best_heads_form_tree(arcs, heads, <int*>(graph.words + size)):
        return True
    if not best_tree(&graph, heads):
        return False
    if doubtful != NULL:
        doubtful[0] = doubtful_word(&graph, heads)
    return True


def decode(
    const float[:, :, ::1] scores,
    const int[::1] lengths,
    const int[:, :, ::1] penalties,
    int[:, ::1] heads,
    int[::1] doubtful,
):
    """Fill `heads`. Return the first row that has no tree, or -1.

    If `doubtful` is given, it gets for each row a word whose head differs in the second-best
    tree, or 0 where there is no second tree.
    """
    cdef Py_ssize_t size = scratch_bytes(np.max(lengths, initial=0), penalties is not None)
    return decode_rows(decode_one, np.empty(size, np.uint8), scores, lengths, penalties, heads, doubtful)
