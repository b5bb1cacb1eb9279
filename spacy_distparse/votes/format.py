"""Votes on the arcs of sentences, in memory and on disk.

One format serves ensembles, jackknifing and single teachers. A file is safetensors: flat arrays
for the whole corpus, and in its metadata a header of the `store`, with the number of voters and
the names of labels and tags. A hash of each sentence's words ties the file to its treebank.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self, overload
from zlib import crc32

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..atomic import atomic_path
from ..errors import DistparseError
from ..store import Format

VERSION = 1
_FORMAT = Format("votes file", VERSION, "version", "Make the votes again.")
_HEADER = "distparse.votes"
_REQUIRED = {"hashes", "lengths", "counts", "heads", "labels", "probabilities", "leftover"}


class Voted(Protocol):
    """The part of a CoNLL-U sentence that a votes file depends on."""

    forms: list[str]
    heads: list[int]
    deprels: list[str]


@dataclass(frozen=True, eq=False)
class SentenceVotes:
    """Sparse (head, label, probability) entries for the n words of one sentence.

    Heads are in CoNLL-U numbering. A head may have several entries, one for each label.
    """

    counts: np.ndarray  # int [n]: entries of each word; the entries are in word order
    heads: np.ndarray  # int [entries]
    labels: np.ndarray  # int [entries], indices into label_names
    probabilities: np.ndarray  # float32 [entries]
    leftover: np.ndarray  # float32 [n]: the mass that no entry holds
    label_names: Sequence[str]
    boundaries: np.ndarray | None = None  # float32 [n]: probability that the word starts a sentence
    tags: Sequence[str] | None = None  # [n]

    @classmethod
    def from_dense(
        cls,
        heads: np.ndarray,
        labels: np.ndarray,
        probabilities: np.ndarray,
        label_names: Sequence[str],
        *,
        boundaries: np.ndarray | None = None,
        tags: Sequence[str] | None = None,
    ) -> Self:
        """Build from three [n, k] arrays. Entries without probability are padding."""
        kept = probabilities > 0
        leftover = np.maximum(1 - probabilities.sum(axis=1, dtype=np.float32), 0)
        entries = heads[kept], labels[kept], probabilities[kept].astype(np.float32)
        return cls(kept.sum(axis=1), *entries, leftover, label_names, boundaries, tags)

    @classmethod
    def from_entries(cls, words: Sequence[Sequence[tuple[int, str, float]]]) -> Self:
        """Build from a list of (head, label, probability) for each word."""
        entries = [entry for word in words for entry in word]
        names = sorted({label for _, label, _ in entries})
        return cls(
            np.array([len(word) for word in words], dtype=np.int32),
            np.array([head for head, _, _ in entries], dtype=np.int32),
            np.array([names.index(label) for _, label, _ in entries], dtype=np.int32),
            np.array([share for _, _, share in entries], dtype=np.float32),
            np.array([max(0, 1 - sum(e[2] for e in word)) for word in words], dtype=np.float32),
            names,
        )

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def dependents(self) -> np.ndarray:
        """int [entries]: the word that each entry belongs to, counted from 1."""
        return np.repeat(np.arange(1, len(self) + 1), self.counts)

    def entries(self, word: int) -> list[tuple[int, str, float]]:
        """The (head, label, probability) entries of a word counted from 1, likeliest first."""
        rows = np.flatnonzero(self.dependents == word)
        rows = rows[np.argsort(-self.probabilities[rows], kind="stable")]
        return [
            (int(self.heads[i]), self.label_names[self.labels[i]], float(self.probabilities[i]))
            for i in rows
        ]

    def head_matrix(self) -> np.ndarray:
        """float32 [n + 1, n + 1]: p[dependent, head], summed over labels. Row 0 is zero."""
        size = len(self) + 1
        flat = np.bincount(self.dependents * size + self.heads, self.probabilities, size * size)
        return flat.reshape(size, size).astype(np.float32)


class Votes(Sequence[SentenceVotes]):
    """The contents of a votes file. `members` is the number of voters, N."""

    def __init__(
        self, arrays: dict[str, np.ndarray], members: int, labels: list[str], tags: list[str]
    ) -> None:
        self.members = members
        self.label_names = labels
        self._tag_names = tags
        self._arrays = arrays
        self._words = _starts(arrays["lengths"])
        self._entries = _starts(arrays["counts"])[self._words]

    def __len__(self) -> int:
        return len(self._words) - 1

    @overload
    def __getitem__(self, index: int) -> SentenceVotes: ...
    @overload
    def __getitem__(self, index: slice) -> list[SentenceVotes]: ...
    def __getitem__(self, index: int | slice) -> SentenceVotes | list[SentenceVotes]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        index = range(len(self))[index]
        words = slice(self._words[index], self._words[index + 1])
        entries = slice(self._entries[index], self._entries[index + 1])
        arrays = self._arrays
        return SentenceVotes(
            arrays["counts"][words],
            arrays["heads"][entries],
            arrays["labels"][entries],
            arrays["probabilities"][entries],
            arrays["leftover"][words],
            self.label_names,
            arrays["boundaries"][words] if "boundaries" in arrays else None,
            [self._tag_names[i] for i in arrays["tags"][words]] if "tags" in arrays else None,
        )


def write_votes(
    path: Path | str,
    sentences: Iterable[Voted],
    votes: Iterable[SentenceVotes],
    *,
    members: int = 1,
) -> None:
    """Save one `SentenceVotes` for each sentence, cast by `members` voters.

    A sentence's own head is always stored, with probability 0 if nobody voted for it.
    """
    sentences, votes = list(sentences), list(votes)
    lengths = [len(sentence.forms) for sentence in sentences]
    if lengths != [len(item) for item in votes]:
        raise DistparseError(f"{path}: the votes do not cover the sentences word for word.")
    labels: dict[str, int] = {}
    arrays = {
        "hashes": _hashes(sentences),
        "lengths": np.array(lengths, dtype=np.int32),
        "counts": _join([item.counts for item in votes], np.int32),
        "heads": _join([item.heads for item in votes], np.int32),
        "labels": _join(_renumbered_labels(votes, labels), np.int32),
        "probabilities": _join([item.probabilities for item in votes], np.float32),
        "leftover": _join([item.leftover for item in votes], np.float32),
    }
    _add_reference_heads(arrays, sentences, labels)
    boundaries = [item.boundaries for item in votes if item.boundaries is not None]
    tagged = [item.tags for item in votes if item.tags is not None]
    if {len(boundaries), len(tagged)} - {0, len(votes)}:
        raise DistparseError(f"{path}: give tags and boundaries for every sentence or for none.")
    if boundaries:
        arrays["boundaries"] = _join(boundaries, np.float32)
    tags: dict[str, int] = {}
    if tagged:
        numbers = [tags.setdefault(tag, len(tags)) for row in tagged for tag in row]
        arrays["tags"] = np.array(numbers, dtype=np.int32)
    fields = {"members": members, "labels": list(labels), "tags": list(tags)}
    header, _ = _FORMAT.dump(fields | {"arrays_checksum": _checksum(arrays)})
    with atomic_path(Path(path)) as partial:
        partial.write_bytes(save(arrays, metadata={_HEADER: header.decode()}))


def read_votes(path: Path | str, sentences: Iterable[Voted]) -> Votes:
    """Load the votes on `sentences`. A file made from other words or boundaries is refused."""
    votes, stored = _load(Path(path))
    sentences = list(sentences)
    shared = min(len(stored), len(sentences))
    different = np.flatnonzero(stored[:shared] != _hashes(sentences[:shared]))
    if len(different):
        opening = " ".join(sentences[different[0]].forms[:8])
        cause = f"the words of sentence {different[0] + 1} ({opening!r}) differ"
    elif len(stored) != len(sentences):
        cause = f"it covers {len(stored)} sentences and the treebank has {len(sentences)}"
    else:
        return votes
    raise DistparseError(
        f"{path} was not made from this treebank: {cause}. "
        "Use the treebank that was voted on, or make the votes again."
    )


def _load(path: Path) -> tuple[Votes, np.ndarray]:
    if not path.is_file():
        raise DistparseError(f"There is no votes file at {path}.")
    try:
        with safe_open(path, framework="np") as file:
            header = (file.metadata() or {})[_HEADER]
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise DistparseError(
            f"{path} is not a votes file, or is damaged. {_FORMAT.remedy}"
        ) from error
    fields = _FORMAT.load(header.encode(), None, str(path)).fields
    with _FORMAT.reading(str(path)):
        if fields.get("arrays_checksum") not in (None, _checksum(arrays)):
            raise ValueError("its arrays do not fit its checksum")
        _check(arrays, len(fields["labels"]), len(fields["tags"]))
        votes = Votes(arrays, fields["members"], fields["labels"], fields["tags"])
        return votes, arrays["hashes"]


def _checksum(arrays: dict[str, np.ndarray]) -> int:
    """Of the arrays themselves, as the file that holds them holds the checksum too."""
    value = 0
    for name in sorted(arrays):
        value = crc32(arrays[name].data, crc32(f"{name} {arrays[name].dtype}".encode(), value))
    return value


def _check(arrays: dict[str, np.ndarray], label_count: int, tag_count: int) -> None:
    """Raise ValueError unless the arrays fit each other."""
    if not arrays.keys() >= _REQUIRED:
        raise ValueError("missing arrays")
    lengths, counts, heads, labels = (arrays[n] for n in ("lengths", "counts", "heads", "labels"))
    for size, *names in (
        (len(lengths), "hashes", "lengths"),
        (lengths.sum(), "counts", "leftover", "boundaries", "tags"),
        (counts.sum(), "heads", "labels", "probabilities"),
    ):
        if any(arrays[name].shape != (size,) for name in names if name in arrays):
            raise ValueError("arrays of different sizes")
    limits = np.repeat(np.repeat(lengths, lengths), counts)
    if ((heads < 0) | (heads > limits) | (labels < 0) | (labels >= label_count)).any():
        raise ValueError("heads or labels out of range")
    if "tags" in arrays and ((arrays["tags"] < 0) | (arrays["tags"] >= tag_count)).any():
        raise ValueError("tags out of range")
    if not np.isfinite(arrays["probabilities"]).all():
        raise ValueError("probabilities that are not numbers")


def _renumbered_labels(votes: list[SentenceVotes], labels: dict[str, int]) -> list[np.ndarray]:
    """Each sentence's labels in one numbering, which is collected in `labels`."""
    result, names, numbers = [], None, np.empty(0, dtype=np.int32)
    for item in votes:
        if item.label_names is not names:  # one teacher's sentences share one list
            names = item.label_names
            numbers = np.array([labels.setdefault(name, len(labels)) for name in names], np.int32)
        result.append(numbers[item.labels])
    return result


