"""The training loop of every command.

It takes the steps that `spacy train` takes for the same config. Unlike that, it scores the last
step too, knows from the start which that is, and goes on from a checkpoint.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example
from spacy.training.loop import create_evaluation_callback, create_train_batches, subdivide_batch
from spacy.util import fix_random_seed, registry, resolve_dot_names
from thinc.api import Optimizer

from ...pipeline.backbone.learning import TrainingBatch
from ...pipeline.training import in_memory
from ...pipeline.training.corpus import Reader
from .checkpoint import Position, load_checkpoint, save_checkpoint
from .devices import limit_threads, useful_threads

Batch = list[Example] | TrainingBatch  # The second is from a corpus in memory.
Report = dict[str, Any]
"""An evaluation, as spaCy's loggers take it."""

_CHECKPOINT_SECONDS = 60
_CHECKPOINT_SHARE = 0.02  # of the time, at most, for those between evaluations


@dataclass
class Plan:
    """All that decides a run, by the names of spaCy's [training] block where it has one."""

    batches: Iterable[tuple[int, Batch]]  # each with its epoch; the same in every run
    optimizer: Optimizer
    max_steps: int  # 0 is as many as there are batches
    eval_frequency: int
    evaluate: Callable[[], tuple[float, dict[str, Any]]] = lambda: (0.0, {})
    dropout: float | Iterator[float] = 0.0
    patience: int = 0
    accumulate_gradient: int = 1
    frozen_components: Sequence[str] = ()
    annotating_components: Sequence[str] = ()
    before_update: Callable[[Language, dict[str, Any]], None] | None = None
    before_to_disk: Callable[[Language], Language] | None = None
    seed: int = 0
    keeps_latest: bool = False  # and not the pipeline that scores best

    @classmethod
    def from_config(
        cls, nlp: Language, *, train: Reader | None = None, dev: Reader | None = None
    ) -> Self:
        """What the pipeline's config says. `train` and `dev` stand in for its corpora."""
        config = nlp.config.interpolate()
        training = registry.resolve(config["training"], schema=ConfigSchemaTraining)
        if train is None or dev is None:
            own = resolve_dot_names(config, [training["train_corpus"], training["dev_corpus"]])
            train, dev = train or own[0], dev or own[1]
        fix_random_seed(seed := training["seed"] or 0)
        batches = create_train_batches(nlp, train, training["batcher"], training["max_epochs"])
        steps = training["max_steps"]
        if training["max_epochs"] > 0:
            batches = list(islice(batches, steps or None))
            steps = len(batches)
        names = "optimizer", "eval_frequency", "dropout", "patience", "accumulate_gradient"
        callbacks = "before_update", "before_to_disk"
        roles = "frozen_components", "annotating_components"
        return cls(
            batches,
            max_steps=steps,
            evaluate=create_evaluation_callback(nlp, dev, training["score_weights"]),
            seed=seed,
            **{name: training[name] for name in (*names, *callbacks, *roles)},
        )


