"""The small network of a tokenizer's `Chooser`, in torch, and how it is fitted."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

_NARROW, _HIDDEN = 96, 128
_DROPOUT = 0.3
_FEATURE_DROPOUT = 0.2
_LEARNING_RATE, _CORRECTING_RATE = 3e-3, 5e-4
_QUESTIONS_A_STEP = 400
_EPOCHS = 8
_FEWEST_STEPS, _MOST_STEPS = 600, 3200


class Lesson(NamedTuple):
    """The questions of one stretch. Their options lie end to end."""

    states: np.ndarray  # float16 [pieces, width]
    rows: np.ndarray  # int [options, offsets]: the pieces that each reads, or -1
    features: np.ndarray  # int [options, features]: rows of the table, or 0
    sizes: np.ndarray  # int [questions]: how many options each has
    answers: np.ndarray  # int [questions]: the right option from 1, or 0 for none


class ChooserNetwork(nn.Module):
    """One hidden layer over an option's features, and over the vectors at its offsets."""

    def __init__(self, width: int, offsets: int, features: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, _NARROW)
        self.hidden = nn.Linear(offsets * _NARROW, _HIDDEN)
        self.table = nn.EmbeddingBag(1 + features, _HIDDEN, mode="sum", padding_idx=0)
        self.output = nn.Linear(_HIDDEN, 1)
        nn.init.zeros_(self.table.weight)

    def forward(
        self, states: torch.Tensor, rows: torch.Tensor, features: torch.Tensor
    ) -> torch.Tensor:
        """The options' scores. The arguments are as in a `Lesson`."""
        narrowed = self._dropped(self.narrow(states), _DROPOUT)
        vectors = nn.functional.pad(narrowed, (0, 0, 0, 1))[rows].flatten(1)
        if self.training:
            features = features * (torch.rand(features.shape) > _FEATURE_DROPOUT)
        known = self.table(features) / (1 - _FEATURE_DROPOUT * self.training)
        return self.output(self._dropped((self.hidden(vectors) + known).relu(), _DROPOUT))[:, 0]

    def _dropped(self, values: torch.Tensor, share: float) -> torch.Tensor:
        return nn.functional.dropout(values, share, self.training)


def fit_network(
    lessons: Sequence[Lesson], features: int, start: Mapping[str, np.ndarray] | None = None
) -> dict[str, np.ndarray]:
    """The weights, as float16, of a network that answers the lessons' questions."""
    # A few of the encoder's channels are far larger than the rest.
    sample = np.concatenate([each.states for each in lessons[:: 1 + len(lessons) // 300]])
    mean = torch.tensor(sample.mean(axis=0, dtype=np.float32))
    spread = torch.tensor(sample.astype(np.float32).std(axis=0) + 1e-3)
    questions = sum(len(each.sizes) for each in lessons)
    steps = max(_EPOCHS * questions // _QUESTIONS_A_STEP, min(_FEWEST_STEPS, 50 + questions))
    size = min(max(_EPOCHS * len(lessons) // steps, 16), len(lessons))  # in lessons
    steps = min(steps, _MOST_STEPS)
    random = np.random.default_rng(0)
    order = np.concatenate(
        [random.permutation(len(lessons)) for _ in range(steps * size // len(lessons) + 1)]
    )
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        network = ChooserNetwork(len(mean), lessons[0].rows.shape[1], features)
        if start:
            weights = {name: torch.tensor(array).float() for name, array in start.items()}
            weights["narrow.bias"] += weights["narrow.weight"] @ mean
            weights["narrow.weight"] *= spread
            network.load_state_dict(weights)
        peak = _CORRECTING_RATE if start else _LEARNING_RATE
        optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
        for step in range(steps):
            optimizer.param_groups[0]["lr"] = peak * min(step / 20 + 0.05, 1 - step / steps)
            batch = _joined([lessons[index] for index in order[step * size : (step + 1) * size]])
            states = (torch.from_numpy(batch.states).float() - mean) / spread
            scores = network(states, torch.from_numpy(batch.rows), torch.from_numpy(batch.features))
            optimizer.zero_grad()
            _loss(scores, batch).backward()
            optimizer.step()
    weights = network.state_dict()
    weights["narrow.weight"] /= spread
    weights["narrow.bias"] -= weights["narrow.weight"].half().float() @ mean
    return {name: array.half().numpy() for name, array in weights.items()}


def _joined(lessons: Sequence[Lesson]) -> Lesson:
    firsts = np.cumsum([0, *(len(each.states) for each in lessons)])
    moved = [
        each._replace(rows=np.where(each.rows < 0, -1, each.rows + first))
        for each, first in zip(lessons, firsts, strict=False)
    ]
    return Lesson(*map(np.concatenate, zip(*moved, strict=True)))


def _loss(scores: torch.Tensor, batch: Lesson) -> torch.Tensor:
    """The cross-entropy over each question's options, and over none of them, which scores 0."""
    is_option = torch.from_numpy(np.arange(batch.sizes.max()) < batch.sizes[:, None])
    table = torch.full(is_option.shape, -torch.inf).masked_scatter(is_option, scores)
    return nn.functional.cross_entropy(
        nn.functional.pad(table, (1, 0)), torch.from_numpy(batch.answers)
    )
