"""XPOS for a student whose teacher may give none."""

import math
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.util import minibatch

from ...catalogue.pipelines import load_pipeline, saved_component, saved_pipeline
from ...pipeline.doc_io.conllu.docs import sentences_to_word_doc
from ...pipeline.training.labelled_text import shard_votes
from ...treebank.conllu import read_conllu, write_conllu
from ...treebank.sentence import Sentence

_SENTENCES_TO_TELL = 200
_SENTENCES_A_DOC = 20
_TAGGED_SHARDS = 4  # A tagger on a trained encoder needs no more.


def has_xpos(paths: Iterable[Path]) -> bool:
    """Whether the first sentences of any of the files have it."""
    sentences = (each for path in paths for each in islice(read_conllu(path), _SENTENCES_TO_TELL))
    return any(tag != "_" for sentence in sentences for tag in sentence.xpos)


def tagger_of(earlier: str) -> Language | None:
    """The earlier student, if it gives XPOS."""
    if saved_component(earlier, "fog_tagger") is None:
        return None
    nlp = load_pipeline(saved_pipeline(earlier))
    names = (name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == "fog_tagger")
    return nlp if any(map(nlp.pipe_labels.get, names)) else None


def with_xpos(shards: Sequence[Path], tagger: Language, folder: Path) -> list[Path]:
    """The same labelled text in `folder`, where `tagger` has tagged a few evenly spread shards."""
    folder.mkdir()
    copies = [folder / f"text-{number:06d}.conllu.gz" for number in range(len(shards))]
    tagged = shards[:: math.ceil(len(shards) / _TAGGED_SHARDS)]
    for shard, copy in zip(shards, copies, strict=True):
        if shard in tagged or shard.suffix != ".gz":
            groups = minibatch(read_conllu(shard), _SENTENCES_A_DOC)
            write_conllu(copy, (each for group in groups for each in _tagged(group, tagger)))
        else:
            shutil.copy(shard, copy)
        if shard_votes(shard).exists():
            shutil.copy(shard_votes(shard), shard_votes(copy))
    return copies


def _tagged(sentences: list[Sentence], tagger: Language) -> Iterable[Sentence]:
    """Where the tagger's UPOS is not the teacher's, its XPOS is in doubt too, and is left out."""
    tokens = iter(
        tagger(sentences_to_word_doc(tagger.vocab, sentences, annotations=["SENT_START"]))
    )
    for sentence in sentences:
        pairs = zip(sentence.upos, tokens, strict=False)
        yield replace(sentence, xpos=[t.tag_ if t.pos_ == upos else "_" for upos, t in pairs])
