"""`distparse multilingual`, from two tiny treebanks that disagree to a pipeline for each."""

import gzip

import pytest
import spacy
import srsly
from spacy.util import load_config

from spacy_distparse.cli.main import run
from spacy_distparse.treebank.conllu import write_conllu
from spacy_distparse.treebank.sentence import Sentence
from spacy_distparse.workflows.project.configs import config_path

NAMES = ["Eva", "Ola", "Kim", "Per"]


def treebank(label, head):
    """The same words in both, but "idag" has another label and head."""
    return [
        Sentence(
            [name, "sover", "idag", "."],
            lemmas=[name, "sova", "idag", "."],
            upos=["PROPN", "VERB", "NOUN", "PUNCT"],
            feats=["_", "Tense=Pres", "_", "_"],
            heads=[2, 0, head, 2],
            deprels=["nsubj", "root", label, "punct"],
            misc=["_", "_", "SpaceAfter=No", "_"],
        )
        for name in NAMES * 5
    ]


@pytest.fixture(scope="module")
def command(tiny_encoder, tmp_path_factory):
    pytest.importorskip("udtools", reason="needs UD's validator")
    folder = tmp_path_factory.mktemp("multilingual")
    (folder / "data/entities").mkdir(parents=True)
    tagged = "".join(f"{name}\tB-PER\nsover\tO\nidag\tO\n.\tO\n\n" for name in NAMES).encode()
    for split in "train", "dev":
        (folder / f"data/entities/names-{split}.iob2.gz").write_bytes(gzip.compress(tagged))
        for name, convention in {"one": ("obl:tmod", 2), "two": ("nmod", 1)}.items():
            (folder / "data/treebanks" / name).mkdir(parents=True, exist_ok=True)
            write_conllu(folder / f"data/treebanks/{name}/{split}.conllu.gz", treebank(*convention))
    listing = {
        "sv": {"treebanks": {"one": None}, "entities": {"name": "names"}},
        "nb": {"treebanks": {"two": None}},
    }
    srsly.write_yaml(folder / "languages.yml", listing)
    model = "components.fog_parser.model"
    small = {f"{model}.{part}.width": 16 for part in ("embedding", "encoder", "scorer", "labeller")}
    small |= {f"{model}.summary_width": 32, f"{model}.embedding.buckets": 100}
    small |= {f"{model}.encoder.layers": 1, f"{model}.encoder.rank": 2}
    small |= {"paths.transformer": str(tiny_encoder), "training.batcher.size": 60}
    small |= {"training.optimizer.learn_rate": 0.02, "training.optimizer.warmup_steps": 5}
    load_config(config_path("multilingual"), overrides=small).to_disk(folder / "small.cfg")
    words = ["multilingual", folder / "data", "--languages", folder / "languages.yml"]
    words += ["--config", folder / "small.cfg", "--output", folder / "models"]
    assert run([*map(str, words), "--words", "6000"]) == 0
    return [*map(str, words)], folder / "models"


@pytest.mark.parametrize(
    ("lang", "label", "head"), [("sv", "obl:tmod", "sover"), ("nb", "nmod", "Eva")]
)
def test_each_language_speaks_its_own_treebanks_conventions(command, lang, label, head):
    nlp = spacy.load(command[1] / f"{lang}_ud_trf")
    name, verb, today, _ = doc = nlp("Eva sover idag.")
    assert (today.dep_, today.head.text) == (label, head)
    assert set(nlp.get_pipe("fog_parser").labels) == {"ROOT", "nsubj", "punct", label}
    assert (verb.lemma_, verb.pos_, str(verb.morph)) == ("sova", "VERB", "Tense=Pres")
    assert [(entity.text, entity.label_) for entity in doc.ents] == [(name.text, "PER")]


def test_the_general_pipeline_has_no_subtypes(command):
    labels = spacy.load(command[1] / "xx_ud_trf").get_pipe("fog_parser").labels
    assert set(labels) == {"ROOT", "nsubj", "punct", "obl", "nmod"}


def test_a_second_run_trains_nothing_and_other_settings_are_refused(command, capsys):
    words, models = command
    weights = models / "joint/fog_parser/model.safetensors"
    made = weights.stat().st_mtime_ns
    assert run([*words, "--words", "6000"]) == 0
    assert run([*words, "--words", "7000"]) != 0
    assert "other data or settings" in capsys.readouterr().err
    assert weights.stat().st_mtime_ns == made
