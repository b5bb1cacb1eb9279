"""Making a model from its recipe, and putting a finished one in its place in the checkout."""

import json
import shutil
from pathlib import Path
from typing import Any

import spacy
from spacy.util import get_minor_version, get_minor_version_range

from ...atomic import atomic_folder, atomic_path
from ...catalogue.pipelines import load_pipeline, locate
from ...errors import DistparseError
from ..jobs.ledger import lock_folder
from .card import Row, read_card, score_rows, with_scores
from .index import INDEX, write_index
from .recipe import Recipe
from .steps import Run

FINISHED = "finished-model"
"""The folder that `remake` leaves its model in. No step can have this name."""


def remake(recipe: Recipe, data: Path, output: Path, *, workers: int = 1) -> list[Row]:
    """Run the steps in `output`, and leave the scored model and its card there."""
    # A project that `distparse project` copied has the recipes, but not the cards.
    card = read_card(Path(recipe.card)) if recipe.card and Path(recipe.card).is_file() else None
    with lock_folder(output):
        run = Run(recipe, data, output, workers)
        run.make((recipe.model, recipe.scores))
        model = locate(run.fill(recipe.model))
        rows = _scores(run, model)
        save_model(model, output / FINISHED, recipe, rows)
        if card:
            write_text(output / "README.md", with_scores(card, rows))
    return rows


def publish(recipe: Recipe, data: Path, output: Path, *, model: Path | None = None) -> list[Row]:
    """Score `model`, by default what `remake` left in `output`, and make it the ready model."""
    source = locate(model_to_publish(recipe, output, model))
    assert recipe.folder and recipe.card
    folder = Path(recipe.folder)
    card = read_card(Path(recipe.card))
    with lock_folder(output):
        run = Run(recipe, data, output)
        run.make(recipe.scores)
        rows = _scores(run, source)
        save_model(source, folder, recipe, rows)
    copy_meta(folder, recipe.name)
    write_text(Path(recipe.card), with_scores(card, rows))
    write_index(Path.cwd())
    return rows


def copy_meta(folder: Path, name: str) -> None:
    """spaCy looks for a copy beside a package's code."""
    if folder.parent.name == name:
        write_text(folder.parent / "meta.json", (folder / "meta.json").read_text("utf-8"))


def model_to_publish(recipe: Recipe, output: Path, model: Path | None) -> Path:
    if not (recipe.folder and recipe.card):
        raise DistparseError(
            f"To be published, the recipe {recipe.name} needs a folder and a card."
        )
    if not Path(INDEX).is_file():
        raise DistparseError("Publish from the top folder of a clone of spacy-distparse.")
    if model is None and not (output / FINISHED).is_dir():
        raise DistparseError(f"{output} has no finished model. Remake it first, or give --model.")
    return model or output / FINISHED


def _scores(run: Run, model: Path) -> list[Row]:
    nlp = load_pipeline(model)
    tests = run.recipe.scores
    return [row for test in tests for row in score_rows(nlp, test, Path(run.fill(test.gold)))]


def save_model(model: Path, folder: Path, recipe: Recipe, rows: list[Row]) -> None:
    """Replace `folder` with the model, but keep the card and the licences that lie in it."""
    if set(folder.glob("*")) - set(_notices(folder)) and not (folder / "config.cfg").is_file():
        raise DistparseError(f"{folder} holds something other than a model, so it stays.")
    meta = json.loads((model / "meta.json").read_text("utf-8"))
    meta["name"] = recipe.name.removeprefix(f"{meta['lang']}_")
    # spaCy would ask for the very patch release that trained it.
    meta["spacy_version"] = get_minor_version_range(f"{get_minor_version(spacy.__version__)}.0")
    meta |= recipe.meta | {"scores": rows}
    with atomic_folder(folder) as partial:
        shutil.copytree(model, partial, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        for notice in _notices(folder):
            shutil.copy(notice, partial)
        write_meta(partial, meta)


def write_meta(model: Path, changes: dict[str, Any]) -> None:
    meta = json.loads((model / "meta.json").read_text("utf-8")) | changes
    write_text(model / "meta.json", json.dumps(meta, indent=2, ensure_ascii=False) + "\n")


def _notices(folder: Path) -> list[Path]:
    return [*folder.glob("README.md"), *folder.glob("*LICENSE*")]


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")
