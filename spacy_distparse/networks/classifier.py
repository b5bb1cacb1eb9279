"""A linear classifier over the parser's word summaries."""

from typing import Any

from torch import nn


class WordClassifier(nn.Linear):
    """`description` holds the input `width` and the `classes`, and may hold a `lexicon`."""

    def __init__(self, description: dict[str, Any]) -> None:
        # A treebank may leave a column empty, and a layer needs a row.
        super().__init__(description["width"], max(len(description["classes"]), 1))
        self.description = description
