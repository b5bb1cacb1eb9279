import numpy as np

from ..kernels.matrices import FloatLayer

def best_spans(
    layer: FloatLayer,
    summaries: np.ndarray,
    starts: np.ndarray,
    tokens: np.ndarray,
    label_ids: np.ndarray,
    columns: np.ndarray,
    temperature: float,
    slope: float,
    offsets: np.ndarray | None,
) -> np.ndarray:
    """Write the best spans into `columns`, uint64 [2, tokens], which are ENT_IOB and ENT_TYPE.

    `layer` scores "outside", and then B, I, L and U of each label, from `summaries` [words, width].
    `tokens` [words] are the words' places. No span runs over a word in `starts`, uint8 [words],
    unless it begins there, and none holds a token whose entity is set already.

    Returns float64 [tokens]: each span's probability at its first token, and 0 elsewhere. That is
    its marginal under the scores over `temperature`, with its log-odds times `slope`, plus its
    label's entry in `offsets`, float64 [labels]. If `offsets` is None, all are 0.
    """

def span_rows(
    columns: np.ndarray, shares: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, list[int]]:
    """A row for each token of the spans that have `shares`, as `entity_confidence.py` stores it.

    `columns` are ENT_IOB, ENT_TYPE, IDX and ORTH, and `ends`, int64 [Docs], are where each Doc's
    tokens end. Returns the rows, and [Docs + 1] where each Doc's rows begin.
    """
