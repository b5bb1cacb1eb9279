"""Code that was written for en_core_web_sm runs on `load("en_core")`."""

import pickle
import random
from functools import cache

import numpy as np
import pytest
import spacy
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.pipeline.dep_parser import parser_score
from spacy.pipeline.morphologizer import morphologizer_score
from spacy.pipeline.tagger import tagger_score
from spacy.tokens import Span
from spacy.training import Example

import spacy_distparse
from spacy_distparse.errors import DistparseError

TEXT = "Anna Smith bought two houses in Lisbon.\nThe museum has a shuttle, which NASA donated."
WRITES = {
    "tagger": lambda token: (token.tag_, str(token.morph)),
    "parser": lambda token: (token.head.i, token.dep_),
    "lemmatizer": lambda token: token.lemma_,
    "ner": lambda token: (token.ent_iob_, token.ent_type_),
}
ENABLED = ["tok2vec", *WRITES]
DISABLED = ["senter", "attribute_ruler"]


def load(**options):
    return spacy_distparse.load("en_core", **options)


def written(nlp, names=WRITES):
    doc = nlp(TEXT)
    return {name: [WRITES[name](token) for token in doc] for name in names}


shared = cache(load)


def test_it_annotates_as_spacys_english_pipelines_do():
    doc = shared()(TEXT)
    assert [token.text for token in doc] == [token.text for token in spacy.blank("en")(TEXT)]
    assert [token.dep_ for token in doc[:8]] == (
        ["compound", "nsubj", "ROOT", "nummod", "dobj", "prep", "pobj", "punct"]
    )
    assert [(entity.text, entity.label_) for entity in doc.ents] == (
        [("Anna Smith", "PERSON"), ("two", "CARDINAL"), ("Lisbon", "GPE"), ("NASA", "ORG")]
    )
    assert [chunk.text for chunk in doc.noun_chunks] == (
        ["Anna Smith", "two houses", "Lisbon", "The museum", "a shuttle", "which", "NASA"]
    )
    assert (doc[2].tag_, doc[2].pos_, doc[2].lemma_) == ("VBD", "VERB", "buy")
    assert str(doc[4].morph) == "Number=Plur"
    assert (doc[8].tag_, doc[8].pos_, doc[8].lemma_) == ("_SP", "SPACE", "\n")
    assert doc[11].pos_ == "VERB" and len(list(doc.sents)) == 2
    assert doc[4]._.arc_confidence > 0.9
    assert shared().get_pipe("parser").kbest(doc[:8], k=2)[0].deps[4] == "dobj"


def test_no_word_has_two_subjects_or_two_objects():
    words = TEXT.replace(".", "").split()
    jumbled = [" ".join(random.Random(seed).sample(words, 12)) for seed in range(300)]

    def most(nlp):
        labels = ([c.dep_ for c in token.children] for doc in nlp.pipe(jumbled) for token in doc)
        return max(own.count(label) for own in labels for label in ("nsubj", "dobj"))

    assert most(load(config={"components.parser.ud_rules": False})) > 1
    assert most(shared()) == 1


def test_names_and_labels():
    assert shared().pipe_names == ENABLED
    assert set(shared().component_names) == {*ENABLED, *DISABLED}
    assert {"PERSON", "ORG", "GPE", "DATE", "MONEY"} < set(shared().get_pipe("ner").labels)
    assert {"dobj", "pobj", "ROOT"} < set(shared().pipe_labels["parser"])


@pytest.mark.parametrize("how", ["disable", "exclude"])
@pytest.mark.parametrize("name", [*ENABLED, *DISABLED])
def test_switching_one_off_changes_no_other(how, name):
    rest = [other for other in WRITES if other != name]
    nlp = load(**{how: [name]})
    assert nlp.pipe_names == [other for other in ENABLED if other != name]
    assert written(nlp, rest) == written(shared(), rest)


@pytest.mark.parametrize("names", [["ner"], ["tok2vec", "tagger", "attribute_ruler", "lemmatizer"]])
def test_enabling_a_few(names):
    wanted = [name for name in names if name in WRITES]
    expected = written(shared(), wanted)
    assert written(load(enable=names), wanted) == expected
    with shared().select_pipes(enable=names):
        assert written(shared(), wanted) == expected


