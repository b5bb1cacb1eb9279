"""The small twin of a unigram tokenizer, against the library's own."""

import pickle
import random

import pytest

from spacy_distparse.model.pieces import PieceSplitter, read_tokenizer
from spacy_distparse.model.unigram import UnigramTokenizer

tokenizers = pytest.importorskip("tokenizers", reason="needs the transformers extra")
LETTERS = "abcé猫"


def library_tokenizer(**options):
    generator = random.Random(0)
    drawn = ("".join(generator.choices(LETTERS, k=generator.randint(1, 4))) for _ in range(90))
    # Whole scores make ties. No piece is a lone "c".
    pieces = sorted({generator.choice(["", "▁"]) + piece for piece in drawn} - {"c"} | {"▁"})
    vocab = [(mark, 0.0) for mark in ("<s>", "</s>", "<unk>")]
    vocab += [(piece, float(-generator.randint(2, 6))) for piece in pieces]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram(vocab, 2, **options))
    tokenizer.normalizer = tokenizers.normalizers.NFKC()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)]
    )
    return tokenizer


@pytest.mark.parametrize("special", [False, True])
def test_it_gives_the_librarys_pieces_and_offsets(special):
    theirs, generator = library_tokenizer(), random.Random(1)
    ours = read_tokenizer(theirs.to_str())
    assert isinstance(ours, UnigramTokenizer)
    for length in [*range(25)] * 12:
        text = "".join(generator.choices([*LETTERS * 3, " ", "😀", "ａ", "e\u0301"], k=length))
        one, other = (each.encode(text, add_special_tokens=special) for each in (ours, theirs))
        assert (one.ids, one.tokens, one.offsets) == (other.ids, other.tokens, other.offsets), text


def test_it_pickles():
    splitter = PieceSplitter(read_tokenizer(library_tokenizer().to_str()), 8)
    assert pickle.loads(pickle.dumps(splitter)).pieces("abcé") == splitter.pieces("abcé")


def test_the_library_keeps_what_the_twin_does_not_cover():
    with_a_word = library_tokenizer()
    with_a_word.add_tokens(["abba"])
    for tokenizer in with_a_word, library_tokenizer(byte_fallback=True):
        assert isinstance(read_tokenizer(tokenizer.to_str()), tokenizers.Tokenizer)
