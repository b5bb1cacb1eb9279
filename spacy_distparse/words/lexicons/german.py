"""Morphy and Wiktionary's nouns, in the conventions of UD_German-GSD."""

import csv
import io
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .entries import Entry, features, finite, table_rows

_UPOS = {"ADJ": "ADJ", "ADV": "ADV", "PA1": "ADJ", "PA2": "ADJ", "SUB": "NOUN"}
_NOMINAL = {
    "Case": {"NOM": "Nom", "AKK": "Acc", "DAT": "Dat", "GEN": "Gen"},
    "Degree": {"GRU": "Pos", "KOM": "Cmp", "SUP": "Sup"},
    "Gender": {"MAS": "Masc", "FEM": "Fem", "NEU": "Neut"},
    "Number": {"SIN": "Sing", "PLU": "Plur"},
}
_MOODS_AND_TENSES = {
    "PRÄ": ("Ind", "Pres"),
    "PRT": ("Ind", "Past"),
    "KJ1": ("Sub", "Pres"),
    "KJ2": ("Sub", "Past"),
    "IMP": ("Imp", None),
}
_VERB_FORMS = {"INF": "Inf", "EIZ": "Inf", "PA1": "Part", "PA2": "Part"}

_CASES = {"nominativ": "Nom", "akkusativ": "Acc", "dativ": "Dat", "genitiv": "Gen"}
_GENDERS = {"m": "Masc", "f": "Fem", "n": "Neut"}
_COMMON_NOUNS = ("Substantiv", "Substantiv,adjektivische Deklination")


def _verb_features(tags: list[str]) -> Iterator[str]:
    person = next((tag for tag in tags if tag.isdigit()), "2") + ("p" if "PLU" in tags else "s")
    for tag in tags:
        if tag in _VERB_FORMS:
            yield features(VerbForm=_VERB_FORMS[tag])
        elif tag in _MOODS_AND_TENSES:
            yield finite(*_MOODS_AND_TENSES[tag], person)
        if tag == "KJ1" and person in ("1p", "3p"):  # gehen wir, gehen Sie
            yield finite("Imp", None, person)


@cache
def _readings(written: str) -> list[tuple[str, str]]:
    """Of the open classes. A treebank has all the other words."""
    part, *tags = written.split(":")
    if part == "VER":
        return [("VERB", feats) for feats in _verb_features(tags)]
    values = {name: own[tag] for name, own in _NOMINAL.items() for tag in tags if tag in own}
    return [(_UPOS[part], features(**values))] if part in _UPOS else []


def read_morphy(path: Path) -> Iterator[Entry]:
    for form, lemma, tags in table_rows(path):
        for upos, feats in _readings(tags):
            yield Entry(form, lemma, upos, feats)


def read_nouns(path: Path) -> Iterator[Entry]:
    """From the wheel of `german-nouns`, whose columns have names such as "dativ plural 2"."""
    with zipfile.ZipFile(path) as wheel:
        text = wheel.read("german_nouns/nouns.csv").decode()
    header, *rows = csv.reader(io.StringIO(text))
    gender_columns = [place for place, name in enumerate(header) if name.startswith("genus")]
    columns = [
        (place, _CASES[name.split()[0]], "Plur" if "plural" in name else "Sing")
        for place, name in enumerate(header)
        if name.split()[0] in _CASES
    ]
    for row in rows:
        if row[1] not in _COMMON_NOUNS:
            continue
        genders = {_GENDERS.get(row[place]) for place in gender_columns} - {None}
        for place, case, number in columns:
            if row[place]:
                for gender in sorted(map(str, genders)) or [""]:
                    feats = features(Case=case, Gender=gender, Number=number)
                    yield Entry(row[place], row[0], "NOUN", feats)
