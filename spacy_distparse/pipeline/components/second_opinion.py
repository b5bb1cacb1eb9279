"""`second_opinion`: an accurate model redoes the sentences that a fast one doubts."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, takewhile
from typing import Any

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, LEMMA, MORPH, POS, TAG
from spacy.language import Language
from spacy.pipeline import AttributeRuler, Pipe
from spacy.tokens import Doc, Span
from spacy.util import load_config

from ...catalogue.models import ready_name
from ...catalogue.pipelines import load_pipeline, locate
from ...errors import DistparseError
from ...pickles import stable_name
from ..backbone.backbone import Backbone
from ..base.doc_groups import annotate_in_groups
from ..doc_io.extensions.confidence import read_confidence, store_confidence
from ..doc_io.extensions.entity_confidence import copy_entity_confidence
from ..doc_io.multiwords import mark_multiwords, multiword_ranges
from ..doc_io.structs.token_columns import read_columns, write_columns
from ..doc_io.uncut.marks import take_words
from ..doc_io.uncut.rows import WordRows
from .fog_parser import FogParser

# By the names in a factory's `assigns`.
_WORD_COLUMNS = {"token.tag": TAG, "token.pos": POS, "token.morph": MORPH, "token.lemma": LEMMA}

Opinions = list[list[tuple[Span, Doc, Doc]]]
"""For each Doc, its doubtful sentences, each with what the two models make of its bare words."""


def doubtful_sentences(doc: Doc, threshold: float) -> list[Span]:
    """Those whose expected wrong arcs, over their length plus two, pass the `threshold`.

    The transformer reads two pieces more than a sentence has, so that is a gain for a cost.
    """
    confidence = read_confidence(doc) if len(doc) else None
    if confidence is None:
        return []
    sentences = list(doc.sents)
    starts = [sentence.start for sentence in sentences]
    errors = np.add.reduceat(np.nan_to_num(1 - confidence.arc), starts)
    sizes = np.add.reduceat(np.isfinite(confidence.arc), starts, dtype=int)
    return [sentences[index] for index in np.flatnonzero(errors > threshold * (sizes + 2))]


def _bare_copies(doc: Doc, sentences: list[Span]) -> Iterator[Doc]:
    """Each as a Doc of one sentence, with its words and no annotation."""
    multiwords = {item[0]: item for item in multiword_ranges(doc)} if sentences else {}
    for sentence in sentences:
        words, spaces = [t.text for t in sentence], [bool(t.whitespace_) for t in sentence]
        copy = Doc(doc.vocab, words, spaces, sent_starts=[True] + [False] * (len(words) - 1))
        first, own = sentence.start, (multiwords[t.i] for t in sentence if t.i in multiwords)
        mark_multiwords(copy, [(a - first, b - first, w) for a, b, w in own if b <= sentence.end])
        yield copy


def _rewritable(
    columns: list[int], old: np.ndarray, fast: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """bool [columns, tokens]: the tree, and whatever else of a sentence the fast model wrote.

    An `old` value that is not the `fast` model's own is the user's. That protects all its word's
    tags and its lemma, or all the sentence's entities. What is unset stays so.
    """
    of_words = np.isin(columns, [*_WORD_COLUMNS.values()])
    of_entities = np.isin(columns, [ENT_IOB, ENT_TYPE])
    differs, is_set = old != fast, old != 0
    rewritable = np.ones(old.shape, dtype=bool)
    rewritable[of_words] = (is_set & (new != 0))[of_words] & ~(differs & is_set)[of_words].any(0)
    rewritable[of_entities] = not differs[of_entities].any()
    return rewritable


def _assigning(nlp: Language, attribute: str, names: Iterable[str]) -> list[Any]:
    return [nlp.get_pipe(name) for name in names if attribute in nlp.get_pipe_meta(name).assigns]


def _scheme(parser: Any) -> Any:
    return "spacy" if "pobj" in parser.labels else "ud"


@stable_name
class SecondOpinion(Pipe):
    """It has no weights of its own, and loads the accurate model when it first needs it."""

    def __init__(self, nlp: Language, name: str, *, model: str | None, threshold: float) -> None:
        if not 0 <= threshold <= 1:
            raise DistparseError(f"{name!r} needs a threshold from 0 to 1, not {threshold}.")
        self.name = name
        self.source = model
        self.threshold = threshold
        self._nlp = nlp

    @property
    def _earlier(self) -> list[str]:
        """The names of the components that run before it."""
        before = takewhile(lambda item: item[1] is not self, self._nlp.pipeline)
        return [name for name, _ in before]

    def _parser(self) -> FogParser:
        *_, parser = None, *_assigning(self._nlp, "token.head", self._earlier)
        if not (isinstance(parser, FogParser) and parser.confidence):
            raise DistparseError(
                f"{self.name!r} reads a fog_parser's confidence, so it must come after one that "
                "is enabled and has confidence = true. Disable it together with the parser."
            )
        if not parser.overwrite or parser.spans:
            raise DistparseError(
                f"{self.name!r} would replace the arcs and spans that {parser.name!r} is set to "
                "keep. Use the accurate model itself, which keeps them too."
            )
        return parser

    @property
    def backbone(self) -> Backbone:
        """The fast model's. With it, `n_process` runs this component on that model's threads."""
        return self._parser().backbone

    @cached_property
    def accurate(self) -> Language:
        """The pipeline that is asked. It shares this one's vocabulary."""
        lang, scheme = self._nlp.lang, _scheme(self._parser())
        source = self.source or ready_name(lang, scheme, "accurate")
        if source is None:
            raise DistparseError(
                f"No accurate ready model has this pipeline's language ({lang}) and labels. Train "
                f"one with `distparse teacher`, and give it to {self.name!r} as its `model`."
            )
        if (other := load_config(locate(source) / "config.cfg")["nlp"]["lang"]) != lang:
            raise DistparseError(f"{source} is for the language {other}, and not for {lang}.")
        unused = ["vocab", "tokenizer", "meta.json"]
        accurate = load_pipeline(source, vocab=self._nlp.vocab, exclude=unused)
        parsers = _assigning(accurate, "token.head", accurate.pipe_names)
        if not (parsers and isinstance(parsers[-1], FogParser) and _scheme(parsers[-1]) == scheme):
            raise DistparseError(f"{source} has no fog_parser with this pipeline's kind of labels.")
        return accurate

    def _columns(self) -> list[int]:
        """Those that it may rewrite. One stays if rules or another model have a say in it."""
        nlp, earlier, accurate = self._nlp, self._earlier, self.accurate

        def is_ours(attribute: str) -> bool:
            return all(hasattr(pipe, "backbone") for pipe in _assigning(nlp, attribute, earlier))

        def entity_labels(pipeline: Language, names: list[str]) -> set[str]:
            pipes = _assigning(pipeline, "doc.ents", names)
            return {label for pipe in pipes for label in getattr(pipe, "labels", ())}

        columns = [HEAD, DEP]
        pipes = map(nlp.get_pipe, earlier)
        if not any(isinstance(pipe, AttributeRuler) and pipe.attrs for pipe in pipes):
            columns += [column for name, column in _WORD_COLUMNS.items() if is_ours(name)]
        labels, known = entity_labels(nlp, earlier), entity_labels(accurate, accurate.pipe_names)
        if labels and labels <= known and is_ours("doc.ents"):
            columns += [ENT_IOB, ENT_TYPE]
        return columns

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]), doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        return annotate_in_groups(self, stream, batch_size)

    def predict(self, docs: Sequence[Doc]) -> Opinions:
        self._parser()
        doubtful = [doubtful_sentences(doc, self.threshold) for doc in docs]

        def copies() -> list[Doc]:
            return [c for pair in zip(docs, doubtful, strict=True) for c in _bare_copies(*pair)]

        fast, accurate = iter(self._first_opinions(copies())), self.accurate.pipe(copies())
        return [[(sentence, next(fast), next(accurate)) for sentence in own] for own in doubtful]

    def _first_opinions(self, docs: list[Doc]) -> list[Doc]:
        """Annotate the Docs with the fast model alone, without the user's components."""
        for name in self._earlier if docs else ():
            pipe, assigns = self._nlp.get_pipe(name), self._nlp.get_pipe_meta(name).assigns
            if hasattr(pipe, "backbone") and {*assigns} & {*_WORD_COLUMNS, "doc.ents"}:
                pipe.set_annotations(docs, pipe.predict(docs))
        return docs

    def set_annotations(self, docs: Sequence[Doc], opinions: Opinions) -> None:
        columns = self._columns()
        for doc, own in zip(docs, opinions, strict=True):
            if not (own and (confidence := read_confidence(doc))):
                continue
            values = read_columns([doc], columns)
            for sentence, first, opinion in own:
                tokens = slice(sentence.start, sentence.end)
                old, new = values[:, tokens], read_columns([opinion], columns)
                fast = read_columns([first], columns)
                rewritable = _rewritable(columns, old, fast, new)
                np.copyto(old, new, where=rewritable)
                for _, place, _, mark in WordRows([opinion]).uncut():
                    take_words(sentence[place], mark, [*compress(columns, rewritable[:, place])])
                if ENT_TYPE in columns and rewritable[columns.index(ENT_TYPE)].all():
                    copy_entity_confidence(opinion, sentence)
                for array, part in zip(confidence, read_confidence(opinion) or (), strict=True):
                    array[tokens] = part
            write_columns([doc], columns, values)
            store_confidence(doc, confidence)
