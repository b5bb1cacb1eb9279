from itertools import accumulate

import pytest
import spacy


@pytest.mark.parametrize("lang", ["en", "de", "xx"])
def test_the_rules_cut_where_spacy_does(lang, sample):
    stock = spacy.blank(lang)
    config = {"nlp": {"tokenizer": {"@tokenizers": "distparse.Tokenizer.v1"}}}
    rules = spacy.blank(lang, config=config).tokenizer.splitter.rules
    chunks = set((sample / "text.txt").read_text(encoding="utf-8").split())
    chunks |= {"(e.g.,", '"Don\'t!"', "10km/h", "$5.50).", "<a@b.org>", "a--b...", ":-)"}
    for chunk in chunks:
        assert rules.cuts(chunk) == {0, *accumulate(map(len, stock(chunk)))}, chunk
