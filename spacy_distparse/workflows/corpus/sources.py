"""Which files a run reads, and as what kind."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import DistparseError
from ...treebank.textfiles import STDIN, check_encoding, check_not_an_input
from .binary import BY_SUFFIX, binary_refusal

KINDS = {
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".conllu": "conllu",
    ".conll": "conllu",
    ".conllx": "conllu",
}
"""The extensions that a folder is searched for by default, and how each is read."""

ASKED_KINDS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".xml", ".tei"), "xml"),
    ".csv": "csv",
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    ".parquet": "parquet",
}
"""Those that a folder gives only when their kind is asked for. A named file needs no asking."""

Report = Callable[[str], None]


class Source(NamedTuple):
    """A file, the way to read it, and a name for IDs that no other source of the run has."""

    path: Path
    kind: str
    name: str


def content_suffix(path: Path) -> str:
    """The extension, in lower case, that is left when .gz is taken off."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _refuse(message: str) -> None:
    raise DistparseError(message)


def find_sources(
    paths: Sequence[Path],
    kind: str | None = None,
    *,
    exclude: Path | None = None,
    report: Report = lambda message: None,
    on_error: Report = _refuse,
    encoding: str = "utf-8",
) -> list[Source]:
    """Expand folders, in the order of their files' names. No paths means standard input.

    `kind` overrides the extensions. What a folder holds and does not give is reported.
    `exclude` is the run's output, which is neither read back nor put over an input.
    `on_error` hears of what cannot be read, which is then left out.
    """
    check_encoding(encoding)
    check_not_an_input(exclude, paths or [STDIN])
    output = os.path.realpath(exclude) if exclude else None
    found: list[tuple[Path, Path]] = []
    for path in paths or [STDIN]:
        if path == STDIN:
            found.append((path, Path("stdin")))
        elif os.path.realpath(path) == output:
            raise DistparseError(f"{path} is both an input and the output. Choose another output.")
        elif path.is_dir():
            files = _Folder(path, exclude, report, on_error).files(kind)
            found += [(file, file.relative_to(path)) for file in files]
        elif path.exists():
            found.append((path, Path(path.name)))
        else:
            raise DistparseError(f"{path}: no such file or folder.")
    kinds = [kind or _kind_by_name(path) for path, _ in found]
    names = _unique_names(zip((relative for _, relative in found), kinds, strict=True))
    sources = []
    for source in map(Source, (path for path, _ in found), kinds, names):
        path, suffix = source.path, content_suffix(source.path)
        is_checked = kind not in ("text", "lines") and source.kind != "parquet"
        if is_checked and (refusal := binary_refusal(path, suffix, encoding)):
            on_error(refusal)
        else:
            sources.append(source)
    if kind is None and (markdown := [p for p, _ in found if content_suffix(p) == ".md"]):
        report(
            f"{len(markdown)} .md file(s) are read as plain text, first {markdown[0]}. "
            "--input markdown leaves out their markup and code."
        )
    return sources


def _kind_by_name(path: Path) -> str:
    suffix = content_suffix(path)
    return KINDS.get(suffix) or ASKED_KINDS.get(suffix, "text")


def _is_wanted(path: Path, kind: str | None) -> bool:
    """Whether a folder gives this file. Pages and tables lie among images and other things."""
    suffix = content_suffix(path)
    if kind is None:
        return suffix in KINDS
    return kind not in ASKED_KINDS.values() or not suffix or ASKED_KINDS.get(suffix) == kind


def _left_out_notes(files: list[Path]) -> list[str]:
    """A note for each remedy."""
    by_remedy: dict[tuple[str, str], list[Path]] = {}
    for file in files:
        suffix = content_suffix(file)
        if kind := ASKED_KINDS.get(suffix) or KINDS.get(suffix):
            note = f"that --input {kind} would read", ""
        elif suffix in BY_SUFFIX:
            note = f"ending in {suffix}", f" {BY_SUFFIX[suffix][1]}"
        else:
            note = "of unknown kind", " Name them, or give --input text to read every file."
        by_remedy.setdefault(note, []).append(file)
    return [
        f"Left out {len(found)} file(s) {what}, first {found[0]}.{remedy}"
        for (what, remedy), found in by_remedy.items()
    ]


class _Folder:
    """The search of one folder. It follows links, and gives each file once."""

    def __init__(self, top: Path, output: Path | None, report: Report, on_error: Report) -> None:
        self._top = top
        self._output = output
        self._real_top = Path(os.path.realpath(top))
        self._real_output = Path(os.path.realpath(output)) if output else None
        self._report = report
        self._on_error = on_error
        self._seen = {self._real_top: top}

    def files(self, kind: str | None) -> list[Path]:
        wanted, others = [], []
        for path, real in self._walk(self._top, self._real_top):
            if _is_wanted(path, kind):
                wanted.append((path, real))
            elif real != self._real_output:
                others.append(path)
        check_not_an_input(self._output, [path for path, _ in wanted])
        files = [path for path, real in wanted if self._is_new(path, real)]
        notes = _left_out_notes(others)
        if not files:
            raise DistparseError(" ".join([f"{self._top} has no files to parse.", *notes]))
        for note in notes:
            self._report(note)
        return files

    def _walk(self, folder: Path, real_folder: Path) -> Iterator[tuple[Path, Path]]:
        """Each file with its real path. A broken link counts, for reading will name its fault."""
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: os.path.normcase(entry.name))
        except OSError as error:
            self._on_error(f"{folder}: cannot be read ({error.strerror}).")
            return
        for entry in entries:
            if entry.name.startswith("."):
                continue
            path = folder / entry.name
            real = Path(os.path.realpath(path)) if entry.is_symlink() else real_folder / entry.name
            try:
                is_folder, is_file = entry.is_dir(), entry.is_file()
            except OSError as error:
                self._report(f"Left out {path}: its link cannot be followed ({error.strerror}).")
                continue
            if is_folder:
                if not real_folder.is_relative_to(real) and self._is_new(path, real):
                    yield from self._walk(path, real)
            elif is_file or not os.path.lexists(real):
                yield path, real
            else:
                self._report(f"Left out {path}: it is a pipe, a socket or a device.")

    def _is_new(self, path: Path, real: Path) -> bool:
        if real == self._real_output:
            return False
        if (first := self._seen.setdefault(real, path)) != path:
            self._report(f"Left out {path}: it is {first} again.")
        return first == path


def _unique_names(files: Iterable[tuple[Path, str]]) -> Iterator[str]:
    uses: dict[str, int] = {}
    for path, kind in files:
        if path.suffix.lower() == ".gz":
            path = path.with_suffix("")
        if path.suffix.lower() in KINDS or ASKED_KINDS.get(path.suffix.lower()) == kind:
            path = path.with_suffix("")
        readable = os.fsencode(path).decode(errors="replace")
        # UD forbids spaces and slashes in a sent_id. "~" is kept free for telling names apart.
        name = unicodedata.normalize("NFC", re.sub(r"[\s/\\~]+", "_", readable))
        uses[name] = uses.get(name, 0) + 1
        yield name if uses[name] == 1 else f"{name}~{uses[name]}"
