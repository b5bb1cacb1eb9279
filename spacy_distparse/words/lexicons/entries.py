"""A row of a word list, and what the lists' readers share."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...treebank.textfiles import read_lines


class Entry(NamedTuple):
    """One reading of a form. Only German nouns have a capital."""

    form: str
    lemma: str
    upos: str  # ADJ, ADV, NOUN or VERB. An auxiliary is listed as a VERB.
    feats: str  # those that the list knows, which may be some or none ("")


PERSONS = ("1s", "2s", "3s", "1p", "2p", "3p")


@cache
def features(**values: str | None) -> str:
    """As CoNLL-U writes them, without those that have no value."""
    names = sorted(values, key=str.lower)
    return "|".join(f"{name}={values[name]}" for name in names if values[name])


@cache
def finite(mood: str, tense: str | None, person: str) -> str:
    """The features of a finite verb. `person` is one of PERSONS."""
    number = "Sing" if person[1] == "s" else "Plur"
    return features(Mood=mood, Number=number, Person=person[0], Tense=tense, VerbForm="Fin")


def table_rows(path: Path) -> Iterator[list[str]]:
    """Form, lemma and the source's own tags."""
    for line in read_lines(path):
        if line.strip() and not line.startswith("#"):
            form, lemma, tags = line.rstrip("\r\n").split("\t")
            yield [form, lemma, tags]
