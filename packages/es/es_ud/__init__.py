"""spacy-distparse's Spanish model, as a spaCy package."""

from typing import Any


def load(**overrides: Any) -> Any:
    """What `spacy.load("es_ud")` calls."""
    import spacy_distparse

    return spacy_distparse.load(__name__, **overrides)
