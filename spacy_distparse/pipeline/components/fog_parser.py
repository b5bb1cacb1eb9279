"""The `fog_parser` component: a first-order graph-based parser."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
import srsly
import torch
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ...errors import DistparseError
from ...losses.arcs import cross_entropy
from ...model.engine import Engine
from ...parsing.arc_search import decoder_for
from ...parsing.confidence import Temperatures
from ...parsing.driver import Parse, Settings, parse
from ...parsing.engine import choose_engine
from ...trees.decoders import Decoder
from ..doc_io.arc_mask import word_filter
from ..doc_io.confidence import Confidence, drop_confidence, store_tables
from ..doc_io.given_arcs import DocArcs, read_given
from ..doc_io.line_ends import break_at_lines, usual_line_ends
from ..doc_io.noun_chunks import follow_label_scheme
from ..doc_io.packing import PackedDocs, pack_docs, token_trees, write_trees
from ..training.architectures import fog_model
from ..training.attachment_scores import attachment_scores
from ..training.calibration import fit_calibration
from ..training.corpus import Reader
from ..training.inventory import Inventory, new_network
from ..training.objective import parser_loss
from ..training.targets import NEW_LABELS, Annotated, training_arrays
from ..training.torch_model import Task
from . import (
    lemmatizer,  # noqa: F401
    word_columns,  # noqa: F401 (registers the components that read this one)
)
from .bundle import BUNDLED, saved_component
from .kbest import Tree, best_parses
from .summaries import Summaries
from .torch_pipe import TorchPipe

_SPACY_CACHED_CHUNKS = 10_000
_CACHED_CHUNKS = 200_000  # about 40 MB when full


class Prediction(NamedTuple):
    packed: PackedDocs
    parse: Parse | None  # None if the Docs hold no words
    kept: DocArcs | None = None  # None if the Docs' arcs are overwritten


class SummaryReader(Protocol):
    """A later component that predicts from the parser's word summaries, and trains them too."""

    def shared_loss(self, annotated: Annotated, summaries: torch.Tensor) -> torch.Tensor: ...


