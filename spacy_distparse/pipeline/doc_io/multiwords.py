"""Multiword tokens in a Doc: written tokens that stand for several syntactic words.

One is cut where its pieces are its words, as "don't" is into "do" and "n't". Each word is then in
its token's NORM. NORM alone cannot say where a multiword token starts and ends, and spaCy's own
rules fill it too, so the words are also kept in `user_data`. The keys have the form of span
extensions, whose offsets `Doc.from_docs` and `Span.as_doc` move with the text.

Any other stays one token, as German "zur" does for "zu der": see `uncut`. Training Examples, and
the Docs that version 0.1 stored, have these cut as well, into pieces such as "zu" and "r".
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ...errors import DistparseError
from ...words.splitting.surfaces import word_pieces
from .uncut.marks import CUT_KIND, FORMS, mark_key, new_mark
from .uncut.rows import WordRows

_PREFIX = ("._.", CUT_KIND)
_MOST_WORDS = 8  # in one token

Place = tuple[int, int, Sequence[str]]
"""The offsets at which a written token starts and ends, and its words if it has several."""


class Mark(NamedTuple):
    """What the pieces from `first` up to `end` of a chunk put in `user_data`."""

    first: int
    end: int
    kind: str
    value: tuple
    is_split: Callable[[str, int, int], bool] | None
    """If the token at these offsets of a text may also be one word, this decides."""


def mark_multiwords(
    doc: Doc,
    multiwords: Iterable[tuple[int, int, Sequence[str]]],
    *,
    surfaces: Mapping[int, str] | None = None,
) -> None:
    """Record that each `doc[start:end]` is one written token that stands for `words`.

    That is a single token, or one for each word. `surfaces` gives, by `start`, the written form
    where the tokens do not join to it (see `split_surface`).
    """
    for start, end, words in multiwords:
        if end - start not in (1, len(words)) or not (words and 0 <= start < end <= len(doc)):
            raise DistparseError(
                f"Tokens {start}:{end} of a Doc of {len(doc)} cannot hold the words "
                f"{list(words)}. A multiword token needs one token for each word, or one in all."
            )
        tokens = [doc[index] for index in range(start, end)]
        if len(tokens) < len(words):
            doc.user_data[mark_key(tokens[0])] = new_mark(tokens[0].text, words)
            continue
        for token, word in zip(tokens, words, strict=True):
            token.norm_ = word
        key = (*_PREFIX, tokens[0].idx, tokens[-1].idx + len(tokens[-1]))
        doc.user_data[key] = (surfaces.get(start) if surfaces else None, tuple(words))


def multiword_ranges(doc: Doc) -> list[tuple[int, int, tuple[str, ...]]]:
    """`(start, end, words)` of each multiword token, in order. An uncut one spans one token."""
    uncut = [(i, i + 1, tuple(mark[FORMS])) for _, i, _, mark in WordRows([doc]).uncut()]
    return sorted([*uncut, *((span.start, span.end, words) for span, _, words in _cut(doc))])


def multiword_surfaces(doc: Doc) -> dict[int, str]:
    """The written form of each multiword token, by the index of its first token."""
    uncut = {index: doc[index].text for _, index, _, _ in WordRows([doc]).uncut()}
    return uncut | {span.start: surface or span.text for span, surface, _ in _cut(doc)}


def cut_marks(doc: Doc) -> dict[int, tuple[Any, ...]]:
    """`{start_char: (end_char, surface or None, words)}`, for callers that check the offsets."""
    return {
        key[2]: (key[3], *value)
        for key, value in doc.user_data.items()
        if type(key) is tuple and key[:2] == _PREFIX
    }


def written_places(doc: Doc) -> list[Place]:
    """Each written token of the Doc, whitespace too."""
    places: list[Place] = [(token.idx, token.idx + len(token), ()) for token in doc]
    for start, end, words in reversed(multiword_ranges(doc)):
        places[start:end] = [(places[start][0], places[end - 1][1], words)]
    return places


def doc_of_places(vocab: Vocab, text: str, places: Iterable[Place]) -> Doc:
    """Undo `written_places`. Between two places stands one space, or nothing."""
    edges: list[tuple[int, int]] = []
    multiwords = []
    for start, end, words in places:
        pieces = word_pieces(text[start:end], words) if words else None
        if words:
            multiwords.append((len(edges), len(edges) + (len(pieces) if pieces else 1), words))
        edges += pairwise(accumulate(map(len, pieces), initial=start) if pieces else (start, end))
    follows = [start for start, _ in edges[1:]] + [len(text)]
    spaces = [end < start for (_, end), start in zip(edges, follows, strict=False)]
    doc = Doc(vocab, [text[start:end] for start, end in edges], spaces)
    mark_multiwords(doc, multiwords)
    return doc


def inner_tokens(span: Span) -> set[int]:
    """The places in the Doc of the span's tokens that continue a multiword token.

    It looks marks up by their keys, so a walk over all sentences reads each token once.
    """
    found: set[int] = set()
    doc = span.doc
    for token in span if doc.user_data else ():
        last = token
        while not last.whitespace_ and last.i + 1 < min(len(doc), token.i + _MOST_WORDS):
            last = doc[last.i + 1]
            if (*_PREFIX, token.idx, last.idx + len(last)) in doc.user_data:
                found.update(range(token.i + 1, last.i + 1))
    return found


def word_forms(doc: Doc) -> list[str]:
    """The tokens' texts, with its words in the place of each multiword token."""
    forms = [token.text for token in doc]
    for start, end, words in reversed(multiword_ranges(doc)):
        forms[start:end] = words
    return forms


def _cut(doc: Doc) -> Iterator[tuple[Span, str | None, tuple[str, ...]]]:
    for key, value in doc.user_data.items():
        if type(key) is tuple and key[:2] == _PREFIX:
            span = doc.char_span(key[2], key[3])
            # A mark outlives its tokens when the Doc is sliced or retokenised.
            if span is not None and len(span) == len(value[1]):
                yield span, value[0], tuple(value[1])
