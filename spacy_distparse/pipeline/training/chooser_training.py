"""Teaching a word splitter to settle its doubts by reading a pretrained encoder."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...errors import DistparseError
from ...model.public_encoder import CONFIG, PublicEncoder
from ...networks.pretrained import fetch_pretrained, public_source
from ...runtime.transformer.option_scores import FixedEncoder, rows_of
from ...words import linear
from ...words.splitting.atoms import fold
from ...words.splitting.chooser import Chooser, Topic, stretches
from ...words.splitting.gold import WrittenPassage, passage_text
from ...words.splitting.joins import Joins
from ...words.splitting.questions import Option, Place, Stretch
from ...words.splitting.run_questions import Runs
from ...words.splitting.runs import either, jackknife
from ...words.splitting.splitter import WordSplitter
from ...words.splitting.token_questions import Readings, Words
from .chooser_network import Lesson, fit_network

_MANY_TYPES = 100  # So many tokens that are words run together show that any token may be.
_NETWORK_FEATURES = 1200
_FEWEST_USES = 5  # of a feature, for the network to see it
_PENALTY = 0.5
_SMALLEST_WEIGHT = 0.04

Gold = dict[tuple[int, int], Words]
"""The folded words of each token of a passage, by its offsets. Empty for a token of one word."""


class Asked(NamedTuple):
    """A stretch's questions, each as its options and its right answer, as in a `Lesson`."""

    states: np.ndarray
    rows: np.ndarray
    questions: list[tuple[list[Option], int]]


def topic_for(
    splitter: WordSplitter, passages: Sequence[WrittenPassage], homographs: Mapping[str, Words]
) -> Topic | None:
    """What a splitter that has learned the passages is left in doubt about, if anything."""
    if splitter.cuts.unspaced or splitter.joins.joins_words:
        return Runs(across_spaces=not splitter.cuts.unspaced)
    topic = Readings(leanings=splitter.contractions.leanings)
    splits = {
        (fold(token.form).lower(), _folded(token.words))
        for passage in passages
        for token in passage
        if token.words
    }
    run_together = [words for key, words in splits if "".join(words) == key]
    doubts = {
        (key, splitter.expansions.listed[key].words) for key in splitter.contractions.doubtful
    }
    if len(run_together) >= _MANY_TYPES and not splitter.expansions.hosts:
        topic.learn_affixes(run_together)
        doubts |= {(key, words) for key, words in splits if words not in topic.splits(key)}
    listed = defaultdict(list)
    for key, words in sorted(doubts.union(homographs.items())):
        if len(key) >= len(words) and "+" not in key:
            listed[key].append("+".join(words))
    topic.listed = dict(listed)
    return topic if topic.listed or topic.prefixes or topic.suffixes else None


def learn_chooser(
    splitter: WordSplitter,
    passages: Sequence[WrittenPassage],
    name: str,
    layers: int,
    homographs: Mapping[str, Words] | None = None,
) -> None:
    """Give a splitter that has learned the passages a chooser, if it is left with any doubts.

    It reads the lowest `layers` of the encoder `name`. `homographs` are tokens that may be one
    word or these, although the passages show too few of them to tell.
    """
    if topic := topic_for(splitter, passages, homographs or {}):
        encoder, config = fixed_encoder(name, layers)
        if isinstance(topic, Runs) and topic.across_spaces:
            splitter.joins = Joins()
        if asked := list(ask(topic, passages, splitter.places, FixedEncoder(encoder, config))):
            splitter.chooser = Chooser(topic, encoder, config, *fit(asked))


def correct_chooser(splitter: WordSplitter, passages: Sequence[WrittenPassage]) -> None:
    """Fit the splitter's chooser to the passages, starting from what it knows."""
    old = splitter.chooser
    assert old is not None
    encoder = FixedEncoder(old.encoder, old.config)
    if asked := list(ask(old.topic, passages, splitter.places, encoder)):
        splitter.chooser = Chooser(old.topic, old.encoder, old.config, *fit(asked, old))


def fixed_encoder(name: str, layers: int) -> tuple[PublicEncoder, dict[str, Any]]:
    """The encoder as a tokenizer names it, and the config of its lowest layers."""
    encoder, config = _public_encoder(name)
    if not 0 < layers <= config["num_hidden_layers"]:
        raise DistparseError(
            f"The tokenizer cannot read {layers} layers of {name}, which has "
            f"{config['num_hidden_layers']}."
        )
    return encoder, config | {"num_hidden_layers": layers}


