"""packages/trf, installed as a user would. Parsing needs the real encoder from the hub."""

import pickle
import shutil
import subprocess
import sys

import pytest
import spacy

from spacy_distparse.catalogue import models
from spacy_distparse.errors import DistparseError
from spacy_distparse.workflows.project.recipe import read_recipe

TEXT = "The report that the auditors sent from Lisbon surprised nobody."
TRANSCRIPT = [
    "so i called them yesterday and they said it would ship monday",
    "is that still the plan because i need it by friday",
]
LABELS = {
    "en_ud_trf": "det nsubj obj det nsubj acl:relcl case obl ROOT obj punct",
    "en_core_trf": "det nsubj dobj det nsubj relcl prep pobj ROOT dobj punct",
}
# A subject comes first in each. spaCy's own pipelines need other libraries for most of these.
SENTENCES = {
    "sv": "Barnen läser nya böcker.",
    "ja": "子供が本を読む。",
    "zh": "孩子喜欢音乐。",
    "ko": "아이가 책을 읽는다.",
    "vi": "Tôi đọc sách.",
    "ru": "Дети читают новые книги.",
    "uk": "Діти читають нові книги.",
    "xx": "Dzieci czytają nowe książki.",
}
FAMILY = [f"{lang}_ud_trf" for lang in read_recipe("xx_ud_trf").family.languages]
published = pytest.mark.skipif(not models.is_ready("xx_ud_trf"), reason="needs `distparse publish`")


def load(name):
    pytest.importorskip("tokenizers", reason="packages/trf requires it")
    try:
        return spacy.load(name)
    except DistparseError as error:
        if "Cannot download the encoder" not in str(error):
            raise
        pytest.skip("needs the Hugging Face hub, or a cached encoder")


@pytest.fixture(scope="module")
def installed(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    source = shutil.copytree(repository / "packages/trf", folder / "trf")
    options = ["--quiet", "--no-build-isolation", "--no-deps", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        yield
    for name in [name for name in sys.modules if name.partition(".")[0].endswith("_trf")]:
        del sys.modules[name]


@pytest.mark.parametrize("name", LABELS)
def test_a_model_is_small_and_is_its_fast_ones_sibling(installed, name):
    model = models.describe(name, models.model_folder(name))
    assert model.kind == "accurate" and model.megabytes <= 20
    fast = models.find_model(name.removesuffix("_trf"))
    assert models.ready_name(fast.lang, fast.scheme, "accurate") == name
    assert (models.model_folder(name) / "WORDNET_LICENSE").is_file()


@pytest.mark.parametrize("name", LABELS)
def test_a_model_parses_on_the_real_encoder(installed, name):
    nlp = load(name)
    doc, transcript = nlp.pipe([TEXT, " ".join(TRANSCRIPT)])
    assert " ".join(token.dep_ for token in doc) == LABELS[name]
    assert (doc[1].head.i, doc[5].lemma_, doc[5].tag_) == (8, "send", "VBD")
    assert [sentence.text for sentence in transcript.sents] == TRANSCRIPT

    fast = spacy.load(name.removesuffix("_trf"))
    fast.add_pipe("second_opinion", config={"threshold": 0.0})
    assert [t._.arc_confidence for t in fast(TEXT)] == [t._.arc_confidence for t in doc]


def test_the_package_takes_at_most_80_megabytes(installed):
    files = [path for path in models.model_folder("en_ud_trf").parent.rglob("*") if path.is_file()]
    assert "CREDITS.md" in [path.name for path in files]
    assert sum(path.stat().st_size for path in files) <= 80e6


@published
def test_each_language_is_installed_and_its_card_shows_its_scores(installed, repository):
    manual = (repository / "docs/getting-started/languages.md").read_text("utf-8").splitlines()
    for name in FAMILY:
        model, folder = models.find_model(name), models.model_folder(name)
        assert models.ready_name(model.lang, "ud", "accurate") == name
        las = f"| {model.score.split()[0]} |"
        assert las in (folder / "README.md").read_text("utf-8")
        assert [las in line for line in manual if f"/{name}/README.md" in line] == [True]


@published
def test_languages_parse_on_one_encoder_and_save_whole(installed, tmp_path):
    langs = [lang for lang in SENTENCES if f"{lang}_ud_trf" in FAMILY]
    encoders = set()
    for lang in langs:
        nlp = load(f"{lang}_ud_trf")
        doc = nlp(SENTENCES[lang])
        assert (doc[0].dep_, doc[0].head.dep_, doc[0].head.pos_) == ("nsubj", "ROOT", "VERB"), lang
        encoders.add(nlp.get_pipe("fog_parser").engine.network.encoder.shared)
        if lang == "ja":
            nlp.to_disk(tmp_path)
            assert b'"base":{' not in (tmp_path / "fog_parser/model.json").read_bytes()
            for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
                assert copy(doc.text).to_json() == doc.to_json()
    assert len(encoders) == 1
