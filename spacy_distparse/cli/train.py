"""`distparse train`."""

import sys
from pathlib import Path
from typing import Annotated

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
