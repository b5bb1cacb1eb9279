"""The student's tokenizer: the teacher's, with the labelled text in the place of its encoder."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from spacy.language import Language

from ...pipeline.tokenizers.treebank_tokenizer import Tokenizer
from ...pipeline.training.labelled_text import dev_sentences
from ...treebank.conllu import read_conllu
from ...treebank.sentence import Sentence
from ...words.splitting.contractions import Contractions, word_classes
from ...words.splitting.expansions import Analysis
from ...words.splitting.finder_training import learn_finder
from ...words.splitting.gold import (
    WrittenPassage,
    training_data,
    treebank_passages,
    unspaced_scripts,
)
from ...words.splitting.run_questions import Runs
from ...words.splitting.splitter import WordSplitter
from ...words.splitting.token_questions import Readings

_MOST_SENTENCES = 150_000  # which take about 1 GB
_PASSAGES_FOR_JOINS = 6000
_SENTENCES_FOR_SCRIPTS = 1000


def student_tokenizer(
    teacher: Language, shards: Sequence[Path], train: Path | None, dev: Path | None
) -> bytes:
    """The saved form of a tokenizer that splits as the teacher's does, and reads no encoder.

    It learns from the labelled `shards` and the treebank `train`, without what is in `dev`.
    """
    if not isinstance(teacher.tokenizer, Tokenizer):
        return teacher.tokenizer.to_bytes()
    splitter = WordSplitter.from_bytes(teacher.tokenizer.to_bytes())
    if splitter.chooser is None:
        _forget_quoted_scripts(splitter, shards)
        return splitter.to_bytes()
    topic, splitter.chooser = splitter.chooser.topic, None
    held_out = dev_sentences(str(dev) if dev else None)
    sentences = [each for each in _sample(shards) if tuple(each.forms) not in held_out]
    sentences += read_conllu(train) if train else ()
    passages = treebank_passages(sentences)
    if isinstance(topic, Runs):
        _learn_runs(splitter, topic, passages)
    else:
        _learn_readings(splitter, topic, passages, word_classes(sentences))
    return splitter.to_bytes()


def _sample(shards: Sequence[Path], size: int = _MOST_SENTENCES) -> list[Sentence]:
    """All the sentences, or as many from each shard."""
    sample: list[Sentence] = []
    for done, shard in enumerate(shards):
        sample += islice(read_conllu(shard), (size - len(sample)) // (len(shards) - done))
    return sample


def _forget_quoted_scripts(splitter: WordSplitter, shards: Sequence[Path]) -> None:
    """To split a few Chinese quotations, an English tokenizer would give up its fast path."""
    if splitter.cuts.unspaced:
        sample = _sample(shards, _SENTENCES_FOR_SCRIPTS)
        if not unspaced_scripts(treebank_passages(sample)):
            splitter.cuts.unspaced, splitter.cuts.words = set(), set()


def _learn_runs(splitter: WordSplitter, topic: Runs, passages: list[WrittenPassage]) -> None:
    if topic.across_spaces:
        some = passages[:: 1 + len(passages) // _PASSAGES_FOR_JOINS]
        splitter.joins.learn([[(token.form, token.space) for token in each] for each in some])
    else:
        splitter.finder = learn_finder(passages, splitter.cuts.unspaced)
        splitter.cuts.unspaced, splitter.cuts.singly = set(), False


def _learn_readings(
    splitter: WordSplitter, topic: Readings, passages: list[WrittenPassage], classes: dict[str, str]
) -> None:
    if topic.prefixes or topic.suffixes:  # Any token may have them, as in Hebrew.
        splitter.expansions.learn(training_data(passages, set())[1], splitter.rules.exceptions)
        return
    splits = {token: tuple(each[0].split("+")) for token, each in topic.listed.items()}
    splitter.expansions.listed |= {token: Analysis(words, True) for token, words in splits.items()}
    # One that the text never has as a single word is always split.
    whole = {token.form.lower() for passage in passages for token in passage if not token.words}
    doubtful = {token: words[0] for token, words in splits.items() if token in whole}
    splitter.contractions = Contractions(doubtful, topic.leanings, classes=classes)
    splitter.contractions.fit(passages)
