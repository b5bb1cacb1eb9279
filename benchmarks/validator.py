"""Count the parsed sentences that UD's validator refuses, and the features that it does.

    python benchmarks/validator.py FOLDER

The name of each CoNLL-U file in the folder begins with spaCy's code of its language, as
`sv_talbanken.conllu` does.
"""

import argparse
import re
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from udtools import Validator

from spacy_distparse.treebank.conllu import read_conllu
from spacy_distparse.workflows.multilingual.validator import ud_code


@dataclass
class Tally:
    sentences: int = 0
    failing: int = 0  # sentences with an error of level 3 or below
    features: int = 0  # that the language does not permit, which is a test of level 4
    kinds: Counter[str] = field(default_factory=Counter)  # of all errors, up to level 4

    def add(self, path: Path, lang: str) -> None:
        starts = [sentence.line for sentence in read_conllu(path)]
        level = 3 if lang == "xx" else 4  # The validator has no features for an unknown language.
        state = Validator(lang=ud_code(lang), level=level, output=None).validate_files([str(path)])
        errors = [incident for incident in state.error_tracker if incident.is_error()]
        # `distparse parse` numbers its sentences, but the parses that a recipe keeps have no IDs.
        errors = [error for error in errors if error.testid != "missing-sent-id"]
        self.sentences += len(starts)
        self.failing += len({bisect(starts, error.lineno) for error in errors if error.level <= 3})
        self.features += sum(error.testid.startswith("feature-") for error in errors)
        self.kinds.update(error.testid for error in errors)

    def row(self, name: str) -> str:
        kinds = ", ".join(f"{kind} {count}" for kind, count in self.kinds.most_common(5))
        share = 100 * self.failing / max(self.sentences, 1)
        return f"| {name} | {self.sentences} | {share:.2f}% | {self.features} | {kinds} |"


def main(folder: Path) -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for path in sorted(folder.glob("*.conllu")):
        lang = re.split(r"[^a-z]", path.name)[0]
        tallies[lang].add(path, lang)
    if not tallies:
        raise SystemExit(f"{folder} has no .conllu file.")
    columns = zip(*(vars(tally).values() for tally in tallies.values()), strict=True)
    total = Tally(*(sum(rest, first) for first, *rest in columns))
    print("| Language | Sentences | Fail level 3 | Refused features | Commonest errors |")
    print("|---|--:|--:|--:|---|")
    for name, tally in (tallies | {"all": total}).items():
        print(tally.row(name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
