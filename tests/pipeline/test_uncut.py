"""Tokens that stand for several words, in Docs that are read from CoNLL-U."""

import pickle
import random
from dataclasses import replace

import networkx
import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_distparse import doc_to_sentences, read_conllu, sentences_to_doc, word_rows
from spacy_distparse.pipeline.doc_io.conllu.docs import sentences_to_word_doc
from spacy_distparse.pipeline.doc_io.multiwords import word_forms
from spacy_distparse.pipeline.training.attachment_scores import attachment_scores
from spacy_distparse.pipeline.training.corpus import dev_corpus
from spacy_distparse.pipeline.training.targets import Annotated
from spacy_distparse.treebank.conllu import Multiword, Sentence, format_sentence, parse_conllu

(SENTENCE,) = parse_conllu(
    """\
1 Vou ir VERB _ Person=1 0 root _ _
2-3 à _ _ _ _ _ _ _ _
2 a a ADP _ _ 4 case _ _
3 a o DET _ Gender=Fem 4 det _ _
4 casa casa NOUN _ _ 1 obl _ _
5-6 dela _ _ _ _ _ _ _ _
5 de de ADP _ _ 6 case _ _
6 ela ela PRON _ Person=3 4 nmod _ _
7 a a ADP _ _ 11 case _ _
8 partir partir VERB _ _ 7 fixed _ _
9-10 do _ _ _ _ _ _ _ _
9 de de ADP _ _ 7 fixed _ _
10 o o DET _ Gender=Masc 11 det _ _
11 sul sul NOUN _ _ 1 obl _ _

""".replace(" ", "\t")
)


@pytest.fixture
def doc():
    return sentences_to_doc(Vocab(), [SENTENCE])


def exported(doc):
    return [replace(sentence, comments=[]) for sentence in doc_to_sentences(doc)]


def test_a_token_shows_its_main_word(doc):
    assert doc.text == "Vou à casa dela a partir do sul "
    assert [(t.text, t.lemma_, t.pos_, str(t.morph), t.dep_, t.head.i) for t in [*doc][1:7:2]] == [
        ("à", "a", "ADP", "Gender=Fem", "case", 2),
        ("dela", "ela", "PRON", "Person=3", "nmod", 2),
        ("partir", "partir", "VERB", "", "fixed", 4),
    ]
    assert (doc[6].pos_, doc[6].dep_, doc[6].head.text) == ("DET", "det", "sul")
    assert exported(doc) == [SENTENCE]
    places = [(row["form"], row["start"], row["end"]) for row in word_rows(doc)[4:6]]
    assert places == [("de", 11, 15), ("ela", 11, 15)]


def test_the_words_survive_storing_and_joining(doc):
    (stored,) = (
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(Vocab())
    )
    read = Doc(Vocab()).from_bytes(doc.to_bytes())
    for copy in stored, read, pickle.loads(pickle.dumps(doc)), doc.copy():
        assert exported(copy) == [SENTENCE]
    joined = Doc.from_docs([doc, doc, doc])
    assert exported(joined) == [SENTENCE] * 3
    assert exported(list(joined.sents)[1].as_doc(copy_user_data=True)) == [SENTENCE]


def test_a_slice_keeps_the_words_whose_heads_it_loses(doc):
    (sentence,) = exported(doc[6:].as_doc(copy_user_data=True))
    assert (sentence.forms, sentence.heads) == (["de", "o", "sul"], [3, 3, 0])


def test_export_follows_a_change_to_the_token(doc):
    doc[1].head, doc[1].dep_, doc[1].lemma_ = doc[0], "mark", "até"
    doc[3].head, doc[3].pos_ = doc[0], "NOUN"
    doc[1].set_morph("AdpType=Prep|Gender=Fem")
    (sentence,) = exported(doc)
    assert sentence.heads[1:6] == [1, 1, 1, 6, 1]
    assert sentence.deprels[1:3] == ["mark", "det"]
    assert (sentence.lemmas[1:3], sentence.upos[4:6]) == (["até", "o"], ["ADP", "NOUN"])
    assert sentence.feats[1:3] == ["AdpType=Prep", "Gender=Fem"]


