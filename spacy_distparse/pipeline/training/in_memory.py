"""A corpus as a few flat arrays, from which a batch is picked without building a Doc."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch, resolve_dot_names

from ...model.inputs import UNKNOWN, Batch, Words
from ..backbone.backbone import Backbone
from ..backbone.learning import Head, TrainingBatch, batch_loss, training_batch
from ..components.fog_parser import parser_of
from ..heads.classifier import ClassifierHead
from .mixed_corpus import MixedCorpus
from .targets import Targets

_HEADS_A_WORD = 5  # as many as `distparse label` writes
_EXAMPLES_AT_ONCE = 1000
_BATCHES_A_POOL = 50
# Sentences of like length show no boundaries, so each batch adds this share of running text.
_RUNNING_SHARE = 1 / 8
_BOUNDARY_WEIGHT = 0.5  # of what as many boundaries as words would have


@dataclass
class InMemoryCorpus:
    """Words and their right answers, in about 50 bytes a word. Unknown ones are UNKNOWN."""

    heads: Sequence[Head]
    words: Words  # Their IDs are places in a list of the distinct ones.
    sentences: Batch
    gold_from: int  # the first of the sentences that are a treebank's
    boundaries: np.ndarray  # float32 [n], as in `Targets`
    candidates: np.ndarray  # int16 [n, _HEADS_A_WORD]: the heads with the most votes, best first
    shares: np.ndarray  # float16 [n, _HEADS_A_WORD]: their votes
    classes: list[np.ndarray]  # int16 [n, ...]: heads, labels, UPOS, then each head's targets

    @classmethod
    def read(
        cls,
        backbone: Backbone,
        heads: Sequence[Head],
        labelled: Iterable[Example],
        gold: Iterable[Example] = (),
    ) -> Self:
        """Classes are numbered as in the initialized `backbone` and its `heads`."""
        numbers: dict[str, int] = {}
        parts, size, gold_from = [], 0, 0
        for examples in labelled, gold:
            for group in minibatch(examples, _EXAMPLES_AT_ONCE):
                if (batch := training_batch(backbone, group, heads)) is not None:
                    parts.append(_columns(batch, numbers, size))
                    size += len(batch.words)
                    gold_from += len(batch.targets.sentences) * (examples is labelled)
        columns = map(np.concatenate, zip(*parts, strict=True))
        ids, spaces, paragraph_starts, starts, lengths, *answers = columns
        boundaries, candidates, shares, *classes = answers
        words = Words(ids, list(numbers), spaces, paragraph_starts)
        sentences = Batch(starts, lengths)
        return cls(heads, words, sentences, gold_from, boundaries, candidates, shares, classes)

    def batches(
        self, batch_words: int, gold_share: Callable[[int], float], seed: int
    ) -> Iterator[tuple[int, TrainingBatch]]:
        """Endless batches of sentences of like length, each with its pass over the labelled text.

        `gold_share` gives the treebank's share of the words, after so many of them. It has the
        same share of the running text.
        """
        generator = np.random.default_rng(seed)
        sizes = self.sentences.lengths + 1  # with the root
        gold = _shuffled_for_ever(range(self.gold_from, len(sizes)), generator)
        paragraphs = np.append(np.flatnonzero(self.words.paragraph_starts), len(self.words))
        gold_start = self.sentences.starts[self.gold_from :].min(initial=len(self.words))
        labelled_edges = paragraphs[paragraphs <= gold_start]
        gold_edges = paragraphs[paragraphs >= gold_start]
        pools = 1 + sizes[: self.gold_from].sum() // (_BATCHES_A_POOL * batch_words)
        done = 0
        for epoch in count():
            for pool in np.array_split(generator.permutation(self.gold_from), pools):
                chosen, words = pool.tolist(), int(sizes[pool].sum())
                share = gold_share(done + words // 2)
                total = words / (1 - share)
                while words < total and (sentence := next(gold, None)) is not None:
                    chosen.append(sentence)
                    words += int(sizes[sentence])
                done += words
                for rows in _of_like_length(np.array(chosen), sizes, batch_words, generator):
                    is_gold = len(gold_edges) > 1 and generator.random() < share
                    edges = gold_edges if is_gold else labelled_edges
                    running = _some_paragraphs(edges, batch_words * _RUNNING_SHARE, generator)
                    yield epoch, self.batch(rows, running)

    def batch(self, rows: np.ndarray, running: range) -> TrainingBatch:
        """The sentences at `rows`, and after them the words in `running` for their boundaries."""
        chosen = Batch(self.sentences.starts[rows], self.sentences.lengths[rows])
        own = chosen.positions[chosen.is_word]
        at, all_words = np.append(own, running).astype(np.int64), self.words
        sentences = Batch(chosen.lengths.cumsum() - chosen.lengths, chosen.lengths)
        words = replace(
            all_words,
            ids=all_words.ids[at],
            spaces=all_words.spaces[at],
            paragraph_starts=all_words.paragraph_starts[at],
        )
        classes = [column[at].astype(np.int64) for column in self.classes]
        for column in classes:
            column[len(own) :] = UNKNOWN
        heads, labels, upos, *others = classes
        targets = Targets(
            sentences,
            self.boundaries[at],
            heads,
            labels,
            upos,
            dict(zip(sentences.starts.tolist(), self._votes(chosen), strict=True)),
            running=slice(len(own), None),
            boundary_weight=_BOUNDARY_WEIGHT * len(own) / len(running),
        )
        return TrainingBatch(words, targets, dict(zip(self.heads, others, strict=True)))

    def _votes(self, chosen: Batch) -> list[np.ndarray]:
        """float32 [length + 1, length + 1] for each sentence."""
        sentences, columns = chosen.is_word.nonzero()
        at = chosen.positions[sentences, columns]
        votes = np.zeros(chosen.is_word.shape + chosen.is_word.shape[1:], dtype=np.float32)
        for candidates, shares in zip(self.candidates[at].T, self.shares[at].T, strict=True):
            votes[sentences, columns, candidates] += shares
        return [own[:end, :end] for own, end in zip(votes, chosen.lengths + 1, strict=True)]


def in_memory_batches(nlp: Language) -> Iterator[tuple[int, TrainingBatch]] | None:
    """The batches of an initialized student's config, or None if its training needs Docs."""
    config = nlp.config.interpolate()
    training, parser, heads = config["training"], *_parser_and_heads(nlp)
    (corpus,) = resolve_dot_names(config, [training["train_corpus"]])
    needs_docs = (
        parser is None
        or not isinstance(corpus, MixedCorpus)
        or not all(
            isinstance(head, ClassifierHead) and head.fits(parser.backbone) for head in heads
        )
        or list(parser.network.extra_inputs.parameters())  # It reads tags or vectors.
        or hasattr(parser.network.encoder, "read_passages")
        or training["batcher"]["@batchers"] != "distparse.LengthBatcher.v1"
        or (training["max_epochs"], training["accumulate_gradient"]) != (-1, 1)
        or training["frozen_components"]
        or training["annotating_components"]
    )
    if needs_docs:
        return None
    text = InMemoryCorpus.read(parser.backbone, heads, *corpus.apart(nlp))
    return text.batches(training["batcher"]["size"], corpus.gold_share, corpus.seed)


