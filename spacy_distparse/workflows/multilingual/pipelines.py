"""An ordinary pipeline for each language, from the joint one and that language's own parts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import load_config, load_model_from_config
from thinc.api import Config

from ...catalogue.languages import ANY
from ...model.saved import SavedModel
from ...pipeline.training.corpus import dev_corpus
from ...pipeline.training.inventory import Inventory
from ...treebank.sentence import Sentence
from ...treebank.tagsets import RELATIONS
from ...trees.structure import nonprojective_arcs
from ..project.configs import config_path
from .corpus import Source
from .entity_sets import contractions, entity_sentence, read_iob
from .gold import NEVER
from .joint import parser_for
from .sources import LanguageData

_PIPELINE = ["fog_parser", "fog_morphologizer", "fog_lemmatizer", "fog_ner"]
_DEV_WORDS = 3000  # to calibrate a language's arcs on
_DEV_WORDS_FOR_ALL = 200  # from each language, to calibrate the arcs of `xx`
_ENTITY_WORDS = 2500  # from each set, to calibrate the entities of all languages


@dataclass
class Joint:
    """The joint pipeline, with its weights rounded."""

    config: Config
    models: dict[str, SavedModel]  # by component

    @classmethod
    def load(cls, folder: Path) -> Self:
        nlp = spacy.load(folder, exclude=["vocab"])
        components: list[tuple[str, Any]] = nlp.pipeline
        for _, component in components:
            component.round_weights()
        return cls(nlp.config, {name: component.shim.saved for name, component in components})


def general_pipeline(joint: Joint, languages: Iterable[LanguageData]) -> Language:
    """`xx`, with the relations that all languages share. It is yet to get its own parts."""
    languages = list(languages)
    nlp = _pipeline(joint, ANY, parser_for(joint.models["fog_parser"], None, RELATIONS - NEVER))
    examples = [
        _example(nlp, _first(dev, _DEV_WORDS_FOR_ALL))
        for dev in (language.treebanks[0].sentences("dev") for language in languages)
    ]
    _component(nlp, "fog_parser").calibrate(examples)
    return nlp


def calibrate_entities(joint: Joint, languages: Iterable[LanguageData]) -> None:
    """Once for all, as most languages have no entities of their own to fit it to."""
    nlp = _pipeline(joint, ANY, parser_for(joint.models["fog_parser"], None, RELATIONS))
    examples = []
    for language in languages:
        if (entities := language.entities) and not entities.common_nouns:
            split = contractions(language.treebanks[0].sentences("dev"))
            sentences = (entity_sentence(item, split) for item in read_iob(entities.path("dev")))
            examples += [_example(nlp, [each]) for each in _first(sentences, _ENTITY_WORDS)]
    _component(nlp, "fog_ner").calibrate(examples)
    joint.models["fog_ner"] = _component(nlp, "fog_ner").shim.saved


def language_pipeline(joint: Joint, language: LanguageData) -> Language:
    """With the labels and the decoder of its first treebank. It is yet to get its own parts."""
    treebank = language.treebanks[0]
    sentences = treebank.sentences()
    labels = {label for sentence in sentences for label in sentence.deprels}
    parser = parser_for(joint.models["fog_parser"], treebank.name, labels - NEVER)
    crossing = sum(int(nonprojective_arcs(np.array(each.heads)).sum()) for each in sentences)
    found = Inventory(arcs=sum(map(len, sentences)), crossing_arcs=crossing)
    parser.description.decoder = found.decoder
    nlp = _pipeline(joint, language.lang, parser)
    dev = dev_corpus(str(treebank.path("dev")))(nlp)
    _component(nlp, "fog_parser").calibrate(_first(dev, _DEV_WORDS))
    return nlp


def _pipeline(joint: Joint, lang: str, parser: SavedModel) -> Language:
    """Its config is a teacher's, so that it can be trained further."""
    config = load_config(config_path("teacher"), overrides={"nlp.lang": lang})
    config["paths"]["transformer"] = joint.config["paths"]["transformer"]
    config["nlp"]["pipeline"] = _PIPELINE
    config["components"] = joint.config["components"] | {
        "fog_lemmatizer": config["components"]["fog_lemmatizer"]
    }
    config["initialize"] |= {"tokenizer": {}, "components": {}, "after_init": None}
    nlp = load_model_from_config(config, auto_fill=True)
    for name, model in (joint.models | {"fog_parser": parser}).items():
        _component(nlp, name).shim.saved = model
    return nlp


def _component(nlp: Language, name: str) -> Any:
    return nlp.get_pipe(name)


def _example(nlp: Language, sentences: Iterable[Sentence]) -> Example:
    """Without the relations' subtypes."""
    return Source(None, []).example(nlp.vocab, [(sentence, None) for sentence in sentences])


def _first(items: Iterable[Any], words: int) -> Iterator[Any]:
    """The sentences or Examples, up to so many words."""
    for item in items:
        yield item
        if (words := words - len(item)) <= 0:
            return
