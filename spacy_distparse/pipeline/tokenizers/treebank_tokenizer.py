"""A spaCy tokenizer that splits words as a treebank does."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language
from spacy.tokenizer import Tokenizer as RuleTokenizer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...catalogue.pipelines import saved_pipeline
from ...errors import DistparseError
from ...pickles import stable_name
from ...runtime.transformer.option_scores import Reviser
from ...store import write_files
from ...words.splitting.chooser import Chooser
from ...words.splitting.custom import Piece, SpecialCases
from ...words.splitting.questions import Place
from ...words.splitting.rules import PATTERN_METHODS
from ...words.splitting.splitter import WordSplitter
from ..doc_io.multiwords import doc_of_places, mark_multiwords, multiword_ranges, written_places
from ..doc_io.structs.text_to_doc import builder_for, cache_zone
from .rules import language_rules, pattern_of, read_special_case, write_special_case

_NAME = "distparse.Tokenizer.v1"
_ENCODER_LAYERS = 6


@util.registry.tokenizers(_NAME)
def create_tokenizer() -> Callable[[Language], "Tokenizer"]:
    """The tokenizer for `[nlp.tokenizer]`. It follows the language's rules until it is trained."""
    return _for_language


def _for_language(nlp: Language) -> "Tokenizer":
    return Tokenizer(nlp.vocab, WordSplitter(language_rules(nlp)))


def _pattern_attribute(field: str) -> Any:
    """An attribute of spaCy's tokenizer, such as `infix_finditer`."""
    method = PATTERN_METHODS[field]

    def get(self: "Tokenizer") -> Any:
        return self.splitter.current_rules.methods()[f"{field}_{method}"]

    def change(self: "Tokenizer", value: Any) -> None:
        pattern = pattern_of(field, value)
        if pattern is None and value is not None:
            raise DistparseError(
                f"{field}_{method} cannot be {value!r}. This tokenizer is saved with its patterns, "
                f"so it takes only `re.compile(...).{method}` or None."
            )
        self.splitter.change_patterns({field: pattern})
        self._use(self.splitter)

    return property(get, change)


