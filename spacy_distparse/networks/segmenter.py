"""Sentence boundaries from a local window."""

import numpy as np
import torch
from torch import nn

from ..model.inputs import Words


class Segmenter(nn.Module):
    """Scores the gap before each word from `window` words on either side of it.

    A window never reaches into another paragraph: a learned vector stands in there.
    """

    def __init__(self, input_width: int, *, window: int, width: int, hidden_width: int) -> None:
        super().__init__()
        self.window = window
        self.project = nn.Linear(input_width, width)
        self.spaced = nn.Parameter(torch.randn(width) * 0.3)
        self.outside = nn.Parameter(torch.zeros(1, width))
        self.hidden = nn.Linear(2 * window * width, hidden_width)
        self.output = nn.Linear(hidden_width, 1)

    def forward(self, words: Words, embedded: torch.Tensor, dropout: float = 0.0) -> torch.Tensor:
        """Log-odds [n] that a sentence starts at each word of `embedded` [n, input_width]."""
        device = embedded.device
        spaces = torch.as_tensor(words.spaces, device=device)
        narrow = nn.functional.dropout(self.project(embedded), dropout / 2)
        narrow = torch.cat([narrow + spaces[:, None] * self.spaced, self.outside])
        paragraphs = words.paragraph_starts.cumsum()
        places = np.arange(len(words))[:, None] + np.arange(-self.window, self.window)
        clipped = places.clip(0, len(words) - 1)
        inside = (places == clipped) & (paragraphs[clipped] == paragraphs[:, None])
        rows = torch.as_tensor(np.where(inside, places, len(words)).ravel(), device=device)
        windows = narrow.index_select(0, rows).view(len(words), -1)
        return self.output(self.hidden(windows).relu())[:, 0]
