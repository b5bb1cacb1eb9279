"""The full and the slim distribution own the same files, so an environment should have one."""

import warnings
from importlib.metadata import distributions

DISTRIBUTIONS = ("spacy-distparse", "spacy-distparse-slim")


def _is_installed(name: str) -> bool:
    # A build leaves an egg-info in the checkout, which has no METADATA file.
    return any(found.read_text("METADATA") for found in distributions(name=name))


def warn_if_both_are_installed() -> None:
    if all(map(_is_installed, DISTRIBUTIONS)):
        warnings.warn(
            f"Both {' and '.join(DISTRIBUTIONS)} are installed. They own the same files, so "
            "upgrading or removing one breaks the other. Run "
            f"`pip uninstall {' '.join(DISTRIBUTIONS)}`, and install one of them again.",
            stacklevel=2,
        )
