"""Teaching a word splitter from a treebank and plain text, and checking how well it fits."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence

from spacy.lang.lex_attrs import is_punct
from spacy.tokens import Doc

from ...treebank.textfiles import check_text, read_lines, source_name
from ...words.splitting.gold import WrittenPassage, passage_text, words_f1
from ...words.splitting.splitter import WordSplitter
from ...words.splitting.usage import Usage
from .written import written_tokens

logger = logging.getLogger("spacy")

_POOR_FIT = 90.0
_HELD_OUT_EVERY = 10
_FEW_PASSAGES = 10


def read_usage(paths: Sequence[str]) -> Usage:
    """Count the words of plain text files, which have a paragraph a line."""

    def paragraphs() -> Iterator[str]:
        for path in paths:
            for number, line in enumerate(read_lines(path), 1):
                check_text(line, source_name(path), number)
                yield line

    return Usage(paragraphs())


def teach(
    splitter: WordSplitter,
    passages: list[WrittenPassage],
    usage: Usage | None,
    dev: tuple[str, list[WrittenPassage]] | None,
    tokenizer_of: Callable[[WordSplitter], Callable[[str], Doc]],
    encoder: tuple[str, int] | None = None,
) -> None:
    """Learn `passages`, and check on `dev` (its name and passages) or else on a tenth of them.

    `encoder` is the name of one for the splitter to read, and how many of its layers.
    """
    held_out = passages[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY]
    if held_out and not dev:
        trial = WordSplitter.from_bytes(splitter.to_bytes())
        rest = [each for i, each in enumerate(passages, 1) if i % _HELD_OUT_EVERY]
        _learn(trial, rest, usage, encoder)
        _check_fit(tokenizer_of(trial), "held-out training text", held_out)
    shows_cuts = _learn(splitter, passages, usage, encoder)
    if not shows_cuts and sum(is_punct(each[-1].form) for each in passages) > _FEW_PASSAGES:
        warnings.warn(
            "The training data has a space after every token, so the tokenizer could not learn "
            "how it splits punctuation and keeps the rules it started from. To teach it, mark "
            "tokens with SpaceAfter=No.",
            stacklevel=3,
        )
    if dev:
        _check_fit(tokenizer_of(splitter), *dev)


def _learn(
    splitter: WordSplitter,
    passages: list[WrittenPassage],
    usage: Usage | None,
    encoder: tuple[str, int] | None,
) -> bool:
    if not (encoder or splitter.chooser):
        return splitter.learn(passages, usage)
    from .chooser_training import correct_chooser, learn_chooser  # These need torch.

    if encoder:
        splitter.chooser, splitter.finder, splitter.cuts.singly = None, None, True
    shows_cuts = splitter.learn(passages, usage)
    if encoder:
        learn_chooser(splitter, passages, *encoder)
    else:
        correct_chooser(splitter, passages)
    return shows_cuts


def _check_fit(tokenizer: Callable[[str], Doc], name: str, passages: list[WrittenPassage]) -> None:
    if not passages:
        return
    found = [written_tokens(tokenizer(passage_text(passage))) for passage in passages]
    f1, mistakes = words_f1(passages, found)
    logger.info("The tokenizer's Words F1 on %s is %.1f", name, f1)
    if f1 < _POOR_FIT:
        warnings.warn(
            f"The tokenizer fits {name} badly: Words F1 is {f1:.1f}, which limits every score on "
            f"raw text. It most often misses {', '.join(map(repr, mistakes[:5]))}. Check that the "
            "training and dev data split words alike and mark SpaceAfter=No. More training "
            "sentences help, and words that are already split can be parsed as CoNLL-U.",
            stacklevel=4,
        )
