"""Sentence boundaries from a local window, and from the punctuation around it."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..model.gaps import CUE_ROWS, Gaps
from ..model.inputs import UNKNOWN, Batch, Words
from ..model.marks import abbreviations, read_gaps
from ..model.pieces import mixed_scores
from ..model.transcripts import rescore_transcripts


class TranscriptScorer(nn.Module):
    """Scores a gap from the encoder's states of the words on either side of it."""

    def __init__(self, state_width: int, width: int) -> None:
        super().__init__()
        self.before = nn.Linear(state_width, width, bias=False)
        self.after = nn.Linear(state_width, width)
        self.output = nn.Linear(width, 1)
        # Few gaps are boundaries. From a bias of 0, every unit would learn only to say so.
        nn.init.constant_(self.output.bias, -3.0)

    def forward(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        """Log-odds [...] from two lots of states [..., state_width]."""
        return self.output((self.before(before) + self.after(after)).relu())[..., 0]


def boundary_loss(scores: torch.Tensor, boundaries: np.ndarray) -> torch.Tensor:
    """Summed cross-entropy of `scores` [..., n] against `boundaries` [n], where -1 is unknown."""
    targets = torch.as_tensor(boundaries, device=scores.device).expand_as(scores)
    return functional.binary_cross_entropy_with_logits(
        scores, targets.clamp(min=0), weight=(targets >= 0).float(), reduction="sum"
    )


class Segmenter(nn.Module):
    """Scores the gap before each word from `window` words on either side of it.

    A window never reaches into another paragraph: a learned vector stands in there. With
    `punctuation`, it also reads the cues of `model.gaps` and keeps its rules. The vocabulary's
    `counts` then say which words are abbreviations. With a `transcript_width`, it leaves passages
    without punctuation to a `TranscriptScorer`, over the states of an encoder `state_width` wide.
    """

    def __init__(
        self,
        input_width: int,
        counts: Mapping[str, int] | None = None,
        state_width: int = 0,
        *,
        window: int,
        width: int,
        hidden_width: int,
        punctuation: bool = False,
        transcript_width: int = 0,
    ) -> None:
        super().__init__()
        self.window = window
        self.project = nn.Linear(input_width, width)
        self.spaced = nn.Parameter(torch.randn(width) * 0.3)
        self.outside = nn.Parameter(torch.zeros(1, width))
        self.hidden = nn.Linear(2 * window * width, hidden_width)
        self.output = nn.Linear(hidden_width, 1)
        self.cues = nn.Parameter(torch.randn(CUE_ROWS, hidden_width) * 0.3) if punctuation else None
        self.stems = abbreviations(counts or {})
        self.transcripts = (
            TranscriptScorer(state_width, transcript_width) if transcript_width else None
        )

    def forward(
        self,
        words: Words,
        embedded: torch.Tensor,
        context: torch.Tensor | None = None,
        score_windows: Callable[[Batch], np.ndarray] | None = None,
    ) -> torch.Tensor:
        """Log-odds [n] that a sentence starts at each word of `embedded` [n, input_width].

        `context` [n] are a transformer's log-odds of the same, which are mixed in.
        `score_windows` is that of `rescore_transcripts`.
        """
        gaps = None if self.cues is None else read_gaps(words, self.stems)
        scores, *others = self._opinions(words, gaps, embedded, context, 0.0)
        scores = mixed_scores(scores, *others) if others else scores
        if gaps is None:
            return scores
        found = scores.detach().cpu().numpy()
        if self.transcripts and score_windows:
            rescore_transcripts(found, gaps, score_windows)
        return torch.as_tensor(gaps.settle(found), device=scores.device)

    def loss(
        self,
        words: Words,
        embedded: torch.Tensor,
        boundaries: np.ndarray,
        dropout: float = 0.0,
        context: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """Summed cross-entropy against float32 `boundaries` [n], of which -1 are unknown.

        `context` has a loss of its own, or it would learn only what the segmenter cannot memorise.
        """
        gaps = None if self.cues is None else read_gaps(words, self.stems)
        scores = torch.stack(self._opinions(words, gaps, embedded, context, dropout))
        if gaps is not None:
            boundaries = gaps.targets(boundaries)
            for first, end in gaps.transcripts() if self.transcripts else ():
                boundaries[first:end] = UNKNOWN
        return boundary_loss(scores, boundaries)

    def _opinions(
        self,
        words: Words,
        gaps: Gaps | None,
        embedded: torch.Tensor,
        context: torch.Tensor | None,
        dropout: float,
    ) -> list[torch.Tensor]:
        """Its own log-odds for the gaps that it sees, and then any that `context` has for them."""
        if gaps is None:
            hidden = self._windows(embedded, words.spaces, words.paragraph_starts, dropout)
            own = self.output(hidden.relu())[:, 0]
        else:
            own = self._score_gaps(gaps, embedded, dropout)
        if context is None:
            return [own]
        return [own, context if gaps is None else context[torch.as_tensor(gaps.shown)]]

    def _score_gaps(self, gaps: Gaps, embedded: torch.Tensor, dropout: float) -> torch.Tensor:
        assert self.cues is not None
        shown = embedded.index_select(0, torch.as_tensor(gaps.shown, device=embedded.device))
        hidden = self._windows(shown, gaps.spaces, gaps.paragraph_starts, dropout)
        rows = torch.as_tensor(gaps.cues, device=embedded.device).long()
        hidden = hidden + functional.embedding_bag(rows, self.cues, mode="sum")
        return self.output(hidden.relu())[:, 0]

    def _windows(
        self, embedded: torch.Tensor, spaces: np.ndarray, starts: np.ndarray, dropout: float
    ) -> torch.Tensor:
        """What the words add to the hidden layer, [n, hidden_width]."""
        device, count = embedded.device, len(embedded)
        spaced = torch.as_tensor(spaces, device=device)[:, None] * self.spaced
        narrow = functional.dropout(self.project(embedded), dropout / 2)
        narrow = torch.cat([narrow + spaced, self.outside])
        paragraphs = starts.cumsum()
        places = np.arange(count)[:, None] + np.arange(-self.window, self.window)
        clipped = places.clip(0, count - 1)
        inside = (places == clipped) & (paragraphs[clipped] == paragraphs[:, None])
        rows = torch.as_tensor(np.where(inside, places, count).ravel(), device=device)
        return self.hidden(narrow.index_select(0, rows).view(count, -1))
