"""Checking a saved model's arrays against its description, as compiled code trusts their shapes."""

from ..model.gaps import CUE_ROWS
from ..model.saved import SavedModel
from .encoders import TWINS

_DISTANCES = 50  # classes of an arc's signed length
_TRANSCRIPT_BIAS = "segmenter.transcripts.after.bias"


def check_shapes(model: SavedModel) -> None:
    """For a model on the int8 path. Raises ValueError, or KeyError for a missing array."""
    for name, shape in _shapes(model).items():
        found = model.weights.stored[name]
        is_table = model.weights.steps(name) is not None
        if found.shape != shape or found.dtype not in (["i1"] if is_table else ["f2", "f4"]):
            raise ValueError(f"the weights {name} do not fit the description")
        if is_table and model.weights.stored[f"{name}.steps"].shape != shape[:1]:
            raise ValueError(f"the steps of {name} do not fit it")


def _shapes(model: SavedModel) -> dict[str, tuple[int, ...]]:
    architecture, vocabulary = model.description.architecture, model.description.vocabulary
    embedding, segmenter = architecture["embedding"], architecture["segmenter"]
    inputs, width = embedding["width"], architecture["encoder"]["width"]
    arcs, labels = architecture["scorer"]["width"], architecture["labeller"]["width"]
    summary, hidden = architecture["summary_width"], segmenter["hidden_width"]
    if embedding["buckets"] < 0 or not vocabulary.labels:
        raise ValueError("the description is of no network")
    shapes: dict[str, tuple[int, ...]] = {
        "embedding.table": (1 + embedding["buckets"] + len(vocabulary.words), inputs),
        "embedding.norm.weight": (inputs,),
        "embedding.norm.bias": (inputs,),
        "segmenter.spaced": (segmenter["width"],),
        "segmenter.outside": (1, segmenter["width"]),
        "scorer.distance": (_DISTANCES,),
        "labeller.head.weight": (labels, 2 * width),
        "labeller.distance": (_DISTANCES, labels),
    }
    if segmenter.get("punctuation") or "segmenter.cues" in model.weights:
        shapes["segmenter.cues"] = (CUE_ROWS, hidden)
    layers = {
        "segmenter.project": (segmenter["width"], inputs),
        "segmenter.hidden": (hidden, 2 * segmenter["window"] * segmenter["width"]),
        "segmenter.output": (1, hidden),
        "scorer.dependent": (arcs, 2 * width),
        "scorer.head": (arcs, 2 * width),
        "scorer.bilinear": (arcs, arcs),
        "labeller.dependent": (labels, 2 * width),
        "labeller.output": (len(vocabulary.labels), labels),
        "summary": (summary, 2 * width),
        "upos": (max(len(vocabulary.upos), 1), summary),
    }
    if (units := segmenter.get("transcript_width")) or _TRANSCRIPT_BIAS in model.weights:
        shapes["segmenter.transcripts.before.weight"] = (units, 2 * width)
        layers["segmenter.transcripts.after"] = (units, 2 * width)
        layers["segmenter.transcripts.output"] = (1, units)
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    encoder = architecture["encoder"]
    return shapes | TWINS[encoder["kind"]].shapes(encoder, inputs, model.weights)
