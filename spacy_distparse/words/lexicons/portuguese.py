"""MorphoBr, in the conventions of UD_Portuguese-Bosque."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .entries import Entry, features, table_rows

_UPOS = {"A": "ADJ", "ADV": "ADV", "N": "NOUN", "V": "VERB"}
_MOODS_AND_TENSES = {
    "PRS": ("Ind", "Pres"),
    "IMPF": ("Ind", "Imp"),
    "PRF": ("Ind", "Past"),
    "PQP": ("Ind", "Pqp"),
    "FUT": ("Ind", "Fut"),
    "SBJR": ("Sub", "Pres"),
    "SBJP": ("Sub", "Imp"),
    "SBJF": ("Sub", "Fut"),
    "COND": ("Cnd", None),
    "IMP": ("Imp", None),
}
_VALUES: dict[str, dict] = {
    "M": {"Gender": "Masc"},
    "F": {"Gender": "Fem"},
    "SG": {"Number": "Sing"},
    "PL": {"Number": "Plur"},
    "INF": {"VerbForm": "Inf"},
    "GRD": {"VerbForm": "Ger"},
    "PTPST": {"VerbForm": "Part"},
    **{person: {"Person": person} for person in "123"},
    **{
        tag: {"Mood": mood, "Tense": tense, "VerbForm": "Fin"}
        for tag, (mood, tense) in _MOODS_AND_TENSES.items()
    },
}

_BEFORE_CLITIC = {"ar": "á", "er": "ê", "ir": "i"}  # fazer, fazê-lo


@cache
def _reading(tags: str) -> tuple[str, str] | None:
    """None for diminutives and augmentatives, many of which are other words: *vizinhas*, *vil*."""
    part, *rest = tags.split("+")
    if {"DIM", "AUG"} & {*rest}:
        return None
    values = {name: value for tag in rest for name, value in _VALUES.get(tag, {}).items()}
    return _UPOS[part], features(**values)


def read_morphobr(path: Path) -> Iterator[Entry]:
    for form, lemma, tags in table_rows(path):
        if reading := _reading(tags):
            if (
                tags.startswith("N+F")
                and lemma[-1] != "a"
                and form.endswith(("a", "as", "ã", "ãs"))
            ):
                lemma = form.removesuffix("s")  # UD keeps *filha* apart from *filho*.
            yield Entry(form, lemma, *reading)
            if tags == "V+INF" and form[-2:] in _BEFORE_CLITIC:
                yield Entry(form[:-2] + _BEFORE_CLITIC[form[-2:]], lemma, *reading)
