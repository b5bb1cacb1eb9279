import gzip
import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_distparse.errors import DistparseError
from spacy_distparse.treebank import textfiles
from spacy_distparse.treebank.conllu import (
    Multiword,
    format_sentence,
    parse_conllu,
    raw_paragraphs,
    read_conllu,
    split_blocks,
    write_conllu,
)

CLEAN = """\
# newdoc id = d
# sent_id = 1
# text = Zum Café!
1-2	Zum	_	_	_	_	_	_	_	Note=a=b
1	Zu	zu	ADP	_	_	3	case	3:case	_
2	dem	der	DET	_	Case=Dat	3	det	3:det	_
2.1	geh	_	_	_	_	_	_	0:root	_
3	Café	Café	NOUN	_	_	0	root	2.1:obl	SpaceAfter=No
4	!	!	PUNCT	_	_	_	_	3:punct	_
4.1	_	_	_	_	_	_	_	3:dep	_

# a remark
1	10 000	_	NUM	_	_	2	nummod	_	_
2	#	_	SYM	_	_	0	root	_	_

"""


def read(tmp_path, content, name="a.conllu", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_conllu(path, **options))


def test_columns_and_round_trip(tmp_path):
    first, second = read(tmp_path, CLEAN)
    assert first.forms == ["Zu", "dem", "Café", "!"]
    assert first.heads == [3, 3, 0, -1]
    assert first.multiwords == [Multiword(1, 2, "Zum", "Note=a=b")]
    assert (first.sent_id, first.starts_paragraph, first.spelled_text()) == ("1", True, "Zum Café!")
    assert (second.line, second.text, second.starts_paragraph) == (12, "10 000 #", False)
    write_conllu(tmp_path / "b.conllu.gz", [first, second])
    assert gzip.decompress((tmp_path / "b.conllu.gz").read_bytes()).decode() == CLEAN
    assert list(raw_paragraphs([first, second, first])) == ["Zum Café! 10 000 #", "Zum Café!"]


def test_a_sentence_longer_than_the_table_of_numerals():
    text = "".join(f"{i}\tx\t_\t_\t_\t_\t{(i + 1) % 601}\tdep\t_\t_\n" for i in range(1, 601))
    (sentence,) = parse_conllu(text)
    assert sentence.heads == [*range(2, 601), 0]
    assert format_sentence(sentence) == text + "\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.replace("# a", "\ufeff# a"),
        "\n\n" + CLEAN.replace("\n\n", "\n \t\n\n\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", " \t\n"),
        CLEAN.replace("\t", " \t "),
        CLEAN.replace("remark\n", "remark\n\n"),
        CLEAN.replace("NUM\t_\t_", "NUM\t\t"),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert "".join(map(format_sentence, read(tmp_path, saved))) == CLEAN


