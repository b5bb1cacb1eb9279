"""Finding a pipeline by name or folder: a ready model, a saved one or an installed one."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import get_package_path, is_package, load_config

from ...errors import DistparseError
from .ready_names import BUNDLED as BUNDLED
from .ready_names import PACKAGED_MODELS, READY_MODELS


def check_ready_name(name: str) -> None:
    if name not in READY_MODELS and name not in PACKAGED_MODELS:
        names = [*READY_MODELS, *PACKAGED_MODELS]
        raise DistparseError(f"There is no ready model {name!r}. Choose from {names}.")


def is_present(name: str) -> bool:
    """Whether it is a ready model, and bundled or installed."""
    return name in READY_MODELS or name in PACKAGED_MODELS and is_package(name)


def how_to_install(name: str) -> str:
    return (
        f"The ready model {name} is not installed. "
        f"In a clone of spacy-distparse, run: pip install ./{PACKAGED_MODELS[name]}"
    )


def ready_model(name: str) -> Path:
    check_ready_name(name)
    if not is_present(name):
        raise DistparseError(how_to_install(name))
    return READY_MODELS.get(name) or _installed(name)


def _installed(package: str) -> Path:
    for config in get_package_path(package).glob("*/config.cfg"):
        return config.parent
    raise DistparseError(f"The package {package} cannot be loaded as a spaCy pipeline.")


def load_ready(name: str, **options: Any) -> Language:
    """As `spacy.load`, but `enable` may also name a component that is off by default."""
    if options.get("enable"):
        options["config"] = {"nlp.disabled": [], **options.get("config", {})}
    return spacy.load(ready_model(name), **options)


def locate(source: str | Path) -> Path:
    """The folder of a saved pipeline, a ready model such as "en_ud", or an installed pipeline."""
    if Path(source, "config.cfg").is_file():
        return Path(source)
    if source in READY_MODELS or source in PACKAGED_MODELS:
        return ready_model(str(source))
    if str(source).isidentifier() and is_package(str(source)):
        return _installed(str(source))
    best = Path(source, "model-best")
    ready = ", ".join([*READY_MODELS, *PACKAGED_MODELS])
    hint = f"Did you mean {best}?" if best.is_dir() else f"Ready: {ready}."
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
