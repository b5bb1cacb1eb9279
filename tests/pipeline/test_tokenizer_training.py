"""What the tokenizer learns, on made-up treebanks and on real ones."""

import io
import warnings

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from udtools import udeval

from spacy_distparse.pipeline.doc_io.multiwords import (
    mark_multiwords,
    multiword_ranges,
    multiword_surfaces,
    word_forms,
)
from spacy_distparse.pipeline.doc_io.uncut.word_docs import word_doc
from spacy_distparse.treebank.conllu import format_sentence, raw_paragraphs, read_conllu
from spacy_distparse.words.splitting.surfaces import split_surface

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "distparse.Tokenizer.v1"}}}
STEMS = ["arma", "terra", "bella", "signa", "tela", "castra", "saxa", "regna"]


def gold(vocab, marked):
    """A Doc from text where "|" is a boundary, "_" an inner space and "zur=zu+der" a range."""
    pieces, spaces, ranges, surfaces = [], [], [], {}
    for chunk in marked.split():
        for token in chunk.split("|"):
            surface, _, words = token.replace("_", " ").partition("=")
            if words:
                ranges.append((len(pieces), len(pieces) + words.count("+") + 1, words.split("+")))
                surfaces[len(pieces)] = surface
            pieces += split_surface(surface, words.split("+")) if words else [surface]
        spaces += [False] * (len(pieces) - len(spaces) - 1) + [True]
    doc = Doc(vocab, words=pieces, spaces=spaces)
    mark_multiwords(doc, ranges, surfaces=surfaces)
    return doc


def trained(lines, lang="xx", **settings):
    nlp = spacy.blank(lang, config=CONFIG)
    docs = [gold(nlp.vocab, line) for line in lines]
    nlp.tokenizer.initialize(lambda: [Example(doc, doc) for doc in docs], nlp=nlp, **settings)
    return nlp


@pytest.mark.parametrize("lang", ["zh", "ja", "ko", "th", "vi"])
def test_it_initializes_where_spacy_has_a_tokenizer_of_its_own(lang):
    nlp = spacy.blank(lang, config=CONFIG)
    doc = gold(nlp.vocab, "我们|喜欢|北京|。")
    nlp.initialize(lambda: [Example(doc, doc)])
    assert word_forms(nlp(doc.text)) == ["我们", "喜欢", "北京", "。"]


def test_before_training_it_follows_the_languages_rules():
    text = "Dr. Lee's well-known dog can't (won't) bark."
    assert word_forms(spacy.blank("en", config=CONFIG)(text)) == word_forms(spacy.blank("en")(text))


@pytest.mark.parametrize("hyphen", ["-", "|-|", "|-"])
def test_hyphens_are_cut_as_in_the_treebank(hyphen):
    nlp = trained([f"the {stem}{hyphen}made cup|." for stem in STEMS], "en")
    assert word_forms(nlp("sugar-free")) == f"sugar{hyphen}free".split("|")


@pytest.mark.parametrize("between", ["", "|"])
def test_a_run_of_emoji_is_cut_as_in_the_treebank(between):
    nlp = trained([f"@{stem} so good|😍{between}👍" for stem in STEMS])
    expected = f"@ann-42|fine|🎉{between}🎉{between}🎂".split("|")
    assert word_forms(nlp("@ann-42 fine🎉🎉🎂")) == expected


@pytest.mark.parametrize(
    ("lang", "tokens"),
    [("fr", "Merci . 👍"), ("fr", "super ! 🎉 🎂"), ("fa", "سلام ! 👍"), ("en", "😀 😀")],
)
def test_an_emoji_does_not_hide_the_mark_before_it(lang, tokens):
    nlp = spacy.blank(lang, config=CONFIG)
    assert word_forms(nlp(tokens.replace(" ", ""))) == tokens.split()


def test_abbreviations_are_learned_and_what_was_never_seen_follows_the_rules():
    nlp = trained([f"see Kap. 3 of {stem}|." for stem in STEMS])
    assert word_forms(nlp("Kap. 7 costs $5.")) == ["Kap.", "7", "costs", "$", "5", "."]


def test_a_full_stop_is_cut_from_an_abbreviation_only_at_the_end_of_a_sentence():
    nlp = trained([f"Both {stem} usw. and more usw|." for stem in STEMS])
    assert word_forms(nlp("usw. and usw. Then")) == ["usw.", "and", "usw", ".", "Then"]
    assert word_forms(nlp("usw.\nand"))[0] == "usw."
    assert word_forms(nlp("usw.\n\nand"))[0] == "usw"


def test_multiword_tokens_keep_their_text_and_case():
    nlp = trained(["Geh zur=zu+der Tür|, im=in+dem Haus|."])
    doc = nlp("Im Haus, ZUR Tür (zur)")
    assert doc.text == "Im Haus, ZUR Tür (zur)"
    assert " ".join(word_forms(doc)) == "In dem Haus , ZU DER Tür ( zu der )"
    assert list(multiword_surfaces(doc).values()) == ["Im", "ZUR", "zur"]


def test_clitics_are_split_from_unseen_words_but_not_from_listed_ones():
    nlp = trained([f"{stem}que={stem}+que atque we{stem}=we+{stem}" for stem in STEMS])
    assert word_forms(nlp("Virumque atque wedomus")) == ["Virum", "que", "atque", "we", "domus"]


def test_a_treebank_without_range_lines_gets_none():
    doc = trained(["I do|n't|.", "We did|n't|.", "It is|n't|."])("Sam hasn't")
    assert word_forms(doc) == ["Sam", "has", "n't"]
    assert multiword_ranges(doc) == []


def test_a_slip_seen_once_is_not_learned():
    plurals = [f"{one}{other}s" for one in STEMS for other in STEMS]
    nlp = trained([" ".join(plurals), "nights=night+s rest|."])
    assert word_forms(nlp("nights")) == ["nights"]


