"""The reader for a transformer that reads across sentences: short passages, cut anew each pass."""

import random
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ...errors import DistparseError
from ...treebank.conllu import raw_paragraphs
from .corpus import Reader, make_example, read_passages
from .free_boundaries import FreeExample, boundary_example, free_examples, read_paragraphs
from .labelled_text import dev_sentences, shard_passages
from .mixed_corpus import training_shards
from .noise import add_noise
from .whole_tokens import WHOLE_EVERY, Voted, is_left_whole, with_whole_tokens

_MEAN_WORDS = 50
_MOST_WORDS = 130  # A passage ends with the sentence that reaches its size.
_LONGEST_SENTENCE = 150
_WORDS_A_FREE_EXAMPLE = 800  # Each has about 25 words.


def cut_passage(passage: list[Voted], generator: random.Random) -> Iterator[list[Voted]]:
    """Runs of random sizes, from a lone sentence to a long paragraph."""
    run: list[Voted] = []
    room = 0.0
    for item in passage:
        if run and (room <= 0 or len(item[0]) > _LONGEST_SENTENCE):
            yield run
            run = []
        if not run:
            room = min(generator.expovariate(1 / _MEAN_WORDS), _MOST_WORDS)
        if len(item[0]) <= _LONGEST_SENTENCE:
            run.append(item)
            room -= len(item[0])
    if run:
        yield run


@registry.readers("distparse.PassageCorpus.v1")
def passage_corpus(
    treebank: str | None,
    labelled: str | None = None,
    dev: str | None = "",
    text: str | None = None,
    noise: float = 0.05,
    transcripts: float = 0.15,
    seed: int = 0,
) -> Reader:
    """Each reading is a new pass over a treebank and labelled text, in Examples of a few sentences.

    `transcripts` is the share of the Examples with several sentences that lose their punctuation,
    and `noise` the share that `add_noise` changes otherwise. A few more Examples teach only a
    boundary, which the plain `text` gives away, or else the corpus's own paragraphs. If `dev` is
    null, the tenth of the treebank that `DevCorpus` then takes is left out.
    """
    generator = random.Random(seed)

    @lru_cache(maxsize=1)
    def load() -> tuple[list[list[Voted]], list[str]]:
        if not (treebank or labelled):
            raise DistparseError("No treebank was given. Set --paths.train to a .conllu file.")
        held_out = False if dev is None else None
        found = read_passages(Path(treebank), held_out=held_out) if treebank else []
        for shard in training_shards(labelled, dev) if labelled else ():
            in_dev = dev_sentences(dev)
            for passage in shard_passages(shard):
                found.append([item for item in passage if tuple(item[0].forms) not in in_dev])
        own = raw_paragraphs(sentence for passage in found for sentence, _ in passage)
        return found, read_paragraphs(Path(text)) if text else [*filter(None, own)]

    def annotated(nlp: Language, run: list[Voted]) -> Example:
        if generator.randrange(WHOLE_EVERY) == 1:
            run = [with_whole_tokens(item, is_left_whole(nlp.lang)) for item in run]
        run = add_noise(run, noise, generator, transcripts if len(run) > 1 else 0)
        return make_example(nlp.vocab, run, slice(0, len(run)), ())

    def read(nlp: Language) -> Iterator[Example]:
        passages, paragraphs = load()
        runs = [run for passage in passages for run in cut_passage(passage, generator)]
        count = sum(len(sentence) for run in runs for sentence, _ in run) // _WORDS_A_FREE_EXAMPLE
        free = free_examples(paragraphs, count, generator.getrandbits(32))
        items: list[list[Voted] | FreeExample] = [*runs, *free]
        for item in generator.sample(items, len(items)):
            yield (
                annotated(nlp, item)
                if isinstance(item, list)
                else boundary_example(nlp.make_doc, item)
            )

    return read
