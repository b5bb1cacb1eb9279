"""Parsing packed words: sentences, then trees, labels, tags and confidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..model.engine import Embedded, Encoded, Engine
from ..model.inputs import Batch, Words
from ..runtime.decoding.choices import best_classes, rank_heads
from ..runtime.engine import FastEmbedded
from ..runtime.kernels.instructions import best_instructions
from ..trees.constraints import Constraints
from ..trees.decoders import DECODERS, Decoder
from .arc_search import best_trees
from .boundary_doubts import boundary_factors
from .confidence import CANDIDATES, Temperatures, likeliest
from .crossing_marks import crossing_marks
from .given import FREE, Allowed, Given
from .long_sentences import join_parts, sentence_parts
from .punctuation import uncross_marks
from .sentences import length_batches, refuse_long_sentences, sentences_at, split_sentences
from .ud_rules import Rules
from .word_filter import WordFilter

ROOT_LABEL = 0
NO_LABEL = -1  # for the arcs that join the parts of a long sentence


@dataclass(frozen=True)
class Settings:
    decoder: Decoder
    temperatures: Temperatures
    batch_words: int
    max_sentence_length: int
    confidence: bool
    marginals: bool = False
    boundary_bias: float = 0.0  # added to the log-odds of every sentence boundary
    rules: Rules | None = None  # that the labels and tags keep
    doubts_boundaries: bool = False  # whether confidence allows for wrong sentences

    @property
    def uncrossed_label(self) -> int | None:
        """That of punctuation, if the decoder would let it cross an arc and the rules do not."""
        return self.rules.punctuation if self.rules and not self.decoder.projective else None


@dataclass
class Parse:
    """Arrays over packed words. A head is an index into them, and a root is its own head."""

    starts: np.ndarray  # bool [n]
    heads: np.ndarray  # int [n]
    labels: np.ndarray  # int [n]
    upos: np.ndarray  # int [n]
    summaries: np.ndarray  # float32 [n, width]
    head_confidence: np.ndarray  # float32 [n]
    arc_confidence: np.ndarray  # float32 [n]
    candidates: np.ndarray  # int [n, CANDIDATES]
    candidate_shares: np.ndarray  # float32 [n, CANDIDATES], descending
    filtered: int = 0  # sentences that went through an arc filter
    rescored: int = 0  # those of them whose surviving arcs held no tree

    @property
    def confidence(self) -> tuple[np.ndarray, ...]:
        return self.head_confidence, self.arc_confidence, self.candidates, self.candidate_shares

    @classmethod
    def empty(cls, starts: np.ndarray, summary_width: int) -> "Parse":
        count = len(starts)
        return cls(
            starts,
            heads=np.zeros(count, dtype=np.int64),
            labels=np.zeros(count, dtype=np.int64),
            upos=np.zeros(count, dtype=np.int64),
            summaries=np.empty((count, summary_width), dtype=np.float32),
            head_confidence=np.zeros(count, dtype=np.float32),
            arc_confidence=np.zeros(count, dtype=np.float32),
            candidates=np.zeros((count, CANDIDATES), dtype=np.int64),
            candidate_shares=np.zeros((count, CANDIDATES), dtype=np.float32),
        )


@dataclass
class Scored:
    """One batch with its best trees."""

    batch: Batch
    encoded: Encoded
    padded_scores: np.ndarray  # float32 [B, N + 1, N + 1]
    trees: np.ndarray  # int32 [B, N + 1]
    heads: np.ndarray  # int [words], in CoNLL-U numbering
    label_scores: np.ndarray  # float32 [words, labels]
    constrained: dict[int, Allowed]  # by row, for the sentences with given arcs or spans
    rescored: dict[int, Constraints]  # by row, for those whose surviving arcs held no tree

    @cached_property
    def arc_scores(self) -> np.ndarray:
        """float32 [words, N + 1]: each word's row."""
        return self.padded_scores[self.batch.is_word]

    def words_of(self, row: int) -> slice:
        first = self.batch.lengths[:row].sum()
        return slice(first, first + self.batch.lengths[row])

    def allowed(self, row: int, settings: Settings) -> Allowed:
        """The trees that a sentence's best tree was chosen from."""
        if row in self.constrained:
            return self.constrained[row]
        scores = self.arc_scores[self.words_of(row), : self.batch.lengths[row] + 1]
        return Allowed(
            np.insert(scores, 0, -np.inf, axis=0), settings.decoder, self.rescored.get(row)
        )

    def ranked_heads(self, settings: Settings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The probability [words] of each word's head, and its likeliest heads with theirs.

        Only tree marginals can follow constraints, so constrained sentences get them.
        """
        temperature = settings.temperatures.heads
        chosen, best, shares = rank_heads(
            self.padded_scores,
            self.batch.lengths,
            self.trees,
            temperature,
            CANDIDATES,
            best_instructions(),
        )
        for row in range(len(self.batch)) if settings.marginals else self.constrained:
            own, allowed = self.words_of(row), self.allowed(row, settings)
            marginals = allowed.marginals(temperature * settings.temperatures.trees)
            chosen[own] = marginals[np.arange(len(marginals)), self.heads[own]]
            best[own], shares[own] = likeliest(marginals.astype(np.float32))
        return chosen, best, shares


def score_labels(
    encoded: Encoded, batch: Batch, trees: np.ndarray, given: Given | None = None
) -> np.ndarray:
    """float32 [words, labels] for the arcs of `trees` [B, N + 1]; -inf where a label cannot be."""
    is_root = trees[batch.is_word] == 0
    scores = encoded.label_scores(trees)
    # The root's label goes with the root, and with nothing else.
    scores[is_root] = -np.inf
    scores[:, ROOT_LABEL] = np.where(is_root, 0, -np.inf)
    if given is not None:
        labels = given.labels[batch.positions[batch.is_word]]
        fixed = np.flatnonzero(labels != FREE)
        scores[fixed] = -np.inf
        scores[fixed, labels[fixed]] = 0
    return scores


def score_batches(
    embedded: Embedded,
    sentences: Batch,
    settings: Settings,
    *,
    given: Given | None = None,
    arc_filter: WordFilter | None = None,
) -> Iterator[Scored]:
    """Encode, decode and label the sentences, a batch at a time."""
    for batch in length_batches(sentences, settings.batch_words):
        encoded = embedded.encode(batch)
        survivors = arc_filter.allowed(batch) if arc_filter else None
        scores, trees, rescored = best_trees(encoded, batch, settings.decoder, survivors)
        constrained = given.impose(trees, encoded, batch, settings.decoder) if given else {}
        labels = score_labels(encoded, batch, trees, given)
        if (label := settings.uncrossed_label) is not None:
            is_free = np.repeat(
                [row not in constrained for row in range(len(batch))], batch.lengths
            )
            if uncross_marks(scores, trees, batch, is_free & (labels.argmax(1) == label)):
                labels = score_labels(encoded, batch, trees, given)
        heads = trees[batch.is_word]
        yield Scored(batch, encoded, scores, trees, heads, labels, constrained, rescored)


def parse(
    engine: Engine,
    words: Words,
    preset: np.ndarray,
    settings: Settings,
    *,
    given: Given | None = None,
    arc_filter: WordFilter | None = None,
    tags: np.ndarray | None = None,
) -> Parse:
    """Parse at least one word. `preset` [n] gives boundaries as `split_sentences` takes them.

    `tags` are UPOS classes that the labels should fit, as in `TreeRules.choose`.
    """
    embedded = engine.embed(words)
    boundary_scores = embedded.boundary_scores()
    if settings.boundary_bias:
        boundary_scores = boundary_scores + settings.boundary_bias
    if given is not None:
        preset = given.boundaries(preset, boundary_scores)
    starts = split_sentences(boundary_scores, preset, words)
    sentences, longest = sentences_at(starts), settings.max_sentence_length
    if len(starts) <= longest or sentences.lengths.max() <= longest:
        result = _parse_sentences(embedded, starts, sentences, settings, given, arc_filter, tags)
    else:
        parts = sentence_parts(starts, boundary_scores, longest, ~given.covered if given else None)
        sentences = sentences_at(parts)
        refuse_long_sentences(sentences, words, longest)
        result = _parse_sentences(embedded, parts, sentences, settings, given, arc_filter, tags)
        joined = join_parts(result.heads, starts, given.roots if given else None)
        result.starts, result.labels[joined] = starts, NO_LABEL
        for values in result.head_confidence, result.arc_confidence, result.candidate_shares:
            values[joined] = 0
    if settings.doubts_boundaries and settings.confidence and not settings.marginals:
        _doubt_boundaries(result, boundary_scores, preset, words, given)
    return result


def _doubt_boundaries(
    result: Parse, scores: np.ndarray, preset: np.ndarray, words: Words, given: Given | None
) -> None:
    """Lower the confidence in the arcs that other boundaries would have ruled out."""
    factors = boundary_factors(
        np.asarray(scores, np.float32),
        np.asarray(preset, np.int8),
        np.asarray(words.paragraph_starts, bool),
        result.starts,
        np.asarray(result.heads, np.int64),
    )
    if factors is not None:
        if given is not None:
            factors[given.heads != FREE] = 1
        result.head_confidence *= factors
        result.arc_confidence *= factors
        result.candidate_shares *= factors[:, None]


def _parse_sentences(
    embedded: Embedded,
    starts: np.ndarray,
    sentences: Batch,
    settings: Settings,
    given: Given | None,
    arc_filter: WordFilter | None,
    tags: np.ndarray | None,
) -> Parse:
    """In one compiled call where that can do all that is asked."""
    is_plain = given is None and arc_filter is None and not settings.marginals
    if is_plain and isinstance(embedded, FastEmbedded) and settings.decoder in DECODERS.values():
        temperatures = settings.temperatures[:2] if settings.confidence else (0.0, 0.0)
        projective = settings.decoder.projective
        found: Any = embedded.parse(sentences, projective, temperatures, settings.rules, tags)
        result = Parse(starts, *found[:-1])
        if settings.rules and settings.confidence and np.count_nonzero(found[-1]):
            result.arc_confidence *= _relative_shares(found[-1], settings)
        if (label := settings.uncrossed_label) is not None:
            (crossing,) = crossing_marks(result.heads, starts, result.labels == label).nonzero()
            if len(crossing):
                rows = np.unique(sentences.starts.searchsorted(crossing, "right") - 1)
                again = Batch(sentences.starts[rows], sentences.lengths[rows])
                parse_in_steps(embedded, starts, settings, tags=tags, again=(again, result))
        return result
    return parse_in_steps(embedded, starts, settings, given=given, arc_filter=arc_filter, tags=tags)


def _relative_shares(losses: np.ndarray, settings: Settings) -> np.ndarray:
    """The probability of each label that the rules chose, as a share of the likeliest one's."""
    return np.exp(losses / np.float32(-settings.temperatures.labels))


def parse_in_steps(
    embedded: Embedded,
    starts: np.ndarray,
    settings: Settings,
    *,
    given: Given | None = None,
    arc_filter: WordFilter | None = None,
    tags: np.ndarray | None = None,
    again: tuple[Batch, Parse] | None = None,
) -> Parse:
    """Parse the sentences at `starts`, bool [n], with any engine, decoder and constraints.

    With `again`, only those sentences are parsed, into that result.
    """
    sentences, result = again or (sentences_at(starts), None)
    for scored in score_batches(embedded, sentences, settings, given=given, arc_filter=arc_filter):
        summaries, upos = scored.encoded.summaries()
        result = result or Parse.empty(starts, summaries.shape[1])
        batch = scored.batch
        result.rescored += len(scored.rescored)
        places = batch.positions[batch.is_word]
        roots = np.repeat(batch.starts - 1, batch.lengths)
        result.heads[places] = np.where(scored.heads == 0, places, roots + scored.heads)
        temperature = settings.temperatures.labels if settings.confidence else 0
        labels, label_shares = best_classes(scored.label_scores, temperature, best_instructions())
        if settings.rules:
            scores = scored.label_scores, scored.encoded.tag_scores()
            own = None if tags is None else tags[places]
            labels, upos, losses = settings.rules.choose(scored.heads, batch.lengths, *scores, own)
        result.labels[places] = labels
        result.upos[places] = upos
        result.summaries[places] = summaries
        if settings.confidence:
            sure, best, result.candidate_shares[places] = scored.ranked_heads(settings)
            result.head_confidence[places] = sure
            result.arc_confidence[places] = sure * label_shares
            if settings.rules:
                result.arc_confidence[places] *= _relative_shares(losses, settings)
            result.candidates[places] = np.where(best == 0, places[:, None], roots[:, None] + best)
    assert result is not None
    result.filtered = int(arc_filter.applies(sentences).sum()) if arc_filter else 0
    return result
