"""The segmenter on the int8 path."""

from collections.abc import Callable, Mapping

import numpy as np

from ..model.gaps import Gaps
from ..model.inputs import Batch, Words
from ..model.marks import abbreviations, mark_of
from ..model.pieces import mixed_scores
from ..model.transcripts import rescore_transcripts
from .bilstm.encoder import over_states
from .kernels.matrices import FloatLayer, QuantisedLayer
from .kernels.quantise import GATE_STEPS, pad, round_up
from .word_types.cache import TypeRows
from .word_types.loops import score_boundaries, store_products

_LARGEST_STORED = 31.9


class FastTranscriptScorer:
    """`weights` are those of a `TranscriptScorer`, with "transcripts." before their names."""

    def __init__(self, weights: Mapping[str, np.ndarray], instructions: str) -> None:
        before, after, output = (
            weights[f"transcripts.{layer}.weight"] for layer in ("before", "after", "output")
        )
        bias = weights["transcripts.after.bias"]
        self._before = QuantisedLayer(over_states(before), 0 * bias, instructions)
        self._after = QuantisedLayer(over_states(after), bias, instructions)
        output = pad(output, 1, round_up(len(bias)))
        self._output = FloatLayer(output, weights["transcripts.output.bias"], instructions)

    def __call__(self, states: np.ndarray) -> np.ndarray:
        """Log-odds [B, N] from the encoder's `states`, uint8 [B, N + 1, width]."""
        rows = states.reshape(-1, states.shape[2])
        hidden = self._after(rows)
        hidden[1:] += self._before(rows[:-1])
        return self._output(np.maximum(hidden, 0))[:, 0].reshape(len(states), -1)[:, 1:]


class FastSegmenter:
    """The hidden layer is a sum of one term for each word in the window, so terms are cached.

    `weights` are a model's float32 arrays by name. Those of "segmenter." and "embedding.norm." are
    read, and their shapes give every setting. `counts` is the model's vocabulary.
    """

    def __init__(
        self, weights: Mapping[str, np.ndarray], instructions: str, counts: Mapping[str, int]
    ) -> None:
        own = {name.removeprefix("segmenter."): array for name, array in weights.items()}
        gain, offset = weights["embedding.norm.weight"], weights["embedding.norm.bias"]
        spaced, outside = own["spaced"], own["outside"][0]
        project, shift = own["project.weight"], own["project.bias"] + spaced
        # [gap, unit, input]. The leftmost gap that sees a word has it last in its window.
        hidden = own["hidden.weight"].reshape(len(own["hidden.bias"]), -1, len(spaced))
        hidden = hidden.transpose(1, 0, 2)[::-1]
        # A normalized embedding has a known length, which bounds every term. ReLU lets the layer
        # shrink until they all fit the cache, and the output weights grow to match.
        linear = np.linalg.norm(hidden @ project * gain, axis=2)
        fixed = np.stack([project @ offset + shift, spaced, outside], axis=1)
        bound = (linear * project.shape[1] ** 0.5 + np.abs(hidden @ fixed).max(axis=2)).max()
        cues = own.get("cues")
        bound = bound if cues is None else max(bound, np.abs(cues).max())
        shrink = max(float(bound) / _LARGEST_STORED, 1.0)
        units, inputs = map(round_up, hidden.shape[1:])
        terms = pad(hidden / shrink, len(hidden), units, inputs).reshape(-1, inputs)
        size, self._cue_terms = len(terms), None
        if cues is not None:
            self._stems = abbreviations(counts)
            self._cue_terms = np.rint(pad(cues / shrink, len(cues), units) * GATE_STEPS).astype(
                np.int16
            )
            terms = pad(terms, round_up(size + 1), inputs)  # A row ends with the word's mark.
        self._project = FloatLayer(project, shift, instructions)
        self._terms = FloatLayer(terms, np.zeros(len(terms)), instructions)
        self.outside = self._stored(pad(outside, inputs))
        self._unspaced = self._stored(pad(-spaced, inputs))[:size]
        self._bias = pad(own["hidden.bias"] / shrink, units)
        self._output = FloatLayer(own["output.weight"] * shrink, own["output.bias"], instructions)
        has_transcripts = "transcripts.after.bias" in own
        self._transcripts = FastTranscriptScorer(own, instructions) if has_transcripts else None

    def _stored(self, vector: np.ndarray) -> np.ndarray:
        row = np.empty(self._terms.outputs, dtype=np.int16)
        store_products(self._terms, vector[None], row[None])
        return row

    def compute(self, words: list[str], vectors: np.ndarray, rows: np.ndarray) -> None:
        """Fill the cache's `rows`, each like `outside`, for new `words` and their embeddings."""
        store_products(self._terms, self._project(vectors), rows)
        if self._cue_terms is not None:
            rows[:, -1] = [mark_of(word, self._stems) for word in words]

    def score(
        self,
        words: Words,
        types: TypeRows,
        context: np.ndarray | None,
        encode: Callable[[Batch], np.ndarray],
    ) -> np.ndarray:
        """Log-odds [n] that a sentence starts at each word, with an encoder's own mixed in.

        `encode` gives the encoder's states, which only transcripts need.
        """
        spaces, starts = words.spaces.view(np.uint8), words.paragraph_starts.view(np.uint8)
        layers = self._unspaced, self._bias, self._output
        if self._cue_terms is None:
            scores = score_boundaries(types.windows, types.slots, spaces, starts, *layers)
            return scores if context is None else mixed_scores(scores, context)
        gaps = Gaps(types.windows[:, -1][types.slots], spaces, starts)
        shown = types.slots.take(gaps.shown), gaps.spaces, gaps.paragraph_starts
        scores = score_boundaries(types.windows, *shown, *layers, self._cue_terms, gaps.cues)
        if context is not None:
            scores = mixed_scores(scores, context[gaps.shown])
        if scorer := self._transcripts:
            rescore_transcripts(scores, gaps, lambda windows: scorer(encode(windows)))
        return gaps.settle(scores)
