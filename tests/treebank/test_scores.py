import io
import json
import random

import pytest
from udtools import udeval

from spacy_distparse.cli.main import run
from spacy_distparse.errors import DistparseError
from spacy_distparse.treebank.conllu import Multiword, Sentence, format_sentence, write_conllu
from spacy_distparse.treebank.scores import evaluate


def random_analysis(text, rng):
    """Random sentences, tokens, multiword tokens, tags and trees over `text`."""
    sentences = []
    while text:
        forms, multiwords = [], []
        while text and (not forms or rng.random() < 0.8):
            size = rng.choice([1, 2, 2, 2, 3])
            token, text = text[:size], text[size:]
            if rng.random() < 0.25:
                words = rng.choices(["a", "B", "b", "ab", token], k=rng.choice([2, 3]))
                multiwords.append(Multiword(len(forms) + 1, len(forms) + len(words), token))
                forms += words
            else:
                forms.append(token)
        n = len(forms)
        sentences.append(
            Sentence(
                forms,
                lemmas=rng.choices(["x", "y", "_"], k=n),
                upos=rng.choices(["NOUN", "NOUN", "DET"], k=n),
                xpos=rng.choices(["N", "D"], k=n),
                feats=rng.choices(["_", "Typo=Yes", "Case=Nom|Typo=Yes"], k=n),
                heads=[0] + [rng.choice([1, i]) for i in range(1, n)],
                deprels=["root", *rng.choices(["obj", "obj:x", "det", "punct"], k=n - 1)],
                multiwords=multiwords,
            )
        )
    return sentences


def load_official(sentences):
    text = "".join(map(format_sentence, sentences))
    return udeval.load_conllu(io.StringIO(text), "memory", {})


@pytest.mark.parametrize("seed", range(12))
def test_counts_equal_the_official_scorers(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("ab", k=600))
    gold, system = random_analysis(text, rng), random_analysis(text, rng)
    official = udeval.evaluate(load_official(gold), load_official(system))
    result = evaluate(gold, system)
    assert len(result.metrics) == 13
    for name, score in result.metrics.items():
        other = official[name]
        assert score[:3] == (other.correct, other.gold_total, other.system_total), name
        assert result.by_sentence[name].shape == (len(gold), 3)


def test_the_table_equals_the_published_one(shared_data, capsys):
    folder = shared_data / "conllu-cases" / "scoring"
    assert run(["evaluate", str(folder / "gold.conllu.gz"), str(folder / "system.conllu.gz")]) == 0
    expected = (folder / "expected.txt").read_text().replace("|", " ").splitlines()[2:15]
    printed = capsys.readouterr().out.splitlines()[1:14]
    assert [line.split() for line in printed] == [line.split() for line in expected]


def analysis(heads, labels):
    tags = ["NOUN", "VERB", "PUNCT"]
    return Sentence(["Dogs", "bark", "!"], upos=tags, heads=heads, deprels=labels.split())


GOLD = [analysis([2, 0, 2], "nsubj root punct")] * 2
SYSTEM = [analysis([2, 0, 1], "nsubj:pass root punct"), analysis([2, 0, 2], "obj root punct")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], [500 / 6, 400 / 6, 50, 0]), (["--no-punct"], [100, 75, 100, 50])],
)
def test_json_scores_with_and_without_punctuation(tmp_path, capsys, options, expected):
    write_conllu(tmp_path / "gold", GOLD)
    write_conllu(tmp_path / "system", SYSTEM)
    assert run(["evaluate", f"{tmp_path}/gold", f"{tmp_path}/system", "--json", *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [result[key] for key in ("uas", "las", "uem", "lem")] == pytest.approx(expected)
    assert (result["labels"]["nsubj"]["precision"], result["labels"]["nsubj"]["recall"]) == (
        100,
        50,
    )
    assert ("punct" in result["labels"]) == (not options)


def test_counts_by_sentence():
    assert evaluate(GOLD, SYSTEM).by_sentence["UAS"].tolist() == [[2, 3, 3], [3, 3, 3]]


def test_an_unknown_head_is_left_out_in_gold_and_wrong_in_the_system():
    partial = [analysis([-1, 0, 2], "_ root punct")]
    assert evaluate(partial, GOLD[:1])["UAS"][:3] == (2, 2, 2)
    assert evaluate(GOLD[:1], partial)["UAS"][:3] == (2, 3, 3)


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ([Sentence(["Dogs", "bite"], source="s", line=7)], "'ite' in the sentence at s, line 7"),
        (GOLD[:1], "the system ends"),
        ([], "the system has no sentences"),
        ([analysis([2, 1, 0], "a b root")], "cycle"),
    ],
)
def test_files_that_cannot_be_compared(system, message):
    with pytest.raises(DistparseError, match=message):
        evaluate(GOLD, system)


def test_each_feature_value_is_scored_and_pronouns_do_not_hide_verbs(tmp_path, capsys):
    def sentence(forms, upos, feats):
        heads = [0, *[1] * (len(forms) - 1)]
        return Sentence(forms, upos=upos.split(), feats=feats.split(), heads=heads)

    forms = ["tu", "viens", "tu", "es", "là"]
    second = "Person=2 Mood=Ind|Person=2 Person=2 Person=2"
    gold = sentence(forms, "PRON VERB PRON AUX ADV", f"{second} _")
    # One verb has the wrong tag and person, and the other is not found as a word.
    wrong = "Person=2 Mood=Ind|Person=3 Person=2 Person=2"
    system = sentence([*forms[:3], "eslà"], "PRON NOUN PRON VERB", wrong)
    result = evaluate([gold], [system])
    counts = {value: score[:3] for value, score in result.features.items()}
    assert counts == {"Mood=Ind": (1, 1, 1), "Person=2": (2, 4, 3), "Person=3": (0, 0, 1)}
    assert result.verb_features["Person=2"][:3] == (0, 2, 1)
    assert result.to_dict()["features"]["Person=2"]["recall"] == 50
    write_conllu(tmp_path / "gold.conllu", [gold])
    write_conllu(tmp_path / "system.conllu", [system])
    run(["evaluate", str(tmp_path / "gold.conllu"), str(tmp_path / "system.conllu")])
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [row[2] for row in rows if row[:1] == ["Person=2"]] == ["50.00", "0.00"]
