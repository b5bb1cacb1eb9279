"""A spaCy tokenizer that splits words as a treebank does."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from spacy import util
from spacy.attrs import ORTH
from spacy.lang.lex_attrs import is_punct
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...atomic import atomic_path
from ...errors import DistparseError
from ...words.gold import Passage, passage_text, words_f1
from ...words.rules import Rules
from ...words.scan import scan
from ...words.splitter import WordSplitter
from ..doc_io.multiwords import mark_multiwords
from ..training.written import example_passages, read_passages, written_tokens
from .bundle import saved_pipeline

logger = logging.getLogger("spacy")

_NAME = "distparse.Tokenizer.v1"
# Together these hold the cache to about 50 MB.
_MOST_CHUNKS = 200_000
_LONGEST_CACHED_CHUNK = 48
_POOR_FIT = 90.0
_HELD_OUT_EVERY = 10
_FEW_PASSAGES = 10


@util.registry.tokenizers(_NAME)
def create_tokenizer() -> Callable[[Language], "Tokenizer"]:
    """The tokenizer for `[nlp.tokenizer]`. It follows the language's rules until it is trained."""
    return _for_language


def _for_language(nlp: Language) -> "Tokenizer":
    return Tokenizer(nlp.vocab, WordSplitter(_language_rules(nlp)))


class Tokenizer:
    """Splits each chunk of text between spaces once, and remembers its tokens' IDs.

    spaCy builds a Doc several times faster from IDs than from strings.
    """

    def __init__(self, vocab: Vocab, splitter: WordSplitter) -> None:
        self.vocab = vocab
        self._zone_cache: dict[str, Any] | None = None
        self._use(splitter)

    def __call__(self, text: str) -> Doc:
        # A subclass of str, such as NumPy's, is not accepted by the compiled loop.
        ids, spaces, multiwords = scan(str.__str__(text), self._cache, self._resolve)
        if self.splitter.joins.pairs:
            ids, spaces, multiwords = self._join(ids, spaces, multiwords)
        doc = Doc(self.vocab, ids, spaces)
        if multiwords:
            mark_multiwords(doc, multiwords)
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    @contextmanager
    def memory_zone(self, mem: object = None) -> Iterator["Tokenizer"]:
        """Strings that are added in a zone die with it, so their IDs get a cache that does too."""
        self._zone_cache = {}
        try:
            yield self
        finally:
            self._zone_cache = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language,
        train: str | None = None,
        dev: str | None = None,
        start_from: str | None = None,
        pkuseg_model: None = None,
        pkuseg_user_dict: str = "default",
    ) -> None:
        """Learn from the examples, and warn if the result fits held-out text badly.

        A trained tokenizer is kept, as other components depend on it, unless `train` is given.

        train: a treebank to learn from instead. spaCy passes only the first 100 examples of
            a streamed corpus.
        dev: a treebank to check the fit on. Without one, a tenth of the data is held out for
            the check, and then learned too.
        start_from: a saved pipeline, or "bundled", whose tokenizer is corrected in place of the
            language's rules, if it is of this kind and for this language.
        pkuseg_model, pkuseg_user_dict: unused. spaCy adds them to every Chinese config.
        """
        if self.splitter.trained and not train:
            return
        start = _starting_point(nlp, start_from)
        passages = read_passages(train, nlp) if train else example_passages(get_examples())
        if not passages:
            self._use(start if start_from else self.splitter)
            return
        held_out = passages[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY]
        if held_out and not dev:
            trial = WordSplitter.from_bytes(start.to_bytes())
            trial.learn([each for i, each in enumerate(passages, 1) if i % _HELD_OUT_EVERY])
            _check_fit(trial, held_out, "held-out training text")
        if not start.learn(passages) and _ends_in_punctuation(passages) > _FEW_PASSAGES:
            warnings.warn(
                "The training data has a space after every token, so the tokenizer could not learn "
                "how it splits punctuation and keeps the rules it started from. To teach it, mark "
                "tokens with SpaceAfter=No.",
                stacklevel=2,
            )
        if dev:
            _check_fit(start, read_passages(dev, nlp), dev)
        self._use(start)

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        return self.splitter.to_bytes()

    def from_bytes(self, content: bytes, *, exclude: Sequence[str] = ()) -> "Tokenizer":
        self._use(WordSplitter.from_bytes(content))
        return self

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        with atomic_path(Path(path)) as partial:
            partial.write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "Tokenizer":
        self._use(_read_splitter(Path(path)))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.vocab, self.to_bytes())

    def _use(self, splitter: WordSplitter) -> None:
        self.splitter = splitter
        self._shortcut = splitter.shortcut()
        self._cache: dict[str, Any] = {}
        if self._zone_cache:
            self._zone_cache = {}

    def _resolve(self, chunk: str) -> Any:
        """The cache's entry for a chunk, in the form that `scan` describes."""
        if len(chunk) > _LONGEST_CACHED_CHUNK:
            return self._split(chunk)
        zone_cache = self._zone_cache
        if zone_cache and (entry := zone_cache.get(chunk)):
            return entry
        entry = self._shortcut and self._shortcut(chunk, self._cache, self.vocab.strings.add)
        entry = entry or self._split(chunk)
        cache = zone_cache if self.vocab.in_memory_zone else self._cache
        if cache is not None:
            if len(cache) >= _MOST_CHUNKS:
                cache.clear()
            cache[chunk] = entry
        return entry

    def _split(self, chunk: str) -> Any:
        add = self.vocab.strings.add
        splits = [([chunk], [])] if chunk.isspace() else self.splitter.split(chunk)
        pieces, multiwords = splits[0]
        if multiwords or len(splits) > 1:
            return [(tuple(map(add, pieces)), multiwords) for pieces, multiwords in splits]
        return tuple(map(add, pieces)) if len(pieces) > 1 else add(chunk)

    def _join(
        self, ids: list[int], spaces: list[bool], multiwords: list[tuple[int, int, Any]]
    ) -> tuple[list[str], list[bool], list[tuple[int, int, Any]]]:
        """Merge the tokens that the treebank takes for one word with a space inside."""
        tokens = [self.vocab.strings[each] for each in ids]
        joined = set(self.splitter.joins.predict(tokens, spaces))
        joined -= {edge for start, end, _ in multiwords for edge in (start, end)}
        starts = [index for index in range(len(ids) + 1) if index not in joined]
        moved = [0, *accumulate(index not in joined for index in range(len(ids)))]
        return (
            [" ".join(tokens[start:end]) for start, end in pairwise(starts)],
            [spaces[end - 1] for end in starts[1:]],
            [(moved[start], moved[end], words) for start, end, words in multiwords],
        )


