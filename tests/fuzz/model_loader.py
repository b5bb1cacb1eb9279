"""Fuzz the model loader with Atheris. Arguments are libFuzzer's; `make fuzz` gives them.

An input is a few edits to one component of a tiny saved pipeline. Its checksums are left out, as
in format 1, or they would stop nearly every input. The component is either refused with a
message, or runs.
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np
from safetensors import numpy as safetensors

# As in the slim install, which keeps every model on the compiled path.
sys.modules["torch"] = None

import spacy  # noqa: E402

FOLDERS = sorted((Path(__file__).parents[1] / "fixtures").glob("format*/ud"))
TEXT = "No decision has been made, Dr. Ng said.  Thanks for the figures!"
VALUES = [None, True, 0, -1, 1, 3, 17, 2**31, 2**70, 0.5, float("nan"), "", "x", "\ud800", [], {}]
NUMBERS = [0, -1, 127, 1e-30, 6e4, 3e38, np.inf, -np.inf, np.nan]
TYPES = ["?", "i1", "u1", "i4", "i8", "f2", "f4", "f8"]


def edited_json(value, choose):
    """Change, remove or repeat one value at any depth."""
    if not isinstance(value, dict | list) or not value or choose(range(8)) == 7:
        return choose([*VALUES, [value], *([value + 1, value * 2] if type(value) is int else [])])
    key = choose([*value] if isinstance(value, dict) else range(len(value)))
    action, value = choose("eeedr"), value.copy()
    if action == "d":
        del value[key]
    elif action == "r" and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = edited_json(value[key], choose)
    return value


def edited_arrays(arrays, choose):
    """Change the shape, type or numbers of one array, or remove it."""
    arrays = dict(arrays)
    array = arrays.pop(name := choose(sorted(arrays)))
    rows, number = np.atleast_1d(array), np.array(choose(NUMBERS)).astype(array.dtype)
    edits = [
        lambda: rows[1:],
        lambda: rows[..., :0],
        lambda: rows[..., 1:],
        lambda: np.concatenate([rows, rows]),
        lambda: array.T,
        lambda: array[None],
        lambda: array.astype(choose(TYPES)),
        lambda: np.full_like(array, number),
        lambda: np.where(np.arange(array.size).reshape(array.shape) % 7, array, number),
        None,
    ]
    return arrays | {name: np.array(edit(), order="C")} if (edit := choose(edits)) else arrays


def edited_bytes(data, choose):
    place = choose(range(min(len(data), 4000) + 1))
    return data[:place] + choose([b"", bytes([choose(range(256))]) + data[place + 1 :]])


class Target:
    def __init__(self, folder, name):
        self.nlp, self.name = spacy.load(folder), name
        self.files = [next((folder / name).glob(each)) for each in ("*.json", "*.safetensors")]
        self.header = json.loads(self.files[0].read_bytes())
        self.header.pop("checksums", None)
        self.arrays = safetensors.load(self.files[1].read_bytes())

    def contents(self, choose):
        header, arrays = self.header, self.arrays
        with np.errstate(all="ignore"):
            for kind in choose(["j", "a", "jj", "ja", "aa", "jja"]):
                if kind == "j":
                    header = edited_json(header, choose)
                else:
                    arrays = edited_arrays(arrays, choose) if arrays else arrays
        contents = [json.dumps(header).encode(), safetensors.save(arrays)]
        if (index := choose(range(16))) >= 14:
            contents[index - 14] = edited_bytes(contents[index - 14], choose)
        return contents

    def run(self, choose, folder):
        from spacy_distparse.errors import DistparseError

        for file, content in zip(self.files, self.contents(choose), strict=True):
            (folder / file.name).write_bytes(content)
        try:
            self.nlp.get_pipe(self.name).from_disk(folder)
            for sentence in self.nlp(TEXT).sents:
                _ = sentence._.arc_mask, sentence.root._.head_candidates
        except DistparseError:
            return
        finally:
            self.nlp.get_pipe(self.name).from_disk(self.files[0].parent)


def main():
    with atheris.instrument_imports(include=["spacy_distparse"]):
        targets = [Target(path, name) for path in FOLDERS for name in spacy.load(path).pipe_names]

    def check(data):
        def choose(options):
            return options[source.ConsumeIntInRange(0, len(options) - 1)]

        source = atheris.FuzzedDataProvider(data)
        choose(targets).run(choose, Path(folder))

    with tempfile.TemporaryDirectory() as folder:
        atheris.Setup([*sys.argv, "-max_len=48", "-len_control=0"], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
