"""`distparse evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..treebank.scores import Evaluation, Score

app = typer.Typer()


@app.command("evaluate")
def evaluate(
    gold: Annotated[Path, typer.Argument(help="The reference, as CoNLL-U.")],
    system: Annotated[Path, typer.Argument(help="A parse of the same text; - is standard input.")],
    no_punct: Annotated[
        bool, typer.Option("--no-punct", help="Leave punctuation out of the attachment scores.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Score a parse: the CoNLL 2018 metrics, exact match, each label and each feature value."""
    from ..treebank.scores import evaluate_files

    result = evaluate_files(gold, system, punctuation=not no_punct)
    print(json.dumps(result.to_dict(), indent=2) if as_json else _tables(result))


def _tables(result: "Evaluation") -> str:
    width = max([12, *map(len, result.labels), *map(len, result.features)])

    def row(name: str, *cells: str | float | None) -> str:
        shown = [f"{c:.2f}" if isinstance(c, float) else c for c in cells if c is not None]
        return name.ljust(width) + "".join(f"{cell:>11}" for cell in shown)

    def rates(score: "Score") -> tuple[float, float, float]:
        return score.precision, score.recall, score.f1

    lines = [row("Metric", "Precision", "Recall", "F1", "Aligned")]
    lines += [row(name, *rates(s), s.aligned_accuracy) for name, s in result.metrics.items()]
    lines += ["", row("Exact match", "Sentences"), row("UEM", result.uem), row("LEM", result.lem)]
    for title, scores in (
        ("Label", sorted(result.labels.items(), key=lambda item: -item[1].gold)),
        ("Feature", result.features.items()),
        ("Verb feature", result.verb_features.items()),
    ):
        if scores:
            lines += ["", row(title, "Precision", "Recall", "F1", "Gold", "System")]
            lines += [row(name, *rates(s), s.gold, s.system) for name, s in scores]
    return "\n".join(lines)
