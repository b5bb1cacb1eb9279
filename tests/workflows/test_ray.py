import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from spacy_distparse.cli.main import run

pytest.importorskip("ray")

import psutil  # noqa: E402  Ray brings its own copy.


@pytest.fixture
def loopback_environment(tmp_path):
    """Keeps Ray from looking outside this machine."""
    # Without this file Ray asks cloud metadata servers, even with usage statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    return os.environ | {
        "HOME": str(tmp_path),
        "RAY_USAGE_STATS_ENABLED": "0",
        # On any system, this stops Ray swapping 127.0.0.1 for the address that routes to 8.8.8.8.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USE_TLS": "0",
        "RAY_memory_monitor_refresh_ms": "0",
    }


@pytest.fixture
def cluster(loopback_environment):
    """The process that owns a running cluster, and the cluster's address."""
    script = Path(__file__).with_name("loopback_ray.py")
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as short_folder,  # Socket paths have a limit.
        subprocess.Popen(
            [sys.executable, script, short_folder],
            env=loopback_environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as owner,
    ):
        address = owner.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        yield psutil.Process(owner.pid), address


def kill_a_busy_worker(owner):
    for process in owner.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if " ".join(process.cmdline()).startswith("ray::_run_task"):
                process.kill()
                return True
    return False


def test_a_killed_worker_loses_and_repeats_no_document(cluster, loopback_environment, tmp_path):
    owner, address = cluster
    text = "".join(f"Room {i} is open. Nobody came.\n\n" for i in range(4000))
    (tmp_path / "a.txt").write_text(text)
    options = ["parse", str(tmp_path / "a.txt"), "--shard-size", "4000", "--output-dir"]
    with subprocess.Popen(
        [sys.executable, "-m", "spacy_distparse", *options, tmp_path / "ray", "--ray", address],
        env=loopback_environment,
        stdout=subprocess.PIPE,
    ) as command:
        while not ((tmp_path / "ray/part-00001.conllu").exists() and kill_a_busy_worker(owner)):
            assert command.poll() is None, "the run ended before a worker could be killed"
            time.sleep(0.02)
        assert (command.stdout.read(), command.wait()) == (b"", 0)

    assert run([*options, str(tmp_path / "local")]) == 0
    ray, local = (
        [shard.read_text() for shard in sorted((tmp_path / name).glob("part-*"))]
        for name in ("ray", "local")
    )
    assert ray == local
    assert "".join(ray).count("# newpar\n") == 4000
