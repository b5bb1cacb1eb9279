"""Sentences that are too long for a student."""

import pytest
import spacy

from spacy_distparse.pipeline.training import labelled_text
from spacy_distparse.treebank.sentence import Sentence


def test_they_are_left_out_with_one_warning():
    labelled_text._warn_of_long_sentences.cache_clear()
    passage = [(Sentence(["w"] * size), None) for size in (121, 120, 130)]
    with pytest.warns(UserWarning) as caught:
        pieces = list(labelled_text.cut_into_pieces(spacy.blank("xx").vocab, [passage]))
    assert [piece.size for piece in pieces] == [120]
    assert sum("more than 120 words" in str(each.message) for each in caught) == 1
