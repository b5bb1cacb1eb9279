"""Corpus readers and the batcher for `spacy train`. They read CoNLL-U and `.spacy` files."""

import math
import random
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import Literal

from spacy.attrs import IDS, ORTH, SPACY
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.training import Corpus, Example
from spacy.util import minibatch, registry
from spacy.vocab import Vocab

from ...errors import DistparseError
from ...model.marks import is_paired
from ...treebank.conllu import Sentence, paragraphs, read_conllu
from ...votes.format import read_votes
from ..doc_io.conllu.docs import sentences_to_word_doc
from ..doc_io.multiwords import mark_multiwords, multiword_ranges
from ..doc_io.uncut.rows import WordRows
from .whole_tokens import COPY, WHOLE_EVERY, Voted, is_left_whole, with_whole_tokens

Reader = Callable[[Language], Iterable[Example]]
Unit = Literal["sentence", "paragraph"]

CONTEXT = "distparse.context"
"""In a reference Doc's `user_data`: the (form, space after) pairs before it, and after it."""
VOTES = "distparse.votes"
"""In a reference Doc's `user_data`: the `SentenceVotes` of each of its sentences."""
TREEBANK = "distparse.treebank"
"""In a reference Doc's `user_data`: whose conventions it follows, if a model learns several."""

_CONTEXT_WORDS = 6
_SENTENCES_A_DOC = 12
_HELD_OUT_EVERY = 10


def passages(sentences: Sequence[Sentence]) -> list[range]:
    """Runs of sentences that read as one text.

    Paragraph marks count only if they leave boundaries inside paragraphs to learn from.
    """
    sizes = [len(paragraph) for paragraph in paragraphs(sentences)]
    if len(sizes) > 0.9 * len(sentences):
        sizes = [len(sentences)]
    runs: list[range] = []
    for size in sizes:
        start = runs[-1].stop if runs else 0
        runs.append(range(start, start + size))
    return runs


def _words(sentences: Iterable[Voted]) -> list[tuple[str, bool]]:
    words: list[tuple[str, bool]] = []
    for sentence, _ in sentences:
        words += zip(sentence.forms, sentence.spaces, strict=True)
        # Scripts without spaces still get one between sentences in some texts.
        words[-1] = words[-1][0], words[-1][1] or len(sentence) % 2 == 0
    return words


