"""Owning a model: its description, its torch network and its files."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from spacy.vocab import Vocab
from thinc.api import Model

from ...catalogue.models import installed_folder
from ...errors import DistparseError
from ...model.bases import share_in_memory, with_base
from ...model.saved import FILES, SavedModel, model_format
from ...store import write_files
from ..training.torch_model import NetworkShim

_FILES = (*FILES, "tok2vec.msgpack")


class ModelHolder:
    """For a `model` from `torch_model.wrap_network`. Saved weights decide its shape."""

    factory: ClassVar[str] = "component"  # Saved with the weights, so that no other takes them.
    name: str
    model: Model

    @cached_property
    def shim(self) -> NetworkShim:
        return self.model.shims[0]  # type: ignore[return-value]

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "model":
            vars(self).pop("shim", None)

    def load_default_weights(self) -> None:
        """A subclass with weights of its own to fall back on loads them here."""

    def check_weights(self) -> None:
        """Raise if the weights that were just loaded do not fit their description."""
        self.network  # noqa: B018

    def how_to_get_weights(self) -> str:
        return (
            "Train it with `python -m spacy train CONFIG --paths.train train.conllu`, or call "
            "nlp.initialize(get_examples) with annotated examples and then nlp.update."
        )

    @property
    def has_weights(self) -> bool:
        if self.shim.description is None:
            self.load_default_weights()
        return self.shim.description is not None

    @property
    def description(self) -> Any:
        if self.shim.description is None and not self.has_weights:
            raise DistparseError(
                f"The component {self.name!r} is not trained. {self.how_to_get_weights()}"
            )
        return self.shim.description

    @property
    def network(self) -> Any:
        """The weights as a torch module. Parsing on the int8 path never asks for it."""
        self.description  # noqa: B018 (raises if there is none)
        return self.shim.network

    def ids_in(self, vocab: Vocab, add: Callable[[], list]) -> np.ndarray:
        """uint64: the IDs of its classes, which `add` puts into `vocab` once."""
        if vocab.in_memory_zone and not self.shim.has_derived(vocab):
            return np.array(add(), np.uint64)  # A name that the zone's text had first dies with it.
        return self.shim.derived(vocab, lambda: np.array(add(), np.uint64))

    def round_weights(self) -> None:
        """For a finished model: keep embedding tables in 8 bits, and other weights in 16."""
        if self.has_weights and (model := self.shim.saved):
            self.shim.saved = SavedModel(model.description, model.weights.rounded())

    def contents(self) -> list[bytes]:
        """The bytes of each of its files."""
        self.load_default_weights()
        return [*self.shim.files(self.factory), *(layer.to_bytes() for layer in self.model.layers)]

    def restore(self, contents: list[bytes], source: str) -> None:
        """Undo `contents`. Errors name `source`, and leave the weights as they were."""
        before = vars(self.shim).copy()
        self.shim.restore(contents[0], contents[1], source, self.factory)
        try:
            with model_format(self.factory).reading(source):
                for layer, data in zip(self.model.layers, contents[2:], strict=False):
                    layer.from_bytes(data)
                if self.shim.description is not None:
                    self.check_weights()
        except DistparseError:
            vars(self.shim).update(before)
            raise

    def write_folder(self, path: str | Path) -> None:
        write_files(path, dict(zip(_FILES, self.contents(), strict=False)))

    def read_folder(self, path: str | Path) -> None:
        names = _FILES[: 2 + len(self.model.layers)]
        contents = model_format(self.factory).read_files(path, *names)
        whole = with_base(contents[:2], Path(path), installed_folder)
        self.restore(whole + contents[2:], str(path))
        if whole != contents[:2] and not self.shim.is_in_torch and (model := self.shim.saved):
            share_in_memory(model.weights.stored)
