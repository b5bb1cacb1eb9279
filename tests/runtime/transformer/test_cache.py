"""The encoder's download and its 8-bit copy, against a mock of the hub on the loopback."""

import errno
import hashlib
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from spacy_distparse.errors import DistparseError
from spacy_distparse.model.public_encoder import FILES, WEIGHTS, PublicEncoder
from spacy_distparse.runtime.transformer import cache
from spacy_distparse.runtime.transformer.cache import cache_path, cached_weights

pytest.importorskip("tokenizers", reason="needs tokenizers")
REVISION = "ab" * 20


class MockHub(BaseHTTPRequestHandler):
    """Serves `server.files`, with the `server.fault` that a test asks for."""

    def do_HEAD(self):
        data = self.server.files[self.path.rpartition("/")[2]]
        if self.server.fault != "silent":
            self.send_response(200)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
        return data

    def do_GET(self):
        data = self.do_HEAD()
        if self.path.endswith(WEIGHTS):
            self.server.downloads += 1
            data = {"cut": b"", "wrong": data[:-4] + b"oops"}.get(self.server.fault, data)
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub_folder(repository):
    return repository / "tests/fixtures/format3/hub"


@pytest.fixture
def encoder(hub_folder):
    files = PublicEncoder.of_folder("tiny/roberta", hub_folder / "tiny/roberta").files
    return PublicEncoder("tiny/roberta", REVISION, files)


@pytest.fixture
def hub(hub_folder, tmp_path, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants", reason="needs huggingface_hub")
    downloads = pytest.importorskip("huggingface_hub.file_download")
    server = ThreadingHTTPServer(("127.0.0.1", 0), MockHub)
    server.files = {name: (hub_folder / "tiny/roberta" / name).read_bytes() for name in FILES}
    server.fault, server.downloads = None, 0
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    settings = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": False}
    for name, value in (
        settings | {"ENDPOINT": address, "HUGGINGFACE_CO_URL_TEMPLATE": template}
    ).items():
        monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(downloads, name, value, raising=False)  # Old versions copy them.
    settings |= {"HF_ENDPOINT": address, "DISTPARSE_CACHE": tmp_path / "cache", "no_proxy": "*"}
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("DISTPARSE_ENCODERS", raising=False)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between the client's attempts
    yield server
    server.shutdown()
    server.server_close()


def copies(encoder):
    return [path.name for path in cache_path(encoder).parent.iterdir() if path.suffix != ".lock"]


def test_a_large_table_of_pieces_gives_the_same_rows(hub, encoder, monkeypatch):
    ids = [5, 319, 0, 5]
    expected = cached_weights(encoder).arrays["pieces"][ids]
    monkeypatch.setattr("spacy_distparse.runtime.transformer.cache._LARGE_TABLE", 0)
    table = cached_weights(encoder).arrays["pieces"]
    assert sys.platform == "win32" or not hasattr(table, "shape")
    assert [(table[ids] == expected).all() for _ in range(2)] == [True, True]


def test_the_encoder_arrives_once_and_says_its_size_first(hub, encoder, tmp_path, capsys):
    pieces = cached_weights(encoder).arrays["pieces"].copy()
    assert capsys.readouterr().err.startswith("Downloading the encoder tiny/roberta (0 MB)")
    shutil.rmtree(tmp_path / "hub")
    hub.fault = "silent"
    assert (cached_weights(encoder).arrays["pieces"] == pieces).all()
    assert (hub.downloads, capsys.readouterr().err) == (1, "")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("silent", "Cannot download.*Check the connection.*--from FOLDER"),
        ("cut", "Cannot download.*try again"),
        ("wrong", "does not have the checksum.*Try again"),
    ],
)
def test_a_failed_download_says_what_to_do_and_can_be_repeated(hub, encoder, fault, message):
    hub.fault = fault
    with pytest.raises(DistparseError, match=message):
        cached_weights(encoder)
    assert not copies(encoder)
    hub.fault = None
    assert cached_weights(encoder).arrays["pieces"].shape == (320, 32)


def full_disk(*_, **__):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_disk_that_fills_during_the_download(hub, encoder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.file_download.http_get", full_disk)
    with pytest.raises(DistparseError, match="No space left.*set HF_HOME"):
        cached_weights(encoder)


@pytest.mark.parametrize("failure", [full_disk, sys.exit])
def test_a_copy_that_is_not_finished_leaves_nothing(hub, encoder, monkeypatch, failure):
    with monkeypatch.context() as patch:
        patch.setattr(cache.Format, "dump", lambda *_: failure())
        with pytest.raises((DistparseError, SystemExit), match="No space.*DISTPARSE_CACHE|^$"):
            cached_weights(encoder)
    assert not copies(encoder)
    path = cache_path(encoder)
    path.with_name(f".partial-00000000-{path.name}").write_bytes(b"from a process that was killed")
    cached_weights(encoder)
    assert (copies(encoder), hub.downloads) == ([path.name], 1)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-100], lambda data: data[:99] + b"\xff" + data[100:]],
)
def test_a_damaged_copy_is_made_again(hub, encoder, damage):
    cached_weights(encoder)
    whole = cache_path(encoder).read_bytes()
    cache_path(encoder).write_bytes(damage(whole))
    cached_weights(encoder)
    assert cache_path(encoder).read_bytes() == whole


def test_two_processes_at_once_make_one_copy_without_torch(hub, encoder):
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None)\n"
        "from spacy_distparse.runtime.transformer.cache import PublicEncoder, cached_weights\n"
        f"print(cached_weights({encoder!r}).arrays['pieces'].sum())"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", program], **pipes) for _ in range(2)]
    sums, notes = zip(*(process.communicate() for process in processes), strict=True)
    assert set(sums) == {f"{cached_weights(encoder).arrays['pieces'].sum()}\n"}, notes
    assert ("".join(notes).count("in 8 bits"), hub.downloads) == (1, 1)


def test_a_folder_stands_in_for_the_hub_if_it_has_the_right_files(
    hub, encoder, hub_folder, tmp_path
):
    folder = shutil.copytree(hub_folder / "tiny/roberta", tmp_path / "copy")
    with pytest.raises(DistparseError, match="has no copy of tiny/roberta"):
        cached_weights(encoder, tmp_path)
    (folder / WEIGHTS).unlink()
    with pytest.raises(DistparseError, match=f"{WEIGHTS} is missing"):
        cached_weights(encoder, folder)
    (folder / WEIGHTS).write_bytes(hub.files[WEIGHTS][:-1])
    with pytest.raises(DistparseError, match="checksum.*Replace it"):
        cached_weights(encoder, folder)
    cached_weights(encoder, hub_folder)
    assert (len(copies(encoder)), hub.downloads) == (1, 0)
