"""`distparse finetune`."""

import re
from collections import Counter
from dataclasses import replace

import pytest
import spacy

import spacy_distparse
from spacy_distparse.cli.main import run
from spacy_distparse.treebank.conllu import Sentence, parse_conllu, read_conllu, write_conllu
from spacy_distparse.workflows.train import replay
from spacy_distparse.workflows.train.adapt import Tuner
from spacy_distparse.workflows.train.annotation import entity_spans, predict
from spacy_distparse.workflows.train.replay import replay_of, shipped_text
from spacy_distparse.workflows.train.scores import score
from spacy_distparse.workflows.train.words import teach_tokenizer

TEXT = "The children didn't eat. Mice ran across the floor."


@pytest.fixture(autouse=True)
def little_replay(monkeypatch):
    monkeypatch.setattr(replay, "_ENOUGH_WORDS", 2000)
    monkeypatch.setattr(replay, "_DRAWN_WORDS", 1000)


@pytest.fixture
def corrected(sample, tmp_path, monkeypatch):
    """Only the arcs of determiners are given, with a label that no model has."""
    monkeypatch.chdir(tmp_path)
    sentences = []
    for sentence in list(read_conllu(sample / "train.conllu"))[:30]:
        given = [label == "det" for label in sentence.deprels]
        blanks = {name: [] for name in ("lemmas", "upos", "xpos", "feats")}
        heads = [head if known else -1 for head, known in zip(sentence.heads, given, strict=True)]
        labels = ["det:own" if known else "_" for known in given]
        sentences.append(replace(sentence, heads=heads, deprels=labels, **blanks))
    write_conllu("corrected.conllu", sentences)
    return "corrected.conllu"


def columns(nlp):
    return [(t.text, t.lemma_, t.tag_, str(t.morph), t.head.i, t.is_sent_start) for t in nlp(TEXT)]


def test_partial_corrections_are_learned_and_the_rest_is_kept(corrected, sample, capsys):
    dev = sample / "dev.conllu"
    assert run(["finetune", corrected, "--output", "mine", "--dev", str(dev)]) == 0
    printed = capsys.readouterr()
    assert "New labels: det:own" in printed.err
    assert "Before   After" in printed.out and "general text" in printed.out
    start, mine = spacy_distparse.load(), spacy.load("mine")
    assert "det:own" in mine.get_pipe("fog_parser").labels
    assert columns(mine) == columns(start)
    parsers = [nlp.get_pipe("fog_parser") for nlp in (start, mine)]
    assert parsers[0].description.calibration == parsers[1].description.calibration
    assert parsers[1].engine.name.startswith("int8")
    gold = list(read_conllu(dev))
    before, after = (score(gold, predict(nlp, gold))["LAS"] for nlp in (start, mine))
    assert after > before - 2


