"""A student that learns entities from an IOB file, and the calibration of their confidence."""

import pytest
import spacy
from spacy.util import load_config

import spacy_distparse
from spacy_distparse.errors import DistparseError
from spacy_distparse.pipeline.training.corpus import make_example
from spacy_distparse.pipeline.training.entity_calibration import SpanCalibration
from spacy_distparse.treebank.conllu import write_conllu
from spacy_distparse.treebank.sentence import Multiword, Sentence
from spacy_distparse.workflows.distil.student import train_student
from spacy_distparse.workflows.distil.student_entities import calibrate_entities, read_entities
from spacy_distparse.workflows.project.configs import config_path

IOB = "Anna\tB-PER\nfährt\tO\nzum\tO\nRhein\tB-LOC\n.\tO\n"


@pytest.fixture
def shard(tmp_path):
    tags = ["NE=O", "NE=O", "NE=B-LOC"]
    sentence = Sentence(["zu", "dem", "Main"], misc=tags, multiwords=[Multiword(1, 2, "zum")])
    write_conllu(path := tmp_path / "shard.conllu", [sentence] * 2)
    return path


@pytest.mark.parametrize("text", [IOB, "\ufeff" + IOB.replace("\t", " ").replace("\n", " \r\n")])
def test_a_files_sentences_get_the_students_words_and_teach_only_entities(text, shard, tmp_path):
    (path := tmp_path / "a.iob2").write_bytes(text.encode())
    (sentence,) = read_entities(path, [shard])
    assert sentence.forms == ["Anna", "fährt", "zu", "dem", "Rhein", "."]
    doc = make_example(spacy.blank("de").vocab, [(sentence, None)], slice(0, 1), ()).reference
    assert doc.text.strip() == "Anna fährt zum Rhein."
    assert [(span.text, span.label_) for span in doc.ents] == [("Anna", "PER"), ("Rhein", "LOC")]
    assert not any(map(doc.has_annotation, ["MORPH", "POS", "DEP", "LEMMA"]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Anna\tB-PER\nsingt\n", "line 2"),
        ("Anna\tPER\n", "line 1"),
        ("singt\tO\n", "no entities"),
        ("Bonn\tB-GPE\n", "labels GPE, and the labelled text has LOC"),
    ],
)
def test_a_file_that_cannot_teach_is_refused(text, cause, shard, tmp_path):
    (path := tmp_path / "a.iob2").write_text(text, "utf-8")
    with pytest.raises(DistparseError, match=cause):
        read_entities(path, [shard])


def test_a_student_learns_and_calibrates_entities_that_only_a_file_has(sample, tmp_path, capsys):
    frames = ["We met {} today", "{} was late", "They thanked {} for it", "Ask {} again"]
    for name, people in ("train", "Anna Omar Li Sven"), ("dev", "Omar Sven"):
        texts = [frame.format(person) for frame in frames for person in people.split()] * 12
        rows = [[f"{w} {'B-PER' if w in people else 'O'}\n" for w in t.split()] for t in texts]
        (tmp_path / name).write_text("\n".join(map("".join, rows)), "utf-8")
    config = load_config(config_path("student"))
    config["training"]["optimizer"] |= {"warmup_steps": 0, "learn_rate": 0.02}
    config["components"]["fog_parser"]["model"]["embedding"] |= {"width": 32, "buckets": 500}
    config.to_disk(tmp_path / "small.cfg")
    train_student(
        sample / "dev.conllu",
        None,
        tmp_path / "model",
        lang="en",
        entities=tmp_path / "train",
        dev_entities=tmp_path / "dev",
        config=tmp_path / "small.cfg",
        width=16,
        batch_words=150,
        in_memory=True,
    )
    nlp = spacy.load(tmp_path / "model")
    assert [(span.text, span.label_) for span in nlp("We met Li today").ents] == [("Li", "PER")]
    assert list(nlp.get_pipe("fog_ner").calibration.label_offsets) == ["PER"]
    # Its dev data has none to score.
    header, *_, last = (row.split() for row in capsys.readouterr().err.splitlines() if "  " in row)
    assert "ENTS_F" not in header
    assert float(last[-1]) == pytest.approx(nlp.meta["performance"]["dep_las"], abs=0.005)
    assert nlp.config["training"]["score_weights"]["ents_f"] == 0.5


def test_dev_entities_are_refused_where_nothing_teaches_entities(sample, tmp_path):
    (path := tmp_path / "a.iob2").write_text(IOB, "utf-8")
    with pytest.raises(DistparseError, match="Give some with --entities"):
        train_student(sample / "dev.conllu", None, tmp_path / "model", lang="en", dev_entities=path)


def test_without_dev_entities_the_teacher_judges(sample, capsys):
    student, paths = spacy_distparse.load("en_core"), {"dev": sample / "dev.conllu", "train": None}
    recognizer = student.get_pipe("ner")
    del recognizer.description["calibration"]
    calibrate_entities(student, [], None, paths)
    assert recognizer.calibration == SpanCalibration()
    assert "not calibrated" in capsys.readouterr().err
    teacher = spacy.blank("en")
    teacher.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "the"}])
    calibrate_entities(student, [], teacher, paths | {"dev": str(paths["dev"])})
    assert student("Anna Smith flew to Lisbon.").ents[0]._.entity_confidence < 0.8
