"""All that there is to know of a network but its weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

Part = dict[str, Any]
"""The settings of one part of a network, as its registered architecture gives them."""


@dataclass(frozen=True)
class Vocabulary:
    """What the training data had. Each list is in the order of the weights' rows."""

    words: list[str]  # those with an embedding of their own
    counts: list[int]  # of these words
    tags: list[str]  # that the network reads
    labels: list[Any]  # that it predicts; a `fog_parser` has the root's first
    upos: list[str] = field(default_factory=list)
    treebanks: list[str] = field(default_factory=list)  # that it tells apart while it learns them

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"treebanks": []} | state)  # Pickles of version 0.1 have none.

    def word_counts(self) -> dict[str, int]:
        return dict(zip(self.words, self.counts, strict=True))


@dataclass(frozen=True)
class Calibration:
    """What is fitted to held-out data."""

    temperatures: list[float] = field(default_factory=lambda: [1.0, 1.0])  # see `Temperatures`
    boundary_bias: float = 0.0  # added to the log-odds of every sentence boundary


@dataclass(eq=False)
class Description:
    architecture: Part
    vocabulary: Vocabulary
    calibration: Calibration = field(default_factory=Calibration)
    vector_input: int = 0  # the width of the outside vectors that it reads
    decoder: str = "eisner"
    seen: str = ""  # see `parsing.seen`
    identity: str = ""  # A per-word head reads only the encoder that it was trained with.
    ud_rules: bool = False  # whether its labels and tags keep `parsing.ud_rules` by default

    @classmethod
    def of(cls, flat: Self | Mapping[str, Any]) -> Self:
        """From one dictionary of all the fields, as in format 1. Its `words` map to counts."""
        if not isinstance(flat, Mapping):
            return flat

        def own(kind: type) -> dict[str, Any]:
            return {each.name: flat[each.name] for each in fields(kind) if each.name in flat}

        words = {"words": list(flat["words"]), "counts": list(flat["words"].values())}
        parts: dict[str, Any] = {
            "vocabulary": Vocabulary(**own(Vocabulary) | words),
            "calibration": Calibration(**own(Calibration)),
        }
        return cls(**own(cls) | parts)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "vocabulary": Vocabulary(**data["vocabulary"]),
            "calibration": Calibration(**data["calibration"]),
        }
        return cls(**dict(data) | parts)

    def to_json(self) -> dict[str, Any]:
        parts = {"vocabulary": vars(self.vocabulary), "calibration": vars(self.calibration)}
        return vars(self) | parts

    def copy(self) -> Self:
        return replace(self)
