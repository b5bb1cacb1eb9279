"""The arc_filter component: Bergsma and Cherry's (2010) cascade over tagged Docs."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ...errors import DistparseError
from ...filters.arcs import TaggedSentences, coverage, joined, reduction
from ...filters.cascade import Cascade, check_settings
from ...filters.storage import FILES, STORE, dump_cascade, load_cascade
from ...filters.tuning import FOLDS, train_cascade
from ...pickles import stable_name
from ...store import write_files
from ...trees.structure import nonprojective_arcs
from ..doc_io.arrays import filter_inputs
from ..doc_io.arrays.filter_inputs import TAG_ATTRS, TagSet
from ..doc_io.extensions.arc_mask import MAX_SPAN, register_cascade, store_filter_input
from ..training.corpus import Reader
from ..training.inventory import NONPROJECTIVE_SHARE


@stable_name
class ArcFilter(Pipe):
    """Makes `Span._.arc_mask` available, and tells a later `fog_parser` which arcs to score.

    It is fitted in one go, in `initialize`.
    """

    def __init__(
        self,
        name: str = "arc_filter",
        *,
        coverage: float = 0.995,
        stages: Sequence[str] = ("rules", "linear", "quadratic"),
        tag_attrs: Sequence[str] | None = None,
        projective: bool | None = None,
    ) -> None:
        check_settings(stages, coverage)
        if tag_attrs is not None and (not tag_attrs or not set(tag_attrs) <= set(TAG_ATTRS)):
            raise DistparseError(f'tag_attrs must list "POS", "TAG" or both, not {tag_attrs!r}.')
        self.name = name
        self.coverage, self.stages = coverage, list(stages)
        self.tag_attrs, self.projective = tag_attrs, projective
        self._trained: tuple[Cascade, TagSet, str] | None = None
        self._parts: Sequence[bytes] = ()

    def _require_trained(self) -> tuple[Cascade, TagSet, str]:
        if self._trained is None:
            raise DistparseError(
                f"'{self.name}' is not trained. Run `python -m spacy project run filter`, train "
                "configs/filter.cfg, or call initialize() with tagged and parsed examples."
            )
        return self._trained

    @property
    def cascade(self) -> Cascade:
        return self._require_trained()[0]

    def with_cascade(self, cascade: Cascade) -> "ArcFilter":
        """A filter that runs another cascade over the same tags, such as `cascade.up_to(...)`."""
        other = ArcFilter(self.name, coverage=self.coverage, stages=cascade.stages)
        other._load(*dump_cascade(cascade, self._require_trained()[1].attrs))
        return other

    def __call__(self, doc: Doc) -> Doc:
        _, tags, digest = self._require_trained()
        store_filter_input(doc, digest, *tags.read(doc, self.name))
        return doc

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        train: Reader | None = None,
        dev: Reader | None = None,
        tagged_by: Sequence[str] = (),
        folds: int = FOLDS,
    ) -> None:
        """Fit the cascade. Without parsed examples, a trained filter stays as it is.

        train: a corpus to read instead of `get_examples`, which `spacy train` may cut short.
        dev: the corpus to tune on. Without it, a fifth of the training sentences is set aside.
        tagged_by: trained components of `nlp` that tag the words. Otherwise the examples' tags
            are used, and they should be predicted ones.
        folds: where dev is too small to tune on alone, the training sentences join it by
            cross-validation in this many folds. 0 tunes on dev alone.
        """
        if nlp is None and (train or dev or tagged_by):
            raise DistparseError("initialize() needs `nlp` to use train, dev or tagged_by.")
        given = train(nlp) if train and nlp else get_examples() if get_examples else []
        examples = [example for example in given if example.reference.has_annotation("DEP")]
        if not examples:
            if self._trained is None:
                raise DistparseError(
                    f"'{self.name}' learns from examples with tags and trees, and got none. Pass "
                    "them to initialize(), or run `python -m spacy project run filter`."
                )
            return
        taggers = [nlp.get_pipe(name) for name in tagged_by] if nlp else []
        docs = _tagged_docs(examples, taggers)
        attrs = filter_inputs.available_attrs(docs)
        wanted = [attr for attr in TAG_ATTRS if attr in (self.tag_attrs or attrs)]
        if not wanted or not set(wanted) <= set(attrs):
            raise DistparseError(
                f"'{self.name}' learns from tags, and the training examples lack "
                f"{' and '.join(a for a in wanted or TAG_ATTRS if a not in attrs)}. Fill the UPOS "
                "or XPOS column, change tag_attrs, or name a trained tagger in `tagged_by`."
            )
        tags = TagSet.count(wanted, docs)
        training = self._sentences(tags, docs, examples)
        if dev and nlp:
            examples = [example for example in dev(nlp) if example.reference.has_annotation("DEP")]
            if not examples:
                raise DistparseError(f"The dev corpus of '{self.name}' has no trees to tune on.")
            tuning = self._sentences(tags, _tagged_docs(examples, taggers), examples)
        else:
            aside = np.arange(len(training.lengths)) % 5 == 4
            tuning = training.select(aside) if aside.any() else training
            training = training.select(~aside)
        cascade = train_cascade(
            training,
            tuning,
            tags.names,
            stages=self.stages,
            coverage=self.coverage,
            projective=_is_projective(training) if self.projective is None else self.projective,
            folds=folds,
        )
        self._load(*dump_cascade(cascade, tags.attrs))

    def _sentences(
        self, tags: TagSet, docs: Sequence[Doc], examples: Sequence[Example]
    ) -> TaggedSentences:
        sentences = joined(
            [
                filter_inputs.with_trees(
                    *tags.read(doc, self.name), *filter_inputs.gold_trees(example.reference)
                )
                for doc, example in zip(docs, examples, strict=True)
            ]
        )
        return _within_limit(sentences)

    def gold_sentences(self, examples: Iterable[Example]) -> TaggedSentences:
        """The predicted Docs' words and tags, in the references' sentences and with their trees."""
        tags = self._require_trained()[1]
        parts = [
            filter_inputs.with_trees(
                *tags.read(example.predicted, self.name), *filter_inputs.aligned_trees(example)
            )
            for example in examples
        ]
        return _within_limit(joined(parts))

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        if getattr(self, "scorer", None):
            return super().score(examples, **options)
        parsed = [example for example in examples if example.reference.has_annotation("DEP")]
        if not parsed:
            return {"arc_coverage": None, "arc_reduction": None}
        sentences = self.gold_sentences(parsed)
        arcs = self.cascade(sentences)
        return {
            "arc_coverage": coverage(arcs, sentences),
            "arc_reduction": reduction(arcs, sentences),
        }

    def rules_table(self) -> str:
        """The learned rules, one a line, each with the tags that it holds for."""
        if self.cascade.rules is None:
            raise DistparseError(f"'{self.name}' was trained without the stage \"rules\".")
        rows = self.cascade.rules.rows(self.cascade.tags)
        width = max(len(name) for name, _ in rows)
        return "\n".join(f"{name:{width}}  {' '.join(tags)}".rstrip() for name, tags in rows)

    def _load(self, *parts: bytes, source: str = "The pickled filter") -> None:
        """`parts` are kept as they came, because Docs name their filter by these bytes' digest."""
        if parts:
            cascade, attrs = load_cascade(parts[0], parts[1], source)
            digest = hashlib.blake2b(b"".join(parts), digest_size=12).hexdigest()
            with STORE.reading(source):
                if not 0 < len(attrs) <= 2 or not set(attrs) <= set(TAG_ATTRS):
                    raise ValueError(f"it reads the attributes {attrs}")
                tags = TagSet(attrs, cascade.tags)
            self._trained = register_cascade(digest, cascade, tags), tags, digest
        else:
            self._trained = None
        self._parts = parts

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(dict(zip(FILES, self._parts, strict=False)))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "ArcFilter":
        source = f"The data given to {self.name!r}"
        with STORE.reading(source):
            saved = srsly.msgpack_loads(data)
            self._load(*([] if saved == {} else [saved[name] for name in FILES]), source=source)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._require_trained()
        write_files(path, dict(zip(FILES, self._parts, strict=True)))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "ArcFilter":
        self._load(*STORE.read_files(path, *FILES), source=str(path))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Through `_load`, so that the new process registers the cascade.
        settings = {key: value for key, value in vars(self).items() if key[0] != "_"}
        return ArcFilter, (), (settings, self._parts)

    def __setstate__(self, state: tuple[dict[str, Any], Sequence[bytes]]) -> None:
        settings, parts = state
        self.__dict__.update(settings)
        self._load(*parts)


