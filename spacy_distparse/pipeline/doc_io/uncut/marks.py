"""How a Doc keeps the words of an uncut token, and how the token's own values follow from theirs.

The token shows its **main word**, the one nearest the root. All else is in a mark in `user_data`.
A mark's key has the form of a span extension's, whose offsets `Doc.from_docs` and `Span.as_doc`
move with the text. Its value holds strings, so that it can be read with any vocabulary:

| Item | What it holds, or None until something writes it |
|---|---|
| `SURFACE` | The token's ORTH. A mark outlives its token, and counts only while that is there. |
| `FORMS` | The words |
| `ARCS` | None for the main word, and `(label, shift, place, dependents)` for each other |
| `CONFIDENCE` | The head's and the arc's, for one word after another |
| `TAGS` | For each of these: the value that the token was given, and then each word's |

A word's head is word `place` of the token that starts `shift` characters from its own. A `shift`
of None means the main word's head. `dependents` are the shifts of the tokens that hang from it.

The token has the last say. Its arc is the main word's, and so is any value that it was not given.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.parts_of_speech import ADP
from spacy.strings import get_string_id
from spacy.tokens import Doc, Token

# The surface follows this in the key, so that a slice's leftover marks seldom replace another
# Doc's when the two are joined.
KIND = "distparse_words:"
CUT_KIND = "distparse_multiword"

SURFACE, FORMS, ARCS, CONFIDENCE = range(4)
TAGS = {POS: 4, TAG: 5, MORPH: 6, LEMMA: 7}

_NAMES = {POS: "pos", TAG: "tag", LEMMA: "lemma"}
_FUNCTION_LABELS = {get_string_id(label) for label in ("case", "mark", "fixed")}
_NO_LABELS = {0, get_string_id("dep")}


def new_mark(surface: str, words: Sequence[str]) -> tuple[Any, ...]:
    return get_string_id(surface), tuple(words), None, None, *[None] * len(TAGS)


def mark_key(token: Token) -> tuple[str, str, int, int]:
    return "._.", KIND + token.text, token.idx, token.idx + len(token)


def take_words(token: Token, mark: Sequence[Any], attributes: Sequence[int]) -> None:
    """Give a token the arcs and these tags of the words in a `mark` from a copy of its sentence."""
    items = ARCS, CONFIDENCE, *(TAGS[attribute] for attribute in attributes if attribute in TAGS)
    own = token.doc.user_data[mark_key(token)]
    merged = (mark[item] if item in items else value for item, value in enumerate(own))
    token.doc.user_data[mark_key(token)] = tuple(merged)


def is_preposition(upos: int, label: int) -> bool:
    """Whether a token with these values seems to be like "am", whose words share one head."""
    return upos == ADP or label in _FUNCTION_LABELS or (not upos and label in _NO_LABELS)


def likely_main(words: Sequence[str], upos: int, label: int) -> int:
    """The main word of a token whose words have no arcs: "an" of "am", "lequel" of "duquel"."""
    if is_preposition(upos, label):
        return 0
    return max(range(len(words)), key=lambda place: len(words[place]))


def token_value(attribute: int, values: Sequence[str], main: int) -> str:
    """The main word's value. As in spaCy's pipelines, the other words add to its features."""
    if attribute != MORPH or not values[main]:
        return values[main]
    return _merged_features((*reversed(values), values[main]))


def word_values(attribute: int, own: str, stored: Sequence[str], main: int) -> list[str]:
    """Each word's value, given the token's `own` and the mark's item for the attribute."""
    given, *values = stored
    if own == given:
        return values
    if not own:
        return [""] * len(values)
    if attribute == MORPH:
        lent = {*given.split("|")} - {*values[main].split("|")}
        own = "|".join(feature for feature in own.split("|") if feature not in lent) or "_"
    values[main] = own
    return values


def read_value(token: Token, attribute: int) -> int:
    return token.morph.key if attribute == MORPH else getattr(token, _NAMES[attribute])


def write_value(token: Token, attribute: int, value: int) -> None:
    if attribute == MORPH:
        token.set_morph(value or None)
    else:
        setattr(token, _NAMES[attribute], value)


@lru_cache(maxsize=4096)
def _merged_features(values: tuple[str, ...]) -> str:
    """Where two have one feature, the later holds."""
    features = {
        feature.partition("=")[0]: feature
        for value in values
        for feature in value.split("|")
        if "=" in feature
    }
    return "|".join(features.values()) or "_"


def upgrade_marks(doc: Doc) -> None:
    """Rewrite version 0.1's marks of tokens such as "à", which hold the words' usual columns."""
    for key, value in list(doc.user_data.items()):
        if type(key) is tuple and key[:2] == ("._.", CUT_KIND) and len(value) == 3:
            del doc.user_data[key]
            span = doc.char_span(key[2], key[3])
            if span is not None and len(span) == 1:
                doc.user_data[mark_key(span[0])] = _upgraded(span[0], value[2])


def _upgraded(token: Token, columns: Sequence[Sequence[str]]) -> tuple[Any, ...]:
    forms, lemmas, upos, xpos, feats, labels = zip(*columns, strict=True)
    mark = list(new_mark(token.text, forms))
    if token.dep:
        mark[ARCS] = None, *((label or token.dep_, None, 0, ()) for label in labels[1:])
    features = token.vocab.strings[read_value(token, MORPH)]
    for attribute, own, values in (
        (POS, token.pos_, (token.pos_, *upos[1:])),
        (TAG, token.tag_, (token.tag_, *xpos[1:])),
        (MORPH, features, (features, *feats[1:])),
        (LEMMA, token.lemma_, lemmas),
    ):
        mark[TAGS[attribute]] = (own, *values) if own else None
    return tuple(mark)
