"""Training a transformer teacher on a treebank, or on those of several languages."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import load_config
from thinc.api import Config

from ...catalogue.languages import ANY
from ...catalogue.models import how_to_install, installed_folder, is_ready, ready_name
from ...catalogue.pipelines import load_pipeline, saved_pipeline
from ...errors import DistparseError
from ...pipeline.training.corpus import dev_corpus, read_passages
from ...treebank.conllu import read_conllu
from ..multilingual.corpus import JointCorpus, Source
from ..multilingual.joint import train_joint
from ..project.configs import config_path
from ..train.run import origin_of, training_run
from ..train.treebank import check_language
from .student import finished
from .teacher_features import copy_values

MULTILINGUAL = "FacebookAI/xlm-roberta-base"
_WHOLE_RATE = 0.00008  # The config's rate suits adapters, and would wreck other weights.
_FEATURES = "fog_morphologizer"
_EPOCHS = 3
_EPOCH_WORDS = 150_000
_DEV_SENTENCES = 40  # from each treebank of a joint teacher


def train_teacher(
    train: Path,
    dev: Path,
    output: Path,
    *,
    lang: str,
    text: Path | None = None,
    transformer: str = "",
    layers: int | None = None,
    rank: int | None = None,
    epochs: float = 0,
    device: str = "cpu",
    overwrite: bool = False,
    start_from: str | None = None,
    word_list: Path | None = None,
) -> None:
    """Train configs/teacher.cfg, by default with adapters on an encoder that knows `lang`.

    `start_from` is another teacher, whose encoder is then tuned in place of `transformer`. Beyond
    English it is the ready model of many languages, unless the encoder is described here.
    """
    check_language(lang)
    if not (start_from or transformer or lang == "en") and layers is None and rank is None:
        start_from = _usual_start()
    if start_from:
        config = _config_after(start_from, lang, (transformer, layers, rank))
    else:
        config = _config(lang, transformer, layers, rank)
    paths = {"train": train, "dev": dev, "text": text, "start_from": start_from}
    paths["word_list"] = word_list
    config["paths"] |= {name: path and str(path) for name, path in paths.items()}
    _set_steps(config, [train], epochs)
    with training_run(output / "model-last", origin_of(config), overwrite=overwrite) as run:
        nlp = init_nlp(config)
        if start_from and config["components"][_FEATURES].get("by_feature"):
            source: Any = load_pipeline(start_from).get_pipe(_FEATURES)
            copy_values(source.network, nlp.get_pipe(_FEATURES))  # type: ignore[arg-type]
        run.train(nlp, device)
        nlp = finished_teacher(run.best, dev)
        if start_from and is_ready(start_from):  # A folder's path would mean nothing to others.
            nlp.meta["sources"] = [{"name": start_from}]
        run.finish(nlp)


def finished_teacher(checkpoint: Path, dev: Path) -> Language:
    """Rounded, and calibrated on all of `dev`. In training, a sample of that saves time."""
    nlp = finished(checkpoint)
    nlp.get_pipe("fog_parser").calibrate(dev_corpus(str(dev))(nlp))  # type: ignore[attr-defined]
    return nlp


def train_joint_teacher(
    treebanks: Sequence[Path],
    output: Path,
    *,
    transformer: str = "",
    layers: int | None = None,
    rank: int | None = None,
    epochs: float = 0,
    device: str = "cpu",
    overwrite: bool = False,
) -> None:
    """Train one teacher on the trees and UPOS of all `treebanks`, for others to start from."""
    config = _config("xx", transformer, layers, rank)
    config["nlp"]["pipeline"] = ["fog_parser"]
    config["nlp"]["tokenizer"] = {"@tokenizers": "spacy.Tokenizer.v1"}
    config["components"] = {"fog_parser": config["components"]["fog_parser"]}
    config["initialize"] |= {"tokenizer": {}, "components": {}}
    config["training"]["before_to_disk"] = None
    origin = origin_of(config, treebanks=treebanks, epochs=epochs)
    with training_run(output / "model-last", origin, overwrite=overwrite) as run:
        sources = [_source(path, held_out=False) for path in treebanks]
        dev = [_source(path, held_out=True).sentences[:_DEV_SENTENCES] for path in treebanks]
        corpus = JointCorpus(sources, dev=[Source(None, [own]) for own in dev if own])
        if not corpus.dev:
            raise DistparseError("The treebanks have too few sentences to hold some out. Add more.")
        sizes = [sum(map(len, source.sentences)) for source in sources]
        # An epoch reads the smallest once, and the others in the corpus's shares.
        epoch = _epoch_words(sum(math.sqrt(size * min(sizes)) for size in sizes))
        nlp = train_joint(run, config, corpus, math.ceil((epochs or _EPOCHS) * epoch), device)
        nlp.get_pipe("fog_parser").calibrate(corpus.dev_examples(nlp))  # type: ignore[attr-defined]
        run.finish(nlp)


def _source(path: Path, *, held_out: bool) -> Source:
    passages = read_passages(path, held_out=held_out)
    return Source(None, [[sentence for sentence, _ in own] for own in passages], has_features=False)


def _usual_start() -> str | None:
    """The ready model of many languages, if it is installed. The user is told either way."""
    name = ready_name(ANY, kind="accurate")
    if name and installed_folder(name):
        print(f"Starting from {name}. For the bare encoder, give --layers 8.", file=sys.stderr)
        return name
    better = f" A small treebank does better from {name}. {how_to_install(name)}" if name else ""
    print(f"Starting from the bare encoder {MULTILINGUAL}.{better}", file=sys.stderr)
    return None


def _config_after(teacher: str, lang: str, given: tuple[str, int | None, int | None]) -> Config:
    """With that teacher's network. A `given` transformer, layers and rank must be its own."""
    start = load_config(saved_pipeline(teacher) / "config.cfg", interpolate=True)
    model = start["components"].get("fog_parser", {}).get("model", {})
    if "name" not in (encoder := model.get("encoder", {})):
        raise DistparseError(f"{teacher} is no teacher: its fog_parser has no transformer.")
    own = encoder["name"], encoder["layers"], encoder.get("rank", 0)
    if any(a and a != b for a, b in zip(given, own, strict=True)):
        raise DistparseError("--start-from brings its own --transformer, --layers and --rank.")
    config = _config(lang, *own)
    config["components"]["fog_parser"]["model"] = model
    if lang == ANY or start["nlp"]["lang"] != lang:
        # Other languages' tags, features and lemma rules are not this treebank's.
        for name, options in config["initialize"]["components"].items():
            options |= {"pull": 0.0} if name == "fog_parser" else {"start_from": None}
        if start["components"].get(_FEATURES, {}).get("by_feature"):
            config["components"][_FEATURES]["by_feature"] = True
    return config


