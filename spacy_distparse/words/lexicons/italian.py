"""Morph-it!, as two npm packages hold it, in the conventions of UD's Italian treebanks."""

import json
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .entries import PERSONS, Entry, features, finite

_MOODS = {"ind": "Ind", "sub": "Sub", "cond": "Cnd", "impr": "Imp"}
_TENSES = {"pres": "Pres", "impf": "Imp", "past": "Past", "fut": "Fut"}
_SHORT_IMPERATIVES = {"andare": "va", "dare": "da", "dire": "di", "fare": "fa", "stare": "sta"}
_AGREEMENT = {
    "o": ("Masc", "Sing"),
    "a": ("Fem", "Sing"),
    "i": ("Masc", "Plur"),
    "e": ("Fem", "Plur"),
}
# The list has one form for each cell, and these verbs have two participles.
_SECOND_PARTICIPLES = {
    "concedere": "concess",
    "perdere": "perdut",
    "riflettere": "rifless",
    "seppellire": "sepolt",
    "succedere": "succedut",
    "vedere": "vist",
}

# The list lacks these two. The finite forms are in the order of PERSONS, with - for none.
_AUXILIARIES = {
    "avere": {
        "ind pres": "ho hai ha abbiamo avete hanno",
        "ind impf": "avevo avevi aveva avevamo avevate avevano",
        "ind past": "ebbi avesti ebbe avemmo aveste ebbero",
        "ind fut": "avrò avrai avrà avremo avrete avranno",
        "cond pres": "avrei avresti avrebbe avremmo avreste avrebbero",
        "sub pres": "abbia abbia abbia abbiamo abbiate abbiano",
        "sub impf": "avessi avessi avesse avessimo aveste avessero",
        "impr pres": "- abbi - abbiamo abbiate -",
        "part past": "avuto",
        "ger pres": "avendo",
    },
    "essere": {
        "ind pres": "sono sei è siamo siete sono",
        "ind impf": "ero eri era eravamo eravate erano",
        "ind past": "fui fosti fu fummo foste furono",
        "ind fut": "sarò sarai sarà saremo sarete saranno",
        "cond pres": "sarei saresti sarebbe saremmo sareste sarebbero",
        "sub pres": "sia sia sia siamo siate siano",
        "sub impf": "fossi fossi fosse fossimo foste fossero",
        "impr pres": "- sii - siamo siate -",
        "part past": "stato",
        "ger pres": "essendo",
    },
}


def _json(path: Path, name: str) -> Any:
    with tarfile.open(path) as package:
        return json.load(package.extractfile(f"package/{name}"))  # type: ignore[arg-type]


def _as_listed(rows: dict[str, str]) -> dict[str, Any]:
    paradigm: dict[str, Any] = {}
    for name, forms in rows.items():
        mood, tense = name.split()
        cells = [person[::-1].upper() for person in PERSONS]
        row = {cell: form for cell, form in zip(cells, forms.split(), strict=False) if form != "-"}
        paradigm.setdefault(mood, {})[tense] = forms if mood == "ger" else row
    return paradigm


def _participles(lemma: str, rows: dict[str, dict[str, str]]) -> Iterator[tuple[str, str]]:
    for cell, form in rows.get("pres", {}).items():
        number = "Sing" if "S" in cell else "Plur"
        yield form, features(Number=number, Tense="Pres", VerbForm="Part")
    # The shortest form has no clitic.
    stems = [form[:-1] for form in sorted(rows.get("past", {}).values(), key=len)[:1]]
    for base, stem in _SECOND_PARTICIPLES.items():
        if lemma.endswith(base):
            stems.append(lemma.removesuffix(base) + stem)
    for stem in stems:
        for ending, (gender, number) in _AGREEMENT.items():
            feats = features(Gender=gender, Number=number, Tense="Past", VerbForm="Part")
            yield stem + ending, feats


def _readings(lemma: str, paradigm: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The listed infinitive and gerund often have a clitic: *andarvi*, *andandosi*."""
    for infinitive in lemma, lemma[: -2 if lemma.endswith("rre") else -1]:
        yield infinitive, features(VerbForm="Inf")
    if "ndo" in (gerund := paradigm.get("ger", {}).get("pres", "")):
        yield gerund[: gerund.rindex("ndo") + 3], features(VerbForm="Ger")
    if lemma in _SHORT_IMPERATIVES:
        for mark in "", "'":
            yield _SHORT_IMPERATIVES[lemma] + mark, finite("Imp", "Pres", "2s")
    yield from _participles(lemma, paradigm.get("part", {}))
    for mood in _MOODS:
        for tense, row in paradigm.get(mood, {}).items():
            for cell, form in row.items():
                person = cell[::-1].lower()
                yield form, finite(_MOODS[mood], _TENSES[tense], person)
                if (mood, tense, person[0]) == ("sub", "pres", "3"):  # the polite imperative
                    yield form, finite("Imp", "Pres", person)


def read_verbs(path: Path) -> Iterator[Entry]:
    verbs = _json(path, "dist/verbs.json")
    verbs |= {lemma: _as_listed(rows) for lemma, rows in _AUXILIARIES.items()}
    for listed, paradigm in verbs.items():
        lemma = f"{listed[:-2]}e" if listed.endswith(("arsi", "ersi", "irsi")) else listed
        if lemma.endswith("re"):
            for form, feats in _readings(lemma, paradigm):
                yield Entry(form, lemma, "VERB", feats)


def read_nominals(path: Path) -> Iterator[Entry]:
    """Lemmas only. A participle that serves as an adjective has its verb's in the list."""
    for form, lemma in _json(path, "resources_pub/nouns.json").items():
        yield Entry(form, lemma, "NOUN", "")
    for form, (lemma, is_participle) in _json(path, "resources_pub/adjectives.json").items():
        if not is_participle:
            yield Entry(form, lemma, "ADJ", "")
