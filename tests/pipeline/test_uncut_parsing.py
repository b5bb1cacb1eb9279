"""A pipeline gives the words of an uncut token what it gives them as tokens of their own."""

import pytest
import spacy
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, DocBin

from spacy_distparse import doc_to_sentences, write_conllu
from spacy_distparse.cli.main import run
from spacy_distparse.model.description import Calibration
from spacy_distparse.pipeline.doc_io.conllu.export import Exporter
from spacy_distparse.pipeline.doc_io.multiwords import word_forms
from spacy_distparse.pipeline.doc_io.uncut.word_docs import word_doc
from spacy_distparse.pipeline.training.corpus import sentence_examples
from spacy_distparse.workflows.train.replay import own_parses
from spacy_distparse.workflows.train.words import teach_tokenizer

TEXTS = [
    "Na semana passada, o cão dela foi à praia.\n\nA partir  do meio-dia, ninguém falou disso.",
    "Sem contrações.",
    "",
    "Pelo menos ao fim da tarde, encontrou-se com o dono do barco no cais",
    "Do",
]


@pytest.fixture(scope="module")
def load(repository):
    return lambda: spacy.load(repository / "packages/pt/pt_ud/model")


@pytest.fixture(scope="module")
def nlp(load):
    return load()


def exported(docs):
    return [doc_to_sentences(doc, confidence=True) for doc in docs]


def word_docs(nlp):
    return [word_doc(nlp.make_doc(text)) for text in TEXTS]


def test_patterns_match_and_every_word_has_its_own_columns(nlp):
    docs = list(nlp.pipe(TEXTS))
    matcher = PhraseMatcher(nlp.vocab)
    matcher.add("X", [Doc(nlp.vocab, ["ao", "fim", "da"]), nlp.make_doc("do barco")])
    assert [s.text for s in matcher(docs[3], as_spans=True)] == ["ao fim da", "do barco"]
    assert exported(docs) == exported(nlp.pipe(word_docs(nlp))) == exported(map(nlp, TEXTS))
    first = docs[0][0]
    assert (first.text, first.lemma_, first.pos_, first.dep_) == ("Na", "em", "ADP", "case")
    assert first.morph.get("Gender") == ["Fem"]
    assert [(t.pos_, t.dep_) for t in docs[0] if t.text == "dela"] == [("PRON", "nmod")]


def test_a_token_has_its_main_words_confidence(nlp):
    doc = nlp(TEXTS[3])
    ((sentence, tokens),) = Exporter(nlp.vocab)(doc, confidence=True)
    for token in doc:
        own = [misc for misc, index in zip(sentence.misc, tokens, strict=True) if index == token.i]
        assert any(f"ArcConf={token._.arc_confidence:.4f}" in misc for misc in own)
        heads = [head.i for head, _ in token._.head_candidates]
        assert token.head.i in heads
        assert len(set(heads)) == len(heads)
    doc[2].head = doc[0]
    changed = doc_to_sentences(doc, confidence=True)[0].misc
    assert ["Conf" in misc for misc in changed] == [index != 2 for index in tokens]


def test_docs_come_back_whole_from_other_processes(nlp):
    docs = [Doc(nlp.vocab).from_bytes(doc.to_bytes()) for doc in nlp.pipe(TEXTS)]
    wanted = exported(nlp.pipe(TEXTS))
    assert exported(docs) == exported(nlp.pipe(TEXTS, n_process=2)) == wanted
    # Boundaries that a Doc already has cast no doubt, so only the confidence may differ.
    assert [*map(doc_to_sentences, nlp.pipe(docs))] == [*map(doc_to_sentences, nlp.pipe(TEXTS))]


def test_heads_may_run_before_the_parser(nlp):
    doc, wanted = nlp.make_doc(TEXTS[0]), nlp(TEXTS[0])
    parser, *heads = (component for _, component in nlp.pipeline)
    for component in *heads, parser:
        doc = component(doc)
    for token, other in zip(doc, wanted, strict=True):
        assert token.is_space or (token.lemma, token.morph) == (other.lemma, other.morph)


def test_a_given_tag_stays_on_its_token(nlp):
    doc = nlp.make_doc("O cão dela morreu.")
    doc[2].pos_, doc[2].lemma_ = "PROPN", "Dela"
    assert (nlp(doc)[2].pos_, doc[2].lemma_) == ("PROPN", "Dela")


def test_a_component_may_drop_the_marks(nlp):
    doc = nlp.get_pipe("fog_parser")(nlp.make_doc(TEXTS[3]))
    doc.user_data = {}
    assert all(token.lemma_ for token in nlp.get_pipe("fog_lemmatizer")(doc))


def test_kbest_lists_words(nlp):
    doc = nlp(TEXTS[3])
    best = nlp.get_pipe("fog_parser").kbest(doc, 2)[0]
    assert best.heads == doc_to_sentences(doc)[0].heads