def _config(lang: str, transformer: str, layers: int | None, rank: int | None) -> Config:
    """The config's number of layers is for the default encoders. Another keeps all by default."""
    check_language(lang)
    config = load_config(config_path("teacher"), overrides={"nlp.lang": lang})
    encoder = config["components"]["fog_parser"]["model"]["encoder"]
    if transformer or lang != "en":
        config["paths"]["transformer"] = transformer or MULTILINGUAL
    if transformer or layers is not None:
        encoder["layers"] = layers or 0
    if rank is not None:
        encoder["rank"] = rank
    if not encoder["rank"]:
        config["training"]["optimizer"]["pretrained_rate"] = _WHOLE_RATE
    return config


def _set_steps(config: Config, files: Sequence[Path], epochs: float) -> None:
    epoch = _epoch_words(sum(len(sentence) for path in files for sentence in read_conllu(path)))
    training = config["training"]
    training["max_steps"] = math.ceil((epochs or _EPOCHS) * epoch / training["batcher"]["size"])
    training["eval_frequency"] = math.ceil(training["max_steps"] / 2)


def _epoch_words(words: float) -> float:
    """An epoch reads a small treebank several times, so that one number of epochs suits all."""
    return max(words, math.sqrt(words * _EPOCH_WORDS), _EPOCH_WORDS / 10)
