"""The whole of `distparse multilingual`. A second run goes on where the first stopped."""

import sys
from collections.abc import Mapping
from pathlib import Path

from spacy.util import load_config

from ...atomic import atomic_folder
from ...catalogue.languages import ANY
from ...errors import DistparseError
from ..jobs.ledger import Ledger, lock_folder
from ..project.configs import config_path
from ..train.run import origin_of, training_run
from .corpus import joint_corpus
from .joint import train_joint
from .parts import attach_parts, make_parts
from .pipelines import Joint, calibrate_entities, general_pipeline, language_pipeline
from .sources import LanguageData, read_languages


def make_languages(
    data: Path,
    output: Path,
    *,
    words: int,
    listing: Path | None = None,
    config: Path | None = None,
    device: str = "cpu",
    overwrite: bool = False,
) -> None:
    """Write `output`/LANG_ud_trf for each language of the listing, and xx_ud_trf.

    The joint pipeline stays in `output`/joint, and what each language adds in `output`/parts.
    """
    languages = read_languages(data, listing)
    settings = load_config(config or config_path("multilingual"))
    encoder = settings["paths"]["transformer"]
    sources = origin_of(data=data, languages=repr(languages).replace(str(data), ""))
    origin = {**sources, **origin_of(settings, words=words)}
    with lock_folder(output):
        ledger = Ledger(output)

        def is_made(name: str, origin: Mapping[str, object]) -> bool:
            return (output / name).is_dir() and not ledger.changes(name, origin)

        if (output / "joint").is_dir() and not (overwrite or is_made("joint", origin)):
            raise DistparseError(
                f"{output} holds models from other data or settings. Name a new folder, or add "
                "--overwrite."
            )
        for lang in *languages, ANY:
            if not is_made(name := f"parts/{lang}", sources):
                print(f"{lang}: words, features and lemmas", file=sys.stderr, flush=True)
                make_parts(lang, languages, encoder, output / name)
                ledger.record(name, sources)
        if not is_made("joint", origin):
            with training_run(output / "joint", origin, overwrite=overwrite) as run:
                corpus = joint_corpus([*languages.values()])
                run.finish(train_joint(run, settings, corpus, words, device))
                ledger.record("joint", origin)
        save_pipelines(Joint.load(output / "joint"), languages, output / "parts", output)


def save_pipelines(
    joint: Joint, languages: Mapping[str, LanguageData], parts: Path, output: Path
) -> None:
    calibrate_entities(joint, languages.values())
    general = general_pipeline(joint, languages.values())
    for lang in ANY, *languages:
        nlp = language_pipeline(joint, languages[lang]) if lang in languages else general
        attach_parts(nlp, parts / lang)
        nlp.meta["name"] = "ud_trf"
        with atomic_folder(output / f"{lang}_ud_trf") as partial:
            nlp.to_disk(partial)
