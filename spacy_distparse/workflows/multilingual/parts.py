"""What a language has of its own: a tokenizer, a table of features and a lemmatizer.

None of them depends on the joint pipeline's weights. So they are made first, and a fault in the
data shows before the long training.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from ...atomic import atomic_folder
from ...model.public_encoder import TOKENIZER, needed_library, stand_in_folder
from .features import feature_table, morphologizer_for, universal_table
from .lemmas import language_lemmatizer, neutral_lemmatizer, save_lemmatizer
from .sources import LanguageData
from .tokenizers import general_tokenizer, language_tokenizer

_FEATURES = "features.json"


def make_parts(
    lang: str, languages: Mapping[str, LanguageData], encoder: str, folder: Path
) -> None:
    """`lang` is one of the `languages`, or "xx" for any other."""
    if language := languages.get(lang):
        tokenizer, table = language_tokenizer(language, languages), feature_table(language)
        lemmas = language_lemmatizer(language, _tokenizer_file(encoder))
    else:
        tokenizer, table = general_tokenizer(languages), universal_table(languages.values())
        lemmas = neutral_lemmatizer()
    with atomic_folder(folder) as partial:
        tokenizer.to_disk(partial / "tokenizer")
        srsly.write_json(partial / _FEATURES, table)
        save_lemmatizer(lemmas, partial / "fog_lemmatizer")


def attach_parts(nlp: Language, folder: Path) -> None:
    """For a pipeline that has the joint one's morphologizer."""
    components: dict[str, Any] = dict(nlp.pipeline)
    nlp.tokenizer.from_disk(folder / "tokenizer")  # type: ignore[attr-defined]
    shim = components["fog_morphologizer"].shim
    shim.saved = morphologizer_for(shim.saved, srsly.read_json(folder / _FEATURES))
    components["fog_lemmatizer"].from_disk(folder / "fog_lemmatizer")


def _tokenizer_file(encoder: str) -> Path:
    if folder := Path(encoder) if Path(encoder).is_dir() else stand_in_folder(encoder):
        return folder / TOKENIZER
    return Path(needed_library("huggingface_hub").hf_hub_download(encoder, TOKENIZER))
