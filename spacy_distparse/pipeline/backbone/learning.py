"""Training a backbone, together with the heads that read it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from spacy.attrs import DEP, POS
from spacy.training import Example

from ...catalogue.pipelines import saved_component, saved_language
from ...errors import DistparseError, needs_train
from ...model.inputs import UNKNOWN, Words
from ...parsing.word_filter import WordFilter
from ..doc_io.extensions.arc_mask import word_filter
from ..training.anchor import PULL, Anchor, pull_for
from ..training.inventory import ARCS_TO_CHOOSE_A_DECODER, Inventory
from ..training.targets import Annotated, Targets, training_arrays
from ..training.torch_model import backpropagate
from .backbone import Backbone


class Head(Protocol):
    """What a backbone needs of a head that learns with it. See `heads.classifier`."""

    name: str
    loss_weight: float

    def targets(self, annotated: Annotated) -> np.ndarray:
        """int [words]: each word's right class, or UNKNOWN. More columns are the head's own."""

    def loss(self, summaries: Any, classes: np.ndarray) -> Any:
        """The summed loss, from the torch `summaries` [n, width] and their `classes` [n]."""


@dataclass
class TrainingBatch:
    """All that one update reads. It holds no Doc."""

    words: Words
    targets: Targets
    classes: dict[Head, np.ndarray]  # int [n, ...], over the same words
    arc_filter: WordFilter | None = None


def training_batch(
    backbone: Backbone, examples: Sequence[Example], heads: Iterable[Head], vectors: Any = None
) -> TrainingBatch | None:
    """None if the examples hold no word. Labels and classes that are new are added.

    `vectors` [tokens, width] are those of the model's Thinc layer, if it has one.
    """
    annotated = Annotated.read(examples)
    packed, columns = annotated.packed, annotated.reference.columns
    if not len(packed.words):
        return None
    add_classes(
        backbone,
        labels=annotated.names(columns[DEP][annotated.heads > 0]),
        upos=annotated.names(columns[POS]) - {"SPACE"},
    )
    vocabulary = backbone.description.vocabulary
    words, targets, places = training_arrays(examples, annotated, vocabulary, vectors)
    classes = {}
    for head in heads:
        own = head.targets(annotated)
        classes[head] = np.full((len(words), *own.shape[1:]), UNKNOWN)
        classes[head][places] = own
    arc_filter = word_filter(packed.docs, packed.rows, backbone.options.filter_min_length)
    arc_filter = arc_filter and arc_filter.spread(places, len(words))
    return TrainingBatch(words, targets, classes, arc_filter)


def batch_loss(backbone: Backbone, batch: TrainingBatch, drop: float) -> Any:
    """The parser's summed loss, with the heads' gradients. The heads report their own losses."""
    from ...networks.precision import int16_products
    from ..training.objective import parser_loss

    options = backbone.options
    with int16_products(backbone.network.summary.weight.device, options.mixed_precision):
        loss, summaries = parser_loss(
            backbone.network,
            batch.words,
            batch.targets,
            arc_loss=options.loss,
            decoder=backbone.settings.decoder,
            dropout=drop,
            arc_filter=batch.arc_filter,
            mixed_precision=options.mixed_precision,
            side_losses=options.side_losses,
        )
        for head, classes in batch.classes.items():
            own = head.loss_weight * head.loss(summaries, classes)
            loss = loss + (own - own.detach())
    return loss


def learn(
    backbone: Backbone, examples: Sequence[Example], heads: Sequence[Head], drop: float
) -> float:
    """One forward and one backward pass for the backbone and `heads`. Returns the parser's loss."""

    def compute_loss(vectors: Any) -> Any:
        batch = training_batch(backbone, examples, heads, vectors)
        return batch and batch_loss(backbone, batch, drop)

    backbone.network  # noqa: B018 (raises without weights, or without torch)
    return backpropagate(backbone.model, examples, compute_loss, drop)


