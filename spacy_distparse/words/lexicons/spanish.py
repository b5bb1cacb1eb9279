"""Wiktionary's Spanish verb tables, in the conventions of UD_Spanish-GSD."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .entries import Entry, features, finite, table_rows

_TENSES = {"present": "Pres", "imperfect": "Imp", "past": "Past", "future": "Fut"}
_INFINITIVE, _GERUND, _PARTICIPLE = (features(VerbForm=name) for name in ("Inf", "Ger", "Part"))
_AGREEMENT = {
    "o": ("Masc", "Sing"),
    "a": ("Fem", "Sing"),
    "os": ("Masc", "Plur"),
    "as": ("Fem", "Plur"),
}

# The imperatives of *tú* that are not the third person of the present. Compounds of the second
# group follow their base: *deshaz*, *mantén*.
_IRREGULAR = {"decir": "di", "haber": "he", "ir": "ve", "ser": "sé"}
_BASES = {
    "facer": "faz",
    "hacer": "haz",
    "poner": "pón",
    "salir": "sal",
    "tener": "tén",
    "venir": "vén",
}
_VOSEO = re.compile(r"(?<=[áé])is$")


@cache
def _features(tags: str) -> str:
    own = dict(tag.split("=") for tag in tags.split(","))
    if "type" in own:
        return {"present": _GERUND, "past": _PARTICIPLE}.get(own.get("tense", ""), _INFINITIVE)
    person = own["person"][0] + own["number"][0]
    if own["tense"] == "conditional":
        return finite("Cnd", None, person)
    return finite(own["mood"][:3].title(), _TENSES[own["tense"].partition("-")[0]], person)


def _familiar_imperative(third_person: str, lemma: str) -> str:
    for base, form in _BASES.items():
        if lemma == base:
            return form.replace("ó", "o").replace("é", "e")
        if lemma.endswith(base):
            return lemma.removesuffix(base) + form
    return _IRREGULAR.get(lemma, third_person)


_POLITE = {finite("Sub", "Pres", own): finite("Imp", None, own) for own in ("3s", "1p", "3p")}


def _readings(form: str, lemma: str, feats: str) -> Iterator[tuple[str, str]]:
    """A listed form with its features, and the forms that follow from it."""
    if feats == _PARTICIPLE:
        for ending, (gender, number) in _AGREEMENT.items():
            yield form[:-1] + ending, features(Gender=gender, Number=number, VerbForm="Part")
        return
    yield form, feats
    if feats in _POLITE:
        yield form, _POLITE[feats]
    elif feats == _INFINITIVE:
        yield f"{form[:-1]}d", finite("Imp", None, "2p")
    elif feats == finite("Ind", "Pres", "3s"):
        yield _familiar_imperative(form, lemma), finite("Imp", None, "2s")
    elif feats == finite("Ind", "Pres", "2p") and _VOSEO.search(form):
        yield _VOSEO.sub("s", form), finite("Ind", "Pres", "2s")
    elif form == "vamos":
        yield form, finite("Imp", None, "1p")


def read_verbs(path: Path) -> Iterator[Entry]:
    """With the imperatives, the participles' agreement and the present of *vos*, which it lacks."""
    yield Entry("hay", "haber", "VERB", finite("Ind", "Pres", "3s"))
    for listed, lemma, tags in table_rows(path):
        for form, feats in _readings(listed, lemma, _features(tags)):
            yield Entry(form, lemma, "VERB", feats)
