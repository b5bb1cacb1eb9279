import re
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_distparse.workflows.corpus import passages
from spacy_distparse.workflows.corpus.passages import split_paragraphs

TEXTS = st.lists(st.sampled_from(["a", "word", "end.", " ", " ", "\n", "\t", "。", "x" * 30]))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(TEXTS.map("".join))
def test_pieces_lose_nothing_and_know_their_place(text):
    lines = text.split("\n")
    with patch.object(passages, "MAX_PIECE", 6):
        pieces = list(split_paragraphs(lines))
    for piece in pieces:
        assert piece.text == piece.text.strip() != ""
        assert len(piece.text) <= 9 * 6
        assert text[piece.offset :].startswith(piece.text)
        assert sum(len(x) + 1 for x in lines[: piece.line - 1]) + piece.column == piece.offset
    assert len({(piece.paragraph, piece.piece) for piece in pieces}) == len(pieces)
    expected = ["".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]
    for number, paragraph in enumerate(expected, 1):
        joined = "".join(piece.text for piece in pieces if piece.paragraph == number)
        assert "".join(joined.split()) == paragraph


def test_an_endless_paragraph_streams_and_is_cut_between_sentences():
    def endless():
        while True:
            yield from ("One sentence that", "is wrapped. And a", "second.")

    pieces = split_paragraphs(endless())
    for number in range(3):
        piece = next(pieces)
        assert piece.text.startswith("One") and piece.text.endswith("second.")
        assert (piece.paragraph, piece.piece) == (1, number)
