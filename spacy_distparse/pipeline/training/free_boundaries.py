"""Examples of sentence boundaries that plain text gives away, with no annotation.

A paragraph's end is a sentence's end, so the ends show how sentences may finish, and which words
with a full stop never finish one. In dialogue, the full stop or comma inside a closing quotation
mark says whether the sentence goes on, where "?" or "!" would hide it.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc
from spacy.training import Example

from ...errors import DistparseError
from ...treebank.file_kinds import kind_by_name
from ...treebank.textfiles import check_text, read_lines

_TEXT_CHARACTERS = 10_000_000
_JUNCTION = re.compile(r"[\W_]*")
_CONTEXT = 12  # words on either side
_SPEECH_END = re.compile(r"""(?<=\w\w\w)[.,](["”’»“«']) (?=["“‘«„']?(\w))""")
_SPEECH_TAG = re.compile(r"[?!…](?: ?[»«])?(?: [—–] ?| )(?=\w)")
_DOTTED = re.compile(r"(?<![\w.])\w[\w.]{0,7}\.(?= \w|$)")
_TELLING_END = re.compile(r"""([.?!]["”’»“«')]|\b(\w|\w+\.\w+|[A-Z]\w\w?)\.)$""")
_FEWEST_EXPECTED_ENDS = 5

Places = dict[str, list[tuple[str, int]]]  # For each word: a paragraph, and where the word ends


class FreeExample(NamedTuple):
    before: str
    after: str
    is_boundary: bool


def read_paragraphs(path: Path) -> list[str]:
    """The first two million words or so of a text with a paragraph a line."""
    if (kind := kind_by_name(path)) not in (None, "text"):
        raise DistparseError(f"{path} is named as {kind}. Give plain text, a paragraph a line.")
    paragraphs, size = [], 0
    for number, line in enumerate(read_lines(path), 1):
        check_text(line, str(path), number)
        if words := line.split():
            paragraphs.append(" ".join(words))
        if (size := size + len(line)) > _TEXT_CHARACTERS:
            break
    return paragraphs


def boundary_example(make_doc: Callable[[str], Doc], example: FreeExample) -> Example:
    """Nothing is annotated but the gaps between the two words that meet."""
    before, after, is_boundary = example
    doc, gap = make_doc(f"{before} {after}"), len(before) + 1
    left, right = (_JUNCTION.match(side).end() for side in (before[::-1], after))  # type: ignore[union-attr]
    offsets = np.array([token.idx - gap for token in doc])
    is_known = (-left - 1 <= offsets) & (offsets <= right)
    starts = np.where(is_boundary & (offsets == 0), 1, -1) * is_known
    starts[0] = 1
    return Example(doc, doc.copy().from_array([SENT_START], starts.astype(np.uint64)))


def free_examples(paragraphs: Sequence[str], count: int, seed: int = 0) -> list[FreeExample]:
    """Up to `count` examples, in equal shares of four kinds."""
    generator = random.Random(seed)
    speech = _speech_ends(paragraphs, generator)
    words = Counter(word for text in paragraphs for word in text.replace(",", " ").split())
    abbreviations = _abbreviations(paragraphs, words)
    whole = [text for text in paragraphs if not _is_cut_short(text, abbreviations, words)]
    kinds = [
        _joined_paragraphs(whole, generator),
        _running_on(abbreviations, generator),
        [example for example in speech if example.is_boundary],
        [example for example in speech if not example.is_boundary],
    ]
    chosen = [generator.sample(kind, min(count // len(kinds), len(kind))) for kind in kinds]
    return [example for kind in chosen for example in kind]


def speech_tags(paragraphs: Sequence[str]) -> list[FreeExample]:
    """`—¿Y tú? —dijo` and `Viens ! dit-il`: in edited text, a lower-case word starts nothing."""
    return [
        _example(text[:gap], text[gap:], False)
        for text in paragraphs
        for found in _SPEECH_TAG.finditer(text)
        if text[found.end()].islower()
        for gap in [found.start() + len(found[0].rstrip("—– "))]
    ]


def _example(before: str, after: str, is_boundary: bool) -> FreeExample:
    left, right = before[-500:].split()[-_CONTEXT:], after[:500].split()[:_CONTEXT]
    return FreeExample(" ".join(left), " ".join(right), is_boundary)


def _is_cut_short(text: str, abbreviations: Container[str], words: Counter[str]) -> bool:
    """A sentence splitter leaves lines that end in an abbreviation, or in a title: "by Mrs."."""
    *_, before, last = ["", "", *text[-60:].split()]
    is_title = last.istitle() and last.endswith(".") and words[last] > 10 * words[last[:-1]] + 10
    return last in abbreviations or is_title and not before.istitle()


def _joined_paragraphs(paragraphs: Sequence[str], generator: random.Random) -> list[FreeExample]:
    """Those that end in a quotation, a bracket or what may be an abbreviation."""
    openings = [text for text in paragraphs if text[0].isalpha() and not text[0].islower()]
    endings = [text for text in paragraphs if openings and _TELLING_END.search(text[-30:])]
    return [_example(text, generator.choice(openings), True) for text in endings]


def _abbreviations(paragraphs: Sequence[str], words: Counter[str]) -> Places:
    """Words that mostly have a full stop, yet have a tenth of the odds to end a paragraph."""
    inside: Places = defaultdict(list)
    final: Counter[str] = Counter()
    for text in paragraphs:
        for found in _DOTTED.finditer(text):
            if found.end() == len(text):
                final[found[0]] += 1
            elif not text[found.end() + 1].islower():
                inside[found[0]].append((text, found.end()))
    odds = final.total() / max(sum(map(len, inside.values())), 1)
    return {
        word: places
        for word, places in inside.items()
        if word[0].isalpha()
        and words[word[:-1]] < len(places)
        and odds / (1 + odds) * (len(places) + final[word]) >= _FEWEST_EXPECTED_ENDS
        and odds * len(places) >= 10 * final[word]
    }


def _running_on(abbreviations: Places, generator: random.Random) -> list[FreeExample]:
    examples = []
    for places in abbreviations.values():
        # Common abbreviations must leave room for rare ones.
        some = generator.sample(places, round(min(3 * len(places) ** 0.5, len(places))))
        examples += [_example(text[:end], text[end:], False) for text, end in some]
    return examples


def _speech_ends(paragraphs: Sequence[str], generator: random.Random) -> list[FreeExample]:
    """`"Go," Al said` and `"Go." Al left`, with "?" or "!" in place of the comma or stop."""
    examples = []
    for text in paragraphs:
        for found in _SPEECH_END.finditer(text):
            ends, is_lower = found[0][0] == ".", found[2].islower()
            # A lower-case word after the mark makes the answer plain, so a few of those will do.
            if not is_lower or (not ends and generator.random() < 0.1):
                before = text[: found.start()] + generator.choice("?!") + found[1]
                examples.append(_example(before, text[found.end() :], ends))
    return examples
