"""Reading and writing CoNLL-U without loss.

Flaws that leave no doubt about the words and the tree are read past: CRLF, stray spaces,
extra or missing blank lines, misplaced comments, the eight columns of CoNLL-X.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from ..errors import DistparseError
from .sentence import EmptyNode, Multiword, Sentence, word_on_cycle
from .textfiles import check_text, open_output, read_lines, source_name

__all__ = [
    "EmptyNode",
    "Multiword",
    "Sentence",
    "format_sentence",
    "paragraphs",
    "parse_block",
    "parse_conllu",
    "raw_paragraphs",
    "read_conllu",
    "split_blocks",
    "write_conllu",
]

MAX_SENTENCE = 10_000_000
"""Characters in the lines of a sentence. It bounds what a file without blank lines can take."""

_RANGE = re.compile(r"([1-9][0-9]{0,8})-([1-9][0-9]{0,8})")
_HEAD = re.compile(r"0|[1-9][0-9]{0,8}")
_SENTENCE_KEY = re.compile(r"#\s*(sent_id|text)\s*=")


def _numerals(last: int) -> list[str]:
    """How each head is written. The index -1 gives "_"."""
    return [*map(str, range(last + 1)), "_"]


_NUMERALS = _numerals(511)
_COMMON_HEADS = {_NUMERALS[head]: head for head in range(-1, 512)}


def read_conllu(
    path: Path | str, *, check_trees: bool = False, encoding: str = "utf-8"
) -> Iterator[Sentence]:
    """Stream the sentences of a file, which may be gzipped; "-" is standard input.

    `check_trees` also refuses cycles and several roots. Heads may be "_" either way.
    """
    source = source_name(path)
    for line, text in split_blocks(read_lines(path, encoding), source):
        check_text(text, source, line, encoding)
        yield parse_block(text, source, line, check_trees=check_trees)


def parse_conllu(text: str, source: str = "<text>") -> list[Sentence]:
    """The sentences of a string."""
    blocks = split_blocks(text.split("\n"), source)
    return [parse_block(block, source, line) for line, block in blocks]


def split_blocks(lines: Iterable[str], source: str = "<text>") -> Iterator[tuple[int, str]]:
    """Yield the first line's number and the text of each sentence, not yet checked.

    Comments that stand alone go with the next sentence. Where a blank line is missing,
    a new sentence starts at the ID 1, unless it directly follows another 1.
    """
    block: list[str] = []
    start, words_end, size = 1, 0, 0
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if not line:
            if words_end:
                yield start, "\n".join(block)
                block, words_end, size = [], 0, 0
            if not block:
                start = number + 1
                continue
        elif line[0] != "#":
            if words_end and line.startswith(("1\t", "1-")) and _may_end_sentence(block[-1]):
                yield start, "\n".join(block[:words_end])
                block, start, size = block[words_end:], start + words_end, 0
            words_end = len(block) + 1
        block.append(line)
        size += len(line) + 1
        if size > MAX_SENTENCE:
            if words_end:  # Most often this is no CoNLL-U at all, and its first line shows why.
                parse_block("\n".join(block), source, start)
            raise DistparseError(
                f"{source}, line {start}: this sentence's lines pass the limit of "
                f"{MAX_SENTENCE:,} characters. A blank line ends each sentence."
            )
    if words_end:
        yield start, "\n".join(block)


def _may_end_sentence(line: str) -> bool:
    return not line.startswith(("1\t", "1-", "0."))


def parse_block(text: str, source: str, line: int, *, check_trees: bool = False) -> Sentence:
    """Read one block from `split_blocks`, which starts on `line` of `source`."""
    rows: list[list[str]] = []
    row_lines: list[int] = []
    comments: list[str] = []
    multiwords: list[Multiword] = []
    empty_nodes: list[EmptyNode] = []
    untidy = " \t" in text or "\t " in text or "\t\t" in text
    number = range_line = line
    width = nodes_here = 0

    def fail(cause: str, at: int) -> DistparseError:
        return DistparseError(f"{source}, line {at}: {cause}.")

    for number, content in enumerate(text.split("\n"), line):
        if not content:
            continue
        if content[0] == "#":
            comments.append(content)
            continue
        row = content.split("\t")
        if len(row) != width:
            if width or len(row) not in (8, 10):
                hint = "; columns are separated by tabs, not spaces" if len(row) == 1 else ""
                raise fail(f"expected {width or 10} columns, found {len(row)}{hint}", number)
            width = len(row)
        if row[1].isspace() or not row[1]:
            raise fail("the FORM column is empty", number)
        if untidy:
            if not row[6].strip():
                raise fail("the HEAD column is empty; write _ for an unknown head", number)
            row = [value.strip(" ") or "_" for value in row]
        if width == 8:
            row += ["_", "_"]
        count = len(rows)
        if row[0] == str(count + 1):
            rows.append(row)
            row_lines.append(number)
            nodes_here = 0
        elif match := _RANGE.fullmatch(row[0]):
            first, last = int(match[1]), int(match[2])
            if last < first:
                raise fail(f"the range {row[0]} runs backwards", number)
            if multiwords and first <= multiwords[-1].last:
                raise fail(f"the range {row[0]} overlaps the one before it", number)
            if first != count + 1:
                raise fail(f"the range {row[0]} must come just before word {first}", number)
            multiwords.append(Multiword(first, last, row[1], row[9], "\t".join(row[2:9])))
            range_line = number
        elif row[0] == f"{count}.{nodes_here + 1}":
            nodes_here += 1
            empty_nodes.append(EmptyNode(count, "\t".join(row)))
        else:
            raise fail(f"the ID is {row[0][:20]!r} where {count + 1} was expected", number)

    if multiwords and multiwords[-1].last > len(rows):
        raise fail(f"the range ends past the sentence's {len(rows)} words", range_line)
    if not rows:
        raise fail("the sentence has no words", number)
    _, forms, lemmas, upos, xpos, feats, written, deprels, deps, misc = map(
        list, zip(*rows, strict=True)
    )
    heads = [_COMMON_HEADS.get(head, -2) for head in written]
    if -2 in heads or max(heads) > len(rows):
        for i, head in enumerate(written):
            if head != "_" and not (_HEAD.fullmatch(head) and int(head) <= len(rows)):
                cause = f"the HEAD {head[:20]!r} is not _ or a number from 0 to {len(rows)}"
                raise fail(cause, row_lines[i])
            heads[i] = -1 if head == "_" else int(head)
    if check_trees:
        if word := word_on_cycle(heads):
            raise fail(f"the heads form a cycle through word {word}", row_lines[word - 1])
        if heads.count(0) > 1:
            second = heads.index(0, heads.index(0) + 1)
            raise fail("a second root; only one word may have HEAD 0", row_lines[second])
    if "\n\n" in text:
        comments = _without_repeated_keys(comments)
    columns = forms, lemmas, upos, xpos, feats, heads, deprels, deps, misc
    return Sentence(*columns, comments, multiwords, empty_nodes, source, line)


def _without_repeated_keys(comments: list[str]) -> list[str]:
    """Drop the `sent_id` and `text` that a sentence without words left before this one's."""
    keys = [match and match[1] for match in map(_SENTENCE_KEY.match, comments)]
    last = {key: i for i, key in enumerate(keys)}
    return [comments[i] for i, key in enumerate(keys) if not key or last[key] == i]


