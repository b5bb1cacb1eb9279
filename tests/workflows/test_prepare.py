import gzip
import shutil

import conllu
import pytest

from spacy_distparse.cli.main import run
from spacy_distparse.errors import DistparseError
from spacy_distparse.workflows.project.prepare import SplitCounts, prepare_treebank

SPLITS = ("train", "dev", "test")


def treebank(*heads):
    return "".join(
        f"{i}\tw{i}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for i, head in enumerate(heads, start=1)
    )


@pytest.fixture
def files(sample):
    return [sample / f"{split}.conllu" for split in SPLITS]


def test_parser_input_has_the_words_and_none_of_the_answers(files, tmp_path):
    prepare_treebank(*files, tmp_path)
    gold = conllu.parse(files[2].read_text("utf-8"))
    blind = conllu.parse((tmp_path / "test.words.conllu").read_text("utf-8"))
    for expected, found in zip(gold, blind, strict=True):
        assert found.metadata == expected.metadata
        for column in ("id", "form", "misc"):
            assert [word[column] for word in found] == [word[column] for word in expected]
        for column in ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps"):
            assert {word[column] for word in found} <= {"_", None}


def test_xpos_can_be_left_out(files, tmp_path):
    assert run(["prepare", *map(str, files), "--no-xpos", "--output", str(tmp_path)]) == 0
    words = [w for s in conllu.parse((tmp_path / "train.conllu").read_text("utf-8")) for w in s]
    assert {word["xpos"] for word in words} == {None}
    assert "NOUN" in {word["upos"] for word in words}


def test_raw_paragraphs(files, tmp_path):
    prepare_treebank(*files, tmp_path)
    paragraphs = (tmp_path / "dev.txt").read_text("utf-8").split("\n\n")
    assert len(paragraphs) == files[1].read_text("utf-8").count("# newpar")
    assert paragraphs[1] == (
        "A warning remains in force for the northern hills. "
        "Schools will reopen when the water drops."
    )


def test_a_file_from_windows_is_written_clean(files, tmp_path):
    clean = files[0].read_bytes()
    saved = tmp_path / "saved.conllu.gz"
    saved.write_bytes(gzip.compress(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n")))
    prepare_treebank(saved, *files[1:], tmp_path / "out")
    assert (tmp_path / "out/train.conllu").read_bytes() == clean


def test_counts(tmp_path, capsys):
    train, dev = tmp_path / "a.conllu", tmp_path / "b.conllu"
    # In the first sentence only the arc 1 -> 3 passes over a word outside its head's subtree.
    train.write_text(treebank(2, 0, 1) + "\n" + treebank(0, "_") + "\n")
    dev.write_text(treebank(0, 1) + "\n" + treebank(0) + "\n")
    counts = prepare_treebank(train, dev, dev, tmp_path / "out")
    assert counts["train"] == SplitCounts(2, 5, 0, 1, 0)
    assert counts["dev"] == SplitCounts(2, 3, 0, 0, 1)
    assert run(["prepare", str(train), str(dev), str(dev), "--output", str(tmp_path / "out")]) == 0
    assert capsys.readouterr().out.splitlines()[1].split() == ["train", "2", "5", "0", "20.0%"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no sentences"), (treebank("_", "_"), "HEAD column"), (treebank(0, 3, 2), "cycle")],
)
def test_a_bad_split_is_refused_before_anything_is_written(files, tmp_path, content, cause):
    bad = tmp_path / "bad.conllu"
    bad.write_text(content)
    with pytest.raises(DistparseError, match=f"bad.conllu.*{cause}"):
        prepare_treebank(*files[:2], bad, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_inputs_are_never_overwritten(sample, tmp_path):
    shutil.copytree(sample, tmp_path, dirs_exist_ok=True)
    swapped = [tmp_path / f"{split}.conllu" for split in reversed(SPLITS)]
    with pytest.raises(DistparseError, match="is an input"):
        prepare_treebank(*swapped, tmp_path)
    assert (tmp_path / "train.conllu").read_bytes() == (sample / "train.conllu").read_bytes()
