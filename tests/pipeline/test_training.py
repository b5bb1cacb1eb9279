"""Training `fog_parser` through spaCy's own loop."""

import io

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config
from thinc.api import Adam, fix_random_seed

import spacy_distparse
from spacy_distparse.errors import DistparseError
from spacy_distparse.networks import precision
from spacy_distparse.pipeline.training.attachment_scores import attachment_scores
from spacy_distparse.pipeline.training.corpus import dev_corpus, train_corpus
from spacy_distparse.pipeline.training.optimizer import Progress, create_optimizer
from spacy_distparse.pipeline.training.targets import Annotated
from spacy_distparse.workflows.project.configs import config_path

CROSSING = "".join(
    f"{n}\tw{n}\t_\t_\t_\t_\t{head}\t{'dep' if head else 'root'}\t_\t_\n"
    for n, head in enumerate([3, 4, 0, 3], 1)
)


def run(name, output, **overrides):
    overrides = {key.replace("__", "."): value for key, value in overrides.items()}
    quick = {"training.max_steps": 70, "training.eval_frequency": 70}
    quick |= {"training.batcher.size": 200, "training.optimizer.warmup_steps": 2}
    quick |= {"training.optimizer.learn_rate": 0.02, "components.fog_parser.model.encoder.depth": 1}
    quick |= {"components.fog_parser.model.encoder.width": 32}
    nlp = init_nlp(load_config(config_path(name), overrides=quick | overrides))
    train(nlp, output, stdout=io.StringIO())
    return spacy.load(output / "model-best")


def test_ud_config_learns_every_column_without_a_dev_set(sample, tmp_path):
    nlp = run("ud", tmp_path, paths__train=str(sample / "train.conllu"), nlp__lang="xx")
    scores = nlp.evaluate(dev_corpus(str(sample / "test.conllu"))(nlp))
    assert min(scores[name] for name in ("pos_acc", "tag_acc", "morph_acc", "lemma_acc")) > 0.4
    assert scores["dep_las"] > 0.25
    assert nlp.get_pipe("fog_parser").backbone.settings.temperatures[:2] != (1, 1)


def test_spacy_files_train_too(sample, tmp_path):
    examples = dev_corpus(str(sample / "train.conllu"))(spacy.blank("en"))
    DocBin(docs=[example.reference for example in examples]).to_disk(tmp_path / "train.spacy")
    nlp = run("fog", tmp_path, paths__train=str(tmp_path / "train.spacy"))
    assert nlp.meta["performance"]["dep_las"] > 0.2


def test_the_papers_model_trains_beside_fixed_vectors(sample, tmp_path):
    source = spacy.blank("en")
    vector = np.arange(8, dtype=np.float32)
    source.vocab.set_vector("the", vector)
    source.to_disk(tmp_path / "vectors")
    paths = {
        "paths__train": str(sample / "train.conllu"),
        "paths__vectors": str(tmp_path / "vectors"),
    }
    nlp = run("kuncoro", tmp_path, **paths)
    assert nlp.meta["performance"]["dep_uas"] > 0.35
    assert (nlp.vocab["the"].vector == vector).all()
    assert [token.dep_ for token in nlp("the dog barked")].count("ROOT") == 1
    network = nlp.get_pipe("fog_parser").network
    assert not network.labeller.distance.any()
    assert network.extra_inputs.compose.weight.shape == (100, 32 + 12 + 8)


@pytest.mark.parametrize("side_losses", [True, False])
def test_tags_train_the_encoder_only_as_a_side_loss(tiny_model, few_examples, side_losses):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("fog_parser", config={"model": tiny_model, "side_losses": side_losses})
    examples = few_examples(nlp)
    nlp.initialize(lambda: examples)
    gradients = []
    for _ in range(2):
        fix_random_seed(0)
        parser.network.zero_grad()
        parser.update(examples)
        gradients.append(parser.network.encoder.forwards[0].weight_ih_l0.grad.clone())
        parser.network.upos.weight.data.neg_()
    assert gradients[0].allclose(gradients[1]) != side_losses


def test_the_held_out_tenth_is_not_trained_on(sample):
    nlp, path = spacy.blank("en"), str(sample / "train.conllu")
    whole = [example.text for example in train_corpus(path)(nlp)]
    kept = [example.text for example in train_corpus(path, dev=None)(nlp)]
    held = [example.text for example in dev_corpus(None, path, unit="sentence")(nlp)]
    assert sorted(kept + held) == sorted(whole)
    assert 0.08 < len(held) / len(whole) < 0.13


def test_decoder_follows_the_treebank(tmp_path, tiny_model, few_examples):
    def chosen(read, **config):
        nlp = spacy.blank("xx")
        parser = nlp.add_pipe("fog_parser", config={"model": tiny_model} | config)
        nlp.initialize(lambda: read(nlp))
        return parser.backbone.settings.decoder.name

    (tmp_path / "crossing.conllu").write_text(CROSSING)
    crossing = train_corpus(str(tmp_path / "crossing.conllu"))
    assert chosen(lambda nlp: few_examples(nlp, 2)) == "eisner"
    assert chosen(crossing) == "chu_liu_edmonds"
    assert chosen(crossing, decoder={"@misc": "distparse.Eisner.v1"}) == "eisner"


def test_a_cycle_names_the_file_and_line(tmp_path):
    (tmp_path / "bad.conllu").write_text(CROSSING + "\n" + CROSSING.replace("\t3\tdep", "\t2\tdep"))
    with pytest.raises(DistparseError, match=r"bad\.conllu, line \d+.*cycle"):
        run("fog", tmp_path, paths__train=str(tmp_path / "bad.conllu"))


