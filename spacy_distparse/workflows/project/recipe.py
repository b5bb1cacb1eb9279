"""A recipe: the data, steps and settings that make one model.

docs/training/recipes.md describes the file.
"""

import hashlib
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template
from typing import Any

import srsly

from ...errors import DistparseError
from ...treebank.textfiles import open_input
from .configs import SHIPPED

INPUTS = ("raw text", "gold words")
_GIVEN_NAMES = {"data", "workers"}
_DATA_PATH = re.compile(r"\$data\b/?([^\s\[\"']*)")  # A bare $data reads every file.


@dataclass(frozen=True)
class Commands:
    """The words of each command line. One is for `distparse`, unless it begins with `python`."""

    lines: list[list[str]]


@dataclass(frozen=True)
class Lines:
    """A text file, made of slices of others' lines."""

    lines: list[str]
    shuffle: int | None = None


@dataclass(frozen=True)
class ChangedConfig:
    config: str
    set: dict[str, Any]


Step = Commands | Lines | ChangedConfig


@dataclass(frozen=True)
class GoldSet:
    text: str  # its title
    gold: str
    inputs: Sequence[str] = INPUTS
    punctuation: bool = True


@dataclass(frozen=True)
class Source:
    """A treebank or a set of entities, as cards credit it."""

    title: str
    version: str = ""
    by: str = ""
    licence: str = "CC BY-SA 4.0"
    official: bool = False  # whether its split is the published one
    automatic: bool = False  # Its labels are not gold, so it scores nothing.

    @property
    def marked_title(self) -> str:
        return self.title if self.official else f"{self.title}*"


@dataclass(frozen=True)
class Family:
    """For a recipe that makes a model for each language. The one of its own name is their base."""

    languages: dict[str, str]  # by spaCy's code, each with the weaknesses that scores do not show
    sources: dict[str, Source]
    about: str = ""  # a paragraph for the top of each card
    credits: str = ""  # and one for its end
    tests: dict[str, dict[str, str]] = field(default_factory=dict)  # more files, by language


@dataclass(frozen=True)
class Distilled:
    """For a student of a family's model, which is scored and credited as that model is."""

    family: str  # the name of its recipe
    about: str = ""  # These two add to what every such card says.
    credits: str = ""
    weaknesses: str = ""  # that its scores do not show


@dataclass(frozen=True)
class Recipe:
    name: str
    steps: dict[str, Step]
    model: str
    scores: list[GoldSet] = field(default_factory=list)
    data: dict[str, str] = field(default_factory=dict)  # MD5 sums, by path in the data folder
    vars: dict[str, str] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)
    folder: str | None = None
    card: str | None = None
    family: Family | None = None
    distilled: Distilled | None = None

    def data_in(self, part: object) -> dict[str, str]:
        """The files that a step or a test set reads from the data folder, with their sums."""
        found: dict[str, str] = {}
        for path in _DATA_PATH.findall(repr(part)):
            files = {
                file: md5 for file, md5 in self.data.items() if Path(file).is_relative_to(path)
            }
            if not files:
                raise DistparseError(f"The recipe {self.name} has no checksum for $data/{path}.")
            found |= files
        return found

    def steps_for(self, part: object) -> list[str]:
        """The steps that have to run before `part`, in order."""
        needed = names_in(part)
        for name, step in reversed(self.steps.items()):
            if name in needed:
                needed |= names_in(step)
        return [name for name in self.steps if name in needed]


def names_in(part: object) -> set[str]:
    """Each `$name` in a step, a test set or a string."""
    return set(Template(repr(part)).get_identifiers())


def recipe_path(name: str) -> Path:
    """A file, or the recipe of that name in the current project or else in this package."""
    folders = Path("configs/recipes"), SHIPPED / "configs/recipes"
    for path in Path(name), *(folder / f"{name}.yml" for folder in folders):
        if path.is_file():
            return path
    names = sorted({path.stem for folder in folders for path in folder.glob("*.yml")})
    raise DistparseError(
        f"No recipe is named {name!r}. Give a file, or one of: {', '.join(names)}."
    )


def read_recipe(name: str, changes: Mapping[str, str] = {}) -> Recipe:
    """`changes` replace some of its vars."""
    path = recipe_path(name)
    try:
        parts = srsly.read_yaml(path)
        own = {key: str(value) for key, value in parts.get("vars", {}).items()}
        parts["vars"] = own | dict(changes)
        parts["steps"] = {key: _step(step) for key, step in parts["steps"].items()}
        parts["scores"] = [GoldSet(**row) for row in parts.get("scores", [])]
        parts["family"] = _family(parts["family"]) if "family" in parts else None
        parts["distilled"] = Distilled(**parts["distilled"]) if "distilled" in parts else None
        recipe = Recipe(path.stem, **parts)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise DistparseError(f"{path} is not a valid recipe: {error!r}") from None
    if unknown := sorted(set(changes) - set(own)):
        raise DistparseError(f"{path} has no var {unknown[0]!r}. It has: {', '.join(own)}.")
    _check(recipe, path)
    return recipe


def _step(step: Any) -> Step:
    if isinstance(step, str | list):
        return Commands([*map(shlex.split, [step] if isinstance(step, str) else step)])
    return Lines(**step) if "lines" in step else ChangedConfig(**step)


def _family(parts: dict[str, Any]) -> Family:
    languages = {lang: weak or "" for lang, weak in parts["languages"].items()}
    sources = {name: Source(**row) for name, row in parts["sources"].items()}
    return replace(Family(**parts), languages=languages, sources=sources)


def _check(recipe: Recipe, path: Path) -> None:
    """Refuse now what would otherwise fail after hours of training."""
    known = _GIVEN_NAMES | set(recipe.vars)
    for name, step in recipe.steps.items():
        if name in known or not name.isidentifier():
            raise DistparseError(f"{path}: {name!r} cannot name a step. Use a new, plain word.")
        known.add(name)
        if unknown := sorted(names_in(step) - known):
            raise DistparseError(f"{path}: ${unknown[0]} is not a var or a step before {name!r}.")
    if unknown := sorted(names_in((recipe.model, recipe.scores)) - known):
        raise DistparseError(f"{path}: ${unknown[0]} is not a var or a step.")
    if wrong := [kind for row in recipe.scores for kind in row.inputs if kind not in INPUTS]:
        raise DistparseError(f"{path}: the inputs are {' and '.join(INPUTS)}, not {wrong[0]!r}.")
    if not Template(repr((recipe.steps, recipe.model, recipe.scores))).is_valid():
        raise DistparseError(f"{path}: a $ stands before no name. Write $$ for the sign itself.")
    recipe.data_in(recipe)


def check_data(sums: Mapping[str, str], folder: Path) -> None:
    """The sums are of the unpacked content, so they hold whichever program zipped a file."""
    problems = []
    for name, expected in sums.items():
        if not (folder / name).is_file():
            problems.append(f"{name} is missing")
            continue
        found = hashlib.md5(usedforsecurity=False)
        with open_input(folder / name) as file:
            while block := file.read(1 << 20):
                found.update(block)
        if found.hexdigest() != expected:
            problems.append(f"{name} has the MD5 sum {found.hexdigest()}, not {expected}")
    if problems:
        raise DistparseError(
            f"{folder} does not hold the recipe's data: {'; '.join(problems)}. "
            "To train on other data, copy the recipe and give it those files' sums."
        )
