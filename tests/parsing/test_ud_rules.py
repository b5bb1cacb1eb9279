"""Labels and tags that keep the UD validator's rules."""

import io
from itertools import product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.util import load_config
from udtools import Validator

from spacy_distparse import doc_to_sentences
from spacy_distparse.parsing.ud_rules import ud_rules
from spacy_distparse.treebank.conllu import format_sentence
from spacy_distparse.workflows.project.configs import config_path

LABELS = ["ROOT", "nsubj", "obj", "det", "punct", "conj", "nsubj:outer"]
TAGS = ["NOUN", "DET", "PUNCT"]


def is_valid(heads, labels, tags):
    """The rules as the guidelines put them, for `LABELS` and `TAGS`."""
    for word, (head, label, tag) in enumerate(zip(heads, labels, tags, strict=True), 1):
        children = [own for own, above in zip(labels, heads, strict=True) if above == word]
        leaves = {"punct": {"punct"}, "det": {"det", "punct", "conj"}}
        if (
            max(children.count("nsubj"), children.count("obj")) > 1
            or (label != "ROOT" and (label == "punct") != (tag == "PUNCT"))
            or (label == "det" and tag != "DET")
            or (label == "conj" and head > word)
            or not set(children) <= leaves.get(label, set(LABELS))
        ):
            return False
    return True


@pytest.mark.parametrize("heads", [[0, 1, 1, 1], [2, 3, 0, 3], [4, 1, 4, 0]])
@pytest.mark.parametrize("seed", range(4))
def test_the_choice_is_the_best_of_all_valid_ones(heads, seed):
    random, words = np.random.default_rng(seed), np.arange(4)
    label_scores, tag_scores = (random.normal(size=(4, len(each))) for each in (LABELS, TAGS))
    label_scores[(np.array(heads) == 0)[:, None] != (np.array(LABELS) == "ROOT")] = -np.inf
    best = max(
        (label_scores[words, labels].sum() + tag_scores[words, tags].sum(), labels, tags)
        for labels in product(*(np.flatnonzero(np.isfinite(row)) for row in label_scores))
        for tags in product(range(len(TAGS)), repeat=4)
        if is_valid(heads, [LABELS[i] for i in labels], [TAGS[i] for i in tags])
    )
    lengths = np.array([4], dtype=np.int32)
    labels, tags, _ = ud_rules(LABELS, TAGS).choose(heads, lengths, label_scores, tag_scores)
    assert (tuple(labels), tuple(tags)) == best[1:]


def test_spacys_labels_keep_one_subject_and_one_object_and_no_other_rule():
    names = ["ROOT", "nsubj", "nsubjpass", "dobj", "dative", "conj"]
    wanted = ["nsubj", "nsubjpass", "conj", "ROOT", "dobj", "dobj", "dobj"]
    scores = np.array([[3.0 * (name == own) for name in names] for own in wanted], np.float32)
    scores[0, names.index("conj")] = scores[4, names.index("dative")] = 2
    heads, lengths = np.array([4, 4, 4, 0, 4, 4, 6]), np.array([7], dtype=np.int32)
    tag_scores = np.eye(len(TAGS), dtype=np.float32)[np.arange(7) % len(TAGS)]
    labels, tags, _ = ud_rules(names, TAGS).choose(heads, lengths, scores, tag_scores)
    assert [names[i] for i in labels] == ["conj", *wanted[1:4], "dative", "dobj", "dobj"]
    assert tags.tolist() == tag_scores.argmax(1).tolist()


def test_other_schemes_have_no_rules():
    assert ud_rules(["ROOT", "sb", "oa"], TAGS) is None


@pytest.mark.parametrize("name", ["hamming", "distilled", "kuncoro"])
def test_the_papers_configs_leave_them_off(name):
    blocks = load_config(config_path(name))["components"].values()
    assert not any(block.get("ud_rules") for block in blocks)


def parser_with(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser", config=config)
    return nlp


@pytest.fixture(scope="module")
def jumbled(sample):
    """Text that no parser is sure of."""
    words = (sample / "text.txt").read_text("utf-8").split()
    random = np.random.default_rng(0)
    return [" ".join(random.choice(words, 12)) for _ in range(400)]


KINDS = ("too-many-", "rel-upos-", "upos-rel-", "right-to-left-", "leaf-punct", "leaf-cc")


def level_3_errors(docs, kinds=KINDS):
    sentences = [sentence for doc in docs for sentence in doc_to_sentences(doc)]
    for number, sentence in enumerate(sentences):
        sentence.comments.append(f"# sent_id = {number}")
    report = io.StringIO()
    validator = Validator(lang="en", level=3, output=report)
    validator.validate_file_handle(io.StringIO("".join(map(format_sentence, sentences))))
    return [line for line in report.getvalue().splitlines() if any(map(line.count, kinds))]


@pytest.mark.parametrize("config", [{}, {"marginals": True}, {"fast": False}])
def test_the_validator_is_content_and_heads_stay(jumbled, config):
    free, ruled = (list(parser_with(ud_rules=on, **config).pipe(jumbled)) for on in (False, True))
    assert len(level_3_errors(free)) > 10
    assert level_3_errors(ruled) == []
    assert [[t.head.i for t in doc] for doc in free] == [[t.head.i for t in doc] for doc in ruled]


def test_the_first_of_the_k_best_trees_is_the_parse(jumbled):
    nlp = parser_with(ud_rules=True)
    for doc in nlp.pipe(jumbled[:60]):
        for sent in doc.sents:
            (tree,) = nlp.get_pipe("fog_parser").kbest(sent, k=1)
            assert list(tree.deps) == [token.dep_ for token in sent]


def test_given_labels_and_tags_stay_even_against_the_rules():
    nlp = parser_with(ud_rules=True, overwrite=False)
    doc = Doc(nlp.vocab, ["Dogs", "cats", "chase", "the", "mice"])
    for token in doc[:2]:
        token.head, token.dep_ = doc[2], "nsubj"
    doc[3].pos_ = "PUNCT"
    doc = nlp(doc)
    assert [token.dep_ for token in doc[:2]] == ["nsubj", "nsubj"]
    assert doc[3].pos_ == "PUNCT"


@pytest.mark.parametrize("config", [{}, {"marginals": True}])
def test_punctuation_crosses_no_arc_and_other_words_keep_their_heads(jumbled, config):
    def crossings(docs):
        return level_3_errors(docs, ("punct-is-nonproj", "punct-causes-nonproj"))

    config = config | {"decoder": {"@misc": "distparse.ChuLiuEdmonds.v1"}}
    free = list(parser_with(ud_rules=False, **config).pipe(jumbled))
    nlp = parser_with(ud_rules=True, **config)
    ruled = list(nlp.pipe(jumbled))
    assert len(crossings(free)) > 5
    assert crossings(ruled) == []
    for before, doc in zip(free, ruled, strict=True):
        moved = [old for old, new in zip(before, doc, strict=True) if old.head.i != new.head.i]
        assert {token.dep_ for token in moved} <= {"punct"}
        for token in moved:
            sentence = doc[token.i].sent
            (tree,) = nlp.get_pipe("fog_parser").kbest(sentence, k=1)
            heads = [(word.head != word) * (word.head.i - sentence.start + 1) for word in sentence]
            assert list(tree.heads) == heads
            assert doc[token.i]._.head_confidence > 0
