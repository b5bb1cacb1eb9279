"""The registered parts of a `fog_parser` config: network, decoder, cost and loss.

A network part returns its settings as plain data, which is saved with the weights.
"""

from collections.abc import Callable
from typing import Literal

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ...errors import DistparseError
from ...model.description import Part
from ...parsing.arc_search import SIBLING_EISNER
from ...pickles import stable_name
from ...trees.decoders import CHU_LIU_EDMONDS, EISNER, Decoder
from .deferred import Deferred
from .torch_model import wrap_network


@registry.architectures("distparse.WordEmbedding.v1")
def word_embedding(
    width: int = 96,
    buckets: int = 20000,
    max_words: int = 40000,
    tag_width: int = 0,
    vector_width: int = 64,
    composed: bool = False,
) -> Part:
    """Rows for the `max_words` commonest words, plus `buckets` hashed rows for spelling.

    `tag_width` above 0 embeds `token.tag`. The model's `tok2vec` is projected to `vector_width`.
    `composed` joins all three through one ReLU layer of that width, as Dyer et al. (2015) do.
    """
    return ({"composed": True} if composed else {}) | {
        "width": width,
        "buckets": buckets,
        "max_words": max_words,
        "tag_width": tag_width,
        "vector_width": vector_width,
    }


@registry.architectures("distparse.BiLSTMEncoder.v1")
def bilstm_encoder(width: int = 96, depth: int = 2) -> Part:
    """`depth` layers, `width` wide in each direction."""
    return {"kind": "bilstm", "width": width, "depth": depth}


@registry.architectures("distparse.TransformerEncoder.v1")
def transformer_encoder(
    name: str, window: int = 256, width: int = 192, depth: int = 1, layers: int = 0, rank: int = 0
) -> Part:
    """A Hugging Face encoder, by name or folder, over `window` pieces at a time, then a BiLSTM.

    `layers` keeps only so many of the encoder's lowest layers; 0 keeps all. With a `rank`, its
    weights stay fixed and adapters of that rank learn, which is over twice as fast on a CPU.
    """
    sizes = {"window": window, "width": width, "depth": depth, "layers": layers}
    return {"kind": "transformer", "name": name} | sizes | ({"rank": rank} if rank else {})


@registry.architectures("distparse.TransformerEncoder.v2")
def passage_transformer_encoder(
    name: str,
    window: int = 192,
    width: int = 192,
    depth: int = 1,
    layers: int = 0,
    rank: int = 0,
    lone_spaces: bool = True,
) -> Part:
    """It reads whole passages, where v1 reads sentences, and so it also finds the sentences.

    Without `lone_spaces`, it skips a piece that is only the space before a word.
    """
    part = transformer_encoder(name, window, width, depth, layers, rank) | {"passages": True}
    return part if lone_spaces else part | {"lone_spaces": False}


@registry.architectures("distparse.BiaffineScorer.v1")
def biaffine_scorer(width: int = 96) -> Part:
    return {"kind": "biaffine", "width": width}


@registry.architectures("distparse.TanhScorer.v1")
def tanh_scorer(width: int = 100) -> Part:
    """Eq. 6 of Kuncoro et al. (2016)."""
    return {"kind": "tanh", "width": width}


@registry.architectures("distparse.SiblingScorer.v1")
def sibling_scorer(arcs: Part | None = None, width: int = 48) -> Part:
    """A second-order scorer: the first-order scorer `arcs`, plus scores for adjacent siblings."""
    if arcs and arcs["kind"] == "siblings":
        raise DistparseError("The `arcs` of a SiblingScorer must be a first-order scorer.")
    return {"kind": "siblings", "arcs": arcs or tanh_scorer(), "width": width}


@registry.architectures("distparse.Labeller.v1")
def labeller(
    width: int = 64, activation: Literal["relu", "tanh"] = "relu", distance: bool = True
) -> Part:
    """It reads the two words' states and, with `distance`, the arc's length."""
    return {"width": width, "activation": activation} | ({} if distance else {"distance": False})


@registry.architectures("distparse.Segmenter.v1")
def segmenter(window: int = 4, width: int = 32, hidden_width: int = 64) -> Part:
    """Finds sentence boundaries from `window` words on either side of a gap."""
    return {"window": window, "width": width, "hidden_width": hidden_width}


@registry.architectures("distparse.Segmenter.v2")
def punctuation_segmenter(window: int = 4, width: int = 32, hidden_width: int = 64) -> Part:
    """Also reads quotations, brackets and abbreviations, and keeps punctuation in its sentence."""
    return segmenter(window, width, hidden_width) | {"punctuation": True}


