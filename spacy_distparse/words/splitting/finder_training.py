"""Teaching a `WordFinder`: its dictionary by counting, and its weights by averaged perceptron."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np

from .characters import APART, SYMBOL, is_ruled
from .finder import PLACES, WordFinder
from .gold import WrittenPassage, passage_text
from .lattice import LONGEST_KNOWN, Lattice
from .units import Units

_FOLDS = 10
_CHUNKS_IN_BLOCK = 50
_PASSES = 6
_STEP = 2.0
_MARGIN = 40.0
_FEWEST_ROWS, _MOST_ROWS = 1 << 12, 1 << 20
# A word's grade is from these: how often its string is a word, and then how often it is seen.
_SHARES = 0.03, 0.15, 0.4, 0.7, 0.95
_COUNTS = 2, 4, 16


def learn_finder(
    passages: Sequence[WrittenPassage], scripts: Collection[str], old: WordFinder | None = None
) -> WordFinder:
    """Fit the passages, starting from what `old` knows."""
    scripts = {*scripts, *(old.scripts if old else ())}
    units, cuts, chunks = _gold_units(passages, scripts)
    blocks = max(_FOLDS, len(chunks) // _CHUNKS_IN_BLOCK)
    folds = [number * blocks // len(chunks) % _FOLDS for number in range(len(chunks))]
    words, grades = _graded_words(units, cuts, chunks, folds, old.words if old else {})
    lattice = Lattice(words)
    rows = min(max(4 << len(units).bit_length(), _FEWEST_ROWS), _MOST_ROWS)
    rows = max(rows, len(old.weights)) if old else rows
    weights = np.zeros((2, rows, PLACES), dtype=np.float32)
    if old:  # A row is a hash's lowest bits, so a larger table repeats a smaller one.
        weights[0] = np.tile(old.weights, (rows // len(old.weights), 1))
    chance = np.random.default_rng(0)
    order = np.concatenate([chance.permutation(len(chunks)) for _ in range(_PASSES)]).tolist()
    for done, number in enumerate(order):
        start, end = chunks[number]
        gold, known = cuts[start : end + 1], grades[folds[number]]
        lattice.update(units[start:end], gold, known, weights, _MARGIN, _STEP, done / len(order))
    average = np.rint(weights[0] - weights[1]).clip(-127, 127).astype(np.int8)
    return WordFinder(scripts, dict(zip(words, grades[-1].tolist(), strict=True)), average)


def as_found(passage: WrittenPassage) -> WrittenPassage:
    """With a space at each cut that is the finder's, so that the rules learn only the others."""
    follows = [*(token.form[0] for token in passage[1:]), " "]
    return [
        token if is_ruled(token.form[-1]) and is_ruled(after) else token._replace(space=True)
        for token, after in zip(passage, follows, strict=True)
    ]


def _gold_units(
    passages: Sequence[WrittenPassage], scripts: Collection[str]
) -> tuple[np.ndarray, np.ndarray, list[tuple[int, int]]]:
    """All the units, uint8 [units + 1] for the gaps that are cut, and each chunk's units."""
    texts = [passage_text(passage) + " " for passage in passages]
    text = "".join(texts)
    is_edge = np.zeros(len(text) + 1, dtype=bool)
    offset = 0
    for passage, own in zip(passages, texts, strict=True):
        is_edge[offset + np.cumsum([len(token.form) + token.space for token in passage])] = True
        offset += len(own)
    units = Units(scripts)(text, 0, len(text))
    apart = units[:, 0] & APART > 0
    cuts = np.r_[True, is_edge[units[:, 1]] | apart] | np.r_[apart, True]
    spaces = np.flatnonzero(units[:, 0] & SYMBOL == ord(" ")).tolist()
    chunks = [(start + 1, end) for start, end in pairwise([-1, *spaces]) if start + 1 < end]
    return units, cuts.astype(np.uint8), chunks


def _graded_words(
    units: np.ndarray,
    cuts: np.ndarray,
    chunks: list[tuple[int, int]],
    folds: list[int],
    old: Mapping[str, int],
) -> tuple[list[str], np.ndarray]:
    """The words, and uint8 [folds + 1, words]: their grades without each fold, and then with all.

    If training saw every word in the dictionary, the model would never build a new one.
    """
    symbols = "".join(map(chr, (units[:, 0] & SYMBOL).tolist()))
    uses = [Counter[str]() for _ in range(_FOLDS)]
    for (start, end), fold in zip(chunks, folds, strict=True):
        edges = (start + np.flatnonzero(cuts[start : end + 1])).tolist()
        uses[fold].update([symbols[first:last] for first, last in pairwise(edges)])
    words = sorted(word for word in set(old).union(*uses) if len(word) <= LONGEST_KNOWN)
    lattice = Lattice(words)
    as_word, as_string = np.zeros((2, _FOLDS + 1, len(words)), dtype=np.int64)
    as_word[:_FOLDS] = [[each.get(word, 0) for word in words] for each in uses]
    for (start, end), fold in zip(chunks, folds, strict=True):
        lattice.count(units[start:end], as_string[fold])
    as_word, as_string = as_word.sum(axis=0) - as_word, as_string.sum(axis=0) - as_string
    shares = np.digitize(as_word / np.maximum(as_string, 1), _SHARES)
    grades = (as_word > 0) * (1 + (len(_COUNTS) + 1) * shares + np.digitize(as_word, _COUNTS))
    earlier = np.array([old.get(word, 0) for word in words], dtype=np.int64)
    return words, np.where(earlier > 0, earlier, grades).astype(np.uint8)
