"""Scoring the options of a tokenizer's questions from the fixed encoder's lowest layers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import tee
from typing import Any

import numpy as np

from ...model.pieces import spans
from ...model.public_encoder import PublicEncoder
from ...words import linear
from ...words.splitting.chooser import Chooser, revised, stretches
from ...words.splitting.questions import Option, Pieces, Place, Stretch
from ...words.splitting.token_questions import Words
from ..kernels.instructions import best_instructions
from ..kernels.matrices import FloatLayer
from .bert import QuantisedBert
from .cache import cached_weights

_WINDOW = 126  # pieces
_PIECES_AT_ONCE = 288  # MOST_ROWS of products.pyx
_CACHED_WORDS = 20_000


class FixedEncoder:
    """A public encoder without adapters, on the weights that the parsers have mapped already."""

    def __init__(self, encoder: PublicEncoder, config: Mapping[str, Any]) -> None:
        self._shared = shared = cached_weights(encoder)
        self._bert = QuantisedBert(shared.arrays, config, {}, best_instructions())
        self._opening, *_, self._closing = shared.tokenizer.encode("a").ids
        self._window = min(_WINDOW, len(shared.arrays["positions"]) - 2)
        self.word_ids = lru_cache(_CACHED_WORDS)(
            lambda word: shared.tokenizer.encode(word, add_special_tokens=False).ids
        )

    def pieces(self, text: str) -> Pieces:
        encoding = self._shared.tokenizer.encode(text, add_special_tokens=False)
        # A character that the encoder drops belongs to the piece before it.
        owners = [0] * len(text)
        starts = [start for start, _ in encoding.offsets]
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(text)], strict=False)):
            owners[start:end] = [number] * (end - start)
        return Pieces(encoding.ids or [self._closing], owners)

    def read(self, lines: Iterable[str]) -> Iterator[tuple[Pieces, np.ndarray]]:
        """Each line's pieces and their vectors, float32 [pieces, width]. No line sees another."""
        waiting: list[Pieces] = []
        for line in lines:
            pieces = self.pieces(line)
            if waiting and sum(len(each.ids) + 2 for each in (*waiting, pieces)) > _PIECES_AT_ONCE:
                yield from zip(waiting, self._states(waiting), strict=True)
                waiting = []
            waiting.append(pieces)
        if waiting:
            yield from zip(waiting, self._states(waiting), strict=True)

    def _states(self, lines: Sequence[Pieces]) -> list[np.ndarray]:
        ids: list[int] = []
        lengths = []
        rows: list[list[int]] = [[] for _ in lines]
        for own, line in zip(rows, lines, strict=True):
            for start, first, last, end in spans(len(line.ids), self._window):
                own += range(len(ids) + 1 + first - start, len(ids) + 1 + last - start)
                ids += self._opening, *line.ids[start:end], self._closing
                lengths.append(end - start + 2)
        states = self._bert(np.array(ids), np.array(lengths, dtype=np.int64))
        return [states[own] for own in rows]


def rows_of(options: Sequence[Option], pieces: Pieces) -> np.ndarray:
    """The pieces that each option reads, int [options, offsets]. -1 stands for none."""
    owners = pieces.owners
    return np.array([[owners[at] if at >= 0 else -1 for at in each.offsets] for each in options])


class OptionNetwork:
    """The twin of `pipeline.training.chooser_network.ChooserNetwork`, from its arrays."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._narrow, self._hidden, self._output = (
            FloatLayer(arrays[f"{name}.weight"], arrays[f"{name}.bias"], best_instructions())
            for name in ("narrow", "hidden", "output")
        )
        self._table = arrays["table.weight"]  # Its first row is zero.

    def __call__(self, states: np.ndarray, rows: np.ndarray, features: np.ndarray) -> np.ndarray:
        """The options' scores, given the `rows` of `states` and of the table that each reads."""
        narrowed = np.zeros((len(states) + 1, self._narrow.outputs), dtype=np.float32)
        narrowed[:-1] = self._narrow(states)[:, : self._narrow.outputs]
        hidden = self._hidden(narrowed[rows].reshape(len(rows), -1))[:, : self._hidden.outputs]
        return self._output(np.maximum(hidden + self._table[features].sum(axis=1), 0))[:, 0]


class Reviser:
    """Answers a `Chooser`'s questions."""

    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser
        self._encoder = FixedEncoder(chooser.encoder, chooser.config)
        self._network = OptionNetwork(chooser.arrays)
        self._numbers = {feature: row for row, feature in enumerate(chooser.features, 1)}

    def __call__(self, text: str, places: Sequence[Place], fixed: set[int]) -> list[Place]:
        """The tokens of a text, from the splitter's own. Those at the `fixed` offsets stay."""
        topic = self._chooser.topic
        parts, again = tee(stretches(topic, text, places))
        readings = self._encoder.read(stretch.line for stretch in again)
        answers = (
            (place, words)
            for stretch, (pieces, states) in zip(parts, readings, strict=True)
            for place, words in self._answers(stretch, pieces, states)
            if place.start not in fixed
        )
        return revised(topic, text, places, answers)

    def _answers(
        self, stretch: Stretch, pieces: Pieces, states: np.ndarray
    ) -> Iterator[tuple[Place, Words | None]]:
        questions = list(self._chooser.topic.questions(stretch, pieces, self._encoder.word_ids))
        if not questions:
            return
        every = [option for question in questions for option in question.options]
        features = [[self._numbers.get(each, 0) for each in option.features] for option in every]
        scores = iter(self._network(states, rows_of(every, pieces), np.array(features)).tolist())
        weights = self._chooser.weights
        for token, options in questions:
            score, words = max(
                (next(scores) + linear.score(weights, option.features), option.words)
                for option in options
            )
            yield stretch.places[token], words if score > 0 else None
