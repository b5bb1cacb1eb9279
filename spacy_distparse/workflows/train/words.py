"""Teaching a pipeline's tokenizer the words that a user split or joined."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from typing import Any

from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokens import Doc

from ...pipeline.doc_io.conllu.docs import sentences_to_doc
from ...pipeline.doc_io.multiwords import multiword_ranges, word_forms
from ...pipeline.tokenizers.treebank_tokenizer import Tokenizer
from ...treebank.sentence import Sentence
from ...words.splitting.atoms import fold
from ...words.splitting.expansions import Analysis
from ...words.splitting.finder_training import learn_finder
from ...words.splitting.gold import treebank_passages
from ...words.splitting.splitter import WordSplitter

Pieces = tuple[str, ...]


def teach_tokenizer(
    nlp: Language, sentences: Sequence[Sentence], general: Sequence[Sentence]
) -> list[str]:
    """Make the tokenizer find the sentences' words. Returns the texts that it still splits wrongly.

    This package's tokenizer learns to treat other words alike, and the `general` sentences hold
    it to its old ways elsewhere. What it still gets wrong becomes a special case, which is all
    that spaCy's tokenizer can learn.
    """
    wanted = _as_docs(nlp, sentences)
    if not (_mistakes(nlp, wanted) or _missed_contractions(nlp, wanted)):
        return []
    # A word that was corrected inside brackets must come out right without them too.
    alone = [
        Doc(nlp.vocab, [text], [False])
        for text, pieces in _mistakes(nlp, wanted).items()
        if pieces == (text,) and not text.endswith(".")
    ]
    tokenizer: Any = nlp.tokenizer
    if isinstance(tokenizer, Tokenizer):
        contractions, splitter = _missed_contractions(nlp, wanted), tokenizer.splitter
        _learn_cuts(splitter, [*sentences, *general])
        splitter.expansions.listed |= contractions
        tokenizer.from_bytes(splitter.to_bytes())  # It forgets what it had cached.
    usual = _as_docs(nlp, general)
    # Twice, because spaCy's own special cases can undo a part of a new one.
    for _ in range(2 if hasattr(tokenizer, "add_special_case") else 0):
        for text, pieces in _mistakes(nlp, wanted + alone).items():
            # Whether a full stop belongs to its word depends on the place, as in "No. 5".
            if _commonest_split(text, wanted + usual * text.endswith(".")) == pieces:
                tokenizer.add_special_case(text, [{ORTH: piece} for piece in pieces])
    return list(_mistakes(nlp, wanted))


def _as_docs(nlp: Language, sentences: Sequence[Sentence]) -> list[Doc]:
    return [sentences_to_doc(nlp.vocab, [sentence], annotations=()) for sentence in sentences]


def _learn_cuts(splitter: WordSplitter, sentences: Sequence[Sentence]) -> None:
    """Only weights change. So little text is no ground for new verdicts on quotes and brackets."""
    cuts = deepcopy(splitter.cuts)
    passages = treebank_passages(sentences)
    cuts.learn(splitter.training_data(passages)[0], splitter.rules)
    splitter.cuts = replace(splitter.cuts, weights=cuts.weights, telling=cuts.telling)
    if splitter.finder:
        splitter.finder = learn_finder(passages, (), splitter.finder)


def _contractions(doc: Doc) -> Iterator[tuple[str, Analysis]]:
    for start, end, words in multiword_ranges(doc):
        analysis = Analysis(tuple(fold(word).lower() for word in words), multiword=True)
        yield fold(doc[start:end].text).lower(), analysis


def _missed_contractions(nlp: Language, docs: list[Doc]) -> dict[str, Analysis]:
    """Those that the tokenizer does not expand, unless they are more often one word."""
    words = Counter(fold(word).lower() for doc in docs for word in word_forms(doc))
    counts = Counter(item for doc in docs for item in _contractions(doc))
    found = {item for doc in docs for item in _contractions(nlp.make_doc(doc.text))}
    missed = (item for item, _ in reversed(counts.most_common()) if item not in found)
    return {text: analysis for text, analysis in missed if counts[text, analysis] > words[text]}


def _edges(doc: Doc) -> tuple[set[int], set[int]]:
    """The offsets at which tokens start, and those at which they end."""
    return {token.idx for token in doc}, {token.idx + len(token) for token in doc}


def _pieces(doc: Doc, start: int, end: int) -> Pieces:
    return tuple(token.text for token in doc if start <= token.idx < end)


def _uncut(doc: Doc) -> set[int]:
    """The offsets of the tokens that stand for several words."""
    return {doc[start].idx for start, end, _ in multiword_ranges(doc) if end - start == 1}


def _mistakes(nlp: Language, docs: list[Doc]) -> dict[str, Pieces]:
    """The shortest texts that the tokenizer splits otherwise than the Docs, with their tokens."""
    mistakes = {}
    for doc in docs:
        text = doc.text
        found = nlp.make_doc(text)
        others = _uncut(found) ^ _uncut(doc)  # one word in one Doc, and several in the other
        for start, end in pairwise([*sorted(_edges(doc)[0] & _edges(found)[0]), len(text)]):
            pieces = _pieces(doc, start, end)
            if pieces != _pieces(found, start, end) or start in others:
                mistakes[text[start:end].rstrip()] = pieces
    return mistakes


def _commonest_split(text: str, docs: list[Doc]) -> Pieces | None:
    """How the Docs split `text` wherever it is whole tokens. None if no special case can."""
    counts: Counter[Pieces] = Counter()
    for doc in docs:
        if text in (whole := doc.text):
            starts, ends = _edges(doc)
            places = (at for at in starts if whole.startswith(text, at) and at + len(text) in ends)
            uncut = _uncut(doc)
            counts.update(() if at in uncut else _pieces(doc, at, at + len(text)) for at in places)
    pieces = max(counts, key=counts.__getitem__)
    return pieces if "".join(pieces) == text else None