def test_listens_to_a_shared_tok2vec(tiny_model, few_examples, fit):
    nlp = spacy.blank("en")
    shared = nlp.add_pipe("tok2vec")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96, "upstream": "*"}
    nlp.add_pipe("fog_parser", config={"model": tiny_model | {"tok2vec": listener}})
    examples = few_examples(nlp, 3, given=["SENT_START"])
    before = fit(nlp, examples, steps=0).get_pipe("tok2vec").predict([nlp.make_doc("Hi")])[0]
    fit(nlp, examples, steps=50, learn_rate=0.01)
    assert not np.allclose(before, shared.predict([nlp.make_doc("Hi")])[0], atol=0.01)
    assert nlp.evaluate(examples)["dep_las"] == 1
    with nlp.select_pipes(disable="tok2vec"), pytest.raises(DistparseError, match="tok2vec"):
        nlp("Dogs bark.")


def test_columns_learn_over_a_frozen_parser(tiny_model, few_examples, fit):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("fog_parser", config={"model": tiny_model})
    examples = few_examples(nlp, 3, given=["SENT_START"])
    frozen = fit(nlp, examples).get_pipe("fog_parser").to_bytes()
    nlp.add_pipe("fog_tagger").initialize(lambda: examples)
    optimizer = create_optimizer(0.05)
    for _ in range(40):
        nlp.update(examples, sgd=optimizer, exclude=["fog_parser"])
    assert nlp.evaluate(examples)["tag_acc"] > 0.9
    assert parser.to_bytes() == frozen


def test_scores_across_tokenisations_count_as_the_official_scorer_does():
    nlp = spacy.blank("en")
    gold = {"words": ["New", "York", "sleeps", "."], "heads": [1, 2, 2, 2]}
    gold["deps"] = ["compound", "nsubj", "ROOT", "punct"]
    found = spacy.tokens.Doc(
        nlp.vocab, ["NewYork", "sleeps", "."], heads=[1, 1, 1], deps=["nsubj", "ROOT", "punct:x"]
    )
    scores = attachment_scores([Example.from_dict(found, gold)])
    assert scores["dep_las"] == pytest.approx(2 * 2 / (3 + 4))


def test_no_optimizer_setting_is_ignored(tiny_model, few_examples, fit):
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser", config={"model": tiny_model})
    examples = few_examples(nlp, 1)
    fit(nlp, examples, steps=0)
    with pytest.raises(DistparseError, match="use_averages"):
        nlp.update(examples, sgd=Adam(use_averages=True))
    nlp.update(examples, sgd=(optimizer := create_optimizer(linear_decay=True)))
    with pytest.warns(UserWarning, match="TrackProgress"):
        optimizer.step_schedules()  # as `spacy train` does


def test_partial_annotation_invents_no_boundary_and_no_root():
    nlp = spacy.blank("en")
    words = ["The", "dog", "saw", "a", "cat", "."]
    gold = {"heads": [None, None, 2, 4, 2, 2], "deps": ["det", None, "ROOT", None, "obj", "punct"]}
    annotated = Annotated.read([Example.from_dict(spacy.tokens.Doc(nlp.vocab, words), gold)])
    assert annotated.sentences.lengths.tolist() == [6]
    assert annotated.heads.tolist() == [-1, -1, 0, 5, 3, 3]


def test_a_tiny_treebank_is_repeated_to_a_tenth_of_an_epoch(tmp_path):
    (tmp_path / "tiny.conllu").write_text(CROSSING)
    examples = train_corpus(str(tmp_path / "tiny.conllu"), epoch_words=8000)(spacy.blank("xx"))
    assert sum(map(len, examples)) == 800


def test_training_behind_a_sourced_and_frozen_filter(sample, tmp_path):
    treebank, given = str(sample / "train.conllu"), ["POS", "TAG"]
    source = spacy.blank("en")
    source.add_pipe("arc_filter", config={"coverage": 0.9})
    source.initialize(lambda: train_corpus(treebank, given=given)(source))
    source.to_disk(tmp_path / "filter")
    config = load_config(config_path("fog"), overrides={"paths.train": treebank})
    config["nlp"]["pipeline"].insert(0, "arc_filter")
    config["components"]["arc_filter"] = {"source": str(tmp_path / "filter")}
    config["training"] |= {"max_steps": 4, "eval_frequency": 4}
    for setting in ("frozen_components", "annotating_components"):
        config["training"][setting] = ["arc_filter"]
    for corpus in config["corpora"].values():
        corpus["given"] = given
    nlp = init_nlp(config)
    train(nlp, tmp_path, stdout=io.StringIO())
    trained = spacy.load(tmp_path / "model-last")
    assert trained.get_pipe("arc_filter").to_bytes() == source.get_pipe("arc_filter").to_bytes()
    assert nlp.get_pipe("fog_parser").filter_counts["sentences"] > 0


def test_mixed_precision_gives_nearly_the_same_loss(sample, monkeypatch):
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: True)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # It needs the real hardware.
    nlp = spacy_distparse.load()
    examples = list(train_corpus(str(sample / "test.conllu"))(nlp))[:8]
    losses = []
    for mixed in (False, True):
        nlp.get_pipe("fog_parser").mixed_precision = mixed
        torch.manual_seed(0)
        losses.append(nlp.update(examples, sgd=False)["fog_parser"])
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], rel=0.05)


def test_schedules():
    optimizer = create_optimizer(epoch_decay=0.05)
    optimizer.advance(Progress(step=900, epoch=10, last_step=None))
    assert optimizer.scale == pytest.approx(1 / 1.5)
    optimizer = create_optimizer(warmup_steps=9, linear_decay=True)
    scales = [optimizer.advance(Progress(step, 0, 100)) or optimizer.scale for step in (0, 75)]
    assert scales == pytest.approx([0.1, 0.25])
