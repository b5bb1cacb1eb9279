"""Starting a student's word embeddings from a transformer's table of word pieces."""

from collections.abc import Callable

import torch
from spacy.language import Language
from spacy.util import registry

from ...networks.embedding import WordEmbedding
from ...networks.transformer import word_piece_means

_SPREAD = 0.16  # about what training gives the rows of common words


@torch.no_grad()
def start_from_vectors(embedding: WordEmbedding, vectors: torch.Tensor) -> None:
    """Set the words' own rows to the main components of `vectors` [vocabulary, any width]."""
    centred = torch.nn.functional.normalize(vectors - vectors.mean(0))
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -embedding.width :]
    rows = centred @ axes
    rows *= _SPREAD / rows.square().mean().sqrt().clamp(min=1e-6)
    embedding.table[1 + embedding.buckets :, : rows.shape[1]] = rows


@registry.callbacks("distparse.PieceVectors.v1")
def create_piece_vectors(transformer: str | None) -> Callable[[Language], Language]:
    """For [initialize.after_init]. Words too rare to be learned then start with a meaning."""

    def start(nlp: Language) -> Language:
        for name, component in nlp.pipeline:
            if transformer and nlp.get_pipe_meta(name).factory == "fog_parser":
                embedding = component.network.embedding
                start_from_vectors(
                    embedding, word_piece_means(transformer, [*embedding.vocabulary])
                )
        return nlp

    return start
