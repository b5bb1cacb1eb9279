"""`distparse train` and `finetune`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import needs_train

app = typer.Typer()

Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The new pipeline's folder.")
]


@app.command("train")
def train(
    treebank: Annotated[Path, typer.Argument(metavar="TRAIN", help="CoNLL-U or .spacy files.")],
    output: Output,
    lang: Annotated[str, typer.Option(help="A spaCy language code, or xx for any.")] = "xx",
    dev: Annotated[
        Path | None, typer.Option(help="To choose and calibrate on. Default: a tenth of TRAIN.")
    ] = None,
    config: Annotated[str, typer.Option(help="A config file, or a shipped one's name.")] = "ud",
    epochs: Annotated[int, typer.Option(min=0, help="0 keeps the config's number.")] = 0,
    gpu_id: Annotated[int, typer.Option(help="As in `spacy train`.")] = -1,
) -> None:
    """Train a whole pipeline on a treebank, in any language."""
    needs_train("Training")
    from ..workflows.train.treebank import train_pipeline

    train_pipeline(
        treebank, output, lang=lang, dev=dev, config=config, epochs=epochs, gpu_id=gpu_id
    )
    print(f"Saved the pipeline. Use it with --model {output}", file=sys.stderr)


@app.command("finetune")
def finetune(
    corrected: Annotated[Path, typer.Argument(help="CoNLL-U, fully or partly annotated.")],
    output: Output,
    model: Annotated[
        str, typer.Option("--model", "-m", help="A ready model, or a pipeline's folder or package.")
    ] = "en_ud",
    dev: Annotated[
        Path | None, typer.Option(help="CoNLL-U to score on. Default: trial runs on CORRECTED.")
    ] = None,
    replay: Annotated[
        Path | None, typer.Option(help="General text, on which the model keeps its own parses.")
    ] = None,
    pull: Annotated[
        float | None, typer.Option(min=0, help="Towards the starting weights. 0 is none.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="For 1,600 words. More words get more.")
    ] = None,
    seed: int = 0,
    encoding: Annotated[str, typer.Option(help="Of the files that it reads.")] = "utf-8",
    device: Annotated[str, typer.Option(help="A torch device, such as cuda.")] = "cpu",
) -> None:
    """Adapt a model to corrected sentences, without forgetting general text."""
    needs_train("Fine-tuning")
    from ..workflows.train.adapt import Recipe
    from ..workflows.train.finetune import finetune_pipeline
    from ..workflows.train.scores import format_comparison

    given: dict[str, Any] = {"pull": pull, "steps": steps, "seed": seed}
    comparisons = finetune_pipeline(
        corrected,
        output,
        model=model,
        dev=dev,
        replay=replay or True,
        recipe=Recipe(**{name: value for name, value in given.items() if value is not None}),
        encoding=encoding,
        device=device,
        note=partial(print, file=sys.stderr),
    )
    print("\n\n".join(map(format_comparison, comparisons)))
    print(f"Saved the pipeline. Use it with --model {output}", file=sys.stderr)
