"""Readers for a student: a treebank and labelled text, mixed in one stream."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch, registry

from ...errors import DistparseError
from .corpus import Reader, Unit, make_example, sentence_examples
from .labelled_text import Piece, find_shards, read_pieces, treebank_pieces
from .noise import add_noise
from .rare_values import extra_copies

_LAST_STRETCH = 0.8
_PIECES_A_SHUFFLE = 20_000


def training_shards(labelled: str | None, dev: str | None, limit: int = 0) -> list[Path]:
    """The files of `find_shards`, without `dev` if that is one of them."""
    held_out = Path(dev).resolve() if dev else None
    shards = [shard for shard in find_shards(labelled) if shard.resolve() != held_out]
    if not shards:
        raise DistparseError(f"{labelled} holds nothing but the dev data. Give other dev data.")
    return shards[: limit or None]


def _endless(pieces: list[Piece], generator: random.Random) -> Iterator[Piece]:
    while pieces:
        yield from generator.sample(pieces, len(pieces))


@dataclass
class _Place:
    """Where a stream stands, between its passes over the labelled text."""

    nlp: Language
    generator: random.Random
    gold: Iterator[Piece]
    words: int = 0
    owed: float = 0.0  # words of the treebank


@dataclass
class MixedCorpus:
    """See `mixed_corpus`."""

    labelled: str | None
    treebank: str | None
    dev: str | None
    total_words: int
    gold_shares: tuple[float, float]
    noise: float
    max_shards: int
    seed: int
    unit: Unit
    endless: bool
    rare_share: float = 0.0
    transcripts: float = 0.0
    entities: str | None = None
    _place: _Place | None = field(default=None, init=False)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        place = self._place
        if self.endless or place is None or place.nlp is not nlp:
            generator = random.Random(self.seed)
            gold = _endless(treebank_pieces(nlp, self.treebank, self.dev), generator)
            place = self._place = _Place(nlp, generator, gold)
        while True:
            yield from self._examples(nlp, self._mixed_pass(place), place.generator)
            if not self.endless:
                return

    def apart(self, nlp: Language) -> tuple[Iterator[Example], Iterator[Example]]:
        """The labelled text and the treebank, once each, for a reader that mixes them itself."""
        generator = random.Random(self.seed)
        labelled = self._labelled_pass(nlp, generator)
        gold = treebank_pieces(nlp, self.treebank, self.dev)
        return self._examples(nlp, labelled, generator), self._examples(nlp, gold, generator)

    def gold_share(self, words: int) -> float:
        """The treebank's share of the stream, after so many words."""
        return self.gold_shares[1 if words > _LAST_STRETCH * self.total_words else 0]

    def _labelled_pass(self, nlp: Language, generator: random.Random) -> Iterator[Piece]:
        shards = training_shards(self.labelled, self.dev, self.max_shards)
        shards += [Path(self.entities)] if self.entities else []
        order = generator.sample(shards, len(shards))
        pieces = (piece for shard in order for piece in read_pieces(nlp, shard, self.dev))
        pool = None
        for pool in minibatch(pieces, _PIECES_A_SHUFFLE):
            if self.rare_share:
                values = [piece.verb_values for piece in pool]
                extra = extra_copies(values, self.rare_share, generator)
                pool += [pool[number].part(nlp.vocab, chosen) for number, chosen in extra]
            yield from generator.sample(pool, len(pool))
        if pool is None:
            raise DistparseError(f"{shards[0]} has only dev sentences and very long ones.")

    def _mixed_pass(self, place: _Place) -> Iterator[Piece]:
        for piece in self._labelled_pass(place.nlp, place.generator):
            yield piece
            place.words += piece.size
            share = self.gold_share(place.words)
            place.owed += piece.size * share / (1 - share)
            while place.owed > 0 and (gold := next(place.gold, None)):
                yield gold
                place.words += gold.size
                place.owed -= gold.size

    def _examples(
        self, nlp: Language, pieces: Iterable[Piece], generator: random.Random
    ) -> Iterator[Example]:
        varied = self.noise + self.transcripts
        for piece in pieces:
            if self.unit == "sentence":
                passage = add_noise(piece.passage(), self.noise, generator, self.transcripts)
                yield from sentence_examples(nlp.vocab, passage)
            elif generator.random() < varied:
                passage = add_noise(piece.passage(), 1.0, generator, self.transcripts / varied)
                yield make_example(nlp.vocab, passage, slice(0, len(passage)), ())
            else:
                yield piece.example(nlp.vocab)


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
    unit: Unit = "sentence",
    endless: bool = True,
    rare_share: float = 0.0,
    transcripts: float = 0.0,
    entities: str | None = None,
) -> Reader:
    """A shuffled stream of sentences or, several times as fast, of paragraphs.

    The treebank supplies `gold_share` of the words, and `final_gold_share` in the last fifth of
    `steps` batches of `batch_words`. `noise` is the share of paragraphs that `add_noise` changes.
    `entities` is a CoNLL-U file without trees, which is read with the labelled text.
    Unless it is `endless`, each reading is the next pass over the labelled text: an epoch for
    `spacy train`, and an end for `spacy debug data`. A verb's person, mood or tense that less than
    `rare_share` of the labelled sentences have is sampled up. `transcripts` is the share of
    paragraphs that lose all their punctuation.
    """
    if not (0 <= gold_share < 1 and 0 <= final_gold_share < 1):
        raise DistparseError("gold_share and final_gold_share must be at least 0 and below 1.")
    shares = gold_share, final_gold_share
    reading = max_shards, seed, unit, endless, rare_share, transcripts, entities
    return MixedCorpus(labelled, treebank, dev, steps * batch_words, shares, noise, *reading)


@registry.readers("distparse.WholeCorpus.v1")
def whole_corpus(
    labelled: str | None,
    treebank: str | None,
    dev: str | None,
    max_shards: int = 0,
    entities: str | None = None,
) -> Reader:
    """One pass over the same data, from which `initialize` takes words and labels.

    With `max_shards = -1`, labelled text is read only where there is no treebank.
    """

    def read(nlp: Language) -> Iterator[Example]:
        yield from (piece.example(nlp.vocab) for piece in treebank_pieces(nlp, treebank, dev))
        if entities:
            yield from (piece.example(nlp.vocab) for piece in read_pieces(nlp, Path(entities), dev))
        if max_shards >= 0 or not treebank:
            for shard in training_shards(labelled, dev, max(max_shards, 0)):
                yield from (piece.example(nlp.vocab) for piece in read_pieces(nlp, shard, dev))

    return read
