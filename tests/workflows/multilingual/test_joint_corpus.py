"""The corpus of many treebanks: shares, names, entities and spacing."""

import gzip
from collections import Counter
from dataclasses import replace
from itertools import islice
from unittest.mock import Mock

import pytest
import spacy
from spacy.util import load_config

from spacy_distparse.pipeline.training.corpus import TREEBANK
from spacy_distparse.pipeline.training.free_boundaries import speech_tags
from spacy_distparse.pipeline.training.noise import with_usual_spaces
from spacy_distparse.treebank.conllu import read_conllu, write_conllu
from spacy_distparse.treebank.sentence import Multiword, Sentence
from spacy_distparse.workflows.multilingual.corpus import JointCorpus, Source, joint_corpus
from spacy_distparse.workflows.multilingual.entity_sets import names_only
from spacy_distparse.workflows.multilingual.gold import write_gold
from spacy_distparse.workflows.multilingual.joint import train_joint
from spacy_distparse.workflows.multilingual.sources import Entities, LanguageData, Treebank
from spacy_distparse.workflows.project.configs import config_path


def short(name="Ana", feats="Person=3"):
    return Sentence(
        [name, "duerme", "hoy"],
        upos=["PROPN", "VERB", "NOUN"],
        feats=["_", feats, "_"],
        heads=[2, 0, 2],
        deprels=["nsubj", "root", "obl:tmod"],
    )


def draw(corpus, count):
    return [example.reference for example in islice(corpus(spacy.blank("xx")), count)]


def test_a_treebank_of_25_times_the_size_gets_5_times_the_words():
    sources = [Source("small", [[short()] * 4]), Source("large", [[short("Eva")] * 100])]
    words = Counter(token.lower_ for doc in draw(JointCorpus(sources), 300) for token in doc)
    assert words["eva"] / words["ana"] == pytest.approx(5, abs=0.3)


def test_the_configs_seed_orders_the_corpus():
    def first_words(seed):
        config = load_config(config_path("student"), overrides={"system.seed": seed})
        config["initialize"] |= {"tokenizer": {}, "components": {}, "after_init": None}
        config["nlp"]["tokenizer"] = {"@tokenizers": "spacy.Tokenizer.v1"}
        config["nlp"]["pipeline"], config["components"] = [], {}
        config["training"]["batcher"]["size"] = 30
        corpus = JointCorpus([Source("es", [[short(f"Ana{n}")] for n in range(50)])])
        train_joint(run := Mock(), config, corpus, 30)
        _, batch = next(iter(run.train.call_args.args[2].batches))
        return [example.reference[0].text for example in batch]

    assert first_words(1) == first_words(1) != first_words(2)


def test_gold_for_a_student_has_entities_and_lemmas_that_are_words(tmp_path):
    words = ["Anna", "leest", "wetsontwerpen"]
    marked = replace(short(), forms=words, lemmas=["Anna", "lezen", "wet_ontwerp"])
    misspelt = replace(short(), deprels=["nsubj", "root", "goeswith"])
    (tmp_path / "entities").mkdir()
    for split in "train", "dev":
        write_conllu(tmp_path / f"{split}.conllu.gz", [marked, misspelt, short()])
        tags = b"Anna\tB-PER\nleest\tO\nwetsontwerpen\tO\n"
        (tmp_path / f"entities/a-{split}.iob2.gz").write_bytes(gzip.compress(tags))
    entities = Entities("a", tmp_path / "entities")
    language = LanguageData("nl", [Treebank("a", tmp_path)], entities, compound_mark="_")
    write_gold(language, tmp_path / "gold")
    first, second = read_conllu(tmp_path / "gold/dev.conllu")
    assert first.lemmas[2] == "wetsontwerp"
    assert (first.misc, second.misc) == (["NE=B-PER", "NE=O", "NE=O"], ["_"] * 3)


def test_an_example_has_subtypes_only_under_its_treebanks_name():
    docs = draw(JointCorpus([Source("es", [[short()] * 20])]), 200)
    kinds = {(doc.user_data.get(TREEBANK), doc[2].dep_) for doc in docs}
    assert kinds == {("es", "obl:tmod"), (None, "obl")}


def test_a_rare_value_of_a_verb_is_read_more_often_than_it_occurs():
    passages = [[short(feats="Person=2")]] * 5 + [[short()]] * 95
    docs = draw(JointCorpus([Source("es", passages)]), 460)
    assert sum(str(doc[1].morph) == "Person=2" for doc in docs) == 4 * (5 + 15)


def test_unfit_features_are_unknown_and_not_empty():
    (doc,) = draw(JointCorpus([Source("es", [[short()]], has_features=False)]), 1)
    assert not any(token.has_morph() for token in doc)


def test_entities_join_the_treebanks_sentence_or_get_its_words(tmp_path):
    contracted = Sentence(
        ["Sale", "de", "el", "mar"],
        heads=[0, 4, 4, 1],
        deprels=["root", "case", "det", "obl"],
        multiwords=[Multiword(2, 3, "del")],
    )
    for split in "train", "dev":
        write_conllu(tmp_path / f"{split}.conllu.gz", [short(), contracted])
    tagged = "Ana\tB-PER\nduerme\tO\nhoy\tO\n\nBanco\tB-ORG\ndel\tI-ORG\nSur\tI-ORG\n.\tO\n\n"
    (tmp_path / "own-train.iob2.gz").write_bytes(gzip.compress(tagged.encode()))
    language = LanguageData("es", [Treebank("es", tmp_path)], Entities("own", tmp_path))
    trees, rest = (
        source.example(spacy.blank("xx").vocab, [(each, None) for each in source.sentences]).y
        for source in joint_corpus([language]).sources
    )
    assert [token.ent_iob_ for token in trees] == ["B", "O", "O", "", "", "", ""]
    assert rest.text.strip() == "Banco del Sur."
    assert [(entity.label_, len(entity)) for entity in rest.ents] == [("ORG", 4)]
    assert not rest.has_annotation("DEP")
    assert rest.user_data[TREEBANK] == "es"


def test_common_nouns_are_no_names():
    words = ["Copiii", "văd", "președintele", "Ion", "Pop", "și", "părinții"]
    tags = ["B-PER", "O", "B-PER", "I-PER", "I-PER", "O", "B-PER"]
    assert names_only(words, tags) == ["", "O", "O", "B-PER", "I-PER", "O", "O"]


def test_spaced_text_gets_the_spaces_that_people_type():
    spaced = Sentence('L\' ha detto ( ieri ) : " no " ... davvero ?'.split(" "))  # noqa: SIM905
    assert with_usual_spaces(spaced).spelled_text() == 'L\'ha detto (ieri): "no"... davvero?'


def test_a_speech_tag_goes_on_with_its_sentence():
    found = speech_tags(["—¿Y tú? —dijo Ana. ¿Vienes? Sí.", "Viens ! dit-il."])
    assert [tuple(example) for example in found] == [
        ("—¿Y tú?", "—dijo Ana. ¿Vienes? Sí.", False),
        ("Viens !", "dit-il.", False),
    ]


def test_a_proclitic_that_a_treebank_sets_apart_is_joined_as_in_real_text(tmp_path):
    apart = Sentence(["σ", "το", "σπίτι"], heads=[3, 3, 0], deprels=["case", "det", "root"])  # noqa: RUF001
    write_conllu(tmp_path / "train.conllu.gz", [apart])
    (sentence,) = Treebank("el", tmp_path, proclitics=[apart.forms[0]]).sentences()
    assert (sentence.spelled_text(), sentence.forms) == ("στο σπίτι", apart.forms)
