"""Training a student on labelled text, and finishing it as a small pipeline."""

import gc
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
import spacy
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import load_config
from thinc.api import Config

from ...errors import DistparseError
from ...networks.pretrained import word_piece_means
from ...pipeline.base.torch_pipe import TorchPipe
from ...pipeline.components.fog_parser import FogParser
from ...pipeline.training.in_memory import in_memory_batches
from ...pipeline.training.mixed_corpus import training_shards
from ...pipeline.training.piece_vectors import start_from_vectors
from ...treebank.conllu import read_conllu
from ..corpus.parse_job import load_pipeline
from ..project.configs import config_path
from ..train.loop import Plan
from ..train.run import origin_of, training_run
from ..train.treebank import check_language
from .drop_in import as_drop_in, tag_jointly
from .earlier_student import go_on_from, keep_labels, renew_segmenter, start_new_words
from .samples import count_words, write_dev_sample, write_word_sample
from .student_entities import calibrate_entities, favour_new_entities, learn_entities, read_entities
from .student_lemmas import add_lemmatizer, teachers_lemmas
from .student_words import student_tokenizer
from .teacher_features import learn_by_feature, take_table
from .teacher_vectors import teacher_vectors
from .vocabulary import fit_into, parser_of, trim_vocabulary
from .xpos import has_xpos, tagger_of, with_xpos

Names = Literal["fog", "spacy"]
_FEWEST_EVALUATIONS = 2
_LEMMATIZER = "fog_lemmatizer"
_RATE_TO_GO_ON = (
    0.5  # of the config's, which would undo much of what an earlier student has learned
)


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
    `start_from` is an earlier student, whose weights and shape it starts with.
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
    _set_size(settings, width, vocabulary)
    _set_learning(settings, learn_rate, gold_share, goes_on=bool(start_from))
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
                _remove(settings, "fog_tagger")
        words = count_words(shards)
        if train is None and dev is None:
            words -= write_dev_sample(shards, words, dev := scratch / "dev.conllu")
        paths = {"labelled": labelled, "train": train, "dev": dev}
        paths |= {"word_list": word_list} if word_list else {}
        settings["paths"] |= {name: path and str(path) for name, path in paths.items()}
        _set_budget(settings, passes * max(words, 1))
        learn_entities(settings, shards, entities, scratch)
        held_out_entities = read_entities(dev_entities, shards)
        if word_list and train is None:
            _distrust_lemmas(settings)
        if names == "spacy":
            tag_jointly(settings)
        if start_from:
            go_on_from(settings, start_from)
        source = load_pipeline(teacher) if teacher else None
        lemmas = None
        if source and names == "fog" and not word_list and _LEMMATIZER in settings["components"]:
            lemmas = teachers_lemmas(source, shards)
        if lemmas:
            _remove(settings, _LEMMATIZER)
        if source:
            nlp = _start_with_teacher(settings, source, lang, start_from)
            nlp.tokenizer.from_bytes(student_tokenizer(source, shards, train, dev))
        else:
            treebank = train or write_word_sample(shards, scratch / "words.conllu")
            nlp = _start_alone(settings, treebank, lang)
        if start_from and (parser := parser_of(nlp)):
            if vocabulary:
                trim_vocabulary(parser, vocabulary)
            if source:
                keep_labels(parser, _labels(source, train))
                start_new_words(parser, start_from, partial(_word_vectors, settings, source))
            renew_segmenter(nlp, start_from)
        favour_new_entities(nlp, start_from)
        run.train(nlp, device, _plan(nlp, in_memory))
        nlp = finished(run.best, names)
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


def _set_size(settings: Config, width: int, vocabulary: int) -> None:
    for part, key, size in ("encoder", "width", width), ("embedding", "max_words", vocabulary):
        if size:
            settings["components"]["fog_parser"]["model"][part][key] = size


