"""What a teacher trains on: short passages, transcripts, and boundaries that text gives away."""

import random
from collections import Counter

import numpy as np
import spacy

from spacy_distparse.pipeline.training.free_boundaries import (
    FreeExample,
    boundary_example,
    free_examples,
)
from spacy_distparse.pipeline.training.noise import as_transcript
from spacy_distparse.pipeline.training.passage_corpus import passage_corpus
from spacy_distparse.pipeline.training.targets import Annotated
from spacy_distparse.treebank.conllu import read_conllu
from spacy_distparse.treebank.sentence import Multiword, Sentence
from spacy_distparse.votes.format import SentenceVotes


def test_each_pass_has_every_sentence_once_and_cuts_anew(sample):
    path = sample / "train.conllu"
    read = passage_corpus(str(path), noise=0, transcripts=0)
    expected = Counter(sentence.spelled_text() for sentence in read_conllu(path))
    passes = []
    for _ in range(2):
        docs = [e.reference for e in read(spacy.blank("en")) if e.reference.has_annotation("DEP")]
        assert Counter(sentence.text for doc in docs for sentence in doc.sents) == expected
        assert {1, 2, 3} <= {len(list(doc.sents)) for doc in docs}
        passes.append({doc.text for doc in docs})
    assert passes[0] != passes[1]


def test_labelled_text_is_read_without_the_dev_sentences(sample, tmp_path):
    both = tmp_path / "both.conllu"
    both.write_bytes(b"".join((sample / f"{n}.conllu").read_bytes() for n in ("dev", "test")))
    read = passage_corpus(None, str(both), str(sample / "dev.conllu"), noise=0, transcripts=0)
    docs = [e.reference for e in read(spacy.blank("en")) if e.reference.has_annotation("DEP")]
    found = {sentence.text for doc in docs for sentence in doc.sents}
    assert found >= {s.spelled_text() for s in read_conllu(sample / "test.conllu")}
    assert not found & {s.spelled_text() for s in read_conllu(sample / "dev.conllu") if len(s) > 4}


def test_a_transcript_keeps_the_tree_among_the_words():
    unspaced = "SpaceAfter=No"
    sentence = Sentence(
        ["“", "Well", ",", "I", "ca", "n't", "!", "”"],
        upos=["PUNCT", "INTJ", "PUNCT", "PRON", "AUX", "PART", "PUNCT", "PUNCT"],
        heads=[5, 5, 2, 5, 0, 5, 5, 5],
        misc=[unspaced, f"NE=O|{unspaced}", "_", "_", "_", "_", unspaced, "_"],
        multiwords=[Multiword(5, 6, "can't", unspaced)],
    )
    heads = np.array(sentence.heads)[:, None]
    votes = SentenceVotes.from_dense(heads, 0 * heads, np.ones((8, 1), np.float32), ["_"])
    marks = Sentence(["***"], upos=["PUNCT"], heads=[0])
    ((found, votes),) = as_transcript([(sentence, votes), (marks, None)], random.Random(1))
    assert found.spelled_text() == "well i can't"
    assert (found.heads, found.misc[0], found.spaces[-1]) == ([3, 3, 0, 3], "NE=O", True)
    assert votes.head_matrix()[1:].argmax(1).tolist() == found.heads


def test_a_free_example_teaches_only_its_junction():
    free = FreeExample("We said “go.”", "Ann went. So", True)
    found = Annotated.read([boundary_example(spacy.blank("en").make_doc, free)])
    assert found.reference.starts.tolist() == [1, 0, 0, 0, -1, -1, 1, 0, 0, 0]
    assert (found.heads < 0).all()


def test_lines_that_a_sentence_splitter_cut_short_teach_no_boundary():
    paragraphs = ["Ann rowed."] * 600 + ["Ann saw M. Roy."] * 40 + ["Ann saw M."] * 8
    paragraphs += ["Ann saw Mrs."] * 20 + ["Ann left Acme Inc."] * 20
    found = {(each.before, each.is_boundary) for each in free_examples(paragraphs, 400)}
    assert found - {("Ann saw M. Roy.", True)} == {
        ("Ann saw M.", False),
        ("Ann left Acme Inc.", True),
    }


def test_free_examples():
    paragraphs = ["Cpl. Lee rowed. Ann sailed.", "Ann rowed."] * 20
    paragraphs += ['"Row on," Ann said.', '"Row on." Ann slept.', 'Ann said, "Row away."']
    paragraphs = [text.replace(" on", " now") for text in paragraphs]
    found = {
        (example.before.replace("!", "?"), example.after[:7], example.is_boundary)
        for example in free_examples(paragraphs, 400)
    }
    (joined,) = (each for each in found if each[0] == 'Ann said, "Row away."')
    assert joined[2]
    assert found - {joined} == {
        ("Cpl.", "Lee row", False),
        ('"Row now?"', "Ann sai", False),
        ('"Row now?"', "Ann sle", True),
    }
