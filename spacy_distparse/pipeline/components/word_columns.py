"""The base of the components that fill one attribute of every word, and of your own."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

import numpy as np
from spacy.attrs import ORTH, POS
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..backbone.encoding import Encoding
from ..doc_io.arrays.references import classes_of
from ..doc_io.structs.token_columns import read_columns
from ..doc_io.uncut.rows import WordRows
from ..heads.classifier import ClassifierHead
from ..training.targets import Annotated

_Prepared = dict  # Pickles of version 0.1 name this, for a cache that is not read.


class WordColumn(ClassifierHead):
    """Fills `attribute` in every word that lacks it. Its classes are the values that it sees."""

    attribute: ClassVar[int]
    score_name: ClassVar[str]
    reads: ClassVar[tuple[int, ...]] = ()  # the tokens' attributes that `values` needs

    def describe(self, groups: Iterable[Annotated], old: dict[str, Any]) -> dict[str, Any]:
        found: set[str] = set()
        for group in groups:
            found |= group.names(group.reference.columns[self.attribute])
        return old | {"classes": old["classes"] + sorted(found - set(old["classes"]))}

    def gold_classes(self, annotated: Annotated) -> np.ndarray:
        return classes_of(annotated.reference.columns[self.attribute], self.class_ids(self.vocab))

    def class_ids(self, vocab: Vocab) -> list:
        """The value that each class writes."""
        return [vocab.strings.add(name, allow_transient=False) for name in self.classes]

    def ids_of_classes(self, vocab: Vocab) -> np.ndarray:
        return self.ids_in(vocab, lambda: self.class_ids(vocab))

    def values(
        self, docs: Sequence[Doc], summaries: np.ndarray, tokens: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """uint64 [words]: the attribute of the words, given the `reads` columns.

        `columns[k][tokens]` has each word's own value, also where one token holds several words.
        """
        return self.ids_of_classes(docs[0].vocab).take(self.layer.best(summaries))

    def for_whitespace(self, orths: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """A new uint64 [rows], with the values of the tokens that are no words."""
        return np.zeros(len(orths), dtype=np.uint64)

    def predict(self, docs: Sequence[Doc]) -> np.ndarray | None:
        """uint64 [rows] as in `WordRows`, or None if there is nothing to write."""
        if not self.classes:
            return None
        reads = self.reads
        attributes = [ORTH, self.attribute, *reads]
        of_tokens = read_columns(docs, attributes)
        encoding, rows = self.encode_rows(docs, of_tokens[0])
        table = rows.spread(attributes, of_tokens)
        values, columns = table[1], table[2:]
        if encoding is None:
            return np.where(values, values, self.for_whitespace(table[0], columns))
        if POS in reads:
            self._fill_upos(columns[reads.index(POS)], encoding.rows, encoding.parse.upos)
        found = self.values(docs, encoding.parse.summaries, encoding.rows, columns)
        predicted = np.asarray(found, dtype=np.uint64)
        if len(predicted) < len(values):
            predicted = self.for_whitespace(table[0], columns)
            predicted[encoding.rows] = found
        return np.where(values, values, predicted) if np.count_nonzero(values) else predicted

    def encode_rows(
        self, docs: Sequence[Doc], orths: np.ndarray
    ) -> tuple[Encoding | None, WordRows]:
        """What `encode` gives, and the rows that its words are among."""
        encoding = self.encode(docs, orths)
        rows = encoding.layout(docs) if encoding else WordRows(docs)
        if encoding and encoding.row_count != len(rows):  # A component has removed marks.
            self.backbone.last.encoding = None
            encoding = self.encode(docs, orths)
        return encoding, rows

    def write_rows(self, docs: Sequence[Doc], attributes: list[int], table: np.ndarray) -> None:
        """`WordRows.write`, without finding the rows again after `predict`."""
        last = self.backbone.last.encoding
        if last and last.row_count == table.shape[1] and last.is_for(docs):
            last.layout(docs).write(attributes, table)
        else:
            WordRows(docs).write(attributes, table)

    def _fill_upos(self, upos: np.ndarray, tokens: np.ndarray, classes: np.ndarray) -> None:
        """Whatever would have set UPOS may be switched off, and the backbone knows it anyway."""
        if np.count_nonzero(upos) < len(upos) and len(ids := self.backbone.upos_ids):
            (unset,) = (upos[tokens] == 0).nonzero()
            upos[tokens[unset]] = ids[classes[unset]]

    def set_annotations(self, docs: Sequence[Doc], values: np.ndarray | None) -> None:
        if values is not None:
            self.write_rows(docs, [self.attribute], values[None])

    def check_weights(self) -> None:
        super().check_weights()
        if self.classes:
            self.ids_of_classes(self.vocab)

    def default_scores(self, examples: list[Example]) -> dict[str, Any]:
        return Scorer.score_token_attr(examples, self.score_name)


def register_column(column: type[WordColumn]) -> None:
    """Make a factory of another package's head."""

    def make(nlp: Language, name: str, parser: str | None, scorer: Callable | None) -> WordColumn:
        return column.in_pipeline(nlp, name, parser, scorer)

    make.__module__ = column.__module__  # A model's wheel then requires the head's package.
    Language.factory(
        column.factory,
        assigns=[f"token.{column.score_name}"],
        default_config={"parser": "fog_parser", "scorer": None},
        default_score_weights={f"{column.score_name}_acc": 0.0},
        func=make,
    )
