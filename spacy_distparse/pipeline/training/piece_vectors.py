"""Starting a student's word embeddings from a transformer's table of word pieces."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry

_SPREAD = 0.16  # about what training gives the rows of common words
_RIDGE = 1.0


def start_from_vectors(embedding: Any, vectors: Any) -> None:
    """Set the words' own rows to the main components of `vectors` [vocabulary, any width]."""
    import torch

    centred = torch.nn.functional.normalize(vectors - vectors.mean(0))
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -embedding.width :]
    rows = centred @ axes
    rows *= _SPREAD / rows.square().mean().sqrt().clamp(min=1e-6)
    embedding.table.data[1 + embedding.buckets :, : rows.shape[1]] = rows


def predict_rows(embedding: Any, vectors: Any, is_new: Any) -> None:
    """Set the rows of the words that are new from their `vectors`, as the others' rows suggest.

    That is a ridge regression, which puts them in the space that the trained network reads.
    """
    import torch

    centred = torch.nn.functional.normalize(vectors - vectors.mean(0))
    rows = embedding.table.data[1 + embedding.buckets :]
    known, mean = centred[~is_new], rows[~is_new].mean(0)
    gram = known.T @ known + _RIDGE * torch.eye(known.shape[1])
    slopes = torch.linalg.solve(gram, known.T @ (rows[~is_new] - mean))
    rows[is_new] = centred[is_new] @ slopes + mean


@registry.callbacks("distparse.PieceVectors.v1")
def create_piece_vectors(transformer: str | None) -> Callable[[Language], Language]:
    """For [initialize.after_init]. Words too rare to be learned then start with a meaning."""

    def start(nlp: Language) -> Language:
        from ...networks.pretrained import word_piece_means

        for name, component in nlp.pipeline:
            if transformer and nlp.get_pipe_meta(name).factory == "fog_parser":
                embedding = component.network.embedding
                start_from_vectors(
                    embedding, word_piece_means(transformer, [*embedding.vocabulary])
                )
        return nlp

    return start
