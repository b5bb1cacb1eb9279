import numpy as np

from ..networks.embedding import WordEmbedding
from .matrices import FloatLayer

def find_slots(
    ids: np.ndarray, index: np.ndarray, keys: np.ndarray, uses: np.ndarray, filled: int
) -> tuple[np.ndarray, int] | None: ...
def embedding_rows(words: list[str], embedding: WordEmbedding) -> np.ndarray: ...
def embed(rows: np.ndarray, table: np.ndarray, epsilon: float) -> np.ndarray: ...
def store_gates(layer: FloatLayer, vectors: np.ndarray, gates: np.ndarray) -> None: ...
def score_boundaries(
    table: np.ndarray,
    slots: np.ndarray,
    spaces: np.ndarray,
    paragraph_starts: np.ndarray,
    spaced: np.ndarray,
    outside: np.ndarray,
    hidden: FloatLayer,
    output: FloatLayer,
) -> np.ndarray: ...
