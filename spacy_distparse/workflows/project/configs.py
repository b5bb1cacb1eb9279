"""Finding the training configs, in a checkout and in an installed package."""

from pathlib import Path

from ...errors import DistparseError

_PACKAGE = Path(__file__).resolve().parents[2]

SHIPPED = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent
"""The folder with configs/, project.yml and assets/. A wheel has them inside the package."""


def config_path(name: str) -> Path:
    """The file of a config that ships with the project, such as "fog" or "fog.cfg"."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("configs/*.cfg"))}
    stem = name.removesuffix(".cfg")
    if stem not in shipped:
        raise DistparseError(f"No config is named {name!r}. Choose from: {', '.join(shipped)}.")
    return shipped[stem]
