"""How much a parser doubts each arc of some sentences, annotated or not."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import DistparseError
from ..model.inputs import Words
from ..parsing.confidence import likeliest, softmax
from ..parsing.driver import ROOT_LABEL, Scored
from ..parsing.seen import sentence_hashes
from ..parsing.sentences import sentences_at
from ..pipeline.components.fog_parser import FogParser
from ..pipeline.doc_io.arrays.packing import pack_docs
from ..pipeline.doc_io.conllu.docs import sentences_to_word_doc
from ..treebank.sentence import Sentence

SLIP_RATE = 0.02
"""The prior probability that an annotated head is a slip, and likewise a label."""

_SENTENCES_A_CALL = 500


@dataclass
class Doubts:
    """Arrays over one sentence's words. Heads are in CoNLL-U numbering."""

    doubt: np.ndarray  # the probability that the annotated arc, or else the proposed one, is wrong
    heads: np.ndarray  # the proposed tree
    labels: np.ndarray
    confidence: np.ndarray  # in the proposed arc
    rivals: np.ndarray  # int [words, k]: the likeliest heads
    shares: np.ndarray  # [words, k]: their probabilities, descending
    rival_labels: np.ndarray | None = None  # [words, k]: the best label under each
    disputed: dict[int, tuple[int, str]] = field(default_factory=dict)
    """Another parser's head and label for each word, counted from 1, on which it differs."""

    @property
    def surprise(self) -> float:
        """-log of the probability that every arc is right."""
        return float(-np.log1p(-self.doubt.clip(max=1 - 1e-15)).sum())


def slip_probability(
    head: np.ndarray, label: np.ndarray, kept_label: np.ndarray, heads: np.ndarray, labels: int
) -> np.ndarray:
    """The probability, by Bayes' rule, that annotated arcs are slips.

    `head` is the parser's probability for the annotated head, and `label` for the annotated
    label given that head. `kept_label` is for that label given the parser's own head. A slip
    picks evenly among the `heads` or the `labels`, and a wrong head is as likely to keep the
    right arc's label as to get one that suits it.
    """
    wrong_head = SLIP_RATE / heads * (label + kept_label) / 2
    wrong_label = SLIP_RATE / labels * head
    both = SLIP_RATE**2 / heads / labels
    slips = wrong_head + wrong_label + both
    return slips / (slips + head * label)


class LabelScheme:
    """A parser's labels, as a treebank writes them. Either may lack the other's subtypes."""

    def __init__(self, classes: Sequence[str], sentences: Iterable[Sentence]) -> None:
        arcs = [arc for s in sentences for arc in zip(s.heads, s.deprels, strict=True)]
        used = {label for _, label in arcs} - {"_"}
        roots = Counter(label for head, label in arcs if head == 0 and label != "_")
        written = [name if name in used or not used else name.split(":")[0] for name in classes]
        written[ROOT_LABEL] = roots.most_common(1)[0][0] if roots else "root"
        self.names = np.array(list(dict.fromkeys(written)))
        self._columns = {name: column for column, name in enumerate(self.names.tolist())}
        # The last column stays empty, for the labels that the parser cannot give.
        self._merge = np.eye(len(self.names) + 1)[[self._columns[name] for name in written]]

    def shares(self, scores: np.ndarray, heads: np.ndarray, temperature: float) -> np.ndarray:
        """[words, names + 1], from the label `scores` [words, classes] of arcs to `heads`."""
        scores = scores.astype(np.float64)
        scores[heads == 0] = -np.inf
        scores[:, ROOT_LABEL] = np.where(heads == 0, 0, -np.inf)
        return softmax(scores, temperature) @ self._merge

    def column(self, label: str) -> int:
        return self._columns.get(label, self._columns.get(label.split(":")[0], -1))

    def written_arc(self, head: int, label: str) -> tuple[int, str]:
        """Any parser's arc, with its label as the treebank writes it."""
        column = ROOT_LABEL if head == 0 else self.column(label)
        return head, label if column < 0 else str(self.names[column])


def find_parser(nlp: Language) -> FogParser:
    """The pipeline's `fog_parser`."""
    for _, component in nlp.pipeline:
        if isinstance(component, FogParser):
            return component
    raise DistparseError(
        f"Review needs a pipeline with a fog_parser, and this one has {nlp.pipe_names}. "
        "Train one with `distparse train`, or use --jackknife."
    )


def _visible(sentence: Sentence) -> Sentence:
    """The parser would skip a word such as a zero-width space, but a treebank gives it an arc."""
    forms = [f if any(map(str.isprintable, "".join(f.split()))) else "_" for f in sentence.forms]
    return sentence if forms == sentence.forms else replace(sentence, forms=forms, multiwords=[])


