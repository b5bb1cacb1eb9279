"""Contractions that stay one token, and noun chunks beside those that do not."""

import pytest
import spacy
from spacy.tokens import Doc

import spacy_distparse
from spacy_distparse.pipeline.doc_io.extensions.noun_chunks import follow_label_scheme
from spacy_distparse.pipeline.doc_io.multiwords import mark_multiwords
from spacy_distparse.pipeline.training.whole_tokens import (
    is_left_whole,
    with_whole_tokens,
)
from spacy_distparse.treebank.conllu import Multiword

ROWS = """\
1 Vou ir VERB _ _ 0 root _ _
2-3 à _ _ _ _ _ _ _ _
2 a a ADP _ _ 4 case _ _
3 a o DET _ Gender=Fem 4 det _ _
4 praia praia NOUN _ _ 1 obl _ _
5-6 do _ _ _ _ _ _ _ _
5 de de ADP _ _ 7 case _ _
6 o o DET _ _ 7 det _ _
7 sul sul NOUN _ _ 4 nmod _ SpaceAfter=No
8 . . PUNCT _ _ 1 punct _ _

"""


@pytest.fixture
def treebank(tmp_path):
    (path := tmp_path / "pt.conllu").write_text(ROWS.replace(" ", "\t") * 3, "utf-8")
    return path


def test_a_token_too_short_to_cut_is_written_as_its_words(treebank):
    nlp = spacy.blank("pt", config={"nlp.tokenizer.@tokenizers": "distparse.Tokenizer.v1"})
    nlp.tokenizer.initialize(list, nlp=nlp, train=str(treebank))
    doc = nlp("À praia vou")
    for token, head, label in zip(doc, [1, 2, 2], ["case", "obl", "ROOT"], strict=True):
        token.head, token.dep_ = doc[head], label
    (sentence,) = spacy_distparse.doc_to_sentences(doc)
    assert (sentence.text, sentence.forms) == ("À praia vou", ["A", "a", "praia", "vou"])
    assert sentence.multiwords == [Multiword(1, 2, "À", "_")]
    assert (sentence.heads, sentence.deprels) == ([3, 3, 4, 0], ["case", "dep", "obl", "root"])
    assert [row["form"] for row in spacy_distparse.word_rows(doc)] == sentence.forms


def test_training_sees_contractions_as_spacy_leaves_them(treebank):
    sentence = next(spacy_distparse.read_conllu(treebank))
    spacys, _ = with_whole_tokens((sentence, None), is_left_whole("pt"))
    assert spacys.forms == ["Vou", "à", "praia", "do", "sul", "."]
    assert spacys.heads == [0, 3, 1, 5, 3, 1]
    assert spacys.deprels == ["root", "case", "obl", "case", "nmod", "punct"]


def parsed(lang, words, heads, deps, pos, **columns):
    vocab = spacy.blank(lang).vocab
    follow_label_scheme(vocab)
    return Doc(vocab, words.split(), heads=heads, deps=deps.split(), pos=pos.split(), **columns)


def test_no_noun_chunk_begins_inside_a_written_word():
    columns = [3] * 4, "case det amod ROOT", "ADP DET ADJ NOUN"
    doc = parsed("de", "zu r neuen Schule", *columns, spaces=[False, True, True, False])
    mark_multiwords(doc, [(0, 2, ["zu", "der"])])
    assert [chunk.text for chunk in doc.noun_chunks] == ["neuen Schule"]


def test_a_noun_chunk_has_its_later_adjectives_and_no_reflexive():
    deps, pos = "det nsubj amod cc conj expl:pv ROOT", "DET NOUN ADJ CCONJ ADJ PRON VERB"
    doc = parsed("fr", "Une vie simple et douce se termine", [1, 6, 1, 4, 2, 6, 6], deps, pos)
    assert [chunk.text for chunk in doc.noun_chunks] == ["Une vie simple et douce"]
