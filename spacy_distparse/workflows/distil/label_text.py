"""Streaming plain text through a teacher, into shards of CoNLL-U and votes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, PyTorchShim

from ...catalogue.pipelines import locate
from ...errors import DistparseError
from ...pipeline.components.morphologizer import Morphologizer
from ...pipeline.doc_io.arrays.presets import preset_certain_boundaries
from ...pipeline.doc_io.conllu.export import Exporter
from ...pipeline.doc_io.extensions.confidence import Confidence, read_confidence
from ...pipeline.doc_io.uncut.word_docs import word_doc
from ...pipeline.training.labelled_text import shard_votes
from ...runtime.transformer.torch_layers import quantise_linear_layers
from ...treebank.conllu import write_conllu
from ...treebank.sentence import Sentence, merge_misc
from ...votes.format import SentenceVotes, write_votes
from ...words.readings.rivals import OTHER_FEATS
from ..corpus.parse_job import load_pipeline
from ..corpus.texts import read_texts
from ..jobs.ledger import Ledger, content_digest, lock_folder
from ..jobs.run import gpus_for, run_jobs

_SMALLEST_SHARE = 0.002


@dataclass(frozen=True)
class Shard:
    path: Path
    paragraphs: list[str]
    teacher: str
    device: str
    int8: bool


def label_text(
    text: Path,
    teacher: str,
    output: Path,
    *,
    wrapped: bool = False,
    max_words: int = 0,
    shard_words: int = 50_000,
    int8: bool = False,
    device: str = "cpu",
    workers: int = 1,
    ray: str | None = None,
) -> Iterator[int]:
    """Label `text`, and yield the size of each shard that is done. Finished shards are kept.

    Each line of plain text is a paragraph, unless `wrapped` says that blank lines separate them.
    Words are counted between spaces, and `max_words` is rounded up to a whole shard.
    """
    if int8 and device != "cpu":
        raise DistparseError("--int8 runs on the CPU. Leave out either it or --device.")
    gpus = gpus_for(device, ray)
    origin = {"text": content_digest(text), "teacher": content_digest(locate(teacher))}
    groups = _groups(read_texts(text, wrapped=wrapped), shard_words, max_words)
    shards = (
        Shard(output / f"shard-{number:06d}.conllu.gz", paragraphs, teacher, device, int8)
        for number, paragraphs in enumerate(groups)
    )
    words = 0
    options = {"wrapped": wrapped, "shard_words": shard_words, "int8": int8}
    with lock_folder(output):
        _claim(output, origin | options, teacher)
        for size in run_jobs(label_shard, shards, workers=workers, ray=ray, gpus=gpus):
            words += size
            yield size
    if not words:
        raise DistparseError(f"{text} holds no text to label.")


def _claim(output: Path, origin: Mapping[str, object], teacher: str) -> None:
    """Record how the folder's shards are made, and refuse to mix them with others."""
    ledger = Ledger(output)
    if ledger.origin("labelling") and any(output.glob("*.votes")):
        changed = ledger.changes("labelling", origin)
        if ledger.origin("labelling")["teacher"] == teacher:
            changed.remove("teacher")  # Version 1 knew an installed teacher by its name alone.
        if changed:
            raise DistparseError(
                f"{output} holds shards that were made with another {' and '.join(changed)}. "
                "Choose another output folder, or delete this one."
            )
    ledger.record("labelling", origin)


def count_words(paragraph: str) -> int:
    words = len(paragraph.split())
    # Scripts with few or no spaces have about one word for every five bytes.
    return words if len(paragraph) < 20 * words else len(paragraph.encode()) // 5


def _groups(paragraphs: Iterator[str], size: int, limit: int) -> Iterator[list[str]]:
    group: list[str] = []
    words = total = 0
    for paragraph in paragraphs:
        group.append(paragraph)
        words += count_words(paragraph)
        if words >= size:
            yield group
            total += words
            if 0 < limit <= total:
                return
            group, words = [], 0
    if group:
        yield group


