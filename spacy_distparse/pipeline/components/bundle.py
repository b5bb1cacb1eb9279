"""Where the bundled English pipeline is, and how `start_from` finds a saved component."""

from pathlib import Path

from spacy.util import get_package_path, is_package, load_config

from ...errors import DistparseError

BUNDLED = Path(__file__).parents[2] / "bundled"


def saved_pipeline(source: str) -> Path:
    """The folder of "bundled", a saved pipeline or an installed one."""
    folder = BUNDLED if source == "bundled" else Path(source)
    if not folder.exists() and is_package(source):
        folder = next(get_package_path(source).glob("*/config.cfg")).parent
    if not (folder / "config.cfg").is_file():
        raise DistparseError(
            f'start_from = {source!r} is not "bundled" or a saved pipeline: it has no config.cfg. '
            "After `spacy train`, name the model-best folder."
        )
    return folder


def saved_component(source: str, factory: str) -> Path | None:
    """The folder of the first `factory` in that pipeline."""
    folder = saved_pipeline(source)
    components = load_config(folder / "config.cfg")["components"]
    names = [name for name, block in components.items() if block.get("factory") == factory]
    return folder / names[0] if names else None
