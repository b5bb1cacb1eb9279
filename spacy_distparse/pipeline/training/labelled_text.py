"""Finding labelled text, and keeping it in a form that quickly becomes Examples again."""

import glob
import warnings
import zlib
from collections.abc import Iterable, Iterator, Set
from functools import cache, lru_cache
from itertools import cycle, groupby, repeat
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import (
    DEP,
    ENT_IOB,
    ENT_TYPE,
    HEAD,
    LEMMA,
    MORPH,
    ORTH,
    POS,
    SENT_START,
    SPACY,
    TAG,
)
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ...errors import DistparseError
from ...treebank.conllu import format_sentence, parse_conllu, read_conllu
from ..doc_io.conllu.docs import sentences_to_word_doc
from .corpus import VOTES, passages, read_passages
from .rare_values import verb_values
from .whole_tokens import WHOLE_EVERY, Voted, is_left_whole, with_whole_tokens

_ENDINGS = (".conllu", ".conllu.gz", ".conll", ".conll.gz")
_LONGEST_SENTENCE = 120
_SHORTEST_HELD_OUT = 5  # Shorter sentences, such as "Thank you.", recur in any text.
_SENTENCES_A_PIECE = 12
_SENTENCES_AT_ONCE = 5000
_KEPT_WORDS = 10_000_000  # about 1 GB
_ANNOTATIONS = [POS, TAG, MORPH, LEMMA, HEAD, DEP, ENT_IOB, ENT_TYPE]


def shard_votes(shard: Path) -> Path:
    """The votes file that goes with a shard of labelled text."""
    return shard.with_name(shard.name.removesuffix(".conllu.gz") + ".votes")


def find_shards(folder: str | Path | None, limit: int = 0) -> list[Path]:
    """The CoNLL-U files in a folder and below it, or the one file; the first `limit` if not 0.

    Shards that `distparse label` has not finished are left out.
    """
    if folder and Path(folder).is_file():
        return [Path(folder)]
    # Unlike Path.rglob, this follows links to folders and skips hidden files.
    names = glob.glob("**", root_dir=folder, recursive=True) if folder else []  # noqa: PTH207
    found: dict[Path, Path] = {}
    for path in sorted(Path(folder or "") / name for name in names if name.endswith(_ENDINGS)):
        found.setdefault(path.resolve(), path)
    shards = [path for path in found.values() if not _is_unfinished(path)]
    if not shards:
        raise DistparseError(
            f"There is no labelled text in {folder}. Give a CoNLL-U file, a folder of them, or "
            "what `distparse label` wrote. For `spacy train`, that is --paths.labelled."
        )
    return shards[: limit or None]


def _is_unfinished(path: Path) -> bool:
    is_shard = path.match("shard-*.conllu.gz")
    return is_shard and not shard_votes(path).exists() and any(path.parent.glob("shard-*.votes"))


class Piece:
    """A few sentences of running text, in about 100 bytes a word."""

    __slots__ = ("_notes", "_table", "_text", "size", "verb_values")

    def __init__(self, vocab: Vocab, passage: list[Voted]) -> None:
        sentences, votes = zip(*passage, strict=True)
        doc = sentences_to_word_doc(vocab, sentences)
        self.size, self.verb_values = len(doc), [*map(verb_values, sentences)]
        self._notes = doc.user_data | ({} if votes[0] is None else {VOTES: list(votes)})
        table = doc.to_array([ORTH, SPACY, SENT_START, *_ANNOTATIONS])
        self._table = zlib.compress(table.T.tobytes(), 1)
        self._text = zlib.compress("".join(map(format_sentence, sentences)).encode(), 1)

    def passage(self) -> list[Voted]:
        sentences = parse_conllu(zlib.decompress(self._text).decode())
        return list(zip(sentences, self._notes.get(VOTES, repeat(None)), strict=False))

    def part(self, vocab: Vocab, sentences: list[int]) -> "Piece":
        if len(sentences) == len(self.verb_values):
            return self
        passage = self.passage()
        return Piece(vocab, [passage[place] for place in sentences])

    def example(self, vocab: Vocab) -> Example:
        """All the sentences as one Example. `vocab` is the one that the piece was made with."""
        table = np.frombuffer(zlib.decompress(self._table), np.uint64).reshape(-1, self.size)
        words, spaces = table[0].tolist(), (table[1] > 0).tolist()
        multiwords = {key: value for key, value in self._notes.items() if type(key) is tuple}
        reference = Doc(vocab, words, spaces, user_data=dict(self._notes))
        reference.from_array(_ANNOTATIONS, table[3:].T)
        # After the heads, because writing those rewrites the boundaries.
        reference.from_array([SENT_START], table[2])
        return Example(Doc(vocab, words, spaces, user_data=multiwords), reference)


