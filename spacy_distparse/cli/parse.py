"""`distparse parse`."""

import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from ..errors import DistparseError
from ..treebank.compression import COMPRESSIONS
from ..treebank.file_kinds import kind_by_name, output_kind
from ..treebank.textfiles import STDIN
from ..workflows.corpus.option_checks import check_options
from ..workflows.corpus.parse_corpus import SHARD_CHARACTERS, CorpusRun
from ..workflows.corpus.parse_settings import Outcome, ParseSettings
from ..workflows.corpus.reading import read_passages
from ..workflows.corpus.sources import INPUTS, Source, find_sources
from .reading_options import (
    Elements,
    LineEndsOption,
    Quotes,
    Separator,
    SkipLines,
    reading_settings,
)

app = typer.Typer()

Input = StrEnum("Input", INPUTS)  # type: ignore[misc]
Format = StrEnum("Format", "conllu jsonl json spacy table csv parquet vertical")
OnError = StrEnum("OnError", ["fail", "skip"])

_STDOUT = Path("/dev/stdout")
_WRITABLE = ("conllu", "jsonl", "json", "tsv", "csv", "parquet", "vertical", "spacy")
_TABLES = ("table", "csv", "parquet")


@app.command("parse")
def parse(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Files or folders. Default: stdin."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", help="en_ud (default), en_core, a folder or a package."),
    ] = None,
    input_kind: Annotated[
        Input | None, typer.Option("--input", help="Default: by each file's extension, else text.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The encoding of the input.")] = "utf-8",
    text_field: Annotated[str, typer.Option(help="The field or column to parse.")] = "text",
    id_field: Annotated[str, typer.Option(help="The one that names a record.")] = "id",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, whose name chooses the format.")
    ] = None,
    output_dir: Annotated[
        Path | None, typer.Option(help="Write shards here. A rerun skips the finished ones.")
    ] = None,
    shard_size: Annotated[
        int, typer.Option(min=1, help="Characters of input for each shard.")
    ] = SHARD_CHARACTERS,
    output_format: Annotated[
        Format | None,
        typer.Option("--format", help="Default: by --output's extension, else conllu."),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Give the confidence of arcs and entities.")
    ] = False,
    offsets: Annotated[
        bool, typer.Option("--offsets", help="Give each token's characters as TokenRange in MISC.")
    ] = False,
    keep_heads: Annotated[
        bool, typer.Option("--keep-heads", help="Keep the arcs of CoNLL-U input; fill in the rest.")
    ] = False,
    line_ends: LineEndsOption = None,
    on_error: Annotated[
        OnError, typer.Option(help="Stop at a bad document, or report it and go on.")
    ] = OnError.fail,
    workers: Annotated[int, typer.Option(min=1, help="Processes, with one thread each.")] = 1,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on every CPU of this Ray cluster.")
    ] = None,
    device: Annotated[str, typer.Option(help="cpu, cuda or cuda:N.")] = "cpu",
    separator: Separator = None,
    quotes: Quotes = True,
    skip_lines: SkipLines = 0,
    elements: Elements = "",
    keep_field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A field to copy to the output; repeatable."),
    ] = None,
    second_opinion: Annotated[
        bool, typer.Option("--second-opinion", help="An accurate model redoes doubtful sentences.")
    ] = False,
) -> None:
    """Parse text, web pages, XML, tables, JSON or CoNLL-U."""
    if output == STDIN:
        output = None
    if output is not None and output_dir is not None:
        raise DistparseError("Give --output or --output-dir, not both.")
    if output is not None and output.is_dir():
        raise DistparseError(f"{output} is a folder. Name a file, or use --output-dir.")
    if shard_size != SHARD_CHARACTERS and output_dir is None:
        raise DistparseError("--shard-size needs --output-dir.")
    if workers > 1 and ray is not None:
        raise DistparseError("Give --workers or --ray, not both. Ray uses all the cluster's CPUs.")
    format_name = _choose_format(output_format, output)
    to_terminal = output is None and output_dir is None and sys.stdout.isatty()
    if format_name in ("spacy", "parquet") and to_terminal:
        raise DistparseError(f"The {format_name} format is binary. Give --output FILE.")
    kind = input_kind.value if input_kind else None
    problems = _Problems(skip=on_error == OnError.skip)
    exclude = output or output_dir or (_STDOUT if _STDOUT.is_file() else None)
    sources = find_sources(
        files or [], kind, exclude=exclude, report=_report, on_error=problems, encoding=encoding
    )
    settings = ParseSettings(
        model=model,
        encoding=encoding,
        text_field=text_field,
        id_field=id_field,
        format=format_name,
        confidence=confidence,
        offsets=offsets,
        keep_heads=keep_heads,
        skip_errors=on_error == OnError.skip,
        device=device,
        keep_fields=tuple(keep_field or ()),
        second_opinion=second_opinion,
        **reading_settings(line_ends, separator, quotes, skip_lines, elements),
    )
    check_options(settings, {source.kind for source in sources})
    passages = read_passages(sources, settings, _report)
    with _Progress(sources, shown=sys.stderr.isatty() and not to_terminal) as progress:
        run = CorpusRun(settings, workers, ray, progress.advance)
        if sources and sources[0].path == STDIN and sys.stdin.isatty():
            run.job_characters = 1  # Answer each paragraph as it is typed.
        if output_dir is None:
            run.to_file(passages, output)
            if not progress.tokens:
                _report("Nothing was parsed: no readable text was found.")
        elif finished := run.to_shards(passages, output_dir, shard_size):
            _report(f"{finished} shard(s) in {output_dir} were already finished.")
    if skipped := problems.count + progress.skipped:
        _report(f"{skipped} skipped in all.")


def _choose_format(asked: Format | None, output: Path | None) -> str:
    if asked is None:
        return output_kind(output, _WRITABLE, "conllu").replace("tsv", "table")
    by_name = kind_by_name(output or STDIN)
    return by_name if asked == "table" and by_name in _TABLES else asked.value


def _report(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


@dataclass
class _Problems:
    """Files and folders that cannot be read."""

    skip: bool
    count: int = 0

    def __call__(self, message: str) -> None:
        if not self.skip:
            raise DistparseError(message)
        self.count += 1
        _report(f"Skipped {message}")


class _Progress(tqdm):
    """A bar over the input's bytes, where their number is known."""

    def __init__(self, sources: list[Source], *, shown: bool) -> None:
        paths = [source.path for source in sources]
        sized = shown and all(p.is_file() and p.suffix.lower() not in COMPRESSIONS for p in paths)
        total = sum(path.stat().st_size for path in paths) if sized else None
        super().__init__(total=total, unit="B", unit_scale=True, disable=not shown, leave=False)
        self.tokens = self.skipped = 0
        self._has_warned = False

    def advance(self, outcome: Outcome) -> None:
        for failure in outcome.failures:
            _report(failure)
        if outcome.warning and not self._has_warned:
            self._has_warned = True
            _report(outcome.warning)
        self.skipped += len(outcome.failures)
        self.tokens += outcome.tokens
        self.set_postfix_str(f"{self.tokens:,} tokens", refresh=False)
        self.update(min(outcome.input_bytes, (self.total or float("inf")) - self.n))
