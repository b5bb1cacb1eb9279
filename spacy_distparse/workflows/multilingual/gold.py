"""A language's first treebank as the multilingual model learned it, for that model's students."""

from dataclasses import replace
from pathlib import Path

from ...treebank.conllu import write_conllu
from ...treebank.sentence import Sentence
from .entity_sets import names_only, read_iob, with_entities
from .lemmas import without_marks
from .sources import LanguageData, Split

# UD wants Typo=Yes and no lemma beside it, and a model is seldom right about it.
NEVER = {"goeswith"}


def write_gold(language: LanguageData, output: Path, *, xpos: bool = True) -> None:
    """Write train.conllu and dev.conllu in `output`."""
    for split in "train", "dev":
        sentences = _sentences(language, split)
        kept = sentences if xpos else [replace(each, xpos=[]) for each in sentences]
        write_conllu(output / f"{split}.conllu", kept)


def _sentences(language: LanguageData, split: Split) -> list[Sentence]:
    """With lemmas that are words, and with the entities of those that the language's set has."""
    entities = language.entities
    tagged = dict(read_iob(entities.path(split))) if entities else {}
    if entities and entities.common_nouns:
        tagged = {words: names_only(words, tags) for words, tags in tagged.items()}
    sentences = []
    for sentence in language.treebanks[0].sentences(split):
        if tags := tagged.get(tuple(sentence.forms)):
            sentence = with_entities(sentence, tags)
        if NEVER.isdisjoint(sentence.deprels):
            sentences.append(without_marks(sentence, language.compound_mark))
    return sentences
