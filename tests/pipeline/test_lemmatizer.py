import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

import spacy_distparse
from spacy_distparse.errors import DistparseError
from spacy_distparse.pipeline.training.targets import Annotated


def test_typos_teach_nothing_and_the_saved_pipeline_needs_no_list(tmp_path):
    (tmp_path / "list.tsv").write_text("shook\tshake\tVERB\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser")
    words = ["Ann", "Lee", "saw", "tress"]
    gold = Doc(
        nlp.vocab,
        words,
        lemmas=["AnnLee", "Lee", "see", "tree"],
        pos=["PROPN", "X", "VERB", "NOUN"],
        morphs=["", "", "", "Number=Plur|Typo=Yes"],
        heads=[2, 0, 2, 2],
        deps=["nsubj", "goeswith", "ROOT", "obj"],
    )
    examples = [Example(Doc(nlp.vocab, words), gold) for _ in range(3)]
    word_list = spacy.registry.get("misc", "distparse.WordList.v1")(str(tmp_path / "list.tsv"))
    lemmatizer = nlp.add_pipe("fog_lemmatizer")
    lemmatizer.initialize(lambda: examples, nlp=nlp, word_list=word_list)
    assert lemmatizer.memory.description["lexicon"] == {"VERB saw": "see"}
    assert lemmatizer.gold_classes(Annotated.read(examples[:1])).tolist() == [-1, -1, 0, -1]
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "list.tsv").unlink()
    doc = spacy.load(tmp_path / "saved")("Ann shook a tress")
    assert [token.lemma_ for token in doc] == ["Ann", "shake", "a", "tress"]


@pytest.mark.parametrize("damage", [{"known": "AAAA"}, {"weights": {"-s": {"9" * 30: 1.0}}}])
def test_a_damaged_word_list_or_rating_is_named(damage):
    lemmatizer = spacy_distparse.load().get_pipe("fog_lemmatizer")
    lemmatizer.description.update(damage)
    with pytest.raises(DistparseError, match="not a complete fog_lemmatizer"):
        lemmatizer.from_bytes(lemmatizer.to_bytes())
