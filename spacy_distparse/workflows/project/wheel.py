"""Turning a saved pipeline into a wheel that `spacy.load` finds by name."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import srsly
from packaging.version import InvalidVersion, Version
from spacy.cli.package import package
from spacy.util import get_minor_version_range, load_config, load_meta, walk_dict

from ... import __version__
from ...atomic import atomic_path
from ...catalogue.models import installed_folder
from ...errors import DistparseError
from ...model.bases import make_whole

# spaCy's own last step downloads setuptools into a new environment. This one works offline.
_BUILD = "from setuptools import build_meta; build_meta.build_wheel('dist')"


def pipeline_name(name: str, lang: str) -> str:
    """`name` as part of a module name, without the language code that spaCy puts before it."""
    if not re.fullmatch(r"[A-Za-z0-9]+([-_. ]+[A-Za-z0-9]+)*", name):
        raise DistparseError(
            f"{name!r} cannot name a package. Use ASCII letters and digits, joined by _ or -."
        )
    words = re.split(r"[-_. ]+", name.lower())
    # Given "en_ewt", spaCy writes a folder en_ewt and a setup.py that looks for en_en_ewt.
    while len(words) > 1 and words[0] == lang:
        del words[0]
    return "_".join(words)


def _requirement(model: Path) -> str:
    components = load_config(model / "config.cfg")["components"]
    functions = [value for path, value in walk_dict(components) if path[-1].startswith("@")]
    transformer = any(function.startswith("distparse.Transformer") for function in functions)
    extra = "[transformers]" if transformer else ""
    return f"spacy-distparse{extra}{get_minor_version_range(__version__)}"


def _package_meta(model: Path, name: str | None, version: str | None) -> dict[str, Any]:
    if not all((model / file).is_file() for file in ("meta.json", "config.cfg")):
        best = model / "model-best"
        remedy = f"Use {best}." if best.is_dir() else "Train one first, or check the path."
        raise DistparseError(f"{model} is not a saved spaCy pipeline. {remedy}")
    try:
        meta = load_meta(model / "meta.json")
    except ValueError as error:
        raise DistparseError(f"{model / 'meta.json'} is damaged: {error}") from None
    meta["name"] = pipeline_name(name or meta["name"], meta["lang"])
    version = version or meta["version"]
    try:
        meta["version"] = str(Version(version))
    except InvalidVersion:
        raise DistparseError(f"{version!r} is not a version number, such as 1.0.0.") from None
    return meta


def _require_neither_distribution(project: Path, model: Path) -> None:
    """The model runs on the full or the slim package, and pip cannot be asked for either of two.

    So the versions that fit are stated under an extra. spaCy has listed the one installed here.
    """
    meta = srsly.read_json(project / "meta.json")
    ours = re.compile(r"spacy[-_]distparse([-_]slim)?(?![\w-])")
    meta["requirements"] = [line for line in meta["requirements"] if not ours.match(line)]
    srsly.write_json(project / "meta.json", meta)
    extras = f"[options.extras_require]\nfull = {_requirement(model)}\n"
    (project / "setup.cfg").write_text(extras, encoding="utf-8")


def _base_folder(model: Path, base: str) -> Path | None:
    beside = model.resolve().with_name(base)
    return beside if beside.is_dir() else installed_folder(base)


def build_wheel(
    model: Path, output: Path, *, name: str | None = None, version: str | None = None
) -> Path:
    """Write the pipeline in `model` as a wheel in the folder `output`, and return its path.

    `name` and `version` default to those in the pipeline's meta.json.
    """
    meta = _package_meta(model, name, version)
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        srsly.write_json(work / "meta.json", meta)
        package(model, work, meta_path=work / "meta.json", create_sdist=False)
        (project,) = (path for path in work.iterdir() if path.is_dir())
        _require_neither_distribution(project, model)
        for config in project.glob("*/*/config.cfg"):
            make_whole(config.parent, lambda base: _base_folder(model, base))
        build = subprocess.run(
            [sys.executable, "-c", _BUILD], cwd=project, capture_output=True, text=True
        )
        if build.returncode:
            raise DistparseError(f"setuptools could not build the wheel:\n{build.stderr[-2000:]}")
        (wheel,) = (project / "dist").glob("*.whl")
        with atomic_path(output / wheel.name) as partial:
            shutil.copyfile(wheel, partial)
    return output / wheel.name
