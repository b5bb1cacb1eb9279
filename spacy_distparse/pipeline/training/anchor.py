"""Holding fine-tuned weights near those that they started from."""

from typing import Any

from ...model.update_rule import UpdateRule

PULL = 14.0
"""The default strength, for a treebank of `_WORDS` words or fewer."""

_WORDS = 1600


def pull_for(words: int, pull: float) -> float:
    """Like a prior, the pull counts for less as the treebank grows."""
    return pull * min(_WORDS / max(words, 1), 1)


class Anchor:
    """AdamW's weight decay, but towards a torch module's weights and not towards zero.

    Adam moves a weight by about its learning rate in a step, so none strays much further than
    1 / `pull`, at any rate and in any number of steps. Rows that `start` lacks are free.
    """

    def __init__(self, start: Any, pull: float) -> None:
        self.pull = pull
        self.weights = {name: weight.detach() for name, weight in start.named_parameters()}

    def step(self, module: Any, rule: UpdateRule, scale: float) -> None:
        """Pull once, at `scale` times the rule's learning rates."""
        for name, weight in module.named_parameters():
            rate = rule.pretrained_rate if "pretrained." in name else None
            share = (rule.learn_rate if rate is None else rate) * scale * self.pull
            start = self.weights[name].to(weight.device)
            weight.data[: len(start)].lerp_(start, min(share, 1.0))
