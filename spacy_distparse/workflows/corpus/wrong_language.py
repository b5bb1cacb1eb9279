"""Noticing that a text is not in the language of the model, which would give nonsense."""

import re
import runpy
from collections.abc import Collection
from functools import cache
from pathlib import Path

import spacy

from ...catalogue.languages import ANY, NAMES, language_name
from ...catalogue.models import ready_name

_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[a-zà-ɏḁ-ỿ]")
# The languages that a script gives away. Japanese has Chinese characters too, so it comes first.
_SCRIPTS = {
    "ja": re.compile("[ぁ-ヿ]"),
    "zh": re.compile("[一-鿿]"),
    "ko": re.compile("[가-힣]"),
    "el": re.compile("[ά-ώ]"),
    "he": re.compile("[א-ת]"),
}
_SCRIPT_SHARE = 0.1  # of a text's letters
_USUAL_SHARE = 0.25  # Stop words make up a third to a half of most text.
_FEWEST = 3  # different stop words, that only the other language has
_FEWEST_LETTERS = 8


def language_warning(text: str, lang: str, stop_words: Collection[str]) -> str | None:
    """What to tell the user, if the text is plainly in another language than `lang`."""
    words = _WORD.findall(text.lower())
    letters = "".join(words)
    own = sum(word in stop_words for word in words)
    if not stop_words or own >= _USUAL_SHARE * len(words) or len(letters) < _FEWEST_LETTERS:
        return None
    own_letters = "".join(_WORD.findall("".join(stop_words).lower()))
    found = _by_script(letters, own_letters) or _by_stop_words(words, own, stop_words)
    if found and found != lang:
        seems, model = NAMES[found], _model_for(found) or _model_for(ANY)
        remedy = f"Try --model {model}" if model else "Choose another with --model"
    elif not found and abs(_share(_LATIN, letters) - _share(_LATIN, own_letters)) > 0.7:
        seems, remedy = "in another script", "Choose another with --model"
    else:
        return None
    return (
        f"Warning: the text seems to be {seems}, but the model is for {language_name(lang)}. "
        f"{remedy}; `distparse models` lists them all."
    )


def _model_for(lang: str) -> str | None:
    return ready_name(lang) or ready_name(lang, kind="accurate")


def _by_script(letters: str, own_letters: str) -> str | None:
    """The language of the text's script, if that is not a script of the model's language."""
    for code, script in _SCRIPTS.items():
        if _share(script, letters) >= _SCRIPT_SHARE:
            return None if _share(script, own_letters) > 0.01 else code
    return None


def _by_stop_words(words: list[str], own: int, stop_words: Collection[str]) -> str | None:
    if len(words) <= _FEWEST:
        return None
    hits = {code: [word for word in words if word in _stop_words(code)] for code in NAMES}
    code = max(hits, key=lambda code: len(hits[code]))
    distinct = {word for word in hits[code] if word not in stop_words and len(word) > 1}
    is_plain = len(hits[code]) >= max(_USUAL_SHARE * len(words), 2 * own)
    return code if is_plain and len(distinct) >= _FEWEST else None


def _share(script: re.Pattern[str], letters: str) -> float:
    return len(script.findall(letters)) / max(len(letters), 1)


@cache
def _stop_words(code: str) -> set[str]:
    """An import would bring each language's tokenizer too, which takes seconds in all."""
    path = Path(spacy.__file__).parent / "lang" / code / "stop_words.py"
    return runpy.run_path(str(path))["STOP_WORDS"]
