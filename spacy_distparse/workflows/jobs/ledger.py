"""What the files of an output folder were made from, so that an interrupted run can go on."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...errors import DistparseError

LEDGER = ".distparse-ledger"
"""A line of JSON for each entry: `version`, `name`, `origin` and `notes`. The last one counts."""
VERSION = 2
SHARD_LEDGER = ".distparse-shards"
"""Version 1 of a parsed corpus's ledger. A line a shard: its name, and one digest of its origin."""

_LOCK = ".distparse-lock"

Origin = Mapping[str, Any]
"""All that decides an output, by names that a user would know. The values are JSON."""


class Ledger:
    """The entries of one folder. Whoever records in it holds `lock_folder`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER
        self._origins = dict(_version_1_origins(folder))
        self._notes: dict[str, list[str]] = {}
        for entry in _read_entries(self._path):
            self._origins[entry["name"]] = entry["origin"]
            self._notes[entry["name"]] = entry["notes"]

    def origin(self, name: str) -> Origin:
        """What `name` was made from. Empty if it has no entry."""
        return self._origins.get(name, {})

    def notes(self, name: str) -> list[str]:
        """What the user was told while `name` was made."""
        return self._notes.get(name, [])

    def changes(self, name: str, origin: Origin) -> list[str]:
        """The parts of `origin` that were different when `name` was made."""
        earlier = self.origin(name)
        return [part for part, value in origin.items() if earlier.get(part) != value]

    def record(self, name: str, origin: Origin, notes: Sequence[str] = ()) -> None:
        """Call this before the output gets its name, so that no output is without its entry."""
        self._origins[name], self._notes[name] = origin, list(notes)
        entry = {"version": VERSION, "name": name, "origin": origin, "notes": notes}
        with self._path.open("a", encoding="ascii") as file:
            file.write(f"\n{json.dumps(entry)}")  # The leading line end mends a torn last line.
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Make the folder and keep other runs out of it. The lock dies with its process."""
    from filelock import FileLock, Timeout  # Slow to import, and most runs write no folder.

    if folder.exists() and not folder.is_dir():
        raise DistparseError(f"{folder} is a file, and this output is a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise DistparseError(
            f"Another run is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    with held:
        yield


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def file_digests(path: Path) -> list[str]:
    """Of a file, or of each file in a folder in order of name."""
    paths = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file_digest(file) for file in paths if file.is_file()]


def content_digest(path: Path) -> str:
    """One digest for a file or a whole folder. Empty if there is neither."""
    digests = bytes.fromhex("".join(file_digests(path)))
    return hashlib.sha256(digests).hexdigest() if digests else ""


def _read_entries(path: Path) -> Iterator[dict[str, Any]]:
    for line in _read_lines(path):
        try:
            entry = json.loads(line)
        except ValueError:  # Torn by a kill, before its output was written.
            continue
        if not isinstance(entry, dict) or entry.get("version") != VERSION:
            raise DistparseError(f"{path} is damaged, or from a newer spacy-distparse.")
        yield entry


def _version_1_origins(folder: Path) -> Iterator[tuple[str, Origin]]:
    """In version 1, parsing, labelling and training jobs each kept a file of their own."""
    for line in _read_lines(folder / SHARD_LEDGER):
        name, _, digest = line.partition(" ")
        yield name, {"digest": digest}
    with suppress(FileNotFoundError, ValueError):
        yield "labelling", json.loads((folder / "labelling.json").read_bytes())
    with suppress(FileNotFoundError, ValueError, KeyError):
        result = json.loads((folder / "result.json").read_bytes())
        yield "result.json", {"job": result["fingerprint"]}


def _read_lines(path: Path) -> list[str]:
    return path.read_text("ascii", "replace").splitlines() if path.exists() else []
