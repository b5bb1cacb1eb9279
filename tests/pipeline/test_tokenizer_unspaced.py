"""The compiled word finder for scripts without spaces, on a made-up language."""

import gzip
import pickle
import random
import re
import unicodedata

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_distparse.pipeline.doc_io.structs import text_to_doc
from spacy_distparse.pipeline.tokenizers.treebank_tokenizer import Tokenizer
from spacy_distparse.treebank.sentence import Sentence
from spacy_distparse.words.splitting.gold import Written
from spacy_distparse.words.splitting.splitter import WordSplitter
from spacy_distparse.workflows.train.words import teach_tokenizer

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "distparse.Tokenizer.v1"}}}
WORDS = [
    "私",
    "は",
    "が",
    "東京",
    "大学",
    "学生",
    "で",
    "勉強",
    "する",
    "図書館",
    "第3",
    "4.5万",
    "、",
]
KATAKANA = "アイウカキクガギサシタテナマラン"


def sentences(count, seed):
    """Each has a word in katakana that no other has, of up to 14 letters."""
    chance = random.Random(seed)
    for _ in range(count):
        words = chance.sample(WORDS, 6)
        words.insert(
            chance.randrange(7), "".join(chance.choices(KATAKANA, k=chance.randint(2, 14)))
        )
        if not re.search(r"\d{2}", "".join(words)):
            yield [*words, "。"]


@pytest.fixture(scope="module")
def learned():
    nlp = spacy.blank("ja", config=CONFIG)
    docs = [Doc(nlp.vocab, words, [False] * len(words)) for words in sentences(300, 0)]
    nlp.tokenizer.initialize(lambda: [Example(doc, doc) for doc in docs], nlp=nlp)
    return nlp.tokenizer


@pytest.fixture
def tokenizer(learned):
    return Tokenizer(Vocab(), WordSplitter.from_bytes(learned.to_bytes()))


def words(tokenizer, text):
    return [token.text for token in tokenizer(text)]


def test_it_finds_known_words_and_builds_new_ones(learned, tokenizer):
    every = list(sentences(30, 1))
    for each in every:
        assert words(learned, "".join(each)) == each
    together = [word for each in every for word in each]
    assert words(pickle.loads(pickle.dumps(tokenizer)), "".join(together)) == together


@pytest.mark.parametrize(
    "expected",
    [
        ["私", "は", "https://example.com/a-b?c=1", "で", "勉強", "する"],
        ["東京", "ada@example.org", "、", "大学"],
        ["東京", "👩🏽‍💻", "🇯🇵", "大学", "❤️", "で"],
        ["\ufeff", "東京", "\u200b", "大学"],
        ["私", "は", "(", "Müller", ")", "第７", "学生", "12.25万", "。"],
        ["私", "は", "ｶﾞｷﾞｸﾗﾝ", "で"],
        [unicodedata.normalize("NFD", word) for word in ("私", "が", "ガギラン", "で")],
    ],
)
def test_addresses_emoji_numbers_and_other_ways_of_typing(learned, expected):
    assert words(learned, "".join(expected)) == expected


def test_the_compiled_builder_keeps_the_text_and_agrees_with_the_plain_one(tokenizer, monkeypatch):
    monkeypatch.setattr(text_to_doc, "COMPILED", False)
    plain = Tokenizer(Vocab(), tokenizer.splitter)
    chance = random.Random(0)
    parts = [*WORDS, *"aZé1.,'’-@ \n\u3000\u3099\u200d\u200b\ufe0f😀ЯΣ𠮷ー々\0", "Mr.", "www.a.jp"]
    for _ in range(400):
        text = "".join(chance.choices(parts, k=chance.randrange(14)))
        assert tokenizer(text).text == text
        assert words(tokenizer, text) == words(plain, text)


def test_a_long_text_is_split_as_its_sentences_are(learned):
    sentence = next(sentences(5, 2))
    assert words(learned, "".join(sentence) * 5000) == sentence * 5000


def test_the_users_special_cases_and_patterns_overrule_it(tokenizer):
    tokenizer.add_special_case("東京大学", [{"ORTH": "東京大学"}])
    assert words(tokenizer, "私は東京大学で") == ["私", "は", "東京大学", "で"]
    tokenizer.infix_finditer = re.compile("(?<=図書)館").finditer
    assert words(tokenizer, "私は図書館で") == ["私", "は", "図書", "館", "で"]
    assert tokenizer.explain("学生は。") == [
        ("LEARNED", "学生"),
        ("LEARNED", "は"),
        ("SUFFIX", "。"),
    ]


def test_more_sentences_correct_it_and_the_rest_is_kept(tokenizer):
    splitter = tokenizer.splitter
    lines = [
        f"{who} は 図書 館 で {what} 。" for who in ("私", "学生") for what in ("勉強", "する")
    ]
    splitter.learn([[Written(word, False) for word in line.split()] for line in lines * 3])
    expected = ["東京", "大学", "図書", "館", "が", "アイウ", "第3"]
    assert splitter.split("".join(expected)) == [(expected, [])]


def test_fine_tuning_teaches_it_a_word_without_a_special_case(tokenizer):
    nlp = spacy.blank("xx", vocab=tokenizer.vocab)
    nlp.tokenizer = tokenizer
    lines = ["私 は 東京大学 で 勉強 する 。", "東京大学 が 図書館 。"], sentences(20, 3)
    wanted, general = (
        [Sentence(forms, misc=["SpaceAfter=No"] * len(forms)) for forms in group]
        for group in (
            map(str.split, lines[0]),
            (s for s in lines[1] if "東京大学" not in "".join(s)),
        )
    )
    assert teach_tokenizer(nlp, wanted, general) == []
    assert not tokenizer.splitter.special_cases
    assert words(tokenizer, "学生は東京大学で") == ["学生", "は", "東京大学", "で"]


@pytest.mark.parametrize("stored", ["unspaced1/tokenizer.gz", "unspaced2/tokenizer"])
def test_a_stored_one_gives_the_words_that_it_gave(repository, stored):
    path = repository / "tests/fixtures" / stored
    content = gzip.decompress(path.read_bytes()) if path.suffix else path.read_bytes()
    tokenizer = Tokenizer(Vocab(), WordSplitter.from_bytes(content))
    for line in path.with_name("words.txt").read_text(encoding="utf-8").splitlines():
        assert words(tokenizer, line.replace(" ", "")) == line.split()
