"""The part of a word splitter that reads a pretrained encoder, as data, and its answers."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from safetensors import numpy as safetensors

from ...model.public_encoder import PublicEncoder
from .expansions import written_words
from .questions import Place, Stretch, sentences
from .run_questions import Runs
from .token_questions import Readings, Words

Topic = Runs | Readings

_TOPICS: dict[str, type[Topic]] = {"runs": Runs, "readings": Readings}


@dataclass
class Chooser:
    """An option's score is the sum of a linear model's and a small network's, in log-odds."""

    topic: Topic
    encoder: PublicEncoder
    config: dict[str, Any]
    """Hugging Face's, with as many layers as are read."""
    weights: dict[str, float]
    """The linear model."""
    features: list[str]
    """Those that the network sees, in the order of its rows."""
    arrays: dict[str, np.ndarray]
    """The network, as `runtime.transformer.option_scores` reads it."""

    @property
    def joins_words(self) -> bool:
        """Whether it does the work of `Joins`."""
        return isinstance(self.topic, Runs) and self.topic.across_spaces

    def to_data(self) -> dict[str, Any]:
        (name,) = (name for name, kind in _TOPICS.items() if isinstance(self.topic, kind))
        return vars(self) | {
            "topic": [name, vars(self.topic) | {"words": sorted(self.topic.words)}],
            "encoder": vars(self.encoder),
            "arrays": base64.b64encode(safetensors.save(self.arrays)).decode(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        name, topic = data["topic"]
        parts: dict[str, Any] = {
            "topic": _TOPICS[name](**topic | {"words": set(topic["words"])}),
            "encoder": PublicEncoder(**data["encoder"]),
            "arrays": safetensors.load(base64.b64decode(data["arrays"])),
        }
        return cls(**data | parts)


def stretches(topic: Topic, text: str, places: Sequence[Place]) -> Iterator[Stretch]:
    """The parts of a text that the encoder has to read."""
    unspaced = isinstance(topic, Runs) and not topic.across_spaces
    for sentence in sentences(text, places):
        if part := topic.part(text, sentence):
            yield Stretch(text, sentence[part], unspaced)


def revised(
    topic: Topic, text: str, places: Sequence[Place], answers: Iterable[tuple[Place, Words | None]]
) -> list[Place]:
    """The tokens, given the words of the option that each question took, or None for no option."""
    taken = dict(answers)
    result: list[Place] = []
    for place in places:
        words = taken.get(place)
        if isinstance(topic, Readings) and place in taken:
            token = text[place.start : place.end]
            place = place._replace(words=written_words(token, words) if words else ())
        elif words is not None:
            place = Place(result.pop().start, place.end)
        result.append(place)
    return result
