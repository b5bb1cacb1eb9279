"""Files of entities, as sentences with `NE=` in MISC that can be learned beside treebanks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from spacy.training import iob_to_biluo
from spacy.training.iob_utils import tags_to_entities

from ...errors import DistparseError
from ...treebank.sentence import Multiword, Sentence, merge_misc
from ...treebank.textfiles import read_lines

Tagged = tuple[tuple[str, ...], list[str]]  # words, and their IOB2 tags
_TAG = re.compile(r"O|[BI]-[^|]+")


def read_iob(path: Path) -> Iterator[Tagged]:
    """A word and its tag on each line, and a blank line after each sentence."""
    rows = ((number, _fields(line)) for number, line in enumerate(read_lines(path), 1))
    for is_word, group in groupby(rows, key=lambda row: bool(row[1])):
        if is_word:
            words, tags = zip(*(_word_and_tag(path, *row) for row in group), strict=True)
            yield words, list(tags)


def _fields(line: str) -> list[str]:
    """A word may hold a space only where a tab follows it."""
    return line.strip(" \t\r\n").split("\t") if "\t" in line.strip() else line.split()


def _word_and_tag(path: Path, number: int, fields: list[str]) -> tuple[str, str]:
    if len(fields) != 2 or not _TAG.fullmatch(fields[1]):
        raise DistparseError(f"{path}, line {number}: expected a word and a tag like B-PER or O.")
    return fields[0], fields[1]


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
