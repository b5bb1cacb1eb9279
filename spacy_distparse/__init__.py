"""Fast Universal Dependencies parsing for spaCy."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language

__version__ = "0.1.0"


def load(**options: Any) -> "Language":
    """The bundled English pipeline: UD words, trees, tags, features and lemmas.

    `options` go to `spacy.load`, for instance `disable=["fog_lemmatizer"]`.
    """
    import spacy  # It takes seconds to import, and not every command needs it.

    from .pipeline.bundle import BUNDLED

    return spacy.load(BUNDLED, **options)
