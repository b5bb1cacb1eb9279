"""Picking the sentences that a student is least sure of, so that a slow teacher labels those."""

import heapq
import math
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
from spacy.attrs import DEP, IS_ALPHA, IS_PUNCT
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...errors import DistparseError
from ...pipeline.doc_io.extensions.confidence import read_confidence
from ..corpus.parse_job import load_pipeline
from ..corpus.texts import read_texts
from .label_text import count_words
from .short_text import short_texts

_LONGEST = 70  # tokens. The student's own limit would let lists and tables in.
_LETTER_SHARE = 0.6  # of the tokens. With less, the teacher is guessing too.
_EXTRA_TOKENS = 10  # so that fragments do not lead
_OTHER_ARCS = 0.1
_WORDS_A_LINE = 70  # A transformer is slow on a lone sentence.
_ENDED = re.compile(r"[.?!。？！]\W?$")


def pick_hard_text(
    text: Path,
    model: str,
    words: int,
    *,
    labels: Collection[str] = (),
    wrapped: bool = False,
    short: bool = False,
) -> list[str]:
    """Lines with about `words` words of `text`, in the sentences that `model` doubts most.

    The hardest come first. With `labels`, the doubts about other arcs count a tenth. With `short`,
    they are questions, commands and headings, and then headlines that are made from its clauses.
    """
    nlp = load_pipeline(model)
    known = {label for own in nlp.pipe_labels.values() for label in own}
    if unknown := set(labels) - known:
        raise DistparseError(f"{model} has no label {', '.join(sorted(unknown))}.")
    keys = np.array([get_string_id(label) for label in labels], dtype=np.uint64)
    docs = nlp.pipe(read_texts(text, wrapped=wrapped))
    if short:
        found = short_texts(docs)
        sentences = _hardest(nlp.pipe(found.sentences), math.ceil(words / 2), keys, model)
        if (left := words - sum(map(count_words, sentences))) > 0:
            sentences += _hardest(nlp.pipe(found.headlines), left, keys, model)
    else:
        sentences = _hardest(docs, words, keys, model)
    if not sentences:
        raise DistparseError(f"{text} holds no sentences to pick from.")
    return sentences if short else list(_lines(sentences))


def _hardest(docs: Iterable[Doc], words: int, labels: np.ndarray, model: str) -> list[str]:
    hardest: list[tuple[float, str]] = []
    taken: set[str] = set()
    size = 0
    for doc in docs:
        for doubt, start, end in _doubts(doc, labels, model):
            if size >= words and doubt <= hardest[0][0]:
                continue
            if (sentence := " ".join(doc[start:end].text.split())) not in taken:
                heapq.heappush(hardest, (doubt, sentence))
                taken.add(sentence)
                size += count_words(sentence)
            while size - count_words(hardest[0][1]) >= words:
                taken.remove(easiest := heapq.heappop(hardest)[1])
                size -= count_words(easiest)
    return [sentence for _, sentence in sorted(hardest, reverse=True)]


def _doubts(doc: Doc, labels: np.ndarray, model: str) -> Iterator[tuple[float, int, int]]:
    """For each sentence of prose, its expected errors a token, and where it starts and ends."""
    if (confidence := read_confidence(doc)) is None:
        raise DistparseError(f"{model} gives no confidence. It needs a fog_parser that does.")
    deps, is_alpha, is_punct = doc.to_array([DEP, IS_ALPHA, IS_PUNCT]).T
    errors = (1 - np.nan_to_num(confidence.arc, nan=1.0)) * (is_punct == 0)
    errors *= np.where(np.isin(deps, labels), 1.0, _OTHER_ARCS)
    for sent in doc.sents:
        own = slice(sent.start, sent.end)
        if len(sent) <= _LONGEST and is_alpha[own].sum() > _LETTER_SHARE * len(sent):
            yield float(errors[own].sum()) / (len(sent) + _EXTRA_TOKENS), sent.start, sent.end


def _lines(sentences: Iterable[str]) -> Iterator[str]:
    """Joined where a mark shows the end of the first."""
    line = ""
    for sentence in sentences:
        if line and not (_ENDED.search(line) and count_words(line + sentence) < _WORDS_A_LINE):
            yield line
            line = ""
        line = f"{line} {sentence}".lstrip()
    yield line
