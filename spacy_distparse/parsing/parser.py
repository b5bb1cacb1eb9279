"""One model, ready to parse, score, list the k best and calibrate packed words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model.description import Calibration
from ..model.engine import Embedded, Engine
from ..model.inputs import Batch, Words
from .confidence import Temperatures, fit_temperature
from .driver import Parse, Scored, Settings, parse, score_batches, score_labels
from .given import Given
from .sentences import fit_boundary_bias, refuse_long_sentences
from .tree_calibration import fit_tree_factor
from .word_filter import WordFilter


class LabelledTree(NamedTuple):
    heads: np.ndarray  # int [words], in CoNLL-U numbering
    labels: np.ndarray  # int [words]
    probability: float  # of these heads, among all allowed trees


@dataclass(frozen=True)
class Parser:
    """In every method, `given` requires arcs and spans, and `arc_filter` rules arcs out.

    `tags` are UPOS classes that the labels should fit, as in `TreeRules.choose`.
    """

    engine: Engine
    settings: Settings

    def parse(
        self,
        words: Words,
        preset: np.ndarray,
        *,
        given: Given | None = None,
        arc_filter: WordFilter | None = None,
        tags: np.ndarray | None = None,
    ) -> Parse:
        """Find the sentences of at least one word, and their trees, tags and confidence."""
        return parse(
            self.engine, words, preset, self.settings, given=given, arc_filter=arc_filter, tags=tags
        )

    def score(
        self,
        words: Words,
        sentences: Batch,
        *,
        given: Given | None = None,
        arc_filter: WordFilter | None = None,
        embedded: Embedded | None = None,
    ) -> Iterator[Scored]:
        """All the scores and the best trees of known sentences, in batches of like length.

        A caller that comes back to the same words keeps `engine.embed(words)` as `embedded`.
        """
        refuse_long_sentences(sentences, words, self.settings.max_sentence_length)
        embedded = embedded or self.engine.embed(words)
        return score_batches(embedded, sentences, self.settings, given=given, arc_filter=arc_filter)

    def kbest(
        self,
        words: Words,
        sentence: slice,
        k: int,
        *,
        given: Given | None = None,
        arc_filter: WordFilter | None = None,
        embedded: Embedded | None = None,
        tags: np.ndarray | None = None,
    ) -> list[LabelledTree]:
        """The exact `k` best trees of one sentence, best first, or all if it has fewer."""
        start, end = sentence.start, sentence.stop
        batch = Batch(np.array([start]), np.array([end - start], dtype=np.int32))
        if given is not None:
            given.refuse_crossed_edges(start, end)
        (scored,) = self.score(words, batch, given=given, arc_filter=arc_filter, embedded=embedded)
        temperature = self.settings.temperatures.heads * self.settings.temperatures.trees
        trees = []
        for heads, probability in scored.allowed(0, self.settings).best(k, temperature):
            scores = score_labels(scored.encoded, batch, np.insert(heads, 0, 0)[None], given)
            labels = scores.argmax(axis=1)
            if rules := self.settings.rules:
                own = None if tags is None else tags[sentence]
                labels, *_ = rules.choose(
                    heads, batch.lengths, scores, scored.encoded.tag_scores(), own
                )
            trees.append(LabelledTree(heads, labels, probability))
        return trees

    def calibrate(
        self,
        words: Words,
        sentences: Batch,
        heads: np.ndarray,
        labels: np.ndarray,
        starts: np.ndarray,
    ) -> Calibration:
        """Fit confidence, and the readiness to end a sentence, to the mistakes on held-out text.

        `heads` [n] are in CoNLL-U numbering and `labels` [n] are classes, both negative where
        unknown. `starts` [n] is 1 where a sentence starts, -1 where none does, and else 0.
        """
        embedded = self.engine.embed(words)
        batches = list(self.score(words, sentences, embedded=embedded))
        head_choices, label_choices = [], []
        for scored in batches:
            places = scored.batch.positions[scored.batch.is_word]
            known, right = heads[places] >= 0, heads[places] == scored.heads
            head_choices.append((scored.arc_scores[known], scored.heads[known], right[known]))
            # `arc_confidence` multiplies by the label's probability given the right head.
            best = scored.label_scores[right].argmax(axis=1)
            label_choices.append((scored.label_scores[right], best, best == labels[places][right]))
        temperature = _fit(head_choices)
        factor = fit_tree_factor(batches, heads, self.settings, temperature)
        gaps = (starts != 0) & ~words.paragraph_starts
        return Calibration(
            list(Temperatures(temperature, _fit(label_choices), factor)),
            fit_boundary_bias(embedded.boundary_scores()[gaps], starts[gaps] > 0),
        )


def _fit(blocks: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> float:
    scores, chosen, right = zip(*blocks, strict=True)
    outcomes = np.concatenate(right)
    if outcomes.all() or not outcomes.any():
        return 1.0  # Without both outcomes, the best fit is at an extreme.
    return fit_temperature(list(scores), np.concatenate(chosen), outcomes)
