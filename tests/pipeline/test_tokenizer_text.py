"""What the tokenizer learns from unlabelled text, and the regular patterns that it follows."""

import gzip
import json
from itertools import islice, product

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_distparse.errors import DistparseError
from spacy_distparse.pipeline.doc_io.multiwords import word_forms

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "distparse.Tokenizer.v1"}}}
NOUNS = ["wagon", "garden", "letter", "window", "basket", "candle", "ladder", "mirror"]
NAMES = ["Orla", "Bruno", "Imre", "Sanna", "Tariq"]
PLAIN = [f"The {noun} fell|. Then the {noun} broke|." for noun in NOUNS]


def trained(lines, lang="xx", **settings):
    """Learn from lines in which "|" is a boundary."""
    nlp = spacy.blank(lang, config=CONFIG)
    docs = []
    for line in lines:
        chunks = [chunk.split("|") for chunk in line.split()]
        spaces = [index == len(each) for each in chunks for index in range(1, len(each) + 1)]
        docs.append(Doc(nlp.vocab, [word for each in chunks for word in each], spaces))
    nlp.tokenizer.initialize(lambda: [Example(doc, doc) for doc in docs], nlp=nlp, **settings)
    return nlp


def check(nlp, marked):
    assert word_forms(nlp(marked.replace("|", ""))) == marked.replace("|", " ").split()


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    lines = []
    for number, (noun, name) in enumerate(product(NOUNS, NAMES), 10):
        lines += [f"The {noun} fell. Then {name} saw the {noun}. The art was then old art."] * 6
        lines += [f"The {noun} by the {noun} in the {noun} was the {noun}. Then it fell."] + [
            f"A {noun} is a {noun}"
        ] * 6
        lines += [
            f"We met Kapt. {name} at the {noun}, circ. {number} times, as in art. {number} here.",
            f"On the {number}. day and the {number}. {name} came.",
            f"It came with {'BDFG'[number % 4]}. {name} to the {noun}.",
            f"It is {name} Firm. and so on. It is {name} Firm. Then it sold to {name} Firm.",
            f"The {noun} of {name} Firm. is sold by {name} Firm., as then.",
        ]
    path = tmp_path_factory.mktemp("text") / "text.txt.gz"
    path.write_bytes(gzip.compress("\n".join(lines).encode()))
    return str(path)


@pytest.fixture(scope="module")
def taught(text):
    return trained([*PLAIN, "It came on the 14. Orla|."], text=text)


@pytest.mark.parametrize(
    "marked",
    [
        "Ask Kapt. Zed|, KAPT. ZED or Kapt.|Zed|.",
        "Ask Kapt. The Younger|.",
        "Some (|circ.|) or circ.|5 or Circ. 5 more|.",
        "See art. 7 on art|. Zed made it|.",
        "Zed Firm. sells|. Zed Firm.|, too|. Zed Firm|. Then more|.",
        "Ask Q. Zed for grade Q|. Then go|.",
        "On the 77. Zed came|. It was 77|. Then 1977|. Zed left the garden|. Zed did|.",
    ],
)
def test_the_text_shows_which_stops_stay(taught, marked):
    check(taught, marked)


def test_without_the_text_they_are_split_off():
    check(trained(PLAIN), "Ask Kapt|. Zed")


def test_the_treebank_has_the_last_word(text):
    check(trained(PLAIN, text=[text]), "Kapt. Zed on the 77|. Zed")
    splitting = [f"We met Kapt|. {name} circ|. 5 times|." for name in NAMES]
    check(trained(PLAIN + splitting, text=text), "Kapt|. Zed or Firm|. and")


def test_fine_tuning_keeps_the_abbreviations(taught, tmp_path):
    taught.to_disk(tmp_path)
    check(trained(PLAIN[:2], start_from=str(tmp_path)), "Kapt. Zed for grade Q|. Then")


def test_unreadable_text_is_named(tmp_path):
    with pytest.raises(DistparseError, match="gone.txt: cannot be read"):
        trained(PLAIN, text=str(tmp_path / "gone.txt"))
    (tmp_path / "old.txt").write_bytes("a\ncafé".encode("cp1252"))
    with pytest.raises(DistparseError, match="old.txt, line 2"):
        trained(PLAIN, text=str(tmp_path / "old.txt"))


@pytest.mark.parametrize(
    "marked",
    [
        "1999|,|the 11|.|Everyone 1794|.|[|3|] 2,310|,|[|4|]|[|5|] sleep|.|14 1,000 3.5 CO2",
        "»|Ja|«|,|sagte „|er|“|: ‚|so ‹|da|›|.",
        "dijo|—|¿|qué|?|—|y «|¡|no|!|»",
    ],
)
def test_regular_patterns_outweigh_odd_tokens(marked):
    check(trained([*PLAIN, "See 20,doc and 7.Doc or 3.[1] or b|2|."]), marked)


def test_a_pattern_is_off_where_the_treebank_contradicts_it():
    acronyms = [f'"|The {"b" * n}"{"c" * m}|" fell|.' for n in (1, 2, 4) for m in (1, 2, 4)]
    check(trained(PLAIN + acronyms), '"|The wxyz"k|"')


def test_odd_tokens_do_not_outweigh_a_regular_clitic():
    lines = [f"The {noun}|'s end|." for noun in NOUNS + NAMES] + ["Two firm's closed|."] * 2
    check(trained(lines, "en"), "The firm|'s end")


def test_french_pronouns_take_their_hyphen():
    lines = [f"Le {noun}-mobile est|-il là|?" for noun in NOUNS]
    check(trained(lines, "fr"), "Chante|-t-elle|, dites|-vous|, au porte-avions|?")


def test_english_cases(shared_data, tmp_path):
    nlp = spacy.blank("en", config=CONFIG)
    train, dev = (str(shared_data / f"treebanks/en_ewt/{s}.conllu.gz") for s in ("train", "dev"))
    with gzip.open(shared_data / "raw/en-more.txt.gz", "rt", encoding="utf-8") as file:
        (tmp_path / "text").write_text("".join(islice(file, 15_000)), encoding="utf-8")
    nlp.tokenizer.initialize(list, nlp=nlp, train=train, dev=dev, text=str(tmp_path / "text"))
    content = (shared_data / "english-cases.jsonl").read_text(encoding="utf-8")
    cases = [case for case in map(json.loads, content.splitlines()) if "words" in case]
    assert [word_forms(nlp(case["text"])) for case in cases] == [case["words"] for case in cases]
