"""One run of fine-tuning: a pipeline learns corrections beside its own parses of general text."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, compress
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from ...errors import DistparseError
from ...losses.arcs import soft_cross_entropy, structured_hinge
from ...pipeline.backbone.learning import extend
from ...pipeline.base.torch_pipe import TorchPipe
from ...pipeline.components.entities import EntityRecognizer
from ...pipeline.components.fog_parser import FogParser
from ...pipeline.components.lemmatizer import Lemmatizer
from ...pipeline.components.word_columns import WordColumn
from ...pipeline.heads.classifier import ClassifierHead
from ...pipeline.heads.weightless import WeightlessHead
from ...pipeline.training.corpus import Voted, sentence_examples
from ...pipeline.training.inventory import Inventory
from ...pipeline.training.optimizer import Progress, create_optimizer
from ...pipeline.training.targets import Annotated
from ...treebank.sentence import Sentence
from ...trees.decoders import CHU_LIU_EDMONDS, DECODERS
from ...trees.structure import nonprojective_arcs
from .annotation import (
    corrected_lexicon,
    fill_blanks,
    given_columns,
    in_context,
    predict,
    unlearned,
    wrong_arcs,
)
from .loop import Plan, train

LONGEST_SENTENCE = 300
_WORDS_OF_THE_RECIPE = 1600
_STEPS_A_SAVE = 100

Text = Sequence[Sequence[Voted]]
"""Passages of parsed sentences."""


@dataclass(frozen=True)
class Recipe:
    """How to fine-tune. benchmarks/finetune.py compares other values with these."""

    steps: int = 140  # for 1,600 words. They grow with the square root of the number.
    learn_rate: float = 0.005
    pretrained_rate: float = 0.00002  # of a transformer's own weights
    adapter_rate: float = 0.001  # instead, where it has adapters
    dropout: float = 0.1
    pull: float = 6.0  # weaker than that of `start_from`, which replays nothing
    corrected_words: int = 200  # in each step
    replayed_words: int = 600
    labelled_words: int = 400
    drills: int = 3  # the most runs on the sentences that are still wrong
    drill_steps: int = 20
    drill_rate: float = 0.003
    seed: int = 0

    def for_teacher(self) -> "Recipe":
        """For the model that labels a text. It reads no other kind, so nothing holds it back."""
        return replace(self, learn_rate=0.002, adapter_rate=0.003, dropout=0.25, pull=0, drills=0)


class Watcher(Protocol):
    """Whoever shows a run's progress, and keeps its checkpoints."""

    def checkpoint(self, stage: int) -> Path | None: ...

    def on_step(self, stage: int, steps: int) -> None: ...

    def keep_latest(self) -> None: ...


