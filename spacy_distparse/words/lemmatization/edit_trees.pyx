# cython: language_level=3, boundscheck=False, wraparound=False
"""Applying the edit trees of `rules.py`: one to a word, or all that fit it."""

cimport cython

CASINGS = {"lower": str, "title": str.capitalize, "upper": str.upper, "keep": str}


cpdef str edit(tree, str word):
    if tree is None:
        return ""
    cdef tuple parts = <tuple>tree
    if len(parts) == 2:
        return parts[1] if word == parts[0] else None
    cdef Py_ssize_t before = parts[0], end = len(word) - <Py_ssize_t>parts[1]
    if end < before:
        return None
    cdef str right = edit(parts[3], word[end:])
    if right is None:
        return None
    cdef str left = edit(parts[2], word[:before])
    return None if left is None else left + word[before:end] + right


cdef str _edge(tree, int side):
    """What every word that the tree fits has at one side: 2 is its start, and 3 its end."""
    while tree and len(tree) == 4:
        tree = tree[side]
    return tree[0] if tree else ""


@cython.final
cdef class _Rule:
    cdef object place, tree, casing
    cdef bint keeps_case
    cdef str opening, ending
    cdef str new_ending  # Most rules change the ending alone, and need no walk through their tree.

    def __init__(self, place, casing, tree):
        self.place, self.tree, self.casing = place, tree, CASINGS[casing]
        self.keeps_case = casing == "keep"
        self.opening, self.ending = _edge(tree, 2), _edge(tree, 3)
        is_simple = tree and len(tree) == 4 and not tree.left and tree.after == len(self.ending)
        self.new_ending = edit(tree, self.ending) if is_simple else None


@cython.final
cdef class RuleIndex:
    """See edit_trees.pyi."""

    cdef list always
    cdef dict by_letter

    def __init__(self, rules):
        groups = {}
        for place, (casing, tree) in rules.items():
            rule = _Rule(place, casing, tree)
            groups.setdefault("" if rule.keeps_case else _last(rule.ending), []).append(rule)
        self.always = groups.pop("", [])
        self.by_letter = {letter: self.always + group for letter, group in groups.items()}

    def fitting(self, str word not None):
        cdef str lower = word.lower(), text, lemma
        cdef list found = []
        cdef _Rule rule
        for rule in <list>self.by_letter.get(_last(lower), self.always):
            text = word if rule.keeps_case else lower
            if not (_has(text, rule.ending, len(text) - len(rule.ending)) and _has(text, rule.opening, 0)):
                continue
            if rule.new_ending is None:
                lemma = edit(rule.tree, text)
            else:
                lemma = text[: len(text) - len(rule.ending)] + rule.new_ending
            if lemma:
                found.append((rule.place, lemma if rule.casing is str else rule.casing(lemma)))
        return found


cdef inline bint _has(str word, str part, Py_ssize_t start) noexcept:
    cdef Py_ssize_t index
    if start < 0 or start + len(part) > len(word):
        return False
    for index in range(len(part)):
        if <Py_UCS4>word[start + index] != <Py_UCS4>part[index]:
            return False
    return True


cdef inline str _last(str word):
    return word[len(word) - 1 :] if word else ""
