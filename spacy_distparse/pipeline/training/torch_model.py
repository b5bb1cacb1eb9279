"""The Thinc adapter: a model, and optionally a Thinc layer that gives it vectors.

A loaded model is plain arrays. Torch is imported when its network is first asked for.
"""

import os
import sys
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, Optimizer, Shim, set_dropout_rate, torch2xp, xp2torch

from ...errors import DistparseError, needs_train
from ...model.saved import SavedModel, dump_model, load_model
from ...pickles import stable_name
from .anchor import Anchor
from .optimizer import Progress, current_rule

Derived = TypeVar("Derived")


@cache
def _torch() -> Any:
    needs_train("Training, and any model outside the int8 path,")
    import torch

    # A forked child, as in `nlp.pipe(n_process=2)`, would wait for ever on its parent's threads.
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
    return torch


@stable_name
class NetworkShim(Shim):
    """Holds a model, either as data or as the torch network that `build` makes of its description.

    Thinc's own PyTorchShim saves pickles, and steps torch's weights several times slower.
    """

    anchor: Anchor | None = None  # while it is fine-tuned

    def __init__(self, build: Callable[[Any], Any]) -> None:
        super().__init__(None)
        self.build = build
        self.device = "cpu"
        self.progress: Progress | None = None
        self.description: Any = None  # None until there are weights
        self._saved: SavedModel | None = None
        self._updater: Any = None
        self._derived: dict[Hashable, Any] = {}

    def derived(self, key: Hashable, build: Callable[[], Derived]) -> Derived:
        """What `build` works out from the weights, kept until they change."""
        if (value := self._derived.get(key)) is None:
            value = build()
            value = self._derived.setdefault(key, value)  # Another thread may have been first.
        return value

    def has_derived(self, key: Hashable) -> bool:
        return key in self._derived

    def weights_changed(self) -> None:
        held = self._saved if self._model is None else self._model
        self.description, self._derived = None if held is None else held.description, {}

    @property
    def is_in_torch(self) -> bool:
        return self._model is not None

    @property
    def saved(self) -> SavedModel | None:
        """The model as it is now."""
        return self._saved if self._model is None else SavedModel.of(self._model)

    @saved.setter
    def saved(self, model: SavedModel | None) -> None:
        self._saved, self._model, self._updater, self.anchor = model, None, None, None
        self.weights_changed()

    @property
    def network(self) -> Any:
        """The torch network, which holds the weights from then on. None until there are any."""
        if self._saved is not None:
            torch = _torch()
            # Loading must not disturb a seeded program's random numbers.
            with torch.random.fork_rng(devices=[]):
                network = self.build(self._saved.description)
            network.load_state_dict({n: torch.tensor(a) for n, a in self._saved.weights.items()})
            self.network = network
        return self._model

    @network.setter
    def network(self, network: Any) -> None:
        _torch()
        self._model, self._saved, self._updater = network.to(self.device).eval(), None, None
        self.weights_changed()

    @property
    def updater(self) -> Any:
        """What steps the network's weights. It holds the optimiser's state for them."""
        from ...networks.optimizer import Updater

        network = self.network
        self._updater = self._updater or Updater(network)
        return self._updater

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is not None:
            rule, scale = current_rule(optimizer, self.progress)
            self.updater.step(rule, scale)
            if self.anchor:
                self.anchor.step(self._model, rule, scale)
            self.weights_changed()

    def to_device(self, device_type: str, device_id: int) -> None:
        self.move("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def move(self, device: str) -> None:
        """Keep the weights on a torch device from now on."""
        if device == self.device:
            return
        try:
            _torch().empty(0, device=device)
        except (RuntimeError, AssertionError) as error:
            raise DistparseError(f"torch cannot use the device {device!r}: {error}") from error
        self.device = device
        self.weights_changed()
        if self._model is not None:
            self.network = self._model

    def files(self, kind: str = "network") -> tuple[bytes, bytes]:
        """The description as JSON, and the weights as safetensors."""
        return dump_model(self.saved, kind)

    def restore(self, header: bytes, weights: bytes, source: str, kind: str = "network") -> None:
        """Load what `files` gave. `source` names it in errors."""
        if (model := load_model(header, weights, kind, source)) is not None:
            self.saved = model

    def to_bytes(self) -> bytes:
        return b"\n".join(self.files())

    def from_bytes(self, data: bytes) -> "NetworkShim":
        header, _, weights = data.partition(b"\n")
        self.restore(header, weights, "The serialised model")
        return self

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: getattr(self, name) for name in ("build", "device", "progress")}
        return kept | {"stored": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        NetworkShim.__init__(self, state["build"])
        self.device, self.progress = state["device"], state["progress"]
        if "stored" in state:
            self.from_bytes(state["stored"])
        elif (held := state.get("_saved") or state["_model"]) is not None:  # as in version 0.1
            self.saved = SavedModel.of(held)


class Task(NamedTuple):
    """The model's input: Docs, and what to compute from their vectors [tokens, width], if any.

    The vectors are a torch tensor. In training `compute` returns the loss, or None.
    """

    docs: list[Doc]
    compute: Callable[[Any], Any]


def wrap_network(
    name: str, build: Callable[[Any], Any], tok2vec: Model | None = None, **attrs: Any
) -> Model:
    """A Thinc model over a `NetworkShim`. `build` must be something that pickles."""
    model: Model = Model(
        name,
        _forward,
        shims=[NetworkShim(build)],
        layers=[tok2vec] if tok2vec else [],
        refs={"tok2vec": tok2vec} if tok2vec else {},
        attrs=attrs,
    )
    if model.ops.device_type == "gpu":
        # Thinc's ops say 0 whichever GPU `--gpu-id` has made the current one.
        model.shims[0].to_device("gpu", _torch().cuda.current_device())
    return model


@stable_name
def _forward(model: Model, task: Task, is_train: bool) -> tuple[Any, Callable[[Any], list]]:
    shim = model.shims[0]
    assert isinstance(shim, NetworkShim)
    if not (is_train or model.layers or shim.is_in_torch):
        return task.compute(None), lambda _: []
    network, vectors = shim.network, None
    if model.layers:
        layer = model.layers[0]
        if not is_train and any(node.name == "tok2vec-listener" for node in layer.walk()):
            _require_tensors(task.docs)
        outputs, backprop_layer = layer(task.docs, is_train)
        vectors = xp2torch(model.ops.xp.concatenate(outputs), requires_grad=is_train)
    if network.training != is_train:
        network.train(is_train)
    with _torch().set_grad_enabled(is_train):
        result = task.compute(vectors)

    def backprop(scale: float) -> list:
        (result * scale).backward()
        if vectors is not None:
            assert vectors.grad is not None
            ends = np.cumsum([len(doc) for doc in task.docs])[:-1].tolist()
            backprop_layer(model.ops.xp.split(torch2xp(vectors.grad), ends))
        return []

    return result, backprop


def backpropagate(
    model: Model, examples: Sequence[Example], compute_loss: Callable[[Any], Any], drop: float
) -> float:
    """One forward and one backward pass. `compute_loss` is as for `Task`, and sums over words."""
    docs = [example.predicted for example in examples]
    if not (tokens := sum(map(len, docs))):
        return 0.0
    set_dropout_rate(model, drop)
    loss, backprop = model.begin_update(Task(docs, compute_loss))
    if loss is None:
        return 0.0
    backprop(1 / tokens)
    return loss.item()


def _require_tensors(docs: list[Doc]) -> None:
    # The listener itself would hand over zeros, and the parser would write nonsense.
    if any(len(doc) and not doc.tensor.size for doc in docs):
        raise DistparseError(
            "The parser listens to a tok2vec that did not run. Put that component before the "
            "parser and enable it; if it is frozen, list it in annotating_components."
        )
