"""Train UDPipe 1 on treebanks, as the baseline for `udpipe_compare.py`.

    python benchmarks/udpipe_train.py MODELS TREEBANK...

A treebank is a folder with train.conllu.gz and dev.conllu.gz. Its model is written to
MODELS/<folder name>.udpipe, and is not trained again if that file exists.
"""

import argparse
import gzip
import time
from pathlib import Path

from ufal import udpipe

from spacy_distparse.atomic import atomic_path


def read_sentences(path: Path) -> udpipe.Sentences:
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(gzip.decompress(path.read_bytes()).decode("utf-8"))
    sentences, sentence, error = udpipe.Sentences(), udpipe.Sentence(), udpipe.ProcessingError()
    while reader.nextSentence(sentence, error):
        sentences.push_back(sentence)
        sentence = udpipe.Sentence()
    if error.occurred():
        raise SystemExit(f"{path}: {error.message}")
    return sentences


def train(treebank: Path, tokenizer: str, tagger: str, parser: str) -> bytes:
    """Takes each stage's options. Dev is the held-out data that picks its best epoch."""
    error = udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito",
        read_sentences(treebank / "train.conllu.gz"),
        read_sentences(treebank / "dev.conllu.gz"),
        tokenizer,
        tagger,
        parser,
        error,
    )
    if error.occurred():
        raise SystemExit(f"{treebank}: {error.message}")
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("treebanks", type=Path, nargs="+")
    parser.add_argument("--tokenizer", default=udpipe.Trainer.DEFAULT, help="such as epochs=50")
    for stage in ("--tagger", "--parser"):
        parser.add_argument(stage, default=udpipe.Trainer.DEFAULT, help="such as iterations=5")
    args = parser.parse_args()
    for treebank in args.treebanks:
        target = args.models / f"{treebank.name}.udpipe"
        if not target.exists():
            start = time.process_time()
            model = train(treebank, args.tokenizer, args.tagger, args.parser)
            with atomic_path(target) as partial:
                partial.write_bytes(model)
            print(f"{target}: {time.process_time() - start:.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
