"""`distparse filter`: training an arc filter behind a tagger, and reporting on it."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
steps = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(steps, name="filter", help="Train an arc filter, and see what it keeps and removes.")

Folder = Annotated[
    Path, typer.Argument(help="The folder that `distparse prepare` and `paper tag` filled.")
]


@steps.command("train")
def train_command(
    folder: Folder,
    coverage: Annotated[
        float | None,
        typer.Option(help="The share of dev's gold arcs to keep. Default: the config's, 0.995."),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="A training config. Default: the shipped filter.cfg.")
    ] = None,
) -> None:
    """Fit the cascade to the predicted tags, and save it with the tagger as FOLDER/filter."""
    from ..workflows.paper.filtering import train_filter

    print(train_filter(folder, coverage=coverage, config=config))


@steps.command("report")
def report_command(folder: Folder) -> None:
    """Print each stage's test scores beside Tag-Vine's, and save them as FOLDER/filter.md."""
    from ..workflows.paper.filtering import write_filter_report

    print(write_filter_report(folder), end="")


@steps.command("rules")
def rules_command(
    model: Annotated[str, typer.Argument(help="A pipeline with an arc_filter: a path or a name.")],
) -> None:
    """Print the tag rules that a filter has learned."""
    from ..workflows.corpus.parse_job import load_pipeline
    from ..workflows.paper.filtering import find_filter

    print(find_filter(load_pipeline(model)).rules_table())
