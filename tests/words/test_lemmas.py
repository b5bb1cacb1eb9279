import json
import pickle
from base64 import b64encode
from collections import Counter
from zlib import compress, crc32

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from spacy.strings import StringStore

from spacy_distparse.errors import DistparseError
from spacy_distparse.model.spelling import plain_typography
from spacy_distparse.words.lemma_lists import WordList, read_word_list
from spacy_distparse.words.lemmatization.known_words import KnownWords, plain_key
from spacy_distparse.words.lemmatization.learning import learn_lemmas
from spacy_distparse.words.lemmatization.lemmatizer import Lemmas
from spacy_distparse.words.lemmatization.rows import misspelt
from spacy_distparse.words.lemmatization.rules import IRREGULAR, LemmaRules

PLAIN = ["walk", "talk", "jump", "kick", "melt", "pull", "lift", "hunt", "mend", "rest", "work"]
WITH_E = ["bake", "move", "hope", "save", "note", "vote", "like", "live", "hate", "type", "dine"]
NEW = ["skate", "fin", "fine", "doubt", "shake", "wind", "wound"]
ROWS = Counter(
    (form, "VERB", "", verb) for verb in PLAIN + WITH_E for form in (verb, verb.rstrip("e") + "ed")
)
spelling = st.text("abAB'İß", min_size=1, max_size=6)


def word_list(**options):
    words = WordList(**options)
    for verb in PLAIN + WITH_E + NEW:
        words.add(verb, verb, "VERB")
    for form, lemma in {"shook": "shake", "finned": "fin", "wound": "wind"}.items():
        words.add(form, lemma, "VERB")
    words.counts.update({"fin": 5, "fine": 5})
    return words


def lemmas_of(description, words, upos="VERB", favoured=None):
    """With a classifier that has no opinion, or is sure of one class."""
    description = json.loads(json.dumps(description))
    strings = StringStore()
    scores = 100.0 * (np.array(description["classes"]) == favoured)
    ids, tags = (np.array([*map(strings.add, row)], "u8") for row in (words, [upos] * len(words)))
    found = Lemmas(description).lemma_ids(
        ids, tags, 0 * ids, strings, lambda at: [scores] * len(at)
    )
    return [strings[key] for key in found.tolist()]


@given(st.lists(st.tuples(spelling, spelling), min_size=1, max_size=5), spelling)
def test_rules_are_the_edit_trees_that_released_models_were_trained_with(pairs, word):
    theirs = pytest.importorskip("spacy.pipeline._edit_tree_internals.edit_trees")
    trees, rules = theirs.EditTrees(StringStore()), LemmaRules()
    names = [json.dumps(["keep", *pair], ensure_ascii=False) for pair in pairs]
    for name, pair in zip(names, pairs, strict=True):
        expected = trees.apply(trees.add(*pair), word) or None
        assert LemmaRules([name]).apply(name, word) == expected
    names = dict(enumerate(rules.rule(*pair) for pair in pairs))
    for each in (word, *(form for form, _ in pairs)):
        applied = [(place, rules.apply(name, each)) for place, name in names.items()]
        assert sorted(rules.index(names).fitting(each)) == [pair for pair in applied if pair[1]]


def test_the_word_list_chooses_among_the_rules():
    description = learn_lemmas(ROWS, word_list())
    words = ["skated", "doubted", "shook", "Shook", "fined", "finned", "walked", "skate"]
    expected = ["skate", "doubt", "shake", "shake", "fine", "fin", "walk", "skate"]
    assert lemmas_of(description, words) == expected


def test_decomposed_accents_give_the_lemma_of_composed_ones():
    stems = ["parl", "chant", "dans", "march", "donn", "port"]
    rows = Counter((f"{stem}é", "VERB", "", f"{stem}er") for stem in stems)
    rows.update([("été", "VERB", "", "être"), ("ne\u0301", "VERB", "", "naître")] * 3)
    words = ["parle\u0301", "saute\u0301", "e\u0301te\u0301", "ne\u0301"]
    found = lemmas_of(learn_lemmas(rows, WordList()), words)
    assert found == ["parler", "sauter", "être", "naître"]


