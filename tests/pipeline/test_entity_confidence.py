"""An entity's confidence is its calibrated marginal, and lasts as long as the entity does."""

import pickle
from itertools import product

import numpy as np
import pytest
import spacy
from spacy.pipeline.functions import merge_entities
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

import spacy_distparse
from spacy_distparse.pipeline.training.entity_calibration import (
    fit_span_calibration,
    is_right,
)
from spacy_distparse.runtime.decoding.spans import best_spans
from spacy_distparse.runtime.kernels.instructions import best_instructions
from spacy_distparse.runtime.kernels.matrices import FloatLayer

pytestmark = pytest.mark.filterwarnings("error:.*W10[12]")
TEXT = "Anna Smith flew to New York on Monday. Nothing happened.\n\nThen NASA called Jordan."


@pytest.fixture(scope="module")
def nlp():
    return spacy_distparse.load("en_core")


def values(text):
    return [(span.text, span.label_, span._.entity_confidence) for span in text.ents]


def decode(scores, temperature=1, tokens=None):
    words, classes = scores.shape
    weights = np.eye(classes, dtype=np.float32)
    layer = FloatLayer(weights, np.zeros(classes, np.float32), best_instructions(), -np.inf)
    tokens = np.arange(words) if tokens is None else np.array(tokens)
    columns = np.zeros((2, tokens[-1] + 1), dtype=np.uint64)
    ids, starts = np.arange(1, classes, dtype=np.uint64), np.zeros(words, np.uint8)
    scaling = temperature, 1, np.zeros(classes)
    shares = best_spans(layer, scores.astype(np.float32), starts, tokens, ids, columns, *scaling)
    return columns, shares


def spans_of(path):
    """(start, end, label) for a sequence of classes, or None if it is ill-formed."""
    spans, opened = set(), None
    for word, (label, place) in enumerate(divmod(each - 1, 4) for each in path):
        goes_on = label >= 0 and place in (1, 2)
        if goes_on != bool(opened) or (opened and opened[1] != label):
            return None
        opened = opened or (word, label)
        if label < 0 or place >= 2:
            spans |= {(opened[0], word + 1, label + 1)} if label >= 0 else set()
            opened = None
    return None if opened else spans


@pytest.fixture(scope="module")
def paths():
    found = ((path, spans_of(path)) for path in product(range(9), repeat=5))
    return [(path, spans) for path, spans in found if spans is not None]


@pytest.mark.parametrize("temperature", [1, 2.5])
@pytest.mark.parametrize("seed", range(10))
def test_marginals_are_sums_over_all_well_formed_sequences(paths, seed, temperature):
    scores = 3 * np.random.default_rng(seed).normal(size=(5, 9))
    weights = np.exp([scores[range(5), path].sum() / temperature for path, _ in paths])
    best = paths[weights.argmax()][1]
    (states, labels), shares = decode(scores, temperature)
    assert np.flatnonzero(states == 3).tolist() == sorted(start for start, _, _ in best)
    assert np.count_nonzero(labels) == sum(end - start for start, end, _ in best)
    for span in best:
        total = weights[[span in spans for _, spans in paths]].sum() / weights.sum()
        assert shares[span[0]] == pytest.approx(total, abs=2e-3) and labels[span[0]] == span[2]


def test_extreme_scores_of_a_long_span_give_a_probability():
    scores = np.zeros((3000, 5))
    scores[0, 1] = scores[1:-1, 2] = scores[-1, 3] = 500
    assert 0.999 < decode(scores)[1][0] < 1


def test_two_entities_that_meet_in_a_token_leave_it_to_the_later():
    scores = 20 * np.eye(9)[[1, 3, 5, 7]]
    columns, shares = decode(scores, tokens=[0, 1, 1, 2])
    assert columns.tolist() == [[3, 3, 1], [1, 2, 2]] and shares[:2].min() > 0.99


def test_a_clear_name_is_surer_than_an_ambiguous_one(nlp):
    found = {text: value for text, _, value in values(nlp(TEXT))}
    assert 0 < found["Jordan"] < found["Anna Smith"] <= 1 and found["Anna Smith"] > 0.9


def test_a_batch_changes_no_value(nlp):
    texts = [TEXT, "", " ", "Nothing.", "Paris", "London"]
    assert list(map(values, nlp.pipe(texts))) == [values(nlp(text)) for text in texts]


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: next(
            DocBin(store_user_data=True)
            .from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
            .get_docs(doc.vocab)
        ),
        Doc.copy,
        merge_entities,
    ],
)
def test_copies_and_merges_keep_the_values(nlp, copy):
    assert values(copy(nlp(TEXT))) == values(nlp(TEXT))


