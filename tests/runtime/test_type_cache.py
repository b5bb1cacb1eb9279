from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_distparse.networks.embedding import WordEmbedding
from spacy_distparse.runtime.word_types.cache import TypeCache
from spacy_distparse.runtime.word_types.loops import embedding_rows

NUMBERS = {key: str(key) for key in range(5000)}
EMBEDDING = WordEmbedding({"a": 3, "aa": 2, "0": 1, "http://": 1, "'": 1}, width=1, buckets=99991)


def number_cache(capacity, computed):
    def compute(words, gates, windows):
        computed.extend(words)
        gates[:, 0] = windows[:, 0] = [int(word) for word in words]

    return TypeCache(compute, np.array([-1]), np.array([-2]), capacity)


def look_up(cache, keys):
    return cache.look_up(np.array(keys, dtype=np.uint64), NUMBERS)


def contents(rows):
    assert (rows.gates[0, 0], rows.windows[0, 0]) == (-1, -2)
    assert rows.gates[rows.slots, 0].tolist() == rows.windows[rows.slots, 0].tolist()
    return rows.gates[rows.slots, 0].tolist()


def test_stays_bounded_and_keeps_common_words():
    computed = []
    cache = number_cache(32, computed)
    first = look_up(cache, [0, 4000, 4001])
    for rare in range(1, 1000, 3):
        keys = [0, 0, rare, rare + 1, 0, rare + 2]
        assert contents(look_up(cache, keys)) == keys
        assert len(cache) < 32
    assert computed.count("0") == 1
    assert contents(first) == [0, 4000, 4001]


def test_renews_in_place_when_no_rows_are_held():
    cache = number_cache(32, [])
    memory = look_up(cache, [0]).gates
    for rare in range(1, 300, 3):
        keys = [0, rare, rare + 1, rare // 2, rare + 2]
        assert contents(look_up(cache, keys)) == keys
    assert look_up(cache, [0]).gates is memory


def test_a_text_with_more_types_than_fit():
    cache = number_cache(16, [])
    assert contents(look_up(cache, range(500))) == list(range(500))
    assert contents(look_up(cache, [7, 900])) == [7, 900]
    assert len(cache) < 16


def test_a_failed_look_up_leaves_no_unwritten_rows():
    cache = number_cache(16, [])
    with pytest.raises(KeyError):
        look_up(cache, [1, 2, 9999])
    assert contents(look_up(cache, [2, 1])) == [2, 1]


def test_threads_share_it():
    cache = number_cache(64, [])
    texts = np.random.default_rng(0).integers(0, 300, (400, 20)).tolist()
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda keys: look_up(cache, keys), texts))
    assert [contents(rows) for rows in found] == texts


@settings(deadline=None)
@given(st.lists(st.text("aAbB019.`-'hw", max_size=12) | st.text(max_size=60), max_size=20))
@example(["HTTP://a", "www.b", "WWW.", "https", "aaaa", "aaaaa", "AAaaa", "12345", "xxxxX0"])
@example(["ab" * 24, "ab" * 25, "", "\0", "A", "U.S.", "....", "McDonald's", "中文", "\ud800"])
@example([chr(code) * times for code in range(0x540) for times in (1, 4, 5)])
@example([f"Да{chr(code)}a" for code in range(0x540)])
@example(["Щука", "ЁЖИК", "ΟΔΟΣ", "οδός", "İki", "е\u0308ж", "ǅem", "httpſ://a"])
@example(["Größe", "ÉTÉ", "éèêëçàùÿþ", "STRAßE", "a×b", "µm", "nº1", "Œuvre"])
def test_compiled_features_equal_the_networks(words):
    assert embedding_rows(words, EMBEDDING).tolist() == [EMBEDDING.rows(word) for word in words]
