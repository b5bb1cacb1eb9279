"""Which models there are, and where. Nothing here imports spaCy.

A model is installed if a `spacy_models` entry point names the package that holds it. `index.json`
describes the project's own models, so that one which is missing can be listed and recommended.
"""

import json
import re
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from ..errors import DistparseError
from .languages import ANY, language_name

INDEX = Path(__file__).with_name("index.json")
DEFAULT = "en_ud"

Kind = Literal["fast", "accurate"]
Scheme = Literal["ud", "spacy"]


@dataclass(frozen=True)
class Model:
    name: str
    lang: str
    kind: Kind
    scheme: Scheme  # of its dependency labels
    megabytes: float
    score: str  # its main one, with the test set; or empty
    source: str | None = None  # the folder of the repository that installs it


@cache
def _index() -> dict[str, dict[str, Any]]:
    return json.loads(INDEX.read_text("utf-8"))


def is_ready(name: str) -> bool:
    """Whether it is one of the project's own models, installed or not."""
    return name in _index()


def package_folder(module: str) -> Path | None:
    """The saved pipeline in an installed package: the package's folder, or one inside it."""
    try:
        spec = find_spec(module)
    except ImportError:
        return None
    # Python takes any folder in the working directory for a package, but gives it no origin.
    if spec is None or spec.origin is None and "." not in module:
        return None
    for folder in map(Path, spec.submodule_search_locations or ()):
        for config in (*folder.glob("config.cfg"), *folder.glob("*/config.cfg")):
            return config.parent
    return None


def _uses_this_package(folder: Path) -> bool:
    return bool(re.search(r'"distparse\.|"fog_', (folder / "config.cfg").read_text("utf-8")))


def _modules() -> dict[str, str]:
    """The package that would hold each model, by the model's name."""
    declared = {entry.name: entry.module for entry in entry_points(group="spacy_models")}
    return {name: row["module"] for name, row in _index().items()} | declared


_found: dict[tuple[str, ...], Path] = {}


def installed_folder(name: str) -> Path | None:
    """The model's saved pipeline, or None if it is not installed."""
    # Reading the entry points takes milliseconds, and components ask often.
    key = (name, *map(str, sys.path))
    if key not in _found:
        module = _modules().get(name)
        folder = package_folder(module) if module else None
        if folder is None or not _uses_this_package(folder):
            return None
        _found[key] = folder
    return _found[key]


def how_to_install(name: str) -> str:
    return (
        f"The ready model {name} is not installed. "
        f"In a clone of spacy-distparse, run: pip install {_index()[name]['source']}"
    )


def check_name(name: str) -> None:
    """Refuse a name that is neither a ready model's nor an installed one's."""
    if not is_ready(name) and installed_folder(name) is None:
        raise DistparseError(f"There is no ready model {name!r}. {choices(name)}")


def choices(wrong_name: str = "") -> str:
    """What to tell a user who gave no model's name."""
    lang = wrong_name.partition("_")[0]
    if names := [name for name, row in _index().items() if row["lang"] == lang]:
        advice = f"For {language_name(lang)}, choose from: {', '.join(names)}."
    elif re.fullmatch("[a-z]{2,3}_ud.*", wrong_name) and (name := ready_name(ANY, kind="accurate")):
        advice = f"For a language without a model of its own, try {name}."
    else:
        advice = f"The default is {DEFAULT}."
    return f"{advice} `distparse models` lists them all."


def model_folder(name: str) -> Path:
    """The model's saved pipeline. The error says how to get a model that is missing."""
    check_name(name)
    folder = installed_folder(name)
    if folder is None:
        raise DistparseError(how_to_install(name))
    return folder


def describe(name: str, folder: Path, source: str | None = None) -> Model:
    """What a saved pipeline's own files say of it."""
    meta = json.loads((folder / "meta.json").read_text("utf-8"))
    has_transformer = '"distparse.Transformer' in (folder / "config.cfg").read_text("utf-8")
    has_spacys_labels = any("pobj" in labels for labels in meta.get("labels", {}).values())
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    return Model(
        name=name,
        lang=meta["lang"],
        kind="accurate" if has_transformer else "fast",
        scheme="spacy" if has_spacys_labels else "ud",
        megabytes=round(size / 1e6, 1),
        score=_main_score(meta),
        source=source,
    )


def _main_score(meta: dict[str, Any]) -> str:
    if meta.get("scores"):
        first = meta["scores"][0]
        return f"{first['measures']['LAS']:.1f} on {first['text']}"
    las = meta.get("performance", {}).get("dep_las")
    return f"{100 * las:.1f} on its dev set" if las else ""


def find_model(name: str) -> Model:
    """A ready or installed model."""
    check_name(name)
    row = _index().get(name, {})
    if folder := installed_folder(name):
        return describe(name, folder, row.get("source"))
    return Model(name, **{key: value for key, value in row.items() if key != "module"})


def all_models() -> list[Model]:
    """The ready models and the user's own, by name."""
    return [
        find_model(name) for name in sorted(_modules()) if is_ready(name) or installed_folder(name)
    ]


def ready_name(lang: str, scheme: Scheme = "ud", kind: Kind = "fast") -> str | None:
    """The ready model for a language and a scheme of labels, whether or not it is installed."""
    for name, row in _index().items():
        if (row["lang"], row["scheme"], row["kind"]) == (lang, scheme, kind):
            return name
    return None
