"""`distparse models`."""

from typing import Annotated

import typer

from ..errors import DistparseError

app = typer.Typer()


@app.command("models")
def models_command(
    language: Annotated[str, typer.Argument(help="Only its models: a code or a name.")] = "",
) -> None:
    """List the models, with their scores and how to install them.

    The score is LAS, from raw text for a ready model. An accurate model also needs its encoder,
    which is downloaded once.
    """
    from ..catalogue.languages import ANY, language_name
    from ..catalogue.models import all_models, installed_folder, ready_name

    models = sorted(all_models(), key=lambda model: (model.lang == ANY, language_name(model.lang)))
    if wanted := language.lower():
        models = [m for m in models if wanted in (m.lang, language_name(m.lang).lower())]
    if not models:
        general = ready_name(ANY, kind="accurate")
        advice = f"{general} parses many languages that have none. " if general else ""
        raise DistparseError(f"No model is for {language}. {advice}`distparse models` lists all.")
    rows = [("Name", "Language", "Kind", "MB", "Installed", "LAS")]
    for model in models:
        installed = "yes" if installed_folder(model.name) else f"pip install {model.source}"
        size = f"{model.megabytes:4.1f}"
        rows.append(
            (model.name, language_name(model.lang), model.kind, size, installed, model.score)
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    notes = []
    if any(row[4].startswith("pip") for row in rows):
        notes.append("Run `pip install` in a clone of spacy-distparse.")
    if any("*" in row[5] for row in rows):
        notes.append("* A split of our own, whose scores are not comparable with published ones.")
    if notes:
        print("", *notes, sep="\n")
