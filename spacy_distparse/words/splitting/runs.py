"""Features for finding words in a run of units: Chinese characters, or Vietnamese syllables.

Each gap is classified alone, from the units around it and from the known words that end at it,
start at it or span it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

LONGEST_WORD = 8
"""In units."""

_FOLDS = 10


def jackknife(words_by_run: Sequence[Iterable[str]]) -> list[Callable[[str], bool]]:
    """For each run, whether a word is known from the other nine tenths of the runs.

    If training saw every word in the dictionary, the model would never build a new one.
    """
    folds: list[set[str]] = [set() for _ in range(_FOLDS)]
    numbers = [index * _FOLDS // len(words_by_run) for index in range(len(words_by_run))]
    for number, words in zip(numbers, words_by_run, strict=True):
        folds[number].update(words)
    spread = Counter(word for words in folds for word in words)
    others = [{word for word in spread if spread[word] > (word in own)} for own in folds]
    return [others[number].__contains__ for number in numbers]


def either(first: Callable[[str], bool], second: Callable[[str], bool]) -> Callable[[str], bool]:
    return lambda word: first(word) or second(word)


def run_features(
    units: Sequence[str], shapes: Sequence[str], is_word: Callable[[str], bool]
) -> Iterator[list[str]]:
    """The features of each of the `len(units) - 1` gaps. Words are units joined by spaces."""
    size = len(units)
    ending, starting, spanning = ([0] * (size + 1) for _ in range(3))
    for start in range(size):
        for end in range(start + 1, min(size, start + LONGEST_WORD) + 1):
            if is_word(" ".join(units[start:end])):
                length = min(end - start, 4)
                starting[start] = length
                ending[end] = max(ending[end], length)
                for gap in range(start + 1, end):
                    spanning[gap] = max(spanning[gap], length)
    padded = ["", "", *units, "", ""]
    padded_shapes = ["", "", *shapes, "", ""]
    for gap in range(1, size):
        a, b, c, d = padded[gap : gap + 4]
        s, t, u, v = padded_shapes[gap : gap + 4]
        left, inside, right = ending[gap], spanning[gap], starting[gap]
        yield [
            f"a {a}",
            f"b {b}",
            f"c {c}",
            f"d {d}",
            f"ab {a} {b}",
            f"bc {b} {c}",
            f"cd {c} {d}",
            f"tu {t} {u}",
            f"stuv {s} {t} {u} {v} {b == c}",
            f"bu {b} {u}",
            f"tc {t} {c}",
            f"in {inside}",
            f"words {left} {inside} {right}",
            f"near {ending[gap - 1]} {spanning[gap - 1]} {inside} {spanning[gap + 1]}",
            f"next {inside} {spanning[gap + 1]} {starting[gap + 1]}",
            f"b-words {b} {min(left, 2)} {inside > 0}",
            f"c-words {c} {min(right, 2)} {inside > 0}",
            f"b-right {b} {min(right, 2)}",
            f"c-left {c} {min(left, 2)}",
        ]
