"""The one config block that owns optimisation, for Thinc's weights and torch's alike."""

import dataclasses
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.util import registry
from thinc.api import Optimizer

from ...errors import DistparseError
from ...model.update_rule import UpdateRule
from ...pickles import stable_name


@stable_name
class Progress(NamedTuple):
    """How far training has come. `last_step` is None until it can be known."""

    step: int
    epoch: int
    last_step: int | None


@stable_name
class ScheduledOptimizer(Optimizer):
    """Thinc's Adam, with a schedule and with the settings that only torch modules use."""

    _lacks_progress = False

    def __init__(
        self, rule: UpdateRule, *, warmup_steps: int, linear_decay: bool, epoch_decay: float
    ) -> None:
        super().__init__(
            rule.learn_rate,
            L2=rule.weight_decay,
            beta1=rule.beta1,
            beta2=rule.beta2,
            eps=rule.eps,
            grad_clip=rule.grad_clip,
            use_averages=False,
        )
        self.rule = rule
        self.warmup_steps = warmup_steps
        self.linear_decay = linear_decay
        self.epoch_decay = epoch_decay
        self.scale = 1.0

    def advance(self, progress: Progress | None) -> None:
        """Set `scale`, the factor on every learning rate."""
        self._lacks_progress = progress is None
        if progress is None:
            return
        self.scale = min((progress.step + 1) / (self.warmup_steps + 1), 1)
        self.scale /= 1 + self.epoch_decay * progress.epoch
        if self.linear_decay and progress.last_step:
            self.scale *= max(1 - progress.step / progress.last_step, 0.01)

    def step_schedules(self) -> None:
        """A loop that never calls this expects a constant rate, as with Thinc's own schedules."""
        super().step_schedules()
        if self._lacks_progress and (self.warmup_steps or self.linear_decay or self.epoch_decay):
            warnings.warn(
                "The optimizer's warm-up and decay are off, as it is not told how far training "
                "has come. For `spacy train`, put distparse.TrackProgress.v1 in "
                "[training.before_update]. In your own loop, set optimizer.learn_rate.",
                stacklevel=1,
            )

    def __call__(self, key: Any, weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        return super().__call__(key, weights, gradient, lr_scale=lr_scale * self.scale)


def current_rule(optimizer: Optimizer, progress: Progress | None) -> tuple[UpdateRule, float]:
    """The rule and rate factor for this step. Thinc's own Adam is followed too."""
    if isinstance(optimizer, ScheduledOptimizer):
        optimizer.advance(progress)
        return dataclasses.replace(optimizer.rule, learn_rate=optimizer.learn_rate), optimizer.scale
    unsupported = {
        "use_averages = true": optimizer.averages is not None,
        "RAdam": optimizer.use_radam,
        "SGD": not optimizer.b2,
        "L2_is_weight_decay = false": optimizer.L2 and not optimizer.L2_is_weight_decay,
    }
    for setting, present in unsupported.items():
        if present:
            raise DistparseError(
                f"Torch weights cannot be trained with {setting}. In [training.optimizer], change "
                'that setting or use @optimizers = "distparse.Optimizer.v1".'
            )
    settings = optimizer.b1, optimizer.b2, optimizer.eps, optimizer.L2, optimizer.grad_clip
    return UpdateRule(optimizer.learn_rate, *settings), 1.0


@registry.optimizers("distparse.Optimizer.v1")
def create_optimizer(
    learn_rate: float = 0.004,
    beta1: float = 0.9,
    beta2: float = 0.98,
    eps: float = 1e-8,
    weight_decay: float = 0.0,
    grad_clip: float = 2.0,
    muon: bool = False,
    pretrained_rate: float | None = None,
    warmup_steps: int = 0,
    linear_decay: bool = False,
    epoch_decay: float = 0.0,
    lazy_rows: bool = True,
) -> Optimizer:
    """AdamW, optionally with Muon on LSTM matrices and a rate of its own for a transformer.

    `linear_decay` reaches zero at `max_steps` or `max_epochs`, whichever comes first. Under
    `spacy train` without `max_steps`, it starts after the first epoch, whose length it needs.
    `epoch_decay` divides the rate by 1 + epoch_decay * epoch, as in Kuncoro et al. (2016).
    `lazy_rows` updates only the rows of an embedding table that a batch uses, without momentum.
    """
    rule = UpdateRule(
        learn_rate, beta1, beta2, eps, weight_decay, grad_clip, muon, pretrained_rate, lazy_rows
    )
    return ScheduledOptimizer(
        rule, warmup_steps=warmup_steps, linear_decay=linear_decay, epoch_decay=epoch_decay
    )


class ProgressTracker:
    """Tells the components what spaCy's loop keeps from them: the step, epoch and last step."""

    def __init__(self) -> None:
        self.limits: list[int] = []
        self.epoch = 0

    def __call__(self, nlp: Language, position: dict[str, Any]) -> None:
        step, epoch = position["step"], position["epoch"]
        if "last_step" in position:  # Our own loop knows it from the start.
            self.limits = [position["last_step"]]
        elif step == 0 or epoch != self.epoch:
            training = nlp.config.interpolate()["training"]
            by_epochs = step * training["max_epochs"] // max(epoch, 1)
            self.limits = [limit for limit in (training["max_steps"], by_epochs) if limit > 0]
            self.epoch = epoch
        for _, component in nlp.pipeline:
            if hasattr(component, "track_progress"):
                component.track_progress(Progress(step, epoch, min(self.limits, default=None)))


@registry.callbacks("distparse.TrackProgress.v1")
def create_progress_tracker() -> Callable[[Language, dict[str, Any]], None]:
    return ProgressTracker()
