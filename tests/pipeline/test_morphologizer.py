"""A morphologizer that learns each feature by itself, alone and with a language's table."""

import gzip
import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from udtools import Validator

from spacy_distparse import doc_to_sentences
from spacy_distparse.errors import DistparseError
from spacy_distparse.parsing.ud_rules import external_tag
from spacy_distparse.pipeline.backbone.learning import training_batch
from spacy_distparse.pipeline.training.corpus import train_corpus
from spacy_distparse.pipeline.training.in_memory import InMemoryCorpus
from spacy_distparse.pipeline.training.labelled_text import find_shards
from spacy_distparse.pipeline.training.mixed_corpus import mixed_corpus
from spacy_distparse.pipeline.training.optimizer import create_optimizer
from spacy_distparse.treebank.conllu import Sentence, format_sentence, read_conllu, write_conllu
from spacy_distparse.words.feature_values import FeatureValues, parsed, values_of
from spacy_distparse.workflows.distil.label_text import label_text
from spacy_distparse.workflows.distil.student import train_student
from spacy_distparse.workflows.multilingual.features import (
    feature_table,
    morphologizer_for,
    universal_table,
)
from spacy_distparse.workflows.multilingual.sources import LanguageData, Treebank

FINITE = "Mood=Ind|Number=Sing|Person={}|Tense=Pres|VerbForm=Fin"


def sentence(rows):
    forms, upos, feats, heads, deprels = map(list, zip(*map(str.split, rows), strict=True))
    return Sentence(forms, upos=upos, feats=feats, heads=[*map(int, heads)], deprels=deprels)


SENTENCES = [
    sentence(["tú PRON Person=2 2 nsubj", f"canta VERB {FINITE.format(3)} 0 root"]),
    sentence(
        [
            f"habla VERB {FINITE.format(3)} 0 root",
            "a ADP _ 1 advmod",
            "menudo NOUN Number=Sing|Style=Arch 2 fixed",  # Spanish has no such style in UD.
        ]
    ),
    sentence([f"hablo VERB {FINITE.format(1)} 0 root", "cosas NOUN Number=Plur 1 obj"]),
]


@pytest.fixture(scope="module")
def spanish(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spanish")
    write_conllu(folder / "train.conllu.gz", SENTENCES * 5)
    row = "hablas\thablar\tperson=2nd,number=singular,tense=present,mood=indicative\n"
    others = [
        f"{stem}{ending}\t{stem}ar\tperson={person},number=singular,tense=present,mood=indicative\n"
        for stem in ("habl", "cant")
        for ending, person in (("o", "1st"), ("a", "3rd"))
    ]
    (folder / "es.tsv.gz").write_bytes(gzip.compress("".join([row, *others]).encode()))
    return LanguageData("es", [Treebank("es_tiny", folder)], lexicons=[folder / "es.tsv.gz"])


@pytest.fixture(scope="module")
def joint(spanish, tiny_model, fit):
    nlp = spacy.blank("xx")
    nlp.add_pipe("fog_parser", config={"model": tiny_model, "ud_rules": True})
    nlp.add_pipe("fog_morphologizer", config={"by_feature": True})
    examples = list(train_corpus(str(spanish.treebanks[0].path("train")))(nlp))
    return fit(nlp, examples, steps=15), examples


@pytest.fixture
def nlp(joint, spanish):
    nlp = pickle.loads(pickle.dumps(joint[0]))
    shim = nlp.get_pipe("fog_morphologizer").shim
    shim.saved = morphologizer_for(shim.saved, feature_table(spanish))
    return nlp


def features(nlp, text, **given):
    words = text.split()
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1), **given))
    return [str(token.morph) for token in doc]


def test_a_bundles_score_is_the_sum_of_its_values():
    bundles = ["_", "A=1", "A=2|B=1"]
    values = sorted(values_of(bundles))
    weights = dict(zip(values, [1.0, 2.0, 4.0, 8.0, 16.0], strict=True))
    wanted = [weights[a] + weights[b] for a, b in (("A=", "B="), ("A=1", "B="), ("A=2", "B=1"))]
    found = FeatureValues(values, bundles).summed(np.array([*weights.values()]))
    assert np.diff(found) == pytest.approx(np.diff(wanted))


def test_it_learns_by_feature(joint):
    assert joint[0].evaluate(joint[1])["morph_acc"] == 1


def test_the_table_gives_a_bundle_that_was_never_trained(joint, nlp):
    assert FINITE.format(2) not in joint[0].get_pipe("fog_morphologizer").labels
    assert features(nlp, "tú hablas")[1] == FINITE.format(2)


def test_a_given_tag_decides_the_features(nlp):
    assert features(nlp, "tú canta", pos=["PRON", "NOUN"])[1] in ("Number=Sing", "Number=Plur")


def test_the_table_mends_what_the_validator_refuses(joint, nlp):
    def errors(nlp):
        (parsed,) = doc_to_sentences(nlp("habla a menudo"))
        parsed.comments.append("# sent_id = 1")
        validator = Validator(lang="es", level=4, output=None)
        state = validator.validate_file_handle(io.StringIO(format_sentence(parsed)))
        return {incident.testid for incident in state.error_tracker if incident.is_error()}

    assert {kind[:7] for kind in errors(joint[0])} == {"rel-upo", "feature"}
    assert errors(nlp) == set()
    assert features(nlp, "habla a menudo")[1:] == ["ExtPos=ADV", "Number=Sing"]


