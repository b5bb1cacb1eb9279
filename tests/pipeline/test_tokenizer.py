"""The tokenizer's behaviour on any text, once it has learned from the English sample."""

import gzip
import json
import pickle
import textwrap
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.attrs import IDS

from spacy_distparse.errors import DistparseError
from spacy_distparse.pipeline.doc_io.multiwords import multiword_ranges, word_forms
from spacy_distparse.pipeline.doc_io.structs import text_to_doc
from spacy_distparse.pipeline.tokenizers import treebank_tokenizer as module

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "distparse.Tokenizer.v1"}}}
PIECES = [*"aZ9.,'’\"-()/é\u0301İß中👍\u200d\ufeff\u00ad \n\t\u00a0", "don't", "n't", "'s", "U.S."]


@pytest.fixture(scope="module")
def nlp(sample):
    nlp = spacy.blank("en", config=CONFIG)
    nlp.tokenizer.initialize(list, nlp=nlp, train=str(sample / "train.conllu"))
    return nlp


@pytest.fixture(scope="module")
def text(sample):
    return (sample / "text.txt").read_text(encoding="utf-8")


def words(doc):
    return [form for form in word_forms(doc) if not form.isspace()]


def result(doc):
    return [token.text_with_ws for token in doc], multiword_ranges(doc)


@pytest.mark.parametrize(
    "marked",
    [
        "I do|n't know Ann|'s dog|.",
        "I do|n’t know Ann|’s “|dog|”|.",
        "I DO|N'T KNOW MR. LEE|'S DOG|.",
        unicodedata.normalize("NFD", "Beyoncé|'s café|, please|."),
        "\ufeff|I ca|n't",
        "See https://example.org/a-b_c?x=1&y=2,3|. Or (|www.example.org/x-y|)|, now",
        "Write to a.b-c@example.co.uk|! :-(",
        "great|👍🏽|👨\u200d👩\u200d👧|🇩🇪|🇫🇷",
    ],
)
def test_text_as_people_type_it(nlp, marked):
    assert words(nlp(marked.replace("|", ""))) == marked.replace("|", " ").split()


