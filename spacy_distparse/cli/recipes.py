"""`distparse remake` and `publish`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import DistparseError

app = typer.Typer()

RecipeName = Annotated[
    str,
    typer.Argument(metavar="RECIPE", help="A name in configs/recipes, such as de_ud, or a file."),
]
Data = Annotated[Path, typer.Option(metavar="DIR", help="The folder of treebanks and text.")]
Output = Annotated[
    Path, typer.Option(metavar="DIR", help="The work goes in a folder here, named as the recipe.")
]
Changes = Annotated[
    str, typer.Option("--set", help="Other values for its vars, such as words=5000,passes=1.")
]
Workers = Annotated[
    int, typer.Option(min=1, help="Processes that label text, or that score a family of models.")
]


@app.command("remake")
def remake_command(
    name: RecipeName,
    data: Data,
    output: Output = Path("output"),
    changes: Changes = "",
    workers: Workers = 1,
) -> None:
    """Make and score a model from its recipe.

    Repeat the command to go on after an interruption.
    """
    from ..workflows.project.card import score_table
    from ..workflows.project.family.publishing import remake_family
    from ..workflows.project.family.students import remake_student
    from ..workflows.project.recipe import read_recipe
    from ..workflows.project.remake import FINISHED, remake

    recipe = read_recipe(name, _vars(changes))
    folder = output / recipe.name
    if recipe.family:
        table = remake_family(recipe, data, folder, workers=workers)
    elif recipe.distilled:
        table = remake_student(recipe, data, folder, workers=workers)
    else:
        table = score_table(remake(recipe, data, folder, workers=workers))
    print(f"{table}\nThe model is in {folder / FINISHED}.")


@app.command("publish")
def publish_command(
    name: RecipeName,
    data: Data,
    output: Output = Path("output"),
    changes: Changes = "",
    model: Annotated[Path | None, typer.Option(help="Default: the one that `remake` made.")] = None,
    workers: Workers = 1,
) -> None:
    """Replace a ready model in a clone, with its scores and card."""
    from ..workflows.project.card import score_table
    from ..workflows.project.family.publishing import publish_family
    from ..workflows.project.family.students import publish_student
    from ..workflows.project.recipe import read_recipe
    from ..workflows.project.remake import publish

    recipe = read_recipe(name, _vars(changes))
    folder = output / recipe.name
    if recipe.family:
        table = publish_family(recipe, data, folder, model=model, workers=workers)
    elif workers > 1:
        raise DistparseError(f"{recipe.name} is one model, and is scored without --workers.")
    elif recipe.distilled:
        table = publish_student(recipe, data, folder, model=model)
    else:
        table = score_table(publish(recipe, data, folder, model=model))
    print(f"{table}\nWrote {recipe.folder} and {recipe.card}.")


def _vars(changes: str) -> dict[str, str]:
    pairs = [change.partition("=") for change in changes.split(",") if change.strip()]
    if not all(sign for _, sign, _ in pairs):
        raise DistparseError(f"--set takes NAME=VALUE pairs with commas between, not {changes!r}.")
    return {name.strip(): value.strip() for name, _, value in pairs}
