"""The consensus of several CoNLL-U files with the same words."""

import unicodedata
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from ...errors import DistparseError
from ...treebank.conllu import Sentence, read_conllu
from ...treebank.textfiles import source_name
from ...trees.decoders import Decoder
from ...votes.consensus import NO_LABEL, Ballot, Tally
from ...votes.schemes import check_schemes

MAX_SENTENCE_LENGTH = 2000


def vote_files(paths: Sequence[Path], decoder: Decoder, *, confidence: bool) -> list[Sentence]:
    """The first file's sentences with the consensus trees. A word whose head is "_" abstains."""
    names = [source_name(path) for path in paths]
    read = {path: list(read_conllu(path)) for path in dict.fromkeys(paths)}
    base = read[paths[0]]
    ballots = []
    for name, path in zip(names, paths, strict=True):
        _check_same_words(names[0], base, name, read[path])
        heads = [head for sentence in read[path] for head in sentence.heads]
        if heads and max(heads) < 0:
            raise DistparseError(f"{name} has nothing to vote with: its HEAD column is empty.")
        labels = [NO_LABEL if d == "_" else d for sentence in read[path] for d in sentence.deprels]
        ballots.append(Ballot.from_trees(heads, labels))
    check_schemes({name: set(b.labels) for name, b in zip(names, ballots, strict=True)})
    for sentence in base:
        if len(sentence) > MAX_SENTENCE_LENGTH:
            raise DistparseError(
                f"{sentence.place}: this sentence has {len(sentence):,} words, and the limit is "
                f"{MAX_SENTENCE_LENGTH:,}. Split it."
            )
    trees = Tally.count(ballots, [len(sentence) for sentence in base]).decode(decoder)
    marks = [
        [f"ArcConf={arc:.3f}", f"HeadConf={head:.3f}"] if confidence else []
        for head, arc in zip(trees.head_shares.tolist(), trees.arc_shares.tolist(), strict=True)
    ]
    result, start = [], 0
    for sentence in base:
        words = slice(start, start + len(sentence))
        heads = trees.heads[words].tolist()
        result.append(sentence.with_tree(heads, trees.labels[words], marks[words]))
        start = words.stop
    return result


def _check_same_words(name: str, ours: list[Sentence], other: str, theirs: list[Sentence]) -> None:
    for number, (left, right) in enumerate(zip(ours, theirs, strict=False), start=1):
        if left.forms == right.forms:
            continue
        forms = ([unicodedata.normalize("NFC", form) for form in s.forms] for s in (left, right))
        for word, pair in enumerate(zip_longest(*forms), start=1):
            if pair[0] != pair[1]:
                found = ["the end of the sentence" if form is None else repr(form) for form in pair]
                named = f" ({left.sent_id})" if left.sent_id else ""
                raise DistparseError(
                    f"The files differ at word {word} of sentence {number}{named}: {found[0]} in "
                    f"{left.place}, but {found[1]} in {right.place}. "
                    "Give every parser the same words and sentences."
                )
    if len(ours) != len(theirs):
        shorter, count = (name, len(ours)) if len(ours) < len(theirs) else (other, len(theirs))
        extra = max(ours, theirs, key=len)[count]
        raise DistparseError(
            f"{shorter} ends after {count} sentences, so it lacks sentence {count + 1} "
            f"({extra.sent_id or extra.text[:40]!r}) of {extra.place}."
        )
