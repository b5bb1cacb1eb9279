"""`fog_tok2vec`: the words' summaries as `doc.tensor`, from which spaCy takes their vectors."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ...pickles import stable_name
from ..doc_io.structs.token_columns import read_columns
from ..heads.weightless import WeightlessHead


@stable_name
class TensorWriter(WeightlessHead):
    """Whitespace gets zeros, and an uncut token its main word's summary."""

    factory = "fog_tok2vec"

    def predict(self, docs: Sequence[Doc]) -> np.ndarray:
        """float32 [tokens, width], which may be the backbone's own array."""
        orths = read_columns(docs, [ORTH])[0]
        encoding = self.encode(docs, orths)
        if encoding and len(encoding.rows) == encoding.row_count == len(orths):
            return encoding.parse.summaries
        width = self.backbone.description.architecture["summary_width"]
        tensor = np.zeros((len(orths), width), dtype=np.float32)
        if encoding:
            words = encoding.main_words(docs)
            tensor[encoding.tokens[words]] = encoding.parse.summaries[words]
        return tensor

    def set_annotations(self, docs: Sequence[Doc], tensor: np.ndarray) -> None:
        end = 0
        for doc in docs:
            start, end = end, end + len(doc)
            doc.tensor = tensor[start:end].copy()  # A view would keep all the Docs' rows alive.
