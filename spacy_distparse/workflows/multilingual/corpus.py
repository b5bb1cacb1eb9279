"""Examples from many treebanks and sets of entities, each in its share and under its own name."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import spacy
from spacy.attrs import MORPH
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...errors import DistparseError
from ...pipeline.training.corpus import TREEBANK, make_example, passages
from ...pipeline.training.free_boundaries import (
    FreeExample,
    boundary_example,
    free_examples,
    speech_tags,
)
from ...pipeline.training.noise import add_noise, lacks_spaces, with_usual_spaces
from ...pipeline.training.passage_corpus import cut_passage
from ...pipeline.training.whole_tokens import Voted, with_whole_tokens
from ...treebank.sentence import Sentence, merge_misc
from .entity_sets import contractions, entity_sentence, names_only, read_iob, with_entities
from .sources import LanguageData

# A source's share of the words is the square root of its size, times its weight and one of these.
_FURTHER_TREEBANK = 0.5
_ENTITIES = 0.8
_FREE_BOUNDARIES = 0.07  # of the first treebank's share
_FREE_EXAMPLES = 600  # for a language
_DEV_SENTENCES = 8  # likewise

# Shares of a source's Examples
_RARE_VERBS = 0.15  # lone sentences, chosen for a rare value of a verb's features
_UNNAMED = 0.07  # without their treebank's name and subtypes, which is how `xx` reads
_WHOLE_TOKENS = 0.04  # with multiword tokens as one word, as another tokenizer may give them
_TRANSCRIPTS = 0.05
_NOISE = 0.04


@dataclass
class Source:
    """Annotated sentences that follow one set of conventions."""

    treebank: str | None  # whose conventions those are. None learns only what all share.
    passages: list[list[Sentence]]
    weight: float = 1.0
    spaced: bool = False
    has_features: bool = True

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for passage in self.passages for sentence in passage]

    @property
    def share(self) -> float:
        return self.weight * math.sqrt(sum(map(len, self.sentences)))

    def example(self, vocab: Vocab, run: Sequence[Voted], *, is_named: bool = True) -> Example:
        if not (is_named := is_named and self.treebank is not None):
            run = [(without_subtypes(sentence), None) for sentence, _ in run]
        example = make_example(vocab, run, slice(0, len(run)), ())
        reference = example.reference
        if not self.has_features:
            reference.from_array([MORPH], np.zeros(len(reference), dtype=np.uint64))
        if is_named:
            reference.user_data[TREEBANK] = self.treebank
        return example

    def examples(self, vocab: Vocab, generator: random.Random) -> Iterator[Example]:
        """Without end. Each pass is cut and shuffled anew."""
        rare = _rare_verbs(self.sentences) if self.has_features else []
        odds = [math.sqrt(len(sentences)) for sentences in rare]
        whole: list[list[Voted]] = [[(each, None) for each in own] for own in self.passages]
        while True:
            runs = [run for passage in whole for run in cut_passage(passage, generator)]
            if not runs:
                raise DistparseError(f"{self.sentences[0].source} has only very long sentences.")
            for _ in range(round(_RARE_VERBS * len(runs)) if rare else 0):
                runs.append([(generator.choice(generator.choices(rare, odds)[0]), None)])
            for run in generator.sample(runs, len(runs)):
                is_named = generator.random() >= _UNNAMED
                yield self.example(vocab, self._varied(run, generator), is_named=is_named)

    def _varied(self, run: list[Voted], generator: random.Random) -> list[Voted]:
        if self.spaced and generator.random() < 0.7:
            run = [(with_usual_spaces(sentence), None) for sentence, _ in run]
        # Such text has a space between its sentences, or none.
        if len(run[0][0]) > 5 and lacks_spaces(run[0][0]):
            entries = generator.choice([[], ["SpaceAfter=No"]])
            run = [(_with_last_space(sentence, entries), None) for sentence, _ in run]
        if generator.random() < _WHOLE_TOKENS:
            run = [with_whole_tokens(item, lambda token: True) for item in run]
        return add_noise(run, _NOISE, generator, _TRANSCRIPTS if len(run) > 1 else 0)


@dataclass
class Boundaries:
    """What a language's plain text gives away of its sentences' ends."""

    lang: str
    treebank: str
    found: list[FreeExample]
    share: float

    def examples(self, vocab: Vocab, generator: random.Random) -> Iterator[Example]:
        while True:
            for free in generator.sample(self.found, len(self.found)):
                example = boundary_example(partial(_make_doc, self.lang, vocab), free)
                example.reference.user_data[TREEBANK] = self.treebank
                yield example


@dataclass
class JointCorpus:
    sources: list[Source]
    boundaries: list[Boundaries] = field(default_factory=list)
    dev: list[Source] = field(default_factory=list)  # a few sentences, to show progress
    seed: int = 0

    def dev_examples(self, nlp: Language) -> list[Example]:
        return [
            source.example(nlp.vocab, [(each, None) for each in source.sentences])
            for source in self.dev
        ]

    def whole(self, nlp: Language) -> list[Example]:
        """Each sentence once, and the relations without their subtypes: all that there is."""
        examples = []
        for source in self.sources:
            items = [(sentence, None) for sentence in source.sentences]
            runs = [items[first : first + 20] for first in range(0, len(items), 20)]
            examples += [source.example(nlp.vocab, run) for run in runs]
            by_label = {label: item for item in items for label in item[0].deprels}
            examples.append(source.example(nlp.vocab, [*by_label.values()], is_named=False))
        return examples

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """Without end. The next is from the source that is furthest behind its share."""
        generator = random.Random(self.seed)
        parts: list[Source | Boundaries] = [*self.sources, *self.boundaries]
        streams = [part.examples(nlp.vocab, generator) for part in parts]
        shares, words = np.array([part.share for part in parts]), np.zeros(len(parts))
        while True:
            behind = (words / shares).argmin()
            example = next(streams[behind])
            words[behind] += len(example)
            yield example


def joint_corpus(languages: Sequence[LanguageData]) -> JointCorpus:
    corpus = JointCorpus([])
    for language in languages:
        first, *others = _sources(language)
        corpus.sources += first, *others
        dev = language.treebanks[0].sentences("dev")[:_DEV_SENTENCES]
        corpus.dev.append(Source(None, [dev]))
        if found := _free_boundaries(language):
            share = _FREE_BOUNDARIES * first.share
            name = language.treebanks[0].name
            corpus.boundaries.append(Boundaries(language.lang, name, found, share))
    return corpus


def in_passages(sentences: list[Sentence]) -> list[list[Sentence]]:
    return [sentences[run.start : run.stop] for run in passages(sentences)]


def without_subtypes(sentence: Sentence) -> Sentence:
    return replace(sentence, deprels=[label.partition(":")[0] for label in sentence.deprels])


def _sources(language: LanguageData) -> list[Source]:
    """A treebank's sentence takes along its entities. The other entities are a source too."""
    entities = language.entities
    tagged = dict(read_iob(entities.path("train"))) if entities else {}
    if entities and entities.common_nouns:
        tagged = {words: names_only(words, tags) for words, tags in tagged.items()}
    sources: list[Source] = []
    for treebank in language.treebanks:
        sentences = [
            with_entities(each, tags) if (tags := tagged.pop(tuple(each.forms), None)) else each
            for each in treebank.sentences()
        ]
        weight = language.weight * (_FURTHER_TREEBANK if sources else 1)
        parts = treebank.name, in_passages(sentences), weight, treebank.spaced, treebank.features
        sources.append(Source(*parts))
    # Half of the sentences without a name are left out, as they teach little.
    kept = [item for turn, item in enumerate(tagged.items()) if turn % 2 or set(item[1]) != {"O"}]
    if entities and len(kept) > len(sources[0].sentences) / 10:
        split = contractions(sources[0].sentences)
        rest = [with_usual_spaces(entity_sentence(item, split)) for item in kept]
        weight = _ENTITIES * entities.weight
        sources.append(Source(sources[0].treebank, [rest], weight, has_features=False))
    return sources


