"""From a file to its review."""

import unicodedata
from collections.abc import Callable
from pathlib import Path

import numpy as np
from spacy.util import minibatch
from tqdm import tqdm

from ..errors import DistparseError
from ..parsing.seen import seen_share
from ..treebank.conllu import Sentence, parse_block, parse_conllu
from ..treebank.textfiles import source_name
from ..workflows.corpus.parse_job import PassageParser, load_pipeline
from ..workflows.corpus.parse_settings import ParseSettings
from ..workflows.corpus.passages import Passage
from ..workflows.corpus.reading import find_sources, read_passages
from .doubts import Doubts, Judge
from .jackknife import jackknife_doubts
from .ranking import Review, is_annotated

# Treebanks repeat a few sentences, such as signatures, across their splits.
_SEEN_ENOUGH_TO_WARN = 0.1


def review_file(
    path: Path,
    kind: str | None,
    settings: ParseSettings,
    *,
    folds: int | None = None,
    workers: int = 1,
    by_arc: bool | None = None,
    warn: Callable[[str], None],
) -> Review:
    """Judge a file with `settings.model` or, given `folds`, with parsers trained on the file.

    `kind` is as for `distparse parse --input`, and text gets the same sentences and IDs as there.
    """
    name = source_name(path)
    if path.is_dir():
        raise DistparseError(f"{name} is a folder. Review takes one file at a time.")
    (source,) = find_sources([path], kind)
    passages = list(read_passages([source], settings))
    for passage in passages:
        if passage.error:
            raise DistparseError(passage.error)
    sentences = [_annotated(passage) for passage in passages if passage.kind == "conllu"]
    annotated = is_annotated(sentences)
    if passages and source.kind != "conllu" and not folds:
        parser = PassageParser(settings)
        nlp, sentences = parser.nlp, _split_into_words(parser, passages)
    elif passages and not folds:
        nlp = load_pipeline(settings.model)
    elif passages and not annotated:
        raise DistparseError(
            f"--jackknife learns from the file's own trees, and {name} has none. "
            "Give a CoNLL-U treebank, or use --model."
        )
    if not sentences:
        raise DistparseError(f"{name} holds no sentences.")

    if folds:
        doubts = jackknife_doubts(sentences, folds, workers=workers)
    else:
        judge = Judge(nlp, sentences)
        doubts = list(judge(tqdm(sentences, unit=" sentences", disable=None, leave=False)))
        record = judge.parser.network.description.get("seen", "")
        share = seen_share(record, np.concatenate(judge.hashes))
        if share >= _SEEN_ENOUGH_TO_WARN:
            remedy = " Use --jackknife 5, which judges every sentence unseen." if annotated else ""
            warn(
                f"The model was trained on about {share:.0%} of the sentences in {name}, so it "
                f"has learned their errors too and doubts them too little.{remedy}"
            )
        elif annotated and (agreed := _agreement(sentences, doubts)) < 0.5:
            warn(
                f"The model agrees with only {agreed:.0%} of the heads in {name}, so it may not "
                "know its language or scheme. Give another --model, or use --jackknife 5."
            )
    return Review(Path(name).name, sentences, doubts, annotated if by_arc is None else by_arc)


def _agreement(sentences: list[Sentence], doubts: list[Doubts]) -> float:
    heads = np.concatenate([sentence.heads for sentence in sentences])
    proposed = np.concatenate([found.heads for found in doubts])
    return float((heads == proposed)[heads >= 0].mean())


def _annotated(passage: Passage) -> Sentence:
    """Cycles and extra roots are let through: they are among the errors to be found."""
    return parse_block(unicodedata.normalize("NFC", passage.text), passage.file, passage.line)


def _split_into_words(parser: PassageParser, passages: list[Passage]) -> list[Sentence]:
    sentences = []
    for group in minibatch(passages, 200):
        sentences += parse_conllu(parser(group).output.decode(), group[0].file)
    for sentence in sentences:
        sentence.heads, sentence.deprels = [-1] * len(sentence), ["_"] * len(sentence)
    return sentences
