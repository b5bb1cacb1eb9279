import numpy as np
import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_distparse.errors import DistparseError
from spacy_distparse.pipeline.doc_io.multiwords import (
    cut_marks,
    doc_of_places,
    mark_multiwords,
    multiword_ranges,
    multiword_surfaces,
    word_forms,
    written_places,
)
from spacy_distparse.pipeline.doc_io.uncut.rows import WordRows

WORDS = ["Geh", "zu", "der", "Tür"]


@pytest.fixture
def doc():
    doc = Doc(Vocab(), words=["Geh", "zu", "r", "Tür"], spaces=[True, False, True, False])
    mark_multiwords(doc, [(1, 3, ["zu", "der"])])
    return doc


def test_the_text_stays_and_the_words_are_read(doc):
    assert doc.text == "Geh zur Tür"
    assert [token.norm_ for token in doc[1:3]] == ["zu", "der"]
    assert word_forms(doc) == WORDS
    assert multiword_surfaces(doc) == {1: "zur"}
    assert cut_marks(doc) == {4: (7, None, ("zu", "der"))}


def test_marks_survive_saving(doc):
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (from_bin,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(Vocab())
    for copy in (from_bin, Doc(Vocab()).from_bytes(doc.to_bytes()), doc.copy()):
        assert multiword_ranges(copy) == [(1, 3, ("zu", "der"))]


def test_marks_move_with_their_tokens(doc):
    assert word_forms(Doc.from_docs([doc, doc])) == WORDS * 2
    assert word_forms(doc[1:].as_doc(copy_user_data=True)) == WORDS[1:]
    assert multiword_ranges(doc[2:].as_doc(copy_user_data=True)) == []


def test_packed_words_follow_each_docs_own_marks(doc):
    cut, other = doc[2:].as_doc(copy_user_data=True), Doc(doc.vocab, ["Ja"], user_data={1: 2})
    docs = [other, doc, cut, Doc(doc.vocab), Doc.from_docs([doc, doc])]
    orths = np.concatenate([each.to_array("ORTH") for each in docs])
    found = [doc.vocab.strings[key] for key in WordRows(docs).cut_word_ids(orths).tolist()]
    assert found == ["Ja", *WORDS, "r", "Tür", *WORDS, *WORDS]


def test_merging_the_pieces_drops_the_mark(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    assert word_forms(doc) == ["Geh", "zur", "Tür"]


@pytest.mark.parametrize("bounds", [(0, 3), (3, 5), (-1, 1), (4, 5)])
def test_a_range_must_have_a_token_for_each_word(doc, bounds):
    with pytest.raises(DistparseError, match="one token for each word"):
        mark_multiwords(doc, [(*bounds, ["a", "b"])])


def test_a_doc_is_made_from_its_written_tokens():
    text = "Don't  go zur Tür"
    places = [(0, 5, ("Do", "n't")), (6, 7, ()), (7, 9, ()), (10, 13, ("zu", "der")), (14, 17, ())]
    doc = doc_of_places(Vocab(), text, places)
    assert [token.text for token in doc] == ["Do", "n't", " ", "go", "zur", "Tür"]
    assert (doc.text, written_places(doc)) == (text, places)
    assert multiword_ranges(doc) == [(0, 2, ("Do", "n't")), (4, 5, ("zu", "der"))]
    assert word_forms(doc) == ["Do", "n't", " ", "go", "zu", "der", "Tür"]
