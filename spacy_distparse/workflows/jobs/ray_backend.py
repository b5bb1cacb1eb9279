"""Jobs as tasks on a Ray cluster that is already running."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...errors import DistparseError
from .workers import ATTEMPTS, died_too_often, use_one_thread


class RayBackend:
    """Ray itself runs a task again when its worker or its machine dies."""

    def __init__(self, function: Callable[[Any], Any], address: str, gpus: int) -> None:
        try:
            import ray
        except ImportError:
            raise DistparseError(
                "--ray needs the extra spacy-distparse[ray]. In the checkout: pip install '.[ray]'"
            ) from None
        self._ray = ray
        self._function = function
        self._running: deque[Any] = deque()
        self._resource = "GPU" if gpus else "CPU"
        self._owns_connection = not ray.is_initialized()
        if self._owns_connection:
            _check_reachable(address)
            try:
                # Workers' logs would land on standard output, among the results.
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError, ValueError) as error:
                raise DistparseError(f"Cannot join the Ray cluster {address}: {error}") from None
        # Without max_calls, Ray would start a new worker for each task that has a GPU.
        options = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=ATTEMPTS - 1, max_calls=0)
        self._task = options(_run_task)

    @property
    def capacity(self) -> int:
        """Asked each time, as a cluster may grow during the run."""
        return max(1, int(self._ray.cluster_resources().get(self._resource, 0)))

    def submit(self, job: Any) -> None:
        self._running.append(self._task.remote(self._function, job, Path.cwd()))

    def next_result(self) -> Any:
        errors = self._ray.exceptions
        try:
            return self._ray.get(self._running.popleft())
        except errors.RayTaskError as error:
            if isinstance(error.cause, DistparseError):
                raise error.cause from None
            if isinstance(error.cause, ImportError):
                raise DistparseError(
                    f"A Ray worker failed with: {error.cause}. "
                    "Every machine needs the same packages as this one."
                ) from None
            raise error.cause from error
        except (errors.WorkerCrashedError, errors.OutOfMemoryError):
            raise died_too_often() from None
        except errors.RayError as error:
            raise DistparseError(f"The Ray cluster failed: {error}") from None

    def close(self) -> None:
        if self._owns_connection:
            self._ray.shutdown()  # This ends the connection's tasks, not the cluster.
        else:
            for task in self._running:
                self._ray.cancel(task, force=True)


def _check_reachable(address: str) -> None:
    """Ray retries a dead address for minutes, and takes "local" as a call to start a cluster."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if host is None or port is None:
        raise DistparseError(
            f"--ray takes HOST:PORT, ray://HOST:PORT or auto, not {address!r}. "
            "For this machine alone, use --workers."
        )
    try:
        socket.create_connection((host, port), timeout=10).close()
    except OSError as error:
        raise DistparseError(
            f"No Ray cluster answers at {address} ({error.strerror or error}). "
            "Start one with `ray start --head`."
        ) from None


def _run_task(function: Callable[[Any], Any], job: Any, folder: Path) -> Any:
    use_one_thread()
    # Relative paths in a job then mean what they do locally, given a shared file system.
    if folder.is_dir():
        os.chdir(folder)
    return function(job)