def update(nlp: Language, batch: TrainingBatch, drop: float, losses: dict[str, float]) -> None:
    """What `nlp.update` does with Examples, short of the optimiser's step."""
    parser, heads = _parser_and_heads(nlp)
    if not parser.network.training:
        parser.network.train()
    loss = batch_loss(parser.backbone, batch, drop)
    (loss / int(batch.targets.sentences.lengths.sum())).backward()
    parser.finish_step(loss.item(), None, losses)
    for head in heads:
        head.update([], losses=losses)  # It reports the loss that it has just had.


def _parser_and_heads(nlp: Language) -> tuple[Any, list[Any]]:
    parser = parser_of(nlp)
    return parser, [each for _, each in nlp.pipeline if each is not parser]


def _columns(batch: TrainingBatch, numbers: dict[str, int], offset: int) -> tuple[np.ndarray, ...]:
    """A part of each of the corpus's arrays. New words are added to `numbers`."""
    words, targets = batch.words, batch.targets
    types, type_of = np.unique(words.ids, return_inverse=True)
    found = [numbers.setdefault(words.strings[key], len(numbers)) for key in types.tolist()]
    classes = [targets.heads, targets.labels, targets.upos, *batch.classes.values()]
    candidates = np.zeros((len(words), _HEADS_A_WORD), dtype=np.int16)
    shares = np.zeros(candidates.shape, dtype=np.float16)
    for start, table in targets.votes.items():
        best = np.argsort(-table[1:], axis=1, kind="stable")[:, :_HEADS_A_WORD]
        place = np.s_[start : start + len(best), : best.shape[1]]
        candidates[place], shares[place] = best, np.take_along_axis(table[1:], best, axis=1)
    return (
        np.array(found, dtype=np.int32)[type_of],
        words.spaces,
        words.paragraph_starts,
        targets.sentences.starts + offset,
        targets.sentences.lengths,
        targets.boundaries,
        candidates,
        shares,
        *(column.astype(np.int16) for column in classes),
    )


def _shuffled_for_ever(items: range, generator: np.random.Generator) -> Iterator[int]:
    while items:
        yield from generator.permutation(items).tolist()


def _of_like_length(
    rows: np.ndarray, sizes: np.ndarray, batch_words: int, generator: np.random.Generator
) -> list[np.ndarray]:
    """Cut the sentences at `rows` into batches of equal size, in random order."""
    rows = generator.permutation(rows)
    rows = rows[np.argsort(sizes[rows], kind="stable")]
    ends = sizes[rows].cumsum()
    cuts = np.linspace(0, ends[-1], 1 + int(np.ceil(ends[-1] / batch_words)))[1:-1]
    batches = [batch for batch in np.split(rows, ends.searchsorted(cuts)) if len(batch)]
    return [batches[number] for number in generator.permutation(len(batches))]


def _some_paragraphs(edges: np.ndarray, words: float, generator: np.random.Generator) -> range:
    """Whole paragraphs of about so many words, from anywhere. `edges` are where they meet."""
    start = edges[generator.integers(len(edges) - 1)]
    return range(start, edges[edges.searchsorted(min(start + 1 + words, edges[-1]))])