def test_conll_x_without_blank_lines():
    text = "1\tA\ta\tDT\tDT\t_\t2\tNMOD\n2\tb\tb\tNN\tNN\tsg\t0\tROOT\n" * 2
    assert [(s.heads, s.misc) for s in parse_conllu(text)] == [([2, 0], ["_", "_"])] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("\t", " "), "line 4: expected 10 columns, found 1; .* tabs"),
        (CLEAN[:-6], "line 14: expected 10 columns, found 8"),
        (CLEAN.replace("\t2\tnummod", "\t-1\tnummod"), "line 13: the HEAD '-1'"),
        (CLEAN.replace("\t2\tnummod", "\t1\tnummod"), "line 13: .* cycle through word 1"),
        (CLEAN.replace("1-2", "1-5"), "line 4: the range ends past"),
        (CLEAN.encode("cp1252"), "line 3, character 17: byte 0xe9 is not valid UTF-8"),
        (CLEAN.encode("utf-16-le"), "line 1, character 2: .* UTF-16"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(tmp_path, content, message):
    with pytest.raises(DistparseError, match=f"a.conllu, {message}"):
        read(tmp_path, content, check_trees=True)


@pytest.mark.parametrize("content", [gzip.compress(CLEAN.encode(), mtime=0)[:-12], CLEAN])
def test_a_broken_gzip_file(tmp_path, content):
    with pytest.raises(DistparseError, match="a.conllu.gz: not a whole gzip file"):
        read(tmp_path, content, "a.conllu.gz")


def test_a_line_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(textfiles, "MAX_LINE", 30)
    with pytest.raises(DistparseError, match="longer than 30"):
        read(tmp_path, CLEAN)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield from parse_conllu(CLEAN)
        raise KeyboardInterrupt

    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_conllu(tmp_path / "a", failing())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


EDITS = st.tuples(
    st.integers(0, len(CLEAN)), st.integers(0, 9), st.text("\t\n #_-.0129é", max_size=2)
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(EDITS, max_size=3))
def test_a_damaged_file_is_refused_or_read_into_something_stable(edits):
    text = CLEAN
    for at, removed, added in edits:
        text = text[:at] + added + text[at + removed :]
    try:
        sentences = parse_conllu(text)
    except DistparseError as error:
        assert re.match(r"<text>, line \d+: ", str(error))
    else:
        assert all(-1 <= head <= len(s) for s in sentences for head in s.heads)
        assert parse_conllu("".join(map(format_sentence, sentences))) == sentences


def test_valid_files_are_written_back_unchanged(shared_data):
    files = [*(shared_data / "conllu-cases" / "valid").iterdir()]
    files += (shared_data / "treebanks").glob("[dlmyz]*/dev.conllu.gz")
    assert len(files) >= 14
    for path in files:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        written = "".join(map(format_sentence, read_conllu(path, check_trees=True)))
        assert written == content.decode(), path


REFUSED = {
    "columns": "columns-format extra-field",
    "FORM column is empty": "empty-field",
    "HEAD": "empty-head invalid-head",
    "the ID": "duplicate-id id-starting-from-2 id-with-extra-0 invalid-line invalid-word-id "
    "invalid-word-interval invalid-range-format misindexed-empty-node nan-id nonsequential-id "
    "misplaced-empty-node "
    "nonsequential-empty-node-id tanl-broken word-id-sequence word-id-sequence-2",
    "the range": "invalid-range misordered-multiword misplaced-range misplaced-word-interval "
    "out-of-bounds-range overlapping-multiword overlapping-range overlapping-word-interval "
    "reversed-word-interval",
    "cycle": "cyclic-deps self-cycle-head",
    "second root": "multiple-roots",
}


def test_invalid_files_are_read_unless_their_words_or_tree_are_in_doubt(shared_data):
    causes = {name: cause for cause, names in REFUSED.items() for name in names.split()}
    files = sorted((shared_data / "conllu-cases").glob("invalid-*/*.conllu"))
    assert len(files) > 70
    for path in files:
        if path.stem in causes:
            with pytest.raises(
                DistparseError, match=rf"{path.name}, line \d+: .*{causes[path.stem]}"
            ):
                list(read_conllu(path, check_trees=True))
        else:
            forms = [form for s in read_conllu(path, check_trees=True) for form in s.forms]
            assert forms == re.findall(r"(?m)^\d+\t([^\t]+)", path.read_text("utf-8")), path


def test_misc_is_matched_by_whole_key():
    marks = "CorrectSpaceAfter=No", "SpaceAfter=Nope", "A=b|SpaceAfter=No", "MyArcConf=1|ArcConf=0"
    rows = (f"{i}\tx\t_\t_\t_\t_\t_\t_\t_\t{misc}\n" for i, misc in enumerate(marks, 1))
    (sentence,) = parse_conllu("".join(rows))
    assert sentence.spaces == [True, True, False, True]
    assert sentence.with_tree([0, 1, 1, 1], ["dep"] * 4).misc == [*marks[:3], "MyArcConf=1"]


@pytest.mark.parametrize(
    ("line", "cause"), [("Plain text. " * 99, "10 columns, found 1"), ("# c" * 399, "the limit")]
)
def test_an_endless_sentence_is_refused(line, cause):
    with pytest.raises(DistparseError, match=f"a, line 1: .*{cause}"):
        next(split_blocks(itertools.repeat(line), "a"))
