"""A tokenizer that reads an encoder where spelling leaves the words in doubt.

The encoder is tiny and random, so the made-up languages have rules that neighbours give away.
"""

import pickle
import random
import re
import subprocess
import sys

import numpy as np
import pytest
import spacy

from spacy_distparse import DistparseError
from spacy_distparse.pipeline.doc_io.multiwords import word_forms

pytest.importorskip("tokenizers", reason="needs tokenizers")

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "distparse.Tokenizer.v1"}}}
HAN = ["我们", "喜欢", "北京", "大学", "的", "图书馆", "在", "学习", "他", "中文", "3", "年"]
SYLLABLES = ["sinh_viên", "học", "đại_học", "ở", "thành_phố", "và", "máy_tính", "mua"]


@pytest.fixture(scope="module", autouse=True)
def hub(repository, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISTPARSE_ENCODERS", str(repository / "tests/fixtures/format3/hub"))
        patch.setenv("DISTPARSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    """From lines in which "|" is a boundary, "_" an inner space and "du=de+le" a range."""
    network = pytest.importorskip(
        "spacy_distparse.pipeline.training.chooser_network", reason="needs torch"
    )

    def trained(lang, lines, **settings):
        path = tmp_path_factory.mktemp(lang) / "train.conllu"
        path.write_text("".join(map(conllu, lines)), encoding="utf-8")
        nlp = spacy.blank(lang, config=CONFIG)
        settings = settings or {"encoder": "tiny/roberta", "encoder_layers": 1}
        nlp.tokenizer.initialize(list, nlp=nlp, train=str(path), dev=str(path), **settings)
        return nlp

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(network, "_FEWEST_STEPS", 40)
        yield trained


def conllu(line):
    rows, count = [], 0
    for chunk in line.split():
        for number, token in enumerate(tokens := chunk.split("|"), 1):
            form, _, split = token.replace("_", " ").partition("=")
            misc = "_" if number == len(tokens) else "SpaceAfter=No"
            words = split.split("+") if split else [form]
            if split:
                rows.append(f"{count + 1}-{count + len(words)}\t{form}" + "\t_" * 7 + f"\t{misc}")
            for word in words:
                count += 1
                tree = "0\troot" if count == 1 else "1\tdep"
                rows.append(f"{count}\t{word}\t_\t_\t_\t_\t{tree}\t_\t{'_' if split else misc}")
    return "\n".join(rows) + "\n\n"


def lines_of(words, between, end, count=60, seed=0):
    chance = random.Random(seed)
    return [between.join(chance.sample(words, 6)) + end for _ in range(count)]


@pytest.fixture(scope="module")
def chinese(train):
    return train("zh", lines_of(HAN, "|", "|。"))


def test_it_finds_the_words_of_a_script_without_spaces(chinese):
    assert chinese.tokenizer.splitter.chooser
    for line in lines_of(HAN, "|", "|。", 10, seed=1):
        assert word_forms(chinese(line.replace("|", ""))) == line.split("|")


def test_it_joins_syllables_but_not_across_a_line_break(train):
    nlp = train("vi", lines_of(SYLLABLES, " ", "|."))
    assert not nlp.tokenizer.splitter.joins.pairs
    assert word_forms(nlp("sinh viên mua máy tính.")) == ["sinh viên", "mua", "máy tính", "."]
    assert word_forms(nlp("sinh\nviên  mua")) == ["sinh", "\n", "viên", " ", "mua"]


def test_neighbours_decide_whether_a_token_is_a_contraction(train):
    nouns = "pain", "lait", "vin", "riz", "sel", "jus"
    heads = {"veux": "du", "prend": "du", "goût": "du=de+le", "prix": "du=de+le"}
    lines = [f"{head} {du} {noun}|." for head, du in heads.items() for noun in nouns]
    nlp = train("xx", lines)
    assert nlp.tokenizer.splitter.chooser
    doc = nlp("veux du miel, prix DU miel.")
    assert word_forms(doc) == ["veux", "du", "miel", ",", "prix", "DE", "LE", "miel", "."]
    assert [token.text for token in doc][5] == "DU"


def test_any_token_may_have_the_treebanks_affixes(train):
    stems = [a + b + c for a in "ספגד" for b in "רקצז" for c in "טסעד"]
    kinds = "ה{0}=ה+{0}", "וה{0}=ו+ה+{0}", "{0}נו={0}+נו", "{0}"
    nlp = train("he", [" ".join(kind.format(stem) for kind in kinds) + "|." for stem in stems[1:]])
    new = stems[0]
    expected = ["ה", new, "ו", "ה", new, new, "נו", new, "."]
    assert [token.text for token in nlp(f"ה{new} וה{new} {new}נו {new}.")] == expected


def test_a_sentence_is_split_alone_as_among_others(chinese):
    chance = random.Random(2)
    texts = [
        "".join(chance.choices("".join(HAN), k=size)) + "。" for size in (3, 90, 9, 200, 1, 20)
    ]
    alone = [form for text in texts for form in word_forms(chinese(text))]
    assert word_forms(chinese("".join(texts))) == alone


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        "我",
        " 我们\n\n喜欢 \t北京 ",
        "\ufeff我们😀喜欢\u200b\x00",
        "e\u0301我\u00ad们",
        "北京" * 700,
    ],
    ids=range(7),
)
def test_the_text_is_kept(chinese, text):
    assert chinese(text).text == text


def test_addresses_and_emoji_are_tokens(chinese):
    forms = word_forms(chinese("我们😀 https://example.com/a?b=1，北京"))
    assert forms == ["我们", "😀", "https://example.com/a?b=1", "，", "北京"]


def test_it_survives_disk_bytes_pickle_and_memory_zones(chinese, tmp_path):
    text, words = "他在北京学习中文。", ["他", "在", "北京", "学习", "中文", "。"]
    chinese.to_disk(tmp_path)
    for copy in (
        spacy.load(tmp_path),
        spacy.blank("zh", config=CONFIG).from_bytes(chinese.to_bytes()),
        pickle.loads(pickle.dumps(chinese)),
    ):
        assert copy.tokenizer.to_bytes() == chinese.tokenizer.to_bytes()
        with copy.memory_zone():
            assert word_forms(copy.make_doc(text)) == words
        assert word_forms(copy(text)) == words


def test_the_users_special_cases_and_patterns_overrule_it(chinese):
    nlp = pickle.loads(pickle.dumps(chinese))
    nlp.tokenizer.add_special_case("北京大学", [{"ORTH": "北京大学"}])
    nlp.tokenizer.infix_finditer = re.compile("馆").finditer
    assert word_forms(nlp("北京大学的图书馆")) == ["北京大学", "的", "图书", "馆"]


def test_a_later_treebank_corrects_it_and_the_rest_is_kept(chinese, train, tmp_path):
    chinese.to_disk(tmp_path)
    lines = lines_of(["北京大学", "的", "在", "他", "年", "学习"], "|", "|。", 30)
    nlp = train("zh", lines, start_from=str(tmp_path))
    assert word_forms(nlp("我们喜欢北京大学的图书馆")) == [
        "我们",
        "喜欢",
        "北京大学",
        "的",
        "图书馆",
    ]


def test_the_network_scores_as_it_does_in_torch(chinese):
    import torch

    from spacy_distparse.pipeline.training.chooser_network import ChooserNetwork
    from spacy_distparse.runtime.transformer.option_scores import OptionNetwork

    arrays = chinese.tokenizer.splitter.chooser.arrays
    width, table = arrays["narrow.weight"].shape[1], len(arrays["table.weight"])
    network = ChooserNetwork(width, 4, table - 1).eval()
    network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    chance = np.random.default_rng(0)
    states = chance.normal(size=(9, width)).astype(np.float32)
    inputs = states, chance.integers(-1, 9, (20, 4)), chance.integers(0, table, (20, 6))
    expected = network(*map(torch.tensor, inputs)).detach().numpy()
    assert OptionNetwork(arrays)(*inputs) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"encoder_layers": 2}, "no encoder"),
        ({"encoder": "tiny/roberta", "encoder_layers": 40}, "cannot read 40 layers"),
        ({"encoder": "tiny/other"}, "no copy of tiny/other"),
    ],
)
def test_bad_settings_are_refused(train, settings, cause):
    with pytest.raises(DistparseError, match=cause):
        train("zh", ["我们|喜欢|北京|。"], **settings)


def test_a_stored_one_runs_without_torch(repository):
    program = """
import sys
sys.modules["torch"] = None
from spacy.vocab import Vocab
from spacy_distparse.pipeline.tokenizers.treebank_tokenizer import unpickle_tokenizer
doc = unpickle_tokenizer(Vocab(), open(sys.argv[1], "rb").read())("他在北京学习中文。")
assert [token.text for token in doc] == ["他", "在", "北京", "学习", "中文", "。"], list(doc)
"""
    path = repository / "tests/fixtures/tokenizer3/tokenizer"
    subprocess.run([sys.executable, "-c", program, path], check=True)
