"""Text as a Doc with a word splitter's tokens: compiled where spaCy's structs allow it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ....words.splitting.scan import context_at
from ....words.splitting.spacy_splitter import CHUNK
from ....words.splitting.splitter import Split, WordSplitter
from ....words.splitting.surfaces import word_pieces
from ..multiwords import Mark
from ..uncut.marks import CUT_KIND, KIND, new_mark
from . import doc_builder, lexemes
from .token_columns import IN_PLACE
from .treebank_builder import TreebankBuilder

CACHE_BYTES = 50_000_000


def _structs_fit() -> bool:
    vocab = Vocab()
    fits = IN_PLACE and lexemes.finds_lexeme(vocab["word"])
    return fits and doc_builder.finds_capacity(Doc(vocab), 77)


COMPILED = _structs_fit()


Tokens = tuple[list[str], list[tuple[int, tuple[str, ...]]], tuple[Mark, ...]]
"""A `Split` that has only the multiword tokens that are cut, and then the marks of all."""


def _as_tokens(splitter: WordSplitter, split: Split) -> Tokens:
    """Join again the pieces that are not words."""
    pieces, multiwords = split[0], dict(split[1])
    tokens: list[str] = []
    cut, marks = [], []
    place = 0
    while place < len(pieces):
        own = pieces[place : place + len(multiwords.get(place, (None,)))]
        surface, first = "".join(own), len(tokens)
        words = multiwords.get(place) or splitter.expansions.hidden_words(surface)
        is_doubtful = surface.lower() in splitter.contractions.doubtful
        is_split = splitter.contractions.is_split if is_doubtful else None
        if words and not word_pieces(surface, words):
            marks.append(Mark(first, first + 1, KIND + surface, new_mark(surface, words), is_split))
            tokens.append(surface)
        else:
            if words:
                marks.append(Mark(first, first + len(own), CUT_KIND, (None, words), is_split))
                cut.append((first, words))
            tokens += own
        place += len(own)
    return tokens, cut, tuple(marks)


class PlainBuilder:
    """What `TreebankBuilder` does, through spaCy's own methods and without a cache."""

    def __init__(
        self, vocab: Vocab, splitter: WordSplitter, describe: Callable[[Split], Tokens]
    ) -> None:
        self.vocab, self._splitter, self._describe = vocab, splitter, describe

    def open_zone(self) -> None: ...

    def close_zone(self) -> None: ...

    def __call__(self, text: str) -> Doc:
        tokens: list[tuple[str, str]] = []  # each with its norm, if it has one
        spaces: list[bool] = []
        user_data = {}
        for chunk in CHUNK.finditer(text):
            splits = self._splitter.split(chunk[1]) if chunk[1] else [([chunk[0]], [])]
            context = context_at(text, chunk.end(1), self._splitter.stops.starters)
            split = self._describe(splits[context % len(splits)])
            own = [(piece, "") for piece in split[0]]
            edges = list(accumulate(map(len, split[0]), initial=chunk.start()))
            for first, last, kind, value, is_split in reversed(split[2]):
                start, end = edges[first], edges[last]
                if is_split and not is_split(text, start, end):
                    own[first:last] = [(text[start:end], "")]
                    continue
                user_data["._.", kind, start, end] = value
                if last - first > 1:
                    own[first:last] = zip(split[0][first:last], value[1], strict=True)
            tokens += own
            spaces += [False] * (len(own) - 1) + [bool(chunk[2])]
        doc = Doc(self.vocab, [token for token, _ in tokens], spaces, user_data=user_data)
        for token, (_, norm) in zip(doc, tokens, strict=True):
            if norm:
                token.norm_ = norm
        return doc


def builder_for(vocab: Vocab, splitter: WordSplitter) -> TreebankBuilder | PlainBuilder:
    """Valid until the splitter changes. It applies neither joins nor special cases."""
    describe = partial(_as_tokens, splitter)
    if COMPILED:
        return TreebankBuilder(vocab, splitter, describe, CACHE_BYTES)
    return PlainBuilder(vocab, splitter, describe)


@contextmanager
def cache_zone(builder: doc_builder.DocBuilder | PlainBuilder) -> Iterator[None]:
    """Strings added in a memory zone die with it, so their tokens get a cache that does too."""
    builder.open_zone()
    try:
        yield
    finally:
        builder.close_zone()
