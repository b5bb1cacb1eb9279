"""The rules of the UD validator's level 3 that labels and UPOS tags can keep, as tables.

Features are predicted later, so an exception that depends on one is always granted: a negation
under a function word, a possessive determiner's modifiers, and `ExtPos` on a fixed expression.
A morphologizer with a table then makes that last one true, by `external_tag`.
spaCy's English labels have no validator, and keep only the rule of one subject and one object.
"""

from collections.abc import Sequence
from enum import IntFlag, auto
from functools import cache, lru_cache

import numpy as np

from ..runtime.decoding.valid_trees import TreeRules
from ..treebank.tagsets import RELATIONS, UPOS_TAGS


class Role(IntFlag):
    """What a dependent is to its head."""

    SUBJECT = auto()
    OBJECT = auto()
    OBLIQUE = auto()
    CLAUSE = auto()  # It shows that the head is a predicate.
    FIXED = auto()
    FRAGMENT = auto()


_ROLES = {
    "nsubj": Role.SUBJECT | Role.CLAUSE,
    "csubj": Role.SUBJECT | Role.CLAUSE,
    "cop": Role.CLAUSE,
    "obj": Role.OBJECT,
    "obl": Role.OBLIQUE,
    "fixed": Role.FIXED,
    "goeswith": Role.FRAGMENT,
}
_SPACY_ROLES = dict.fromkeys(("nsubj", "nsubjpass", "csubj", "csubjpass"), Role.SUBJECT) | {
    "dobj": Role.OBJECT
}
_PLACES = {"appos": 1, "conj": 1, "fixed": 1, "flat": 1, "goeswith": 2}
_ARGUMENTS = {"dislocated", "expl", "iobj", "nmod", "nsubj", "obj", "obl", "vocative"}
_NOMINALS = {"NOUN", "PRON", "PROPN"}

_NO_ADPOSITION = {"ADJ", "AUX", "DET", "NUM", "PRON", "PROPN"}
_TAGS = {
    "advmod": {"ADJ", "ADV", "CCONJ", "DET", "PART", "SYM"},
    "aux": {"AUX"},
    "case": UPOS_TAGS - _NO_ADPOSITION,
    "cc": UPOS_TAGS - _NO_ADPOSITION - {"INTJ", "NOUN", "VERB"},
    "cop": {"AUX", "DET", "PRON", "SYM"},
    "det": {"DET", "PRON"},
    "expl": {"DET", "PART", "PRON"},
    "fixed": UPOS_TAGS - {"PROPN"},
    "goeswith": {"X"},
    "mark": UPOS_TAGS - _NO_ADPOSITION - {"INTJ", "NOUN"},
    "nummod": {"NOUN", "NUM", "SYM"},
}
# What a fixed expression with this relation is as a whole
_EXTERNAL_TAGS = {
    "advmod": "ADV",
    "aux": "AUX",
    "case": "ADP",
    "cc": "CCONJ",
    "cop": "AUX",
    "det": "DET",
    "expl": "PRON",
    "mark": "SCONJ",
    "nummod": "NUM",
}

_UNDER_ANY = {"advmod", "conj", "goeswith", "punct", "reparandum"}
_UNDER_AUXILIARY = _UNDER_ANY | {"cc", "fixed"}
_UNDER_MARKER = _UNDER_AUXILIARY | {"obl"}
_UNDER_DETERMINER = {"case", "clf", "compound", "det", "discourse", "flat", "parataxis"}
_DEPENDENTS = {
    "aux": _UNDER_AUXILIARY,
    "case": _UNDER_MARKER,
    "cc": _UNDER_ANY | {"fixed"},
    "clf": _UNDER_MARKER,
    "cop": _UNDER_AUXILIARY,
    "det": _UNDER_MARKER | _UNDER_DETERMINER | {"acl", "appos", "nmod"},
    "fixed": _UNDER_ANY,
    "goeswith": set(),
    "mark": _UNDER_MARKER,
    "punct": {"punct"},
}


class Rules(TreeRules):
    punctuation: int | None = None  # the label of the words that may not cross an arc


def _role(label: str) -> int:
    relation, _, subtype = label.partition(":")
    role = _ROLES.get(relation, Role(0))
    return role & ~Role.SUBJECT if subtype == "outer" else role


def _fitting_tags(relation: str, roles: Role) -> set[str]:
    if relation == "punct":
        return {"PUNCT"}
    is_excused = Role.FIXED in roles or (relation == "advmod" and Role.FRAGMENT in roles)
    tags = set(UPOS_TAGS if is_excused else _TAGS.get(relation, UPOS_TAGS))
    if relation != "ROOT":
        tags.discard("PUNCT")
    if Role.FIXED in roles:
        tags.discard("PROPN")
    if relation in _ARGUMENTS and Role.OBLIQUE in roles and Role.CLAUSE not in roles:
        tags -= _NOMINALS  # Its `obl` would have to be an `nmod`.
    return tags


def external_tag(label: str, tag: str, predicted: str | None, *, is_fixed: bool) -> str | None:
    """A word's `ExtPos`: the `predicted` one, unless the label does not fit the word with it.

    `is_fixed` says whether the word heads a fixed expression.
    """
    relation = label.partition(":")[0]
    fitting = _fitting_tags(relation, Role(0)) - ({"PROPN"} if is_fixed else set())
    if (predicted or tag) in fitting:
        return predicted
    return _EXTERNAL_TAGS.get(relation) if is_fixed else None


def _spacy_rules(labels: tuple[str, ...], tags: int) -> Rules:
    count = len(labels)
    return Rules(
        np.array([_SPACY_ROLES.get(label, 0) for label in labels], dtype=np.uint8),
        Role.SUBJECT | Role.OBJECT,
        np.zeros(count, dtype=np.uint8),
        np.ones((count, count), dtype=np.uint8),
        np.full((count, 2 ** len(Role)), 2**tags - 1, dtype=np.uint32),
        tags,
    )


@lru_cache(maxsize=16)
def _rules(labels: tuple[str, ...], upos: tuple[str, ...]) -> Rules | None:
    if upos and "dobj" in labels:
        return _spacy_rules(labels, len(upos))
    relations = [label.partition(":")[0] for label in labels]
    if not (upos and set(relations[1:]) <= RELATIONS):
        return None

    @cache
    def tag_bits(relation: str, roles: int) -> int:
        fitting = _fitting_tags(relation, Role(roles))
        return sum(1 << place for place, tag in enumerate(upos) if tag in fitting)

    of_tags = int(~(Role.SUBJECT | Role.OBJECT))  # the roles that `_fitting_tags` reads
    cases = [roles & of_tags for roles in range(2 ** len(Role))]
    bits = {own: [tag_bits(own, roles) for roles in cases] for own in {*relations}}
    allowed = [[own in _DEPENDENTS.get(head, relations) for own in relations] for head in relations]
    rules = Rules(
        np.array([_role(label) for label in labels], dtype=np.uint8),
        Role.SUBJECT | Role.OBJECT,
        np.array([_PLACES.get(relation, 0) for relation in relations], dtype=np.uint8),
        np.array(allowed, dtype=np.uint8),
        np.array([bits[relation] for relation in relations], dtype=np.uint32),
        len(upos),
    )
    rules.punctuation = labels.index("punct") if "punct" in labels else None
    return rules


def ud_rules(labels: Sequence[str], upos: Sequence[str]) -> Rules | None:
    """For a model's classes, the root's label first. None without tags, or in another scheme."""
    return _rules(tuple(labels), tuple(upos))
