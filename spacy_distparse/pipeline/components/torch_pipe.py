"""What the trainable components share: weights, updates and saving."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import srsly
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ...errors import DistparseError
from ...model.saved import FILES, SavedModel, model_format
from ...store import write_files
from ..training.optimizer import Progress, create_optimizer
from ..training.torch_model import NetworkShim, Task
from .doc_groups import annotate_in_groups

_FILES = (*FILES, "tok2vec.msgpack")


class TorchPipe(TrainablePipe):
    """A component over `torch_model.wrap_network`. The saved network decides its own shape."""

    factory: ClassVar[str] = "component"  # Saved with the weights, so that no other takes them.

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {}

    @property
    def shim(self) -> NetworkShim:
        return cast(NetworkShim, self.model.shims[0])

    def load_default_weights(self) -> None:
        """A subclass with weights of its own to fall back on loads them here."""

    def how_to_get_weights(self) -> str:
        return (
            "Train it with `python -m spacy train CONFIG --paths.train train.conllu`, or call "
            "nlp.initialize(get_examples) with annotated examples and then nlp.update."
        )

    @property
    def has_weights(self) -> bool:
        self.load_default_weights()
        return self.shim.description is not None

    @property
    def description(self) -> Any:
        # Read twenty times for each Doc, so the usual case takes the shortest way.
        if (description := self.model.shims[0].description) is not None:  # type: ignore[attr-defined]
            return description
        if not self.has_weights:
            raise DistparseError(
                f"The component {self.name!r} is not trained. {self.how_to_get_weights()}"
            )
        return self.shim.description

    @property
    def network(self) -> Any:
        """The weights as a torch module. Parsing on the int8 path never asks for it."""
        self.description  # noqa: B018 (raises if there is none)
        return self.shim.network

    def round_weights(self) -> None:
        """For a finished model: keep embedding tables in 8 bits, and other weights in 16."""
        if self.has_weights and (model := self.shim.saved):
            self.shim.saved = SavedModel(model.description, model.weights.rounded())
            self._weights_changed()

    def _weights_changed(self) -> None:
        """A subclass drops whatever it derived from them."""

    def _check_weights(self) -> None:
        """Raise if the weights that were just loaded do not fit their description."""
        self.network  # noqa: B018

    def create_optimizer(self) -> Optimizer:
        """spaCy's default keeps running averages, which torch weights cannot have."""
        return create_optimizer(learn_rate=0.001)

    def rehearse(
        self,
        examples: Iterable[Example],
        *,
        sgd: Any = None,
        losses: dict[str, float] | None = None,
        **_: Any,
    ) -> dict[str, float] | None:
        warnings.warn(
            f"{self.name!r} does not rehearse; of this package's components, fog_parser does. "
            "`distparse finetune` keeps a whole pipeline from forgetting.",
            stacklevel=2,
        )
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        self._weights_changed()

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        return annotate_in_groups(self, stream, batch_size)

    def track_progress(self, progress: Progress) -> None:
        self.shim.progress = progress

    def backpropagate(
        self,
        examples: list[Example],
        compute_loss: Callable[[Any], Any],
        *,
        drop: float,
        sgd: Optimizer | None,
        losses: dict[str, float] | None,
    ) -> dict[str, float]:
        """The body of `update`. `compute_loss` takes the Thinc layer's vectors, and sums."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        docs = [example.predicted for example in examples]
        if tokens := sum(map(len, docs)):
            self.network  # noqa: B018 (raises if there is none)
            set_dropout_rate(self.model, drop)
            loss, backprop = self.model.begin_update(Task(docs, compute_loss))
            backprop(1 / tokens)
            losses[self.name] += loss.item()
            if sgd:
                self.finish_update(sgd)
        return losses

    def _contents(self) -> list[bytes]:
        self.load_default_weights()
        return [*self.shim.files(self.factory), *(layer.to_bytes() for layer in self.model.layers)]

    def _restore(self, contents: list[bytes], source: str) -> None:
        before = vars(self.shim).copy()
        self.shim.restore(contents[0], contents[1], source, self.factory)
        self._weights_changed()
        try:
            with model_format(self.factory).reading(source):
                for layer, data in zip(self.model.layers, contents[2:], strict=False):
                    layer.from_bytes(data)
                if self.shim.description is not None:
                    self._check_weights()
        except DistparseError:
            vars(self.shim).update(before)  # A refused file leaves the weights as they were.
            self._weights_changed()
            raise

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._contents())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        source = f"The data given to {self.name!r}"
        try:
            header, weights, *layers = srsly.msgpack_loads(bytes_data)
        except (ValueError, TypeError) as error:
            raise DistparseError(f"{source} is truncated, or not a saved component.") from error
        self._restore([header, weights, *layers], source)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        write_files(path, dict(zip(_FILES, self._contents(), strict=False)))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        names = _FILES[: 2 + len(self.model.layers)]
        self._restore(model_format(self.factory).read_files(path, *names), str(path))
        return self
