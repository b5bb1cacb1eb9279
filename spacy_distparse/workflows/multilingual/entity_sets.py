"""Files of entities, as sentences with `NE=` in MISC that can be learned beside treebanks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from spacy.training import iob_to_biluo
from spacy.training.iob_utils import tags_to_entities

from ...treebank.sentence import Multiword, Sentence, merge_misc
from ...treebank.textfiles import read_lines

Tagged = tuple[tuple[str, ...], list[str]]  # words, and their IOB2 tags


def read_iob(path: Path) -> Iterator[Tagged]:
    """A word and its tag on each line, and a blank line after each sentence."""
    lines = (line.rstrip("\r\n") for line in read_lines(path))
    for is_word, group in groupby(lines, key=bool):
        if is_word:
            words, tags = zip(*(line.split("\t") for line in group), strict=True)
            yield words, list(tags)


def names_only(words: Sequence[str], tags: list[str]) -> list[str]:
    """Each entity, cut down to its capitalised words. A sentence's first word proves nothing."""
    kept = ["O"] * len(tags)
    for label, first, last in tags_to_entities(iob_to_biluo(tags)):
        capitals = [place for place in range(first, last + 1) if words[place][0].isupper()]
        if capitals == [0]:
            kept[0] = ""
        elif capitals:
            first, last = capitals[0], capitals[-1]
            kept[first : last + 1] = [f"B-{label}"] + [f"I-{label}"] * (last - first)
    return kept


def with_entities(sentence: Sentence, tags: Sequence[str]) -> Sentence:
    """An empty tag is unknown."""
    pairs = zip(sentence.misc, tags, strict=True)
    return replace(sentence, misc=[merge_misc(m, [f"NE={tag}"]) if tag else m for m, tag in pairs])


def contractions(sentences: Iterable[Sentence]) -> dict[str, list[str]]:
    """The written tokens that a treebank nearly always splits, each with its usual words."""
    readings: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for sentence in sentences:
        for form in sentence.forms:
            readings[form][form,] += 1
        for token in sentence.multiwords:
            readings[token.form][tuple(sentence.forms[token.first - 1 : token.last])] += 1
    return {
        form: list(words)
        for form, counts in readings.items()
        for words, count in counts.most_common(1)
        if len(words) > 1 and count >= 0.8 * counts.total()
    }


def entity_sentence(tagged: Tagged, split: Mapping[str, list[str]]) -> Sentence:
    """Without a tree, and with the words that a treebank would have."""
    forms: list[str] = []
    tags: list[str] = []
    multiwords = []
    for form, tag in zip(*tagged, strict=True):
        words = split.get(form, [form])
        if len(words) > 1:
            multiwords.append(Multiword(len(forms) + 1, len(forms) + len(words), form))
        forms += words
        tags += [tag] + [tag.replace("B-", "I-")] * (len(words) - 1)
    return with_entities(Sentence(forms, multiwords=multiwords), tags)
