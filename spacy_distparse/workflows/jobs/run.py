"""Running one function over many jobs: in this process, on a local pool or on Ray."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import Any, Protocol, TypeVar

from ...errors import DistparseError
from .local_pool import LocalPool
from .ray_backend import RayBackend

Job = TypeVar("Job")
Result = TypeVar("Result")


class Backend(Protocol):
    """A queue of running jobs."""

    @property
    def capacity(self) -> int:
        """How many jobs can run at once."""

    def submit(self, job: Any) -> None: ...

    def next_result(self) -> Any:
        """Wait for the oldest job, and return its result or raise its exception."""

    def close(self) -> None:
        """Stop whatever still runs."""


def run_jobs(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    *,
    workers: int = 1,
    ray: str | None = None,
    gpus: int = 0,
) -> Generator[Result, None, None]:
    """Yield `function(job)` for each job, in order, reading only a few jobs ahead.

    `function` is defined at the top level of a module; jobs and results can be pickled.
    Workers use one thread each and live for the whole run, so a model cached at module level
    loads once in each. A job whose worker dies runs again, so it must be safe to repeat.
    One worker means this process. With `ray`, a cluster's address, all its CPUs are used,
    and each job reserves `gpus` of its GPUs.
    """
    if workers < 1:
        raise DistparseError(f"The number of workers must be at least 1, not {workers}.")
    if ray is not None:
        return _in_order(lambda: RayBackend(function, ray, gpus), jobs)
    if workers == 1:
        return (function(job) for job in jobs)
    return _in_order(lambda: LocalPool(function, workers), jobs)


def gpus_for(device: str, ray: str | None) -> int:
    """How many of a cluster's GPUs a job on this torch device must reserve."""
    kind, _, index = device.partition(":")
    if ray is not None and kind != "cpu" and index not in ("", "0"):
        raise DistparseError(
            f"Ray gives each job a GPU of its own choice, so --ray takes --device {kind}, not "
            f"{device}. To keep Ray to some GPUs, set CUDA_VISIBLE_DEVICES for `ray start`."
        )
    return int(kind != "cpu")


def _in_order(start: Callable[[], Backend], jobs: Iterable[Any]) -> Generator[Any, None, None]:
    remaining = iter(jobs)
    failure = None
    pending = 0
    with closing(start()) as backend:
        while True:
            try:
                job = next(remaining)
            except StopIteration:
                break
            except DistparseError as error:
                # Earlier jobs come first, as they would with one worker.
                failure = error
                break
            backend.submit(job)
            pending += 1
            while pending > 3 * backend.capacity:
                pending -= 1
                yield backend.next_result()
        for _ in range(pending):
            yield backend.next_result()
    if failure is not None:
        raise failure