@cache
def _warn_of_long_sentences() -> None:
    """Once. Python forgets the warnings that it has shown whenever an import adds a filter."""
    message = f"A student leaves out sentences of more than {_LONGEST_SENTENCE} words."
    warnings.warn(message, stacklevel=1)


def cut_into_pieces(
    vocab: Vocab, whole: Iterable[list[Voted]], held_out: Set[tuple[str, ...]] = frozenset()
) -> Iterator[Piece]:
    """Cut passages so that they mix well with others, without `held_out` or very long sentences.

    Most pieces keep their words, and some get the tokens of spaCy's tokenizer.
    """

    def is_wanted(item: Voted) -> bool:
        if is_long := len(item[0]) > _LONGEST_SENTENCE:
            _warn_of_long_sentences()
        return not is_long and tuple(item[0].forms) not in held_out

    tests = cycle([None, is_left_whole(vocab.lang), *[None] * (WHOLE_EVERY - 2)])
    for passage in whole:
        for is_usable, run in groupby(passage, is_wanted):
            for part in minibatch(run, _SENTENCES_A_PIECE) if is_usable else ():
                test = next(tests)
                yield Piece(vocab, [with_whole_tokens(i, test) for i in part] if test else part)


def shard_passages(shard: Path) -> Iterator[list[Voted]]:
    if shard_votes(shard).exists():
        yield from read_passages(shard, votes=shard_votes(shard))
        return
    # Another parser's output may be one file of any size.
    for sentences in minibatch(read_conllu(shard, check_trees=True), _SENTENCES_AT_ONCE):
        for run in passages(sentences):
            yield [(sentences[i], None) for i in run]


def dev_sentences(dev: str | None) -> Set[tuple[str, ...]]:
    """The words of each sentence that labelled text must leave out, as the file `dev` has it."""
    if dev and dev.endswith(_ENDINGS):
        return _dev_sentences(Path(dev), Path(dev).stat().st_mtime_ns)
    return frozenset()


@lru_cache(maxsize=1)
def _dev_sentences(dev: Path, modified: int) -> Set[tuple[str, ...]]:
    return {tuple(s.forms) for s in read_conllu(dev) if len(s) >= _SHORTEST_HELD_OUT}


class _Kept(dict[tuple[Path, int, str | bool | None], list[Piece]]):
    words = 0


_KEPT: WeakKeyDictionary[Language, _Kept] = WeakKeyDictionary()


def read_pieces(nlp: Language, shard: Path, dev: str | None = None) -> Iterator[Piece]:
    """The pieces of a file, without the sentences that are also in the file `dev`.

    A pipeline reads its first ten million words only once.
    """
    kept, key = _KEPT.setdefault(nlp, _Kept()), (shard, shard.stat().st_mtime_ns, dev)
    if key in kept:
        yield from kept[key]
        return
    pieces, words = [], 0
    for piece in cut_into_pieces(nlp.vocab, shard_passages(shard), dev_sentences(dev)):
        words += piece.size
        if kept.words + words <= _KEPT_WORDS:
            pieces.append(piece)
        yield piece
    if kept.words + words <= _KEPT_WORDS:
        kept[key] = pieces
        kept.words += words


def treebank_pieces(nlp: Language, treebank: str | None, dev: str | None) -> list[Piece]:
    """The pieces of a treebank, which a pipeline reads once. Without `dev`, a tenth is held out."""
    if not treebank:
        return []
    path = Path(treebank)
    modified = path.stat().st_mtime_ns if path.exists() else 0  # The reader names a missing file.
    kept, key = _KEPT.setdefault(nlp, _Kept()), (path, modified, dev is None)
    if key not in kept:
        whole = read_passages(path, held_out=False if dev is None else None)
        kept[key] = list(cut_into_pieces(nlp.vocab, whole))
    return kept[key]
