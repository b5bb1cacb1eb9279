"""The sample treebank is valid UD, and is what assets/README.md says it is.

The ready models have not seen it, and are held to a floor on it.
"""

import subprocess
import sys
from itertools import product
from statistics import mean

import conllu
import pytest

import spacy_distparse
from spacy_distparse.treebank.conllu import raw_paragraphs

SPLITS = ("train", "dev", "test")


def read(sample, split):
    return conllu.parse((sample / f"{split}.conllu").read_text("utf-8"))


def has_crossing_arcs(sentence):
    arcs = [sorted((word["id"], word["head"])) for word in sentence if word["head"] is not None]
    return any(a < c < b < d for (a, b), (c, d) in product(arcs, arcs))


def test_passes_the_validator_at_its_highest_level(sample):
    command = [sys.executable, "-m", "udtools.cli", "--lang", "en", "--level", "5"]
    files = [sample / f"{split}.conllu" for split in SPLITS]
    result = subprocess.run([*command, *files], capture_output=True, text=True)
    assert "*** PASSED ***" in result.stderr, result.stderr


@pytest.mark.parametrize("split", SPLITS)
def test_readme_counts(sample, split):
    sentences = read(sample, split)
    multiword = sum(any(isinstance(word["id"], tuple) for word in s) for s in sentences)
    crossing = sum(map(has_crossing_arcs, sentences))
    row = f"| `sample/{split}.conllu` | {len(sentences)} | {multiword} | {crossing} |"
    assert multiword and crossing
    assert row in (sample.parent / "README.md").read_text("utf-8")


def test_no_sentence_repeats(sample):
    texts = [sentence.metadata["text"] for split in SPLITS for sentence in read(sample, split)]
    assert len(set(texts)) == len(texts) >= 200


def ud_scores(sample):
    nlp, gold = spacy_distparse.load(), list(spacy_distparse.read_conllu(sample / "train.conllu"))
    docs = nlp.pipe(raw_paragraphs(gold))
    found = [sentence for doc in docs for sentence in spacy_distparse.doc_to_sentences(doc)]
    return spacy_distparse.evaluate(gold, found)


def test_en_ud_keeps_its_accuracy(sample):
    floors = {"Words": 99, "Sentences": 90, "UPOS": 96, "Lemmas": 97, "LAS": 89}
    scores = ud_scores(sample)
    assert {name: scores[name].f1 for name in floors if scores[name].f1 < floors[name]} == {}


def test_en_core_keeps_its_accuracy(sample):
    """On what its scheme shares with UD: Penn tags, lemmas, and the objects of verbs."""
    nlp, gold = (
        spacy_distparse.load("en_core"),
        spacy_distparse.read_conllu(sample / "train.conllu"),
    )
    tags, lemmas, objects = [], [], []
    for sentence in gold:
        doc = nlp(spacy_distparse.sentences_to_doc(nlp.vocab, [sentence], annotations=[]))
        for i, token in enumerate(doc):
            tags.append(token.tag_ == sentence.xpos[i])
            if sentence.upos[i] in ("NOUN", "VERB"):
                lemmas.append(token.lemma_ == sentence.lemmas[i])
            if sentence.deprels[i] == "obj":
                objects.append((token.dep_, token.head.i + 1) == ("dobj", sentence.heads[i]))
    assert mean(tags) > 0.95 and mean(lemmas) > 0.97 and mean(objects) > 0.85