@cache
def _public_encoder(name: str) -> tuple[PublicEncoder, dict[str, Any]]:
    if (source := public_source(name)) is None:
        fetch_pretrained(name)
        source = public_source(name)
    if source is None:
        raise DistparseError(
            f"The tokenizer cannot read {name}. It takes the name of a BERT, RoBERTa or "
            "XLM-RoBERTa on the Hugging Face hub, not a folder."
        )
    encoder = PublicEncoder(name, **source)
    return encoder, json.loads(encoder.fetch()[CONFIG].read_bytes())


def ask(
    topic: Topic,
    passages: Sequence[WrittenPassage],
    tokenize: Callable[[str], list[Place]],
    encoder: FixedEncoder,
) -> Iterator[Asked]:
    """Also gives the topic its known words."""
    found = [
        (stretch, gold)
        for text, gold in zip(map(passage_text, passages), map(_gold, passages), strict=True)
        for stretch in stretches(topic, text, tokenize(text))
    ]
    facts = [_facts(topic, stretch, gold) for stretch, gold in found]
    known, topic.words = topic.words, topic.words.union(*facts)
    readings = encoder.read(stretch.line for stretch, _ in found)
    for (stretch, gold), (pieces, states), is_new in zip(
        found, readings, jackknife(facts), strict=True
    ):
        is_known = either(known.__contains__, is_new)
        joined = _joined(stretch, gold)
        questions = []
        for token, options in topic.questions(stretch, pieces, encoder.word_ids, is_known):
            choices = [(), *(option.words for option in options)]
            if isinstance(topic, Runs):
                questions.append((options, int(token in joined)))
            elif (words := gold.get(stretch.places[token][:2])) in choices:
                questions.append((options, choices.index(words)))
        if questions:
            rows = rows_of([option for options, _ in questions for option in options], pieces)
            read = np.unique(rows[rows >= 0])
            rows = np.where(rows < 0, -1, read.searchsorted(rows))
            yield Asked(states[read].astype(np.float16), rows, questions)


def fit(
    asked: Sequence[Asked], old: Chooser | None = None
) -> tuple[dict[str, float], list[str], dict[str, np.ndarray]]:
    """The last three fields of a `Chooser`.

    The two models learn apart. Together, the linear one would learn the treebank by heart, and
    leave the network nothing to explain.
    """
    before = old.weights if old else {}
    samples = [
        linear.Sample(option.features, linear.score(before, option.features), number == answer)
        for each in asked
        for options, answer in each.questions
        for number, option in enumerate(options, 1)
    ]
    changes = linear.fit(samples, penalty=_PENALTY)
    weights = before | {
        name: round(before.get(name, 0) + each, 2) for name, each in changes.items()
    }
    uses = Counter(feature for sample in samples for feature in sample.features)
    features = [
        name for name, count in uses.most_common(_NETWORK_FEATURES) if count >= _FEWEST_USES
    ]
    features = old.features if old else features
    numbers = {feature: row for row, feature in enumerate(features, 1)}
    arrays = fit_network(
        [_lesson(each, numbers) for each in asked], len(features), old.arrays if old else None
    )
    kept = {name: weight for name, weight in weights.items() if abs(weight) >= _SMALLEST_WEIGHT}
    return kept, features, arrays


def _lesson(asked: Asked, numbers: Mapping[str, int]) -> Lesson:
    options = (option for options, _ in asked.questions for option in options)
    features = [[numbers.get(feature, 0) for feature in option.features] for option in options]
    sizes, answers = np.array([(len(options), answer) for options, answer in asked.questions]).T
    return Lesson(asked.states, asked.rows, np.array(features), sizes, answers)


def _folded(words: Words) -> Words:
    return tuple(fold(word).lower() for word in words)


def _gold(passage: WrittenPassage) -> Gold:
    gold, start = {}, 0
    for token in passage:
        gold[start, start + len(token.form)] = _folded(token.words)
        start += len(token.form) + token.space
    return gold


def _joined(stretch: Stretch, gold: Gold) -> set[int]:
    """The tokens of the stretch that continue a word."""
    starts = {start for start, _ in gold}
    return {
        index for index, place in enumerate(stretch.places) if index and place.start not in starts
    }


def _facts(topic: Topic, stretch: Stretch, gold: Gold) -> list[str]:
    if isinstance(topic, Runs):
        return topic.facts(stretch, _joined(stretch, gold))
    return [
        fact
        for form, place in zip(stretch.forms, stretch.places, strict=True)
        if place[:2] in gold
        for fact in topic.facts(form.lower(), gold[place[:2]])
    ]