def test_merging_leaves_the_other_tokens_their_words(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
        retokenizer.merge(doc[4:6])
    (sentence,) = exported(doc)
    assert sentence.forms == ["Vou", "à casa", "de", "ela", "a partir", "de", "o", "sul"]
    assert sentence.heads == [0, 1, 4, 2, 8, 5, 8, 1]


def random_heads(size, rng):
    order = rng.sample(range(1, size + 1), size)
    return [rng.choice(order[: order.index(word)] or [0]) for word in range(1, size + 1)]


def is_tree(heads):
    arcs = [(head, word) for word, head in enumerate(heads, 1)]
    return heads.count(0) == 1 and networkx.is_arborescence(networkx.DiGraph(arcs))


def test_any_tree_of_words_gives_a_tree_of_tokens_and_the_other_way_round():
    rng, vocab = random.Random(0), Vocab()
    multiwords = [Multiword(1, 2, "xx"), Multiword(4, 6, "y"), Multiword(7, 8, "zz")]
    for _ in range(300):
        heads = random_heads(9, rng)
        labels = [f"l{word}" if head else "root" for word, head in enumerate(heads)]
        sentence = Sentence(list("abcdefghi"), heads=heads, deprels=labels, multiwords=multiwords)
        doc = sentences_to_doc(vocab, [sentence])
        assert is_tree([0 if t.head == t else t.head.i + 1 for t in doc])
        assert exported(doc) == [sentence]
        for token, head in zip(doc, random_heads(len(doc), rng), strict=True):
            token.head, token.dep_ = (doc[head - 1], "new") if head else (token, "ROOT")
        assert is_tree(exported(doc)[0].heads)


def test_partial_annotation_stays_partial():
    heads = [-1, -1, 4, -1, 6, -1, -1, -1, -1, -1, -1]
    labels = ["_", "_", "det", "_", "_", "_", "_", "_", "_", "_", "_"]
    sentence = replace(SENTENCE, heads=heads, deprels=labels)
    doc, words = (make(Vocab(), [sentence]) for make in (sentences_to_doc, sentences_to_word_doc))
    assert exported(doc)[0].heads[:4] == heads[:4]
    assert exported(words)[0].heads == heads


def test_entities_cover_whole_tokens():
    tags = ["O", "O", "B-A", "I-A", "I-A", "B-B", "I-B", "O", "O", "B-C", "I-C"]
    doc = sentences_to_doc(Vocab(), [replace(SENTENCE, misc=[f"NE={tag}" for tag in tags])])
    found = [(entity.text, entity.label_) for entity in doc.ents]
    assert found == [("à casa dela", "A"), ("a", "B"), ("do sul", "C")]
    written = [misc[3:] for misc in exported(doc)[0].misc]
    assert written == ["O", "B-A", "I-A", "I-A", "I-A", "I-A", "B-B", "O", "B-C", "I-C", "I-C"]


def bare(doc):
    return sentences_to_doc(doc.vocab, [SENTENCE], annotations=())


def test_an_example_teaches_every_word(doc):
    annotated = Annotated.read([Example(bare(doc), doc)])
    words = annotated.packed.words
    assert [words.strings[key] for key in words.ids.tolist()] == SENTENCE.forms
    assert annotated.heads.tolist() == SENTENCE.heads
    assert attachment_scores([Example(doc, doc)])["dep_las"] == 1


def test_a_reference_of_whole_tokens_teaches_their_main_words_and_entities(doc):
    columns = {
        "heads": [token.head.i for token in doc],
        "deps": [token.dep_ for token in doc],
        "entities": [(6, 15, "X")],
    }
    example = Example.from_dict(bare(doc), columns)
    annotated = Annotated.read([example])
    assert annotated.heads[:6].tolist() == [0, 4, -1, 1, -1, 4]
    assert annotated.reference.columns[spacy.attrs.ENT_IOB][:7].tolist() == [2, 2, 2, 3, 1, 1, 2]
    assert attachment_scores([Example(doc, example.reference)])["dep_las"] == 1


def test_a_reference_in_pieces_is_matched_word_by_word():
    sentence = replace(SENTENCE, multiwords=SENTENCE.multiwords[1:])
    doc, pieces = (make(Vocab(), [sentence]) for make in (sentences_to_doc, sentences_to_word_doc))
    pieces = Doc(doc.vocab).from_bytes(pieces.to_bytes(exclude=["user_data"]))
    assert Annotated.read([Example(doc, pieces)]).heads.tolist() == SENTENCE.heads


def test_stored_docs_are_a_corpus_of_words(doc, tmp_path):
    DocBin(docs=[doc], store_user_data=True).to_disk(path := tmp_path / "dev.spacy")
    (example,) = dev_corpus(str(path), given=["POS"])(spacy.blank("pt"))
    assert exported(example.predicted)[0].upos == SENTENCE.upos
    assert Annotated.read([example]).heads.tolist() == SENTENCE.heads


@pytest.mark.parametrize("version", [1, 2])
def test_stored_docs_export_as_their_release_did(repository, version):
    folder = repository / f"tests/fixtures/multiwords{version}"
    docs = DocBin().from_disk(folder / "docs.spacy").get_docs(Vocab())
    found = [sentence for doc in docs for sentence in doc_to_sentences(doc, confidence=True)]
    assert "".join(map(format_sentence, found)) == (folder / "docs.conllu").read_text("utf-8")


def test_a_stored_tokenizer_finds_the_same_words(repository):
    folder = repository / "tests/fixtures/multiwords1"
    nlp = spacy.blank("pt", config={"nlp.tokenizer.@tokenizers": "distparse.Tokenizer.v1"})
    nlp.tokenizer.from_disk(folder / "tokenizer")
    _, sentence = read_conllu(folder / "docs.conllu")
    doc = nlp(sentence.text)
    assert [token.text for token in doc if token.text != ","][:-2] == (
        ["À", "noite", "o", "cão", "dela", "vai", "à", "praia", "ao", "lado", "do", "rio", "e"]
    )
    assert word_forms(doc) == sentence.forms
