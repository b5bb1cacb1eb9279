"""`distparse student --device`."""

from itertools import islice

import numpy as np
import pytest
import spacy
import torch
from spacy.util import load_config

import spacy_distparse
from spacy_distparse.cli.main import run
from spacy_distparse.losses.arcs import soft_cross_entropy
from spacy_distparse.pipeline.backbone.learning import batch_loss, training_batch
from spacy_distparse.pipeline.training.in_memory import InMemoryCorpus
from spacy_distparse.pipeline.training.mixed_corpus import mixed_corpus
from spacy_distparse.treebank.conllu import raw_paragraphs, read_conllu
from spacy_distparse.workflows.distil.label_text import label_text
from spacy_distparse.workflows.project.configs import config_path


@pytest.fixture(scope="module")
def labelled(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("devices")
    paragraphs = raw_paragraphs(read_conllu(sample / "train.conllu"))
    (folder / "text.txt").write_text("\n".join(paragraphs), "utf-8")
    list(label_text(folder / "text.txt", "en_core", folder / "shards", shard_words=300))
    return folder / "shards"


def student(labelled, output, *options, **overrides):
    overrides |= {"training.optimizer.warmup_steps": 2, "training.optimizer.learn_rate": 0.02}
    overrides |= {"components.fog_parser.model.embedding.buckets": 1000}
    load_config(config_path("student"), overrides=overrides).to_disk(output / "own.cfg")
    command = ["student", labelled, "--teacher", "en_core", "--config", output / "own.cfg"]
    return run([*map(str, [*command, "--width", 32, "--output", output / "model", *options])])


@pytest.mark.parametrize("unit", ["sentence", "paragraph"])
def test_the_loss_from_memory_is_that_from_docs(labelled, unit, monkeypatch):
    nlp = spacy_distparse.load("en_core")
    parser, heads = nlp.get_pipe("parser"), [nlp.get_pipe("tagger"), nlp.get_pipe("ner")]
    read = mixed_corpus(str(labelled), None, None, 1, 1, noise=0.5, unit=unit, endless=False)
    examples = list(read(nlp))
    parser.mixed_precision, parser.loss = False, soft_cross_entropy
    parser.network.segmenter.transcripts = None  # It learns from a random part of each batch.
    torch.manual_seed(0)
    for weight in parser.network.parameters():  # It labelled the text, so it would lose little.
        weight.data += torch.randn_like(weight) * 0.3 * weight.abs().mean()

    def loss_and_gradient(batch):
        batch.targets.boundary_weight = 1.0
        loss = batch_loss(parser.backbone, batch, 0.0)
        return loss, torch.autograd.grad(loss, [parser.network.summary.weight])

    expected = loss_and_gradient(training_batch(parser.backbone, examples, heads))
    monkeypatch.setattr("spacy_distparse.pipeline.training.in_memory._EXAMPLES_AT_ONCE", 7)
    text = InMemoryCorpus.read(parser.backbone, heads, examples)
    assert (text.shares[:, 1] > 0).any()
    whole = text.batch(np.arange(len(text.sentences))[::-1], range(len(text.words)))
    torch.testing.assert_close(loss_and_gradient(whole), expected, rtol=1e-3, atol=0.05)


def test_each_pass_has_all_the_labelled_text_and_its_share_of_gold(labelled, sample, monkeypatch):
    nlp = spacy_distparse.load("en_core")
    corpus = mixed_corpus(str(labelled), str(sample / "dev.conllu"), "", 1, 1, unit="paragraph")
    text = InMemoryCorpus.read(nlp.get_pipe("parser").backbone, [], *corpus.apart(nlp))
    monkeypatch.setattr(text, "batch", lambda rows, running: rows)
    sizes = text.sentences.lengths + 1
    batches = list(
        islice(text.batches(100, lambda words: 0.1 if words < sizes.sum() else 0.4, 0), 99)
    )
    assert np.mean([sizes[rows].sum() for _, rows in batches]) == pytest.approx(100, abs=5)
    passes = [np.concatenate([rows for n, rows in batches if n == epoch]) for epoch in (0, 1)]
    for rows, share in zip(passes, (0.1, 0.4), strict=True):
        is_gold = rows >= text.gold_from
        assert sorted(rows[~is_gold]) == list(range(text.gold_from))
        assert sizes[rows[is_gold]].sum() / sizes[rows].sum() == pytest.approx(share, abs=0.015)


@pytest.mark.parametrize("share", [0.0, 0.7])
def test_the_treebank_has_its_share_of_the_running_text(labelled, sample, monkeypatch, share):
    nlp = spacy_distparse.load("en_core")
    corpus = mixed_corpus(str(labelled), str(sample / "dev.conllu"), "", 1, 1, unit="paragraph")
    text = InMemoryCorpus.read(nlp.get_pipe("parser").backbone, [], *corpus.apart(nlp))
    monkeypatch.setattr(text, "batch", lambda rows, running: running)
    runs = [running for _, running in islice(text.batches(100, lambda words: share, 0), 1000)]
    gold_start = text.sentences.starts[text.gold_from]
    assert np.mean([run.stop > gold_start for run in runs]) == pytest.approx(share, abs=0.05)


def test_a_student_learns_every_column_from_memory(labelled, tmp_path):
    options = ["--device", "cpu", "--batch-words", 200, "--passes", 12, "--names", "spacy"]
    assert student(labelled, tmp_path, *options, **{"corpora.train.endless": True}) == 0
    nlp = spacy.load(tmp_path / "model")
    scores = nlp.meta["performance"]
    assert scores["dep_las"] > 0.25
    assert min(scores["tag_acc"], scores["lemma_acc"], scores["sents_f"]) > 0.6
    assert nlp.pipe_names == ["tok2vec", "tagger", "parser", "lemmatizer", "ner"]
    assert nlp.config["training"]["batcher"]["size"] == 200
    assert set(nlp.get_pipe("parser").description.calibration.temperatures) != {1.0}


def test_a_config_that_needs_docs_is_streamed(labelled, tmp_path, capsys):
    options = ["--device", "cpu", "--batch-words", 200, "--passes", 0.1]
    assert student(labelled, tmp_path, *options, **{"training.accumulate_gradient": 2}) == 0
    assert "streamed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--device", "cuda:99"], "finds no device"),
        (["--device", "cpu", "--gpu-id", 0], "either --device or --gpu-id"),
    ],
)
def test_a_wrong_device_is_refused(labelled, tmp_path, capsys, options, message):
    assert student(labelled, tmp_path, *options) == 1
    assert message in capsys.readouterr().err
