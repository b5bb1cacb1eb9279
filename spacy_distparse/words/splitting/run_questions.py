"""Which neighbours are one word: Chinese and Japanese characters, or Vietnamese syllables."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from .atoms import is_emoji, shape
from .questions import Option, Pieces, Place, Question, Stretch, Vocabulary
from .runs import LONGEST_WORD, run_features

_ADDRESS = re.compile(r"://|^www\.|\w@\w")


@dataclass
class Runs:
    """Asks of each gap whether to join the tokens beside it."""

    across_spaces: bool
    """Whether the gaps are spaces. Otherwise they are where a script without spaces was cut."""
    words: set[str] = field(default_factory=set)
    """The known words, as their tokens joined by spaces."""

    def part(self, text: str, sentence: Sequence[Place]) -> slice | None:
        """What the encoder has to read of a sentence."""
        if not self.across_spaces and text[sentence[0].start : sentence[-1].end].isascii():
            return None
        return slice(0, len(sentence)) if len(sentence) > 1 else None

    def questions(
        self,
        stretch: Stretch,
        pieces: Pieces,
        vocabulary: Vocabulary,
        is_known: Callable[[str], bool] | None = None,
    ) -> Iterator[Question]:
        units = _units(stretch)
        shapes = list(map(shape, stretch.forms))
        lefts, rights = _tokens_in_piece(stretch, pieces)
        for gap, features in enumerate(
            run_features(units, shapes, is_known or self.words.__contains__), 1
        ):
            if self._is_open(stretch, gap):
                inside = pieces.owners[stretch.last(gap - 1)] == pieces.owners[stretch.first(gap)]
                layout = f"{inside} {lefts[gap - 1]} {rights[gap]}"
                features += [
                    f"pieces {layout}",
                    f"pieces-tu {layout} {shapes[gap - 1]} {shapes[gap]}",
                    f"pieces-b {layout} {units[gap - 1]}",
                    f"pieces-c {layout} {units[gap]}",
                ]
                before = stretch.last(gap - 2), stretch.last(gap - 1)
                after = stretch.first(gap), stretch.first(gap + 1)
                yield Question(gap, [Option(features, before + after)])

    def facts(self, stretch: Stretch, joined: set[int]) -> list[str]:
        """What a stretch adds to `words`, given the tokens that continue a word."""
        units = _units(stretch)
        starts = [index for index in range(len(units)) if index not in joined]
        words = (units[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
        return [" ".join(word) for word in words if len(word) <= LONGEST_WORD]

    def _is_open(self, stretch: Stretch, gap: int) -> bool:
        left, right = stretch.forms[gap - 1 : gap + 1]
        if self.across_spaces:
            return stretch.gaps[gap] == " " and left[-1].isalnum() and right[0].isalnum()
        if stretch.gaps[gap] or (left[-1] + right[0]).isascii():
            return False
        return not (_stands_alone(left) or _stands_alone(right))


def _stands_alone(token: str) -> bool:
    """An emoji, an address or an invisible mark. A treebank has too few to teach that."""
    return is_emoji(token) or token in "\ufeff\u200b" or bool(_ADDRESS.search(token))


def _units(stretch: Stretch) -> list[str]:
    return [shape(form) if form.isdecimal() else form.lower() for form in stretch.forms]


def _tokens_in_piece(stretch: Stretch, pieces: Pieces) -> tuple[list[int], list[int]]:
    """For each token, how many share its piece up to it, and from it on. At most 3."""
    lefts: list[int] = []
    rights: list[int] = []
    for _, group in groupby(pieces.owners[stretch.first(i)] for i in range(len(stretch.forms))):
        counts = [min(count, 3) for count, _ in enumerate(group, 1)]
        lefts += counts
        rights += reversed(counts)
    return lefts, rights
