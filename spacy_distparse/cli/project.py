"""`distparse project`, and project.yml's first and last steps: check-assets, prepare, package."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("project")
def project_command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it does not exist.")],
) -> None:
    """Copy project.yml, the configs and the sample treebank to a folder, to run workflows there."""
    from ..workflows.project.folder import copy_project

    copy_project(folder)
    print(f"{folder} is a spaCy project. In it, `python -m spacy project run` lists the workflows.")


@app.command("check-assets")
def check_assets_command(
    files: Annotated[list[Path], typer.Argument(help="The files that a workflow will read.")],
    project: Annotated[Path, typer.Option(help="The file that pins the assets.")] = Path(
        "project.yml"
    ),
) -> None:
    """Check that files exist, and that pinned assets match their checksums."""
    from ..workflows.project.assets import check_assets

    check_assets(files, project)


@app.command("prepare")
def prepare_command(
    train: Annotated[Path, typer.Argument(help="CoNLL-U to train on.")],
    dev: Annotated[Path, typer.Argument(help="CoNLL-U to choose a model on.")],
    test: Annotated[Path, typer.Argument(help="CoNLL-U to score the finished model on.")],
    output: Annotated[Path, typer.Option(help="The folder to write to.")],
    xpos: Annotated[bool, typer.Option(help="Keep the treebank's own tags, in XPOS.")] = True,
) -> None:
    """Check a treebank, and write it as input for training and evaluation."""
    from ..workflows.project.prepare import prepare_treebank

    counts = prepare_treebank(train, dev, test, output, xpos=xpos)
    print("Split  Sentences      Words  Multiword tokens  Non-projective arcs  Also in train")
    for name, split in counts.items():
        overlap = "" if name == "train" else f"{split.also_in_train:>15,}"
        print(
            f"{name:<5}{split.sentences:>11,}{split.words:>11,}{split.multiwords:>18,}"
            f"{split.nonprojective_arcs / split.words:>21.1%}{overlap}"
        )


@app.command("prepare-language")
def prepare_language_command(
    lang: Annotated[str, typer.Argument(help="A language in configs/multilingual.yml.")],
    data: Annotated[Path, typer.Option(metavar="DIR", help="With treebanks/ and entities/.")],
    output: Annotated[Path, typer.Option(help="The folder for train.conllu and dev.conllu.")],
    xpos: Annotated[bool, typer.Option(help="Keep the treebank's own tags, in XPOS.")] = True,
) -> None:
    """Write a language's treebank as its accurate model learned it, for that model's student."""
    from ..workflows.multilingual.gold import write_gold
    from ..workflows.multilingual.sources import read_language

    write_gold(read_language(data, lang), output, xpos=xpos)


@app.command("package")
def package_command(
    model: Annotated[Path, typer.Argument(help="The folder of a saved pipeline.")],
    output: Annotated[Path, typer.Option(help="The folder to write the wheel to.")],
    name: Annotated[
        str | None, typer.Option(help="The package is called LANG_NAME. Default: as in meta.json.")
    ] = None,
    version: Annotated[str | None, typer.Option(help="Default: as in meta.json.")] = None,
) -> None:
    """Turn a saved pipeline into an installable wheel, and print its path."""
    from ..workflows.project.wheel import build_wheel

    print(build_wheel(model, output, name=name, version=version))
