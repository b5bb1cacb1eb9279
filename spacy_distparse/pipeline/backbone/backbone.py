"""The backbone: the model that all heads read, its engine, and its result for the current Docs."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ...catalogue.models import how_to_install, installed_folder, ready_name
from ...model.engine import Engine
from ...model.inputs import Words
from ...parsing.arc_search import decoder_for
from ...parsing.confidence import Temperatures
from ...parsing.driver import Parse, Settings
from ...parsing.engine import choose_engine
from ...parsing.parser import Parser
from ...parsing.ud_rules import ud_rules
from ...pickles import stable_name
from ...store import check_texts
from ..base.model_holder import ModelHolder
from ..doc_io.arrays.line_ends import break_at_lines, usual_line_ends
from ..doc_io.arrays.packing import PackedDocs, pack_docs
from ..doc_io.arrays.references import classes_of
from ..training.architectures import fog_model
from ..training.torch_model import Task
from .copies import remove_copies
from .encoding import Encoding, LastCall
from .options import Options
from .ready import ReadyWeights

Result = TypeVar("Result")


@stable_name
class Backbone(ModelHolder):
    """One pass of it gives each word a sentence, an arc, a UPOS tag and a summary.

    It writes nothing into Docs. `fog_parser` writes the trees, and the other heads classify the
    summaries. `learning.py` trains it.
    """

    factory = "fog_parser"  # It is saved in the folder of that component.

    def __init__(
        self,
        vocab: Vocab,
        model: Model | None = None,
        name: str = "fog_parser",
        ready: ReadyWeights | None = None,
    ) -> None:
        self.vocab = vocab
        self.model = model or fog_model()
        self.name = name
        self.ready = ready  # what it runs until it is trained or loaded
        self.options = Options()
        self.has_parser = False  # False while only other heads read it
        self.follows_tags = True  # False if the Docs' UPOS tags are yet to be corrected
        self.learners: list[Any] = []  # the heads that share its next update
        self.after_initialize: list[Callable[[], None]] = []

    @property
    def labels(self) -> tuple[str, ...]:
        if self.ready and self.shim.description is None:
            return self.ready.labels(self.factory)
        return tuple(self.description.vocabulary.labels) if self.has_weights else ()

    @property
    def engine(self) -> Engine:
        """What runs the network. `engine.name` says which path that is."""
        key = "engine", self.options.fast, self.options.threads
        return self.shim.derived(key, self._new_engine)

    def _new_engine(self) -> Engine:
        self.description  # noqa: B018 (raises if there is none)
        shim, options = self.shim, self.options
        model = self.network if shim.is_in_torch or shim.device != "cpu" else shim.saved
        return choose_engine(
            model, fast=options.fast, threads=options.threads, in_torch=lambda: self.network
        )

    @property
    def settings(self) -> Settings:
        description, options = self.description, self.options
        vocabulary = description.vocabulary
        has_rules = description.ud_rules if options.ud_rules is None else options.ud_rules
        return Settings(
            decoder_for(description, options.decoder),
            Temperatures(*description.calibration.temperatures),
            options.batch_words,
            options.max_sentence_length,
            options.confidence,
            options.marginals,
            boundary_bias=description.calibration.boundary_bias,
            rules=ud_rules(vocabulary.labels, vocabulary.upos) if has_rules else None,
            doubts_boundaries="transcript_width" in description.architecture["segmenter"],
        )

    @property
    def parser(self) -> Parser:
        """The parser below spaCy, as it is set up now. See `apply` for its input."""
        basis = *vars(self.description).values(), *vars(self.options).values()
        last = self.last
        if basis != last.basis:
            last.parser, last.basis = Parser(self.engine, self.settings), basis
        return last.parser

    @property
    def last(self) -> LastCall:
        return self.shim.derived("last", LastCall)

    @property
    def upos_ids(self) -> np.ndarray:
        """uint64 [classes]: spaCy's ID of each UPOS class."""
        tags = self.description.vocabulary.upos
        return self.shim.derived("upos", lambda: np.array([POS_IDS[t] for t in tags], np.uint64))

    def pack(self, docs: Sequence[Doc]) -> PackedDocs:
        """The Docs as the network reads them."""
        packed = pack_docs(docs, skip_invisible=True)
        if len(packed.rows):
            break_at_lines(packed, self.options.line_ends or usual_line_ends(self.description))
        return packed

    def given_tags(self, packed: PackedDocs) -> np.ndarray | None:
        """The words' UPOS classes from earlier components, which the labels should fit."""
        if not (self.follows_tags and packed.has_upos):
            return None
        return classes_of(packed.upos[packed.rows], self.upos_ids.tolist()).astype(np.int64)

    def apply(self, packed: PackedDocs, use: Callable[[Words], Result]) -> Result:
        """Call `use` with the packed words, which have their vectors if the model reads any."""
        if not self.model.layers:
            return use(packed.words)
        task = Task(list(packed.docs), lambda vectors: use(packed.with_vectors(vectors)))
        return self.model.predict(task)

    def parse(self, parser: Parser, packed: PackedDocs, **limits: Any) -> Parse:
        """Run `parser` on at least one word. `limits` are as for `Parser.parse`."""
        tags = self.given_tags(packed)
        return self.apply(packed, lambda w: parser.parse(w, packed.preset, tags=tags, **limits))

    def encode(self, docs: Sequence[Doc], orths: np.ndarray) -> Encoding | None:
        """The result for Docs whose tokens are `orths`, or None if they hold no word.

        The first head to ask makes it, and the others find it ready.
        """
        encoding = self.last.encoding
        if encoding is not None and encoding.is_of(docs, orths):
            return encoding
        parser, packed = self.parser, self.pack(docs)
        if not len(packed.rows):
            return None
        encoding = self.last.encoding = Encoding(packed, self.parse(parser, packed), parser)
        return encoding

    def snapshot(self, copied: Model | None = None) -> "Backbone":
        """A copy that updates leave alone. All the heads that ask get the same one."""

        def build() -> Backbone:
            return Backbone(self.vocab, copied or deepcopy(self.model), self.name, self.ready)

        return self.shim.derived("snapshot", build)

    def load_default_weights(self) -> None:
        if (ready := self.ready) and self.shim.description is None:
            self.read_folder(ready.folder(self.factory))
            self.ready = ready

    def how_to_get_weights(self) -> str:
        lang, advice = self.vocab.lang, super().how_to_get_weights()
        if (name := ready_name(lang)) and not installed_folder(name):
            return f"{advice} Or use trained weights. {how_to_install(name)}"
        # An accurate model is no default, as it would download its encoder unasked.
        if not name and (name := ready_name(lang, kind="accurate")):
            source = f'nlp.add_pipe("fog_parser", source=spacy.load("{name}"))'
            missing = "" if installed_folder(name) else f" {how_to_install(name)}"
            return f"{advice} Or take the accurate model's parser: {source}.{missing}"
        return advice

    def check_weights(self) -> None:
        self.parser  # noqa: B018
        vocabulary, calibration = self.description.vocabulary, self.description.calibration
        check_texts(vocabulary.labels, "labels")
        if not set(vocabulary.upos) <= POS_IDS.keys():
            raise ValueError("its UPOS tags are not UD's")
        numbers = *calibration.temperatures, calibration.boundary_bias
        if not all(map(math.isfinite, numbers)) or min(calibration.temperatures) <= 0:
            raise ValueError("its calibration is out of range")

    def restore(self, contents: list[bytes], source: str) -> None:
        super().restore(contents, source)
        self.ready = None

    def write_folder(self, path: str | Path) -> None:
        super().write_folder(path)
        if self.has_weights:
            remove_copies(Path(path), self.description.identity)