def test_context_decides_an_irregular_form_that_is_a_lemma_too():
    description = learn_lemmas(ROWS, word_list())
    same = description["classes"][Lemmas(description).target("walk", "walk")]
    assert lemmas_of(description, ["wound"], favoured=IRREGULAR) == ["wind"]
    assert lemmas_of(description, ["wound"], favoured=same) == ["wound"]


def test_without_a_list_a_text_serves(tmp_path):
    (tmp_path / "text.txt").write_text("“Skate,” I DOUBT! " * 2 + " ".join((PLAIN + WITH_E) * 2))
    rows = Counter(row for row in ROWS if row[0] != row[3])
    description = learn_lemmas(rows, read_word_list(text=tmp_path / "text.txt"))
    assert lemmas_of(description, ["skated", "doubted"]) == ["skate", "doubt"]


def test_beside_a_list_a_text_shows_which_lemmas_are_in_use(tmp_path):
    (tmp_path / "list.txt").write_text("calorie\ncalory\n")
    (tmp_path / "text.txt").write_text("One calorie, two calories.")
    assert read_word_list(tmp_path / "list.txt", tmp_path / "text.txt").counts["calorie"] == 1


def test_words_of_a_text_keep_their_combining_marks(tmp_path):
    (tmp_path / "text.txt").write_text("मुलगी आली। Cafe\u0301, 3", encoding="utf-8")
    assert set(read_word_list(text=tmp_path / "text.txt").counts) == {"मुलगी", "आली", "café"}


@pytest.mark.parametrize(
    ("rows", "word", "lemma"),
    [
        ({("ann", "VERB", "", "annsmith@example"): 1}, "ann", "ann"),
        ({("doubt", "VERB", "", "melt"): 1}, "doubt", "doubt"),
        ({("went", "VERB", "", "go"): 4, ("went", "VERB", "", "wend"): 1}, "went", "go"),
        ({("went", "VERB", "", "go"): 1}, "went", "go"),
        ({("doubt", "VERB", "", "melt"): 2}, "doubt", "melt"),
        ({("'m", "VERB", "", "be"): 2}, "m", "be"),
    ],
)
def test_one_odd_row_does_not_overrule(rows, word, lemma):
    assert lemmas_of(learn_lemmas(ROWS + Counter(rows), word_list()), [word]) == [lemma]


def test_a_list_overrules_the_rows_only_if_asked():
    rows = ROWS + Counter({("shook", "VERB", "", "skate"): 9})
    assert lemmas_of(learn_lemmas(rows, word_list()), ["shook"]) == ["skate"]
    assert lemmas_of(learn_lemmas(rows, word_list(overrule=True)), ["shook"]) == ["shake"]


@pytest.mark.parametrize(
    ("word", "upos", "given", "lemma"),
    [
        ("shook", "VERB", "shoo", "shake"),
        ("doubted", "VERB", "doubte", "doubt"),
        ("skated", "VERB", "skat", "skate"),
        ("mumps", "NOUN", "mump", "mumps"),
        ("Athens", "PROPN", "Athen", "Athens"),
        ("zunted", "VERB", "zunte", "zunte"),  # The list has nothing better.
        ("tv", "NOUN", "teevee", "teevee"),
    ],
)
def test_a_list_mends_a_lemma_that_is_no_word_however_often_it_recurs(word, upos, given, lemma):
    words = word_list()
    for noun in ("mumps", "athens", "tv"):
        words.add(noun, noun, "NOUN")
    rows = ROWS + Counter({(word, upos, "", given): 9})
    assert lemmas_of(learn_lemmas(rows, words), [word], upos) == [lemma]


