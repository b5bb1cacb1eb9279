"""Odd input leaves nothing large behind in the caches."""

import gc
import random
import tracemalloc

import pytest
from spacy.tokens import Doc

import spacy_distparse
from spacy_distparse.words.splitting.usage import word_before


@pytest.mark.parametrize("name", ["en_ud", "en_core"])
def test_long_tokens_are_not_kept_after_their_memory_zone(name):
    nlp, generator = spacy_distparse.load(name), random.Random(0)

    def parse_new_words():
        words = ("".join(generator.choices("abcdefgs", k=2000)) for _ in range(100))
        with nlp.memory_zone():
            assert len(nlp(" ".join(words))) == 100

    # The engine keeps working memory for its longest sentence so far.
    nlp(Doc(nlp.vocab, ["word"] * 100, sent_starts=[True] + [False] * 99))
    parse_new_words()
    tracemalloc.start()
    try:
        parse_new_words()
        gc.collect()
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 100_000  # The words themselves are twice that.


def test_an_endless_run_of_one_mark_is_one_token():
    tokens = spacy_distparse.load().make_doc("Contents" + "." * 5000 + "(12)")
    assert [token.text for token in tokens] == ["Contents", "." * 5000, "(", "12", ")"]


def test_a_run_of_initials_is_read_back_only_so_far():
    assert len(word_before(list("a." * 10_000), 19_999)) < 50
    assert word_before(list("(a.b.c."), 6) == "a.b.c"