def train(
    nlp: Language,
    plan: Plan,
    *,
    checkpoint: Path | None = None,
    keep_best: Callable[[Language, Report], None] = lambda nlp, report: None,
    log: Callable[[Report | None], None] = lambda report: None,
) -> float:
    """Train an initialized pipeline, and return its best score. It ends with its last weights.

    `keep_best` is called whenever the pipeline scores at least as well as ever before, or at each
    evaluation if the plan `keeps_latest`. If the file `checkpoint` exists, the run goes on from it,
    and ends as it would have without a stop.
    """
    position, steps = Position(), _steps(nlp, plan)
    first = next(steps)
    with limit_threads(useful_threads(nlp, _words(first[1]))):
        if checkpoint and checkpoint.exists():
            # The first step sets up what no checkpoint holds: heads join their backbone, and
            # 8-bit layers are centred on its batch.
            _update(nlp, plan, first[1], first[2], Position())
            position = load_checkpoint(checkpoint, nlp, plan.optimizer)
        if position.is_finished:
            return max(position.scores)[0]
        started = time.monotonic() - position.seconds
        next_save = time.monotonic() + _CHECKPOINT_SECONDS
        for epoch, batch, dropout in islice(chain([first], steps), position.step, None):
            step, report = position.step, None
            _update(nlp, plan, batch, dropout, position)
            position.seconds = time.monotonic() - started
            position.is_finished = position.step == plan.max_steps or _is_stale(plan, position)
            is_due = step % plan.eval_frequency == 0 if step else not plan.keeps_latest
            if position.is_finished or is_due:
                report = _evaluate(nlp, plan, position, epoch, keep_best)
            if checkpoint and (report or time.monotonic() > next_save):
                before = time.monotonic()
                save_checkpoint(checkpoint, nlp, plan.optimizer, position)
                pause = (time.monotonic() - before) / _CHECKPOINT_SHARE
                next_save = time.monotonic() + max(pause, _CHECKPOINT_SECONDS)
            log(report)
            if position.is_finished:
                break
    return max(position.scores)[0]


def _steps(nlp: Language, plan: Plan) -> Iterator[tuple[int, Batch, float]]:
    """Each step's epoch, batch and dropout. Schedules also run through those that are skipped."""
    dropouts = repeat(plan.dropout) if isinstance(plan.dropout, float | int) else plan.dropout
    for step, ((epoch, batch), dropout) in enumerate(zip(plan.batches, dropouts, strict=False)):
        if step:
            plan.optimizer.step_schedules()
        if plan.before_update:
            plan.before_update(nlp, {"step": step, "epoch": epoch, "last_step": plan.max_steps})
        yield epoch, batch, dropout


def _update(nlp: Language, plan: Plan, batch: Batch, dropout: float, position: Position) -> None:
    # With a seed for each step, a checkpoint needs no generator's state.
    seed = hash((plan.seed, position.step)) % 2**32
    np.random.seed(seed)  # noqa: NPY002 (Thinc's dropout draws from it)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed_all(seed)
    if isinstance(batch, TrainingBatch):
        in_memory.update(nlp, batch, dropout, position.losses)
    else:
        for part in subdivide_batch(batch, plan.accumulate_gradient):
            nlp.update(
                part,
                drop=dropout,
                losses=position.losses,
                sgd=False,  # type: ignore[arg-type]
                exclude=plan.frozen_components,
                annotates=plan.annotating_components,
            )
    for name, component in nlp.pipeline:
        if name not in plan.frozen_components and getattr(component, "is_trainable", False):
            component.finish_update(plan.optimizer)  # type: ignore[attr-defined]
    position.step += 1
    position.words += _words(batch)


def _words(batch: Batch) -> int:
    if isinstance(batch, TrainingBatch):
        return int(batch.targets.sentences.lengths.sum())
    return sum(map(len, batch))


def _is_stale(plan: Plan, position: Position) -> bool:
    """Whether `patience` steps have passed since the best score was first reached."""
    _, best_step = max(position.scores, key=lambda pair: pair[0], default=(0, position.step))
    return 0 < plan.patience < position.step - best_step


def _evaluate(
    nlp: Language,
    plan: Plan,
    position: Position,
    epoch: int,
    keep_best: Callable[[Language, Report], None],
) -> Report:
    with nlp.use_params(plan.optimizer.averages):
        # Calibration comes first, so that the scores are those of the model that is saved.
        finished = plan.before_to_disk(nlp) if plan.before_to_disk else nlp
        score, other_scores = plan.evaluate()
        position.scores.append((score, position.step - 1))
        report = {
            "epoch": epoch,
            "step": position.step - 1,
            "score": score,
            "other_scores": other_scores,
            "losses": position.losses,
            "checkpoints": position.scores,
            "seconds": int(position.seconds),
            "words": position.words,
        }
        if plan.keeps_latest or score >= max(position.scores)[0]:
            keep_best(finished, report)
    position.losses = {}
    return report
