"""Fuzz the CoNLL-U reader with Atheris. Arguments are libFuzzer's; `make fuzz` gives them.

Any file is either refused with a message, or read into sentences that survive being written.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["spacy_distparse"]):
    from spacy_distparse.errors import DistparseError
    from spacy_distparse.treebank.conllu import format_sentence, raw_paragraphs, read_conllu
    from spacy_distparse.treebank.scores import evaluate

SAMPLE = Path(__file__).parents[2] / "assets" / "sample" / "dev.conllu"
RARE = """# newpar id = 1
# text = du x
1-2\tdu\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
1\tde\tde\tADP\t_\tA=b\t2\tcase\t2:case\t_
1.1\te\t_\t_\t_\t_\t_\t_\t2:dep\t_
2\tle\tle\tDET\t_\t_\t0\troot\t0:root\tSpacesAfter=\\s\\n
"""


def written(sentences):
    return "".join(map(format_sentence, sentences)).encode()


def check(data, path):
    path.write_bytes(data)
    try:
        sentences = list(read_conllu(path))
    except DistparseError as error:
        assert path.name in str(error)
        return
    list(raw_paragraphs(sentences))
    path.write_bytes(text := written(sentences))
    assert written(read_conllu(path)) == text
    try:
        evaluate(list(read_conllu(path, check_trees=True)), sentences)
    except DistparseError:
        return


def main():
    with tempfile.TemporaryDirectory() as folder:
        (seeds := Path(folder, "seeds")).mkdir()
        first, second = SAMPLE.read_text("utf-8").split("\n\n")[:2]
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            (seeds / encoding).write_text(f"{first}\n\n{RARE}\n{second}\n", encoding)
        (seeds / "short").write_text(RARE, "utf-8", newline="\r\n")
        atheris.Setup([*sys.argv, str(seeds)], lambda data: check(data, Path(folder, "a.conllu")))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
