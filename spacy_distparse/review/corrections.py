"""Writing decisions into a treebank, without touching any other byte of it."""

import gzip
import io
import re
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import DistparseError
from ..treebank.conllu import parse_block, split_blocks
from ..treebank.sentence import Sentence, word_on_cycle
from ..treebank.textfiles import check_encoding, check_text, read_lines
from .decisions import Arcs, read_decisions

_HEAD_COLUMN = 6
_WORD_LINE = re.compile(r"([\s\ufeff]*)([0-9]+ *\t.*?)(\s*)", re.DOTALL)


@dataclass
class Corrected:
    """A whole file, and what changed in it."""

    content: bytes = b""
    arcs: int = 0
    sentences: int = 0
    enhanced: list[Sentence] = field(default_factory=list)
    """Changed sentences with enhanced arcs beyond their tree, which may rest on the old one."""


def apply_decisions(treebank: Path, decisions: Path, encoding: str = "utf-8") -> Corrected:
    """The treebank with the decided arcs. It must be the version that was reviewed."""
    check_encoding(encoding)
    sentences = []
    for line, text in split_blocks(read_lines(treebank, encoding)):
        check_text(text, str(treebank), line, encoding)
        sentences.append(parse_block(unicodedata.normalize("NFC", text), str(treebank), line))
    decided = read_decisions(decisions, sentences, str(treebank))
    lines = _exact_lines(treebank, encoding)
    result = Corrected()
    for index, arcs in sorted(decided.items()):
        old = sentences[index]
        changed = {
            word: arc
            for word, arc in arcs.items()
            if arc != (old.heads[word - 1], old.deprels[word - 1])
        }
        if changed:
            new = with_arcs(old, changed)
            _rewrite(lines, old, new)
            result.arcs += len(changed)
            result.sentences += 1
            if _has_further_arcs(new):
                result.enhanced.append(new)
    try:
        result.content = "".join(lines).encode(encoding)
    except UnicodeEncodeError as error:
        letters = error.object[error.start : error.end]
        raise DistparseError(f"A new label has {letters!r}, which {encoding} lacks.") from None
    return result


def _exact_lines(path: Path, encoding: str) -> list[str]:
    """The lines that `read_lines` counts, with their own line ends and byte-order marks."""
    content = path.read_bytes()
    if path.suffix.lower() == ".gz":
        content = gzip.decompress(content)
    text = content.decode(encoding, errors="replace")
    if text.encode(encoding, errors="replace") != content:
        raise DistparseError(
            f"{path} would not be written back byte for byte as {encoding}. "
            "Give its exact --encoding, such as utf-8 or utf-16-be."
        )
    return io.StringIO(text, newline="").readlines()


def with_arcs(sentence: Sentence, arcs: Arcs) -> Sentence:
    """The sentence with these arcs. Where it has enhanced arcs, theirs become copies of them."""
    new = replace(
        sentence, heads=[*sentence.heads], deprels=[*sentence.deprels], deps=[*sentence.deps]
    )
    for word, (head, label) in arcs.items():
        new.heads[word - 1], new.deprels[word - 1] = head, label
    if _is_tree(sentence) and not _is_tree(new):
        raise DistparseError(f"{sentence.place}: the decisions would make a cycle or two roots.")
    if any(":" in deps for deps in sentence.deps):
        for word, (head, label) in arcs.items():
            new.deps[word - 1] = f"{head}:{label}"
        _reconnect(new)
    return new


def _is_tree(sentence: Sentence) -> bool:
    return sentence.heads.count(0) <= 1 and not word_on_cycle(sentence.heads)


def _enhanced_heads(deps: str) -> set[str]:
    return {arc.partition(":")[0] for arc in deps.split("|")}


def _reconnect(sentence: Sentence) -> None:
    """Give its basic arc to each word that the enhanced graph no longer reaches from the root."""
    rows = (node.line.split("\t") for node in sentence.empty_nodes)
    graph = {row[0]: _enhanced_heads(row[8]) for row in rows}
    graph |= {str(word): _enhanced_heads(deps) for word, deps in enumerate(sentence.deps, 1)}
    reached = {"0"}
    while True:
        while found := {node for node in graph.keys() - reached if graph[node] & reached}:
            reached |= found
        for i, head in enumerate(sentence.heads):
            if str(i + 1) not in reached and str(head) in reached:
                sentence.deps[i] = f"{head}:{sentence.deprels[i]}"
                reached.add(str(i + 1))
                break
        else:
            return


def _has_further_arcs(sentence: Sentence) -> bool:
    columns = zip(sentence.deps, sentence.heads, sentence.deprels, strict=True)
    return any(":" in deps and deps != f"{head}:{label}" for deps, head, label in columns)


def _rewrite(lines: list[str], old: Sentence, new: Sentence) -> None:
    """Replace the cells in which `new` differs."""
    matches = ((at, _WORD_LINE.fullmatch(lines[at])) for at in range(old.line - 1, len(lines)))
    words = ((at, match) for at, match in matches if match)
    before, after = (zip(s.heads, s.deprels, s.deps, strict=True) for s in (old, new))
    for was, now, (at, match) in zip(before, after, words, strict=False):
        cells = match[2].split("\t")
        for column, (old_value, value) in enumerate(zip(was, now, strict=True), _HEAD_COLUMN):
            if value != old_value:
                cells[column] = str(value)
        lines[at] = match[1] + "\t".join(cells) + match[3]
