"""Training a student on labelled text, and finishing it as a small pipeline."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import spacy
from spacy.language import Language
from spacy.util import load_config

from ...errors import DistparseError
from ...pipeline.base.torch_pipe import TorchPipe
from ...pipeline.training.in_memory import in_memory_batches
from ...pipeline.training.mixed_corpus import training_shards
from ..corpus.parse_job import load_pipeline
from ..project.configs import config_path
from ..train.loop import Plan
from ..train.run import origin_of, training_run
from .drop_in import as_drop_in, tag_jointly
from .earlier_student import go_on_from
from .samples import count_words, write_dev_sample, write_word_sample
from .student_config import distrust_lemmas, remove_component, set_budget, set_learning, set_size
from .student_entities import (
    calibrate_entities,
    favour_new_entities,
    has_recognizer,
    hide_entity_scores,
    learn_entities,
    read_entities,
)
from .student_lemmas import add_lemmatizer, teachers_lemmas
from .student_start import fit_earlier_weights, start_alone, start_with_teacher
from .student_words import student_tokenizer
from .vocabulary import fit_into
from .xpos import has_xpos, tagger_of, with_xpos

Names = Literal["fog", "spacy"]
_LEMMATIZER = "fog_lemmatizer"


def train_student(
    labelled: Path,
    teacher: str | None,
    output: Path,
    *,
    train: Path | None = None,
    dev: Path | None = None,
    entities: Path | None = None,
    dev_entities: Path | None = None,
    lang: str | None = None,
    passes: float = 10,
    config: Path | None = None,
    word_list: Path | None = None,
    names: Names = "fog",
    start_from: str | None = None,
    width: int = 0,
    vocabulary: int = 0,
    megabytes: float = 0,
    learn_rate: float = 0,
    gold_share: float | None = None,
    device: str = "cpu",
    in_memory: bool = False,
    batch_words: int = 0,
    overwrite: bool = False,
) -> None:
    """Train for about `passes` over the labelled text, and save the best model to `output`.

    The student splits words as the `teacher` does. Without one, it learns that from the treebank or
    the labelled text. With no treebank at all, a sample of the text is the dev data, so its
    scores are agreement with the teacher. It learns entities if the labelled text has them,
    and from the IOB file `entities`. Their confidence is fitted to `dev_entities`, if given.
    With `names="spacy"`, its components are named and ordered as in spaCy's own pipelines.
    `start_from` is an earlier student to go on from. The last model is then saved, not the best.
    Unless they are 0, `width` is that of its BiLSTM, and `vocabulary` the most words that it knows.
    It keeps fewer of those in the end if it would take more than `megabytes`.
    With `in_memory`, the text is read once, which is faster than streaming it in every pass.
    """
    settings = load_config(config or config_path("student"))
    if batch_words:
        settings["training"]["batcher"]["size"] = batch_words
    if start_from and width:
        raise DistparseError("--start-from brings its own --width.")
    if gold_share is not None and train is None:
        raise DistparseError("--gold-share is the share of a treebank. Give one with --train.")
    set_size(settings, width, vocabulary)
    set_learning(settings, learn_rate, gold_share, goes_on=bool(start_from))
    data = {"labelled": labelled, "train": train, "dev": dev, "word_list": word_list}
    data |= {"entities": entities, "dev_entities": dev_entities}
    options = {"teacher": teacher, "start_from": start_from, "lang": lang, "passes": passes}
    origin = origin_of(settings, **data, **options, names=names, in_memory=in_memory)
    with (
        training_run(output, origin, overwrite=overwrite) as run,
        TemporaryDirectory() as folder,
        _rare_garbage_collection(),
    ):
        scratch = Path(folder)
        shards = training_shards(str(labelled), str(dev) if dev else None)
        if not has_xpos(shards):
            if start_from and (tagger := tagger_of(start_from)):
                shards = with_xpos(shards, tagger, labelled := scratch / "tagged")
            elif names != "spacy" and not (train and has_xpos([train])):
                remove_component(settings, "fog_tagger")
        words = count_words(shards)
        if train is None and dev is None:
            words -= write_dev_sample(shards, words, dev := scratch / "dev.conllu")
        paths = {"labelled": labelled, "train": train, "dev": dev}
        paths |= {"word_list": word_list} if word_list else {}
        settings["paths"] |= {name: path and str(path) for name, path in paths.items()}
        set_budget(settings, passes * max(words, 1))
        learn_entities(settings, shards, entities, scratch)
        if dev_entities and not has_recognizer(settings):
            raise DistparseError(
                "--dev-entities is for a student that learns entities, and the labelled text has "
                "none. Give some with --entities."
            )
        held_out_entities = read_entities(dev_entities, shards)
        if word_list and train is None:
            distrust_lemmas(settings)
        if names == "spacy":
            tag_jointly(settings)
        if start_from:
            go_on_from(settings, start_from)
        source = load_pipeline(teacher) if teacher else None
        lemmas = None
        if source and names == "fog" and not word_list and _LEMMATIZER in settings["components"]:
            lemmas = teachers_lemmas(source, shards)
        if lemmas:
            remove_component(settings, _LEMMATIZER)
        if source:
            nlp = start_with_teacher(settings, source, lang, start_from)
            nlp.tokenizer.from_bytes(student_tokenizer(source, shards, train, dev))
        else:
            treebank = train or write_word_sample(shards, scratch / "words.conllu")
            nlp = start_alone(settings, treebank, lang)
        if start_from:
            fit_earlier_weights(nlp, start_from, source, vocabulary)
        favour_new_entities(nlp, start_from)
        score_weights = dict(nlp.config["training"]["score_weights"])
        hide_entity_scores(nlp)
        plan = _plan(nlp, in_memory)
        # Earlier weights may have the best trees at once, long before any new head has learned.
        plan.keeps_latest = bool(start_from)
        run.train(nlp, device, plan)
        nlp = finished(run.best, names)
        nlp.config["training"]["score_weights"] = score_weights  # Later dev data may have entities.
        calibrate_entities(nlp, held_out_entities, source, settings["paths"])
        if lemmas:
            add_lemmatizer(nlp, lemmas)
        if megabytes:
            fit_into(nlp, megabytes)
        run.finish(nlp)


def _plan(nlp: Language, in_memory: bool) -> Plan:
    plan = Plan.from_config(nlp)
    if in_memory and (batches := in_memory_batches(nlp)):
        plan.batches = batches
    elif in_memory:
        print("This config trains on Docs, so the text is streamed.", file=sys.stderr)
    return plan


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """The stream makes objects so fast that Python would scan the buffered Docs all the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def finished(checkpoint: Path, names: Names = "fog") -> Language:
    """A saved pipeline with rounded weights, without the strings and paths of its training data."""
    nlp = spacy.load(checkpoint, exclude=["vocab"])
    nlp.vocab.lookups.from_disk(checkpoint / "vocab")
    for _, component in nlp.pipeline:
        if isinstance(component, TorchPipe):
            component.round_weights()
    paths = nlp.config["paths"]  # An encoder's name is "transformer".
    paths |= dict.fromkeys(paths.keys() - {"transformer"})
    nlp.config["initialize"] |= {"tokenizer": {}, "components": {}, "after_init": None}
    return as_drop_in(nlp) if names == "spacy" else nlp
