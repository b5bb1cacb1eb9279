"""A treebank's tokens, and the training data that they give each part of the tokenizer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from ...treebank.conllu import paragraphs
from ...treebank.sentence import Sentence
from .atoms import fold, script, split_atoms
from .cuts import GoldChunk
from .expansions import Analysis
from .scan import END, context_at
from .templates import atoms_of

# A script is unspaced if more of the gaps between its letters than this are token boundaries.
_UNSPACED_SHARE = 0.05
_QUOTED_SHARE = 0.01  # A script with fewer of the letters than this is only quoted.


class Written(NamedTuple):
    """A token as it stands in the text."""

    form: str
    space: bool
    words: tuple[str, ...] = ()
    """The words of a multiword token."""


WrittenPassage = Sequence[Written]


def passage_text(passage: WrittenPassage) -> str:
    return "".join(token.form + " " * token.space for token in passage)


def treebank_passages(sentences: Iterable[Sentence]) -> list[WrittenPassage]:
    """A few sentences of a paragraph at a time, to show how one follows another."""
    passages = [
        [token for sentence in group[start : start + 3] for token in written_sentence(sentence)]
        for group in paragraphs(sentences)
        for start in range(0, len(group), 3)
    ]
    return [passage for passage in passages if passage]


def words_f1(
    gold: Sequence[WrittenPassage], found: Sequence[WrittenPassage]
) -> tuple[float, list[str]]:
    """The F1 in percent of words in the right place, and the missed words, most frequent first."""
    wanted, given = _placed_words(gold), _placed_words(found)
    missed = Counter(word for *_, word in sorted(wanted - given))
    f1 = 200 * len(wanted & given) / (len(wanted) + len(given))
    return f1, [word for word, _ in missed.most_common()]


def unspaced_scripts(passages: Sequence[WrittenPassage]) -> set[str]:
    """The scripts in which one token often follows another with nothing between."""
    cuts: Counter[str] = Counter()
    letters: Counter[str] = Counter()
    for passage in passages:
        letters.update("".join(token.form for token in passage))
        for left, right in pairwise(passage):
            if not left.space and right.form[0].isalpha():
                name = script(right.form[0])
                cuts[name] += name == script(split_atoms(left.form)[-1][0])
    sizes: Counter[str] = Counter()
    for letter, count in letters.items():
        if letter.isalpha():
            sizes[script(letter)] += count
    used = (name for name in cuts if sizes[name] > _QUOTED_SHARE * sizes.total())
    return {name for name in used if cuts[name] > _UNSPACED_SHARE * sizes[name]}


def training_data(
    passages: Sequence[WrittenPassage], unspaced: set[str], starters: set[str] | None = None
) -> tuple[list[GoldChunk], Counter[tuple[str, Analysis | None]]]:
    """Each chunk with its cuts, and how often each token has each analysis."""
    chunks = []
    analyses: Counter[tuple[str, Analysis | None]] = Counter()
    for tokens, contexts in _chunks(passages, starters):
        atoms = atoms_of("".join(token.form for token in tokens), unspaced)
        gaps = {offset: index for index, offset in enumerate(accumulate(map(len, atoms)), 1)}
        cuts, group, offset = [], [], 0
        for token in tokens:
            group.append(token)
            offset += len(token.form)
            # A boundary inside an atom, as in "do" "n't", is left to the expansions.
            if offset in gaps:
                cuts.append(gaps[offset])
                analyses[_analysis(group)] += 1
                group = []
        chunks += [GoldChunk(atoms, tuple(cuts[:-1]), context) for context in contexts]
    return chunks, analyses


def written_sentence(sentence: Sentence) -> Iterator[Written]:
    multiwords = {token.first - 1: token for token in sentence.multiwords}
    spaces = sentence.spaces
    start = 0
    while start < len(sentence):
        token = multiwords.get(start)
        end = token.last if token else start + 1
        form = (token.form if token else sentence.forms[start]).strip()
        if form:
            words = tuple(sentence.forms[start:end]) if token else ()
            yield Written(form, spaces[end - 1], words)
        start = end


def _placed_words(passages: Sequence[WrittenPassage]) -> set[tuple[int, int, int, str]]:
    placed = set()
    start = 0
    for token in chain.from_iterable(passages):
        end = start + len("".join(token.form.split()))
        words = token.words or (token.form,)
        if "".join(words) == token.form:
            # The same words are right with or without a range line.
            starts = accumulate(map(len, words), initial=start)
            placed |= {(at, at, 0, word) for at, word in zip(starts, words, strict=False)}
        else:
            placed |= {(start, end, index, word.lower()) for index, word in enumerate(words)}
        start = end
    return placed


def _analysis(group: list[Written]) -> tuple[str, Analysis | None]:
    key = fold("".join(token.form for token in group)).lower()
    words = group[0].words if len(group) == 1 else [token.form for token in group]
    if len(words) < 2:
        return key, None
    return key, Analysis(tuple(fold(word).lower() for word in words), len(group) == 1)


def _chunks(
    passages: Sequence[WrittenPassage], starters: set[str] | None
) -> Iterator[tuple[list[Written], set[int]]]:
    for number, passage in enumerate(passages, 1):
        tokens = list(_without_inner_spaces(passage))
        chunk = []
        for index, token in enumerate(tokens, 1):
            chunk.append(token)
            if index == len(tokens):
                # Passages may be single sentences. Unless each is also taken to run on into the
                # next, a full stop before a capital would be seen only in abbreviations.
                following = passage_text(passages[number % len(passages)][:2])
                yield chunk, {END, context_at(following, 0, starters)}
            elif token.space:
                yield chunk, {context_at(passage_text(tokens[index : index + 2]), 0, starters)}
                chunk = []


def _without_inner_spaces(passage: WrittenPassage) -> Iterator[Written]:
    for token in passage:
        *parts, last = token.form.split()
        yield from (Written(part, True) for part in parts)
        yield Written(last, token.space, () if parts else token.words)
