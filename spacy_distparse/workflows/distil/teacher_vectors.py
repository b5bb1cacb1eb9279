"""What a spaCy pipeline knows of words out of context, as a start for its student's embeddings."""

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model, PyTorchShim, to_numpy


def teacher_vectors(teacher: Language, words: list[str]) -> np.ndarray | None:
    """[words, width], from its word vectors or its transformer. None if it has neither."""
    if teacher.vocab.vectors_length:
        return np.stack([to_numpy(teacher.vocab.get_vector(word)) for word in words])
    for name, component in teacher.pipeline:
        if teacher.get_pipe_meta(name).factory == "curated_transformer":
            return _transformer_vectors(component.model, teacher.vocab, words)
    return None


def _transformer_vectors(model: Model, vocab: Vocab, words: list[str]) -> np.ndarray:
    """A word is read with a capital where that takes fewer pieces, as it does for a name."""
    shim = next(s for node in model.walk() for s in node.shims if isinstance(s, PyTorchShim))
    weights = shim._model.state_dict()  # Thinc has no other way to the torch module.
    table = next(value for key, value in weights.items() if key.endswith("word_embeddings.weight"))
    rows = table.float().cpu().numpy()

    def pieces(texts: list[str]) -> list[np.ndarray]:
        # The first word puts a space before the second. Marks stand at the start and the end.
        doc = Doc(vocab, ["a", *(text.strip() or "?" for text in texts)])  # Some are invisible.
        (found,) = model.get_ref("piece_encoder").predict([doc])
        return np.split(to_numpy(found.dataXd), to_numpy(found.lengths).cumsum())[2:-2]

    spellings = zip(pieces(words), pieces([word.capitalize() for word in words]), strict=True)
    chosen = (min(pair, key=len) for pair in spellings)
    return np.stack([rows[ids].sum(axis=0) / max(len(ids), 1) for ids in chosen])
