"""Writing a file so that its final name never holds partial content."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_MOST_LINKS = 40


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write, and move it to `path` if the block succeeds.

    The hidden name ends with the final name, so writers can go by its extension. A file that is
    replaced hands on its mode and, where that is allowed, its owner and group.
    Links are followed. Devices and pipes cannot be replaced and are written directly.
    """
    if path.exists() and not path.is_file():
        yield path
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        if target.exists():
            partial.touch(0o600)  # What may be private stays so while it is written.
        yield partial
        if target.exists():
            _copy_access(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _copy_access(source: Path, target: Path) -> None:
    if os.name == "posix":
        status = source.stat()
        with suppress(OSError):  # Only members may give a file to a group, only root to a user.
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)
    with suppress(PermissionError):  # Some file systems have no modes.
        shutil.copymode(source, target)


def named_descriptor(path: Path) -> int | None:
    """The open file descriptor that a name such as /dev/stdout or /dev/fd/3 stands for."""
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == descriptors:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