class Tuner:
    """Fine-tunes a pipeline's `fog_parser` and the heads that read it, each time from the start.

    Its tokenizer, calibration and other components stay as they are.
    """

    def __init__(self, nlp: Language, *, entities: bool = False) -> None:
        """With `entities`, a pipeline that has no entity recogniser gets one."""
        parsers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, FogParser)]
        if len(parsers) != 1:
            raise DistparseError(
                f"Fine-tuning needs a pipeline with one fog_parser, and this has {nlp.pipe_names}."
            )
        self.nlp, (self.parser,) = nlp, parsers
        if entities and not any("doc.ents" in nlp.get_pipe_meta(n).assigns for n in nlp.pipe_names):
            self._add_entity_recognizer()
        self.heads = [
            pipe
            for _, pipe in nlp.pipeline
            if isinstance(pipe, ClassifierHead) and pipe.backbone is self.parser.backbone
        ]
        self.pipes: list[TorchPipe] = [self.parser, *self.heads]
        self._start = [pipe.to_bytes() for pipe in self.pipes]
        self._has_rules = self.parser.backbone.options.ud_rules
        self._general: tuple[Text, list[Example]] = (), []  # the last replayed text, as examples
        # The hinge has a scale of its own, which the calibration was fitted to.
        has_hinge = getattr(self.parser.loss, "func", self.parser.loss) is structured_hinge
        self.parser.loss = structured_hinge if has_hinge else soft_cross_entropy
        self.parser.mixed_precision = False

    def _add_entity_recognizer(self) -> None:
        head = self.nlp.add_pipe("fog_ner", config={"parser": self.parser.name})
        assert isinstance(head, EntityRecognizer)
        trunk = self.parser.description
        about = {"width": trunk.architecture["summary_width"], "parser": trunk.identity}
        head.new_layer({"classes": [], **about}, keep_rows=False)

    def restore(self) -> None:
        """Go back to the starting weights."""
        for pipe, data in zip(self.pipes, self._start, strict=True):
            pipe.from_bytes(data)
        self.parser.backbone.learners.clear()
        self._set_rules(self._has_rules)

    def _set_rules(self, setting: bool | None) -> None:
        self.parser.backbone.options.ud_rules = setting
        self.nlp.get_pipe_config(self.parser.name)["ud_rules"] = setting

    @contextmanager
    def _without_rules(self) -> Iterator[None]:
        """The network's own answers, which are all that training can change."""
        setting = self.parser.backbone.options.ud_rules
        self._set_rules(False)
        try:
            yield
        finally:
            self._set_rules(setting)

    def overruled(self, sentences: Sequence[Sentence]) -> list[set[int]]:
        """For each sentence, the words whose given arc is learned, and changed by `ud_rules`."""
        with self._without_rules():
            unlearned_arcs = list(map(wrong_arcs, sentences, predict(self.nlp, sentences)))
        wrong = map(wrong_arcs, sentences, predict(self.nlp, sentences))
        return list(map(set.difference, wrong, unlearned_arcs))

    def tune(
        self,
        sentences: Sequence[Sentence],
        replayed: Text,
        recipe: Recipe,
        labelled: Text = (),
        watcher: Watcher | None = None,
    ) -> None:
        """Learn the sentences, and the text of their kind that a better model has `labelled`.

        `replayed` is what `own_parses` gave for the starting pipeline. No dev data chooses a best
        model, as the rate falls to zero.
        """
        self.restore()
        fix_random_seed(recipe.seed)
        passages = in_context(self.nlp, sentences)
        given = list(chain.from_iterable(passages))
        predicted = self._predict_tags(given)
        filled = fill_blanks(given, predicted)
        each = iter(filled)
        passages = [[next(each) for _ in passage] for passage in passages]
        corrected = self._examples([[(s, None) for s in passage] for passage in passages])
        if self._general[0] is not replayed:
            self._general = replayed, self._examples(replayed)
        taught, general = self._examples(labelled), self._general[1]
        self._make_room(corrected, taught, recipe.pull)
        self._allow_crossing_arcs(sentences)
        for head in self.heads:
            if isinstance(head, Lemmatizer) and head.classes:
                # Without a layer, only the lexicon can learn a correction.
                usual = (s for passage in replayed for s, _ in passage if head.has_layer)
                lexicon = corrected_lexicon(head.description["lexicon"], filled, predicted, usual)
                head.description["lexicon"] = lexicon

        # A labelled word teaches much less than a corrected one.
        words = sum(map(len, corrected)) + sum(map(len, taught)) / 4
        growth = max(math.sqrt(words / _WORDS_OF_THE_RECIPE), 0.5)
        mixture = [
            (corrected, recipe.corrected_words),
            (taught, recipe.labelled_words),
            (general, recipe.replayed_words),
        ]
        self._run(0, mixture, math.ceil(recipe.steps * growth), recipe, watcher)
        # What surprised the model most is what the user most wants it to learn, and comes last.
        drill = replace(recipe, learn_rate=recipe.drill_rate, dropout=0.0)
        for stage in range(1, recipe.drills + 1):
            arcs, others = (list(compress(corrected, own)) for own in self._mistakes(passages))
            if not (arcs or others):
                break
            # The last few arcs are repeated within a step, or the replayed text outweighs them.
            size = recipe.corrected_words
            wrong = [(arcs, size), (others, min(sum(map(len, others)), size))]
            self._run(stage, wrong + mixture, recipe.drill_steps, drill, watcher)
        # Under spaCy's labels the rules are only a good guess, and a correction outweighs them.
        # Under UD's, they keep the output valid.
        if "dobj" in self.parser.labels and any(self.overruled(sentences)):
            self._set_rules(False)

    def _predict_tags(self, sentences: list[Sentence]) -> list[Sentence]:
        """Its own annotation, to fill blanks from. The tags fit the labels that are given.

        A tag that suited only the old label would be learned, and `ud_rules` would restore that.
        """
        options = self.parser.backbone.options
        has_blanks = any("_" in s.upos and max(s.heads) >= 0 for s in sentences)
        if not (has_blanks and self.parser.backbone.settings.decoder.name in DECODERS):
            return predict(self.nlp, sentences)
        overwrite, options.overwrite = options.overwrite, False
        try:
            return predict(self.nlp, sentences, ["HEAD", "DEP"])
        finally:
            options.overwrite = overwrite

    def _mistakes(self, passages: list[list[Sentence]]) -> tuple[list[bool], list[bool]]:
        """Which sentences still have a wrong arc, and which have only some other mistake.

        Most have a wrong tag or feature for a long time, and would crowd the few others out.
        """
        sentences = list(chain.from_iterable(passages))
        with self._without_rules():
            in_arcs = list(map(bool, map(wrong_arcs, sentences, predict(self.nlp, sentences))))
            in_any = [flag for passage in passages for flag in unlearned(self.nlp, passage)]
        return in_arcs, [flag and not arcs for flag, arcs in zip(in_any, in_arcs, strict=True)]

    def _examples(self, text: Text) -> list[Example]:
        given = given_columns(self.nlp)
        examples = (
            e for passage in text for e in sentence_examples(self.nlp.vocab, passage, given)
        )
        kept = [example for example in examples if len(example) <= LONGEST_SENTENCE]
        for head in self.heads:
            # CoNLL-U has no column for such a head of the user's, so it learns its own answers.
            if not isinstance(head, WordColumn):
                list(head.pipe(example.reference for example in kept))
        return kept

    def _make_room(self, corrected: list[Example], taught: list[Example], pull: float) -> None:
        """Add the words, labels and tags of the corrections and the labelled text."""
        found = Inventory.count(corrected)
        if taught:
            found.words += Inventory.count(taught).words
        extend(self.parser.backbone, found, pull)
        for head in self.heads:
            description = head.description
            # A few sentences are too little to learn rules for lemmas from.
            if not (isinstance(head, Lemmatizer) and head.classes):
                groups = map(Annotated.read, minibatch(corrected, 1000))
                description = head.describe(groups, description)
            identity = {"parser": self.parser.description.identity}
            head.new_layer(description | identity, keep_rows=bool(head.classes))

    def _allow_crossing_arcs(self, sentences: Sequence[Sentence]) -> None:
        """A projective decoder could never give back even one that was corrected."""
        if any(nonprojective_arcs(np.array(sentence.heads)).any() for sentence in sentences):
            self.parser.description.decoder = CHU_LIU_EDMONDS.name

    def _run(
        self,
        stage: int,
        mixture: list[tuple[list[Example], int]],
        steps: int,
        recipe: Recipe,
        watcher: Watcher | None,
    ) -> None:
        def before_update(nlp: Language, position: dict[str, Any]) -> None:
            if watcher is not None:
                watcher.on_step(stage, steps)
            for pipe in self.pipes:
                pipe.track_progress(Progress(position["step"], 0, steps))

        frozen = {name: pipe for name, pipe in self.nlp.pipeline if pipe not in self.pipes}
        earlier = self.nlp.pipe_names[: self.nlp.pipe_names.index(self.parser.name)]
        has_adapters = self.parser.description.architecture["encoder"].get("rank")
        optimizer = create_optimizer(
            recipe.learn_rate,
            pretrained_rate=recipe.adapter_rate if has_adapters else recipe.pretrained_rate,
            warmup_steps=steps // 10,
            linear_decay=True,
        )
        plan = Plan(
            ((0, batch) for batch in _batches(mixture, f"{recipe.seed} {stage}")),
            optimizer,
            max_steps=steps,
            eval_frequency=_STEPS_A_SAVE,
            dropout=recipe.dropout,
            frozen_components=list(frozen),
            annotating_components=[
                name
                for name, pipe in frozen.items()
                if name in earlier and not isinstance(pipe, WeightlessHead)
            ],
            before_update=before_update,
            seed=recipe.seed,
        )
        if watcher is None:
            train(self.nlp, plan)
        else:
            keep = watcher.keep_latest
            train(self.nlp, plan, checkpoint=watcher.checkpoint(stage), keep_best=lambda *_: keep())


def _batches(mixture: list[tuple[list[Example], int]], seed: str) -> Iterator[list[Example]]:
    """Endless batches, each with about so many words of each list that is not empty."""
    generator = random.Random(seed)

    def portions(examples: list[Example], size: int) -> Iterator[list[Example]]:
        portion, words = [], 0
        while True:
            for example in generator.sample(examples, len(examples)):
                portion.append(example)
                words += len(example)
                if words >= size:
                    yield portion
                    portion, words = [], 0

    streams = [portions(examples, size) for examples, size in mixture if examples and size]
    return (list(chain.from_iterable(parts)) for parts in zip(*streams, strict=True))