@registry.architectures("distparse.Segmenter.v3")
def transcript_segmenter(
    window: int = 4, width: int = 32, hidden_width: int = 64, transcript_width: int = 64
) -> Part:
    """Also finds the sentences of a passage without punctuation, from the encoder's states."""
    part = punctuation_segmenter(window, width, hidden_width)
    return part | {"transcript_width": transcript_width}


_DEFAULT_PARTS = {
    "embedding": word_embedding(),
    "encoder": bilstm_encoder(),
    "scorer": biaffine_scorer(),
    "labeller": labeller(),
    "segmenter": punctuation_segmenter(),
}


@registry.architectures("distparse.FogModel.v1")
def fog_model(
    embedding: Part | None = None,
    encoder: Part | None = None,
    scorer: Part | None = None,
    labeller: Part | None = None,
    segmenter: Part | None = None,
    summary_width: int = 64,
    tok2vec: Model | None = None,
) -> Model:
    """The parser's model. `tok2vec` is any layer from Docs to vectors, such as a listener."""
    given = (embedding, encoder, scorer, labeller, segmenter)
    parts = {
        name: part or default
        for (name, default), part in zip(_DEFAULT_PARTS.items(), given, strict=True)
    }
    architecture = parts | {"summary_width": summary_width}
    build = Deferred("networks.fog:FogNetwork")
    return wrap_network("fog", build, tok2vec, architecture=architecture)


@registry.architectures("distparse.StaticVectors.v1")
def static_vectors() -> Model:
    """The pipeline's word vectors as they are: fixed, and zero for unknown words."""
    return Model("distparse_static_vectors", _look_up_vectors)


@stable_name
def _look_up_vectors(model: Model, docs: list[Doc], is_train: bool) -> tuple[list, Callable]:
    vectors = docs[0].vocab.vectors
    if not vectors.shape[0]:
        raise DistparseError(
            "This model reads word vectors, and the pipeline has none. "
            "In training, name a pipeline with vectors in --paths.vectors."
        )
    if vectors.mode == "floret":
        found = [vectors.get_batch([token.text for token in doc]) for doc in docs]
    else:
        rows = [vectors.find(keys=doc.to_array(vectors.attr).tolist()) for doc in docs]
        found = [vectors.data[row] * (row >= 0)[:, None] for row in rows]
    return [model.ops.asarray2f(block) for block in found], lambda gradients: []


@registry.misc("distparse.Eisner.v1")
def eisner() -> Decoder:
    """The best projective tree."""
    return EISNER


@registry.misc("distparse.ChuLiuEdmonds.v1")
def chu_liu_edmonds() -> Decoder:
    """The best tree, crossing arcs allowed."""
    return CHU_LIU_EDMONDS


@registry.misc("distparse.SiblingEisner.v1")
def sibling_eisner() -> Decoder:
    """The best projective tree under a `SiblingScorer`."""
    return SIBLING_EISNER


@registry.misc("distparse.HammingCost.v1")
def hamming_cost() -> Callable:
    return Deferred("losses.costs:hamming_cost")


@registry.misc("distparse.DistillationCost.v1")
def distillation_cost(unvoted: Literal["free", "hamming"] = "free") -> Callable:
    """Eq. 5 of Kuncoro et al. (2016). The training corpus must carry votes.

    `unvoted` is the cost for a word whose gold head has no vote.
    """
    return Deferred("losses.costs:distillation_cost", unvoted=unvoted)


@registry.misc("distparse.CrossEntropy.v1")
def cross_entropy() -> Callable:
    """A softmax over each word's heads, against the reference head."""
    return Deferred("losses.arcs:cross_entropy")


@registry.misc("distparse.SoftCrossEntropy.v1")
def soft_cross_entropy() -> Callable:
    """The same softmax, against the votes where a sentence has them."""
    return Deferred("losses.arcs:soft_cross_entropy")


@registry.misc("distparse.StructuredHinge.v1")
def structured_hinge(cost: Callable) -> Callable:
    """Eq. 3 of Kuncoro et al. (2016), with cost-augmented decoding."""
    return Deferred("losses.arcs:structured_hinge", cost=cost)


@registry.misc("distparse.SoftmaxMargin.v1")
def softmax_margin(cost: Callable) -> Callable:
    return Deferred("losses.arcs:softmax_margin", cost=cost)


@registry.misc("distparse.MinimumRisk.v1")
def minimum_risk(cost: Callable) -> Callable:
    return Deferred("losses.arcs:minimum_risk", cost=cost)
