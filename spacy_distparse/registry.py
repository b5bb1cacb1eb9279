"""The component factories and extension attributes.

spaCy imports this module for every pipeline, whether or not that uses this package. So it imports
nothing else until a component is made. All other registered names have entry points of their own.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Span, Token
from thinc.api import Model

_SPACY_CACHED_CHUNKS = 10_000
_CACHED_CHUNKS = 200_000  # about 40 MB when full
_HEAD = {"parser": "fog_parser", "scorer": None}  # `make_fog_tagger` says what these mean.


@Language.factory(
    "fog_parser",
    assigns=["token.head", "token.dep", "token.pos", "token.is_sent_start", "doc.sents"],
    default_config={
        "model": None,
        "pretrained": None,
        "decoder": None,
        "loss": None,
        "overwrite": True,
        "spans": None,
        "line_ends": None,
        "ud_rules": None,
        "confidence": True,
        "marginals": False,
        "fast": True,
        "threads": 1,
        "device": None,
        "batch_words": 4000,
        "max_sentence_length": 2000,
        "filter_min_length": 0,
        "mixed_precision": False,
        "side_losses": True,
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
    confidence: bool,
    marginals: bool,
    fast: bool,
    device: str | None,
    batch_words: int,
    max_sentence_length: int,
    filter_min_length: int,
    mixed_precision: bool,
    scorer: Callable | None,
    line_ends: Literal["layout", "space", "boundary"] | None = None,
    pretrained: str | None = None,
    ud_rules: bool | None = None,
    side_losses: bool = True,
    threads: int = 1,
) -> Pipe:
    """Build the component.

    model: None is the language's ready model if it is installed, else the default architecture.
    pretrained: the ready model whose parser it runs until it is trained or loaded: "en_core".
    decoder: None follows the share of crossing arcs in the training data.
    loss: the loss on arcs; None is cross-entropy.
    overwrite: False keeps the arcs that a Doc already has.
    spans: "ents" or a key of doc.spans. Each such span gets exactly one word headed outside it.
    line_ends: "layout" ends a sentence after headings and list items, "space" at no line end and
        "boundary" at each. None is "layout", or "space" for a model with `Segmenter.v1`.
    ud_rules: True chooses the likeliest labels and tags that the UD validator accepts, if the
        labels are UD's, and one subject and object if spaCy's.
        None is the setting that the model was trained with.
    confidence: False skips the confidence attributes.
    marginals: True takes confidence from exact tree marginals, in cubic time.
    fast: False runs plain torch even where the int8 path covers the model.
    threads: the cores among which an accurate model shares the passages of each call.
    batch_words: the words that go through the network at once.
    max_sentence_length: a preset sentence of more words is parsed in parts, which are joined.
    filter_min_length: shorter sentences ignore an earlier `arc_filter`.
    mixed_precision: True trains the encoder with 16-bit products, where the hardware has them.
    side_losses: False keeps boundaries and tags from training the embeddings and the encoder.
    """
    from .pipeline.components.fog_parser import FogParser

    # spaCy's tokenizer stops caching after about 50,000 words, and its misses then take nearly as
    # long as parsing. A larger cache changes no token. A size that the user chose is kept.
    tokenizer: Any = nlp.tokenizer
    if getattr(tokenizer, "max_cache_size", None) == _SPACY_CACHED_CHUNKS:
        tokenizer.max_cache_size = _CACHED_CHUNKS
    return FogParser.in_pipeline(
        nlp,
        name,
        model,
        decoder=decoder,
        loss=loss,
        overwrite=overwrite,
        spans=spans,
        line_ends=line_ends,
        confidence=confidence,
        marginals=marginals,
        fast=fast,
        threads=threads,
        device=device,
        batch_words=batch_words,
        max_sentence_length=max_sentence_length,
        filter_min_length=filter_min_length,
        mixed_precision=mixed_precision,
        scorer=scorer,
        pretrained=pretrained,
        ud_rules=ud_rules,
        side_losses=side_losses,
    )


@Language.factory(
    "fog_tagger",
    assigns=["token.tag"],
    default_config=_HEAD | {"joint": False},
    default_score_weights={"tag_acc": 0.0},
)
def make_fog_tagger(
    nlp: Language, name: str, parser: str | None, scorer: Callable | None, joint: bool
) -> Pipe:
    """Build the component.

    parser: the `fog_parser` whose encoder it reads. None is whichever it was trained with.
    scorer: what `nlp.evaluate` calls. None scores as spaCy's own component does.
    joint: True learns each tag together with its UPOS and features, and sets all three.
    """
    from .pipeline.components.tagger import Tagger

    return Tagger.in_pipeline(nlp, name, parser, scorer, joint=joint)


@Language.factory(
    "fog_morphologizer",
    assigns=["token.morph"],
    default_config=_HEAD | {"by_feature": False},
    default_score_weights={"morph_acc": 0.0},
)
def make_fog_morphologizer(
    nlp: Language, name: str, parser: str | None, scorer: Callable | None, by_feature: bool
) -> Pipe:
    """by_feature: True learns each feature by itself, and not each bundle of them."""
    from .pipeline.components.morphologizer import Morphologizer

    return Morphologizer.in_pipeline(nlp, name, parser, scorer, by_feature=by_feature)


@Language.factory(
    "fog_lemmatizer",
    assigns=["token.lemma"],
    default_config=_HEAD,
    default_score_weights={"lemma_acc": 0.0},
)
def make_fog_lemmatizer(
    nlp: Language, name: str, parser: str | None, scorer: Callable | None
) -> Pipe:
    from .pipeline.components.lemmatizer import Lemmatizer

    return Lemmatizer.in_pipeline(nlp, name, parser, scorer)


@Language.factory(
    "fog_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config=_HEAD,
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_fog_ner(nlp: Language, name: str, parser: str | None, scorer: Callable | None) -> Pipe:
    from .pipeline.components.entities import EntityRecognizer

    return EntityRecognizer.in_pipeline(nlp, name, parser, scorer)


@Language.factory(
    "fog_senter",
    assigns=["token.is_sent_start"],
    default_config=_HEAD,
    default_score_weights={"sents_f": 0.0},
)
def make_fog_senter(nlp: Language, name: str, parser: str | None, scorer: Callable | None) -> Pipe:
    from .pipeline.components.senter import SentenceRecognizer

    return SentenceRecognizer.in_pipeline(nlp, name, parser, scorer)


@Language.factory("fog_tok2vec", assigns=["doc.tensor"], default_config={"parser": "fog_parser"})
def make_fog_tok2vec(nlp: Language, name: str, parser: str | None) -> Pipe:
    from .pipeline.components.tok2vec import TensorWriter

    return TensorWriter.in_pipeline(nlp, name, parser)


@Language.factory("fog_attribute_ruler")
def make_fog_attribute_ruler(nlp: Language, name: str) -> Pipe:
    from .pipeline.components.attribute_ruler import OnDemandRuler

    return OnDemandRuler(nlp, name)


@Language.factory(
    "mbr_ensemble",
    assigns=["token.head", "token.dep", "token.is_sent_start", "doc.sents"],
    default_config={
        "members": [],
        "decoder": None,
        "probabilities": False,
        "max_sentence_length": 2000,
        "scorer": None,
    },
    default_score_weights={"dep_uas": 0.0, "dep_las": 1.0, "sents_f": 0.0},
)
def make_mbr_ensemble(
    nlp: Language,
    name: str,
    members: list[str],
    decoder: Any,
    probabilities: bool,
    max_sentence_length: int,
    scorer: Callable | None,
) -> Pipe:
    """Build the component.

    members: folders or installed pipelines that parse.
    decoder: None is Chu-Liu-Edmonds.
    probabilities: True lets a member that has confidences divide its vote by them.
    """
    from .pipeline.components.mbr_ensemble import MBREnsemble

    return MBREnsemble(
        nlp.vocab,
        name,
        members=members,
        decoder=decoder,
        probabilities=probabilities,
        max_sentence_length=max_sentence_length,
        scorer=scorer,
    )


@Language.factory(
    "arc_filter",
    assigns=["span._.arc_mask"],
    default_config={
        "coverage": 0.995,
        "stages": ["rules", "linear", "quadratic"],
        "tag_attrs": None,
        "projective": None,
    },
    default_score_weights={"arc_coverage": 0.0, "arc_reduction": 0.0},
)
def make_arc_filter(
    nlp: Language,
    name: str,
    coverage: float,
    stages: list[str],
    tag_attrs: list[str] | None,
    projective: bool | None,
) -> Pipe:
    from .pipeline.components.arc_filter import ArcFilter

    return ArcFilter(
        name, coverage=coverage, stages=stages, tag_attrs=tag_attrs, projective=projective
    )


@Language.factory(
    "stack_lstm_parser",
    assigns=["token.head", "token.dep", "token.is_sent_start", "doc.sents"],
    default_config={"model": {"@architectures": "distparse.StackLSTMModel.v1"}, "scorer": None},
    default_score_weights={"dep_uas": 0.0, "dep_las": 1.0},
)
def make_stack_lstm_parser(nlp: Language, name: str, model: Model, scorer: Callable | None) -> Pipe:
    from .pipeline.components.stack_lstm_parser import StackLSTMParser

    return StackLSTMParser(nlp.vocab, model, name, scorer)


@Language.factory(
    "bilstm_tagger",
    assigns=["token.tag", "token.pos"],
    default_config={"model": {"@architectures": "distparse.TaggerModel.v1"}, "scorer": None},
    default_score_weights={"tag_acc": 0.5, "pos_acc": 0.5},
)
def make_bilstm_tagger(nlp: Language, name: str, model: Model, scorer: Callable | None) -> Pipe:
    from .pipeline.components.bilstm_tagger import BiLSTMTagger

    return BiLSTMTagger(nlp.vocab, model, name, scorer)


@Language.factory(
    "boundary_teacher",
    assigns=["token.is_sent_start", "doc.sents"],
    default_config={"line_ends": "layout"},
)
def make_boundary_teacher(nlp: Language, name: str, line_ends: str) -> Pipe:
    """Teachers of version 0.1 have it. `line_ends` is as for `fog_parser`."""
    from .pipeline.components.boundary_teacher import BoundaryTeacher

    return BoundaryTeacher(name, line_ends=line_ends)


@Language.factory(
    "second_opinion",
    assigns=["token.head", "token.dep"],
    default_config={"model": None, "threshold": 0.13},
)
def make_second_opinion(nlp: Language, name: str, model: str | None, threshold: float) -> Pipe:
    """Gives the sentences that the parser doubts to an accurate model, which rewrites them.

    model: that pipeline's name or folder. By default it is the accurate ready model with this
        pipeline's language and labels.
    threshold: a sentence goes if more than about this share of its arcs is expected to be wrong.
    """
    from .pipeline.components.second_opinion import SecondOpinion

    return SecondOpinion(nlp, name, model=model, threshold=threshold)


class _Getter:
    """An extension's getter, which imports its module of `doc_io` when it is first called."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = f"spacy_distparse.pipeline.doc_io.extensions.{module}", name

    def __call__(self, tokens: Token | Span) -> Any:
        return getattr(import_module(self.module), self.name)(tokens)


for _name in ("head_confidence", "arc_confidence", "head_candidates"):
    Token.set_extension(_name, getter=_Getter("confidence", _name), force=True)
Span.set_extension(
    "sentence_confidence", getter=_Getter("confidence", "sentence_confidence"), force=True
)
for _name in ("entity_confidence", "arc_mask"):
    Span.set_extension(_name, getter=_Getter(_name, _name), force=True)
