"""Tokens that are a contraction in one sentence and a word of their own in another.

Portuguese *consigo* is *com si* or a verb, and a treebank has a few of each. So it is also put in
the place of other tokens of the same classes, which gives the tokenizer enough to learn from.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ...treebank.sentence import Sentence
from ...words.lexicons.entries import Entry
from ...words.splitting.gold import Written, WrittenPassage, written_sentence

_EXAMPLES = 40  # of each reading, at the least
_COMMON = 20  # uses, for a word's tags to be trusted
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")

Words = tuple[str, ...]


def homographs(
    sentences: Sequence[Sentence], listed: Iterable[Entry]
) -> tuple[dict[str, Words], list[WrittenPassage]]:
    """Each with its words, and made-up passages for the readings that have too few examples.

    A word list has to confirm the reading as one word, which is otherwise a slip or a name.
    """
    readings: dict[str, Counter[tuple[Words, Words]]] = defaultdict(Counter)
    places: dict[Words, list[tuple[list[Written], int]]] = defaultdict(list)
    for sentence in sentences:
        tokens = list(written_sentence(sentence))
        for index, (token, classes) in enumerate(
            zip(tokens, _classes(sentence, tokens), strict=True)
        ):
            readings[token.form.lower()][tuple(map(str.lower, token.words)), classes] += 1
            places[classes].append((tokens, index))
    split = {form for form, each in readings.items() if any(words for words, _ in each)}
    confirmed = {(entry.form, entry.upos) for entry in listed if entry.form in split}
    found, passages = {}, list[WrittenPassage]()
    chance = random.Random(0)
    for form in sorted(split):
        usual = readings[form].most_common()
        whole = [
            each
            for each in usual
            if not each[0][0] and (form, each[0][1][0].split()[0]) in confirmed
        ]
        if whole:
            parted = next(each for each in usual if each[0][0])
            found[form] = parted[0][0]
            for (words, classes), count in whole[0], parted:
                for tokens, index in chance.choices(places[classes], k=max(_EXAMPLES - count, 0)):
                    written = form.capitalize() if tokens[index].form[0].isupper() else form
                    stand_in = Written(written, tokens[index].space, words)
                    passages.append([*tokens[:index], stand_in, *tokens[index + 1 :]])
    return found, passages


def _classes(sentence: Sentence, tokens: Sequence[Written]) -> Iterator[Words]:
    """The tags of each token's words, which for a verb say whether it is finite."""
    tags = (
        f"{upos} {'VerbForm=Fin' in feats}"
        for upos, feats in zip(sentence.upos, sentence.feats, strict=True)
    )
    return (tuple(next(tags) for _ in token.words or (token.form,)) for token in tokens)


def words_and_nouns(
    paragraphs: Iterable[str], sentences: Iterable[Sentence]
) -> tuple[Counter[str], set[str]]:
    """The counts of a text's words in lower case, and those that are nouns or names there.

    A noun follows a word that the treebank has only as a determiner. A name has a capital where
    no sentence starts.
    """
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for form, upos in zip(sentence.forms, sentence.upos, strict=True):
            tags[form.lower()][upos] += 1
    determiners = {
        form for form, each in tags.items() if each["DET"] > _COMMON + 0.9 * each.total()
    }
    counts: Counter[str] = Counter()
    as_noun: Counter[str] = Counter()
    for paragraph in paragraphs:
        words = _WORD.findall(paragraph)
        counts.update(map(str.lower, words))
        as_noun.update(
            word.lower()
            for before, word in pairwise(words)
            if before in determiners or (word.istitle() and before.islower())
        )
    # An infinitive with its clitic can follow an article too, but seldom does.
    return counts, {word for word, count in as_noun.items() if 5 * count >= counts[word]}
