"""A folder in which the workflows run without the checkout."""

import filecmp
from pathlib import Path

from ...atomic import atomic_path
from ...errors import DistparseError
from .configs import SHIPPED

_PATTERNS = (
    "project.yml",
    "configs/*.cfg",
    "configs/*.yml",
    "configs/recipes/*",
    "assets/README.md",
    "assets/sample/*",
)


def copy_project(folder: Path) -> None:
    """Copy the files that `folder` lacks. If it has other versions of any, copy nothing."""
    if folder.exists() and not folder.is_dir():
        raise DistparseError(f"{folder} is a file. Name a folder.")
    names = [path.relative_to(SHIPPED) for part in _PATTERNS for path in sorted(SHIPPED.glob(part))]
    present = [name for name in names if (folder / name).exists()]
    _, changed, unreadable = filecmp.cmpfiles(SHIPPED, folder, map(str, present), shallow=False)
    if others := changed + unreadable:
        raise DistparseError(
            f"{folder} has its own {', '.join(others)}, which would be overwritten. "
            "Move that away, or name another folder."
        )
    for name in names:
        if name not in present:
            with atomic_path(folder / name) as partial:
                partial.write_bytes((SHIPPED / name).read_bytes())
