"""A language's table of readings, against a network whose scores the test sets."""

import random
from collections import Counter

import numpy as np
import pytest
from spacy.strings import StringStore

from spacy_distparse.treebank.conllu import Sentence
from spacy_distparse.words.lexicons.entries import Entry, finite
from spacy_distparse.words.readings.choice import Readings
from spacy_distparse.words.readings.clauses import clause_clues
from spacy_distparse.words.readings.combinations import recombined
from spacy_distparse.words.readings.endings import EndingTable, endings, spelling
from spacy_distparse.words.readings.learning import learn_readings
from spacy_distparse.words.readings.pronouns import with_certain_values

THIRD, SECOND, FIRST = (finite("Ind", "Pres", person) for person in ("3s", "2s", "1s"))
SINGULAR, PLURAL = "Number=Sing", "Number=Plur"
STEMS = [a + b for a in "bcdfg" for b in ("al", "ant", "ir")]
TREEBANK = Counter(
    {("VERB", f"{stem}a", THIRD): 20 for stem in STEMS}
    | {("NOUN", f"{stem}o", SINGULAR): 3 for stem in STEMS}
    | {("NOUN", f"{stem}os", PLURAL): 1 for stem in STEMS}
    | {("VERB", "soy", FIRST): 4, ("PRON", "tú", "Person=2"): 2}
)
LISTED = [
    Entry(stem + ending, f"{stem}ar", "VERB", feats)
    for stem in STEMS
    for ending, feats in (("a", THIRD), ("as", SECOND), ("o", FIRST))
]


def learned(first=TREEBANK, others=None, entries=LISTED, is_valid=lambda tag, value: True):
    def sentences(words):
        rows = Counter(words).elements()
        return [Sentence([form], upos=[tag], feats=[feats], heads=[0]) for tag, form, feats in rows]

    return learn_readings(sentences(first), sentences(others), entries, is_valid)


def allowed(table, tag):
    return {table["classes"][place] for place in table["tags"][tag]["classes"]}


def choose(table, scores, tags, forms, clauses=None, readings=None, **options):
    """The summaries are the scores themselves."""
    strings = StringStore([*forms])
    upos, ids = (np.array([strings[text] for text in own], np.uint64) for own in (tags, forms))
    readings, scores = readings or readings_of(table), np.array(scores, np.float32)
    return readings.choose(scores, upos, ids, strings, clauses or {}, **options)


def readings_of(table, lang="xx"):
    return Readings(table, lambda classes: lambda rows: rows.take(classes, 1), lang)


def choice(table, tag, form, **preferred):
    """`preferred` has the network's score for some bundles, and the others score 0."""
    scores = [[preferred.get(bundle, 0.0) for bundle in table["classes"]]]
    return table["classes"][choose(table, scores, [tag], [form]).classes[0]]


def offsets_of(readings, tag, forms):
    strings, scores = StringStore(forms), np.zeros((len(forms), len(readings.tags[tag][0])), "f")
    readings.offsets.add(tag, np.array([strings[own] for own in forms], np.uint64), strings, scores)
    return scores


def test_a_word_gets_only_the_bundles_of_its_tag():
    table = learned()
    assert choice(table, "NOUN", "xyz", **{THIRD: 50, PLURAL: 10}) == PLURAL
    assert choice(table, "SYM", "bala", **{THIRD: 50}) == "_"


def test_a_listed_form_gets_a_reading_that_no_treebank_has():
    assert choice(learned(), "VERB", "Balas", **{THIRD: 8}) == SECOND


def test_a_form_that_the_list_lacks_follows_its_ending_or_its_treebank():
    table = learned()
    assert choice(table, "VERB", "tuiteas", **{THIRD: 5}) == SECOND
    assert choice(table, "VERB", "soy", **{FIRST: 3}) == FIRST
    for bundle in FIRST, SECOND, THIRD:
        assert choice(table, "VERB", "hay", **{bundle: 3}) == bundle


def test_a_treebank_adds_a_reading_to_a_listed_form_but_one_slip_does_not():
    often, once = (TREEBANK + Counter({("VERB", "bala", FIRST): count}) for count in (9, 1))
    assert choice(learned(often), "VERB", "bala", **{FIRST: 3}) == FIRST
    assert choice(learned(once), "VERB", "bala", **{FIRST: 3}) == THIRD