def test_a_models_rare_lemma_yields_to_a_common_one_that_has_no_other_such_form():
    words = word_list(overrule=True)
    words.add("swung", "swing", "VERB")
    for verb in ("swinge", "sing", "singe", "bang", "hang"):
        words.add(verb, verb, "VERB")
    words.counts.update({"swing": 50, "sing": 50})
    rows = [("swinging", "Part", "swinge"), ("singed", "Past", "singe"), ("sang", "Past", "sing")]
    rows += [(verb + "ing", "Part", verb) for verb in ("bang", "hang", "sing")]
    rows += [(verb + "ed", "Past", verb) for verb in ("bang", "hang", "swing")]
    counts = Counter({(word, "VERB", feats, lemma): 9 for word, feats, lemma in rows})
    assert lemmas_of(learn_lemmas(ROWS + counts, words), ["swinging", "singed"]) == [
        "swing",
        "singe",
    ]


def test_no_context_prefers_an_invented_lemma_to_a_word_of_any_tag():
    words = word_list()
    words.add("phenotype", "phenotype", "NOUN")
    description = learn_lemmas(ROWS, words)
    without_e = description["classes"][Lemmas(description).target("walked", "walk")]
    assert lemmas_of(description, ["phenotyped"], favoured=without_e) == ["phenotype"]
    del description["dictionary"]  # as in a model that was stored without it
    assert lemmas_of(description, ["phenotyped"], favoured=without_e) == ["phenotyp"]


def test_a_symbol_is_not_taken_for_a_lower_case_word():
    words = word_list()
    words.add("hour", "hour", "NOUN")
    description = learn_lemmas(ROWS + Counter({("pm", "NOUN", "", "p.m."): 9}), words)
    assert lemmas_of(description, ["pM", "PM", "pm"], "NOUN") == ["pM", "p.m.", "p.m."]


def test_a_models_guess_at_an_unlisted_word_is_not_learned():
    rows = ROWS + Counter({("zunted", "VERB", "", "zunte"): 9})
    assert lemmas_of(learn_lemmas(rows, word_list(overrule=True)), ["zunted"]) == ["zunt"]


@pytest.mark.parametrize("overrule", [False, True])
def test_a_noun_that_only_looks_plural_stays_whole(overrule):
    words = WordList(overrule=overrule)
    for noun in [*PLAIN, "mumps", "optics", "optic", "arms", "arm"]:
        words.add(noun, noun, "NOUN")
    words.counts.update({"optics": 30, "optic": 1, "arms": 30, "arm": 30})
    rows = Counter((noun + end, "NOUN", "", noun) for noun in PLAIN for end in ("", "s"))
    if overrule:
        rows["optics", "NOUN", "", "optic"] = 9
    found = lemmas_of(learn_lemmas(rows, words), ["mumps", "optics", "arms"], "NOUN")
    assert found == ["mumps", "optics", "arm"]


def test_a_function_word_gets_no_invented_lemma():
    pairs = [(stem + "en", stem) for stem in ("mein", "sein", "kein")] + [("ein", "ein")]
    rows = Counter((form, "DET", "", lemma) for form, lemma in pairs)
    lemmas = Lemmas(learn_lemmas(rows, WordList(), {"width": 0}))
    assert [lemmas.look_up(word, "DET") for word in ("einen", "bisschen")] == ["ein", "bisschen"]


def test_typos_and_both_parts_of_a_broken_word_are_misspelt():
    typos, goeswith = np.array([1, 0, 0, 0, 0], bool), np.array([0, 0, 1, 1, 0], bool)
    found = misspelt(typos, goeswith, np.array([4, 4, 1, -1, 4]))
    assert found.tolist() == [True, True, True, True, False]


def test_fine_tuning_keeps_the_classes_and_the_list():
    old = learn_lemmas(ROWS, word_list())
    more = Counter(
        [("cried", "VERB", "", "cry"), ("tried", "VERB", "", "try"), ("walked", "VERB", "", "go")]
    )
    new = learn_lemmas(more, None, old)
    assert new["classes"][:-1] == old["classes"]
    assert lemmas_of(new, ["skated", "shook", "cried", "walked"]) == ["skate", "shake", "cry", "go"]


