"""The `mbr_ensemble` component: the consensus of several pipelines' parses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import spacy
import srsly
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import load_config_from_str, load_model_from_config, load_model_from_path
from spacy.vocab import Vocab

from ...errors import DistparseError
from ...model.inputs import Batch
from ...parsing.long_sentences import join_parts, sentence_parts
from ...parsing.sentences import sentences_at, split_sentences
from ...pickles import stable_name
from ...store import Format, write_files
from ...trees.decoders import CHU_LIU_EDMONDS, Decoder
from ...votes.consensus import Ballot, Tally
from ...votes.schemes import check_schemes
from ..base.doc_groups import annotate_in_groups
from ..doc_io.arrays.member_docs import TAG_COLUMNS, Template, commonest, read_ballot, share_tags
from ..doc_io.arrays.packing import PackedDocs, pack_docs
from ..doc_io.arrays.tree_writer import write_trees
from ..doc_io.arrays.word_places import DEP_LABEL
from ..doc_io.uncut.word_docs import word_doc
from ..training.attachment_scores import attachment_scores

FORMAT_VERSION = 1
_FORMAT = Format("mbr_ensemble", FORMAT_VERSION)
_HEADER = "ensemble.json"


class Opinions(NamedTuple):
    packed: PackedDocs
    starts: np.ndarray  # bool [words]: where a sentence starts
    parts: Batch  # what the members parsed: the sentences, and a long one in parts
    tally: Tally
    tags: np.ndarray  # uint64 [words, TAG_COLUMNS]: the commonest among the members


@stable_name
class MBREnsemble(Pipe):
    """Parses by its members' votes. See `make_mbr_ensemble`."""

    def __init__(
        self,
        vocab: Vocab,
        name: str = "mbr_ensemble",
        *,
        members: Sequence[str] = (),
        decoder: Decoder | None = None,
        probabilities: bool = False,
        max_sentence_length: int = 2000,
        scorer: Callable | None = None,
    ) -> None:
        self.vocab = vocab
        self.name = name
        self.decoder = decoder or CHU_LIU_EDMONDS
        self.probabilities = probabilities
        self.max_sentence_length = max_sentence_length
        self.scorer = scorer or attachment_scores
        self._members: list[Language] = []
        # Loaded on first use, since a saved ensemble holds its own copies and must not need these.
        self._sources = list(members)

    @property
    def members(self) -> tuple[Language, ...]:
        while self._sources:
            self._admit(self._sources[0])
            del self._sources[0]
        return tuple(self._members)

    @property
    def labels(self) -> tuple[str, ...]:
        # spaCy asks for these before it restores a saved ensemble, so nothing may load here.
        return tuple(sorted({label for member in self._members for label in _labels(member)}))

    def add_member(self, member: Language | str | Path) -> None:
        """Add a pipeline that parses: loaded, in a folder, or installed."""
        self.members  # noqa: B018 (the configured ones come first)
        self._admit(member)

    def _admit(self, source: Language | str | Path) -> None:
        title = f"Member {len(self._members) + 1}"
        if isinstance(source, Language):
            member = source
        else:
            title += f" ({source})"
            try:
                member = spacy.load(source)
            except OSError as error:
                raise DistparseError(f"{title} is not a spaCy pipeline: {error}") from error
        if any(component is self for _, component in member.pipeline):
            raise DistparseError("An ensemble cannot have its own pipeline as a member.")
        if not any("token.dep" in member.get_pipe_meta(name).assigns for name in member.pipe_names):
            raise DistparseError(
                f"{title} does not parse: none of its components {member.pipe_names} declares "
                'that it assigns "token.dep".'
            )
        known = {f"Member {i}": _labels(other) for i, other in enumerate(self._members, start=1)}
        check_schemes(known | {title: _labels(member)})
        self._members.append(member)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]), doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        return annotate_in_groups(self, stream, batch_size)

    def predict(self, docs: Sequence[Doc]) -> Opinions:
        """Collect the votes without changing the Docs."""
        if not self.members:
            raise DistparseError(
                f"{self.name!r} has no members. Train some parsers (`distparse paper ensemble`), "
                'and list them in its "members" setting or pass each to its add_member method.'
            )
        packed, word_docs = pack_docs(docs), list(map(word_doc, docs))
        whole = self._vote_on_boundaries(packed, word_docs)
        starts = sentence_parts(whole, np.zeros(len(whole)), self.max_sentence_length)
        sentences = sentences_at(starts)
        if not len(starts):
            nothing = Tally.count([Ballot.from_trees([], [])], [])
            no_tags = np.zeros((0, len(TAG_COLUMNS)), np.uint64)
            return Opinions(packed, whole, sentences, nothing, no_tags)
        bounds = packed.word_offsets
        templates = [
            Template(doc, packed.rows[first:end] - offset, np.where(starts[first:end], 1, -1))
            for doc, offset, first, end in zip(
                word_docs, packed.row_offsets, bounds, bounds[1:], strict=False
            )
            if end > first
        ]
        ballots, tags = [], []
        for parsed in self._consult(templates):
            ballots.append(read_ballot(parsed, sentences, probabilities=self.probabilities))
            tags.append(np.concatenate([doc.to_array(TAG_COLUMNS) for doc in parsed]))
            share_tags(tags[-1], parsed[0].vocab, docs[0].vocab)
        tally = Tally.count(ballots, sentences.lengths)
        return Opinions(packed, whole, sentences, tally, commonest(np.stack(tags)))

    def _vote_on_boundaries(self, packed: PackedDocs, word_docs: list[Doc]) -> np.ndarray:
        """bool [words]: the preset starts, and open gaps that most members split at."""
        shares = np.zeros(len(packed.preset))
        if (packed.preset == 0).any():
            templates = [
                Template(doc, np.arange(len(doc)), packed.marks[first : first + len(doc)])
                for doc, first in zip(word_docs, packed.row_offsets, strict=False)
                if len(doc)
            ]
            for parsed in self._consult(templates):
                marks = np.concatenate([doc.to_array(SENT_START) for doc in parsed]) == 1
                shares += np.diff(marks.cumsum()[packed.rows], prepend=0) > 0
        return split_sentences(shares - len(self.members) / 2, packed.preset, packed.words)

    def _consult(self, templates: list[Template]) -> Iterator[list[Doc]]:
        """Each member's annotation of fresh Docs: a parse leaves its boundaries behind."""
        for number, member in enumerate(self.members, start=1):
            parsed = list(member.pipe(template.make_doc(member.vocab) for template in templates))
            if list(map(len, parsed)) != list(map(len, templates)):
                raise DistparseError(
                    f"Member {number} merges or splits tokens, so its arcs cannot be compared. "
                    "Disable the component that does."
                )
            yield parsed

    def set_annotations(self, docs: Sequence[Doc], opinions: Opinions) -> None:
        packed, starts, parts, tally, tags = opinions
        strings, trees = docs[0].vocab.strings, tally.decode(self.decoder)
        before, places = np.repeat(parts.starts - 1, parts.lengths), np.arange(len(starts))
        heads = np.where(trees.heads, before + trees.heads, places)
        names = [n if head else "ROOT" for head, n in zip(trees.heads, trees.labels, strict=True)]
        ids = {name: strings.add(name, allow_transient=False) for name in set(names)}
        labels = np.array([ids[name] for name in names], dtype=np.uint64)
        candidates, shares = tally.candidates()
        candidates = np.where(candidates, before[:, None] + candidates, places[:, None])
        head, arc, shares = (
            a.astype(np.float32) for a in (trees.head_shares, trees.arc_shares, shares)
        )
        joined = join_parts(heads, starts)
        labels[joined], head[joined], arc[joined], shares[joined] = DEP_LABEL, 0, 0, 0
        write_trees(packed, heads, labels, confidence=(head, arc, candidates, shares))

        rows = packed.layout
        voted = np.zeros((len(TAG_COLUMNS), len(rows)), dtype=np.uint64)
        voted[:, packed.rows] = tags.T
        given = rows.read(TAG_COLUMNS)
        rows.write(TAG_COLUMNS, np.where(given, given, voted))

    def _shared(self) -> list[bool]:
        """A member that shares this pipeline's vocabulary and vectors is saved without them."""
        return [member.vocab is self.vocab for member in self.members]

    def _header(self) -> bytes:
        return _FORMAT.dump({"shares_vocab": self._shared()})[0]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        folder, shared = Path(path), self._shared()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _HEADER).unlink(missing_ok=True)  # Half old and half new must not load.
        for number, member in enumerate(self.members):
            member.to_disk(folder / f"member-{number}", exclude=["vocab"] if shared[number] else [])
        write_files(folder, {_HEADER: self._header()})

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path)
        (header,) = _FORMAT.read_files(folder, _HEADER)
        try:
            members = [
                load_model_from_path(folder / f"member-{number}", **self._options(shared))
                for number, shared in enumerate(_read_header(header, str(folder)))
            ]
        except OSError as error:
            raise DistparseError(f"{folder} is not a whole saved ensemble: {error}") from error
        self._members, self._sources = members, []
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        members = [
            (m.config.to_str(), m.to_bytes(exclude=["vocab"] if m.vocab is self.vocab else []))
            for m in self.members
        ]
        return srsly.msgpack_dumps([self._header(), members])

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        source = f"The data given to {self.name!r}"
        with _FORMAT.reading(source):
            header, saved = srsly.msgpack_loads(bytes_data)
            parts = [
                (self._options(shared), load_config_from_str(config), data)
                for shared, (config, data) in zip(_read_header(header, source), saved, strict=True)
            ]
        self._members = [
            load_model_from_config(config, **options).from_bytes(data, exclude=options["exclude"])
            for options, config, data in parts
        ]
        self._sources = []
        return self

    def _options(self, shared: bool) -> dict[str, Any]:
        return {"vocab": self.vocab if shared else True, "exclude": ["vocab"] if shared else []}

    def __reduce__(self) -> tuple:
        self.members  # noqa: B018 (another process may not find the sources)
        return type(self), (self.vocab, self.name), self.__dict__

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)


def _read_header(header: bytes, source: str) -> list[bool]:
    """Whether each member shares the pipeline's vocabulary."""
    with _FORMAT.reading(source):
        return list(_FORMAT.load(header, None, source).fields["shares_vocab"])


def _labels(member: Language) -> set[str]:
    parsers = [
        name for name in member.pipe_names if "token.dep" in member.get_pipe_meta(name).assigns
    ]
    return {label for name in parsers for label in getattr(member.get_pipe(name), "labels", ())}
