"""spacy-distparse's Russian model, as a spaCy package."""

from typing import Any


def load(**overrides: Any) -> Any:
    """What `spacy.load("ru_ud")` calls."""
    import spacy_distparse

    return spacy_distparse.load(__name__, **overrides)