def _unpickle(vocab: Vocab, content: bytes) -> Tokenizer:
    return Tokenizer(vocab, WordSplitter.from_bytes(content))


def _language_rules(nlp: Language) -> Rules:
    def pattern(match: Any) -> str | None:
        compiled = getattr(match, "__self__", None)
        return getattr(compiled, "pattern", None)

    defaults = nlp.Defaults
    return Rules(
        prefix=util.compile_prefix_regex(defaults.prefixes).pattern if defaults.prefixes else None,
        suffix=util.compile_suffix_regex(defaults.suffixes).pattern if defaults.suffixes else None,
        infix=util.compile_infix_regex(defaults.infixes).pattern if defaults.infixes else None,
        token=pattern(defaults.token_match),
        url=pattern(defaults.url_match),
        exceptions={
            text: [piece[ORTH] for piece in pieces]
            for text, pieces in (defaults.tokenizer_exceptions or {}).items()
        },
    )


def _read_splitter(path: Path) -> WordSplitter:
    if not path.is_file():
        raise DistparseError(f"{path} is missing. Give the whole folder of a saved pipeline.")
    return WordSplitter.from_bytes(path.read_bytes(), str(path))


def _starting_point(nlp: Language, start_from: str | None) -> WordSplitter:
    if start_from:
        folder = saved_pipeline(start_from)
        settings = util.load_config(folder / "config.cfg")["nlp"]
        # Another language's abbreviations and clitics would only mislead.
        if settings["lang"] == nlp.lang and settings["tokenizer"]["@tokenizers"] == _NAME:
            return _read_splitter(folder / "tokenizer")
    return WordSplitter(_language_rules(nlp))


def _ends_in_punctuation(passages: list[Passage]) -> int:
    return sum(is_punct(passage[-1].form) for passage in passages)


def _check_fit(splitter: WordSplitter, passages: list[Passage], name: str) -> None:
    if not passages:
        return
    tokenizer = Tokenizer(Vocab(), splitter)
    found = [written_tokens(tokenizer(passage_text(passage))) for passage in passages]
    f1, mistakes = words_f1(passages, found)
    logger.info("The tokenizer's Words F1 on %s is %.1f", name, f1)
    if f1 < _POOR_FIT:
        warnings.warn(
            f"The tokenizer fits {name} badly: Words F1 is {f1:.1f}, which limits every score on "
            f"raw text. It most often misses {', '.join(map(repr, mistakes[:5]))}. Check that the "
            "training and dev data split words alike and mark SpaceAfter=No. More training "
            "sentences help, and words that are already split can be parsed as CoNLL-U.",
            stacklevel=3,
        )
