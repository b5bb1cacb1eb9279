"""The bidirectional LSTM encoder."""

import torch
from torch import nn

from ..model.inputs import Batch, Words


def drop_channels(states: torch.Tensor, rate: float) -> torch.Tensor:
    """Dropout on [B, N, width] with one mask for a whole sentence."""
    if not rate:
        return states
    keep = torch.rand(len(states), 1, states.shape[2], device=states.device) >= rate
    return states * (keep / (1 - rate)).to(states.dtype)


class BiLSTMEncoder(nn.Module):
    """Stacked BiLSTMs over a sentence that begins with a learned root vector."""

    def __init__(self, input_width: int, *, width: int, depth: int) -> None:
        super().__init__()
        self.output_width = 2 * width
        self.root = nn.Parameter(torch.randn(input_width))
        widths = [input_width] + [2 * width] * (depth - 1)
        # One module a direction, as torch's packed sequences are several times slower on a CPU.
        self.forwards = nn.ModuleList(nn.LSTM(size, width) for size in widths)
        self.backwards = nn.ModuleList(nn.LSTM(size, width) for size in widths)

    def forward(
        self, words: Words, inputs: torch.Tensor, batch: Batch, dropout: float = 0.0
    ) -> torch.Tensor:
        """Encode the batch's rows of `inputs` [n, input_width] as [B, N + 1, 2 * width]."""
        positions = torch.as_tensor(batch.positions[:, 1:], device=inputs.device)
        return self.run(nn.functional.embedding(positions, inputs), batch, dropout)

    def run(self, padded: torch.Tensor, batch: Batch, dropout: float) -> torch.Tensor:
        """Encode `padded` [B, N, input_width]."""
        states = torch.cat([self.root.expand(len(batch), 1, -1), padded], dim=1)
        states = nn.functional.dropout(states, dropout).transpose(0, 1)
        steps = torch.arange(len(states))[:, None]
        lengths = torch.as_tensor(batch.lengths)
        mirror = torch.where(steps <= lengths, lengths - steps, steps)
        mirror = (mirror * len(batch) + torch.arange(len(batch))).flatten().to(states.device)

        def reverse(tensor: torch.Tensor) -> torch.Tensor:
            return tensor.flatten(0, 1).index_select(0, mirror).view(tensor.shape)

        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = torch.cat([forwards(states)[0], reverse(backwards(reverse(states))[0])], dim=2)
            states = drop_channels(states.transpose(0, 1), dropout).transpose(0, 1)
        return states.transpose(0, 1).contiguous()
