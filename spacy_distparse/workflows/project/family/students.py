"""Finishing a student of one of a family's models, and making its package."""

import os
from dataclasses import replace
from pathlib import Path

import srsly

from ....catalogue.languages import language_name
from ....catalogue.models import describe, find_model
from ....catalogue.pipelines import locate
from ...jobs.ledger import lock_folder
from ...multilingual.sources import read_language
from ..card import markdown_table, read_card, score_table, with_section
from ..index import write_index
from ..recipe import Family, Recipe, read_recipe
from ..remake import FINISHED, copy_meta, model_to_publish, save_model, write_meta, write_text
from ..steps import Run
from .cards import COLUMNS, Member, card, verb_recall
from .publishing import CREDITS, PARSED, drop_long_labels, tests_of, training_words
from .scoring import entity_key, score_tests

_SECTION = "fast"  # of the family's page in the manual
_PROJECT = """\
[build-system]
requires = ["setuptools>=77.0.1"]
build-backend = "setuptools.build_meta"

# It needs spacy-distparse or spacy-distparse-slim. A requirement could name only one of them.
[project]
name = "{name}"
version = "{version}"
description = "{language} Universal Dependencies for spacy-distparse"
readme = "README.md"
requires-python = ">=3.11"
license = "{licence}"

[project.entry-points.spacy_models]
{name} = "{name}"

[tool.setuptools]
packages = ["{name}"]
include-package-data = false

[tool.setuptools.package-data]
{name} = ["meta.json", "model/**/*"]
"""
_MODULE = '''\
"""spacy-distparse's {language} model, as a spaCy package."""

from typing import Any


def load(**overrides: Any) -> Any:
    """What `spacy.load("{name}")` calls."""
    import spacy_distparse

    return spacy_distparse.load(__name__, **overrides)
'''


def remake_student(recipe: Recipe, data: Path, output: Path, *, workers: int = 1) -> str:
    """Run the steps, leave the scored model and its card in `output`, and return its scores."""
    teachers = _teachers(recipe)
    with lock_folder(output):
        run = Run(recipe, data, output, workers)
        run.make(recipe.model)
        return _finish(run, teachers, locate(run.fill(recipe.model)))


def publish_student(recipe: Recipe, data: Path, output: Path, *, model: Path | None = None) -> str:
    """Make `model` the ready one, in a package that may be new, and return its scores."""
    source, teachers = locate(model_to_publish(recipe, output, model)), _teachers(recipe)
    assert recipe.folder and recipe.card and teachers.card
    folder, page = Path(recipe.folder), Path(teachers.card)
    manual = read_card(page, _SECTION)
    with lock_folder(output):
        run = Run(recipe, data, output)
        run.make("$data")
        scores = _finish(run, teachers, source)
        rows = srsly.read_json(output / FINISHED / "meta.json")["scores"]
        save_model(output / FINISHED, folder, recipe, rows)
        write_text(Path(recipe.card), (output / "README.md").read_text("utf-8"))
    copy_meta(folder, recipe.name)
    names = {
        "name": recipe.name,
        "language": language_name(_lang(recipe)),
        "version": recipe.meta["version"],
        "licence": recipe.meta["license"].replace(" ", "-"),
    }
    write_text(folder.parent / "__init__.py", _MODULE.format(**names))
    write_text(folder.parents[1] / "pyproject.toml", _PROJECT.format(**names))
    write_index(Path.cwd())
    write_text(page, with_section(manual, student_table(page), _SECTION))
    return scores


def student_table(page: Path) -> str:
    """The students that the checkout holds, for that page of the manual."""
    rows = []
    for recipe in map(read_recipe, map(str, Path("configs/recipes").glob("*.yml"))):
        if not (recipe.distilled and recipe.folder and recipe.card):
            continue
        if (meta := Path(recipe.folder, "meta.json")).is_file():
            first, *others = srsly.read_json(meta)["scores"]
            entities = (row["measures"].get("Entities") for row in (first, *others))
            link = Path(os.path.relpath(recipe.card, page.parent)).as_posix()
            rows.append(
                [
                    language_name(_lang(recipe)),
                    f"[`{recipe.name}`]({link})",
                    first["text"],
                    f"{describe(recipe.name, meta.parent).megabytes:.1f}",
                    *(f"{first['measures'][name]:.1f}" for name in COLUMNS),
                    next((f"{score:.1f}" for score in entities if score is not None), ""),
                ]
            )
    header = ["Language", "Model", "Test set", "MB", *COLUMNS, "Entities"]
    return markdown_table(header, sorted(rows), numbers=range(3, len(header)))


def _lang(recipe: Recipe) -> str:
    return recipe.name.partition("_")[0]


def _teachers(recipe: Recipe) -> Recipe:
    assert recipe.distilled
    return read_recipe(recipe.distilled.family)


def _finish(run: Run, teachers: Recipe, source: Path) -> str:
    """Write the model in `FINISHED` and its card beside it, and return its scores."""
    recipe, family, finished = run.recipe, teachers.family, run.folder / FINISHED
    assert family
    language = read_language(run.data, _lang(recipe))
    save_model(source, finished, recipe, [])
    drop_long_labels(finished)
    tests = tests_of(run, family, language, finished)
    results = score_tests(tests, run.folder / PARSED, 1)
    entities, files = language.entities, [run.data / name for name in recipe.data]
    member = Member(
        recipe.name,
        language.lang,
        training_words(replace(language, treebanks=language.treebanks[:1])),
        entity_key(entities) if entities else None,
        [(family.sources[test.name], result) for test, result in zip(tests, results, strict=True)],
        is_student=True,
        reads_entity_set=entities is not None and entities.path("train") in files,
    )
    write_meta(finished, {"scores": member.rows})
    prose = _prose(recipe, teachers, language.model_name, finished)
    write_text(run.folder / "README.md", card(member, prose))
    return f"{score_table(member.rows)}\n{verb_recall(member)}".rstrip() + "\n"


def _prose(recipe: Recipe, teachers: Recipe, teacher: str, model: Path) -> Family:
    """The family, with what the student's card says in place of what its own cards say."""
    own = recipe.distilled
    assert own and teachers.family and teachers.folder and recipe.card
    credits = os.path.relpath(Path(teachers.folder, CREDITS), Path(recipe.card).parent)
    about = (
        f"It is a BiLSTM of {describe(recipe.name, model).megabytes:.1f} MB, and needs no "
        f"download. It learned from that treebank, and from plain text that `{teacher}` labelled. "
        f"That teacher's LAS is {find_model(teacher).score}. "
        f"`configs/recipes/{recipe.name}.yml` has every step and setting. {own.about}"
    )
    inherited = teachers.family.credits.replace(f"../{CREDITS}", Path(credits).as_posix())
    through = (
        "What it did not read itself, it learned through its teacher. Its word embeddings started "
        "from the teacher's encoder. The plain text, which was model-labelled, is in those "
        "credits too."
    )
    return replace(
        teachers.family,
        languages={_lang(recipe): own.weaknesses},
        about=about,
        credits=f"{inherited}\n\n{through} {own.credits}",
    )