def test_endings_settle_a_close_call_and_a_sure_network_overrules_them():
    table = learned(entries=[])
    assert choice(table, "NOUN", "gatos", **{SINGULAR: 1}) == PLURAL
    assert choice(table, "NOUN", "gatos", **{SINGULAR: 12}) == SINGULAR


def test_every_listed_form_has_exactly_its_own_readings():
    generator, bundles = random.Random(0), [FIRST, SECOND, THIRD]
    forms = {"".join(generator.choices("abc", k=generator.randint(1, 16))) for _ in range(600)}
    own = {form: set(generator.sample(bundles, generator.choice([1, 1, 2]))) for form in forms}
    entries = [Entry(form, form, "VERB", feats) for form in own for feats in own[form]]
    table = learned(Counter({("VERB", "x", bundle): 1 for bundle in bundles}), entries=entries)
    classes = np.array(table["classes"])[table["tags"]["VERB"]["classes"]]
    for form, offsets in zip(own, offsets_of(readings_of(table), "VERB", [*own]), strict=True):
        assert set(classes[offsets > -10]) == own[form]


@pytest.mark.parametrize("weight", [1, 0.5])
def test_the_compiled_offsets_follow_their_definition(weight, monkeypatch):
    """Also for a class that was added later, and while the cache is emptied again and again."""
    monkeypatch.setattr("spacy_distparse.words.readings.choice._CACHE_BYTES", 2000)
    generator = random.Random(0)
    forms = ["".join(generator.choices("aÉя😀1", k=generator.randint(1, 16))) for _ in range(400)]
    known = sorted({ending for form in forms[:200] for ending in endings(spelling(form))})

    def rows(share):
        chosen = generator.sample(known, int(share * len(known)))
        cells = [sorted(generator.sample(range(5), generator.randint(1, 3))) for _ in chosen]
        return {
            ("VERB", ending): tuple((place, generator.randint(1, 900)) for place in own)
            for ending, own in zip(chosen, cells, strict=True)
        }

    counts, listed, classes, biases = rows(0.5), rows(0.2), [4, 1, 5, 2], [0.3, -1.0, 0.0, 2.1]
    table = {"classes": ["_", *(f"Case={name}" for name in "ABCDE")], "table_classes": 5}
    table |= {"tags": {"VERB": {"classes": classes, "biases": biases}}, "distilled": weight < 1}
    table |= {"counts": EndingTable.of(counts).to_text()}
    readings = readings_of(table | {"listed": EndingTable.of(listed).to_text()})
    for form, found in zip(forms * 2, offsets_of(readings, "VERB", forms * 2), strict=True):
        shares, costs = np.full(6, 1 / 6), np.zeros(6)
        for ending in endings(spelling(form)):
            if row := dict(counts.get(("VERB", ending), ())):
                own = np.array([row.get(place, 0) for place in range(6)])
                shares = (own + len(row) * shares) / (own.sum() + len(row))
            if row := dict(listed.get(("VERB", ending), ())):
                costs = (50 if ending == spelling(form) else 20) * ~np.isin(range(6), [*row])
        ratios = np.maximum(shares[classes] / shares[classes].max(), 1e-4)
        evidence = (weight * 0.6 * np.log(ratios) - costs[classes]) * [1, 1, 0, 1]
        assert found.tolist() == np.float16(weight * np.array(biases) + evidence).tolist()
    assert 0 < readings.offsets.size < 3000


@pytest.mark.parametrize("subject, wanted", [("Je", FIRST), ("tu", SECOND)])
def test_an_auxiliary_agrees_with_its_clauses_subject(subject, wanted):
    tags, labels = ["PRON", "AUX", "ADJ"], ["nsubj", "cop", "root"]
    treebank = [
        Sentence(
            [own, "étais", "là"], upos=tags, feats=["_", x, "_"], heads=[3, 3, 0], deprels=labels
        )
        for own, x in [("je", FIRST), ("tu", SECOND)] * 30
    ]
    table, forms = learn_readings(treebank, [], [], lambda *_: True), [subject, "serais", "ici"]
    scores = np.array([[2.0 * (bundle != wanted) for bundle in table["classes"]]] * 3)
    clues = clause_clues(forms, tags, [2, 2, 2], labels)
    best = choose(table, scores, tags, forms, clues).classes
    assert table["classes"][best[1]] == wanted