def _add_reference_heads(
    arrays: dict[str, np.ndarray], sentences: list[Voted], labels: dict[str, int]
) -> None:
    reference = np.array([head for sentence in sentences for head in sentence.heads], np.int32)
    deprels = [deprel for sentence in sentences for deprel in sentence.deprels]
    owners = np.repeat(np.arange(len(reference)), arrays["counts"])
    absent = reference >= 0
    absent[owners[arrays["heads"] == reference[owners]]] = False
    words = np.flatnonzero(absent)
    ends = _starts(arrays["counts"])[words + 1]
    added = np.array([labels.setdefault(deprels[word], len(labels)) for word in words], np.int32)
    arrays["heads"] = np.insert(arrays["heads"], ends, reference[words])
    arrays["labels"] = np.insert(arrays["labels"], ends, added)
    arrays["probabilities"] = np.insert(arrays["probabilities"], ends, 0)
    arrays["counts"][words] += 1


def _hashes(sentences: Iterable[Voted]) -> np.ndarray:
    texts = ("\t".join(sentence.forms).encode() for sentence in sentences)
    digests = b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, dtype="<i8")


def _join(parts: list[np.ndarray], dtype: type) -> np.ndarray:
    return np.concatenate(parts).astype(dtype) if parts else np.empty(0, dtype=dtype)


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
