"""What the options of `distparse student` change in its config."""

import math

from thinc.api import Config

from ...errors import DistparseError

_FEWEST_EVALUATIONS = 2
# Of the config's rate, which would undo much of what an earlier student has learned
_RATE_TO_GO_ON = 0.5


def set_size(settings: Config, width: int, vocabulary: int) -> None:
    for part, key, size in ("encoder", "width", width), ("embedding", "max_words", vocabulary):
        if size:
            settings["components"]["fog_parser"]["model"][part][key] = size


def set_learning(
    settings: Config, learn_rate: float, gold_share: float | None, *, goes_on: bool
) -> None:
    optimizer, corpus = settings["training"]["optimizer"], settings["corpora"]["train"]
    if learn_rate:
        optimizer["learn_rate"] = learn_rate
    elif goes_on and isinstance(optimizer.get("learn_rate"), float):  # and not a schedule
        optimizer["learn_rate"] *= _RATE_TO_GO_ON
    if gold_share is not None:
        if not {"gold_share", "final_gold_share"} <= corpus.keys():
            raise DistparseError(
                "--gold-share needs gold_share and final_gold_share in the config's "
                "[corpora.train]."
            )
        corpus["final_gold_share"] += gold_share - corpus["gold_share"]
        corpus["gold_share"] = gold_share


def set_budget(settings: Config, words: float) -> None:
    """Set the steps that train on about so many words, with evenly spaced evaluations."""
    training = settings["training"]
    steps = words / training["batcher"]["size"]
    evaluations = max(math.ceil(steps / training["eval_frequency"]), _FEWEST_EVALUATIONS)
    training["eval_frequency"] = math.ceil(steps / evaluations)
    training["max_steps"] = training["eval_frequency"] * evaluations


def remove_component(settings: Config, name: str) -> None:
    if name in settings["nlp"]["pipeline"]:
        settings["nlp"]["pipeline"].remove(name)
        del settings["components"][name]
        settings["initialize"]["components"].pop(name, None)


def distrust_lemmas(settings: Config) -> None:
    """They are all a model's, so the word list corrects them."""
    for block in settings["initialize"]["components"].values():
        if "word_list" in block:
            block["word_list"]["overrule"] = True
