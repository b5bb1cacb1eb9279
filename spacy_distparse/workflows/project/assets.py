"""Checking a workflow's input files against the checksums in project.yml.

`spacy project assets` reports a failed download or a wrong checksum, but still exits with 0.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import srsly

from ...errors import DistparseError

_REMEDY = (
    "Download it with `python -m spacy project assets`, "
    "or give your own files with --vars.train, --vars.dev and --vars.test."
)


def pinned_checksums(project: Path) -> dict[Path, str]:
    """The MD5 sum of each asset that `project` pins, by the asset's absolute path."""
    try:
        assets = srsly.read_yaml(project).get("assets") or []
        return {
            (project.parent / asset["dest"]).resolve(): asset["checksum"]
            for asset in assets
            if "checksum" in asset
        }
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise DistparseError(f"{project}: not a readable spaCy project file ({error}).") from None


def check_assets(paths: Iterable[Path], project: Path) -> None:
    """Refuse missing files, and assets that differ from their pin. Other assets need not exist."""
    pinned = pinned_checksums(project)
    for path in paths:
        expected = pinned.get(path.resolve())
        if not path.is_file():
            cause = "is a folder, not a file" if path.is_dir() else "does not exist"
            raise DistparseError(f"{path} {cause}. {_REMEDY if expected else 'Check the path.'}")
        if expected is None:
            continue
        with path.open("rb") as file:
            found = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
        if found.hexdigest() != expected:
            raise DistparseError(
                f"{path} is not the file that {project} pins: its MD5 sum is "
                f"{found.hexdigest()}, not {expected}. {_REMEDY}"
            )