class FogParser(TorchPipe):
    """Finds sentences, trees, labels, UPOS tags and confidence. See `make_fog_parser`."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model | None = None,
        name: str = "fog_parser",
        *,
        decoder: Decoder | None = None,
        loss: Callable | None = None,
        overwrite: bool = True,
        spans: str | None = None,
        line_ends: str | None = None,
        confidence: bool = True,
        marginals: bool = False,
        fast: bool = True,
        device: str | None = None,
        batch_words: int = 4000,
        max_sentence_length: int = 2000,
        filter_min_length: int = 0,
        mixed_precision: bool = False,
        scorer: Callable | None = attachment_scores,
    ) -> None:
        super().__init__(vocab, model or fog_model(), name)
        self.runs_bundle = model is None and vocab.lang == "en"
        self._engine: Engine | None = None
        self._known_ids: tuple[Vocab, dict, tuple[np.ndarray, np.ndarray]] | None = None
        self.decoder = decoder
        self.loss = loss or cross_entropy
        self.overwrite = overwrite
        self.spans = spans
        self.line_ends = line_ends
        self.confidence = confidence
        self.marginals = marginals
        self.fast = fast
        self.batch_words = batch_words
        self.max_sentence_length = max_sentence_length
        self.filter_min_length = filter_min_length
        self.mixed_precision = mixed_precision
        self.filter_counts = {"sentences": 0, "rescored": 0}
        self.scorer = scorer
        self.readers: list[SummaryReader] = []
        self.summaries = Summaries()
        if device:
            self.device = device
        follow_label_scheme(vocab)

    def load_default_weights(self) -> None:
        if self.runs_bundle and self.shim.network is None:
            self.from_disk(BUNDLED / "fog_parser")
            self.runs_bundle = True

    @property
    def labels(self) -> tuple[str, ...]:
        if self.runs_bundle and self.shim.network is None:
            # spaCy asks for labels while it loads a pipeline, before that one's own weights.
            return tuple(srsly.read_json(BUNDLED / "meta.json")["labels"]["fog_parser"])
        return tuple(self.network.description["labels"]) if self.has_weights else ()

    @property
    def device(self) -> str:
        """The torch device that holds the weights, such as "cpu" or "cuda"."""
        return self.shim.device

    @device.setter
    def device(self, device: str) -> None:
        self.shim.move(device)
        self._engine = None

    @property
    def fast(self) -> bool:
        """Whether to take the int8 path where it covers the model."""
        return self._fast

    @fast.setter
    def fast(self, fast: bool) -> None:
        self._fast = fast
        self._engine = None

    @property
    def engine(self) -> Engine:
        """What runs the network. `engine.name` says which path that is."""
        if self._engine is None:
            self._engine = choose_engine(self.network, fast=self.fast)
        return self._engine

    @property
    def settings(self) -> Settings:
        description = self.network.description
        return Settings(
            decoder_for(description, self.decoder),
            Temperatures(*description["temperatures"]),
            self.batch_words,
            self.max_sentence_length,
            self.confidence,
            self.marginals,
            summaries=bool(self.readers),
            boundary_bias=description.get("boundary_bias", 0.0),
        )

    def predict(self, docs: Sequence[Doc]) -> Prediction:
        """Parse without changing the Docs."""
        settings = self.settings
        packed = pack_docs(docs, skip_invisible=True)
        if not len(packed.words):
            return Prediction(packed, None)
        break_at_lines(packed, self.line_ends or usual_line_ends(self.network.description))
        kept = None if self.overwrite else DocArcs(packed)
        given = read_given(packed, kept, self.spans, self.labels)
        arc_filter = word_filter(docs, packed.tokens, self.filter_min_length)

        def run(vectors: torch.Tensor | None) -> Parse:
            words = packed.with_vectors(vectors)
            return parse(
                self.engine, words, packed.preset, settings, given=given, arc_filter=arc_filter
            )

        return Prediction(packed, self.model.predict(Task(list(docs), run)), kept)

    def kbest(self, sent: Span | Doc, k: int = 5) -> list[Tree]:
        """The exact `k` best trees of a sentence, best first, or all if it has fewer.

        They obey `overwrite` and `spans` as the parse does. The Doc is not changed.
        """
        return best_parses(self, sent, k)

    def set_annotations(self, docs: Sequence[Doc], prediction: Prediction) -> None:
        packed, result, kept = prediction
        result = result or Parse.empty(np.empty(0), 0)
        self.filter_counts["sentences"] += result.filtered
        self.filter_counts["rescored"] += result.rescored
        vocab = docs[0].vocab
        ids, tags = self._class_ids(vocab)
        offsets, attached = token_trees(packed, result.heads)
        labels = ids[-1] * attached
        labels[packed.tokens] = ids[result.labels]
        if kept is not None:
            kept.restore_labels(labels)
        write_trees(packed, offsets, labels, tags[result.upos] if len(tags) else None)
        arcs = np.array([packed.starts, packed.orths, offsets.astype(np.uint64), labels]).T
        if kept is not None:
            kept.note_predicted(docs, arcs)
        if self.confidence:
            store_tables(docs, packed.offsets.tolist(), arcs, _confidence_table(packed, result))
        chunker = follow_label_scheme(vocab)
        for doc in docs:
            doc.noun_chunks_iterator = chunker
            if not self.confidence:
                drop_confidence(doc)
        if self.readers:
            self.summaries.remember(packed, result.summaries)

    def _class_ids(self, vocab: Vocab) -> tuple[np.ndarray, np.ndarray]:
        """The IDs of the labels, with "dep" last, and of the UPOS tags."""
        description, known = self.network.description, self._known_ids
        if known and known[0] is vocab and known[1] is description:
            return known[2]
        names = [*description["labels"], "dep"]
        ids = (
            np.array([vocab.strings.add(n, allow_transient=False) for n in names], np.uint64),
            np.array([POS_IDS[tag] for tag in description["upos"]], dtype=np.uint64),
        )
        if not vocab.in_memory_zone:  # A label that the zone's text had first dies with it.
            self._known_ids = vocab, description, ids
        return ids

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "FogParser.update")

        def compute_loss(vectors: torch.Tensor | None) -> torch.Tensor:
            annotated = Annotated.read(examples)
            if not len(annotated.packed.words):
                return torch.zeros((), requires_grad=True)
            description = self.network.description
            words, targets, places = training_arrays(examples, annotated, description, vectors)
            packed = annotated.packed
            arc_filter = word_filter(packed.docs, packed.tokens, self.filter_min_length)
            loss, summaries = parser_loss(
                self.network,
                words,
                targets,
                arc_loss=self.loss,
                decoder=self.settings.decoder,
                dropout=drop,
                arc_filter=arc_filter and arc_filter.spread(places, len(words)),
                mixed_precision=self.mixed_precision,
            )
            summaries = summaries.index_select(0, torch.as_tensor(places, device=loss.device))
            return sum((reader.shared_loss(annotated, summaries) for reader in self.readers), loss)

        return self.backpropagate(examples, compute_loss, drop=drop, sgd=sgd, losses=losses)

    def add_label(self, label: str) -> int:
        if label not in self.labels:
            raise DistparseError(NEW_LABELS.format(labels=[label]))
        return 0

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        self._engine = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
        corpus: Reader | None = None,
    ) -> None:
        """Make a new network for the examples, or fine-tune `start_from` ("bundled" or a path).

        `corpus` is read in their place, as a streamed run hands over only 100 examples.
        Without annotated examples, any weights that the parser has are kept.
        """
        validate_get_examples(get_examples, "FogParser.initialize")
        found = Inventory.count(corpus(nlp) if corpus and nlp else get_examples())
        if start_from and (found.arcs or self.shim.network is None):
            folder = saved_component(start_from, "fog_parser")
            if folder is None:
                raise DistparseError(f"start_from = {start_from!r} has no fog_parser.")
            self.from_disk(folder)
        if not found.arcs:
            if self.has_weights:
                return
            raise DistparseError(
                f"{self.name!r} has no weights, and the examples have no heads to learn from. "
                "Pass nlp.initialize a function that returns annotated Examples."
            )
        start = self.network if start_from else None
        width = start.description["vector_input"] if start else self._start_tok2vec(get_examples)
        self.shim.network = new_network(self.model.attrs["architecture"], width, found, start)
        self.runs_bundle = False
        self._engine = None

    def _start_tok2vec(self, get_examples: Callable[[], Iterable[Example]]) -> int:
        """Initialise the model's Thinc layer, if it has one, and return its width."""
        if not self.model.layers:
            return 0
        docs = [next(example.predicted for example in get_examples() if len(example))]
        layer = self.model.layers[0].initialize(X=docs)
        return layer.predict(docs)[0].shape[1]

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Fit confidence and sentence boundaries to examples that it was not trained on."""
        self.network.description.update(fit_calibration(self, examples))

    def _restore(self, contents: list[bytes], source: str) -> None:
        super()._restore(contents, source)
        self.runs_bundle = False
        self._engine = None

    def __reduce__(self) -> tuple:
        self.load_default_weights()
        state = self.__dict__ | {"_engine": None, "_known_ids": None, "summaries": Summaries()}
        return _unpickle, (self.vocab, self.model, self.name, self.scorer), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)


def _unpickle(vocab: Vocab, model: Model, name: str, scorer: Callable | None) -> FogParser:
    return FogParser(vocab, model, name, scorer=scorer)


def _confidence_table(packed: PackedDocs, result: Parse) -> np.ndarray:
    offsets = packed.tokens[result.candidates] - packed.tokens[:, None]
    values = result.head_confidence, result.arc_confidence, offsets, result.candidate_shares
    rows = Confidence(*values).table()
    table = np.zeros((len(packed.orths), rows.shape[1]), dtype=np.float32)
    table[:, :2] = np.nan
    table[packed.tokens] = rows
    return table


@Language.factory(
    "fog_parser",
    assigns=["token.head", "token.dep", "token.pos", "token.is_sent_start", "doc.sents"],
    default_config={
        "model": None,
        "decoder": None,
        "loss": None,
        "overwrite": True,
        "spans": None,
        "line_ends": None,
        "confidence": True,
        "marginals": False,
        "fast": True,
        "device": None,
        "batch_words": 4000,
        "max_sentence_length": 2000,
        "filter_min_length": 0,
        "mixed_precision": False,
        "scorer": {"@scorers": "distparse.AttachmentScorer.v1"},
    },
    default_score_weights={"dep_uas": 0.0, "dep_las": 1.0, "sents_f": 0.0, "pos_acc": 0.0},
)
def make_fog_parser(
    nlp: Language,
    name: str,
    model: Model | None,
    decoder: Any,
    loss: Callable | None,
    overwrite: bool,
    spans: str | None,
    line_ends: Literal["layout", "space", "boundary"] | None,
    confidence: bool,
    marginals: bool,
    fast: bool,
    device: str | None,
    batch_words: int,
    max_sentence_length: int,
    filter_min_length: int,
    mixed_precision: bool,
    scorer: Callable | None,
) -> FogParser:
    """Build the component.

    model: None is the bundled model in English, and the default architecture elsewhere.
    decoder: None follows the share of crossing arcs in the training data.
    loss: the loss on arcs; None is cross-entropy.
    overwrite: False keeps the arcs that a Doc already has.
    spans: "ents" or a key of doc.spans. Each such span gets exactly one word headed outside it.
    line_ends: "layout" ends a sentence after headings and list items, "space" at no line end and
        "boundary" at each. None is "layout", or "space" for a model with `Segmenter.v1`.
    confidence: False skips the confidence attributes.
    marginals: True takes confidence from exact tree marginals, in cubic time.
    fast: False runs plain torch even where the int8 path covers the model.
    batch_words: the words that go through the network at once.
    max_sentence_length: the longest preset sentence that is accepted, in words.
    filter_min_length: shorter sentences ignore an earlier `arc_filter`.
    mixed_precision: True trains the encoder with bfloat16 products, where the hardware has them.
    """
    # spaCy's tokenizer stops caching after about 50,000 words, and its misses then take nearly as
    # long as parsing. A larger cache changes no token. A size that the user chose is kept.
    tokenizer: Any = nlp.tokenizer
    if getattr(tokenizer, "max_cache_size", None) == _SPACY_CACHED_CHUNKS:
        tokenizer.max_cache_size = _CACHED_CHUNKS
    return FogParser(
        nlp.vocab,
        model,
        name,
        decoder=decoder,
        loss=loss,
        overwrite=overwrite,
        spans=spans,
        line_ends=line_ends,
        confidence=confidence,
        marginals=marginals,
        fast=fast,
        device=device,
        batch_words=batch_words,
        max_sentence_length=max_sentence_length,
        filter_min_length=filter_min_length,
        mixed_precision=mixed_precision,
        scorer=scorer,
    )
