"""Training the last component of a config many times over, resumably.

A job runs the usual training loop. A worker converts the corpus and loads the vectors once for
all its jobs, which for a small member would take as long as the training.
"""

import hashlib
import json
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.initialize import load_vectors_into_model
from spacy.util import fix_random_seed, load_model_from_config, registry
from spacy.vocab import Vocab
from thinc.api import Config
from tqdm import tqdm

from ...atomic import atomic_path
from ...errors import DistparseError
from ...pipeline.doc_io.conllu.docs import sentences_to_word_doc
from ...pipeline.doc_io.conllu.export import Exporter
from ...pipeline.doc_io.multiwords import word_forms
from ...treebank.conllu import Sentence, read_conllu
from ..jobs.ledger import Ledger, file_digest, lock_folder
from ..jobs.run import run_jobs
from ..train.devices import limit_threads
from ..train.loop import Plan
from ..train.loop import train as run_loop
from .folds import assign_folds

_RESULT = "result.json"
_UNFINISHED = "training"  # the folder of a running job's checkpoint and best weights
_SENTENCES_A_DOC = 50


class File(NamedTuple):
    """A path with a hash of its content, so that caches and saved results notice a change."""

    path: str
    digest: str

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(str(path.resolve()), file_digest(path))


class Fold(NamedTuple):
    number: int
    of: int


@dataclass(frozen=True)
class TrainingJob:
    """Train one component, and annotate `files["dev"]` and `files["test"]` with it.

    With a `fold`, train without that fold, annotate it instead, and keep no weights.
    `config` is interpolated, and its corpora read `files`.
    """

    folder: Path
    config: dict[str, Any]
    files: dict[str, File]
    fold: Fold | None = None

    @property
    def fingerprint(self) -> str:
        """Of all that decides the result. Moving the files changes nothing."""
        text = json.dumps([self.config, self.files, self.fold], sort_keys=True, ensure_ascii=False)
        for file in self.files.values():
            text = text.replace(json.dumps(file.path, ensure_ascii=False), "")
        return hashlib.sha256(text.encode()).hexdigest()

    def result(self) -> dict[str, Any] | None:
        """What a finished run of this same job left, if there was one."""
        try:
            found = json.loads((self.folder / _RESULT).read_text(encoding="utf-8"))
        except (FileNotFoundError, ValueError):
            return None
        return None if Ledger(self.folder).changes(_RESULT, {"job": self.fingerprint}) else found


def run_training_jobs(
    jobs: Sequence[TrainingJob], title: str, *, workers: int = 1, ray: str | None = None
) -> list[dict[str, Any]]:
    """Run the jobs that have no result yet, with a progress bar, and return every result."""
    results = [job.result() for job in jobs]
    waiting = [index for index, result in enumerate(results) if result is None]
    with tqdm(desc=title, total=len(jobs), initial=len(jobs) - len(waiting), unit="model") as bar:
        if waiting:
            finished = run_jobs(train, [jobs[i] for i in waiting], workers=workers, ray=ray)
            for result, index in zip(finished, waiting, strict=True):
                results[index] = result
                bar.set_postfix(dev=f"{100 * result['dev_score']:.1f}", refresh=False)
                bar.update()
    return [result for result in results if result is not None]


def train(job: TrainingJob) -> dict[str, Any]:
    """Run a job. Its result is written last, so a folder that has one is complete."""
    config = job.config
    name = config["nlp"]["pipeline"][-1]
    setting = config["nlp"]["lang"], config["initialize"]["vectors"]
    nlp = blank_pipeline(*setting)
    files = tuple(job.files.values())
    examples, dev = (
        _examples(setting, json.dumps(config["corpora"][split]), files)
        for split in ("train", "dev")
    )
    targets = {split: _sentences(job.files[split]) for split in ("dev", "test")}
    if job.fold:
        treebank = _sentences(job.files["train"])
        fold_of = assign_folds(treebank, job.fold.of)
        held_out = {words for words, fold in fold_of.items() if fold == job.fold.number}
        examples = [(words, example) for words, example in examples if words not in held_out]
        targets = {"held_out": [s for s in treebank if tuple(s.forms) in held_out]}

    (job.folder / _RESULT).unlink(missing_ok=True)
    started = time.process_time()
    with lock_folder(job.folder), limit_threads(1):  # The number of workers must not matter.
        ledger, origin = Ledger(job.folder), {"job": job.fingerprint}
        if ledger.changes(_RESULT, origin):
            shutil.rmtree(job.folder / _UNFINISHED, ignore_errors=True)
        ledger.record(_RESULT, origin)
        fix_random_seed(config["training"]["seed"])
        alone = _pipeline_of(name, config, nlp.vocab)
        component: Any = alone.get_pipe(name)
        score = _fit(alone, [e for _, e in examples], [e for _, e in dev], job.folder / _UNFINISHED)
        given = config["corpora"]["dev"]["given"]
        result: dict[str, Any] = {
            split: _annotate(component, input_docs(nlp.vocab, sentences, given))
            for split, sentences in targets.items()
        }
    if not job.fold:
        component.to_disk(job.folder)
        Config(config).to_disk(job.folder / "config.cfg")
    seconds = time.process_time() - started
    result |= {"dev_score": score, "seconds": seconds}
    with atomic_path(job.folder / _RESULT) as partial:
        partial.write_text(json.dumps(result), encoding="utf-8")
    shutil.rmtree(job.folder / _UNFINISHED)
    return result