def test_a_full_lexicon_drops_what_the_rules_give(monkeypatch):
    monkeypatch.setattr("spacy_distparse.words.lemmatization.lexicon._MOST_ENTRIES", 1)
    description = learn_lemmas(ROWS + Counter([("went", "VERB", "", "go")]), word_list())
    assert description["lexicon"] == {"VERB went": "go"}
    assert lemmas_of(description, [row[0] for row in ROWS]) == [row[3] for row in ROWS]


def test_a_pickle_leaves_the_table_behind():
    lemmas = Lemmas(learn_lemmas(ROWS, word_list()))
    assert pickle.loads(pickle.dumps(lemmas)).look_up("shook", "VERB") == "shake"


def test_known_words_tell_tags_and_levels_apart():
    packed = KnownWords().pack_with([("a", "NOUN"), ("a", "++"), ("b", "*")])
    known = KnownWords(KnownWords(packed).pack_with([("c", "X")]))
    asked = [("a", "NOUN"), ("a", "VERB"), ("b", "VERB"), ("c", "X"), ("d", "X")]
    assert [known.standing(*pair) for pair in asked] == ["=++", "++", "=", "=", ""]


@given(st.text(max_size=8))
@example("aßя’中😀\ud800")
def test_known_words_are_stored_under_the_checksum_of_their_utf8(word):
    key = crc32(word.encode("utf-8", "surrogatepass")) >> 5 << 5  # ADJ is tag 0.
    packed = b64encode(compress(key.to_bytes(4, "little"))).decode()
    assert KnownWords(packed).standing(word, "ADJ") == "="


def test_plain_keys_are_the_plain_typography_in_lower_case():
    words = [form.format(chr(code)) for code in range(0x540) for form in ("{}", "е{}", "A{}Σ")]
    words += ["ёж" * 30, "Ёж" * 200, "a-" * 200]
    assert [plain_key(word) for word in words] == [plain_typography(w).lower() for w in words]


def test_a_table_is_read_as_spreadsheets_save_it(tmp_path):
    lines = ["\ufeff# nouns", "Maus", "Mäuse\tMaus\tnoun\t", "", "ging \tgehen", "ging\tGang"]
    (tmp_path / "list.tsv").write_bytes("\r\n".join(lines).encode())
    words = read_word_list(tmp_path / "list.tsv")
    assert words.forms == {("mäuse", "NOUN"): "Maus", ("ging", "*"): "gehen"}
    assert words.lemmas == {("maus", "*"), ("maus", "NOUN"), ("gehen", "*"), ("gang", "*")}


def test_wordnet_gives_a_form_its_commonest_lemma(tmp_path):
    for part in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"index.{part}").write_text("  1 The licence\n")
        (tmp_path / f"{part}.exc").write_text("")
    (tmp_path / "index.noun").write_text("  1 The licence\nzorf n 1\nzorf_tree n 1\nzorve n 1\n")
    (tmp_path / "noun.exc").write_text("zorves zorve zorf\nzorf_trees zorf_tree\n")
    (tmp_path / "cntlist.rev").write_text("zorf%1:20:00:: 1 3\nzorve%2:38:00:: 1 90\n")
    words = read_word_list(tmp_path)
    assert words.lemmas == {("zorf", "NOUN"), ("zorve", "NOUN")}
    assert words.forms == {("zorves", "NOUN"): "zorf"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no words"),
        (b"cat\nA line of prose.\n", "line 2.*setting `text`"),
        (b"cats\tcat\tNNS\n", "line 1.*UPOS"),
        (b"caf\xe9\n", "not valid UTF-8"),
    ],
)
def test_a_bad_list_names_its_fault(tmp_path, content, message):
    (tmp_path / "list.txt").write_bytes(content)
    with pytest.raises(DistparseError, match=message):
        read_word_list(tmp_path / "list.txt")
    with pytest.raises(DistparseError, match=r"no index\.noun"):
        read_word_list(tmp_path)