def _rare_verbs(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """For each value that under a tenth of the verbs have, the sentences of those verbs."""
    having, verbs = defaultdict(list), 0
    for sentence in sentences:
        for tag, features in zip(sentence.upos, sentence.feats, strict=True):
            if tag in ("VERB", "AUX"):
                verbs += 1
                for value in features.split("|"):
                    having[value].append(sentence)
    return [own for value, own in having.items() if value != "_" and 5 <= len(own) < verbs / 10]


def _free_boundaries(language: LanguageData) -> list[FreeExample]:
    """The clues are those of scripts with spaces and capitals."""
    paragraphs = language.paragraphs()
    if sum(text[0].isupper() for text in paragraphs) < len(paragraphs) / 3:
        return []
    generator = random.Random(0)
    paragraphs = generator.sample(paragraphs, min(len(paragraphs), 60_000))
    tags = speech_tags(paragraphs)
    tags = generator.sample(tags, min(len(tags), _FREE_EXAMPLES // 5))
    return free_examples(paragraphs, _FREE_EXAMPLES) + tags


def _with_last_space(sentence: Sentence, entries: list[str]) -> Sentence:
    last = merge_misc(sentence.misc[-1], entries, ["SpaceAfter"])
    return replace(sentence, misc=[*sentence.misc[:-1], last])


@cache
def _rule_tokenizer(lang: str) -> Callable[[str], Doc]:
    return spacy.blank(lang).tokenizer


def _make_doc(lang: str, vocab: Vocab, text: str) -> Doc:
    tokens = _rule_tokenizer(lang)(text)
    return Doc(vocab, [token.text for token in tokens], [bool(t.whitespace_) for t in tokens])