@pytest.mark.parametrize("pronoun, wanted", [("Person=2", SECOND), ("Person=2|Polite=Form", THIRD)])
def test_a_verb_agrees_with_a_pronoun_that_the_treebank_has_as_no_subject(pronoun, wanted):
    treebank = {("PRON", "x", pronoun): 1, ("VERB", "y", SECOND): 1, ("VERB", "y", THIRD): 1}
    table, tags, forms = learned(treebank, entries=[]), ["VERB", "PRON"], ["wohnt", "ihr"]
    scores = np.array([[6.0 * (bundle == THIRD) for bundle in table["classes"]]] * 2)
    clues = clause_clues(forms, tags, [0, 0], ["ROOT", "nsubj"])
    best = choose(table, scores, tags, forms, clues).classes
    assert table["classes"][best[0]] == wanted


def test_agreement_recombines_but_gives_no_first_person_imperative():
    seen = {THIRD: 50, SECOND: 1, FIRST: 1, finite("Sub", "Imp", "3s"): 5}
    found = set(recombined("VERB", seen | {finite("Imp", "Pres", "2p"): 5}))
    assert {finite("Sub", "Imp", "2s"), finite("Ind", "Pres", "2p")} <= found
    assert finite("Imp", "Pres", "1s") not in found


def test_other_treebanks_add_bundles_only_in_the_first_ones_conventions():
    others = {("NOUN", "a", "Number=Dual"): 5, ("NOUN", "b", "Case=Nom|Number=Sing"): 5}
    assert allowed(learned(others=others), "NOUN") == {SINGULAR, PLURAL, "Number=Dual"}


def test_a_refused_value_is_never_allowed():
    table = learned(is_valid=lambda tag, value: (tag, value) != ("VERB", "Person=2"))
    assert allowed(table, "VERB") == {FIRST, THIRD}
    assert allowed(table, "PRON") == {"Person=2"}


def test_a_table_for_more_classes_is_refused():
    text = EndingTable.of({("NOUN", "s"): ((3, 1),)}).to_text()
    with pytest.raises(ValueError, match="does not fit"):
        EndingTable.from_text(text, 3)


@pytest.mark.parametrize(
    ("lang", "tag", "form", "chosen", "right"),
    [
        ("de", "PRON", "Dir", "Case=Dat|Number=Sing|Person=1", "Case=Dat|Number=Sing|Person=2"),
        ("de", "PRON", "dich", "Case=Acc|Person=2|Polite=Form", "Case=Acc|Number=Sing|Person=2"),
        ("de", "DET", "deine", "Gender[psor]=Fem|Number=Plur|Person=3", "Number=Plur|Person=2"),
        ("es", "PRON", "os", "Gender=Masc|Number=Plur|Person=3", "Number=Plur|Person=2"),
        ("fr", "PRON", "-toi", "Number=Sing|Person=1", "Number=Sing|Person=2"),
        ("fr", "NOUN", "moi", "Number=Plur", "Number=Plur"),
        ("pt", "PRON", "os", "Number=Plur|Person=3", "Number=Plur|Person=3"),
        ("nl", "PRON", "jullie", "Person=3", "Person=2"),
    ],
)
def test_a_pronoun_gets_the_person_that_its_form_settles(lang, tag, form, chosen, right):
    assert with_certain_values(lang, tag, form, chosen) == right


def test_a_pronoun_that_the_treebank_lacks_is_mended_in_running_text():
    mir, ihm = "Number=Sing|Person=1", "Number=Sing|Person=3"
    table = learned({("PRON", "mir", mir): 5, ("PRON", "ihm", ihm): 5}, entries=[])
    scores, forms = np.zeros((600, len(table["classes"]))), ["mir", "Dir", "ihm"] * 200
    found = choose(table, scores, ["PRON"] * 600, forms, readings=readings_of(table, "de"))
    assert found.mended == dict.fromkeys(range(1, 600, 3), "Number=Sing|Person=2")


def test_the_other_values_of_a_word_in_doubt_are_noted_with_their_probabilities():
    bundles = ["_", "Case=Acc|Number=Sing", "Case=Nom|Number=Sing", "Case=Nom"]
    table = {"classes": bundles, "tags": {"NOUN": {"classes": [1, 2, 3], "biases": [0, 0, 0]}}}
    scores = np.log([[0.9, 0.6, 0.3, 0.1], [0.9, 0.999, 0.0005, 0.0005]])
    rivals = choose(table, scores, ["NOUN"] * 2, ["a", "b"], with_rivals=True).rivals
    assert rivals == {0: "Case:Nom:0.4;Number::0.1"}
