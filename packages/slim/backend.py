"""Builds the slim wheel: the full one, under another name and with fewer requirements.

The two hold the same files and entry points by construction. These are the hooks of PEP 517.
"""

import base64
import contextlib
import hashlib
import re
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
FULL, SLIM = (
    tomllib.loads((folder / "pyproject.toml").read_text("utf-8")) for folder in (ROOT, HERE)
)


class UnsupportedOperation(Exception):
    pass


def get_requires_for_build_wheel(config_settings: dict | None = None) -> list[str]:
    return FULL["build-system"]["requires"]


def build_wheel(
    wheel_directory: str, config_settings: dict | None = None, metadata_directory: str | None = None
) -> str:
    from setuptools import build_meta  # Only there once the hook above has been answered.

    target = Path(wheel_directory).resolve()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(ROOT):
        return slim_wheel(Path(folder, build_meta.build_wheel(folder, config_settings)), target)


def build_sdist(sdist_directory: str, config_settings: dict | None = None) -> str:
    raise UnsupportedOperation("Build a wheel. The sdist of spacy-distparse holds packages/slim.")


def slim_wheel(full: Path, folder: Path) -> str:
    """Write the slim version of the wheel `full` in `folder`, and return its name."""
    old, version, tags = full.name.split("-", 2)
    new = SLIM["project"]["name"].replace("-", "_")
    old_info, new_info = (f"{name}-{version}.dist-info/" for name in (old, new))
    name, record = f"{new}-{version}-{tags}", []
    with ZipFile(full) as source, ZipFile(folder / name, "w") as target:
        for entry in source.infolist():
            data = source.read(entry)
            entry.filename = entry.filename.replace(old_info, new_info)
            if entry.filename == new_info + "RECORD":
                continue
            if entry.filename == new_info + "METADATA":
                data = "".join(_slim_metadata(data.decode())).encode()
            target.writestr(entry, data)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
            record.append(f"{entry.filename},sha256={digest.decode()},{len(data)}\n")
        target.writestr(new_info + "RECORD", "".join(record) + f"{new_info}RECORD,,\n")
    return name


def _slim_metadata(metadata: str) -> Iterator[str]:
    settings = SLIM["tool"]["slim"]
    for line in metadata.splitlines(keepends=True):
        required = re.fullmatch(r"Requires-Dist: ([\w-]+)[^;]*", line)
        if line.rstrip() == f"Name: {FULL['project']['name']}":
            yield f"Name: {SLIM['project']['name']}\n"
            added = set(settings["extras"]) - set(FULL["project"]["optional-dependencies"])
            yield from (f"Provides-Extra: {extra}\n" for extra in sorted(added))
        elif required and required[1] in settings["leaves-out"]:
            yield from (f'{line.rstrip()}; extra == "{extra}"\n' for extra in settings["extras"])
        else:
            yield line
