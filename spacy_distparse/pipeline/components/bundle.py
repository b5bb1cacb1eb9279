"""Finding a pipeline by name or folder: a ready model, a saved one or an installed one."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import get_package_path, is_package, load_config

from ...errors import DistparseError

BUNDLED = Path(__file__).parents[2] / "bundled"
READY_MODELS = {"en_ud": BUNDLED, "en_core": BUNDLED.with_name("bundled_core")}


def ready_model(name: str) -> Path:
    if name not in READY_MODELS:
        raise DistparseError(f"There is no ready model {name!r}. Choose from {[*READY_MODELS]}.")
    return READY_MODELS[name]


def load_ready(name: str, **options: Any) -> Language:
    """As `spacy.load`, but `enable` may also name a component that is off by default."""
    if options.get("enable"):
        options["config"] = {"nlp.disabled": [], **options.get("config", {})}
    return spacy.load(ready_model(name), **options)


def locate(source: str | Path) -> Path:
    """The folder of a saved pipeline, a ready model such as "en_ud", or an installed pipeline."""
    if Path(source, "config.cfg").is_file():
        return Path(source)
    if source in READY_MODELS:
        return READY_MODELS[str(source)]
    if str(source).isidentifier() and is_package(str(source)):
        for config in get_package_path(str(source)).glob("*/config.cfg"):
            return config.parent
        raise DistparseError(f"The package {source} cannot be loaded as a spaCy pipeline.")
    best = Path(source, "model-best")
    hint = f"Did you mean {best}?" if best.is_dir() else f"Ready: {', '.join(READY_MODELS)}."
    raise DistparseError(
        f"{source} is neither the folder of a spaCy pipeline nor an installed one. {hint}"
    )


def load_pipeline(source: str | Path, **options: Any) -> Language:
    """The pipeline that `locate` finds. `options` go to `spacy.load`."""
    folder = locate(source)
    is_installed = folder != Path(source) and source not in READY_MODELS
    # A package may bring code of its own, so it is loaded by name.
    return spacy.load(str(source) if is_installed else folder, **options)


def saved_pipeline(source: str) -> Path:
    """The folder that `start_from` names: "bundled", or whatever `locate` finds."""
    try:
        return BUNDLED if source == "bundled" else locate(source)
    except DistparseError:
        raise DistparseError(
            f'start_from = {source!r} is not "bundled" or a saved pipeline: it has no config.cfg. '
            "After `spacy train`, name the model-best folder."
        ) from None


def saved_language(source: str) -> str:
    """The language of that pipeline."""
    return load_config(saved_pipeline(source) / "config.cfg")["nlp"]["lang"]


def saved_component(source: str, factory: str) -> Path | None:
    """The folder of the first `factory` in that pipeline."""
    folder = saved_pipeline(source)
    components = load_config(folder / "config.cfg")["components"]
    names = [name for name, block in components.items() if block.get("factory") == factory]
    return folder / names[0] if names else None
