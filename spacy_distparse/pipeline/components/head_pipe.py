"""What ties a per-word head to its encoder, in a pipeline and in a saved one."""

import shutil
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...errors import DistparseError
from ...model.saved import FILES
from ...store import write_files
from ..training.deferred import Deferred
from ..training.torch_model import wrap_network
from .encoder_files import OWN_COPY, find_encoder, is_saved_already
from .fog_parser import FogParser
from .summaries import Encoding
from .torch_pipe import TorchPipe


def _stand_in(vocab: Vocab) -> FogParser:
    parser = FogParser(vocab)
    parser.stands_in = True
    return parser


class HeadPipe(TorchPipe):
    """A linear layer over the word summaries of a `fog_parser`'s model.

    It may stand before or after that parser, and works when the parser is disabled, removed or
    excluded. Its description holds the summaries' `width`, its `classes`, and the identity of the
    `parser` that it was trained with.
    """

    follows_parser = True  # False if it may bring an encoder other than its pipeline's parser's
    _own: FogParser | None = None  # that encoder
    _peers: Sequence["HeadPipe"] = ()  # the heads before it, with which it shares one

    def __init__(self, vocab: Vocab, parser: FogParser, name: str) -> None:
        build = Deferred("networks.classifier:WordClassifier")
        super().__init__(vocab, wrap_network("word_classifier", build), name)
        self.parser = parser

    @classmethod
    def in_pipeline(cls, nlp: Language, name: str, parser: str | None, **options: Any) -> Self:
        """For a factory: a head on the `fog_parser` named `parser`, or on the only one."""
        parsers = {key: pipe for key, pipe in nlp.components if isinstance(pipe, FogParser)}
        peers = [pipe for _, pipe in nlp.components if isinstance(pipe, HeadPipe)]
        if not parsers:
            upstream = peers[-1].parser if peers else _stand_in(nlp.vocab)
        elif parser in parsers:
            upstream = parsers[parser]
        elif len(parsers) == 1 or parser is None:  # A renamed parser leaves this setting behind.
            upstream = next(iter(parsers.values()))
        else:
            raise DistparseError(
                f"{name!r} reads the encoder of a fog_parser named {parser!r}, and the pipeline "
                f"has only {list(parsers)}. Give one of these as `parser`."
            )
        head = cls(nlp.vocab, upstream, name, **options)
        head.follows_parser, head._peers = parser is not None, peers
        return head

    @property
    def encoder(self) -> FogParser:
        """The parser whose model it reads: its pipeline's, unless it was saved with another."""
        if self._own is None or self._fits(self.parser):
            return self.parser
        return self._own

    def _fits(self, parser: FogParser) -> bool:
        theirs = parser.shim.description
        return theirs is not None and theirs.identity == self.description["parser"]

    def _checked_encoder(self) -> FogParser:
        encoder = self.encoder
        encoder.description  # noqa: B018 (raises if there is none)
        if not self._fits(encoder):
            raise DistparseError(
                f"{self.name!r} was trained with another fog_parser than {encoder.name!r}, and "
                "cannot read this one's encoder. Take both from one pipeline, train it again, or "
                "set its `parser` to null, so that it loads the encoder that it was saved with."
            )
        return encoder

    @property
    def labels(self) -> tuple[str, ...]:
        if self.shim.description is None and self.parser.runs_bundle:
            return self.parser.ready_labels(self.factory)
        return self.class_labels() if self.has_weights else ()

    def class_labels(self) -> tuple[str, ...]:
        return tuple(self.classes)

    @property
    def classes(self) -> list[str]:
        return self.description["classes"]

    def load_default_weights(self) -> None:
        if self.shim.description is None and self.parser.runs_bundle:
            folder = self.parser.ready_folder(self.factory)
            if folder.is_dir():
                TorchPipe.from_disk(self, folder)

    def encode(self, docs: Sequence[Doc], orths: np.ndarray) -> Encoding | None:
        """The encoder's result for the Docs, whose tokens are `orths`. None if they are blank."""
        encoder = self._checked_encoder()
        last = encoder.summaries.encoding
        encoding = encoder.encode(docs, orths)
        is_sourced = self.follows_parser and docs[0].vocab is not self.vocab
        if is_sourced and encoding is not last and docs[0].has_annotation("DEP"):
            warnings.warn(
                f"{self.name!r} comes from another pipeline, and runs that one's encoder beside "
                "this one's parser. Source its fog_parser too, or train a new head here.",
                stacklevel=1,
            )
        return encoding

    def _contents(self) -> list[bytes]:
        """For `to_bytes`. A head that may outlive its parser takes the encoder along."""
        contents = super()._contents()
        if self.has_weights and (self.encoder.stands_in or not self.follows_parser):
            contents += self.encoder._contents()
        return contents

    def _restore(self, contents: list[bytes], source: str) -> None:
        super()._restore(contents[:2], source)
        if contents[2:]:
            self._bring_encoder(lambda encoder: encoder._restore(contents[2:], source))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        path = Path(path)
        write_files(path, dict(zip(FILES, super()._contents(), strict=True)))
        if (path / OWN_COPY).is_dir():
            shutil.rmtree(path / OWN_COPY)
        if self.has_weights and not is_saved_already(path, self.description["parser"]):
            self.encoder.load_default_weights()
            if self._fits(self.encoder):
                self.encoder.to_disk(path / OWN_COPY)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path, exclude=exclude)
        stands_in = self.parser.stands_in
        if self.shim.description is not None and (stands_in or not self.follows_parser):

            def load(encoder: FogParser) -> None:
                if folder := find_encoder(Path(path), identity, in_parsers=stands_in):
                    encoder.from_disk(folder)

            identity = self.description["parser"]
            self._bring_encoder(load)
        return self

    def _bring_encoder(self, load: Callable[[FogParser], None]) -> None:
        """Unless the pipeline already has its encoder, `load` that into a parser of its own."""
        known = [self.parser, *(peer._own for peer in self._peers if peer._own)]
        if (found := next(filter(self._fits, known), None)) is None:
            load(found := _stand_in(self.vocab))
        self._own = found if found is not self.parser and self._fits(found) else None
