"""Lemmatizers without a classifier, on small invented languages."""

import itertools
import json
from collections import Counter

import pytest

from spacy_distparse.words.lemma_lists import WordList
from spacy_distparse.words.lemmatization.learning import learn_lemmas
from spacy_distparse.words.lemmatization.lemmatizer import Lemmas

STEMS = ["".join(letters) for letters in itertools.product("bdgkpt", "aeo", "mns")]
FEMININE, MASCULINE = "Case=Nom|Gender=Fem", "Case=Gen|Gender=Masc"
# A final -a is a feminine nominative, or a masculine genitive.
DECLINED = Counter(
    (stem + "a", "NOUN", *((FEMININE, stem + "a") if number % 2 else (MASCULINE, stem)))
    for number, stem in enumerate(STEMS)
)


def learned(rows, readings=()):
    words = WordList()
    words.readings = list(readings)
    description = learn_lemmas(Counter(rows), words, {"width": 0})
    lemmas = Lemmas(json.loads(json.dumps(description)))
    lemmas.check()
    return lemmas


def test_features_choose_among_the_rules():
    lemmas = learned(DECLINED)
    assert lemmas.look_up("vira", "NOUN", FEMININE) == "vira"
    assert lemmas.look_up("vira", "NOUN", MASCULINE) == "vir"
    assert lemmas.look_up("vira", "NOUN", "Case=Gen|Gender=Masc|Number=Sing") == "vir"


def test_a_known_word_keeps_its_lemma_under_wrong_features():
    lemmas = learned(DECLINED)
    for word, upos, _, lemma in DECLINED:
        assert lemmas.look_up(word, upos, "") == lemma


def test_features_tell_a_known_forms_lemmas_apart():
    rows = {("suis", "VERB", "Person=1", "être"): 9, ("suis", "VERB", "Person=2", "suivre"): 2}
    lemmas = learned(DECLINED + Counter(rows))
    found = [lemmas.look_up("suis", "VERB", feats) for feats in ("Person=1", "Person=2", "")]
    assert found == ["être", "suivre", "être"]


def test_a_cut_takes_off_suffixes_that_were_never_seen_together():
    tails = ["".join(tail) for tail in itertools.product(["im", "in", "i"], ["de", "den", "e", ""])]
    rows = [(stem + "ler", "NOUN", "", stem) for stem in STEMS]
    rows += [
        (f"{stem}ler{tail}", "NOUN", "", stem) for stem, tail in zip(STEMS, tails, strict=False)
    ]
    assert learned(rows).look_up("evlerimiz", "NOUN", "") == "ev"


def test_every_listed_form_gets_its_lemma_and_only_the_odd_ones_are_stored():
    readings = [(stem + "o", "VERB", "Person=1", stem + "ar") for stem in STEMS]
    readings += [("quepo", "VERB", "Person=1", "caber"), ("fui", "VERB", "Person=1", "ser")]
    lemmas = learned({("es", "AUX", "Person=3", "ser"): 3}, readings)
    assert [lemmas.look_up(*row[:3]) for row in readings] == [row[3] for row in readings]
    assert lemmas.look_up("fui", "AUX", "Person=1") == "ser"
    stored = {key.split()[1] for key in lemmas.description["lexicon"]}
    assert stored == {"es", "fui", "quepo"}


def test_a_treebank_has_the_last_word_unless_its_lemma_is_invented():
    readings = [("conoces", "VERB", "", "conocer"), ("fui", "VERB", "", "ser")]
    rows = [("conoces", "VERB", "", "conoz"), ("fui", "VERB", "", "ir"), ("va", "VERB", "", "ir")]
    lemmas = learned(rows, readings)
    assert [lemmas.look_up(word, "VERB") for word in ("conoces", "fui")] == ["conocer", "ir"]


@pytest.mark.parametrize(("word", "lemma"), [("İlişki", "ilişki"), ("Işık", "ışık")])
def test_turkish_capitals_get_their_own_small_letters(word, lemma):
    rows = [(stem.title(), "NOUN", "", stem) for stem in STEMS] + [("İş", "NOUN", "", "iş")]
    assert learned(rows).look_up(word, "NOUN") == lemma


def test_a_quoted_turkish_word_leaves_the_capital_i_of_another_language_alone():
    rows = [(stem.title(), "NOUN", "", stem) for stem in (*STEMS, "idea", "isla")]
    lemmas = learned([*rows, ("İzmir", "PROPN", "", "izmir")])
    assert lemmas.look_up("Intervalo", "NOUN") == "intervalo"


def test_a_word_seen_only_at_a_sentences_start_or_as_a_verb_is_known_elsewhere():
    rows = [("My", "PRON", "", "já"), ("jsou", "VERB", "", "být"), ("je", "AUX", "", "být")]
    lemmas = learned([*DECLINED, *rows])
    assert [lemmas.look_up("my", "PRON"), lemmas.look_up("jsou", "AUX")] == ["já", "být"]


def test_named_weights_rate_as_their_names_say():
    classes = [json.dumps(["lower", *pair]) for pair in (("as", "a"), ("a", "a"))]
    weights = {"NOUN:": {"0": 1.0, "1": 0.0, "same": 0.25}, "-ss": {"1": 2.0}, "NOUN:Aa": {"0": -8}}
    lemmas = Lemmas({"classes": classes, "lexicon": {}, "weights": weights})
    assert lemmas.lead(lemmas.offers("cats", "NOUN", {}), "", "cat") == 0.75
    assert lemmas.lead(lemmas.offers("boss", "NOUN", {}), "Number=Plur", "boss") == 1.25
    assert lemmas.look_up("Cats", "NOUN") == "cats"


def test_a_word_keeps_its_entry_when_its_plain_spelling_needs_none():
    rows = [(mark, "PUNCT", "", mark) for mark in '".,'] + [("”", "PUNCT", "", '"')] * 2
    assert learned([*DECLINED, *rows]).look_up("”", "PUNCT") == '"'


def test_a_name_with_a_curly_apostrophe_gets_the_lemma_of_a_straight_one():
    lemmas = learned([(f"{stem.title()}'da", "PROPN", "", stem.title()) for stem in STEMS])
    assert lemmas.look_up("Ankara’da", "PROPN") == "Ankara"
    assert lemmas.look_up("O’Brien", "PROPN") == "O’Brien"
