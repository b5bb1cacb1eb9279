"""A student before its first step, with all that it takes from its teacher."""

from functools import partial
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training.initialize import init_nlp
from thinc.api import Config

from ...errors import DistparseError
from ...networks.pretrained import word_piece_means
from ...pipeline.components.fog_parser import parser_of
from ...pipeline.training.piece_vectors import start_from_vectors
from ...treebank.conllu import read_conllu
from ..train.treebank import check_language
from .earlier_student import keep_labels, renew_segmenter, start_new_words
from .teacher_features import learn_by_feature, take_table
from .teacher_vectors import teacher_vectors
from .vocabulary import trim_vocabulary


def start_with_teacher(
    settings: Config, teacher: Language, lang: str | None, start_from: str | None
) -> Language:
    if lang not in (None, teacher.lang):
        raise DistparseError(f"--lang is {lang}, and the teacher's language is {teacher.lang}.")
    learn_by_feature(settings, teacher)
    source = teacher.config.interpolate()
    settings["nlp"] |= {"lang": teacher.lang, "tokenizer": source["nlp"]["tokenizer"]}
    if not settings["paths"].get("transformer"):
        settings["paths"]["transformer"] = _transformer_of(source)
    settings["initialize"]["tokenizer"] = {}
    nlp = init_nlp(settings)
    if teacher.vocab.lookups.has_table("lexeme_norm"):
        nlp.vocab.lookups.set_table("lexeme_norm", teacher.vocab.lookups.get_table("lexeme_norm"))
    if not (settings["paths"]["transformer"] or start_from):
        _start_embeddings(nlp, teacher)
    take_table(nlp, teacher)
    return nlp


def _transformer_of(config: Config) -> str | None:
    models = (block.get("model") or {} for block in config["components"].values())
    return next(filter(None, ((model.get("encoder") or {}).get("name") for model in models)), None)


def _start_embeddings(nlp: Language, teacher: Language) -> None:
    import torch

    if parser := parser_of(nlp):
        embedding = parser.network.embedding
        if (vectors := teacher_vectors(teacher, [*embedding.vocabulary])) is not None:
            start_from_vectors(embedding, torch.from_numpy(vectors))


def start_alone(settings: Config, words: Path, lang: str | None) -> Language:
    if lang is None:
        raise DistparseError(
            "Give --teacher, the pipeline that labelled the text, or --lang for text that another "
            "parser labelled."
        )
    check_language(lang)
    settings["nlp"]["lang"] = lang
    if "train" in settings["initialize"].get("tokenizer", {}):
        settings["initialize"]["tokenizer"]["train"] = str(words)
    return init_nlp(settings)


def fit_earlier_weights(
    nlp: Language, earlier: str, teacher: Language | None, vocabulary: int
) -> None:
    """Suit what the student has from `earlier` to its own words, labels and segmenter."""
    if (parser := parser_of(nlp)) is None:
        return
    trim_vocabulary(parser, vocabulary)
    if teacher:
        paths = nlp.config["paths"]
        gold = read_conllu(Path(paths["train"])) if paths["train"] else ()
        labels = {label for sentence in gold for label in sentence.deprels}
        keep_labels(parser, labels.union(*teacher.pipe_labels.values()))
        start_new_words(parser, earlier, partial(_word_vectors, paths["transformer"], teacher))
    renew_segmenter(nlp, earlier)


def _word_vectors(encoder: str | None, teacher: Language, words: list[str]) -> np.ndarray | None:
    return word_piece_means(encoder, words).numpy() if encoder else teacher_vectors(teacher, words)
