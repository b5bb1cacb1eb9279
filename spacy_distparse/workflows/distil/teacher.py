"""Training a transformer teacher on a treebank."""

import sys
from pathlib import Path

import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_training
from spacy.util import load_config

from ..jobs.gpu import use_gpu
from ..project.configs import config_path
from .boundary_training import add_boundary_teacher, read_paragraphs

MULTILINGUAL = "FacebookAI/xlm-roberta-base"
# The config's rate suits its own small encoder, and would wreck a base-sized one.
_BASE_RATE = 0.00008


def train_teacher(
    train: Path,
    dev: Path,
    output: Path,
    *,
    lang: str,
    text: Path | None = None,
    transformer: str = "",
    layers: int = 0,
    epochs: int = 0,
    gpu_id: int = -1,
) -> None:
    """Run `spacy train configs/teacher.cfg`, by default with an encoder that knows `lang`.

    Then `model-last` gets a `boundary_teacher`, which also learns from the plain `text`.
    """
    paragraphs = read_paragraphs(text) if text else None
    use_gpu(gpu_id)
    config = load_config(config_path("teacher"), overrides={"nlp.lang": lang})
    small = config["paths"]["transformer"]
    transformer = transformer or (small if lang == "en" else MULTILINGUAL)
    config["paths"] |= {"train": str(train), "dev": str(dev), "transformer": transformer}
    config["paths"]["text"] = text and str(text)
    config["components"]["fog_parser"]["model"]["encoder"]["layers"] = layers
    if transformer != small:
        config["training"]["optimizer"]["pretrained_rate"] = _BASE_RATE
    config["training"]["max_epochs"] = epochs or config["training"]["max_epochs"]
    nlp = init_nlp(config, use_gpu=gpu_id)
    output.mkdir(parents=True, exist_ok=True)
    run_training(nlp, output, use_gpu=gpu_id, stdout=sys.stderr)
    nlp = spacy.load(output / "model-last")
    device = f"cuda:{gpu_id}" if gpu_id >= 0 else "cpu"
    add_boundary_teacher(
        nlp, train, dev, paragraphs, transformer=transformer, layers=layers, device=device
    )
    nlp.to_disk(output / "model-last")
