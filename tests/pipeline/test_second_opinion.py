"""`second_opinion`, with the fast models as each other's stand-ins for an accurate one."""

import pickle

import pytest
import spacy
from spacy.tokens import Doc, Span

import spacy_distparse
from spacy_distparse.cli.main import run
from spacy_distparse.errors import DistparseError
from spacy_distparse.pipeline.components import second_opinion
from spacy_distparse.treebank.conllu import read_conllu

EASY = "The dog ate it."
HARD = "Time flies like Ann Lee can't in Paris saw the old man the boats ."
TEXTS = [f"{EASY} {HARD} {EASY}", "", " \n", f"  {HARD}\n\n{EASY}", EASY]


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """en_core with its heads' classes shifted and its confidence flattened, so that it differs."""
    nlp = spacy_distparse.load("en_core")
    for name in "tagger", "ner":
        nlp.get_pipe(name).network.bias.data[4] += 1000
    parser = nlp.get_pipe("parser")
    parser.description.calibration.temperatures[0] = 50.0
    labels = parser.description.vocabulary.labels
    labels[1:] = labels[:0:-1]
    nlp.to_disk(path := tmp_path_factory.mktemp("other"))
    return str(path)


def asking(other, **options):
    nlp = spacy_distparse.load("en_core", **options)
    nlp.add_pipe("second_opinion", config={"model": other})
    return nlp


@pytest.fixture(scope="module")
def nlp(other):
    return asking(other)


def columns(tokens):
    return [
        (t.head.i - t.i, t.dep_, t.tag_, t.pos_, str(t.morph), t.lemma_, t.ent_iob_, t.ent_type_)
        + (t._.arc_confidence, [(h.i - t.i, p) for h, p in t._.head_candidates or ()])
        for t in tokens
    ]


def test_doubtful_sentences_get_every_column_from_the_other_model(nlp, other):
    with nlp.select_pipes(disable="second_opinion"):
        before = list(nlp(TEXTS[0]).sents)
    after = list(nlp(TEXTS[0]).sents)
    assert [sentence.text for sentence in after] == [EASY, HARD, EASY]
    assert columns([*after[0], *after[2]]) == columns([*before[0], *before[2]])
    accurate = spacy.load(other)
    words, spaces = zip(*((t.text, bool(t.whitespace_)) for t in after[1]), strict=True)
    alone = accurate(Doc(accurate.vocab, words, spaces, sent_starts=[1] + [-1] * (len(words) - 1)))
    assert columns(after[1]) == columns(alone) != columns(before[1])
    assert [t.dep_ for t in after[1].root.children] == [t.dep_ for t in alone[:].root.children]


def test_rewritten_entities_have_the_other_models_confidence(nlp):
    _, sentence, _ = nlp(TEXTS[0]).sents
    assert [span.label_ for span in sentence.ents] == ["CARDINAL"] * len(sentence)
    assert min(span._.entity_confidence for span in sentence.ents) > 0.99


def test_the_threshold_decides(nlp):
    doc = spacy_distparse.load("en_core")(TEXTS[0])
    doubts = [sum(1 - t._.arc_confidence for t in s) / (len(s) + 2) for s in doc.sents]
    for threshold, count in (0, 3), (doubts[1] * 0.99, 1), (doubts[1] * 1.01, 0):
        assert len(second_opinion.doubtful_sentences(doc, threshold)) == count


def test_a_doc_gets_the_same_result_in_any_batch_and_from_any_copy(nlp, tmp_path):
    expected = [columns(nlp(text)) for text in TEXTS]
    assert [columns(doc) for doc in nlp.pipe(TEXTS[::-1])] == expected[::-1]
    assert [columns(doc) for doc in nlp.pipe(TEXTS, n_process=2, batch_size=1)] == expected
    nlp.to_disk(tmp_path)
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        with copy.memory_zone():
            assert [columns(doc) for doc in copy.pipe(TEXTS)] == expected
        assert [columns(doc) for doc in copy.pipe(TEXTS)] == expected


def test_what_is_disabled_stays_unset(other):
    doc = asking(other, disable=["lemmatizer", "ner"])(HARD)
    assert not (doc.has_annotation("LEMMA") or doc.has_annotation("ENT_IOB"))


def test_users_rules_and_labels_are_not_overruled(other):
    nlp = asking(other)
    nlp.get_pipe("ner").add_label("BOAT")
    assert "Paris" in [entity.text for entity in nlp(HARD).ents if entity.label_ == "GPE"]
    nlp = asking(other)
    nlp.add_pipe("entity_ruler", before="ner").add_patterns([{"label": "ORG", "pattern": "man"}])
    nlp.get_pipe("attribute_ruler").add([[{"ORTH": "man"}]], {"TAG": "VBP"})
    (man,) = (token for token in nlp(HARD) if token.text == "man")
    assert (man.ent_type_, man.tag_) == ("ORG", "VBP")


def test_values_that_a_doc_brings_stay(nlp):
    doc = nlp.make_doc(HARD)
    doc[1].lemma_, doc[2].tag_, doc.ents = "mine", "MINE", [Span(doc, 0, 1, "MAGAZINE")]
    with nlp.select_pipes(disable="second_opinion"):
        before = nlp(doc.copy())
    doc = nlp(doc)
    assert (doc[1].lemma_, doc[2].tag_, doc.ents[0].label_) == ("mine", "MINE", "MAGAZINE")
    assert [entity.text for entity in doc.ents] == [entity.text for entity in before.ents]
    assert doc[-2].tag_ == nlp(HARD)[-2].tag_ != before[-2].tag_


def test_a_component_that_one_call_disables_writes_nothing(nlp):
    (doc,) = nlp.pipe([HARD], disable=["tagger", "ner"])
    assert not (doc.has_annotation("TAG") or doc.has_annotation("ENT_IOB"))


def test_what_cannot_work_is_refused(other):
    nlp = asking(other)
    parser = nlp.get_pipe("parser")
    for setting, message in ("overwrite", "set to keep"), ("confidence", "confidence = true"):
        setattr(parser, setting, False)
        with pytest.raises(DistparseError, match=message):
            nlp(HARD)
        setattr(parser, setting, True)
    with pytest.raises(DistparseError, match="kind of labels"):
        asking("en_ud")(HARD)
    with pytest.raises(DistparseError, match="from 0 to 1"):
        nlp.add_pipe("second_opinion", "third", config={"threshold": 10})


def test_the_command_asks_the_sibling(other, monkeypatch, tmp_path, capsys):
    (tmp_path / "in.txt").write_text(TEXTS[0])
    command = ["parse", str(tmp_path / "in.txt"), "--model", "en_core", "--second-opinion"]
    monkeypatch.setattr(second_opinion, "ready_name", lambda *_: None)
    assert run(command) == 1
    assert "distparse teacher" in capsys.readouterr().err
    siblings = {("en", "spacy", "accurate"): other}
    monkeypatch.setattr(second_opinion, "ready_name", lambda *key: siblings[key])
    assert run([*command, "--output", str(tmp_path / "out.conllu")]) == 0
    assert [len(set(s.xpos)) == 1 for s in read_conllu(tmp_path / "out.conllu")] == [0, 1, 0]
