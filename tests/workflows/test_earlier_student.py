"""A student that goes on from an earlier one, with a teacher that differs from that one's."""

from dataclasses import replace
from functools import partial
from itertools import count

import pytest
import spacy
import torch
from spacy.tokens import Doc

import spacy_distparse
from spacy_distparse.cli.main import run
from spacy_distparse.errors import DistparseError
from spacy_distparse.networks.embedding import WordEmbedding
from spacy_distparse.pipeline.training.piece_vectors import predict_rows
from spacy_distparse.treebank.conllu import read_conllu, write_conllu
from spacy_distparse.workflows.distil.earlier_student import keep_labels
from spacy_distparse.workflows.distil.student_config import set_learning
from spacy_distparse.workflows.distil.vocabulary import fit_into
from spacy_distparse.workflows.train import loop

WORDS = ["The", "dog", "ate", "it"]


def parse(nlp):
    return nlp(Doc(nlp.vocab, WORDS, sent_starts=[1, -1, -1, -1]))


def student(sample, folder, *options):
    """Of text without XPOS."""
    sentences = [replace(each, xpos=[]) for each in read_conllu(sample / "dev.conllu")]
    write_conllu(folder / "text.conllu", sentences)
    command = ["student", folder / "text.conllu", "--lang", "en", "--passes", 0.01, *options]
    assert run([*map(str, command), "--output", str(folder / "model")]) == 0
    return spacy.load(folder / "model")


def test_xpos_and_the_last_weights_are_kept(sample, tmp_path, monkeypatch):
    falling = ((1 / turn, {"dep_las": 1 / turn}) for turn in count(1))
    monkeypatch.setattr(loop, "create_evaluation_callback", lambda *_: partial(next, falling))
    options = ["--vocabulary", 5000, "--passes", 1, "--batch-words", 60]
    nlp = student(sample, tmp_path, "--start-from", "en_ud", *options)
    assert [token.tag_ for token in parse(nlp)] == ["DT", "NN", "VBD", "PRP"]
    assert nlp.config["training"]["optimizer"]["learn_rate"] == 0.003
    assert nlp.meta["performance"]["dep_las"] < 1
    counts = nlp.get_pipe("fog_parser").description.vocabulary.word_counts()
    assert counts["government"] > 100  # So little text does not replace what was counted.


def test_a_student_without_any_xpos_has_no_tagger(sample, tmp_path):
    assert "fog_tagger" not in student(sample, tmp_path, "--width", 16).pipe_names


def test_a_student_fits_its_limit_and_keeps_the_commonest_words(tmp_path):
    nlp = spacy_distparse.load("en_ud")
    with pytest.raises(DistparseError, match="Even without words"):
        fit_into(nlp, 1)
    fit_into(nlp, 10)
    nlp.to_disk(tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert 9.8e6 < sum(path.stat().st_size for path in files) <= 10e6
    assert [token.dep_ for token in parse(spacy.load(tmp_path))] == ["det", "nsubj", "ROOT", "obj"]


def test_dropping_a_relation_leaves_the_others_as_they_were():
    nlp = spacy_distparse.load("en_ud")
    parser = nlp.get_pipe("fog_parser")
    keep_labels(parser, set(parser.labels) - {"acl", "goeswith", "ROOT"})
    assert "goeswith" not in parser.labels
    assert [token.dep_ for token in parse(nlp)] == ["det", "nsubj", "ROOT", "obj"]


def test_a_new_word_starts_where_the_known_words_put_its_vector():
    torch.manual_seed(0)
    embedding = WordEmbedding({f"w{n}": 1 for n in range(2000)}, width=4, buckets=3)
    vectors = torch.nn.functional.normalize(torch.randn(2000, 8))
    wanted, is_new = vectors @ torch.randn(8, 4) + 1, torch.arange(2000) % 100 == 0
    embedding.table.data[4:][~is_new] = wanted[~is_new]
    predict_rows(embedding, vectors, is_new)
    assert torch.allclose(embedding.table.data[4:], wanted, atol=0.15)


def test_a_config_may_have_a_schedule_and_no_gold_share():
    schedule = {"@schedules": "constant.v1", "rate": 0.01}
    settings = {"training": {"optimizer": {"learn_rate": schedule}}, "corpora": {"train": {}}}
    set_learning(settings, 0, None, goes_on=True)
    assert settings["training"]["optimizer"]["learn_rate"] == schedule
    with pytest.raises(DistparseError, match="final_gold_share"):
        set_learning(settings, 0, 0.1, goes_on=False)