def test_without_dev_and_with_the_users_text(corrected, sample, capsys):
    options = ["--replay", str(sample / "text.txt"), "--steps", "4", "--model", "en_core"]
    assert run(["finetune", corrected, "--output", "mine", *options]) == 0
    assert "held out of a trial run" in capsys.readouterr().out
    mine = spacy.load("mine")
    assert mine.pipe_names == spacy_distparse.load("en_core").pipe_names
    assert [entity.label_ for entity in mine("Anna Smith flew to Paris.").ents] == ["PERSON", "GPE"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "holds no sentences"), ("1\tHi\t_\t_\t_\t_\t_\t_\t_\t_\n\n", "has a head")],
)
def test_nothing_to_learn_leaves_nothing_behind(tmp_path, capsys, text, message):
    (tmp_path / "empty.conllu").write_text(text)
    assert run(["finetune", str(tmp_path / "empty.conllu"), "-o", str(tmp_path / "mine")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "mine").exists()


def test_the_starting_model_is_never_replaced(corrected, capsys):
    assert run(["finetune", corrected, "--output", str(spacy_distparse.path())]) == 1
    assert "is the model to start from" in capsys.readouterr().err


def conllu(text):
    lines = text.strip("\n").split("\n")
    rows = (line if line[:1] == "#" else line.replace(" ", "\t") for line in lines)
    return "\n".join(rows) + "\n\n"


# As the page saves it. No model would give these words, boundaries, arcs or tags by itself.
EVERYTHING = conllu("""
# newpar
# text = A hearing is set on the issue today. [R7]
1 A a DET DT Definite=Ind|PronType=Art 2 det _ _
2 hearing hear NOUN VBG Number=Sing 4 nsubj:pass _ _
3 is be AUX VBZ Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin 4 aux:pass _ _
4 set set VERB VBN Tense=Past|VerbForm=Part|Voice=Pass 0 root _ _
5 on on ADP IN _ 7 case _ _
6 the the DET DT Definite=Def|PronType=Art 7 det _ _
7 issue issue NOUN NN Number=Sing 2 nmod _ _
8 today today ADV RB _ 4 advmod _ SpaceAfter=No
9 . . PUNCT . _ 4 punct _ _
10 [R7] [R7] X ADD _ 4 dep _ _

# newpar
# text = Patient took 5mg of Zorvex
# followed_by = no side effects were seen.
1 Patient patient NOUN NN Number=Sing 2 nsubj _ NE=O
2 took take VERB VBD Mood=Ind|Tense=Past|VerbForm=Fin 0 root _ NE=O
3 5mg 5mg NOUN NN Abbr=Yes 2 obj _ NE=B-DOSE
4 of of ADP IN _ 5 case _ NE=O
5 Zorvex Zorvex PROPN NNP Number=Sing 3 nmod _ NE=B-DRUG

# newpar
# text = Tell Lee howzit going with followups.
1 Tell tell VERB VB Mood=Imp|VerbForm=Fin 0 root _ _
2 Lee Lee PROPN NNP Number=Sing 1 iobj _ _
3-5 howzit _ _ _ _ _ _ _ _
3 how how ADV WRB PronType=Int 6 advmod _ _
4 is be AUX VBZ Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin 6 aux _ _
5 it it PRON PRP Number=Sing 6 nsubj _ _
6 going go VERB VBG Tense=Pres|VerbForm=Part 1 ccomp _ _
7 with with ADP IN _ 9 case _ _
8 follow follow NOUN NN Number=Sing 9 compound _ SpaceAfter=No
9 ups up NOUN NNS Number=Plur 6 obl _ SpaceAfter=No
10 . . PUNCT . _ 1 punct _ _
""")


def test_everything_that_the_page_can_correct_comes_back_from_raw_text(tmp_path, capsys):
    (tmp_path / "corrected.conllu").write_text(EVERYTHING)
    assert run(["finetune", str(tmp_path / "corrected.conllu"), "-o", str(tmp_path / "mine")]) == 0
    assert re.search(r"(\d+) of \1 corrected arcs", capsys.readouterr().err)
    start, mine = spacy_distparse.load(), spacy.load(tmp_path / "mine")
    for wanted in parse_conllu(EVERYTHING):
        text = f"{wanted.text} {wanted.metadata('followed_by') or ''}".strip()
        found, before = (spacy_distparse.doc_to_sentences(nlp(text))[0] for nlp in (mine, start))
        assert before.forms != wanted.forms
        for column in "forms", "multiwords", "heads", "deprels", "upos", "xpos", "feats", "lemmas":
            assert getattr(found, column) == getattr(wanted, column)
        assert entity_spans(found) == entity_spans(wanted)
    assert columns(mine) == columns(start) and not mine(TEXT).ents


def test_a_blank_tag_is_filled_with_one_that_fits_the_corrected_label():
    nlp = spacy_distparse.load()
    given = Sentence(["Take", "aspirin"], heads=[0, 1], deprels=["root", "advmod"])
    assert predict(nlp, [given])[0].upos[1] in ("NOUN", "PROPN")
    assert Tuner(nlp)._predict_tags([given])[0].upos[1] in ("ADV", "ADJ")


TWO_OBJECTS = conllu("""
1 She _ _ _ _ 2 nsubj _ _
2 gave _ _ _ _ 0 root _ _
3 him _ _ _ _ 2 OBJECT _ _
4 bread _ _ _ _ 2 OBJECT _ _
""")


@pytest.mark.parametrize(("model", "label"), [("en_core", "dobj"), ("en_ud", "obj")])
def test_a_correction_outweighs_the_rules_unless_they_are_uds(tmp_path, capsys, model, label):
    (file := tmp_path / "corrected.conllu").write_text(TWO_OBJECTS.replace("OBJECT", label))
    options = ["-o", str(tmp_path / "mine"), "-m", model, "--steps", "30"]
    assert run(["finetune", str(file), *options]) == 0
    labels = [token.dep_ for token in spacy.load(tmp_path / "mine")("She gave him bread")]
    assert labels.count(label) == (2 if model == "en_core" else 1)
    assert ("breaks UD's rules" in capsys.readouterr().err) == (model == "en_ud")


@pytest.mark.parametrize("model", ["en_ud", "en_core"])
def test_a_tokenizer_learns_words_and_keeps_its_full_stops(model):
    nlp = spacy_distparse.load(model)

    def sentence(marked):
        chunks = [[word.replace("~", " ") for word in chunk.split("|")] for chunk in marked.split()]
        misc = [mark for words in chunks for mark in ["SpaceAfter=No"] * (len(words) - 1) + ["_"]]
        return Sentence([word for words in chunks for word in words], misc=misc)

    wanted = [*map(sentence, ["Send (|AB-12|) to New~York|.", "Check|box no. 5 is x|+|y|."])]
    general = [*map(sentence, ["I said no|.", "No|, he said no|."])]
    assert set(teach_tokenizer(nlp, wanted, general)) <= {"no."}
    assert [t.text for t in nlp.make_doc(wanted[0].text)] == wanted[0].forms
    found = [token.text for token in nlp.make_doc("AB-12 is a Checkbox. We said no.")]
    assert found == ["AB-12", "is", "a", "Check", "box", ".", "We", "said", "no", "."]


def test_the_accurate_model_labels_the_text_for_the_fast_one(
    corrected, sample, tiny_accurate, monkeypatch, capsys
):
    tuned = []
    tune = Tuner.tune

    def recording(self, sentences, replayed, recipe, labelled=(), watcher=None):
        tuned.append((self.parser.description.architecture["encoder"]["kind"], labelled))
        tune(self, sentences, replayed, replace(recipe, drills=0), labelled, watcher)

    monkeypatch.setattr(Tuner, "tune", recording)
    options = ["--text", str(sample / "test.conllu"), "--accurate-model", tiny_accurate]
    assert run(["finetune", corrected, "--output", "mine", "--steps", "4", *options]) == 0
    assert "Give --dev" in capsys.readouterr().err
    assert [kind for kind, _ in tuned] == ["transformer", "bilstm"]
    labelled = [sentence for passage in tuned[1][1] for sentence, _ in passage]
    given = list(read_conllu(sample / "test.conllu"))
    assert [s.forms for s in labelled] == [s.forms for s in given]
    # The file's own trees are not what is learned: this accurate model is a random one.
    assert score(given, labelled)["LAS"] < 50
    assert spacy.load("mine").get_pipe("fog_parser").engine.name.startswith("int8")


def test_replay_needs_no_text_from_the_user():
    assert all(
        len(" ".join(shipped_text(lang)).split()) > 1000 for lang in ("de", "es", "fr", "pt")
    )
    nlp = spacy_distparse.load()
    vocabulary = nlp.get_pipe("fog_parser").description.vocabulary

    def replayed(paragraphs):
        return [s for passage in replay_of(nlp, vocabulary, paragraphs) for s, _ in passage]

    first, *copies = replayed(["The old man saw a dog in the park."])
    assert first.text == "The old man saw a dog in the park."
    copies = copies[-20:]
    assert sum(s.forms[::6] == ["The", "in"] for s in copies) >= 18
    assert len({form for sentence in copies for form in sentence.forms}) > 30
    drawn = Counter(form for sentence in replayed(shipped_text("xx")) for form in sentence.forms)
    assert drawn.total() > 900 and "the" in dict(drawn.most_common(3))
