"""A recipe that makes a model for each of several languages, and the one that ships."""

import gzip
import hashlib
import json
import shutil
from functools import partial
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc

from spacy_distparse.cli.main import run
from spacy_distparse.treebank.conllu import read_conllu
from spacy_distparse.treebank.sentence import Multiword, Sentence
from spacy_distparse.workflows.multilingual import sources
from spacy_distparse.workflows.multilingual.entity_sets import with_entities
from spacy_distparse.workflows.multilingual.sources import read_languages
from spacy_distparse.workflows.project.family import publishing
from spacy_distparse.workflows.project.family.scoring import entity_score
from spacy_distparse.workflows.project.index import INDEX
from spacy_distparse.workflows.project.recipe import read_recipe

PACKAGE = Path("packages/trf/several")
LISTING = {
    "sv": {"treebanks": {"sv_a": None}, "entities": {"name": "sv_a"}},
    "ja": {"treebanks": {"ja_a": None}},
}
SOURCES = {
    "sv_a": {"title": "Swedish-A", "by": "A model"},
    "sv_a-entities": {"title": "Swedish names"},
    "ja_a": {"title": "Japanese-A", "official": True},
}


@pytest.fixture
def clone(repository, tmp_path, monkeypatch):
    """The pipelines know one treebank by heart. Swedish's copy has another label for `det`."""
    monkeypatch.chdir(tmp_path)
    fixture = repository / "tests/fixtures/format2"
    gold = (fixture / "gold.conllu").read_text("utf-8")
    words = [sentence.forms for sentence in read_conllu(fixture / "gold.conllu")]
    tags = {"two": "B-CARDINAL", "toll": "B-LOC"}
    iob = "\n".join("".join(f"{w}\t{tags.get(w, 'O')}\n" for w in own) for own in words)
    files = {"entities/sv_a-test.iob2.gz": iob}
    for split in "train", "test":
        files[f"treebanks/sv_a/{split}.conllu.gz"] = gold.replace("\tdet\t", "\tnmod\t")
        files[f"treebanks/ja_a/{split}.conllu.gz"] = gold
    texts = {
        "listing.yml": json.dumps(LISTING),
        "manual.md": "<!-- scores -->\n<!-- /scores -->\n",
        f"{PACKAGE}/CREDITS.md": "<!-- sources -->\n<!-- /sources -->\n",
        "packages/trf/pyproject.toml": (repository / "packages/trf/pyproject.toml").read_text(),
        "pyproject.toml": "[project]",
        INDEX: "",
    }
    contents = {name: text.encode() for name, text in texts.items()}
    contents |= {f"data/{name}": gzip.compress(text.encode()) for name, text in files.items()}
    for name, content in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    monkeypatch.setattr(
        publishing, "read_languages", partial(read_languages, listing=Path("listing.yml"))
    )
    spacy.load(fixture / "ud", exclude=["arc_filter"]).to_disk("whole")
    for lang in "xx", "sv", "ja":
        config = shutil.copytree("whole", Path(f"made/{lang}_ud_trf")) / "config.cfg"
        config.write_text(config.read_text().replace('lang = "xx"', f'lang = "{lang}"'))
        meta = config.with_name("meta.json")
        srsly.write_json(meta, srsly.read_json(meta) | {"lang": lang})

    def publish(languages, credited=SOURCES):
        tests = {"xx": {"ja_a": "$data/treebanks/ja_a/test.conllu.gz"}}
        recipe = {
            "folder": str(PACKAGE),
            "card": "manual.md",
            "data": {name: hashlib.md5(text.encode()).hexdigest() for name, text in files.items()},
            "steps": {},
            "model": "made",
            "family": {"languages": languages, "sources": credited, "tests": tests},
        }
        Path("xx_ud_trf.yml").write_text(json.dumps(recipe))
        return run(["publish", "xx_ud_trf.yml", "--data", "data", "--model", "made"])

    return publish


def test_publishing_stores_scores_and_lists_every_model(clone, repository, capsys):
    assert clone({"xx": None, "sv": None, "ja": None}) == 0
    gold = list(read_conllu(repository / "tests/fixtures/format2/gold.conllu"))
    labels = [label for sentence in gold for label in sentence.deprels]
    las = 100 * (1 - labels.count("det") / len(labels))

    swedish = PACKAGE / "sv_ud_trf"
    nlp = spacy.load(swedish)
    assert [token.head.i + 1 for token in nlp(gold[0].text)][:4] == gold[0].heads[:4]
    assert (swedish / "fog_parser/model.safetensors").stat().st_size < 100
    measures = nlp.meta["scores"][0]["measures"]
    assert (measures["LAS"], measures["Entities"]) == pytest.approx((las, 200 / 3), abs=0.01)
    parsed = read_conllu("output/xx_ud_trf/parsed/sv_a.conllu")
    assert [sentence.deprels for sentence in parsed] == [sentence.deprels for sentence in gold]

    card = (swedish / "README.md").read_text("utf-8")
    assert "conventions of UD Swedish-A" in card and f"Trees, {len(labels)} words" in card
    assert "Weak at entities" in card and "not comparable" in card
    japanese = (PACKAGE / "ja_ud_trf/README.md").read_text("utf-8")
    assert "only by transfer" in japanese and "not comparable" not in japanese
    assert "Swedish names" in (PACKAGE / "CREDITS.md").read_text("utf-8")
    assert f"| {(las + 100) / 2:.1f} |" in Path("manual.md").read_text("utf-8")
    index = srsly.read_json(INDEX)
    assert list(index) == ["ja_ud_trf", "sv_ud_trf", "xx_ud_trf"]
    assert index["sv_ud_trf"]["score"] == f"{las:.1f} on Swedish-A*"

    capsys.readouterr()
    assert clone({"xx": None, "sv": "Odd nouns."}) == 0
    assert "Scored" not in capsys.readouterr().err
    assert "Odd nouns." in Path("manual.md").read_text("utf-8")
    assert list(srsly.read_json(INDEX)) == ["sv_ud_trf", "xx_ud_trf"]
    assert not (PACKAGE / "ja_ud_trf").exists()
    assert "ja_ud_trf" not in Path("packages/trf/pyproject.toml").read_text()