class Tokenizer:
    """Splits each chunk of text between spaces once, and remembers its tokens."""

    prefix_search = _pattern_attribute("prefix")
    suffix_search = _pattern_attribute("suffix")
    infix_finditer = _pattern_attribute("infix")
    token_match = _pattern_attribute("token")
    url_match = _pattern_attribute("url")

    def __init__(self, vocab: Vocab, splitter: WordSplitter) -> None:
        self.vocab = vocab
        self._special_cases: SpecialCases | None = None
        self._rule_tokenizer: RuleTokenizer | None = None
        self._use(splitter)

    def __call__(self, text: str) -> Doc:
        # A subclass of str, such as NumPy's, is not accepted by the compiled loop.
        text = str.__str__(text)
        if self._builder.vocab is not self.vocab:
            self._use(self.splitter)
        doc = self._builder(text)
        if self.splitter.joins.may_join(text):
            doc = self._with_joins(doc, text)
        if self.splitter.chooser:
            doc = self._revised(doc, text, self.splitter.chooser)
        return self._with_special_cases(doc, text) if self.splitter.special_cases else doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def add_special_case(self, string: str, substrings: Iterable[Mapping[Any, str]]) -> None:
        """Split `string` into the given tokens: a dict for each, with ORTH and maybe NORM."""
        self.splitter.special_cases[string] = read_special_case(string, substrings)
        self._special_cases = self._rule_tokenizer = None

    @property
    def rules(self) -> dict[str, list[dict[int, str]]]:
        """The special cases: the language's, which the treebank may overrule, and the user's."""
        exceptions = self.splitter.current_rules.exceptions
        every = {**_as_cases(exceptions), **self.splitter.special_cases}
        return {text: write_special_case(pieces) for text, pieces in every.items()}

    @rules.setter
    def rules(self, rules: Mapping[str, Iterable[Mapping[Any, str]]] | None) -> None:
        splitter, exceptions = self.splitter, self.splitter.rules.exceptions
        cases = {text: read_special_case(text, tokens) for text, tokens in (rules or {}).items()}
        kept = {text: pieces for text, pieces in exceptions.items() if text in cases}
        splitter.change_patterns({"exceptions": kept})
        usual = _as_cases(exceptions)
        splitter.special_cases = {
            text: pieces
            for text, pieces in cases.items()
            if text in splitter.special_cases or pieces != usual.get(text)
        }
        self._use(splitter)

    def explain(self, text: str) -> list[tuple[str, str]]:
        """`(reason, token)` for each token but whitespace.

        The reason is spaCy's, such as "SUFFIX" or "SPECIAL-1", where the rules give the same
        token, and "LEARNED" where training overruled them.
        """
        if self._rule_tokenizer is None:
            patterns = self.splitter.current_rules.methods()
            self._rule_tokenizer = RuleTokenizer(Vocab(), self.rules, **patterns)
        reasons, end = {}, 0
        for reason, token in self._rule_tokenizer.explain(text):
            start = text.index(token, end)
            reasons[start, token], end = reason, start + len(token)
        tokens = (token for token in self(text) if not token.is_space)
        return [(reasons.get((token.idx, token.text), "LEARNED"), token.text) for token in tokens]

    def memory_zone(self, mem: object = None) -> AbstractContextManager[None]:
        return cache_zone(self._builder)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language,
        train: str | None = None,
        dev: str | None = None,
        text: str | list[str] | None = None,
        start_from: str | None = None,
        encoder: str | None = None,
        encoder_layers: int | None = None,
        pkuseg_model: str | None = None,
        pkuseg_user_dict: str = "default",
    ) -> None:
        """Learn from the examples, and warn if the result fits held-out text badly.

        A trained tokenizer is kept, as other components depend on it, unless `train` is given.

        train: a treebank to learn from instead. spaCy passes only the first 100 examples of
            a streamed corpus.
        dev: a treebank to check the fit on. Without one, a tenth of the data is held out for
            the check, and then learned too.
        text: files of unlabelled text, a paragraph a line, which show the abbreviations and the
            words that start sentences. Without them, the treebank's own text serves.
        start_from: a saved pipeline, or "bundled", whose tokenizer is corrected in place of the
            language's rules, if it is of this kind and for this language.
        encoder: the name on the Hugging Face hub of a pretrained encoder, to read wherever the
            spelling leaves the words in doubt.
        encoder_layers: how many of its lowest layers to read, by default 6.
        pkuseg_model, pkuseg_user_dict: spaCy adds them to every Chinese config. Leave them so.
        """
        from ..training.tokenizer_training import read_usage, teach
        from ..training.written import example_passages, read_passages

        if (pkuseg_model, pkuseg_user_dict) != (None, "default"):
            raise DistparseError(f"{_NAME} learns its words, and takes no pkuseg model or list.")
        if encoder_layers is not None and not encoder:
            raise DistparseError("The tokenizer has encoder_layers but no encoder. Name one.")
        if self.splitter.trained and not train:
            return
        start = _starting_point(nlp, start_from)
        start.special_cases |= self.splitter.special_cases
        start.change_patterns(self.splitter.changed_patterns)
        passages = read_passages(train, nlp) if train else example_passages(get_examples())
        if not passages:
            self._use(start if start_from else self.splitter)
            return
        usage = read_usage([text] if isinstance(text, str) else text) if text else None
        held_out = (dev, read_passages(dev, nlp)) if dev else None
        layers = _ENCODER_LAYERS if encoder_layers is None else encoder_layers
        reading = (encoder, layers) if encoder else None
        teach(start, passages, usage, held_out, partial(Tokenizer, Vocab()), reading)
        self._use(start)

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        return self.splitter.to_bytes()

    def from_bytes(self, content: bytes, *, exclude: Sequence[str] = ()) -> "Tokenizer":
        self._use(WordSplitter.from_bytes(content))
        return self

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        write_files(Path(path).parent, {Path(path).name: self.to_bytes()})

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "Tokenizer":
        self._use(_read_splitter(Path(path)))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_tokenizer, (self.vocab, self.to_bytes())

    def _use(self, splitter: WordSplitter) -> None:
        self.splitter = splitter
        self._builder = builder_for(self.vocab, splitter)
        self._reviser: Reviser | None = None
        self._special_cases = self._rule_tokenizer = None

    def _revised(self, doc: Doc, text: str, chooser: Chooser) -> Doc:
        """The Doc with the words that the encoder finds."""
        self._reviser = self._reviser or Reviser(chooser)
        places = [Place(start, end, tuple(words)) for start, end, words in written_places(doc)]
        revised = self._reviser(text, places, self.splitter.users_starts(text))
        return doc if revised == places else doc_of_places(self.vocab, text, revised)

    def _with_special_cases(self, doc: Doc, text: str) -> Doc:
        cases = self._special_cases = self._special_cases or SpecialCases(
            self.splitter.special_cases
        )
        if not cases.search(text):
            return doc
        places, norms = cases.apply(text, _places(doc))
        result = _with_tokens(doc, text, places, self.splitter.special_cases)
        for index, place in enumerate(places):
            if place in norms:
                result[index].norm_ = norms[place]
        return result

    def _with_joins(self, doc: Doc, text: str) -> Doc:
        """Merge the tokens that the treebank takes for one word with a space inside."""
        joins, joined = self.splitter.joins, set[int]()
        for stretch in joins.stretches(text, len(doc), partial(_token_at, doc)):
            tokens = list(doc[stretch])
            gaps = joins.predict([t.text for t in tokens], [bool(t.whitespace_) for t in tokens])
            joined.update(stretch.start + gap for gap in gaps)
        if joined:
            joined -= {edge for start, end, _ in multiword_ranges(doc) for edge in (start, end)}
        if not joined:
            return doc
        old, firsts = _places(doc), [i for i in range(len(doc) + 1) if i not in joined]
        return _with_tokens(doc, text, [(old[a][0], old[b - 1][1]) for a, b in pairwise(firsts)])


def _as_cases(exceptions: Mapping[str, Sequence[str]]) -> dict[str, list[Piece]]:
    return {text: [(each, None) for each in pieces] for text, pieces in exceptions.items()}


def _token_at(doc: Doc, offset: int) -> int:
    return doc.char_span(offset, offset + 1, alignment_mode="expand").start


def _places(doc: Doc) -> list[tuple[int, int]]:
    return [(token.idx, token.idx + len(token)) for token in doc]


def _with_tokens(
    doc: Doc, text: str, places: list[tuple[int, int]], single_words: Container[str] = ()
) -> Doc:
    """The same text with tokens at `places`, and the multiword tokens that these leave intact."""
    result = doc_of_places(doc.vocab, text, [(start, end, ()) for start, end in places])
    old, index = _places(doc), {place: number for number, place in enumerate(places)}
    kept = [
        (index[old[start]], index[old[end - 1]] + 1, words)
        for start, end, words in multiword_ranges(doc)
        if all(place in index for place in old[start:end])
        and (end - start > 1 or doc[start].text not in single_words)
    ]
    mark_multiwords(result, kept)
    return result


@stable_name
def unpickle_tokenizer(vocab: Vocab, content: bytes) -> Tokenizer:
    return Tokenizer(vocab, WordSplitter.from_bytes(content))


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
    return WordSplitter(language_rules(nlp))
