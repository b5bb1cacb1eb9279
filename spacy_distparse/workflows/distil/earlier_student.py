"""Starting a student from an earlier one, which saves most of its passes.

The lemmatizer starts afresh. It learns quickly, and it depends on the word list.
"""

from collections.abc import Callable, Container
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.util import load_config
from thinc.api import Config

from ...catalogue.pipelines import saved_component, saved_pipeline
from ...errors import DistparseError
from ...model.description import Vocabulary
from ...model.saved import SavedModel
from ...model.weights import Weights
from ...networks.segmenter import Segmenter
from ...parsing.driver import ROOT_LABEL
from ...pipeline.backbone.backbone import Backbone
from ...pipeline.components.fog_parser import FogParser
from ...pipeline.training.piece_vectors import predict_rows

_WORDS_FOR_COUNTS = 500_000


def go_on_from(settings: Config, earlier: str) -> None:
    """Give the student's config the shape and the weights of `earlier`."""
    blocks = load_config(saved_pipeline(earlier) / "config.cfg", interpolate=True)["components"]
    models = [block["model"] for block in blocks.values() if block.get("factory") == "fog_parser"]
    if not models or "name" in (models[0].get("encoder") or {}):
        raise DistparseError(f"{earlier} is no student: it has no fog_parser with a BiLSTM.")
    settings["initialize"]["after_init"] = None  # It would overwrite the word embeddings.
    for name, block in settings["components"].items():
        if block["factory"] != "fog_lemmatizer":
            settings["initialize"]["components"].setdefault(name, {})["start_from"] = earlier
        if block["factory"] == "fog_parser":
            settings["initialize"]["components"][name]["pull"] = 0.0
            block["model"] = models[0] | {"segmenter": block["model"].get("segmenter")}


def start_new_words(
    parser: FogParser, earlier: str, vectors_of: Callable[[list[str]], np.ndarray | None]
) -> None:
    """Give a meaning to the words that `earlier` lacks, from the teacher's vectors for them."""
    import torch

    known = _vocabulary_of(parser, earlier).word_counts()
    words = parser.description.vocabulary.words
    is_new = torch.tensor([word not in known for word in words])
    if is_new.any() and not is_new.all() and (vectors := vectors_of(words)) is not None:
        predict_rows(parser.network.embedding, torch.from_numpy(vectors), is_new)
        parser.shim.weights_changed()


def keep_labels(parser: FogParser, wanted: Container[str]) -> None:
    """Drop the other relations. Training would only make them unlikely."""
    saved, description = parser.shim.saved, parser.description.copy()
    assert saved is not None  # It has a description.
    old = description.vocabulary
    kept = [row for row, label in enumerate(old.labels) if row == ROOT_LABEL or label in wanted]
    description.vocabulary = replace(old, labels=[old.labels[row] for row in kept])
    stored = saved.weights.stored
    rows = {name: stored[name][kept] for name in stored if name.startswith("labeller.output.")}
    parser.shim.saved = SavedModel(description, Weights(stored | rows))


def renew_segmenter(nlp: Language, earlier: str) -> None:
    """Put a segmenter of the configured kind into the initialized pipeline.

    It keeps the earlier one's weights, if it only adds to that.
    """
    for _, parser in nlp.pipeline:
        if isinstance(parser, FogParser):
            _forget_counts(parser, earlier)
            part, network = parser.model.attrs["architecture"]["segmenter"], parser.network
            description = parser.description
            fits = description.architecture["segmenter"].items() <= part.items()
            description.architecture = description.architecture | {"segmenter": part}
            counts = description.vocabulary.word_counts()
            states = network.encoder.output_width
            segmenter = Segmenter(network.embedding.width, counts, states, **part)
            if fits:
                segmenter.load_state_dict(network.segmenter.state_dict(), strict=False)
            network.segmenter = segmenter.to(network.summary.weight.device)


def _forget_counts(parser: FogParser, earlier: str) -> None:
    """Word counts show the segmenter the abbreviations, so only the new tokenizer's are kept.

    A short text shows too few of them, so after one the earlier counts stay.
    """
    old, own = _vocabulary_of(parser, earlier).word_counts(), parser.description.vocabulary
    new = [total - old.get(word, 0) for word, total in own.word_counts().items()]
    if sum(new) >= _WORDS_FOR_COUNTS:
        own.counts[:] = [max(count, 1) for count in new]


def _vocabulary_of(parser: FogParser, earlier: str) -> Vocabulary:
    start = Backbone(parser.vocab)
    start.read_folder(saved_component(earlier, "fog_parser") or earlier)
    return start.description.vocabulary