def test_publishing_a_student_makes_its_package(clone, monkeypatch):
    assert clone({"xx": None, "sv": None}) == 0
    monkeypatch.setattr(sources, "_rows", lambda listing: LISTING)
    with Path("manual.md").open("a") as manual:
        manual.write("<!-- fast -->\n<!-- /fast -->\n")
    recipe = {
        "folder": "packages/sv/sv_ud/model",
        "card": "packages/sv/README.md",
        "meta": {"version": "1.2.3", "license": "CC BY-SA 4.0"},
        "data": srsly.read_json("xx_ud_trf.yml")["data"],
        "steps": {},
        "model": "made/sv_ud_trf",
        "distilled": {"family": "xx_ud_trf.yml", "weaknesses": "Odd verbs."},
    }
    Path("configs/recipes").mkdir(parents=True)
    srsly.write_json("configs/recipes/sv_ud.yml", recipe)
    assert run(["publish", "sv_ud", "--data", "data", "--model", "made/sv_ud_trf"]) == 0

    # It has its teacher's weights here, so it has its scores.
    scores = srsly.read_json(PACKAGE / "sv_ud_trf/meta.json")["scores"]
    assert spacy.load("packages/sv/sv_ud/model").meta["scores"] == scores
    assert srsly.read_json("packages/sv/sv_ud/meta.json")["name"] == "ud"
    assert srsly.read_json(INDEX)["sv_ud"]["source"] == "./packages/sv"
    card = Path("packages/sv/README.md").read_text("utf-8")
    assert "fast model for Swedish" in card and "Odd verbs." in card and "Swedish names" in card
    assert "[`sv_ud`](packages/sv/README.md)" in Path("manual.md").read_text("utf-8")
    assert "Its teacher learned its entities" in card

    name = "entities/sv_a-{}.iob2.gz".format
    shutil.copy(Path("data", name("test")), Path("data", name("train")))
    recipe["data"][name("train")] = recipe["data"][name("test")]
    srsly.write_json("configs/recipes/sv_ud.yml", recipe)
    assert run(["publish", "sv_ud", "--data", "data", "--model", "made/sv_ud_trf"]) == 0
    card = Path("packages/sv/README.md").read_text("utf-8")
    assert "directly from Swedish names (CC BY-SA 4.0)" in card


def test_a_source_without_credit_is_refused(clone, capsys):
    assert clone({"xx": None}, {"ja_a": SOURCES["ja_a"]}) == 1
    assert "does not credit sv_a" in capsys.readouterr().err


def test_entities_are_compared_by_their_characters():
    words = ["Foi", "a", "o", "Rio", "Grande", "com", "Ana"]
    sentence = Sentence(words, multiwords=[Multiword(2, 3, "ao")])
    gold = [with_entities(sentence, ["", "O", "O", "B-LOC", "I-LOC", "O", "B-PER"])] * 2
    tokens = ["Foi", "ao", " ", "Rio Grande", "com", "Ana"]
    docs = [Doc(spacy.blank("xx").vocab, tokens, ents=["B-PER", "O", "O", "B-LOC", "O", last])
            for last in ("B-PER", "B-ORG")]  # fmt: skip
    assert entity_score(gold, docs)[:3] == (3, 4, 4)


def test_the_shipped_recipe_credits_and_checks_all_that_its_models_learn_from(repository):
    recipe = read_recipe("xx_ud_trf")
    credits = (repository / recipe.folder / "CREDITS.md").read_text("utf-8")
    for row in srsly.read_yaml(repository / "configs/multilingual.yml").values():
        files = [f"treebanks/{name}/train.conllu.gz" for name in row["treebanks"]]
        files += [f"raw/{name}.txt.gz" for name in row.get("texts", [])]
        files += [f"lexicons/{name}" for name in row.get("lexicons", [])]
        names = list(row["treebanks"])
        if entities := row.get("entities"):
            files.append(f"entities/{entities['name']}-train.iob2.gz")
            names.append(f"{entities['name']}-entities")
        assert set(files) <= recipe.data.keys()
        for source in map(recipe.family.sources.get, names):
            assert source.by and source.title in credits and source.by in credits
