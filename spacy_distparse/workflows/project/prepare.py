"""Checking a treebank's splits, and writing the files that training and evaluation read."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...errors import DistparseError
from ...treebank.conllu import raw_paragraphs, read_conllu, write_conllu
from ...treebank.sentence import Sentence, has_space_after
from ...treebank.textfiles import open_output
from ...trees.structure import nonprojective_arcs


@dataclass(frozen=True)
class SplitCounts:
    """`also_in_train` counts held-out sentences whose words are those of a training sentence."""

    sentences: int
    words: int
    multiwords: int
    nonprojective_arcs: int
    also_in_train: int


def without_annotation(sentence: Sentence) -> Sentence:
    """The words, spacing and comments alone. A parser keeps the tags that it is given."""
    return Sentence(
        list(sentence.forms),
        misc=[_spacing(misc) for misc in sentence.misc],
        comments=list(sentence.comments),
        multiwords=[token._replace(misc=_spacing(token.misc)) for token in sentence.multiwords],
    )


def _spacing(misc: str) -> str:
    return "_" if has_space_after(misc) else "SpaceAfter=No"


def _read_split(path: Path, name: str) -> list[Sentence]:
    sentences = list(read_conllu(path, check_trees=True))
    if not any(head >= 0 for sentence in sentences for head in sentence.heads):
        cause = "its HEAD column is empty" if sentences else "it has no sentences"
        raise DistparseError(f"{path}: {cause}. The {name} split needs annotated trees.")
    return sentences


def _count(sentences: list[Sentence], training_words: set[tuple[str, ...]]) -> SplitCounts:
    return SplitCounts(
        sentences=len(sentences),
        words=sum(map(len, sentences)),
        multiwords=sum(len(sentence.multiwords) for sentence in sentences),
        nonprojective_arcs=sum(
            int(nonprojective_arcs(np.array(sentence.heads)).sum()) for sentence in sentences
        ),
        also_in_train=sum(tuple(sentence.forms) in training_words for sentence in sentences),
    )


def prepare_treebank(
    train: Path, dev: Path, test: Path, output: Path, *, xpos: bool = True
) -> dict[str, SplitCounts]:
    """Write each split to `output` as plain CoNLL-U, once all three have been checked.

    The held-out splits also become parser input: `<split>.words.conllu` has gold words and
    sentences, and `<split>.txt` has raw paragraphs. Without `xpos`, that column is left empty.
    """
    sources = {"train": train, "dev": dev, "test": test}
    splits = {name: _read_split(path, name) for name, path in sources.items()}
    _refuse_overwriting(list(sources.values()), output)
    if not xpos:
        splits = {name: [replace(s, xpos=[]) for s in each] for name, each in splits.items()}
    training_words = {tuple(sentence.forms) for sentence in splits["train"]}
    counts = {}
    for name, sentences in splits.items():
        write_conllu(output / f"{name}.conllu", sentences)
        counts[name] = _count(sentences, set() if name == "train" else training_words)
    for name in ("dev", "test"):
        write_conllu(output / f"{name}.words.conllu", map(without_annotation, splits[name]))
        with open_output(output / f"{name}.txt") as file:
            file.write(("\n\n".join(raw_paragraphs(splits[name])) + "\n").encode())
    return counts


def _refuse_overwriting(sources: list[Path], output: Path) -> None:
    held_out = [f"{name}{end}" for name in ("dev", "test") for end in (".words.conllu", ".txt")]
    for name in ("train.conllu", "dev.conllu", "test.conllu", *held_out):
        target = output / name
        if target.exists() and any(s.exists() and target.samefile(s) for s in sources):
            raise DistparseError(
                f"{target} is an input, and would be overwritten. Choose another output folder."
            )
