"""Time the training of adapters on one core: on the 8-bit kernels, and in plain torch.

python benchmarks/speed_training.py TRAIN.conllu [--encoder NAME] [--steps N]
"""

import argparse
import time
import warnings
from itertools import islice

import torch
from spacy.language import Language
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.util import load_config, registry, resolve_dot_names
from thinc.api import Optimizer

from spacy_distparse.workflows.project.configs import config_path

_WARM_UP = 2  # steps, which round the weights and claim memory


def words_a_second(nlp: Language, batches: list[list[Example]], optimizer: Optimizer) -> float:
    seconds = []
    for batch in batches:
        start = time.process_time()
        nlp.update(batch, sgd=optimizer, drop=nlp.config["training"]["dropout"])
        seconds.append(time.process_time() - start)
    return sum(len(each) for batch in batches[_WARM_UP:] for each in batch) / sum(
        seconds[_WARM_UP:]
    )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank", help="in English")
    options.add_argument("--encoder", default="FacebookAI/roberta-base")
    options.add_argument("--steps", type=int, default=10)
    args = options.parse_args()
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", "The optimizer's warm-up")
    settings = {
        "paths.train": args.treebank,
        "paths.transformer": args.encoder,
        "initialize.tokenizer.train": None,
    }
    nlp = init_nlp(load_config(config_path("teacher"), overrides=settings))
    config = nlp.config.interpolate()
    (corpus,) = resolve_dot_names(config, ["corpora.train"])
    parts = registry.resolve({key: config["training"][key] for key in ("batcher", "optimizer")})
    batches = list(islice(parts["batcher"](corpus(nlp)), _WARM_UP + args.steps))
    for name in "On the kernels", "In torch":
        print(f"{name}: {words_a_second(nlp, batches, parts['optimizer']):,.0f} words a second")
        nlp.get_pipe("fog_parser").network.encoder.kernels = None


if __name__ == "__main__":
    main()
