"""Finding the training configs, in a checkout and in an installed package."""

from pathlib import Path

from ...errors import DistparseError

_PACKAGE = Path(__file__).resolve().parents[2]


def config_path(name: str) -> Path:
    """The file of a config that ships with the project, such as "fog" or "fog.cfg"."""
    # A wheel carries the checkout's top-level configs/ inside the package (see setup.py).
    installed = _PACKAGE / "configs"
    folder = installed if installed.is_dir() else _PACKAGE.parent / "configs"
    shipped = {path.stem: path for path in sorted(folder.glob("*.cfg"))}
    stem = name.removesuffix(".cfg")
    if stem not in shipped:
        raise DistparseError(f"No config is named {name!r}. Choose from: {', '.join(shipped)}.")
    return shipped[stem]
