"""`distparse vary-entities`: more labelled English, made by substitution."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("vary-entities")
def vary_entities(
    labelled: Annotated[Path, typer.Argument(help="What `label` wrote, with spaCy's entities.")],
    teacher: Annotated[str, typer.Option(help="Parses the templates, as en_core_trf can.")],
    wordnet: Annotated[Path, typer.Option(help="WordNet's folder, for places and drugs.")],
    output: Annotated[Path, typer.Option(help="A CoNLL-U file, best inside the labelled folder.")],
    words: Annotated[int, typer.Option(min=1, help="About how many to write.")] = 150_000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same text.")] = 0,
) -> None:
    """Write labelled English with other dates, names, companies and drugs, and lines of forms."""
    from ..treebank.file_kinds import output_kind
    from ..treebank.textfiles import check_not_an_input
    from ..workflows.distil.variation import varied_text

    output_kind(output, ["conllu"], "conllu")
    check_not_an_input(output, [labelled])
    varied_text.vary_entities(labelled, teacher, wordnet, output, words=words, seed=seed)