@lru_cache(maxsize=1)
def _teacher(name: str, device: str, int8: bool, folder: Path) -> Language:
    """Loaded once in each worker for each output `folder`."""
    nlp = load_pipeline(name, device)
    for _, component in nlp.pipeline:
        if isinstance(component, Morphologizer):
            component.notes_rivals = True
    for _, component in nlp.pipeline if device == "cpu" else ():
        if isinstance(model := getattr(component, "model", None), Model):
            _speed_up_transformers(model, int8)
        if int8 and not _runs_on_int8(component):
            network = getattr(component, "network", None)
            encoder = getattr(network, "encoder", network)
            if hasattr(encoder, "pretrained"):
                quantise_linear_layers(encoder.pretrained)  # type: ignore[union-attr]
    return nlp


def _runs_on_int8(component: object) -> bool:
    return hasattr(component, "backbone") and component.backbone.engine.name != "torch"


def _speed_up_transformers(model: Model, int8: bool) -> None:
    """For spaCy's own transformer pipelines, such as en_core_web_trf."""
    for node in model.walk():
        if node.name == "with_strided_spans" and "batch_size" in node.attrs:
            # A batch is padded to its longest span, and on a CPU one span fills the kernels.
            node.attrs["batch_size"] = 1
        for shim in node.shims:
            if int8 and isinstance(shim, PyTorchShim):
                quantise_linear_layers(shim._model)  # Thinc has no other way to the module.


def label_shard(shard: Shard) -> int:
    """Write the shard unless it is there. Its votes file comes last, and marks it as whole."""
    if not shard_votes(shard.path).exists():
        nlp = _teacher(shard.teacher, shard.device, shard.int8, shard.path.parent)
        export = Exporter(nlp.vocab)
        sentences, votes = [], []
        docs = [word_doc(nlp.make_doc(paragraph)) for paragraph in shard.paragraphs]
        preset_certain_boundaries(docs)
        for doc in nlp.pipe(docs):
            _require_trees(doc, shard.teacher)
            confidence, rivals = read_confidence(doc), dict(doc.user_data.get(OTHER_FEATS, ()))
            for number, (sentence, tokens) in enumerate(export(doc)):
                sentence.comments = [] if number else ["# newpar"]
                _add_rivals(sentence, tokens, rivals)
                sentences.append(sentence)
                votes.append(teacher_votes(sentence, np.array(tokens), confidence))
        write_conllu(shard.path, sentences)
        write_votes(shard_votes(shard.path), sentences, votes)
    return sum(map(count_words, shard.paragraphs))


def _add_rivals(sentence: Sentence, tokens: list[int], rivals: Mapping[int, str]) -> None:
    for word, token in enumerate(tokens):
        if token in rivals:
            entry = f"{OTHER_FEATS}={rivals[token]}"
            sentence.misc[word] = merge_misc(sentence.misc[word], [entry])


def _require_trees(doc: Doc, teacher: str) -> None:
    if doc.text.strip() and not doc.has_annotation("DEP"):
        raise DistparseError(f"The teacher {teacher} does not parse: it sets no dependencies.")


def teacher_votes(
    sentence: Sentence, tokens: np.ndarray, confidence: Confidence | None
) -> SentenceVotes:
    """The chosen arc with its probability, then the likely heads with the label "_" for any other.

    `tokens` [n] are the words' places in their Doc. A teacher without confidence is certain.
    """
    names = ["_", *sorted(set(sentence.deprels))]
    heads = np.array(sentence.heads)[:, None]
    labels = np.array([[names.index(label)] for label in sentence.deprels])
    shares = np.ones(heads.shape, dtype=np.float32)
    if confidence is not None:
        places = tokens[:, None] + confidence.candidates[tokens]
        rivals = np.where(places == tokens[:, None], 0, tokens.searchsorted(places) + 1)
        shares = np.nan_to_num(confidence.arc[tokens, None], nan=1.0)
        rest = confidence.shares[tokens] - shares * (rivals == heads)
        rest[(rest < _SMALLEST_SHARE) | ~np.isin(places, tokens)] = 0
        heads, shares = np.hstack([heads, rivals]), np.hstack([shares, rest])
        labels = np.hstack([labels, np.zeros_like(rivals)])
    return SentenceVotes.from_dense(heads, labels, shares, names)