def add_classes(backbone: Backbone, *, labels: Iterable[str] = (), upos: Iterable[str] = ()) -> int:
    """Give the network the labels and UPOS tags that it lacks, and return their number."""
    known = backbone.description.vocabulary
    labels, upos = sorted({*labels} - {*known.labels}), sorted({*upos} - {*known.upos})
    if labels or upos:
        network = backbone.network
        from ...networks.classifier import grow

        vocabulary = replace(known, labels=known.labels + labels, upos=known.upos + upos)
        network.description.vocabulary = vocabulary
        grow(network.labeller.output, len(vocabulary.labels), from_zero=True)
        grow(network.upos, len(vocabulary.upos))
        backbone.shim.network = network
    return len(labels) + len(upos)


def initialize(
    backbone: Backbone,
    found: Inventory,
    get_examples: Callable[[], Iterable[Example]],
    start_from: str | None,
    pull: float | None,
) -> None:
    """See `FogParser.initialize`. `found` counts the whole corpus."""
    waiting, backbone.after_initialize = backbone.after_initialize, []
    if start_from and (found.arcs or backbone.shim.description is None):
        folder = saved_component(start_from, backbone.factory)
        if folder is None:
            raise DistparseError(f"start_from = {start_from!r} has no fog_parser.")
        backbone.read_folder(folder)
    if found.arcs and start_from:
        _check_encoder(backbone, start_from)
        usual = PULL if saved_language(start_from) == backbone.vocab.lang else 0.0
        extend(backbone, found, usual if pull is None else pull)
    elif found.arcs:
        _start_network(backbone, _start_tok2vec(backbone, get_examples), found, None)
    elif not backbone.has_weights:
        raise DistparseError(
            f"{backbone.name!r} has no weights, and the examples have no heads to learn from. "
            "Pass nlp.initialize a function that returns annotated Examples."
        )
    for initialize_head in waiting:
        initialize_head()


def _check_encoder(backbone: Backbone, start_from: str) -> None:
    """A config's learning rates suit its own kind of encoder, and would wreck another."""
    parts = backbone.description.architecture, backbone.model.attrs["architecture"]
    brought, configured = (part["encoder"]["kind"] for part in parts)
    if brought != configured:
        raise DistparseError(
            f"start_from = {start_from!r} has a {brought} encoder, and the config a {configured} "
            "one. Use configs/ud.cfg for a fast model, and configs/teacher.cfg for an accurate one."
        )


def extend(backbone: Backbone, found: Inventory, pull: float) -> None:
    """Get ready to fine-tune on a corpus: add its words and labels to the weights there are.

    With a `pull`, updates hold the weights near these (see `Anchor`), and a small corpus does
    not change the decoder.
    """
    if pull < 0:
        raise DistparseError(f"pull must be 0 or more, not {pull}.")
    start = backbone.network
    _start_network(backbone, start.description.vector_input, found, start)
    if pull:
        backbone.shim.anchor = Anchor(start, pull_for(found.arcs, pull))
        if found.arcs < ARCS_TO_CHOOSE_A_DECODER:
            backbone.description.decoder = start.description.decoder


def _start_network(backbone: Backbone, width: int, found: Inventory, start: Any) -> None:
    needs_train("Training")
    from ..training.new_network import new_network

    backbone.shim.network = new_network(backbone.model.attrs["architecture"], width, found, start)
    backbone.shim.anchor = backbone.ready = None
    if backbone.options.ud_rules is not None:
        backbone.description.ud_rules = backbone.options.ud_rules


def _start_tok2vec(backbone: Backbone, get_examples: Callable[[], Iterable[Example]]) -> int:
    """Initialise the model's Thinc layer, if it has one, and return its width."""
    if not backbone.model.layers:
        return 0
    docs = [next(example.predicted for example in get_examples() if len(example))]
    layer = backbone.model.layers[0].initialize(X=docs)
    return layer.predict(docs)[0].shape[1]
