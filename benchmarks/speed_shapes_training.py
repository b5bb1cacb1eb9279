"""Short distillation runs of several shapes on the same batches, for speed_shapes.py."""

import copy
import sys
from dataclasses import replace

import torch
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import load_config, resolve_dot_names
from speed_rounds import table

from spacy_distparse.networks.fog import FogNetwork, untrained_network
from spacy_distparse.pipeline.training.corpus import dev_corpus
from spacy_distparse.pipeline.training.in_memory import InMemoryCorpus
from spacy_distparse.workflows.project.configs import config_path
from spacy_distparse.workflows.train.loop import Plan, train

# The BiLSTM's depth and width, and the width of the scorer and the labeller.
_SHAPES = [(2, 80, 64), (2, 64, 64), (2, 80, 48), (1, 128, 64)]


def parser_alone(labelled: str, dev: str, transformer: str | None, words: int) -> Language:
    """A student without a tokenizer to learn, or any component but the parser."""
    paths = {"paths.labelled": labelled, "paths.dev": dev, "paths.transformer": transformer}
    config = load_config(config_path("student"), overrides=paths)
    config["nlp"] |= {
        "pipeline": ["fog_parser"],
        "tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"},
    }
    for block in config, config["initialize"]:
        block["components"] = {"fog_parser": block["components"]["fog_parser"]}
    config["initialize"]["tokenizer"] = {}
    training = config["training"]
    training["max_steps"] = training["eval_frequency"] = words // training["batcher"]["size"]
    return init_nlp(config)


def reshaped(start: FogNetwork, depth: int, width: int, readers: int) -> FogNetwork:
    """An untrained network with the embeddings of `start`."""
    description = copy.deepcopy(start.description)
    description.architecture["encoder"] |= {"depth": depth, "width": width}
    for part in "scorer", "labeller":
        description.architecture[part]["width"] = readers
    torch.manual_seed(0)
    network = untrained_network(description)
    network.embedding.load_state_dict(start.embedding.state_dict())
    return network


def score_shapes(labelled: str, dev: str, transformer: str | None, words: int) -> None:
    nlp = parser_alone(labelled, dev, transformer, words)
    backbone, config = nlp.get_pipe("fog_parser").backbone, nlp.config.interpolate()
    (corpus,) = resolve_dot_names(config, ["corpora.train"])
    text, start = InMemoryCorpus.read(backbone, [], *corpus.apart(nlp)), backbone.network
    gold = list(dev_corpus(dev, unit="sentence", given=["SENT_START"])(nlp))
    rows = []
    for depth, width, readers in _SHAPES:
        backbone.shim.network = reshaped(start, depth, width, readers)
        batches = text.batches(config["training"]["batcher"]["size"], lambda _: 0.0, seed=0)
        plan = replace(Plan.from_config(nlp), batches=batches, before_to_disk=None)
        plan.evaluate = lambda: (0.0, {})
        train(nlp, plan)
        scores = nlp.evaluate(gold)
        figures = (f"{100 * scores[name]:.2f}" for name in ("dep_uas", "dep_las"))
        rows.append([f"{depth} × {width}", str(readers), *figures])
        print(*rows[-1], file=sys.stderr)
    title = f"{plan.max_steps} steps over {len(text.words):,} labelled words"
    table(title, ["BiLSTM", "Scorer and labeller", "UAS", "LAS"], rows)
