"""Runs a Ray cluster that stays on 127.0.0.1, prints its address, and stops when stdin closes.

Start it with `loopback_environment` from test_ray.py.
"""

import sys
from pathlib import Path

import ray
from ray._private import ray_constants

# If a later Ray ignored the environment, it would look outside this machine. Stop before that.
assert not ray_constants.ENABLE_RAY_CLUSTER
assert (Path.home() / "ray_bootstrap_config.yaml").is_file()

cluster = ray.init(
    "local",
    num_cpus=2,
    num_gpus=0,
    resources={"TPU": 0},
    include_dashboard=False,
    log_to_driver=False,
    object_store_memory=100_000_000,
    _node_ip_address="127.0.0.1",
    _temp_dir=sys.argv[1],
)
print(cluster.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
