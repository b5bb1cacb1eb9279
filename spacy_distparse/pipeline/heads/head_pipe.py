"""What ties a head to its backbone, in a pipeline and in a saved one."""

import shutil
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ...errors import DistparseError
from ..backbone.backbone import Backbone
from ..backbone.copies import OWN_COPY, find_backbone, is_saved_already
from ..backbone.encoding import Encoding
from ..backbone.ready import usual_weights
from ..base.torch_pipe import TorchPipe
from ..released_pickles import upgrade_head
from ..threads.hooks import allow_threads
from ..training.deferred import Deferred
from ..training.torch_model import wrap_network


class HeadPipe(TorchPipe):
    """A component that reads the backbone of its pipeline's `fog_parser`.

    It may stand before or after that parser, and works when the parser is disabled, removed or
    excluded. Under "parser", its description has the identity of the backbone that it fits.
    """

    follows_parser = True  # False if it may bring a backbone other than its pipeline's
    _own: Backbone | None = None  # that backbone
    _peers: Sequence["HeadPipe"] = ()  # the heads before it, which may have brought it already

    def __init__(self, vocab: Vocab, shared: Backbone, name: str) -> None:
        build = Deferred("networks.classifier:WordClassifier")
        super().__init__(vocab, wrap_network("word_classifier", build), name)
        self.shared = shared  # its pipeline's

    @classmethod
    def in_pipeline(
        cls,
        nlp: Language,
        name: str,
        parser: str | None,
        scorer: Callable | None = None,
        **options: Any,
    ) -> Self:
        """For a factory: a head on the `fog_parser` named `parser`, or on the only one."""
        peers = [pipe for _, pipe in nlp.components if isinstance(pipe, HeadPipe)]
        backbones = {
            key: pipe.backbone
            for key, pipe in nlp.components
            if isinstance(pipe, TorchPipe) and pipe.factory == Backbone.factory
        }
        if not backbones:
            shared = peers[-1].shared if peers else Backbone(nlp.vocab, ready=usual_weights(nlp))
        elif parser in backbones:
            shared = backbones[parser]
        elif len(backbones) == 1 or parser is None:  # A renamed parser leaves this setting behind.
            shared = next(iter(backbones.values()))
        else:
            raise DistparseError(
                f"{name!r} reads the encoder of a fog_parser named {parser!r}, and the pipeline "
                f"has only {list(backbones)}. Give one of these as `parser`."
            )
        head = cls(nlp.vocab, shared, name, **options)
        head.follows_parser, head._peers, head.scorer = parser is not None, peers, scorer
        allow_threads(nlp)
        return head

    @property
    def backbone(self) -> Backbone:
        """The one that it reads: its pipeline's, unless it was saved with another."""
        return self.shared if self._own is None or self.fits(self.shared) else self._own

    @property
    def has_own_encoder(self) -> bool:
        """Whether it has trained a copy of the backbone, which nothing else reads."""
        description = self.shim.description
        return description is not None and description.get("own_encoder") == description["parser"]

    def fits(self, backbone: Backbone) -> bool:
        theirs = backbone.shim.description
        return theirs is not None and theirs.identity == self.description["parser"]

    def checked_backbone(self) -> Backbone:
        if self.fits(self.shared):
            return self.shared
        backbone = self.backbone
        backbone.description  # noqa: B018 (raises if there is none)
        if not self.fits(backbone):
            raise DistparseError(
                f"{self.name!r} was trained with another fog_parser than {backbone.name!r}, and "
                "cannot read this one's encoder. Take both from one pipeline, train it again, or "
                "set its `parser` to null, so that it loads the encoder that it was saved with."
            )
        return backbone

    def encode(self, docs: Sequence[Doc], orths: np.ndarray) -> Encoding | None:
        """The backbone's result for the Docs, whose tokens are `orths`. None if they are blank."""
        backbone = self.checked_backbone()
        if docs[0].vocab is self.vocab or not self.follows_parser:
            return backbone.encode(docs, orths)
        last = backbone.last.encoding
        encoding = backbone.encode(docs, orths)
        if encoding is not last and docs[0].has_annotation("DEP"):
            warnings.warn(
                f"{self.name!r} comes from another pipeline, and runs that one's encoder beside "
                "this one's parser. Source its fog_parser too, or train a new head here.",
                stacklevel=1,
            )
        return encoding

    def with_model(self, model: Model) -> TorchPipe:
        twin = super().with_model(model)
        twin.shared, twin._own = self.backbone.snapshot(), None
        return twin

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """A head that may outlive its parser takes the backbone along."""
        contents = self.contents()
        if self.has_weights and not (self.backbone.has_parser and self.follows_parser):
            contents += self.backbone.contents()
        return srsly.msgpack_dumps(contents)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        contents, source = self.unpack(bytes_data)
        self.restore(contents[:2], source)
        if contents[2:]:
            self._bring_backbone(lambda backbone: backbone.restore(contents[2:], source))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        path = Path(path)
        self.write_folder(path)
        if (path / OWN_COPY).is_dir():
            shutil.rmtree(path / OWN_COPY)
        if self.has_weights and not is_saved_already(path, self.description["parser"]):
            self.backbone.load_default_weights()
            if self.fits(self.backbone):
                self.backbone.write_folder(path / OWN_COPY)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.read_folder(path)
        is_alone = not self.shared.has_parser

        def load(backbone: Backbone) -> None:
            identity = self.description["parser"]
            if folder := find_backbone(Path(path), identity, in_parsers=is_alone):
                backbone.read_folder(folder)

        may_differ = is_alone or not self.follows_parser or self.has_own_encoder
        if self.shim.description is not None and may_differ:
            self._bring_backbone(load)
        return self

    def _bring_backbone(self, load: Callable[[Backbone], None]) -> None:
        """Unless the pipeline already has the backbone that it fits, `load` one of its own."""
        known = [self.shared, *(peer._own for peer in self._peers if peer._own)]
        if (found := next(filter(self.fits, known), None)) is None:
            load(found := Backbone(self.vocab))
        self._own = found if found is not self.shared and self.fits(found) else None

    def __setstate__(self, state: tuple) -> None:
        super().__setstate__(state)
        upgrade_head(self.__dict__)
