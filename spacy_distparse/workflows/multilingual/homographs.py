"""Tokens that are a contraction in one sentence and a word of their own in another.

Portuguese *consigo* is *com si* or a verb, and a treebank has a few of each. French *du* is
seldom an article in a treebank, and often in speech. So such a token is also put in the place of
others of the same classes, which gives the tokenizer enough to learn its rarer reading from.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

from ...treebank.sentence import Sentence
from ...words.lexicons.entries import Entry
from ...words.splitting.gold import Written, WrittenPassage, written_sentence
from ...words.splitting.splitter import WordSplitter

_EXAMPLES = 40  # of each reading, at the least
_EXAMPLES_OF_RARE = 150  # where the treebank has next to none of one reading
_REACH = 12  # tokens
_COMMON = 20  # uses, for a word's tags to be trusted
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")

Words = tuple[str, ...]


def homographs(
    sentences: Sequence[Sentence], splitter: WordSplitter, listed: Iterable[Entry]
) -> tuple[dict[str, Words], list[WrittenPassage]]:
    """Each with its words, and made-up passages for the readings that have too few examples.

    They are among the tokens that the `splitter` splits. A rare reading as one word is taken for
    a slip or a name, unless the word list has it.
    """
    readings: dict[str, dict[bool, list[Words]]] = defaultdict(lambda: {False: [], True: []})
    places: dict[Words, list[tuple[list[Written], int]]] = defaultdict(list)
    splits, doubtful = splitter.expansions.listed, splitter.contractions.doubtful
    confirmed = {(entry.form, entry.upos) for entry in listed if entry.form in splits}
    for sentence in sentences:
        tokens = list(written_sentence(sentence))
        words = iter(range(len(sentence)))
        for index, token in enumerate(tokens):
            own = list(islice(words, len(token.words) or 1))
            form, classes = token.form.lower(), tuple(_class(sentence, word) for word in own)
            places[classes].append((tokens, index))
            is_trusted = (
                token.words or form in doubtful or (form, sentence.upos[own[0]]) in confirmed
            )
            if form in splits and is_trusted:
                readings[form][bool(token.words)].append(classes)
    found = {form: splits[form].words for form in sorted(readings) if all(readings[form].values())}
    chance, passages = random.Random(0), list[WrittenPassage]()
    for form, split in found.items():
        total = sum(map(len, readings[form].values()))
        for is_split, seen in readings[form].items():
            fewest = _EXAMPLES if form in doubtful else _EXAMPLES_OF_RARE
            wanted = max(fewest - len(seen), total // 4 if 2 * len(seen) < total else 0)
            for classes in chance.choices(seen, k=wanted):
                tokens, index = chance.choice(places[classes])
                passages.append(_replaced(tokens, index, form, split if is_split else ()))
    return found, passages


def _class(sentence: Sentence, word: int) -> str:
    """What words share that can take each other's place."""
    upos, feats = sentence.upos[word], sentence.feats[word]
    if upos == "DET":
        return f"{upos} {'Number=Plur' in feats} {sentence.deprels[sentence.heads[word] - 1]}"
    arcs = zip(sentence.heads, sentence.deprels, strict=True)
    controls = upos == "VERB" and (word + 1, "xcomp") in arcs
    return f"{upos} {'VerbForm=Fin' in feats} {controls}"


def _replaced(tokens: list[Written], index: int, form: str, words: Words) -> WrittenPassage:
    old = tokens[index]
    space = old.space or not old.form[-1].isalpha()  # as after French "l'"
    new = Written(form.capitalize() if old.form[0].isupper() else form, space, words)
    return [*tokens[max(index - _REACH, 0) : index], new, *tokens[index + 1 : index + _REACH]]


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
