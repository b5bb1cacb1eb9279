"""Fast Universal Dependencies parsing for spaCy."""

import sys
from typing import TYPE_CHECKING, Any

from .moves import MovedModules

if TYPE_CHECKING:
    from spacy.language import Language

__version__ = "0.1.0"

# First, because a checkout may still hold a compiled module under its old path.
sys.meta_path.insert(0, MovedModules())


def load(**options: Any) -> "Language":
    """The bundled English pipeline: UD words, trees, tags, features and lemmas.

    `options` go to `spacy.load`, for instance `disable=["fog_lemmatizer"]`.
    """
    import spacy  # It takes seconds to import, and not every command needs it.

    from .pipeline.components.bundle import BUNDLED

    return spacy.load(BUNDLED, **options)