def test_several_processes_keep_the_values(nlp):
    assert list(map(values, nlp.pipe([TEXT] * 2, n_process=2))) == [values(nlp(TEXT))] * 2


@pytest.mark.parametrize("from_bytes", [False, True])
def test_slices_keep_the_values_and_can_be_joined_in_any_order(nlp, from_bytes):
    doc = Doc(nlp.vocab).from_bytes(nlp(TEXT).to_bytes()) if from_bytes else nlp(TEXT)
    sentences = list(doc.sents)[::-1]
    pieces = [sentence.as_doc(copy_user_data=True) for sentence in sentences]
    assert list(map(values, pieces)) == list(map(values, sentences))
    joined = Doc.from_docs([*pieces, doc])
    assert values(joined) == [value for part in (*sentences, doc) for value in values(part)]


def test_a_slice_carries_nothing_of_the_other_entities(nlp):
    doc = nlp(TEXT)
    secret = np.uint64(doc.vocab.strings["NASA"]).tobytes()
    assert secret not in doc[:9].as_doc(copy_user_data=True).to_bytes()


def test_only_a_predicted_span_with_its_label_has_a_value(nlp):
    doc = nlp(TEXT)
    assert Span(doc, 4, 6, "GPE")._.entity_confidence > 0.5
    others = [(4, 6, "ORG"), (4, 5, "GPE"), (5, 6, "GPE"), (4, 7, "GPE"), (4, 4, "GPE"), (4, 6)]
    assert {Span(doc, *place)._.entity_confidence for place in others} == {None}
    assert Span(doc[:5].as_doc(copy_user_data=True), 4, 5, "GPE")._.entity_confidence is None
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:7])
    assert Span(doc, 4, 5, "GPE")._.entity_confidence is None


def test_an_entity_that_was_set_has_none_and_a_second_run_loses_nothing(nlp):
    doc = nlp.make_doc(TEXT)
    doc.set_ents([Span(doc, 0, 2, "PERSON")], default="unmodified")
    first, *rest = values(nlp(doc))
    assert first[2] is None
    assert rest == [(text, label, pytest.approx(p)) for text, label, p in values(nlp(TEXT))[1:]]
    assert values(nlp(doc)) == [first, *rest]


def test_the_parsers_setting_switches_it_off(nlp, monkeypatch):
    doc = nlp(TEXT)
    monkeypatch.setattr(nlp.get_pipe("parser"), "confidence", False)
    doc.ents = []
    assert {value for _, _, value in values(nlp(doc))} == {None}


def test_the_fit_finds_how_overconfident_a_model_is():
    generator = np.random.default_rng(0)
    log_odds = generator.normal(2, 3, 20_000)
    labels = generator.choice(["A", "B"], len(log_odds))
    truth = 0.5 * log_odds - np.where(labels == "A", 1, 0)
    right = generator.random(len(log_odds)) < 1 / (1 + np.exp(-truth))
    fitted = fit_span_calibration(lambda _: 1 / (1 + np.exp(-log_odds)), labels, right)
    assert np.hstack(fitted.for_labels(["A", "B"])) == pytest.approx([1, 0.5, -1, 0], abs=0.07)


def test_only_annotated_tokens_judge_an_entity(nlp):
    tags = ["B-GPE", "I-GPE", "O", ""]
    reference = Doc(nlp.vocab, ["New", "York", "and", "Rome"], ents=tags)
    example = Example(Doc(nlp.vocab, ["New", "Yo", "rk", "and", "Rome"]), reference)
    spans = [(0, 3), (0, 1), (1, 3), (3, 4), (4, 5)]
    found = [is_right(example, *span, nlp.vocab.strings["GPE"]) for span in spans]
    assert found == [True, False, False, False, None]


def test_calibration_follows_the_dev_data_and_is_saved(tmp_path):
    nlp = spacy_distparse.load("en_core")
    recognizer, before = nlp.get_pipe("ner"), values(nlp(TEXT))
    recognizer.calibrate([Example(nlp.make_doc(TEXT), nlp.make_doc(TEXT))])
    assert values(nlp(TEXT)) == before
    examples = [Example(nlp(TEXT), nlp(TEXT)) for _ in range(40)]
    for example in examples[::2]:
        example.reference.ents = []
    recognizer.calibrate(examples)
    after = values(nlp(TEXT))
    assert [value for _, _, value in after] == pytest.approx([0.5] * len(before), abs=0.1)
    nlp.to_disk(tmp_path)
    assert values(spacy.load(tmp_path)(TEXT)) == after
