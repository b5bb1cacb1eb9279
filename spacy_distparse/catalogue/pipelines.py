"""Loading a pipeline by name or folder: one of the catalogue's, a saved one or spaCy's own."""

from importlib import import_module
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import is_package, load_config

from ..errors import DistparseError
from .models import DEFAULT, choices, installed_folder, is_ready, model_folder, package_folder


def load_model(name: str, **options: Any) -> Language:
    """As `spacy.load`, but `enable` may also name a component that is off by default."""
    folder = model_folder(name)
    if not is_ready(name):
        import_module(name)  # A user's package may register code of its own.
    if options.get("enable"):
        options["config"] = {"nlp.disabled": [], **options.get("config", {})}
    return spacy.load(folder, **options)


def locate(source: str | Path) -> Path:
    """The folder of a saved pipeline, a ready model such as "en_ud", or an installed pipeline."""
    name = str(source)
    if Path(source, "config.cfg").is_file():
        return Path(source)
    if is_ready(name) or installed_folder(name):
        return model_folder(name)
    if name.isidentifier() and is_package(name):
        if folder := package_folder(name):
            return folder
        raise DistparseError(f"The package {name} cannot be loaded as a spaCy pipeline.")
    best = Path(source, "model-best")
    hint = f"Did you mean {best}?" if best.is_dir() else choices(name)
    raise DistparseError(
        f"{source} is neither the folder of a spaCy pipeline nor an installed one. {hint}"
    )


def load_pipeline(source: str | Path, **options: Any) -> Language:
    """The pipeline that `locate` finds. `options` go to `spacy.load`."""
    folder = locate(source)
    if folder == Path(source):
        return spacy.load(folder, **options)
    # A package may bring code of its own, so it is loaded by name.
    load = load_model if installed_folder(str(source)) else spacy.load
    return load(str(source), **options)


def saved_pipeline(source: str) -> Path:
    """The folder that `start_from` names: "bundled", or whatever `locate` finds."""
    if is_ready(source):
        return locate(source)
    try:
        return model_folder(DEFAULT) if source == "bundled" else locate(source)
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
