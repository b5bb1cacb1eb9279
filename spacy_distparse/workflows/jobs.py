"""Running one function over many jobs: in this process, on a local pool or on Ray."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from multiprocessing.connection import Connection
from typing import Any, Protocol, TypeVar

from ..errors import DistparseError
from .ray_backend import RayBackend
from .workers import ATTEMPTS, died_too_often, use_one_thread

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


class LocalPool:
    """Worker processes on this machine. The pool is rebuilt if one of them dies."""

    def __init__(self, function: Callable[[Any], Any], workers: int) -> None:
        self.capacity = workers
        self._function = function
        self._running: deque[tuple[Any, Future[Any]]] = deque()
        self._start()

    def _start(self) -> None:
        # Not fork: a forked child hangs once torch has used two threads.
        context = multiprocessing.get_context("spawn")
        self._watched, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(self.capacity, context, _start_worker, (self._watched,))

    def submit(self, job: Any) -> None:
        try:
            future = self._pool.submit(self._function, job)
        except BrokenProcessPool as error:
            future = Future()
            future.set_exception(error)
        self._running.append((job, future))

    def next_result(self) -> Any:
        for attempt in range(ATTEMPTS):
            if attempt:
                self._restart()
            if not isinstance(self._running[0][1].exception(), BrokenProcessPool):
                return self._running.popleft()[1].result()
        raise died_too_often()

    def _restart(self) -> None:
        self.close()
        self._start()
        earlier, self._running = self._running, deque()
        for job, future in earlier:
            if future.done() and not future.cancelled() and future.exception() is None:
                self._running.append((job, future))
            else:
                self.submit(job)

    def close(self) -> None:
        if any(not future.done() for _, future in self._running):
            self._lifeline.close()
        self._pool.shutdown(cancel_futures=True)
        self._lifeline.close()
        self._watched.close()


def _start_worker(lifeline: Connection) -> None:
    # Ctrl-C reaches the whole process group. The parent answers it by closing the lifeline.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    use_one_thread()
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Connection) -> None:
    """End this worker when the parent gives up or is killed, even in the middle of a job."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(1)
