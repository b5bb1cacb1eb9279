"""The store that every saved thing goes through."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
from safetensors import numpy as safetensors

from spacy_distparse.errors import DistparseError
from spacy_distparse.store import Format

THING = Format("thing", 2)
FIELDS = {"names": ["é", "\ud800"], "share": 0.1}
ARRAYS = {"weights": np.arange(6, dtype=np.float32).reshape(2, 3).T, "one": np.array(1.5)}


def test_round_trip():
    version, fields, arrays = THING.load(*THING.dump(FIELDS, ARRAYS), "here")
    assert (version, fields) == (2, FIELDS)
    assert all(np.array_equal(arrays[name], array) for name, array in ARRAYS.items())


def test_a_header_that_was_reindented_still_loads():
    header, weights = THING.dump(FIELDS, ARRAYS)
    pretty = json.dumps(json.loads(header), indent=2).replace("\n", "\r\n").encode()
    assert THING.load(pretty, weights, "here").fields == FIELDS


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda header, weights: (header, weights[:-8] + bytes(8)), "weights do not fit"),
        (lambda header, weights: (header, THING.dump({}, {"a": np.ones(1)})[1]), "another model"),
        (lambda header, weights: (header.replace(b"0.1", b"0.2"), weights), "header does not fit"),
        (lambda header, weights: (header[:-5], weights), "truncated"),
        (lambda header, weights: (b"[1]", weights), "damaged"),
        (lambda *_: Format("other", 1).dump(FIELDS, ARRAYS), "saved other, not a thing"),
        (lambda *_: Format("thing", 3).dump(FIELDS, ARRAYS), "Upgrade"),
        (lambda *_: THING.dump({}, {"bias": np.array([1, np.nan])}), "bias hold NaN"),
        (lambda *_: (b'{"format_version":1}', safetensors.save({"a": np.zeros(2)})), "all zero"),
    ],
)
def test_damage_is_refused_by_name(damage, message):
    with pytest.raises(DistparseError, match=f"^the/folder .*{message}"):
        THING.load(*damage(*THING.dump(FIELDS, ARRAYS)), "the/folder")


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("fog_parser", "temperatures", ["1", 1]),
        ("fog_parser", "upos", [3]),
        ("fog_tagger", "classes", [None]),
        ("fog_lemmatizer", "lexicon", []),
        ("arc_filter", "tag_attrs", ["ORTH"]),
    ],
)
def test_an_edited_header_is_refused_and_the_component_stays(name, key, value, tmp_path):
    """Format 1 has no checksums."""
    saved = Path(__file__).parent / "fixtures" / "format1" / "ud"
    nlp = spacy.load(saved)
    before = nlp("Thanks for the figures.").to_json()
    (file,) = shutil.copytree(saved / name, tmp_path / name).glob("*.json")
    header = json.loads(file.read_bytes())
    fields = header.get("network", header)
    fields[key] = value * len(fields[key]) if key in ("upos", "classes") else value
    file.write_text(json.dumps(header))
    with pytest.raises(DistparseError, match=name):
        nlp.get_pipe(name).from_disk(tmp_path / name)
    assert nlp("Thanks for the figures.").to_json() == before