def _set_learning(
    settings: Config, learn_rate: float, gold_share: float | None, *, goes_on: bool
) -> None:
    optimizer, corpus = settings["training"]["optimizer"], settings["corpora"]["train"]
    if learn_rate or goes_on:
        optimizer["learn_rate"] = learn_rate or optimizer["learn_rate"] * _RATE_TO_GO_ON
    if gold_share is not None:
        corpus["final_gold_share"] += gold_share - corpus["gold_share"]
        corpus["gold_share"] = gold_share


def _remove(settings: Config, name: str) -> None:
    if name in settings["nlp"]["pipeline"]:
        settings["nlp"]["pipeline"].remove(name)
        del settings["components"][name]
        settings["initialize"]["components"].pop(name, None)


def _labels(teacher: Language, train: Path | None) -> set[str]:
    """Of the teacher's components and of the treebank."""
    gold = {
        label for sentence in (read_conllu(train) if train else ()) for label in sentence.deprels
    }
    return gold.union(*teacher.pipe_labels.values())


def _word_vectors(settings: Config, teacher: Language, words: list[str]) -> np.ndarray | None:
    name = settings["paths"]["transformer"]
    return word_piece_means(name, words).numpy() if name else teacher_vectors(teacher, words)


def _distrust_lemmas(settings: Config) -> None:
    """They are all a model's, so the word list corrects them."""
    for block in settings["initialize"]["components"].values():
        if "word_list" in block:
            block["word_list"]["overrule"] = True


def _start_with_teacher(
    settings: Config, teacher: Language, lang: str | None, start_from: str | None
) -> Language:
    if lang not in (None, teacher.lang):
        raise DistparseError(f"--lang is {lang}, and the teacher's language is {teacher.lang}.")
    learn_by_feature(settings, teacher)
    source = teacher.config.interpolate()
    settings["nlp"] |= {"lang": teacher.lang, "tokenizer": source["nlp"]["tokenizer"]}
    if not settings["paths"].get("transformer"):
        settings["paths"]["transformer"] = _transformer_of(source)
    settings["initialize"]["tokenizer"] = {}
    nlp = init_nlp(settings)
    if teacher.vocab.lookups.has_table("lexeme_norm"):
        nlp.vocab.lookups.set_table("lexeme_norm", teacher.vocab.lookups.get_table("lexeme_norm"))
    if not (settings["paths"]["transformer"] or start_from):
        _start_embeddings(nlp, teacher)
    take_table(nlp, teacher)
    return nlp


def _start_embeddings(nlp: Language, teacher: Language) -> None:
    import torch

    for _, parser in nlp.pipeline:
        if isinstance(parser, FogParser):
            embedding = parser.network.embedding
            if (vectors := teacher_vectors(teacher, [*embedding.vocabulary])) is not None:
                start_from_vectors(embedding, torch.from_numpy(vectors))


def _start_alone(settings: Config, words: Path, lang: str | None) -> Language:
    if lang is None:
        raise DistparseError(
            "Give --teacher, the pipeline that labelled the text, or --lang for text that another "
            "parser labelled."
        )
    check_language(lang)
    settings["nlp"]["lang"] = lang
    if "train" in settings["initialize"].get("tokenizer", {}):
        settings["initialize"]["tokenizer"]["train"] = str(words)
    return init_nlp(settings)


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """The stream makes objects so fast that Python would scan the buffered Docs all the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _transformer_of(config: Config) -> str | None:
    models = (block.get("model") or {} for block in config["components"].values())
    return next(filter(None, ((model.get("encoder") or {}).get("name") for model in models)), None)


def _set_budget(settings: Config, words: float) -> None:
    """Set the steps that train on about so many words, with evenly spaced evaluations."""
    training = settings["training"]
    steps = words / training["batcher"]["size"]
    evaluations = max(math.ceil(steps / training["eval_frequency"]), _FEWEST_EVALUATIONS)
    training["eval_frequency"] = math.ceil(steps / evaluations)
    training["max_steps"] = training["eval_frequency"] * evaluations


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
