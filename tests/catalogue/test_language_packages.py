"""The packages of the other languages, as pip installs them."""

import shutil
import subprocess
import sys
from importlib.metadata import entry_points

import pytest
import spacy

import spacy_distparse
from spacy_distparse.catalogue import models
from spacy_distparse.cli.main import run
from spacy_distparse.errors import DistparseError

# A text of two sentences; the second one's words, lemmas and relations.
CASES = {
    "de": (
        "Dr. Weber kam am 3. Mai. Die Kinder liefen zur neuen Schule.",
        "Die Kinder liefen zu der neuen Schule .",
        "der Kind laufen zu der neu Schule .",
        "det nsubj root case det amod obl punct",
    ),
    "es": (
        "El Sr. García llegó ayer. Los niños salieron del colegio nuevo.",
        "Los niños salieron de el colegio nuevo .",
        "el niño salir de el colegio nuevo .",
        "det nsubj root case det obl amod punct",
    ),
    "fr": (
        "M. Dupont est arrivé hier. Nous avons des gâteaux pour la fête des voisins.",
        "Nous avons des gâteaux pour la fête de les voisins .",
        "nous avoir un gâteau pour le fête de le voisin .",
        "nsubj root det obj case det obl case det nmod punct",
    ),
    "pt": (
        "O Sr. Silva chegou ontem. As crianças chegaram à escola do bairro.",
        "As crianças chegaram a a escola de o bairro .",
        "o criança chegar a o escola de o bairro .",
        "det nsubj root case det obl case det nmod punct",
    ),
    "it": (
        "Maria è arrivata ieri. I bambini giocano nel giardino della scuola.",
        "I bambini giocano in il giardino di la scuola .",
        "il bambino giocare in il giardino di il scuola .",
        "det nsubj root case det obl case det nmod punct",
    ),
    "nl": (
        "Anna kwam gisteren. De kinderen lezen een nieuw boek.",
        "De kinderen lezen een nieuw boek .",
        "de kind lezen een nieuw boek .",
        "det nsubj root det amod obj punct",
    ),
    "ru": (
        "Анна приехала вчера. Дети читают новые книги.",
        "Дети читают новые книги .",
        "ребенок читать новый книга .",
        "nsubj root amod obj punct",
    ),
    "ja": (
        "雨が降った。子供が本を読む。",
        "子供 が 本 を 読む 。",
        "子供 が 本 を 読む 。",
        "nsubj case obj case root punct",
    ),
    "zh": (
        "他昨天来了。孩子喜欢音乐。",
        "孩子 喜欢 音乐 。",
        "孩子 喜欢 音乐 。",
        "nsubj root obj punct",
    ),
}
CASES = {lang: case for lang, case in CASES.items() if models.is_ready(f"{lang}_ud")}


@pytest.fixture(scope="module")
def site(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    sources = [shutil.copytree(repository / "packages" / lang, folder / lang) for lang in CASES]
    options = ["--quiet", "--no-build-isolation", "--no-index", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *sources], check=True)
    return folder / "site"