def test_the_senter_stands_in_for_the_parser_and_tok2vec_fills_the_tensor():
    nlp = load(exclude=["parser"])
    nlp.enable_pipe("senter")
    doc = nlp(TEXT)
    assert [sent.text for sent in doc.sents] == [sent.text for sent in shared()(TEXT).sents]
    assert not doc.has_annotation("DEP") and len(doc.tensor) == len(doc)


def test_vectors_and_similarity_work_as_loaded():
    nlp = shared()
    doc = nlp(TEXT)
    assert doc.tensor.shape == (len(doc), 96) and doc.has_vector and doc[2].vector.any()
    assert np.array_equal(load(enable=["tok2vec"])(TEXT).tensor, doc.tensor)
    assert np.array_equal([*nlp.pipe(["Hi.", TEXT, ""])][1].tensor, doc.tensor)
    cats, dogs, other = map(nlp, ["The cats sleep.", "The dogs bark.", "Why, yes, of course!"])
    with pytest.warns(UserWarning, match="W007"):  # as in en_core_web_sm: these are no word vectors
        assert 1 > cats.similarity(dogs) > cats.similarity(other) > 0
    assert doc[:2].vector_norm == pytest.approx(np.linalg.norm(doc.tensor[:2].mean(0)))


def test_its_scores_are_those_that_spacy_gives():
    nlp = shared()
    gold = nlp(TEXT)
    gold[4].dep_, gold[4].tag_ = "attr", "NN"
    scores = nlp.evaluate([Example(nlp.make_doc(TEXT), gold)])
    examples = [Example(nlp(TEXT), gold)]
    expected = parser_score(examples) | tagger_score(examples) | morphologizer_score(examples)
    assert {name: scores[name] for name in expected} == expected
    assert scores["dep_uas"] > scores["dep_las"]
    assert scores["dep_las_per_type"]["attr"]["r"] == 0


@pytest.mark.parametrize("name", WRITES)
def test_a_scorer_is_used_from_a_config_and_as_an_attribute(name):
    nlp = load(config={f"components.{name}.scorer": {"@scorers": "spacy.senter_scorer.v1"}})
    component, examples = nlp.get_pipe(name), [Example(nlp(TEXT), nlp(TEXT))]
    assert component.score(examples) == {"sents_p": 1, "sents_r": 1, "sents_f": 1}
    component.scorer = lambda examples, **_: {"mine": len(examples)}
    assert nlp.evaluate(examples)["mine"] == 1


def test_a_few_updates_teach_it_new_labels_and_harm_no_other():
    pytest.importorskip("torch", reason="training needs torch")
    nlp, text = load(), "Anna bought a Vespa."
    nlp.get_pipe("ner").add_label("VEHICLE")
    assert written(nlp) == written(shared())
    gold = nlp(text)
    gold[3].tag_, gold[3].dep_, gold.ents = "BRAND", "goods", [Span(gold, 3, 4, "VEHICLE")]
    optimizer = nlp.get_pipe("parser").create_optimizer()
    for _ in range(20):
        nlp.update([Example(nlp.make_doc(text), gold)], sgd=optimizer)
    assert [(t.tag_, t.dep_, t.ent_type_) for t in nlp(text)[1:4]] == (
        [("VBD", "ROOT", ""), ("DT", "det", ""), ("BRAND", "goods", "VEHICLE")]
    )


def test_the_lemmatizer_has_a_mode_that_cannot_be_changed():
    lemmatizer = shared().get_pipe("lemmatizer")
    assert lemmatizer.mode == "rule"
    with pytest.raises(AttributeError):
        lemmatizer.mode = "lookup"


@pytest.mark.parametrize("how", ["exclude", "disable"])
@pytest.mark.parametrize("host", ["en_core", "en_core_web_sm"])
def test_a_parser_that_is_added_speaks_its_pipelines_labels(host, how):
    if host != "en_core":
        pytest.importorskip(host, reason=f"needs {host}")
    nlp = spacy.load(host, **{how: ["parser"]})
    nlp.add_pipe("fog_parser")
    assert [token.dep_ for token in nlp(TEXT)[4:7]] == ["dobj", "prep", "pobj"]


