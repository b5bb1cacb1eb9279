"""A folder of numbered output files that an interrupted run can go on filling."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from ...errors import DistparseError
from .passages import Passage

LEDGER = ".distparse-shards"
"""One line a shard: its name, and a digest of the input and the options that it is made from."""


class ShardFolder:
    """Says which shards are finished, and refuses a folder that another run has filled."""

    def __init__(self, folder: Path, suffix: str, fingerprint: str) -> None:
        if folder.exists() and not folder.is_dir():
            raise DistparseError(f"{folder} is a file. --output-dir takes a folder.")
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self._suffix = suffix
        self._fingerprint = fingerprint
        self._unvisited = {path.name for path in folder.glob("part-[0-9]*.*")}
        for name in self._unvisited:
            if not name.endswith(suffix):
                raise self._foreign(name)
        ledger = folder / LEDGER
        lines = ledger.read_text("ascii", "replace").splitlines() if ledger.exists() else []
        self._digests = {name: digest for name, _, digest in (x.partition(" ") for x in lines)}
        for left_by_a_kill in folder.glob(".partial-*-part-*"):
            left_by_a_kill.unlink()

    def claim(self, number: int, passages: Sequence[Passage]) -> Path | None:
        """The path to write these passages to, or None if an earlier run has done so."""
        name = f"part-{number:05d}{self._suffix}"
        digest = hashlib.sha256(self._fingerprint.encode())
        for passage in passages:
            digest.update(json.dumps([passage.kind, passage.key, passage.offset]).encode())
            digest.update((passage.record or passage.text).encode(errors="surrogatepass"))
        if name in self._unvisited:
            if self._digests.get(name) != digest.hexdigest():
                raise self._foreign(name)
            self._unvisited.remove(name)
            return None
        # The line is on disk before the shard is. The leading line end mends a torn last line.
        with (self.folder / LEDGER).open("a", encoding="ascii") as ledger:
            ledger.write(f"\n{name} {digest.hexdigest()}")
            ledger.flush()
            os.fsync(ledger.fileno())
        return self.folder / name

    def check_no_others(self) -> None:
        """At the end of the input: refuse shards that lie beyond it."""
        if self._unvisited:
            raise self._foreign(min(self._unvisited))

    def _foreign(self, name: str) -> DistparseError:
        return DistparseError(
            f"{self.folder / name} was made from other input, another model or other options. "
            "Choose a new --output-dir, or delete that shard to have it made again."
        )
