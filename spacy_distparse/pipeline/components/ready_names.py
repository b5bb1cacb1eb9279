"""The ready models by name. Reading these does not import spaCy."""

from pathlib import Path

BUNDLED = Path(__file__).parents[2] / "bundled"
READY_MODELS = {"en_ud": BUNDLED, "en_core": BUNDLED.with_name("bundled_core")}
# Each is a spaCy package of that name, which is built from this folder of the repository.
PACKAGED_MODELS = {f"{lang}_ud": f"packages/{lang}" for lang in ("de", "es", "fr", "pt")}
