"""Word lists, which tell a real lemma from an invented one: WordNet, a table, or any text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ..errors import DistparseError
from ..treebank.tagsets import UPOS_TAGS
from ..treebank.textfiles import check_text, read_lines

ANY_TAG = "*"

Row = tuple[str, str, str, str]  # form, UPOS, features ("" for none), lemma

_WORDNET_PARTS = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
_WORDNET_DIGITS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_WORDNET_COUNT = re.compile(r"(?P<lemma>[^%_]+)%(?P<part>[1-5])\S* \d+ (?P<count>\d+)")
_MOST_TEXT_WORDS = 20_000_000
_WORDS_AT_ONCE = 10_000
# `\w` would cut words at combining marks, such as the vowels of Indian scripts.
_WORD = re.compile(r"[^\s\d!-@\[-`{-~¡-¿\u2010-\u206f\u3000-\u303f।॥،؛؟]+")


class WordList:
    """In lower case, but for `readings` and the lemmas of `forms`. A tag is a UPOS, or ANY_TAG.

    It is no dataclass, as spaCy would turn one into a dict on its way to `initialize`.
    """

    def __init__(self, overrule: bool = False) -> None:
        self.lemmas: set[tuple[str, str]] = set()  # (lemma, tag)
        self.tags: set[str] = set()  # those of `lemmas`
        self.forms: dict[tuple[str, str], str] = {}  # (form, tag): its lemma
        self.readings: list[Row] = []  # full paradigms, which teach rules as a treebank does
        self.counts: Counter[str] = Counter()  # the words of a text, inflected or not
        self.overrule = overrule  # Whether it also corrects the lemmas of the training rows

    def add(self, form: str, lemma: str, tag: str) -> None:
        """Of several lemmas for one form, the first counts."""
        form, lemma = (unicodedata.normalize("NFC", word) for word in (form.lower(), lemma))
        self.lemmas.add((lemma.lower(), tag))
        self.tags.add(tag)
        if form != lemma.lower():
            self.forms.setdefault((form, tag), lemma)


def read_word_list(
    path: str | Path | None = None, text: str | Path | None = None, overrule: bool = False
) -> WordList:
    """`path` is WordNet's folder or a table. `text` shows which words are in use.

    `text` is plain text, CoNLL-U, or a folder of labelled shards. With neither, the list is empty,
    and lemmas are checked against the treebank's own. `overrule` is for rows that a model labelled.
    """
    if overrule and path is None:
        raise DistparseError("Only a word list can overrule lemmas. Give its `path`.")
    words = WordList(overrule=overrule)
    if path is not None:
        (_read_wordnet if Path(path).is_dir() else _read_table)(Path(path), words)
        if not words.lemmas:
            raise DistparseError(f"The word list {path} holds no words.")
    if text is not None:
        # WordNet has nearly every lemma, so what it lacks is mostly an inflected form.
        is_wordnet = path is not None and Path(path).is_dir()
        listed, total = {lemma for lemma, _ in words.lemmas if is_wordnet}, 0
        for line in _text_lines(Path(text)):
            found = words_in(line)
            words.counts.update(filter(listed.__contains__, found) if listed else found)
            if (total := total + len(found)) >= _MOST_TEXT_WORDS:
                break
    return words


def words_in(text: str) -> list[str]:
    """In lower case, as `WordList.counts` has them."""
    return _WORD.findall(unicodedata.normalize("NFC", text).lower())


def _checked_lines(path: Path) -> Iterator[str]:
    for number, line in enumerate(read_lines(path), 1):
        check_text(line, str(path), number)
        yield line


def _read_wordnet(folder: Path, words: WordList) -> None:
    if not (folder / "index.noun").is_file():
        raise DistparseError(
            f"The word list {folder} is a folder, but not WordNet's: it has no index.noun. "
            "Give the folder that has, such as /usr/share/wordnet, or a file."
        )
    senses: Counter[tuple[str, str]] = Counter()
    for line in _checked_lines(folder / "cntlist.rev"):
        if found := _WORDNET_COUNT.match(line):
            words.counts[found["lemma"]] += int(found["count"])
            senses[found["lemma"], _WORDNET_DIGITS[found["part"]]] += int(found["count"])
    for part, tag in _WORDNET_PARTS.items():
        # A line of the licence begins with a space, and a phrase has "_" for its spaces.
        for line in _checked_lines(folder / f"index.{part}"):
            if (lemma := line.partition(" ")[0]) and "_" not in lemma:
                words.add(lemma, lemma, tag)
        for line in _checked_lines(folder / f"{part}.exc"):
            if len(cells := line.split()) > 1 and "_" not in line:
                uses = [senses[lemma, tag] for lemma in cells[1:]]
                words.add(cells[0], cells[1 + uses.index(max(uses))], tag)


def _read_table(path: Path, words: WordList) -> None:
    for number, line in enumerate(_checked_lines(path), 1):
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if not cells[0] or cells[0].startswith("#") or " " in cells[0] and len(cells) > 1:
            continue
        tag = cells[2].upper() if len(cells) == 3 else ANY_TAG
        if len(cells) > 3 or not all(cells) or tag not in (*UPOS_TAGS, ANY_TAG) or " " in cells[0]:
            raise DistparseError(
                f"{path}, line {number}: a line of a word list is a lemma alone, or a form, its "
                f"lemma and optionally a UPOS, with tabs between them. This is {line[:60]!r}. "
                "Running text goes in the setting `text`."
            )
        words.add(cells[0], cells[min(len(cells) - 1, 1)], tag)


def _text_lines(path: Path) -> Iterable[str]:
    if not path.is_dir() and ".conllu" not in path.suffixes:
        return _checked_lines(path)
    files = sorted(path.rglob("*.conllu*")) if path.is_dir() else [path]
    files = [file for file in files if file.name.endswith((".conllu", ".conllu.gz"))]
    if not files:
        raise DistparseError(f"{path} holds no CoNLL-U file to take words from.")
    rows = (line.split("\t", 2) for file in files for line in read_lines(file))
    forms = (row[1] for row in rows if len(row) > 1 and row[0].isdigit())
    return iter(lambda: " ".join(islice(forms, _WORDS_AT_ONCE)), "")