@lru_cache(maxsize=1)
def blank_pipeline(lang: str, vectors: str | None) -> Language:
    """An empty pipeline with the vectors of the pipeline `vectors`, shared by all callers."""
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise DistparseError(f"spaCy cannot load the language {lang!r}; try xx. {error}") from error
    if vectors:
        try:
            load_vectors_into_model(nlp, vectors)
        except OSError as error:
            raise DistparseError(f"Cannot load vectors from {vectors!r}. {error}") from error
        if not nlp.vocab.vectors.shape[0]:
            raise DistparseError(f"The pipeline {vectors!r} has no word vectors.")
    return nlp


def input_docs(vocab: Vocab, sentences: Sequence[Sentence], given: Sequence[str]) -> list[Doc]:
    """Docs with the sentences' words and the `given` attributes."""
    groups = (
        sentences[i : i + _SENTENCES_A_DOC] for i in range(0, len(sentences), _SENTENCES_A_DOC)
    )
    return [sentences_to_word_doc(vocab, group, annotations=given) for group in groups]


@lru_cache(maxsize=3)
def _sentences(file: File) -> list[Sentence]:
    return list(read_conllu(file.path))


@lru_cache(maxsize=2)
def _examples(
    setting: tuple[str, str | None], corpus: str, files: tuple[File, ...]
) -> list[tuple[tuple[str, ...], Example]]:
    """Each example with its words. `files` is here to keep the cache fresh."""
    reader = registry.resolve({"reader": json.loads(corpus)})["reader"]
    return [(tuple(word_forms(e.predicted)), e) for e in reader(blank_pipeline(*setting))]


def _pipeline_of(name: str, config: dict[str, Any], vocab: Vocab) -> Language:
    """The config's pipeline with only this component."""
    own = {
        "nlp": config["nlp"] | {"pipeline": [name]},
        "components": {name: config["components"][name]},
    }
    return load_model_from_config(Config(config | own), vocab=vocab, auto_fill=True)


def _fit(nlp: Language, examples: list[Example], dev: list[Example], folder: Path) -> float:
    """Train the one component, leave it at its best on `dev`, and return that score."""
    ((name, component),) = nlp.pipeline
    training = nlp.config["training"]
    for key in ("frozen_components", "annotating_components"):
        if training[key]:
            raise DistparseError(f"This workflow does not support training.{key}. Remove it.")
    if not training["logger"]["@loggers"].startswith("spacy.ConsoleLogger"):
        raise DistparseError("This workflow shows its own progress. Remove training.logger.")
    if training["max_epochs"] < 1:
        raise DistparseError("This workflow needs training.max_epochs to be at least 1.")
    options = registry.resolve({"own": nlp.config["initialize"]["components"].get(name, {})})
    component.initialize(lambda: examples, **options["own"])

    def keep_best(*_: object) -> None:
        with atomic_path(folder / "best") as partial:
            partial.write_bytes(component.to_bytes())

    plan = Plan.from_config(nlp, train=lambda _: examples, dev=lambda _: dev)
    score = run_loop(nlp, plan, checkpoint=folder / "checkpoint", keep_best=keep_best)
    component.from_bytes((folder / "best").read_bytes())
    return score


def _annotate(component: Any, docs: list[Doc]) -> dict[str, list]:
    """The columns of all the words, end to end."""
    export = Exporter(component.vocab)
    sentences = [sentence for doc in component.pipe(docs) for sentence, _ in export(doc)]
    columns = ("heads", "deprels") if docs[0].has_annotation("DEP") else ("upos", "xpos")
    return {name: [value for s in sentences for value in getattr(s, name)] for name in columns}