def _unpickle(settings: dict[str, Any], parts: Sequence[bytes]) -> ArcFilter:
    """Pickles of version 0.1 name this."""
    component = ArcFilter()
    component.__setstate__((settings, parts))
    return component


def _tagged_docs(examples: Sequence[Example], taggers: Sequence[Any]) -> list[Doc]:
    if not taggers:
        return [filter_inputs.tagged_doc(example) for example in examples]
    docs: Iterable[Doc] = (
        Doc(
            example.reference.vocab,
            words=[token.text for token in example.reference],
            spaces=[bool(token.whitespace_) for token in example.reference],
        )
        for example in examples
    )
    for tagger in taggers:
        docs = tagger.pipe(docs) if hasattr(tagger, "pipe") else map(tagger, docs)
    return list(docs)


def _within_limit(sentences: TaggedSentences) -> TaggedSentences:
    if (longest := sentences.lengths.max(initial=0)) > MAX_SPAN:
        raise DistparseError(
            f"An example has a sentence of {longest:,} words, and the arc filter takes up to "
            f"{MAX_SPAN:,}. Mark its sentence boundaries, or leave it out."
        )
    return sentences


def _is_projective(sentences: TaggedSentences) -> bool:
    trees = np.split(sentences.gold, sentences.offsets[1:-1])
    crossing = sum(int(nonprojective_arcs(heads).sum()) for heads in trees)
    return crossing <= NONPROJECTIVE_SHARE * len(sentences)
