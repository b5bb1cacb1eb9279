"""Training a student on labelled text, and finishing it as a small pipeline."""

import gc
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_training
from spacy.util import load_config
from thinc.api import Config, require_gpu

from ...errors import DistparseError
from ...pipeline.components.torch_pipe import TorchPipe
from ...pipeline.training.mixed_corpus import find_shards
from ...treebank.conllu import read_conllu
from ..corpus.parse_job import load_pipeline
from ..project.configs import config_path

_FEWEST_EVALUATIONS = 4


def train_student(
    labelled: Path,
    teacher: str,
    output: Path,
    *,
    train: Path | None = None,
    dev: Path | None = None,
    passes: float = 10,
    config: Path | None = None,
    gpu_id: int = -1,
) -> None:
    """Train for about `passes` over the labelled text, and save the best model to `output`.

    The student splits words as the teacher does. With no treebank at all, the last shard is held
    out as dev data, so its scores are agreement with the teacher.
    """
    if gpu_id >= 0:
        require_gpu(gpu_id)
    source = load_pipeline(teacher)
    shards = find_shards(str(labelled))
    overrides = {"nlp.lang": source.lang, "paths.labelled": str(labelled)}
    if train is None and dev is None:
        if len(shards) < 2:
            raise DistparseError(
                f"{labelled} has one shard, and another is needed as dev data. "
                "Give --dev, or label more text or smaller shards (--shard-words)."
            )
        dev = shards.pop()
        overrides["corpora.train.max_shards"] = len(shards)
    settings = load_config(config or config_path("student"), overrides=overrides)
    settings["paths"] |= {"train": train and str(train), "dev": dev and str(dev)}
    settings["paths"]["transformer"] = _transformer_of(source.config.interpolate())
    settings["nlp"]["tokenizer"] = source.config.interpolate()["nlp"]["tokenizer"]
    settings["initialize"]["tokenizer"] = {}
    _set_budget(settings, shards, passes)
    nlp = init_nlp(settings, use_gpu=gpu_id)
    nlp.tokenizer.from_bytes(source.tokenizer.to_bytes())
    del source
    with TemporaryDirectory() as checkpoints, _rare_garbage_collection():
        run_training(nlp, Path(checkpoints), use_gpu=gpu_id, stdout=sys.stderr)
        finish(Path(checkpoints) / "model-best", output)


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """The stream makes objects so fast that Python would scan the buffered Docs all the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _transformer_of(config: Config) -> str | None:
    models = (block.get("model") or {} for block in config["components"].values())
    return next(filter(None, ((model.get("encoder") or {}).get("name") for model in models)), None)


def _set_budget(settings: Config, shards: list[Path], passes: float) -> None:
    """Set the steps so that the last one is evaluated."""
    first, last = (sum(map(len, read_conllu(shard))) for shard in (shards[0], shards[-1]))
    training = settings["training"]
    steps = passes * (first * (len(shards) - 1) + last) / training["batcher"]["size"]
    evaluations = max(math.ceil(steps / training["eval_frequency"]), _FEWEST_EVALUATIONS)
    training["eval_frequency"] = math.ceil(steps / evaluations)
    training["max_steps"] = training["eval_frequency"] * evaluations


def finish(checkpoint: Path, output: Path) -> None:
    """Save a pipeline at half its size, without the strings and paths of its training data."""
    nlp = spacy.load(checkpoint, exclude=["vocab"])
    for _, component in nlp.pipeline:
        if isinstance(component, TorchPipe):
            component.round_weights()
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.config["initialize"] |= {"tokenizer": {}, "components": {}, "after_init": None}
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