@pytest.mark.parametrize(
    "label, tag, predicted, is_fixed, wanted",
    [
        ("case", "NOUN", "ADP", True, "ADP"),
        ("advmod", "ADP", "ADP", True, "ADV"),
        ("det", "DET", "ADV", False, None),
        ("obl:arg", "NOUN", "PROPN", True, None),
    ],
)
def test_an_external_tag_fits_the_label(label, tag, predicted, is_fixed, wanted):
    assert external_tag(label, tag, predicted, is_fixed=is_fixed) == wanted


def test_the_table_survives_disk_and_pickle(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert features(copy, "tú hablas")[1] == FINITE.format(2)


def test_threads_and_memory_zones_share_a_cache_that_keeps_being_emptied(nlp, monkeypatch):
    texts = [f"tú hablas cosa{number}s canta a menudo" for number in "abcdefghij" * 4]
    alone = pickle.loads(pickle.dumps(nlp))
    wanted = [features(alone, text) for text in texts]
    monkeypatch.setattr("spacy_distparse.words.readings.choice._CACHE_BYTES", 500)
    for _ in range(2):
        with nlp.memory_zone():
            assert [features(nlp, text) for text in texts] == wanted
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: features(nlp, text), texts)) == wanted
    assert 0 < nlp.get_pipe("fog_morphologizer").readings.offsets.size < 1000


def test_further_training_overrules_the_table(nlp, tmp_path):
    """With a new bundle for a listed form, and a known bundle for another tag."""
    taught = [replace(SENTENCES[0], feats=["Number=Plur", "Aspect=Imp|VerbForm=Fin"])]
    write_conllu(tmp_path / "own.conllu", taught)
    examples = list(train_corpus(str(tmp_path / "own.conllu"))(nlp))
    optimizer = create_optimizer(0.02)
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    assert features(nlp, "tú canta") == taught[0].feats


def test_any_other_language_gets_universal_features_only(spanish):
    table = universal_table([spanish])
    assert "Number=Sing" in table["classes"]
    assert not any("Style" in bundle for bundle in table["classes"])


def test_a_table_with_values_that_were_not_learned_is_refused(joint):
    saved = joint[0].get_pipe("fog_morphologizer").shim.saved
    with pytest.raises(DistparseError, match="has not learned Case=, Case=Erg"):
        morphologizer_for(saved, {"classes": ["Case=Erg"]})


def test_a_teachers_probabilities_are_learned_from_docs_and_from_memory(joint, tmp_path):
    nlp = pickle.loads(pickle.dumps(joint[0]))
    head, backbone = nlp.get_pipe("fog_morphologizer"), nlp.get_pipe("fog_parser").backbone
    misc = ["_", "OtherFeats=Person:2:0.25;Tense::0.125;Case:Erg:0.5;Mood:Ind|SpaceAfter=No"]
    write_conllu(tmp_path / "own.conllu", [replace(SENTENCES[0], misc=misc)])
    read = mixed_corpus(str(tmp_path), None, None, 1, 1, noise=0, unit="paragraph", endless=False)
    streamed = training_batch(backbone, list(read(nlp)), [head])
    kept = InMemoryCorpus.read(backbone, [head], read(nlp)).batch(np.arange(1), range(2))

    values = head.description["values"]
    doubts = {"Person=2": 0.25, "Person=3": 0.75, "Tense=": 0.125, "Tense=Pres": 0.875}
    scores, wanted = torch.randn(4, len(values)), 0
    for name in {value.partition("=")[0] for value in values}:
        own = [place for place, value in enumerate(values) if value.startswith(f"{name}=")]
        for word, bundle in enumerate(SENTENCES[0].feats):
            shares = {f"{name}={parsed(bundle).get(name, '')}": 1.0} | (doubts if word else {})
            right = torch.tensor([shares.get(values[place], 0.0) for place in own])
            wanted += torch.nn.functional.cross_entropy(scores[word, own], right)
    torch.testing.assert_close(head.class_loss(scores[:2], streamed.classes[head]), wanted)
    torch.testing.assert_close(head.class_loss(scores, kept.classes[head]), wanted)


def test_text_with_a_rare_value_is_sampled_up(tmp_path):
    def with_person(form, person):
        own = sentence([f"{form} VERB {FINITE.format(person)} 0 root"])
        return replace(own, comments=["# newpar"])

    write_conllu(
        tmp_path / "own.conllu", [with_person("habla", 3)] * 39 + [with_person("hablo", 1)]
    )
    read = mixed_corpus(str(tmp_path), None, None, 1, 1, noise=0, endless=False, rare_share=0.1)
    forms = [example.reference[0].text for example in read(spacy.blank("es"))]
    assert (forms.count("habla"), forms.count("hablo")) == (39, 2)


def test_a_student_gets_its_teachers_table_and_no_refused_feature(nlp, spanish, tmp_path):
    """The teacher has never seen "hablas", and the treebank has a style that UD refuses."""
    nlp.get_pipe("fog_morphologizer").network.weight.data *= 0.01  # It is in doubt.
    nlp.to_disk(teacher := tmp_path / "teacher")
    (tmp_path / "text.txt").write_text("tú canta\n\nhablo cosas\n" * 10, "utf-8")
    list(label_text(tmp_path / "text.txt", str(teacher), labelled := tmp_path / "labelled"))
    assert "OtherFeats=Number:" in format_sentence([*read_conllu(find_shards(labelled)[0])][1])

    train = spanish.treebanks[0].path("train")
    options = {"train": train, "dev": train, "width": 16, "passes": 5, "batch_words": 50}
    train_student(labelled, str(teacher), tmp_path / "student", in_memory=True, **options)
    student = spacy.load(tmp_path / "student")
    assert features(student, "tú hablas", pos=["PRON", "VERB"])[1] == FINITE.format(2)
    own, theirs = (each.get_pipe("fog_morphologizer").description for each in (student, nlp))
    assert own["tags"] == theirs["tags"]