def test_a_token_with_fewer_characters_than_words_stays_whole():
    nlp = trained(["vou à=a+a praia do=de+o sul|."] * 3)
    doc = nlp("À do")
    assert ([token.text for token in doc], word_forms(doc)) == (["À", "do"], ["A", "a", "de", "o"])


def test_context_decides_whether_a_form_is_a_contraction():
    lines = [f"la porte des=de+les {noun}|." for noun in STEMS]
    nlp = trained([*lines, *(f"il voit des {noun}|." for noun in STEMS)])
    for tokenizer in (nlp.tokenizer, trained(["a"]).tokenizer.from_bytes(nlp.tokenizer.to_bytes())):
        words = word_forms(tokenizer("il voit des chats, la porte des chats"))
        assert " ".join(words) == "il voit des chats , la porte de les chats"


def test_text_without_spaces_is_segmented():
    subjects, objects = ["我們", "他", "老師"], ["音樂", "書", "電影"]
    nlp = trained([f"{who}|喜歡|{what}|。" for who in subjects for what in objects])
    assert " ".join(word_forms(nlp("老師喜歡BBC。他喜歡音樂"))) == "老師 喜歡 BBC 。 他 喜歡 音樂"


def test_words_with_spaces_inside_are_joined():
    nlp = trained([f"{stem} học_sinh có 10_000 {stem}|." for stem in STEMS])
    doc = nlp("có học sinh, 25 000 và 3 4")
    assert word_forms(doc) == ["có", "học sinh", ",", "25 000", "và", "3", "4"]
    assert doc.text == "có học sinh, 25 000 và 3 4"


def test_numbers_are_joined_as_if_every_token_had_been_read():
    nlp = trained([f"{stem} {' '.join(STEMS[:9])} " * 6 + "10_000 or 2 300|." for stem in STEMS])
    text = "25 000 " + "and so " * 20 + "3 4 (12 500) 7 100 " + "on " * 12 + "80 000 x1 200"
    joins = nlp.tokenizer.splitter.joins
    assert joins.pairs == {"d2 d3"}
    found = word_forms(nlp(text))
    joins.pairs.add("never seen")
    assert found == word_forms(nlp(text))
    assert [word for word in found if " " in word] == ["25 000", "12 500", "80 000"]


def test_data_without_space_after_marks_is_reported_and_does_no_harm():
    with pytest.warns(UserWarning, match="SpaceAfter=No"):
        nlp = trained(["Mr. Lee , of the U.S. , left ."] * 12, "en")
    assert word_forms(nlp("Bob left.")) == ["Bob", "left", "."]


def test_only_a_bad_fit_to_dev_is_reported(tmp_path):
    lines = [f"{stem}-made cup|." for stem in STEMS]
    vocab = spacy.blank("xx").vocab
    DocBin(docs=[gold(vocab, "hand-cut gem|.")]).to_disk(tmp_path / "good.spacy")
    DocBin(docs=[gold(vocab, "hand|-|cut gem|.")]).to_disk(tmp_path / "bad.spacy")
    with warnings.catch_warnings(action="error"):
        trained(lines, dev=str(tmp_path / "good.spacy"))
    # 2 of the 5 words are among the 3 found.
    with pytest.warns(UserWarning, match=r"bad\.spacy badly: Words F1 is 50\.0.*'hand'"):
        trained(lines, dev=str(tmp_path / "bad.spacy"))


def test_start_from_keeps_what_a_pipeline_of_the_same_language_learned(tmp_path):
    trained(["zur=zu+der Tür|."], "de").to_disk(tmp_path)
    for lang, expected in [("de", "zu der in dem"), ("xx", "zur in dem")]:
        nlp = trained(["im=in+dem Haus|."], lang, start_from=str(tmp_path))
        assert word_forms(nlp("zur im")) == expected.split()


def as_conllu(doc):
    """One flat sentence, which is all that the scorer needs to compare words."""
    doc = word_doc(doc)
    surfaces = multiword_surfaces(doc)
    ends = {start: end for start, end, _ in multiword_ranges(doc)}
    lines = []
    for index, form in enumerate(word_forms(doc)):
        if index in ends:
            lines.append(f"{index + 1}-{ends[index]}\t{surfaces[index]}" + "\t_" * 8)
        lines.append(f"{index + 1}\t{form}\t_\t_\t_\t_\t{min(index, 1)}\tdep\t_\t_")
    return "\n".join(lines) + "\n\n"


@pytest.mark.filterwarnings("ignore:The tokenizer fits")
@pytest.mark.parametrize(
    ("treebank", "least"),
    [
        ("en_ewt", 98.7),
        ("de_small", 99.5),
        ("fr_gsd", 99),
        ("zh_small", 86),
        ("la_circse", 99),
        ("mr_ufal", 95),
    ],
)
def test_words_f1_by_the_official_scorer(shared_data, treebank, least):
    train, dev = (shared_data / "treebanks" / treebank / f"{s}.conllu.gz" for s in ("train", "dev"))
    nlp = spacy.blank(treebank[:2], config=CONFIG)
    nlp.tokenizer.initialize(list, nlp=nlp, train=str(train), dev=str(dev))
    sentences = list(read_conllu(dev))
    docs = nlp.pipe(" ".join(text.split()) for text in raw_paragraphs(sentences))
    files = "".join(map(format_sentence, sentences)), "".join(map(as_conllu, docs))
    scores = udeval.evaluate(*(udeval.load_conllu(io.StringIO(each), "", {}) for each in files))
    assert 100 * scores["Words"].f1 >= least
    assert len(nlp.tokenizer.to_bytes()) < 500_000
