"""A student's tokenizer, from an accurate model's own and a little labelled text."""

from types import SimpleNamespace

import pytest
from spacy.vocab import Vocab

from spacy_distparse.pipeline.doc_io.multiwords import word_forms
from spacy_distparse.pipeline.tokenizers.treebank_tokenizer import Tokenizer
from spacy_distparse.words.splitting.splitter import WordSplitter
from spacy_distparse.workflows.distil.student_words import student_tokenizer


def conllu(line, spaced):
    """A word is "form/UPOS", and "du=de+le" is a multiword token."""
    rows, count, misc = [], 0, "_" if spaced else "SpaceAfter=No"
    for token in line.split():
        form, _, upos = token.partition("/")
        form, _, split = form.partition("=")
        if split:
            rows.append(f"{count + 1}-{count + 2}\t{form}" + "\t_" * 8)
        for word in split.split("+") if split else [form]:
            count += 1
            rows.append(f"{count}\t{word}\t_\t{upos or 'X'}" + "\t_" * 5 + f"\t{misc}")
    return "\n".join(rows) + "\n\n"


@pytest.fixture
def student(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("DISTPARSE_ENCODERS", str(tmp_path))  # There is no encoder to read.

    def learned(lang, lines, spaced=True):
        path = repository / f"packages/trf/spacy_distparse_trf/{lang}_ud_trf/tokenizer"
        teacher = Tokenizer(Vocab(), WordSplitter.from_bytes(path.read_bytes()))
        shard = tmp_path / "shard.conllu"
        shard.write_text("".join(conllu(line, spaced) for line in lines), encoding="utf-8")
        content = student_tokenizer(SimpleNamespace(tokenizer=teacher), [shard], None, None)
        splitter = WordSplitter.from_bytes(content)
        assert splitter.chooser is None
        return Tokenizer(Vocab(), splitter)

    return learned


def test_the_part_of_speech_before_a_doubtful_token_decides(student):
    lines = [f"{verb}/VERB du pain" for verb in ("veux", "prend", "mangeons", "boit", "a")]
    lines += [f"{noun}/NOUN du=de+le pain" for noun in ("prix", "goût", "odeur", "mie", "coût")]
    french = student("fr", [*lines, "zork/VERB bien", "blick/NOUN bien"] * 3)
    assert word_forms(french("zork du miel")) == ["zork", "du", "miel"]
    assert word_forms(french("blick du miel")) == ["blick", "de", "le", "miel"]


def test_it_keeps_what_the_teacher_knew_from_spelling(student):
    lines = ["não consigo dormir/VERB", "levou consigo=com+si tudo/PRON"] * 5
    portuguese = student("pt", lines)
    assert word_forms(portuguese("não consigo dormir")) == ["não", "consigo", "dormir"]
    assert word_forms(portuguese("levou consigo tudo")) == ["levou", "com", "si", "tudo"]
    assert word_forms(portuguese("gosto disso")) == ["gosto", "de", "isso"]  # which it never saw
    tokens = [token.text for token in portuguese("—«O Sr. Lima vende-se…» disse do carro.")]
    assert tokens == [
        "—",
        "«",
        "O",
        "Sr.",
        "Lima",
        "vende-se",
        "…",
        "»",
        "disse",
        "do",
        "carro",
        ".",
    ]


def test_quoted_chinese_does_not_cost_english_its_fast_path(student):
    assert student("en", ["A plain sentence"]).splitter.shortcut()


def test_chinese_is_split_without_an_encoder(student):
    lines = [f"{who} 喜欢 {what} 。" for who in ("我们", "他", "老师") for what in ("音乐", "书")]
    chinese = student("zh", lines * 3, spaced=False)
    assert word_forms(chinese("老师喜欢书。(BBC)他喜欢音乐")) == [
        *("老师", "喜欢", "书", "。", "(", "BBC", ")", "他", "喜欢", "音乐")
    ]
