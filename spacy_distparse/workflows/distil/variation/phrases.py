"""Short phrases with trees made by rule, and putting one in place of a sentence's words."""

from collections.abc import Sequence
from typing import Any

from ....treebank.sentence import Sentence, merge_misc

_COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "deprels", "misc")
# UPOS, Penn tag, features, and the relation to the phrase's head, as in spaCy's English pipelines
_NAME = "PROPN", "NNP", "Number=Sing", "compound"
_NOUN = "NOUN", "NN", "Number=Sing", "compound"
_NUMBER = "NUM", "CD", "NumType=Card", "nummod"
_SYMBOL = "SYM", "SYM", "_", "punct"
_MARKS = {
    "-": ("PUNCT", "HYPH", "PunctType=Dash", "punct"),
    ",": ("PUNCT", ",", "PunctType=Comm", "punct"),
    ";": ("PUNCT", ":", "_", "punct"),
    "(": ("PUNCT", "-LRB-", "PunctSide=Ini|PunctType=Brck", "punct"),
    ")": ("PUNCT", "-RRB-", "PunctSide=Fin|PunctType=Brck", "punct"),
    "&": ("CCONJ", "CC", "ConjType=Cmp", "cc"),
}


def phrase(forms: list[str], spaces: Sequence[bool], label: str, *, is_name: bool) -> Sentence:
    """One entity, or none if `label` is "". Its head is its last word, or else its first number."""
    word = _NAME if is_name else _NOUN
    kinds = [_kind(form, word) for form in forms]
    words = [place for place, kind in enumerate(kinds, 1) if kind is word]
    numbers = [place for place, kind in enumerate(kinds, 1) if kind is _NUMBER]
    head = words[-1] if words else numbers[0] if numbers else 1
    upos, xpos, feats, deprels = map(list, zip(*kinds, strict=True))
    tags = [f"B-{label}"] + [f"I-{label}"] * (len(forms) - 1) if label else ["O"] * len(forms)
    return Sentence(
        forms,
        forms if is_name else [form.lower() for form in forms],
        upos,
        xpos,
        feats,
        [0 if place == head else head for place in range(1, len(forms) + 1)],
        [*deprels[: head - 1], "root", *deprels[head:]],
        misc=[_spaced(f"NE={tag}", space) for tag, space in zip(tags, spaces, strict=True)],
    )


def _kind(form: str, word: tuple[str, str, str, str]) -> tuple[str, str, str, str]:
    if any(map(str.isdigit, form)):
        return _NUMBER
    return word if any(map(str.isalpha, form)) else _MARKS.get(form, _SYMBOL)


def _spaced(misc: str, space: bool) -> str:
    return merge_misc(misc, [] if space else ["SpaceAfter=No"], ["SpaceAfter"])


def head_of(sentence: Sentence, words: range) -> int | None:
    """The one of `words` whose head is outside them, if there is only one. They count from 0."""
    tops = [word for word in words if sentence.heads[word] - 1 not in words]
    return tops[0] if len(tops) == 1 else None


def substitute(sentence: Sentence, words: range, filler: Sentence) -> Sentence:
    """With `filler` in place of `words`. Its root takes over their head and their dependents."""
    old, new = head_of(sentence, words), words.start + filler.heads.index(0)
    assert old is not None
    growth = len(filler) - len(words)

    def moved(head: int) -> int:
        return head if head <= words.start else new + 1 if head <= words.stop else head + growth

    def spliced(outer: list[Any], inner: list[Any]) -> list[Any]:
        return [*outer[: words.start], *inner, *outer[words.stop :]]

    columns = {name: spliced(getattr(sentence, name), getattr(filler, name)) for name in _COLUMNS}
    heads = spliced([*map(moved, sentence.heads)], [words.start + head for head in filler.heads])
    heads[new], columns["deprels"][new] = moved(sentence.heads[old]), sentence.deprels[old]
    last = words.stop + growth - 1
    columns["misc"][last] = _spaced(columns["misc"][last], sentence.spaces[words[-1]])
    return Sentence(heads=heads, **columns)  # type: ignore[arg-type]


def on_one_line(first: Sentence, mark: str, second: Sentence) -> Sentence:
    """Two fields of a form as one sentence, with `mark` between them."""
    parts = first, phrase([mark], [True], "", is_name=False), second
    columns = {name: [each for part in parts for each in getattr(part, name)] for name in _COLUMNS}
    root, start = first.heads.index(0) + 1, len(first) + 1
    heads = [*first.heads, root, *(head + start if head else root for head in second.heads)]
    columns["deprels"][len(first)] = "punct"
    columns["deprels"][start + second.heads.index(0)] = "appos"
    columns["misc"][len(first) - 1] = _spaced(first.misc[-1], mark not in ",;")
    return Sentence(heads=heads, **columns)  # type: ignore[arg-type]