def format_sentence(sentence: Sentence) -> str:
    """The sentence as CoNLL-U, with the blank line that ends it."""
    s = sentence
    numerals = _NUMERALS if len(s) < len(_NUMERALS) - 1 else _numerals(len(s))
    ids, heads = numerals[1 : len(s) + 1], map(numerals.__getitem__, s.heads)
    columns = ids, s.forms, s.lemmas, s.upos, s.xpos, s.feats, heads, s.deprels, s.deps, s.misc
    # The extra entry carries the empty nodes after the last word, and ends the sentence.
    lines = [*map("\t".join, zip(*columns, strict=True)), "\n"]
    for token in s.multiwords:
        range_line = f"{token.first}-{token.last}\t{token.form}\t{token.middle}\t{token.misc}"
        lines[token.first - 1] = f"{range_line}\n{lines[token.first - 1]}"
    for after, nodes in groupby(reversed(s.empty_nodes), lambda node: node.after):
        lines[after] = "\n".join([*reversed([node.line for node in nodes]), lines[after]])
    return "\n".join(s.comments + lines)


def write_conllu(path: Path | str, sentences: Iterable[Sentence]) -> None:
    """Write a file atomically; gzipped if its name ends in .gz."""
    with open_output(path) as file:
        for sentence in sentences:
            file.write(format_sentence(sentence).encode())


def paragraphs(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Group sentences by their `# newpar` and `# newdoc` marks. With none, all form one group."""
    group: list[Sentence] = []
    for sentence in sentences:
        if group and sentence.starts_paragraph:
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def raw_paragraphs(sentences: Iterable[Sentence]) -> Iterator[str]:
    """The text of each paragraph: its sentences' `# text` lines, joined by spaces."""
    for group in paragraphs(sentences):
        yield " ".join(sentence.text for sentence in group)
