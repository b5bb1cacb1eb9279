"""The person and number of first and second person pronouns, which their forms settle.

Treebanks are mostly news. One that never has *dir* or *vosotros* allows them no bundle of their
own, so a model would give them those of *mir* and *nosotros*.
"""

from functools import cache

from ..feature_values import parsed, written
from .endings import spelling

_TAGS = ("DET", "PRON")

# For each language: the first and second person singular, then the first and second plural.
_PERSONAL = {
    "de": ("ich mich mir", "du dich dir", "wir uns", "euch"),
    "es": ("yo me mí conmigo", "tú te ti contigo", "nos nosotros nosotras", "os vosotros vosotras"),
    "fr": ("je j' me m' moi", "tu te toi", "nous", ""),
    "it": ("io me mi", "tu te ti", "noi", "voi"),
    "pt": ("eu me mim", "tu te ti", "nós", "vós vos"),
    "ru": ("я меня мне мной", "ты тебя тебе тобой", "мы нас нам нами", "вы вас вам вами"),
}
_POSSESSIVE = {
    "de": tuple(
        " ".join(stem + end for stem in stems.split() for end in ("", "e", "em", "en", "er", "es"))
        for stems in ("mein", "dein", "unser", "euer eur")
    ),
    "es": (
        "mis mío mía míos mías",
        "tus tuyo tuya tuyos tuyas",
        "nuestro nuestra nuestros nuestras",
        "vuestro vuestra vuestros vuestras",
    ),
    "fr": ("mon ma mes", "ton ta tes", "notre nos", "votre vos"),
}
_PERSONS = ("1", "Sing"), ("2", "Sing"), ("1", "Plur"), ("2", "Plur")
_OTHERS = {
    "es": {"ustedes": "Number=Plur", "os": "Gender=|Number=Plur|Person=2"},
    "fr": {"vous": "Person=2"},
    "nl": dict.fromkeys(("je", "jij", "jou", "jouw", "jezelf", "jullie"), "Person=2"),
}


@cache
def certain_values(lang: str) -> dict[str, dict[str, str]]:
    """By a form's `spelling`, the value of each feature. An empty one means that it lacks it."""
    values: dict[str, str] = {}
    for forms, (person, number) in zip(_PERSONAL.get(lang, ()), _PERSONS, strict=False):
        values |= dict.fromkeys(forms.split(), f"Number={number}|Person={person}|Polite=")
    for forms, (person, number) in zip(_POSSESSIVE.get(lang, ()), _PERSONS, strict=False):
        own = f"Gender[psor]=|Number[psor]={number}|Person={person}|Person[psor]={person}"
        values |= dict.fromkeys(forms.split(), own)
    values |= _OTHERS.get(lang, {})
    return {lead + form: parsed(own) for form, own in values.items() for lead in (" ", " -")}


def with_certain_values(lang: str, tag: str, form: str, bundle: str) -> str:
    """Treebanks differ in the features that they give, so none is added but a person's number."""
    certain = certain_values(lang).get(spelling(form)) if tag in _TAGS else None
    if not certain:
        return bundle
    own = ({"Number": ""} if "Person=" in bundle else {}) | parsed(bundle)
    pairs = ((name, certain.get(name, value)) for name, value in own.items())
    return written(pair for pair in pairs if pair[1])
