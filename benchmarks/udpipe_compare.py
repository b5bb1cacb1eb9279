"""Score `configs/ud.cfg` and UDPipe 1 from raw text, with the official scorer and validator.

    python benchmarks/udpipe_compare.py MODELS TREEBANK...

A treebank is a folder such as de_small, which starts with its language's code and holds
{train,dev,test}.conllu.gz. UDPipe's models come from `udpipe_train.py`. Ours are trained into
MODELS/<folder name>/ unless they are there. Prints a Markdown table.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import mean

from udtools import udeval
from udtools.validator import Validator
from ufal import udpipe

from spacy_distparse.treebank.conllu import paragraphs, read_conllu, write_conllu
from spacy_distparse.workflows.project.configs import config_path

METRICS = ("Words", "Sentences", "UPOS", "Lemmas", "LAS")


def raw_text(gold: Path) -> str:
    """The paragraphs, with a space between sentences unless the treebank says there is none."""
    return "".join(
        "".join(sentence.text + " " * sentence.spaces[-1] for sentence in group).strip() + "\n\n"
        for group in paragraphs(read_conllu(gold))
    )


def run_ours(treebank: Path, folder: Path, text: Path, output: Path) -> None:
    model = folder / "model"
    if not model.exists():
        training = folder / "training"
        command = [sys.executable, "-m", "spacy", "train", config_path("ud"), "--output", training]
        for split in ("train", "dev"):
            command += [f"--paths.{split}", treebank / f"{split}.conllu.gz"]
        subprocess.run([*command, "--nlp.lang", language(treebank)], check=True, stdout=sys.stderr)
        (training / "model-best").rename(model)
    if not output.exists():
        command = [sys.executable, "-m", "spacy_distparse", "parse", text, "--model", model]
        subprocess.run([*command, "--output", output], check=True)


def run_udpipe(path: Path, text: Path, output: Path) -> None:
    model = udpipe.Model.load(str(path))
    default = udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(model, "tokenize", default, default, "conllu")
    output.write_text(pipeline.process(text.read_text(encoding="utf-8")), encoding="utf-8")


def language(treebank: Path) -> str:
    return treebank.name.split("_")[0]


def score(gold: Path, system: Path) -> list[float]:
    scores = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, system)))
    return [100 * scores[metric].f1 for metric in METRICS]


def is_valid(path: Path, lang: str) -> bool:
    return bool(Validator(lang=lang, level=2).validate_files([str(path)]).passed())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("treebanks", type=Path, nargs="+")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    args = parser.parse_args()
    print("| Treebank | " + " | ".join(METRICS) + " | Valid at level 2 |")
    print("|---" * (len(METRICS) + 2) + "|")
    leads = []
    for treebank in args.treebanks:
        folder = args.models / treebank.name
        gold, text, ours, theirs = (
            folder / f"{args.split}.{ending}"
            for ending in ("gold.conllu", "txt", "distparse.conllu", "udpipe.conllu")
        )
        write_conllu(gold, read_conllu(treebank / f"{args.split}.conllu.gz"))
        text.write_text(raw_text(gold), encoding="utf-8")
        run_ours(treebank, folder, text, ours)
        baseline = args.models / f"{treebank.name}.udpipe"
        if not baseline.exists():
            raise SystemExit(f"{baseline} is missing. Run udpipe_train.py first.")
        if not theirs.exists():
            run_udpipe(baseline, text, theirs)
        pairs = list(zip(score(gold, ours), score(gold, theirs), strict=True))
        cells = " | ".join(f"{mine:.1f} ({other:.1f})" for mine, other in pairs)
        valid = "yes" if is_valid(ours, language(treebank)) else "no"
        print(f"| `{treebank.name}` | {cells} | {valid} |", flush=True)
        leads.append(pairs[-1][0] - pairs[-1][1])
    print(f"\nUDPipe's scores are in brackets. Mean difference in LAS: {mean(leads):+.1f}")


if __name__ == "__main__":
    main()
