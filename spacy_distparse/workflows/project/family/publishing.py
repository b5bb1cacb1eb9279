"""Storing a family's weights once, scoring its models, and putting them in their package."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import srsly

from ....atomic import atomic_folder
from ....catalogue.languages import ANY, language_name
from ....errors import DistparseError
from ....model.bases import base_name, make_whole, share_with_base
from ....model.saved import FILES
from ....treebank.textfiles import open_input
from ...jobs.ledger import lock_folder
from ...multilingual.sources import LanguageData, read_languages
from ..card import read_card, with_section
from ..index import write_index
from ..recipe import Family, Recipe
from ..remake import FINISHED, model_to_publish, save_model, write_meta, write_text
from ..steps import Run
from .cards import Member, card, language_table, sources_table
from .scoring import Test, entity_key, score_tests, with_entity_set

PARSED = "parsed"
CREDITS = "CREDITS.md"
_MOST_LABELS = 100  # of one component in meta.json. A morphologizer can have thousands.
_ENTRY_POINTS = re.compile(r"(?<=# `distparse publish` writes the rest\.\n)(?:.+\n)*")
_WORD_LINE = re.compile(rb"^\d+\t", re.MULTILINE)


def remake_family(recipe: Recipe, data: Path, output: Path, *, workers: int = 1) -> str:
    """Run the steps, leave the scored models in `output`, and return their table."""
    assert recipe.family
    _languages(recipe.family, data)  # A mistake is refused before the hours of training.
    with lock_folder(output):
        run = Run(recipe, data, output, workers)
        run.make(recipe.model)
        members = _finish(run, recipe.family, Path(run.fill(recipe.model)), workers)
    return language_table(members, recipe.family, str(output / FINISHED))


def publish_family(
    recipe: Recipe, data: Path, output: Path, *, model: Path | None = None, workers: int = 1
) -> str:
    """Make the pipelines in the folder `model` the ready ones, and return their table."""
    source = model_to_publish(recipe, output, model)
    assert recipe.family and recipe.folder and recipe.card
    family, package, page = recipe.family, Path(recipe.folder), Path(recipe.card)
    manual, credits = read_card(page), read_card(package / CREDITS, "sources")
    with lock_folder(output):
        run = Run(recipe, data, output)
        run.make("$data")
        members = _finish(run, family, source, workers)
        _install(output / FINISHED, package, recipe.name, [member.name for member in members])
    table = language_table(members, family, Path(os.path.relpath(package, page.parent)).as_posix())
    write_text(page, with_section(manual, table))
    write_text(package / CREDITS, with_section(credits, _all_sources(family, data), "sources"))
    write_index(Path.cwd())
    return table


def _finish(run: Run, family: Family, source: Path, workers: int) -> list[Member]:
    """Write the models in `FINISHED`, as they will ship. It is those that are scored."""
    recipe, finished = run.recipe, run.folder / FINISHED
    languages = _languages(family, run.data)
    with atomic_folder(finished) as partial:
        for language in reversed(languages):  # The base is the last.
            _store(source / language.model_name, partial / language.model_name, recipe)
    tests = {
        each.lang: tests_of(run, family, each, finished / each.model_name) for each in languages
    }
    every = [test for own in tests.values() for test in own]
    results = dict(zip(every, score_tests(every, run.folder / PARSED, workers), strict=True))
    members = []
    for language in languages:
        own = [(family.sources[test.name], results[test]) for test in tests[language.lang]]
        entity_set = entity_key(language.entities) if language.entities else None
        member = Member(
            language.model_name, language.lang, training_words(language), entity_set, own
        )
        write_meta(finished / member.name, {"scores": member.rows})
        write_text(finished / member.name / "README.md", card(member, family))
        members.append(member)
    return members


def _languages(family: Family, data: Path) -> list[LanguageData]:
    """Those that get a model, by name, and then `ANY`."""
    known = read_languages(data)
    if unknown := sorted(family.languages.keys() - {*known, ANY}):
        raise DistparseError(f"The recipe lists {unknown[0]}, and multilingual.yml does not.")
    if not (ANY in family.languages and family.tests.get(ANY)):
        raise DistparseError(f"The recipe must list {ANY} among its languages, and give it tests.")
    names = [name for tests in family.tests.values() for name in tests]
    names += [treebank.name for each in known.values() for treebank in each.treebanks]
    names += [entity_key(each.entities) for each in known.values() if each.entities]
    if missing := [name for name in names if name not in family.sources]:
        raise DistparseError(f"The recipe does not credit {missing[0]} among its sources.")
    own = sorted(family.languages.keys() - {ANY}, key=language_name)
    return [*(known[lang] for lang in own), LanguageData(ANY, [])]


def _store(model: Path, folder: Path, recipe: Recipe) -> None:
    """Copy a pipeline, without what the base beside `folder` has or what loading makes again."""
    if not (model / "config.cfg").is_file():
        raise DistparseError(f"{model} is not a saved pipeline.")
    lang = folder.name.partition("_")[0]
    name = "any language" if lang == ANY else language_name(lang)
    meta = {"description": f"Accurate words, trees, features and entities for {name}"}
    save_model(model, folder, replace(recipe, name=folder.name, meta=meta | recipe.meta), [])
    (folder / "README.md").unlink(missing_ok=True)
    write_text(folder / "vocab/strings.json", "[]")
    drop_long_labels(folder)
    make_whole(folder, model.with_name)
    if folder.name != recipe.name:
        share_with_base(folder, folder.with_name(recipe.name))


def drop_long_labels(folder: Path) -> None:
    labels = srsly.read_json(folder / "meta.json")["labels"]
    write_meta(folder, {"labels": {k: v for k, v in labels.items() if len(v) <= _MOST_LABELS}})


def tests_of(run: Run, family: Family, language: LanguageData, model: Path) -> list[Test]:
    files = {treebank.name: treebank.path("test") for treebank in language.treebanks}
    files |= {k: Path(run.fill(path)) for k, path in family.tests.get(language.lang, {}).items()}
    first = language.treebanks[0].name if language.treebanks else None
    tests = [Test(name, model, path, has_xpos=name == first) for name, path in files.items()]
    entities = language.entities
    if entities and not family.sources[entity_key(entities)].automatic:
        return with_entity_set(tests, entities)
    return tests


def training_words(language: LanguageData) -> dict[str, int]:
    """By treebank. Counting lines is many times faster than reading sentences."""
    words = {}
    for treebank in language.treebanks:
        with open_input(treebank.path("train")) as file:
            words[treebank.name] = len(_WORD_LINE.findall(file.read()))
    return words


def _all_sources(family: Family, data: Path) -> str:
    languages = read_languages(data).values()  # One that gets no model has still taught.
    words = {name: n for language in languages for name, n in training_words(language).items()}
    entities = [entity_key(each.entities) for each in languages if each.entities]
    return sources_table(family, [*words, *entities], words)


def _install(finished: Path, package: Path, base: str, names: list[str]) -> None:
    """Replace the family's models in the package, and their entry points."""
    for header in list(package.glob(f"*/fog_parser/{FILES[0]}")):
        if header.parts[-3] not in names and base_name(header.read_bytes()) == base:
            shutil.rmtree(header.parents[1])  # The recipe has dropped this language.
    for name in names:
        with atomic_folder(package / name) as partial:
            shutil.copytree(finished / name, partial, dirs_exist_ok=True)
    project = package.parent / "pyproject.toml"
    lines = "".join(f'{name} = "{package.name}.{name}"\n' for name in sorted(names))
    write_text(project, _ENTRY_POINTS.sub(lines, project.read_text("utf-8")))