class Judge:
    """Doubts the sentences of one file with one pipeline."""

    def __init__(self, nlp: Language, sentences: Sequence[Sentence]) -> None:
        self.nlp = nlp
        self.parser = find_parser(nlp)
        self.scheme = LabelScheme(self.parser.labels, sentences)
        self.hashes: list[np.ndarray] = []
        """Of the sentences judged so far, to compare with the parser's training data."""

    def __call__(
        self, sentences: Sequence[Sentence], parses: Sequence[Sentence] | None = None
    ) -> Iterable[Doubts]:
        """`parses` are the trees to propose. Without them, the parser's best-scoring ones are."""
        for start in range(0, len(sentences), _SENTENCES_A_CALL):
            part = slice(start, start + _SENTENCES_A_CALL)
            group = sentences[part]
            given = ("POS", "TAG", "SENT_START")
            docs = [
                sentences_to_word_doc(self.nlp.vocab, [_visible(s)], annotations=given)
                for s in group
            ]
            for _, component in self.nlp.pipeline:
                if component is self.parser:
                    break
                docs = [component(doc) for doc in docs]
            yield from self._judge(group, parses and parses[part], docs)

    def _judge(
        self, sentences: Sequence[Sentence], parses: Sequence[Sentence] | None, docs: list[Doc]
    ) -> list[Doubts]:
        packed = pack_docs(docs)
        for sentence, count in zip(sentences, np.diff(packed.word_offsets), strict=True):
            if count != len(sentence):
                raise DistparseError(f"{sentence.place}: the pipeline merges or splits its words.")
        starts = packed.word_offsets[:-1]
        batch = sentences_at(np.isin(np.arange(len(packed.words)), starts))
        self.hashes.append(sentence_hashes(packed.words, batch))

        def run(words: Words) -> list[Doubts]:
            found: dict[int, Doubts] = {}
            for scored in self.parser.backbone.parser.score(words, batch):
                numbers = starts.searchsorted(scored.batch.starts).tolist()
                own = parses and [parses[number] for number in numbers]
                doubts = self._doubt(scored, [sentences[number] for number in numbers], own)
                found.update(zip(numbers, doubts, strict=True))
            return [found[number] for number in range(len(sentences))]

        return self.parser.backbone.apply(packed, run)

    def _doubt(
        self, scored: Scored, sentences: list[Sentence], parses: Sequence[Sentence] | None
    ) -> Iterable[Doubts]:
        batch, scheme = scored.batch, self.scheme
        temperatures = self.parser.backbone.settings.temperatures
        words = np.arange(len(scored.heads))
        # In float64, because the ranking turns on how unlikely the unlikely arcs are.
        head_shares = softmax(scored.arc_scores.astype(np.float64), temperatures.heads)
        tree = np.concatenate([parse.heads for parse in parses]) if parses else scored.heads
        tree = np.where(tree < 0, scored.heads, tree)
        label_shares = self._label_shares(scored, tree)
        proposed = label_shares.argmax(axis=1)
        if parses:
            parsed = np.array([scheme.column(label) for parse in parses for label in parse.deprels])
            proposed = np.where((parsed < 0) | (tree == 0), proposed, parsed)
        confidence = head_shares[words, tree] * label_shares[words, proposed]
        doubt = 1 - confidence

        heads = np.concatenate([sentence.heads for sentence in sentences])
        if (heads >= 0).any():
            labels = [label for sentence in sentences for label in sentence.deprels]
            columns, unlabelled = [*map(scheme.column, labels)], np.array(labels) == "_"
            own = self._label_shares(scored, heads)
            slip = slip_probability(
                head_shares[words, heads],
                np.where(unlabelled, 1, own[words, columns]),
                np.where(unlabelled, 1, label_shares[words, columns]),
                np.repeat(batch.lengths, batch.lengths),
                len(scheme.names),
            )
            doubt = np.where(heads >= 0, slip, doubt)
        rivals, shares = likeliest(head_shares)
        best = [self._label_shares(scored, heads).argmax(axis=1) for heads in rivals.T]
        arrays = (
            doubt,
            tree,
            scheme.names[proposed],
            confidence,
            rivals,
            shares,
            scheme.names[np.transpose(best)],
        )
        return map(Doubts, *(np.split(array, batch.lengths.cumsum()[:-1]) for array in arrays))

    def _label_shares(self, scored: Scored, heads: np.ndarray) -> np.ndarray:
        """As `LabelScheme.shares`, for any `heads` [words] of the batch."""
        trees = np.zeros(scored.batch.is_word.shape, dtype=np.int32)
        trees[scored.batch.is_word] = heads.clip(min=0)
        temperature = self.parser.backbone.settings.temperatures.labels
        return self.scheme.shares(scored.encoded.label_scores(trees), heads, temperature)
