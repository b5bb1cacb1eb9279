"""Where a pipeline trains: its device, and on a CPU its threads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from spacy.language import Language
from thinc.api import Model, require_gpu
from threadpoolctl import threadpool_limits

from ...errors import DistparseError
from ...pipeline.heads.weightless import WeightlessHead
from ...pipeline.training.torch_model import NetworkShim
from ..corpus.parse_job import check_device

_PRODUCTS_A_THREAD = 10**9  # in one step


def choose_device(device: str, gpu_id: int) -> str:
    """The torch device of `--device`, or of spaCy's `--gpu-id`, which moves Thinc's layers too."""
    if gpu_id < 0:
        check_device(device)
        return device
    if device != "cpu":
        raise DistparseError("Give either --device or --gpu-id.")
    try:
        require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise DistparseError(
            f"--gpu-id {gpu_id}: {error}. spaCy reaches a GPU through CuPy, as in "
            f"`pip install cupy-cuda12x`. --device cuda:{gpu_id} needs only PyTorch."
        ) from error
    return f"cuda:{gpu_id}"


def layers(nlp: Language) -> list[Model]:
    """Every Thinc layer of the pipeline, once, in an order that its config decides."""
    weighted = (pipe for _, pipe in nlp.pipeline if not isinstance(pipe, WeightlessHead))
    models = (getattr(component, "model", None) for component in weighted)
    found = (layer for model in models if isinstance(model, Model) for layer in model.walk())
    return list({layer.id: layer for layer in found}.values())


def network_shims(nlp: Language) -> list[NetworkShim]:
    """What holds each of this package's networks in the pipeline."""
    shims = (shim for layer in layers(nlp) for shim in layer.shims)
    return [shim for shim in shims if isinstance(shim, NetworkShim) and _has_network(shim)]


def _has_network(shim: NetworkShim) -> bool:
    """A lemmatizer without a layer has a description, and no weights."""
    return shim.is_in_torch or bool(shim.saved and shim.saved.weights)


def move_to(nlp: Language, device: str) -> None:
    for _, component in nlp.pipeline:
        if hasattr(component, "device"):
            component.device = device
    for shim in network_shims(nlp):
        shim.move(device)


def useful_threads(nlp: Language, batch_words: int) -> int:
    """As many threads as a step keeps busy, unless OMP_NUM_THREADS gives the number.

    Threads wait for each other after every product. A BiLSTM's products are so small that on a
    busy machine the waiting costs ten times the work.
    """
    if "OMP_NUM_THREADS" in os.environ:
        return torch.get_num_threads()
    weights = sum(
        weight.numel()
        for shim in network_shims(nlp)
        for name, weight in shim.network.named_parameters()
        if "embedding" not in name
    )
    return min(max(weights * batch_words // _PRODUCTS_A_THREAD, 1), torch.get_num_threads())


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Hold torch to `count` threads, and NumPy to one."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(before)
