"""`fog_parser`: sentences, trees, UPOS tags and confidence."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ...catalogue.models import check_name
from ...errors import DistparseError
from ...model.engine import Engine
from ...pickles import stable_name
from ..backbone import learning
from ..backbone.backbone import Backbone
from ..backbone.options import Options
from ..backbone.ready import ReadyWeights, usual_weights
from ..base.torch_pipe import TorchPipe
from ..doc_io.extensions.noun_chunks import follow_label_scheme
from ..heads.head_pipe import HeadPipe
from ..heads.kbest import Tree, best_parses
from ..heads.label_rules import LabelRules
from ..heads.trees import Prediction, predict_trees, write_parse
from ..released_pickles import upgrade_parser
from ..threads.hooks import allow_threads
from ..training.attachment_scores import attachment_scores
from ..training.calibration import fit_calibration
from ..training.corpus import Reader
from ..training.inventory import Inventory


@stable_name
class FogParser(TorchPipe):
    """The head that writes trees. Its weights are the backbone's, so it trains and saves that.

    Each of the backbone's `Options` is an attribute of it, as in `parser.marginals = True`.
    """

    factory = "fog_parser"
    label_rules: LabelRules | None = None

    def __init__(self, backbone: Backbone) -> None:
        super().__init__(backbone.vocab, backbone.model, backbone.name)
        self.backbone, backbone.has_parser = backbone, True
        self.filter_counts = {"sentences": 0, "rescored": 0}
        follow_label_scheme(backbone.vocab)

    @classmethod
    def in_pipeline(
        cls,
        nlp: Language,
        name: str,
        model: Model | None,
        pretrained: str | None,
        device: str | None,
        **settings: Any,
    ) -> "FogParser":
        """For the factory, which says what the settings mean."""
        if pretrained is not None:
            check_name(pretrained)
        ready = ReadyWeights(pretrained) if pretrained else None if model else usual_weights(nlp)
        parser = cls(Backbone(nlp.vocab, model, name, ready))
        for key, value in settings.items():
            if value is not None:
                setattr(parser, key, value)
        try:
            parser.device = device or parser.device
        except DistparseError as error:  # The setting is saved, and travels to other machines.
            warnings.warn(f"{name!r} runs on the CPU, as {error}", stacklevel=2)
        for _, earlier in nlp.components:
            if isinstance(earlier, HeadPipe) and not earlier.shared.has_parser:
                earlier.shared = parser.backbone
            elif isinstance(earlier, AttributeRuler):
                parser.label_rules, parser.backbone.follows_tags = LabelRules(earlier), False
        allow_threads(nlp)
        return parser

    @property
    def labels(self) -> tuple[str, ...]:
        return self.backbone.labels

    @property
    def engine(self) -> Engine:
        """What runs the network. `engine.name` says which path that is."""
        return self.backbone.engine

    @property
    def device(self) -> str:
        """The torch device that holds the weights, such as "cpu" or "cuda"."""
        return self.shim.device

    @device.setter
    def device(self, device: str) -> None:
        self.shim.move(device)

    def predict(self, docs: Sequence[Doc]) -> Prediction:
        """Parse without changing the Docs."""
        return predict_trees(self.backbone, docs)

    def set_annotations(self, docs: Sequence[Doc], prediction: Prediction) -> None:
        ruled = self.label_rules.waiting(docs) if self.label_rules else []
        write_parse(self.backbone, docs, prediction)
        if self.label_rules and ruled:
            self.label_rules.apply(ruled, is_ud="dobj" not in self.labels)
        if parse := prediction.parse:
            self.filter_counts["sentences"] += parse.filtered
            self.filter_counts["rescored"] += parse.rescored

    def kbest(self, sent: Span | Doc, k: int = 5) -> list[Tree]:
        """The exact `k` best trees of a sentence, best first, or all if it has fewer.

        They obey `overwrite` and `spans` as the parse does. The Doc is not changed.
        """
        return best_parses(self.backbone, sent, k)

    def default_scores(self, examples: list[Example]) -> dict[str, Any]:
        return attachment_scores(examples, labels=self.labels)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
        corpus: Reader | None = None,
        pull: float | None = None,
    ) -> None:
        """Make a new network for the examples, or fine-tune `start_from` ("bundled" or a path).

        `corpus` is read in their place, as a streamed run hands over only 100 examples.
        Without annotated examples, any weights that the parser has are kept. `pull` is as for
        `learning.extend`. By default there is one if `start_from` is of this language.
        """
        validate_get_examples(get_examples, "FogParser.initialize")
        found = Inventory.count(corpus(nlp) if corpus and nlp else get_examples())
        learning.initialize(self.backbone, found, get_examples, start_from, pull)

    def add_label(self, label: str) -> int:
        """Before it is initialised there is nothing to do: labels are read from the examples."""
        return learning.add_classes(self.backbone, labels=[label]) if self.has_weights else 0

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples, backbone = list(examples), self.backbone
        validate_examples(examples, "FogParser.update")
        heads = [head for head in backbone.learners if head.fits(backbone)]
        if examples:
            backbone.learners = []
        return self.finish_step(learning.learn(backbone, examples, heads, drop), sgd, losses)

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Fit confidence and sentence boundaries to examples that it was not trained on."""
        self.description.calibration = fit_calibration(self.backbone, examples)

    def relearn(self, taught: list[Example]) -> float:
        return learning.learn(self.backbone, taught, [], 0.0)

    def with_model(self, model: Model) -> "FogParser":
        return FogParser(self.backbone.snapshot(model))

    def load_default_weights(self) -> None:
        self.backbone.load_default_weights()

    def how_to_get_weights(self) -> str:
        return self.backbone.how_to_get_weights()

    def restore(self, contents: list[bytes], source: str) -> None:
        self.backbone.restore(contents, source)

    def write_folder(self, path: str | Path) -> None:
        self.backbone.write_folder(path)

    def __setstate__(self, state: tuple | dict[str, Any]) -> None:
        if isinstance(state, dict):
            upgrade_parser(self, state)
        else:
            super().__setstate__(state)


def parser_of(nlp: Language) -> FogParser | None:
    """The pipeline's first, whatever its name."""
    return next((each for _, each in nlp.pipeline if isinstance(each, FogParser)), None)


def _unpickle(vocab: Vocab, model: Model, name: str, scorer: Callable | None) -> FogParser:
    """Pickles of version 0.1 name this."""
    parser = FogParser(Backbone(vocab, model, name))
    parser.scorer = scorer
    return parser


def _option(name: str) -> property:
    return property(
        lambda parser: getattr(parser.backbone.options, name),
        lambda parser, value: setattr(parser.backbone.options, name, value),
    )


for _field in fields(Options):
    setattr(FogParser, _field.name, _option(_field.name))
