"""`spacy train` on a treebank, from any folder."""

import sys
from pathlib import Path

from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_training
from spacy.util import get_lang_class, load_config, load_meta

from ...errors import DistparseError
from ..jobs.gpu import use_gpu
from ..project.configs import config_path
from .output import pipeline_output


def train_pipeline(
    train: Path,
    output: Path,
    *,
    lang: str,
    dev: Path | None = None,
    config: str = "ud",
    epochs: int = 0,
    gpu_id: int = -1,
) -> None:
    """Save the best checkpoint as the pipeline `output`. `config` is a file or a shipped name."""
    try:
        get_lang_class(lang)
    except ImportError:
        raise DistparseError(f"spaCy has no language {lang!r}. Use its code, or xx.") from None
    use_gpu(gpu_id)
    path = config if Path(config).is_file() else config_path(config)
    settings = load_config(path, overrides={"nlp.lang": lang})
    settings["paths"] |= {"train": str(train), "dev": dev and str(dev)}
    if epochs:
        settings["training"]["max_epochs"] = epochs
    with pipeline_output(output) as target:
        nlp = init_nlp(settings, use_gpu=gpu_id)
        run_training(nlp, target.parent, use_gpu=gpu_id, stdout=sys.stderr)
        best, last = (target.with_name(name) for name in ("model-best", "model-last"))
        scores = [load_meta(folder / "meta.json")["performance"] for folder in (best, last)]
        # If the final evaluation was the best, the steps after it are worth having too.
        (last if scores[0] == scores[1] else best).rename(target)
