"""What each language learns from, as configs/multilingual.yml lists it."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import srsly

from ...errors import DistparseError
from ...treebank.conllu import read_conllu
from ...treebank.sentence import Multiword, Sentence
from ...treebank.textfiles import read_lines
from ...words.lexicons.entries import Entry
from ...words.lexicons.reading import read_lexicons
from ..project.configs import config_path

Split = Literal["train", "dev", "test"]

_RESERVED_LINES = 3000  # at the end of each unlabelled file, for timing and scoring


@dataclass(frozen=True)
class Treebank:
    name: str
    folder: Path  # with train.conllu.gz, dev.conllu.gz and test.conllu.gz
    spaced: bool = False  # Its text has a space before punctuation, as no real text has.
    features: bool = True  # whether they are fit to learn from
    lemmas: bool = True  # likewise
    words: bool = True  # whether it splits words as the language's first treebank does
    # Words that its text sets apart, and that real text joins to the next, as in Greek στο.
    proclitics: list[str] = field(default_factory=list)

    def path(self, split: Split) -> Path:
        return self.folder / f"{split}.conllu.gz"

    def sentences(self, split: Split = "train") -> list[Sentence]:
        sentences = list(read_conllu(self.path(split), check_trees=True))
        for sentence in sentences if self.proclitics else ():
            for word, (form, following) in enumerate(pairwise(sentence.forms), 1):
                if form.lower() in self.proclitics and following[0].isalpha():
                    joined = Multiword(word, word + 1, form + following, sentence.misc[word])
                    sentence.multiwords = sorted([*sentence.multiwords, joined])
        return sentences


@dataclass(frozen=True)
class Entities:
    name: str
    folder: Path  # with NAME-train.iob2.gz and so on
    weight: float = 1.0  # of its sentences that no treebank has, in training
    common_nouns: bool = False  # Its entities include words such as "children".

    def path(self, split: Split) -> Path:
        return self.folder / f"{self.name}-{split}.iob2.gz"


@dataclass(frozen=True)
class LanguageData:
    lang: str  # spaCy's code
    treebanks: list[Treebank]  # The model speaks the conventions of the first.
    entities: Entities | None = None
    texts: list[Path] = field(default_factory=list)  # unlabelled, a paragraph a line
    compound_mark: str = ""  # what its treebanks write between the parts of a compound's lemma
    weight: float = 1.0  # of its treebanks, in training
    lexicons: list[Path] = field(default_factory=list)  # files that `read_lexicons` knows
    tokenizer_layers: int = 0  # of the encoder, which its tokenizer reads where it is in doubt
    # Of words/splitting/patterns.py, those that its texts need although its treebanks lack them.
    tokenizer_patterns: list[str] = field(default_factory=list)

    @property
    def model_name(self) -> str:
        return f"{self.lang}_ud_trf"

    def paragraphs(self) -> list[str]:
        """The unlabelled text, without its reserved lines."""
        lines = (line for path in self.texts for line in [*read_lines(path)][:-_RESERVED_LINES])
        return [" ".join(words) for line in lines if (words := line.split())]

    def listed_words(self) -> list[Entry]:
        """The rows of its word lists, in the conventions of its first treebank."""
        return read_lexicons(self.lexicons)


def read_languages(data: Path, listing: Path | None = None) -> dict[str, LanguageData]:
    """By spaCy's code. `data` has the folders treebanks/, entities/, raw/ and lexicons/."""
    languages = {lang: _language(lang, row, data) for lang, row in _rows(listing).items()}
    for language in languages.values():
        for treebank in language.treebanks:
            if not treebank.path("train").is_file():
                raise DistparseError(f"{treebank.path('train')} is missing.")
    return languages


def read_language(data: Path, lang: str) -> LanguageData:
    """One of them, for which `data` need not have the others' files."""
    if lang not in (rows := _rows(None)):
        raise DistparseError(f"multilingual.yml has no {lang!r}. It has: {', '.join(rows)}.")
    return _language(lang, rows[lang], data)


def _rows(listing: Path | None) -> dict[str, dict[str, Any]]:
    return srsly.read_yaml(listing or config_path("ud").with_name("multilingual.yml"))


def _language(lang: str, row: dict[str, Any], data: Path) -> LanguageData:
    treebanks = [
        Treebank(name, data / "treebanks" / name, **(options or {}))
        for name, options in row["treebanks"].items()
    ]
    entities = Entities(folder=data / "entities", **row["entities"]) if "entities" in row else None
    texts = [data / "raw" / f"{name}.txt.gz" for name in row.get("texts", [])]
    parts: dict[str, Any] = {"treebanks": treebanks, "entities": entities, "texts": texts}
    parts["lexicons"] = [data / "lexicons" / name for name in row.get("lexicons", [])]
    return LanguageData(lang, **row | parts)