def test_rulers_and_mergers():
    nlp = load()
    ruler = nlp.add_pipe("entity_ruler", before="ner")
    ruler.add_patterns([{"label": "CRAFT", "pattern": "shuttle"}])
    nlp.get_pipe("attribute_ruler").add([[{"ORTH": "houses"}]], {"LEMMA": "home"})
    nlp.add_pipe("merge_entities")
    doc = nlp(TEXT)
    assert (doc[0].text, doc[0].dep_, doc[3].lemma_) == ("Anna Smith", "nsubj", "home")
    assert [entity.label_ for entity in doc.ents] == ["PERSON", "CARDINAL", "GPE", "CRAFT", "ORG"]


def test_matchers_and_displacy():
    doc, matcher = shared()(TEXT), DependencyMatcher(shared().vocab)
    preposition = {"RIGHT_ID": "p", "RIGHT_ATTRS": {"DEP": "prep"}}
    noun = {"LEFT_ID": "p", "REL_OP": ">", "RIGHT_ID": "n", "RIGHT_ATTRS": {"DEP": "pobj"}}
    matcher.add("place", [[preposition, noun]])
    assert [tokens for _, tokens in matcher(doc)] == [[5, 6]]
    assert "dobj" in displacy.render(doc) and "GPE" in displacy.render(doc, style="ent")
    assert Span(doc, 0, 2).root.text == "Smith"


def test_it_loads_by_path_and_survives_saving(tmp_path):
    nlp = spacy.load(spacy_distparse.path("en_core"))
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert copy.pipe_names == ENABLED
        assert written(copy) == written(shared())


def test_the_parser_alone():
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser", config={"pretrained": "en_core"})
    assert written(nlp, ["parser"]) == written(shared(), ["parser"])


def test_an_unknown_name_lists_the_ready_ones():
    with pytest.raises(DistparseError, match="en_core, en_core_trf, en_ud"):
        spacy_distparse.load("en_core_web_sm")


@pytest.mark.parametrize("pretrained", ["en_ud", "en_core"])
def test_a_rulers_rules_on_labels_see_the_new_parsers(pretrained):
    """spaCy's pipelines correct their tags by such rules, after their own parser."""
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"ORTH": "has"}]], {"POS": "AUX"})
    ruler.add([[{"ORTH": "has", "DEP": {"IN": ["ROOT", "relcl"]}}]], {"POS": "VERB"})
    nlp.add_pipe("fog_parser", config={"pretrained": pretrained})
    doc = nlp("The man who has a dog has left.")
    assert [token.pos_ for token in doc if token.text == "has"] == ["VERB", "AUX"]


def test_a_rulers_rules_stay_whole_for_a_thread_while_another_prepares_them(monkeypatch):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"ORTH": "has"}]], {"POS": "AUX"})
    ruler.add([[{"ORTH": "has", "DEP": "ROOT"}]], {"POS": "X"})
    rules = nlp.add_pipe("fog_parser").label_rules
    doc = nlp("He has it.")
    ruler.add([[{"ORTH": "it"}]], {"POS": "PRON"})

    def meanwhile(*_):
        rules.apply([doc], is_ud=True)

    monkeypatch.setattr(type(ruler), "add_patterns", meanwhile)
    doc[1].pos_ = "AUX"
    rules.waiting([])
    assert doc[1].pos_ == "X"


@pytest.mark.parametrize("pretrained", ["en_ud", "en_core"])
def test_in_place_of_en_core_web_sms_parser_it_harms_no_tag(pretrained):
    pytest.importorskip("en_core_web_sm", reason="needs en_core_web_sm")
    text = "The museum has a shuttle, which NASA donated. This is rare."
    nlp = spacy.load("en_core_web_sm", exclude=["parser"])
    nlp.add_pipe("fog_parser", config={"pretrained": pretrained})
    docs = nlp(text), spacy.load("en_core_web_sm")(text)
    ours, theirs = ([(t.pos_, t.tag_, t.lemma_) for t in doc] for doc in docs)
    assert ours == theirs
    assert {"which", "This"} < {chunk.text for chunk in docs[0].noun_chunks}
