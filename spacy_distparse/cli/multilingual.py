"""`distparse multilingual`: one accurate model for many languages."""

from pathlib import Path
from typing import Annotated

import typer

from .train import Device, GpuId, Overwrite, training_device

app = typer.Typer()


@app.command("multilingual")
def multilingual(
    data: Annotated[Path, typer.Argument(help="With treebanks/, entities/, raw/ and lexicons/.")],
    output: Annotated[Path, typer.Option(help="LANG_ud_trf is saved here for each language.")],
    languages: Annotated[
        Path | None, typer.Option(help="A file like configs/multilingual.yml, the default.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="A file like configs/multilingual.cfg, the default.")
    ] = None,
    words: Annotated[int, typer.Option(min=1, help="How many it reads in training.")] = 5_000_000,
    device: Device = "cpu",
    gpu_id: GpuId = -1,
    overwrite: Overwrite = False,
) -> None:
    """Train one accurate model on many languages, and save a pipeline for each."""
    device = training_device(device, gpu_id)
    from ..workflows.multilingual.making import make_languages

    make_languages(
        data,
        output,
        words=words,
        listing=languages,
        config=config,
        device=device,
        overwrite=overwrite,
    )
