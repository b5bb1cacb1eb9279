"""The accurate models beside en_core_web_trf: start-up, memory, speed, and where the time goes.

    python benchmarks/accurate.py --text paragraphs.txt [--model en_ud_trf] [--gold dev.conllu]
    python benchmarks/accurate.py --text paragraphs.txt --only --data DATA [--languages de fi ja]

The text has a paragraph a line. Speeds are CPU times on one thread, with every component on, and
the pipelines take turns on the same paragraphs. `--gold` adds the LAS that 8 bits cost. Run
`distparse download` first. `--data` is the recipes' folder, and adds the speed of several other
languages on their test text, and their memory when all are loaded at once. Each command
takes about two minutes on a quiet machine with Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

# This process imports spaCy only after it has measured others, which inherit its peak memory.

BASELINE = "en_core_web_trf"
SECTIONS = ["start", "speed", "breakdown"]
ROUNDS = 4
Blocks = list[list[str]]  # of paragraphs
_NEW_PROCESS = """
import sys
from spacy_distparse.catalogue.pipelines import load_pipeline
nlp = load_pipeline(sys.argv[1])
nlp("John saw the woman with a telescope.")
print(flush=True)
for doc in nlp.pipe(sys.stdin):
    pass
"""
_SEVERAL = """
import json, resource, sys
from spacy_distparse.catalogue.pipelines import load_pipeline
pipelines = []
for model, texts in json.load(sys.stdin).items():
    pipelines.append(load_pipeline(model))
    words = sum(map(len, pipelines[-1].pipe(texts)))
    print(model, words, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
_TEXTS = """
import json, sys
from pathlib import Path
from spacy_distparse.workflows.multilingual.sources import read_languages
data, split, *langs = sys.argv[1:]
languages, texts = read_languages(Path(data)), {}
for language in map(languages.get, langs):
    found = [sentence for each in language.treebanks for sentence in each.sentences(split)]
    texts[language.model_name] = [(sentence.text, len(sentence)) for sentence in found]
json.dump(texts, sys.stdout)
"""
_BYTES = 1 if sys.platform == "darwin" else 1024  # in a unit of ru_maxrss
_SENTENCES_A_PARAGRAPH = 3


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def blocks(path: Path, words: int) -> Iterator[list[str]]:
    """The paragraphs, in blocks of about so many words."""
    block: list[str] = []
    with path.open(encoding="utf-8") as lines:
        for line in filter(None, map(str.strip, lines)):
            block.append(line)
            if sum(len(each.split()) for each in block) >= words:
                yield block
                block = []
    sys.exit(f"{path} is too short. Give a longer text, or lower --words.")


def new_process(python: str, model: str, texts: list[str]) -> tuple[float, float]:
    """The seconds to its first parse, and its peak megabytes once it has also parsed `texts`."""
    started = time.perf_counter()
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([python, "-c", _NEW_PROCESS, model], encoding="utf-8", **pipes)
    if not process.stdout.readline():
        sys.exit(f"{python} cannot run {model}.")
    seconds = time.perf_counter() - started
    with process.stdin:
        process.stdin.write("\n".join(texts))
    peak = os.wait4(process.pid, 0)[2].ru_maxrss
    return seconds, peak * _BYTES / 1e6


def start_up(python: str, models: list[str], texts: list[str]) -> None:
    rows = []
    for model in models:
        runs = [new_process(python, model, []) for _ in range(3)]
        seconds, small = map(median, zip(*runs, strict=True))
        large = new_process(python, model, texts)[1]
        rows.append([model, f"{seconds:.1f}", f"{small:.0f}", f"{large:.0f}"])
    words = sum(len(text.split()) for text in texts)
    header = ["Model", "First parse (s)", "Peak memory then (MB)", f"After {words:,} words (MB)"]
    table("A new process", header, rows)


def language_blocks(data: Path, split: str, langs: list[str], words: int) -> dict[str, Blocks]:
    """By model: its language's sentences as paragraphs, in blocks of about so many words."""
    command = [sys.executable, "-c", _TEXTS, data, split, *langs]
    found: dict[str, Blocks] = {}
    for model, sentences in json.loads(subprocess.check_output(command)).items():
        own, count = found.setdefault(model, [[]]), 0
        for first in range(0, len(sentences), _SENTENCES_A_PARAGRAPH):
            texts, sizes = zip(*sentences[first : first + _SENTENCES_A_PARAGRAPH], strict=True)
            if count >= words * len(own):
                own.append([])
            own[-1].append(" ".join(texts))
            count += sum(sizes)
        if len(own) <= ROUNDS + 1:
            sys.exit(f"The {split} text for {model} is too short. Lower --words.")
    return found


def several_at_once(python: str, texts: dict[str, Blocks]) -> None:
    given = {model: [text for block in own[:10] for text in block] for model, own in texts.items()}
    output = subprocess.check_output([python, "-c", _SEVERAL], input=json.dumps(given), text=True)
    rows = [
        [model, f"{int(words):,}", f"{int(peak) * _BYTES / 1e6:.0f}"]
        for model, words, peak in map(str.split, output.splitlines())
    ]
    table("One process, which keeps each model", ["Model", "Words", "Peak memory (MB)"], rows)


def load(model: str, kernels: str) -> Any:
    from speed_worker import use_kernels

    from spacy_distparse.catalogue.pipelines import load_pipeline

    use_kernels(kernels)
    return load_pipeline(model)


def backbone_of(nlp: Any) -> Any:
    return next(each.backbone for _, each in nlp.pipeline if hasattr(each, "backbone"))


def speed(texts: dict[str, Blocks], kernels: list[str], english: Blocks) -> None:
    """Each model reads its own `texts`, and the baseline the `english` ones."""
    import spacy

    pipelines = {BASELINE: (spacy.load(BASELINE), english)}
    pipelines |= {f"{m}, {each}": (load(m, each), texts[m]) for m in texts for each in kernels}
    rates: dict[str, list[float]] = {name: [] for name in pipelines}
    for turn in range(1 + ROUNDS):
        for name, (nlp, own) in pipelines.items():
            block = own[turn] if turn else own[0][:3]  # The first only warms up.
            start = time.process_time()
            words = sum(map(len, nlp.pipe(block)))
            rates[name].append(words / (time.process_time() - start))
    rows = []
    for name, own in rates.items():
        ratios = [ours / theirs for ours, theirs in zip(own, rates[BASELINE], strict=True)][1:]
        spread = f"{median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"
        rows.append([name, f"{median(own[1:]):,.0f}", spread])
    table("One core", ["Pipeline", "Words a second", f"Against {BASELINE}"], rows)


def product_limit(kernels: str) -> float:
    """Multiply-adds a second in the 8-bit product alone, with all its data in the cache."""
    import timeit

    import numpy as np

    from spacy_distparse.runtime.kernels.matrices import QuantisedLayer

    layer = QuantisedLayer(np.ones((64, 512)), np.zeros(64), kernels)
    rows = np.ones((960, 512), dtype=np.uint8)
    seconds = min(timeit.repeat(lambda: layer(rows), timer=time.process_time, number=5, repeat=50))
    return 5 * 64 * rows.size / seconds


def breakdown(model: str, kernels: str, texts: list[str]) -> None:
    nlp = load(model, kernels)
    backbone = backbone_of(nlp)
    encoder = backbone.engine.network.encoder
    spent: Counter[str] = Counter()
    pieces = 0

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            start = time.process_time()
            result = function(*arguments, **options)
            spent[name] += time.process_time() - start
            return result

        return call

    def split(words: Any, plain: Any = encoder.splitter.passage_windows) -> Any:
        nonlocal pieces
        windows = plain(words)
        pieces += len(windows.ids)
        return windows

    list(nlp.pipe(texts[:3]))
    products = "Linear layers, with their rounding, adapters and activations"
    encoder.splitter.passage_windows = timed("Words to pieces", split)
    for layer in encoder.bert.layers:
        layer.linear_layers = [timed(products, each) for each in layer.linear_layers]
        layer.attend = timed("Attention", layer.attend)
        layer.norms = [timed("Layer norms", each) for each in layer.norms]
    start = time.process_time()
    words = sum(map(len, nlp.pipe(texts)))
    total = time.process_time() - start
    spent["The rest: tokenizer, BiLSTM, trees, heads and Docs"] = total - spent.total()
    spent["All"] = total

    config = backbone.description.architecture["encoder"]["config"]
    width, layers = config["hidden_size"], config["num_hidden_layers"]
    work = pieces * layers * width * (4 * width + 2 * config["intermediate_size"])
    rate = product_limit(kernels)
    spent[f"The limit: the fixed products alone, at {rate / 1e9:.0f} billion a second"] = (
        work / rate
    )
    rows = [
        [name, f"{each / words * 1e6:.0f}", f"{each / total:.0%}"] for name, each in spent.items()
    ]
    title = f"{model}, {kernels}: {pieces / words:.2f} pieces a word"
    table(title, ["Step", "Microseconds a word", "Share"], rows)


def rounding_loss(models: list[str], kernels: str, path: Path) -> None:
    from spacy_distparse import doc_to_sentences, evaluate, read_conllu

    gold = list(read_conllu(path))
    texts: list[str] = []
    for sentence in gold:
        if not texts or any(
            line.startswith(("# newpar", "# newdoc")) for line in sentence.comments
        ):
            texts.append(sentence.text)
        else:
            texts[-1] += " " + sentence.text
    rows = []
    for model in models:
        nlp, scores = load(model, kernels), []
        for fast in False, True:
            backbone_of(nlp).options.fast = fast
            found = [sentence for doc in nlp.pipe(texts) for sentence in doc_to_sentences(doc)]
            scores.append(evaluate(gold, found)["LAS"].f1)
        rows.append([model, *(f"{score:.2f}" for score in scores)])
    table(f"LAS from the raw text of {path.name}", ["Model", "float32", "int8"], rows)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("--text", type=Path, required=True)
    options.add_argument("--model", nargs="+", default=["en_ud_trf", "en_core_trf"])
    options.add_argument("--gold", type=Path, help="CoNLL-U, for models with UD's labels.")
    options.add_argument("--only", nargs="*", choices=SECTIONS, default=SECTIONS)
    options.add_argument("--words", type=int, default=1000, help="In each round.")
    options.add_argument("--python", default=sys.executable, help="For the new processes.")
    options.add_argument("--data", type=Path, help="For the other languages' text.")
    options.add_argument("--languages", nargs="+", default=["fr", "fi", "ru", "ja", "zh"])
    options.add_argument("--split", choices=["train", "dev", "test"], default="test")
    given = options.parse_args()

    if given.data:
        others = language_blocks(given.data, given.split, given.languages, given.words)
        several_at_once(given.python, others)
    if "start" in given.only:
        start_up(given.python, given.model, next(blocks(given.text, 20 * given.words)))
    import torch
    from threadpoolctl import threadpool_limits

    from spacy_distparse.runtime.kernels.matrices import supported_instructions

    torch.set_num_threads(1)
    threadpool_limits(1)
    kernels = supported_instructions()[:0:-1] or ["portable"]
    english = list(islice(blocks(given.text, given.words), 1 + ROUNDS))
    if "speed" in given.only:
        speed(dict.fromkeys(given.model, english), kernels, english)
    if given.data:
        speed(others, kernels, english)
    for each in kernels if "breakdown" in given.only else ():
        breakdown(given.model[0], each, next(blocks(given.text, 4 * given.words)))
    if given.gold:
        rounding_loss(given.model, kernels[0], given.gold)


if __name__ == "__main__":
    main()
