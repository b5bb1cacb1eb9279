"""The table of the manual's languages page: scores of the ready models.

    python benchmarks/languages.py de_ud --gold test.conllu [--peer MODEL]... [--udpipe FILE]

Scores are the official scorer's, from raw paragraphs. speed.py times the models.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from calibration import calibration_error
from confidence import outcomes, parse
from speed_rounds import table
from udtools import udeval

from spacy_distparse import Sentence, doc_to_sentences, read_conllu, write_conllu
from spacy_distparse.catalogue.pipelines import load_pipeline
from spacy_distparse.treebank.conllu import parse_conllu, raw_paragraphs

METRICS = ["Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS", "CLAS"]


def scores(gold: list[Sentence], system: list[Sentence]) -> list[str]:
    with TemporaryDirectory() as folder:
        files = [Path(folder, "gold.conllu"), Path(folder, "system.conllu")]
        write_conllu(files[0], gold)
        write_conllu(files[1], system)
        found = udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in files))
    return [f"{100 * found[metric].f1:.1f}" for metric in METRICS]


def udpipe_words(path: Path, texts: list[str]) -> list[Sentence]:
    from ufal import udpipe

    model = udpipe.Model.load(str(path))
    if model is None:
        raise SystemExit(f"{path} is not a UDPipe 1 model.")
    pipeline = udpipe.Pipeline(model, "tokenize", "none", "none", "conllu")
    return list(parse_conllu(pipeline.process("\n\n".join(texts))))


def accuracy(models: list[str], path: Path, udpipe: Path | None) -> None:
    gold = list(read_conllu(path))
    texts = [text for text in raw_paragraphs(gold) if text]
    rows = []
    for model in models:
        docs = load_pipeline(model).pipe(texts)
        rows.append([model, *scores(gold, [s for doc in docs for s in doc_to_sentences(doc)])])
    table(path.name, ["Model", *METRICS], rows)
    found = outcomes(parse(load_pipeline(models[0]), gold), gold)
    errors = " / ".join(f"{calibration_error(*pair):.3f}" for pair in found.values())
    print(f"\nCalibration error on gold words, head / arc: {errors}")
    if udpipe:
        # Its tokenizer is all that is compared, so it may have no parser.
        sentences = udpipe_words(udpipe, texts)
        for sentence in sentences:
            sentence.heads = list(range(len(sentence)))
        print("UDPipe 1, Words / Sentences:", " / ".join(scores(gold, sentences)[:2]))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("--gold", type=Path, required=True, help="CoNLL-U to score on")
    options.add_argument("--peer", action="append", default=[], help="another pipeline to score")
    options.add_argument("--udpipe", type=Path, help="a model from udpipe_train.py")
    arguments = options.parse_args()
    accuracy([arguments.model, *arguments.peer], arguments.gold, arguments.udpipe)


if __name__ == "__main__":
    main()
