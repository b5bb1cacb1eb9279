"""The error whose message is written for the user."""

from importlib.util import find_spec


class DistparseError(ValueError):
    """Bad input or set-up. The message names the cause and, where there is one, the remedy."""


def needs_train(task: str, *modules: str) -> None:
    """Refuse `task` if the slim install lacks one of `modules`, by default torch."""
    if missing := [name for name in modules or ["torch"] if find_spec(name) is None]:
        raise DistparseError(
            f"{task} needs {' and '.join(missing)}, which the slim install leaves out. Add the "
            "extra spacy-distparse-slim[train]. In the checkout: "
            "pip install './packages/slim[train]'"
        )
