"""Readers for a student: a treebank and teacher-labelled text, streamed a shard at a time."""

import random
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ...errors import DistparseError
from .corpus import Reader, Voted, make_example, read_passages, sentence_examples
from .noise import add_noise

_LAST_STRETCH = 0.8
_LONGEST_SENTENCE = 120
_SENTENCES_A_PIECE = 30


def shard_votes(shard: Path) -> Path:
    """The votes file that goes with a shard of labelled text."""
    return shard.with_name(shard.name.removesuffix(".conllu.gz") + ".votes")


def find_shards(folder: str | None, limit: int = 0) -> list[Path]:
    """The finished shards in a folder that `distparse label` wrote; the first `limit` if not 0."""
    found = sorted(Path(folder).glob("shard-*.conllu.gz")) if folder else []
    shards = [shard for shard in found if shard_votes(shard).exists()]
    if not shards:
        raise DistparseError(
            f"There is no labelled text in {folder}. Make it with `distparse label`, "
            "and give its folder as --paths.labelled."
        )
    return shards[: limit or None]


def _size(passage: list[Voted]) -> int:
    """In words and roots, as the batcher counts."""
    return sum(len(sentence) + 1 for sentence, _ in passage)


def _pieces(passages: list[list[Voted]]) -> list[list[Voted]]:
    """A treebank without paragraph marks is one passage, which would not mix with others."""
    step = _SENTENCES_A_PIECE
    return [whole[at : at + step] for whole in passages for at in range(0, len(whole), step)]


def _gold(treebank: str | None, dev: str | None) -> list[list[Voted]]:
    held_out = False if dev is None else None
    return _pieces(read_passages(Path(treebank), held_out=held_out)) if treebank else []


def _endless(items: list, generator: random.Random) -> Iterator:
    while True:
        yield from generator.sample(items, len(items))


@registry.readers("distparse.MixedCorpus.v1")
def mixed_corpus(
    labelled: str | None,
    treebank: str | None,
    dev: str | None,
    steps: int,
    batch_words: int,
    gold_share: float = 0.12,
    final_gold_share: float = 0.3,
    noise: float = 0.1,
    max_shards: int = 0,
    seed: int = 0,
) -> Reader:
    """An endless shuffled stream of sentences. Only the treebank and one shard are in memory.

    The treebank supplies `gold_share` of the words, and `final_gold_share` in the last fifth of
    `steps` batches of `batch_words`. `noise` is the share of passages that `add_noise` changes.
    """
    if not (0 <= gold_share < 1 and 0 <= final_gold_share < 1):
        raise DistparseError("gold_share and final_gold_share must be at least 0 and below 1.")

    def passages(generator: random.Random) -> Iterator[list[Voted]]:
        gold = _gold(treebank, dev)
        next_gold = _endless(gold, generator)
        words, owed = 0, 0.0
        for shard in _endless(find_shards(labelled, max_shards), generator):
            for passage in _pieces(read_passages(shard, votes=shard_votes(shard))):
                yield passage
                words += _size(passage)
                last = words > _LAST_STRETCH * steps * batch_words
                share = final_gold_share if last else gold_share
                owed += _size(passage) * share / (1 - share)
                while gold and owed > 0:
                    yield (passage := next(next_gold))
                    words += _size(passage)
                    owed -= _size(passage)

    def read(nlp: Language) -> Iterator[Example]:
        generator = random.Random(seed)
        for passage in passages(generator):
            examples = sentence_examples(nlp.vocab, add_noise(passage, noise, generator))
            yield from (example for example in examples if len(example) <= _LONGEST_SENTENCE)

    return read


@registry.readers("distparse.WholeCorpus.v1")
def whole_corpus(
    labelled: str | None, treebank: str | None, dev: str | None, max_shards: int = 0
) -> Reader:
    """One pass over the same data, from which `initialize` takes words and labels.

    With `max_shards = -1`, labelled text is read only where there is no treebank.
    """

    def read(nlp: Language) -> Iterator[Example]:
        for passage in _gold(treebank, dev):
            yield make_example(nlp.vocab, passage, slice(0, len(passage)), ())
        if max_shards >= 0 or not treebank:
            for shard in find_shards(labelled, max(max_shards, 0)):
                for passage in _pieces([[item for p in read_passages(shard) for item in p]]):
                    yield make_example(nlp.vocab, passage, slice(0, len(passage)), ())

    return read
