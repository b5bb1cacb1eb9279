"""Parsing a corpus of any size, to one file or to shards, on one core or many.

This process only reads and writes, so workers need not see the input or the output.
"""

import hashlib
import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, redirect_stdout
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from ... import __version__
from ...treebank.textfiles import open_output
from ..jobs.run import run_jobs
from .parse_settings import Outcome, ParseSettings
from .passages import Passage, group_passages
from .shards import ShardFolder

JOB_CHARACTERS = 100_000
SHARD_CHARACTERS = 2_000_000


def _run_job(job: tuple[ParseSettings, list[Passage]]) -> Outcome:
    # Imported here, because spaCy takes seconds and much memory that only workers need.
    from .parse_job import parse_passages

    with redirect_stdout(sys.stderr):  # Some users' components print.
        return parse_passages(*job)


@dataclass
class CorpusRun:
    """How to parse, where to run, and whom to tell about each finished job."""

    settings: ParseSettings
    workers: int = 1
    ray: str | None = None
    on_outcome: Callable[[Outcome], None] = lambda outcome: None
    job_characters: int = JOB_CHARACTERS

    def to_file(self, passages: Iterable[Passage], path: Path | None) -> None:
        """Write everything to `path`, atomically, or with None to standard output."""
        destination = nullcontext(sys.stdout.buffer) if path is None else open_output(path)
        with (
            self._outputs(group_passages(passages, self.job_characters)) as outputs,
            destination as file,
        ):
            self._write(outputs, file)

    def to_shards(
        self, passages: Iterable[Passage], folder: Path, characters: int = SHARD_CHARACTERS
    ) -> int:
        """Write a shard for about every `characters` of input. Returns how many were there."""
        shards = ShardFolder(folder, f".{self.settings.format}", self._fingerprint())
        planned: deque[tuple[Path, int]] = deque()
        finished = 0

        def jobs() -> Iterator[list[Passage]]:
            nonlocal finished
            for number, shard in enumerate(group_passages(passages, characters)):
                if (path := shards.claim(number, shard)) is None:
                    finished += 1
                    self.on_outcome(Outcome(b"", [], 0, sum(p.size_in_file for p in shard)))
                    continue
                groups = list(group_passages(shard, self.job_characters))
                planned.append((path, len(groups)))
                yield from groups
            shards.check_no_others()

        with self._outputs(jobs()) as outputs:
            for first in outputs:
                path, count = planned.popleft()
                with open_output(path) as file:
                    self._write(chain([first], islice(outputs, count - 1)), file)
        return finished

    @contextmanager
    def _outputs(self, groups: Iterable[list[Passage]]) -> Iterator[Iterator[bytes]]:
        def output_of(outcome: Outcome) -> bytes:
            self.on_outcome(outcome)
            return outcome.output

        jobs = ((self.settings, group) for group in groups)
        gpus = int(self.settings.device != "cpu")
        outcomes = run_jobs(_run_job, jobs, workers=self.workers, ray=self.ray, gpus=gpus)
        # Ray prints its notices, such as a worker's death, and they must not land in the results.
        with redirect_stdout(sys.stderr), closing(outcomes):
            yield map(output_of, outcomes)

    def _write(self, outputs: Iterable[bytes], file: IO[bytes]) -> None:
        if self.settings.format != "spacy":
            for output in outputs:
                file.write(output)
                file.flush()
            return
        from spacy.tokens import DocBin

        # A DocBin is one compressed message, so it cannot be appended to.
        docs = DocBin(store_user_data=True)
        for output in outputs:
            docs.merge(DocBin(store_user_data=True).from_bytes(output))
        file.write(docs.to_bytes())

    def _fingerprint(self) -> str:
        """What must be the same for a shard of an earlier run to count as finished."""
        options = asdict(self.settings) | {"version": __version__}
        for no_effect in ("run", "device", "skip_errors"):
            del options[no_effect]
        if (model := self.settings.model) is not None and Path(model, "config.cfg").is_file():
            options["model"] = [
                _digest(path) for path in sorted(Path(model).rglob("*")) if path.is_file()
            ]
        return json.dumps(options, sort_keys=True)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
