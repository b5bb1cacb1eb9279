"""Dividing a treebank for k-fold jackknifing."""

from collections.abc import Sequence

from ...errors import DistparseError
from ...treebank.sentence import Sentence

_RUNS_A_FOLD = 10


def assign_folds(sentences: Sequence[Sentence], folds: int) -> dict[tuple[str, ...], int]:
    """The fold of each sentence, by its words, so that copies of a sentence share a fold.

    Folds take turns at runs of sentences. Runs keep most of a document out of the training data
    of the models that judge it, as for test data; turns give each fold every genre.
    """
    distinct = list(dict.fromkeys(tuple(sentence.forms) for sentence in sentences))
    if not 2 <= folds <= len(distinct):
        raise DistparseError(
            f"Cannot jackknife {len(distinct)} different sentences in {folds} folds: "
            "it takes at least 2 folds, and a sentence for each."
        )
    runs = folds * min(_RUNS_A_FOLD, len(distinct) // folds)
    return {words: index * runs // len(distinct) % folds for index, words in enumerate(distinct)}
