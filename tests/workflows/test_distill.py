"""Teacher, labelled text and student, on the sample treebank and a tiny random transformer."""

import random
import shutil
from itertools import islice

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.util import load_config

from spacy_distparse.cli.main import run
from spacy_distparse.errors import DistparseError
from spacy_distparse.networks.pretrained import fetch_pretrained
from spacy_distparse.pipeline.training.corpus import VOTES, make_example, read_passages
from spacy_distparse.pipeline.training.labelled_text import find_shards, read_pieces, shard_votes
from spacy_distparse.pipeline.training.mixed_corpus import mixed_corpus, whole_corpus
from spacy_distparse.pipeline.training.noise import add_noise
from spacy_distparse.treebank.conllu import raw_paragraphs, read_conllu
from spacy_distparse.workflows.distil import earlier_student
from spacy_distparse.workflows.distil.label_text import label_text
from spacy_distparse.workflows.distil.samples import count_words, write_dev_sample
from spacy_distparse.workflows.project.configs import config_path


@pytest.fixture(scope="module")
def text(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "text.txt"
    path.write_text("\n".join(raw_paragraphs(read_conllu(sample / "train.conllu"))), "utf-8")
    return path


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser")
    nlp.tokenizer.add_special_case("zork", [{"ORTH": "zo"}, {"ORTH": "rk"}])
    nlp.to_disk(path := tmp_path_factory.mktemp("teacher"))
    return str(path)


@pytest.fixture(scope="module")
def labelled(text, teacher, tmp_path_factory):
    list(label_text(text, teacher, path := tmp_path_factory.mktemp("labelled"), shard_words=300))
    return path


def test_shards_hold_the_teachers_trees_and_probabilities(text, teacher, labelled):
    doc = spacy.load(teacher)(text.read_text("utf-8").splitlines()[0])
    shard = find_shards(labelled)[0]
    passage = read_passages(shard, votes=shard_votes(shard))[0]
    for (sentence, votes), sent in zip(passage, doc.sents, strict=True):
        heads = [0 if t.dep_ == "ROOT" else t.head.i - sent.start + 1 for t in sent]
        assert sentence.heads == heads
        shares = votes.head_matrix()[np.arange(1, len(sent) + 1), heads]
        assert shares == pytest.approx([t._.head_confidence for t in sent], abs=0.003)
        assert votes.head_matrix().sum(1)[1:] + votes.leftover == pytest.approx(1, abs=1e-4)


def test_a_rerun_labels_only_the_missing_shard(text, teacher, labelled, tmp_path):
    folder = shutil.copytree(labelled, tmp_path / "copy")
    shards = find_shards(folder)
    times = [shard.stat().st_mtime_ns for shard in shards]
    shard_votes(shards[1]).unlink()
    list(label_text(text, teacher, folder, shard_words=300))
    assert [i for i, shard in enumerate(shards) if shard.stat().st_mtime_ns != times[i]] == [1]
    assert (
        shard_votes(shards[1]).read_bytes() == shard_votes(labelled / shards[1].name).read_bytes()
    )
    with pytest.raises(DistparseError, match="another shard_words"):
        list(label_text(text, teacher, folder, shard_words=100))


def test_a_kept_piece_gives_the_example_that_its_file_does(labelled):
    nlp, shard = spacy.blank("en"), find_shards(labelled)[0]
    pieces = list(read_pieces(nlp, shard))
    assert list(read_pieces(nlp, shard)) == pieces
    assert [s.forms for p in pieces for s, _ in p.passage()] == [
        s.forms for s in read_conllu(shard)
    ]
    for piece in pieces:
        passage = piece.passage()
        expected = make_example(nlp.vocab, passage, slice(0, len(passage)), ())
        found = piece.example(nlp.vocab)
        assert found.reference.to_json() == expected.reference.to_json()
        assert found.predicted.to_json() == expected.predicted.to_json()
        assert found.reference.user_data[VOTES] == expected.reference.user_data[VOTES]


def test_labelled_text_is_found_in_subfolders_and_dev_is_left_out(sample, labelled, tmp_path):
    shards = find_shards(shutil.copytree(labelled, tmp_path / "a" / "b"))
    shard_votes(shards.pop()).unlink()
    plain = shutil.copy(sample / "dev.conllu", tmp_path / "other.conllu")
    assert find_shards(tmp_path) == [*shards, plain]
    examples = whole_corpus(str(tmp_path), None, str(shards[0]))(spacy.blank("en"))
    words = sum(len(s) for path in [*shards[1:], plain] for s in read_conllu(path))
    assert sum(map(len, examples)) == words


def test_dev_data_comes_from_all_shards_and_is_not_trained_on(labelled, tmp_path):
    shards, dev = find_shards(labelled), tmp_path / "dev.conllu"
    words = count_words(shards)
    assert write_dev_sample(shards, words, dev) == pytest.approx(words / 10, abs=40)
    held_out = {" ".join(s.forms) for s in read_conllu(dev) if len(s) >= 5}
    texts = [{" ".join(s.forms) for s in read_conllu(shard)} for shard in shards]
    assert sum(bool(text & held_out) for text in texts) >= len(shards) - 1
    examples = whole_corpus(str(labelled), None, str(dev))(spacy.blank("en"))
    trained = {" ".join(t.text for t in s) for e in examples for s in e.reference.sents}
    assert trained == set().union(*texts) - held_out


@pytest.mark.parametrize("unit", ["sentence", "paragraph"])
def test_the_stream_mixes_in_its_share_of_gold(sample, labelled, unit):
    gold = str(sample / "dev.conllu")
    read = mixed_corpus(str(labelled), gold, "", 10**6, 1, gold_share=0.25, unit=unit)
    examples = list(islice(read(spacy.blank("en")), 400))
    gold = sum(len(example) for example in examples if VOTES not in example.reference.user_data)
    assert gold / sum(map(len, examples)) == pytest.approx(0.25, abs=0.03)


def test_passes_go_on_where_the_last_one_ended(sample, labelled):
    nlp, options = spacy.blank("en"), (str(labelled), str(sample / "dev.conllu"), "", 30, 100)
    read = mixed_corpus(*options, endless=False)
    passes = [example.text for _ in range(3) for example in read(nlp)]
    assert passes == [example.text for example in islice(mixed_corpus(*options)(nlp), len(passes))]


def test_noise_keeps_trees_and_votes_in_step(labelled):
    shard = find_shards(labelled)[0]
    passage = read_passages(shard, votes=shard_votes(shard))[1]
    changes = set()
    for seed in range(40):
        noisy = add_noise(passage, 1.0, random.Random(seed))
        for (old, old_votes), (new, votes) in zip(passage, noisy, strict=True):
            size = len(new)
            assert new.heads == old.heads[:size]
            assert (votes.head_matrix() == old_votes.head_matrix()[: size + 1, : size + 1]).all()
            changes |= {(size < len(old), new.forms[0] != old.forms[0])}
    assert {(True, False), (False, True)} <= changes


@pytest.fixture
def quick(tmp_path):
    quick = {"training.batcher.size": 200, "training.optimizer.warmup_steps": 2}
    quick |= {"training.optimizer.learn_rate": 0.02, "components.fog_parser.model.encoder.depth": 1}
    quick |= {"components.fog_parser.model.encoder.width": 32}
    load_config(config_path("student"), overrides=quick).to_disk(tmp_path / "quick.cfg")
    return tmp_path / "quick.cfg"


def test_a_student_learns_from_another_parsers_file(sample, quick, tmp_path, capsys):
    command = ["student", sample / "train.conllu", "--config", quick, "--output", tmp_path / "m"]
    assert run([*map(str, command)]) != 0
    assert "--lang" in capsys.readouterr().err
    assert run([*map(str, command), "--lang", "en", "--passes", "6"]) == 0
    student = spacy.load(tmp_path / "m")
    assert [token.text for token in student("I don't.")] == ["I", "do", "n't", "."]
    assert student.meta["performance"]["dep_las"] > 0.25


def test_a_student_without_a_treebank_keeps_the_teachers_tokenizer(
    teacher, labelled, quick, tmp_path
):
    options = ["--teacher", teacher, "--config", quick, "--passes", 8]
    assert run([*map(str, ["student", labelled, *options, "--output", tmp_path / "model"])]) == 0
    student = spacy.load(tmp_path / "model")
    assert [token.text for token in student("A zork")] == ["A", "zo", "rk"]
    assert student.meta["performance"]["dep_las"] > 0.25
    assert str(labelled) not in (tmp_path / "model" / "config.cfg").read_text()


def test_transformer_teacher_trains_and_runs_past_its_window(sample, text, tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    files = [sample / "dev.conllu", sample / "test.conllu"]
    options = ["--transformer", encoder, "--epochs", 0.1, "--output", tmp_path / "teacher"]
    options += ["--text", text]
    assert run([*map(str, ["teacher", *files, "--lang", "en", *options, "--layers", 3])]) != 0
    assert run([*map(str, ["teacher", *files, "--lang", "en", *options, "--layers", 1])]) == 0
    shutil.rmtree(encoder)
    nlp = spacy.load(tmp_path / "teacher" / "model-last")
    long = nlp(Doc(nlp.vocab, ["letters"] * 60, sent_starts=[True] + [False] * 59))
    assert [token.dep_ for token in long].count("ROOT") == 1
    assert nlp.get_pipe("fog_parser").network.encoder.boundary is not None
    assert len(nlp.get_pipe("fog_parser").network.encoder.pretrained.encoder.layer) == 1
    teacher = str(tmp_path / "teacher" / "model-last")
    list(label_text(text, teacher, tmp_path / "shards", shard_words=50, max_words=50, int8=True))
    assert len(find_shards(tmp_path / "shards")) == 1


def test_an_accurate_student_starts_from_a_teachers_encoder_and_not_its_labels(
    sample, tiny_encoder, tmp_path
):
    files = [sample / "dev.conllu", sample / "test.conllu"]
    options = ["--transformer", tiny_encoder, "--epochs", 0.1, "--output", tmp_path / "xx"]
    assert run([*map(str, ["joint-teacher", *files, *options])]) == 0
    start = tmp_path / "xx" / "model-last"
    settings = {"paths.transformer": str(tiny_encoder), "paths.encoder_from": str(start)}
    settings |= {"training.optimizer.learn_rate": 0.0, "training.optimizer.pretrained_rate": 0.0}
    text = tmp_path / "text.txt"
    text.write_text("\n".join(raw_paragraphs(read_conllu(files[0]))), "utf-8")
    list(label_text(text, "en_core", tmp_path / "labelled"))
    command = ["student", tmp_path / "labelled", "--teacher", "en_core", "--names", "spacy"]
    command += ["--passes", 0.1, "--config", tmp_path / "my.cfg", "--output", tmp_path / "core"]
    for layers, status in (1, 1), (0, 0):
        settings["components.fog_parser.model.encoder.layers"] = layers
        load_config(config_path("teacher"), overrides=settings).to_disk(tmp_path / "my.cfg")
        assert run([*map(str, command)]) == status
    parser = spacy.load(tmp_path / "core").get_pipe("parser")
    assert "pobj" in parser.labels and "obl" not in parser.labels
    weights = parser.network.encoder.state_dict()
    for name, weight in spacy.load(start).get_pipe("fog_parser").network.encoder.named_parameters():
        assert not weight.requires_grad or torch.allclose(weights[name], weight, atol=0.002)


def test_a_student_goes_on_from_an_earlier_one(sample, labelled, teacher, tmp_path, monkeypatch):
    monkeypatch.setattr(earlier_student, "_WORDS_FOR_COUNTS", 1000)

    def train(start):
        options = ["--teacher", teacher, "--passes", 0.01, "--start-from", start]
        options += ["--vocabulary", 20_000]
        options += ["--train", sample / "train.conllu", "--output", tmp_path / "model"]
        return run([*map(str, ["student", labelled, *options])])

    spacy.blank("en").to_disk(tmp_path / "blank")
    assert train(tmp_path / "blank") != 0
    assert train("en_ud") == 0
    student = spacy.load(tmp_path / "model")
    doc = student(Doc(student.vocab, ["The", "dog", "ate", "it"], sent_starts=[1, -1, -1, -1]))
    assert [f"{t.tag_} {t.dep_}" for t in doc] == ["DT det", "NN nsubj", "VBD ROOT", "PRP obj"]
    parser = student.get_pipe("fog_parser")
    assert parser.description.architecture == parser.model.attrs["architecture"]
    assert parser.description.architecture["segmenter"]["punctuation"]
    counts = parser.description.vocabulary.word_counts()
    assert len(counts) == 20_000
    assert 1 < counts["the"] < 1000
    assert counts["government"] == 1


def test_a_student_leaves_a_folder_in_use_alone(labelled, teacher, tmp_path, capsys):
    (tmp_path / "meta.json").write_text("mine")
    command = ["student", labelled, "--teacher", teacher, "--output", tmp_path, "--overwrite"]
    assert run([*map(str, command)]) == 1
    assert "is not a pipeline" in capsys.readouterr().err
    assert (tmp_path / "meta.json").read_text() == "mine"


def test_a_student_takes_its_size_from_the_options(labelled, teacher, tmp_path, capsys):
    command = ["student", labelled, "--teacher", teacher, "--passes", 0.01, "--output", tmp_path]
    command += ["--width", 32, "--vocabulary", 50]
    assert run([*map(str, [*command, "--start-from", "en_ud"])]) != 0
    assert "brings its own" in capsys.readouterr().err
    assert run([*map(str, command)]) == 0
    description = spacy.load(tmp_path).get_pipe("fog_parser").description
    assert description.architecture["encoder"]["width"] == 32
    assert len(description.vocabulary.words) == 50


@pytest.mark.parametrize("rank", [0, 4])
def test_a_teacher_is_tuned_from_a_joint_one(sample, tiny_encoder, tmp_path, capsys, rank):
    files = [sample / "dev.conllu", sample / "test.conllu"]
    options = ["--transformer", tiny_encoder, "--layers", 1, "--epochs", 0.1, "--rank", rank]
    assert run([*map(str, ["joint-teacher", *files, *options, "--output", tmp_path / "xx"])]) == 0
    joint = spacy.load(tmp_path / "xx" / "model-last").get_pipe("fog_parser")
    assert not [label for label in joint.labels if ":" in label]
    command = [
        "teacher",
        *files,
        "--lang",
        "en",
        "--epochs",
        0.1,
        "--output",
        tmp_path / "en",
        "--start-from",
    ]
    assert run([*map(str, [*command, "en_ud"])]) != 0
    assert "no transformer" in capsys.readouterr().err
    assert run([*map(str, [*command, tmp_path / "xx" / "model-last"])]) == 0
    tuned = spacy.load(tmp_path / "en" / "model-last").get_pipe("fog_parser")
    assert tuned.labels[: len(joint.labels)] == joint.labels
    assert "nmod:poss" in tuned.labels
    (layer,) = tuned.network.encoder.pretrained.encoder.layer
    original = fetch_pretrained(str(tiny_encoder))[1]["encoder.layer.0.output.dense.weight"]
    assert torch.equal(layer.output.dense.weight, original.half().float()) == bool(rank)
    assert not rank or layer.output.dense.up.any()


def test_a_teacher_starts_from_the_general_model_and_says_what_it_starts_from(
    sample, tiny_accurate, tmp_path, monkeypatch, capsys
):
    from spacy_distparse.catalogue import models

    general = shutil.copytree(tiny_accurate, tmp_path / "site/general")
    (general / "__init__.py").touch()
    row = models._index()["en_ud_trf"] | {"lang": "xx", "module": "general"}
    monkeypatch.setitem(models._index(), "xx_ud_trf", row)
    monkeypatch.setattr(models, "_modules", lambda: {"xx_ud_trf": "general"})
    monkeypatch.setattr(models, "_found", {})
    command = ["teacher", sample / "dev.conllu", sample / "test.conllu", "--lang", "sv"]
    command = [*map(str, command), "--epochs", "0.02", "--layers", "", "--output"]

    assert run([*command, str(tmp_path / "bare")]) == 1  # The stand-in for the hub lacks it.
    assert "Starting from the bare encoder" in (said := capsys.readouterr().err)
    assert "pip install ./packages/trf" in said

    monkeypatch.syspath_prepend(general.parent)
    assert run([*command, str(tmp_path / "own")]) == 0
    assert "Starting from xx_ud_trf" in capsys.readouterr().err
    start, own = spacy.load(general), spacy.load(tmp_path / "own/model-last")
    assert own.meta["sources"] == [{"name": "xx_ud_trf"}]
    shapes = (nlp.config.interpolate()["components"]["fog_parser"]["model"] for nlp in (start, own))
    assert next(shapes) == next(shapes)
    words = (nlp.get_pipe("fog_parser").description.vocabulary.words for nlp in (start, own))
    assert set(next(words)) < set(next(words))

    assert run([*command, str(tmp_path / "bare"), "--layers", "8"]) == 1
    assert "xx_ud_trf" not in capsys.readouterr().err


def test_a_feature_starts_with_the_other_languages_weights_for_it(sample):
    from spacy_distparse.pipeline.training.corpus import train_corpus
    from spacy_distparse.workflows.distil.teacher_features import copy_values

    def initialised(name):
        nlp = spacy.blank("xx")
        nlp.add_pipe("fog_parser")
        nlp.add_pipe("fog_morphologizer", config={"by_feature": True})
        examples = list(train_corpus(str(sample / name))(nlp))[:8]
        nlp.initialize(lambda: examples)
        return nlp

    def rows(nlp):
        head = nlp.get_pipe("fog_morphologizer")
        return dict(zip(head.description["values"], head.network.weight.tolist(), strict=True))

    start, own = initialised("train.conllu"), initialised("dev.conllu")
    theirs, before = rows(start), rows(own)
    copy_values(start.get_pipe("fog_morphologizer").network, own.get_pipe("fog_morphologizer"))
    assert before.keys() & theirs.keys() and before.keys() - theirs.keys()
    assert rows(own) == {value: theirs.get(value, row) for value, row in before.items()}
