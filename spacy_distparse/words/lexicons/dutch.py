"""UniMorph's Dutch verbs and adjectives, in the conventions of UD_Dutch-Alpino."""

import re
from collections.abc import Iterator
from pathlib import Path

from .entries import Entry, features, table_rows

# The list's other rows for adjectives have their degrees in the wrong places.
_DEGREES = {
    "ADJ;DEF": "Pos",
    "ADJ;INDF;NEUT;SG": "Pos",
    "ADJ;DEF;CMPR": "Cmp",
    "ADJ;INDF;PL;CMPR": "Cmp",
    "ADJ;DEF;SPRL": "Sup",
}
_TAKES_PLAIN_E = re.compile(r"([^aeiou]|ei|ui|oe|ie|ou)[dt]$")


def read_unimorph(path: Path) -> Iterator[Entry]:
    """The present participle and the participles with -e follow from the listed forms."""
    participle = features(VerbForm="Part")
    for form, lemma, tags in table_rows(path):
        if tags in _DEGREES:
            yield Entry(form, lemma, "ADJ", features(Degree=_DEGREES[tags]))
        elif tags == "V;NFIN":
            yield Entry(form, lemma, "VERB", features(VerbForm="Inf"))
            yield from (Entry(form + ending, lemma, "VERB", participle) for ending in ("d", "de"))
        elif tags == "V.PTCP;PST":
            yield Entry(form, lemma, "VERB", participle)
            if _TAKES_PLAIN_E.search(form):
                yield Entry(f"{form}e", lemma, "VERB", participle)
        elif tags.startswith("V;IND"):
            number = "Plur" if tags.endswith("PL") else "Sing"
            tense = "Past" if "PST" in tags else "Pres"
            yield Entry(form, lemma, "VERB", features(Number=number, Tense=tense, VerbForm="Fin"))
