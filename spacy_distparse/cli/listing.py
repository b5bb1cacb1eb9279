"""The list of commands in `distparse --help`: by task, and with whole summaries."""

import inspect
from typing import Any

from typer.core import TyperGroup

TASKS = {
    "Parse and score": ["parse", "evaluate", "vote"],
    "Get a model": ["models", "download"],
    "Correct a model": ["review", "apply", "finetune"],
    "Train on a treebank": ["prepare", "prepare-language", "train", "multilingual", "package"],
    "Distil a fast model": [
        "teacher",
        "joint-teacher",
        "pick-text",
        "label",
        "vary-entities",
        "student",
    ],
    "Run workflows and recipes": ["project", "check-assets", "remake", "publish"],
    "Repeat the papers' experiments": ["paper", "filter"],
}


class CommandsByTask(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        _keep_summaries_whole(self)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        placed = {name for names in TASKS.values() for name in names}
        others = [name for name in self.commands if name not in placed]
        width = max(map(len, self.commands))
        for task, names in (*TASKS.items(), ("Other commands", others)):
            present = [name for name in names if name in self.commands]
            if present:
                with formatter.section(task):
                    formatter.write_dl(
                        [(n.ljust(width), self.commands[n].short_help) for n in present]
                    )


def _keep_summaries_whole(group: Any) -> None:
    """Click would cut each at the end of the line."""
    for command in getattr(group, "commands", {}).values():
        first_paragraph = inspect.cleandoc(command.help or "").partition("\n\n")[0]
        command.short_help = " ".join(first_paragraph.split())
        _keep_summaries_whole(command)
