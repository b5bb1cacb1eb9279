import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_distparse.words.splitting.surfaces import split_surface, word_pieces


@pytest.mark.parametrize(
    ("surface", "words", "pieces"),
    [
        ("don't", "do n't", "do n't"),
        ("zur", "zu der", "zu r"),
        ("Im", "In dem", "I m"),
        ("dámelo", "da me lo", "dá me lo"),
        ("ס׳איז", "עס איז", "ס׳ איז"),
        ("au", "à le", "a u"),
        ("à", "a a", "a a"),
    ],
)
def test_pieces_follow_the_words(surface, words, pieces):
    assert split_surface(surface, words.split()) == pieces.split()


@given(st.text("abİ", min_size=4), st.lists(st.text("abi", min_size=1), min_size=2, max_size=4))
def test_every_word_gets_a_piece_and_the_pieces_are_the_surface(surface, words):
    pieces = split_surface(surface, words)
    assert len(pieces) == len(words)
    assert all(pieces)
    assert "".join(pieces) == surface


@pytest.mark.parametrize(
    ("surface", "words", "pieces"),
    [
        ("don't", "do n't", ["do", "n't"]),
        ("Don’t", "do n't", ["Do", "n’t"]),
        ("verla", "ver la", ["ver", "la"]),
        ("zur", "zu der", None),
        ("dámelo", "da me lo", None),
        ("leva-os", "leva os", None),
        ("à", "a a", None),
        ("Ao", "A o", None),
    ],
)
def test_a_token_is_cut_only_into_its_words(surface, words, pieces):
    assert word_pieces(surface, words.split()) == pieces
