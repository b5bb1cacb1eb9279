"""spacy-distparse's Dutch model, as a spaCy package."""

from typing import Any


def load(**overrides: Any) -> Any:
    """What `spacy.load("nl_ud")` calls."""
    import spacy_distparse

    return spacy_distparse.load(__name__, **overrides)