@pytest.mark.parametrize(("head", "label"), [(1, "case"), (6, "obl"), (None, "amod"), (0, "")])
def test_a_given_arc_stays_on_its_token(nlp, monkeypatch, head, label):
    monkeypatch.setattr(nlp.get_pipe("fog_parser"), "overwrite", False)
    doc = nlp.make_doc("O cão dela saiu do quintal ontem")
    for token in doc[2], doc[4]:
        token.head, token.dep_ = token if head is None else doc[head], label
    doc[5].head, doc[5].dep_ = doc[4], "flat"
    nlp(doc)
    for token in doc[2], doc[4]:
        assert head in (None, token.head.i)
        assert label in ("", token.dep_)
    assert doc[5].head == doc[4]
    assert min(doc_to_sentences(doc)[0].heads) == 0


def test_an_ensemble_votes_on_words(nlp):
    ensemble = spacy.blank("pt", vocab=nlp.vocab)
    ensemble.tokenizer = nlp.tokenizer
    ensemble.add_pipe("mbr_ensemble").add_member(nlp)
    assert exported(ensemble.pipe(TEXTS)) == exported(ensemble.pipe(word_docs(nlp)))


def test_a_second_opinion_redoes_every_word(load, repository):
    nlp = load()
    model = str(repository / "packages/pt/pt_ud/model")
    nlp.add_pipe("second_opinion", config={"model": model, "threshold": 0.0})
    other = nlp.get_pipe("second_opinion").accurate.get_pipe("fog_parser")
    other.description.calibration = Calibration([3.0, 3.0])  # So the two models differ.
    found = exported(nlp.pipe(TEXTS))
    assert found == exported(nlp.pipe(word_docs(nlp)))
    assert found != exported(nlp.pipe(TEXTS, disable=["second_opinion"]))


def test_a_filter_reads_words(nlp):
    sentences = [(s, None) for doc in nlp.pipe(TEXTS) for s in doc_to_sentences(doc)]
    settings = {"stages": ["rules"], "tag_attrs": ["POS"]}
    arc_filter = nlp.create_pipe("arc_filter", config=settings)
    arc_filter.initialize(lambda: sentence_examples(nlp.vocab, sentences * 20), folds=0)
    found = [
        exported(nlp.pipe(map(arc_filter, nlp.pipe(docs)))) for docs in (TEXTS, word_docs(nlp))
    ]
    assert found[0] == found[1]


def test_labelled_text_has_votes_for_every_word(nlp):
    ((sentence, votes),) = next(own_parses(nlp, TEXTS[3:4]))
    matrix = votes.head_matrix()[1:]
    assert matrix[range(len(sentence)), sentence.heads].all()
    # The best heads need not form a tree.
    assert (matrix.argmax(axis=1) != sentence.heads).sum() <= 2


def test_a_user_can_make_a_contraction_one_word(load):
    nlp = load()
    nlp.tokenizer.add_special_case("na", [{"ORTH": "na"}])
    assert word_forms(nlp.make_doc("na casa do rio")) == ["na", "casa", "de", "o", "rio"]
    (sentence,) = doc_to_sentences(nlp("Leu Ensaio da Vinci"))
    assert "de" in sentence.forms
    (corrected,) = doc_to_sentences(Doc(nlp.vocab, ["Leu", "Ensaio", "da", "Vinci"]))
    assert teach_tokenizer(nlp, [corrected], []) == []
    assert word_forms(nlp.make_doc(corrected.text)) == corrected.forms


def test_a_joint_tagger_and_a_tensor_follow_the_words(load):
    nlp = load()
    sentences = [(s, None) for doc in nlp.pipe(TEXTS) for s in doc_to_sentences(doc)]
    for sentence, _ in sentences:
        sentence.xpos = sentence.upos
    examples = sentence_examples(nlp.vocab, sentences)
    tagger = nlp.add_pipe("fog_tagger", "joint", config={"joint": True}, first=True)
    tagger.initialize(lambda: examples)
    nlp.add_pipe("fog_tok2vec")
    docs, cut = list(nlp.pipe(TEXTS)), list(nlp.pipe(word_docs(nlp)))
    assert exported(docs) == exported(cut)
    assert "_" not in doc_to_sentences(docs[0])[0].xpos
    assert (docs[0][0].vector == cut[0][0].vector).all()
    assert (docs[0][1].vector == cut[0][2].vector).all()


def test_given_words_are_written_as_docs_of_whole_tokens(nlp, repository, tmp_path):
    write_conllu(given := tmp_path / "given.conllu", doc_to_sentences(nlp(TEXTS[3])))
    model, output = repository / "packages/pt/pt_ud/model", tmp_path / "docs.spacy"
    assert run(["parse", str(given), "--model", str(model), "--output", str(output)]) == 0
    (doc,) = DocBin().from_disk(output).get_docs(nlp.vocab)
    assert [token.text for token in doc] == [token.text for token in nlp.make_doc(TEXTS[3])]
    assert doc_to_sentences(doc) == doc_to_sentences(nlp(TEXTS[3]))
