"""The Thinc adapter: a torch network, and optionally a Thinc layer that gives it vectors."""

import json
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.torch
import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, Shim, torch2xp, xp2torch

from ...errors import DistparseError
from ...networks.optimizer import Updater
from .optimizer import Progress, current_rule

FORMAT_VERSION = 1

# A forked child, as in `nlp.pipe(n_process=2)`, would wait for ever on its parent's torch threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class NetworkShim(Shim):
    """Holds a network that `build` makes from its JSON `description`, once there is one.

    Thinc's own PyTorchShim saves pickles, and steps torch's weights several times slower.
    """

    def __init__(self, build: Callable[[dict[str, Any]], Any]) -> None:
        super().__init__(None)
        self.build = build
        self.device = "cpu"
        self.progress: Progress | None = None
        self._updater: Updater | None = None

    @property
    def network(self) -> Any:
        return self._model

    @network.setter
    def network(self, network: Any) -> None:
        self._model = network.to(self.device).eval()
        self._updater = None

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is not None:
            rule, scale = current_rule(optimizer, self.progress)
            self._updater = self._updater or Updater(self._model, rule)
            self._updater.step(rule, scale)

    def to_device(self, device_type: str, device_id: int) -> None:
        self.move("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def move(self, device: str) -> None:
        """Keep the weights on a torch device from now on."""
        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError) as error:
            raise DistparseError(f"torch cannot use the device {device!r}: {error}") from error
        self.device = device
        if self._model is not None:
            self.network = self._model

    def files(self) -> tuple[bytes, bytes]:
        """The description as JSON, and the weights as safetensors."""
        description = None if self._model is None else self._model.description
        weights = {} if self._model is None else self._model.state_dict()
        header = {"format_version": FORMAT_VERSION, "network": description}
        tensors = {name: _compact(weight.cpu()) for name, weight in weights.items()}
        return json.dumps(header, separators=(",", ":")).encode(), safetensors.torch.save(tensors)

    def restore(self, header: bytes, weights: bytes, source: str) -> None:
        """Load what `files` gave. `source` names it in errors."""
        try:
            fields = json.loads(header)
            version = fields["format_version"]
            if version > FORMAT_VERSION:
                raise DistparseError(
                    f"{source} has model format {version}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade spacy-distparse."
                )
            if fields["network"] is not None:
                # Loading must not disturb a seeded program's random numbers.
                with torch.random.fork_rng(devices=[]):
                    network = self.build(fields["network"])
                network.load_state_dict(safetensors.torch.load(weights))
                self.network = network
        except DistparseError:
            raise
        except (
            ValueError,
            KeyError,
            TypeError,
            RuntimeError,
            safetensors.SafetensorError,
        ) as error:
            raise DistparseError(
                f"{source} is truncated, damaged or not a model of this component ({error!r}). "
                "Copy or train it again."
            ) from error

    def to_bytes(self) -> bytes:
        return b"\n".join(self.files())

    def from_bytes(self, data: bytes) -> "NetworkShim":
        header, _, weights = data.partition(b"\n")
        self.restore(header, weights, "The serialised model")
        return self

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_updater": None}


def _compact(weight: torch.Tensor) -> torch.Tensor:
    """Weights that were rounded to half precision are stored so. Saving never rounds."""
    if weight.dtype == torch.float32 and torch.equal(weight.half().float(), weight):
        return weight.half().contiguous()
    return weight.clone().contiguous()


class Task(NamedTuple):
    """The model's input: Docs, and what to compute from their vectors [tokens, width], if any.

    In training `compute` returns the loss.
    """

    docs: list[Doc]
    compute: Callable[[torch.Tensor | None], Any]


def wrap_network(
    name: str, build: Callable[[dict[str, Any]], Any], tok2vec: Model | None = None, **attrs: Any
) -> Model:
    """A Thinc model over a `NetworkShim`. `build` must be a top-level function or class."""
    model: Model = Model(
        name,
        _forward,
        shims=[NetworkShim(build)],
        layers=[tok2vec] if tok2vec else [],
        refs={"tok2vec": tok2vec} if tok2vec else {},
        attrs=attrs,
    )
    if model.ops.device_type == "gpu":
        model.shims[0].to_device("gpu", model.ops.device_id)
    return model


def _forward(model: Model, task: Task, is_train: bool) -> tuple[Any, Callable[[Any], list]]:
    vectors = None
    if model.layers:
        layer = model.layers[0]
        if not is_train and any(node.name == "tok2vec-listener" for node in layer.walk()):
            _require_tensors(task.docs)
        outputs, backprop_layer = layer(task.docs, is_train)
        vectors = xp2torch(model.ops.xp.concatenate(outputs), requires_grad=is_train)
    shim = model.shims[0]
    assert isinstance(shim, NetworkShim)
    if shim.network.training != is_train:
        shim.network.train(is_train)
    with torch.set_grad_enabled(is_train):
        result = task.compute(vectors)

    def backprop(scale: float) -> list:
        (result * scale).backward()
        if vectors is not None:
            assert vectors.grad is not None
            ends = np.cumsum([len(doc) for doc in task.docs])[:-1].tolist()
            backprop_layer(model.ops.xp.split(torch2xp(vectors.grad), ends))
        return []

    return result, backprop


def _require_tensors(docs: list[Doc]) -> None:
    # The listener itself would hand over zeros, and the parser would write nonsense.
    if any(len(doc) and not doc.tensor.size for doc in docs):
        raise DistparseError(
            "The parser listens to a tok2vec that did not run. Put that component before the "
            "parser and enable it; if it is frozen, list it in annotating_components."
        )