def _lead_in(words: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """The last words, after the earlier brackets and quotation marks that may still be open."""
    cut = max(len(words) - _CONTEXT_WORDS, 0)
    pairs = [i for i in range(cut + 1) if words and is_paired(words[i][0])]
    # The word before each one carries the space that shows which way it points.
    return [words[i] for i in sorted({*pairs, *(i - 1 for i in pairs)} - {-1, cut})] + words[cut:]


def make_example(
    vocab: Vocab, passage: Sequence[Voted], part: slice, given: Sequence[str]
) -> Example:
    """An Example for `passage[part]`, whose predicted Doc has the words and the `given` columns."""
    sentences = [sentence for sentence, _ in passage[part]]
    reference = sentences_to_word_doc(vocab, sentences)
    before = _lead_in(_words(passage[max(part.start - 2, 0) : part.start]))
    after = _words(passage[part.stop : part.stop + 2])[:_CONTEXT_WORDS]
    reference.user_data[CONTEXT] = before, after
    if passage[part.start][1] is not None:
        reference.user_data[VOTES] = [votes for _, votes in passage[part]]
    if given or any(sentence.multiwords for sentence in sentences):
        return Example(sentences_to_word_doc(vocab, sentences, annotations=given), reference)
    return Example(_bare_copy(reference), reference)


def _bare_copy(doc: Doc) -> Doc:
    """The tokens alone. spaCy builds a Doc several times faster from IDs than from strings."""
    orths, spaces = doc.to_array([ORTH, SPACY]).T
    return Doc(doc.vocab, words=orths.tolist(), spaces=(spaces > 0).tolist())


def _is_held_out(index: int, total: int) -> bool:
    """A tenth of the items, in runs, so that neighbouring sentences stay together."""
    run = min(max(total // 50, 1), _SENTENCES_A_DOC)
    return index // run % _HELD_OUT_EVERY == 1


def _warn_of_other_tags(path: Path, sentences: Sequence[Sentence]) -> None:
    tags = Counter(chain.from_iterable(sentence.upos for sentence in sentences))
    if others := [
        tag for tag, _ in tags.most_common() if tag != "_" and tag.upper() not in POS_IDS
    ]:
        warnings.warn(
            f"{path} has tags in its UPOS column that are not UD's, and are not learned: "
            f"{', '.join(others[:12])}{', ...' * (len(others) > 12)}. They belong in XPOS.",
            stacklevel=1,
        )


def read_passages(
    path: Path, *, held_out: bool | None = None, votes: Path | None = None
) -> list[list[Voted]]:
    """All of a CoNLL-U file if `held_out` is None; else its held-out part, or the rest."""
    sentences = list(read_conllu(path, check_trees=True))
    if not sentences:
        raise DistparseError(f"{path} holds no sentences.")
    _warn_of_other_tags(path, sentences)
    voted = read_votes(votes, sentences) if votes else [None] * len(sentences)
    return [
        [(sentences[i], voted[i]) for i in run if held_out in (None, _is_held_out(i, len(voted)))]
        for run in passages(sentences)
    ]


def sentence_examples(
    vocab: Vocab, passage: Sequence[Voted], given: Sequence[str] = ()
) -> list[Example]:
    """One Example for each sentence."""
    return [make_example(vocab, passage, slice(i, i + 1), given) for i in range(len(passage))]


def _whole_copies(
    nlp: Language, passage: Sequence[Voted], given: Sequence[str], turns: Iterator[int]
) -> Iterator[Example]:
    """A few of the sentences with contractions once more, as spaCy's tokenizer leaves them."""
    whole = [with_whole_tokens(item, is_left_whole(nlp.lang)) for item in passage]
    for index, item in enumerate(passage):
        if whole[index] is not item and next(turns) % WHOLE_EVERY == 0:
            example = make_example(nlp.vocab, whole, slice(index, index + 1), given)
            example.reference.user_data[COPY] = True
            yield example


def _read_examples(
    nlp: Language,
    path: Path | None,
    *,
    held_out: bool | None,
    unit: Unit,
    given: Sequence[str],
    votes: Path | None = None,
    whole_tokens: bool = False,
) -> Iterator[Example]:
    if path is None:
        raise DistparseError(
            "No treebank was given. Set --paths.train to a .conllu or .spacy file."
        )
    if path.suffix == ".spacy" or path.is_dir():
        yield from _read_docbin(nlp, path, held_out, given, votes)
        return
    turns = count()
    for passage in read_passages(path, held_out=held_out, votes=votes):
        if unit == "sentence":
            yield from sentence_examples(nlp.vocab, passage, given)
        else:
            for start in range(0, len(passage), _SENTENCES_A_DOC):
                yield make_example(
                    nlp.vocab, passage, slice(start, start + _SENTENCES_A_DOC), given
                )
        if whole_tokens:
            yield from _whole_copies(nlp, passage, given, turns)


def _read_docbin(
    nlp: Language, path: Path, held_out: bool | None, given: Sequence[str], votes: Path | None
) -> Iterator[Example]:
    if votes:
        raise DistparseError(f"Votes belong to a CoNLL-U file, and {path} is not one.")
    files = sorted(path.rglob("*.spacy")) if path.is_dir() else [path]
    if not files or not files[0].exists():
        raise DistparseError(f"There is no .spacy file at {path}.")
    docs = list(Corpus(path).read_docbin(nlp.vocab, files))
    for index, reference in enumerate(docs):
        if held_out in (None, _is_held_out(index, len(docs))):
            doc = _bare_copy(reference)
            mark_multiwords(doc, multiword_ranges(reference))
            if given:
                attributes = [int(IDS[name.upper()]) for name in given]
                WordRows([doc]).write(attributes, WordRows([reference]).read(attributes))
            yield Example(doc, reference)


def _path(value: Path | str | None) -> Path | None:
    return Path(value) if value else None


@registry.readers("distparse.TrainCorpus.v1")
def train_corpus(
    path: str | None,
    dev: str | None = "",
    votes: str | None = None,
    unit: Unit = "sentence",
    given: Sequence[str] = (),
    max_length: int = 150,
    epoch_words: int = 0,
    whole_tokens: bool = False,
) -> Reader:
    """Training Examples with the treebank's own words.

    If `dev` is null, the tenth that `DevCorpus` then takes is left out. `given` names the
    attributes that the pipeline receives as input, such as "TAG". Single sentences of more than
    `max_length` words are left out, with a warning. A treebank of fewer than `epoch_words` words is
    repeated up to the geometric mean of the two sizes, and to at least a tenth of `epoch_words`, so
    that one number of epochs suits all treebanks. `whole_tokens` adds copies of a few sentences in
    which contractions are one word, so that the parser also works behind spaCy's tokenizer.
    """

    def read(nlp: Language) -> Iterator[Example]:
        held_out = False if dev is None else None
        found = _read_examples(
            nlp,
            _path(path),
            held_out=held_out,
            unit=unit,
            given=given,
            votes=_path(votes),
            whole_tokens=whole_tokens,
        )
        kept, too_long = [], 0
        for example in found:
            if len(example) <= max_length or len([*example.reference.sents]) > 1:
                kept.append(example)
            else:
                too_long += COPY not in example.reference.user_data
        if too_long:
            warnings.warn(
                f"Training leaves out {too_long} sentence(s) of {path} with more than {max_length} "
                "words. To learn them too, raise max_length in the config's [corpora.train].",
                stacklevel=1,
            )
        yield from kept
        shortfall = epoch_words / max(sum(map(len, kept)), 1)
        # The floor keeps a tiny treebank's run from ending before its first evaluation.
        for _ in range(round(max(math.sqrt(shortfall), shortfall / 10)) - 1):
            yield from kept

    return read


@registry.readers("distparse.DevCorpus.v1")
def dev_corpus(
    path: str | None,
    train: str | None = None,
    unit: Unit = "paragraph",
    given: Sequence[str] = (),
    limit: int = 0,
) -> Reader:
    """Examples to evaluate on: `path`, or a tenth of `train` if that is null.

    `limit` keeps that many, evenly spread. With "SENT_START" in `given`, sentences are known.
    """

    def read(nlp: Language) -> Iterator[Example]:
        source, held_out = (path, None) if path else (train, True)
        examples = list(
            _read_examples(nlp, _path(source), held_out=held_out, unit=unit, given=given)
        )
        if not examples and held_out:
            raise DistparseError(
                f"{train} has too few sentences to hold some out as dev data. Add more, or give a "
                "dev file. To adapt a model to a few sentences, use `distparse finetune`."
            )
        step = max(len(examples) // limit, 1) if limit else 1
        return islice(examples[::step], limit or None)

    return read


def distinct(examples: Iterable[Example]) -> Iterator[Example]:
    """Stop where `TrainCorpus` begins to repeat itself, so that counts are the treebank's."""
    first = None
    for example in examples:
        if example is first:
            return
        first = example if first is None else first
        yield example


@registry.batchers("distparse.LengthBatcher.v1")
def length_batcher(
    size: int, buffer: int = 20000
) -> Callable[[Iterable[Example]], Iterable[list[Example]]]:
    """Batches of about `size` words with padding, from Examples of like length, in random order.

    The count follows from the longest Example, so few shapes recur. oneDNN compiles each one.
    With `buffer = 0`, Examples are taken as they come, which suits shuffled paragraphs.
    """

    def in_order(examples: Iterable[Example]) -> Iterator[list[Example]]:
        batch, words = [], 0
        for example in examples:
            batch.append(example)
            words += len(example)
            if words >= size:
                yield batch
                batch, words = [], 0
        if batch:
            yield batch

    def batches(examples: Iterable[Example]) -> Iterator[list[Example]]:
        for pool in minibatch(examples, buffer):
            # A little noise mixes neighbouring lengths, so that no batch recurs unchanged.
            pool.sort(key=lambda example: len(example) * random.uniform(0.96, 1.04))
            groups: list[list[Example]] = []
            longest = 0
            for example in pool:
                if not groups or len(groups[-1]) * longest >= size:
                    groups.append([])
                    longest = 0
                groups[-1].append(example)
                longest = max(longest, len(example) + 1)
            random.shuffle(groups)
            yield from groups

    return batches if buffer else in_order