@pytest.fixture
def installed(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    yield
    for lang in CASES:
        sys.modules.pop(f"{lang}_ud", None)


@pytest.fixture
def missing(monkeypatch):
    monkeypatch.setattr(models, "_found", {})
    monkeypatch.setattr(models, "package_folder", lambda module: None)


@pytest.mark.parametrize("lang", CASES)
def test_a_model_is_small_and_parses_its_language(installed, lang):
    text, words, lemmas, relations = CASES[lang]
    files = models.model_folder(f"{lang}_ud").parent.rglob("*")
    assert sum(file.stat().st_size for file in files) <= 10_200_000
    doc = spacy_distparse.load(f"{lang}_ud")(text)
    _, sentence = spacy_distparse.doc_to_sentences(doc)
    assert doc.text == text
    assert sentence.forms == words.split()
    assert sentence.lemmas == lemmas.split()
    assert [label.partition(":")[0] for label in sentence.deprels] == relations.split()


@pytest.mark.parametrize("lang", [lang for lang in CASES if lang not in ("ja", "zh")])
def test_the_parser_works_behind_spacys_tokenizer(installed, lang):
    text, words, _, _ = CASES[lang]
    nlp = spacy.blank(lang)
    nlp.add_pipe("fog_parser")
    _, sentence = nlp(text).sents
    assert sentence.root.text == words.split()[CASES[lang][3].split().index("root")]
    assert [token.dep_ for token in sentence.root.lefts] == ["nsubj"]


@pytest.mark.parametrize(
    ("lang", "text", "words"),
    [
        ("es", "-Estoy bien -dijo él-. -Y yo.", "- Estoy bien - dijo él - . - Y yo ."),
        ("es", "Escriba ls -c ahora", "Escriba ls -c ahora"),
        ("fr", "-Viens, dit-il.", "- Viens , dit -il ."),
        ("it", "-Vieni qui.", "- Vieni qui ."),
        ("pt", "-Pois bem.", "- Pois bem ."),
        ("ru", "-Нет, -сказал он.", "- Нет , - сказал он ."),
    ],
)
def test_a_hyphen_typed_for_a_dialogue_dash_is_a_token(installed, lang, text, words):
    doc = spacy_distparse.load(f"{lang}_ud").make_doc(text)
    assert [token.text for token in doc] == words.split()


def test_a_dutch_sentence_opens_with_its_typed_quotation_mark(installed):
    sentences = ["De trainer was na de wedstrijd tevreden.", ",,We hebben goed gespeeld.''"]
    doc = spacy_distparse.load("nl_ud")(" ".join(sentences))
    assert [sentence.text for sentence in doc.sents] == sentences


def test_spacy_and_the_command_find_a_model_by_name(installed, tmp_path):
    assert "fog_tagger" not in spacy.load("de_ud", disable=["fog_tagger"]).pipe_names
    (tmp_path / "text.txt").write_text(CASES["de"][0], encoding="utf-8")
    command = ["parse", tmp_path / "text.txt", "--model", "de_ud", "-o", tmp_path / "out.conllu"]
    assert run([*map(str, command)]) == 0
    assert "4-5\tzur\t" in (tmp_path / "out.conllu").read_text("utf-8")


@pytest.mark.parametrize("lang", CASES)
def test_a_package_is_one_of_spacys(installed, lang):
    info = spacy.info(f"{lang}_ud")
    assert (info["lang"], info["name"]) == (lang, "ud")
    assert info["version"] == spacy.util.get_package_version(f"{lang}_ud")
    assert entry_points(group="spacy_models")[f"{lang}_ud"].load().__name__ == f"{lang}_ud"
    folder = models.model_folder(f"{lang}_ud")
    assert (folder / "meta.json").read_bytes() == (folder.parent / "meta.json").read_bytes()


def test_a_saved_pipeline_no_longer_needs_the_package(installed, tmp_path, request):
    nlp = spacy.blank("de")
    nlp.add_pipe("fog_parser", config={"pretrained": "de_ud"})
    nlp.add_pipe("fog_lemmatizer")
    expected = [(token.dep_, token.lemma_) for token in nlp(CASES["de"][0])]
    nlp.to_disk(tmp_path)
    request.getfixturevalue("missing")
    assert [(t.dep_, t.lemma_) for t in spacy.load(tmp_path)(CASES["de"][0])] == expected


def test_a_missing_model_names_the_command_that_installs_it(missing, sample, capsys):
    advice = "pip install ./packages/fr"
    with pytest.raises(DistparseError, match=advice):
        spacy_distparse.load("fr_ud")
    for config in {}, {"pretrained": "fr_ud"}:
        nlp = spacy.blank("fr")
        nlp.add_pipe("fog_parser", config=config)
        with pytest.raises(DistparseError, match=advice):
            nlp("Il pleut.")
    assert run(["parse", str(sample / "text.txt"), "--model", "fr_ud"]) != 0
    assert advice in capsys.readouterr().err
