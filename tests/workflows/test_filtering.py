import re

import spacy

from spacy_distparse.cli.main import run


def test_the_workflow_leaves_a_pipeline_for_raw_text_and_a_table(sample, tmp_path, capsys):
    splits = [str(sample / f"{split}.conllu") for split in ("train", "dev", "test")]
    folder = str(tmp_path)
    assert run(["filter", "train", folder]) != 0
    assert "paper tag" in capsys.readouterr().err
    assert run(["prepare", *splits, "--output", str(tmp_path / "data")]) == 0
    assert run(["paper", "tag", folder, "--lang", "en", "--folds", "2", "--epochs", "1"]) == 0
    assert run(["filter", "report", folder]) != 0
    assert "filter train" in capsys.readouterr().err
    assert run(["filter", "train", folder, "--coverage", "0.97"]) == 0
    capsys.readouterr()

    assert run(["filter", "report", folder]) == 0
    report = capsys.readouterr().out
    assert report == (tmp_path / "filter.md").read_text() and "keep 97%" in report
    rows = re.findall(r"\| (\S+) \| ([\d.]+)% \| ([\d.]+)%", report)
    assert [row[0] for row in rows] == ["Tag-Vine", "Rules", "Linear", "Quadratic"]
    assert float(rows[3][1]) > 90 and float(rows[3][2]) > float(rows[1][2])

    mask = spacy.load(tmp_path / "filter")("The dog saw a cat.")[:]._.arc_mask
    assert mask.shape == (7, 7) and 6 <= mask.sum() < 36
    assert run(["filter", "rules", str(tmp_path / "filter")]) == 0
    assert capsys.readouterr().out.startswith("never a head")
