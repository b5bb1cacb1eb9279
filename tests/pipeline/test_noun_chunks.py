"""Noun chunks under UD's labels, in languages that build their phrases in different ways."""

from itertools import islice, pairwise

import pytest
from spacy.tokens import Doc
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from spacy_distparse import sentences_to_doc
from spacy_distparse.pipeline.doc_io.extensions.noun_chunks import follow_label_scheme
from spacy_distparse.treebank.conllu import read_conllu

# Each word is form/UPOS/head/label.
CASES = {
    "東京/PROPN/3/nmod の/ADP/1/case 大学/NOUN/5/obl へ/ADP/3/case 行く/VERB/0/ROOT": "東京|大学",
    "他/PRON/4/nmod 的/PART/1/case 维京/PROPN/4/compound 人/PART/0/ROOT": "他 的 维京 人",
    "i/ADP/2/case bilen/NOUN/0/ROOT min/PRON/2/nmod:poss": "bilen min",
    "buku/NOUN/4/nsubj baru/ADJ/1/amod itu/DET/1/det mahal/ADJ/0/ROOT": "buku baru itu",
    "дом/NOUN/0/ROOT моего/DET/3/det отца/NOUN/1/nmod": "дом|моего отца",
    "ни/DET/3/det с/ADP/3/case кем/PRON/0/ROOT": "кем",
    "Koliko/DET/3/det imaš/VERB/0/ROOT godina/NOUN/2/obj": "godina",
    "mit/ADP/2/case Gold/NOUN/3/obl belegte/ADJ/4/amod Dächer/NOUN/0/ROOT": "Gold|belegte Dächer",
    "uomo/NOUN/0/ROOT pieno/ADJ/1/amod di/ADP/4/case gioia/NOUN/2/obl": "uomo pieno|gioia",
    "at/ADP/2/case least/ADJ/3/nmod two/NUM/4/nummod men/NOUN/0/ROOT": "at least two men",
    "and/CCONJ/4/cc the/DET/4/det then/ADV/4/advmod king/NOUN/0/ROOT": "the then king",
}


def chunking(vocab):
    follow_label_scheme(vocab)
    return vocab


@pytest.mark.parametrize("case", CASES)
def test_a_chunk_stops_at_adpositions_and_gaps(case):
    words, pos, heads, deps = zip(*(word.split("/") for word in case.split()), strict=True)
    heads = [int(head) - 1 if head != "0" else i for i, head in enumerate(heads)]
    doc = Doc(chunking(Vocab()), words, pos=pos, heads=heads, deps=deps)
    assert "|".join(chunk.text for chunk in doc.noun_chunks) == CASES[case]


@pytest.mark.parametrize(
    "name", ["es_gsd", "fa_perdt", "fi_tdt", "he_iahltwiki", "ja_gsd", "ru_taiga", "zh_gsdsimp"]
)
def test_chunks_hold_a_treebanks_nouns_without_their_adpositions(shared_data, name):
    # Some of these languages have rules of spaCy's, and some have none.
    vocab = get_lang_class(name[:2])(create_tokenizer=lambda nlp: None).vocab
    sentences = list(islice(read_conllu(shared_data / "treebanks" / name / "dev.conllu.gz"), 40))
    doc = sentences_to_doc(chunking(vocab), sentences)
    chunks = list(doc.noun_chunks)
    assert all(first.end <= second.start for first, second in pairwise(chunks))
    assert not [t for c in chunks for t in c.root.children if t.pos_ == "ADP" and t in c]
    inside = {token.i for chunk in chunks for token in chunk}
    nouns = [token.i in inside for token in doc if token.pos_ == "NOUN"]
    assert sum(nouns) > 0.9 * len(nouns)