@settings(deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_text_never_changes_and_the_short_cuts_change_nothing(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    quick = module.Tokenizer(nlp.vocab, nlp.tokenizer.splitter)
    assert result(plain_tokenizer(nlp.vocab, nlp)(text)) == result(quick(text)) == result(doc)


def plain_tokenizer(vocab, nlp):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_to_doc, "COMPILED", False)
        return module.Tokenizer(vocab, nlp.tokenizer.splitter)


@pytest.mark.parametrize("lang", ["en", "de", "tr"])
def test_compiled_docs_and_their_lexemes_are_those_that_spacy_makes(nlp, text, lang):
    assert text_to_doc.COMPILED
    text += " ten 1st İZMİR Straße ½ ٣ x2 ǅa cos naïve 東京 e.g. £5 " + "Aa" * 60
    vocabs = spacy.blank(lang).vocab, spacy.blank(lang).vocab
    flags = [vocab.add_flag(lambda word: len(word) == 3) for vocab in vocabs]
    quick = module.Tokenizer(vocabs[0], nlp.tokenizer.splitter)(text)
    plain = plain_tokenizer(vocabs[1], nlp)(text)
    columns = [number for name, number in IDS.items() if name and name != "MORPH"]
    assert np.array_equal(quick.to_array(columns), plain.to_array(columns))
    assert quick.user_data == plain.user_data
    assert [t.check_flag(flags[0]) for t in quick] == [len(token) == 3 for token in plain]
    assert set(vocabs[0].strings) == set(vocabs[1].strings)


def test_it_follows_a_vocabulary_that_is_loaded_again(nlp):
    tokenizer = module.Tokenizer(spacy.blank("en").vocab, nlp.tokenizer.splitter)
    tokenizer("a dog")
    tokenizer.vocab.from_bytes(tokenizer.vocab.to_bytes())
    tokenizer.vocab["dog"].is_stop = True
    assert tokenizer("a dog")[1].is_stop


def test_whitespace_is_as_spacy_has_it(nlp):
    stock = spacy.blank("en")
    for text in ["", " ", "  a", "a ", "a  ", "a \nb", "a\n b", "a\r\n\r\nb\t", "a\u00a0b   c\x1f"]:
        assert result(nlp(text)) == result(stock(text))
    assert nlp(np.str_("a b")).text == "a b"


def test_hard_wrapping_changes_nothing(nlp, text):
    paragraph = " ".join(text.split())
    for width in (1, 30):
        lines = textwrap.wrap(paragraph, width, break_long_words=False, break_on_hyphens=False)
        assert words(nlp("\r\n".join(lines))) == words(nlp(paragraph))


@pytest.mark.parametrize(
    "token",
    ["a" * 100_000, "a" + "\u0301\u0323" * 50_000, "http://example.org/" + "a/" * 2000],
    ids=["letters", "accents", "address"],
)
def test_a_very_long_token_stays_whole_and_out_of_the_cache(nlp, token):
    nlp("a b, b")
    size = nlp.tokenizer._builder.size
    assert words(nlp(f"a {token}, b")) == ["a", token, ",", "b"]
    assert nlp.tokenizer._builder.size == size


def test_the_cache_is_bounded(nlp, text, monkeypatch):
    expected = result(nlp(text))
    monkeypatch.setattr(text_to_doc, "CACHE_BYTES", 2000)
    tokenizer = module.Tokenizer(nlp.vocab, nlp.tokenizer.splitter)
    assert result(tokenizer(text)) == expected
    assert 0 < tokenizer._builder.size <= 2000


def test_a_memory_zone_leaves_no_stale_strings(nlp):
    for number, zone in enumerate([nlp.memory_zone, nlp.vocab.memory_zone]):
        word = "Quokka" + "xy"[number]
        for _ in range(2):
            with zone():
                assert words(nlp(f"{word}'s {word}, {word}")) == [word, "'s", word, ",", word]
            assert word not in nlp.vocab.strings
        assert words(nlp(f"{word}'s {word},")) == [word, "'s", word, ","]


def test_threads_agree(nlp, text):
    texts = text.split("\n") * 4
    fresh = pickle.loads(pickle.dumps(nlp.tokenizer))
    with ThreadPoolExecutor(4) as pool:
        assert list(map(result, pool.map(fresh, texts))) == list(map(result, nlp.pipe(texts)))


def test_it_survives_disk_bytes_and_pickle(nlp, text, tmp_path):
    nlp.to_disk(tmp_path)
    for copy in (
        spacy.load(tmp_path),
        spacy.blank("en", config=CONFIG).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ):
        assert copy.tokenizer.to_bytes() == nlp.tokenizer.to_bytes()
        assert result(copy(text)) == result(nlp(text))


def test_initializing_without_examples_keeps_what_was_learned(nlp):
    before = nlp.tokenizer.to_bytes()
    nlp.initialize()
    assert nlp.tokenizer.to_bytes() == before


def test_damaged_foreign_and_newer_files_are_refused(nlp, tmp_path):
    good = nlp.tokenizer.to_bytes()
    path = tmp_path / "tokenizer"
    with pytest.raises(DistparseError, match="is missing"):
        nlp.tokenizer.from_disk(path)
    for content, cause in [
        (good[:500], "damaged"),
        (b"[]", "damaged"),
        (spacy.blank("xx").tokenizer.to_bytes(), "was not saved by"),
        (json.dumps(json.loads(gzip.decompress(good)) | {"format_version": 4}).encode(), "Upgrade"),
    ]:
        path.write_bytes(content)
        with pytest.raises(DistparseError, match=cause):
            nlp.tokenizer.from_disk(path)
    assert nlp.tokenizer.to_bytes() == good
