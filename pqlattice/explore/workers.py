"""Long work in short chunks: here, on every core, or on an executor."""

import itertools
import logging
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..errors import ParameterError, shown
from ..inputs import as_integer

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_CHUNK_SECONDS = 0.1  # short enough for Ctrl-C, and long enough to hide a task's overhead
_MAX_CHUNK = 4096
_MAX_IN_FLIGHT = 1024
_WORTH_PROCESSES, _WORTH_THREADS = 3.0, 0.05  # seconds of work that repay starting them
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def progress_bar(total: int | None, unit: str, progress: bool) -> Any:
    """It appears after a second, in a notebook or a terminal, and never in a pipe."""
    from tqdm import tqdm

    # Jupyter redraws text as a terminal does, and needs no widgets for it.
    visible = progress and ("ipykernel" in sys.modules or sys.stderr.isatty())
    return tqdm(total=total, unit=f" {unit}", delay=1, leave=False, disable=not visible)


def _timed(task: Callable[[list[_Item]], _Result], chunk: list[_Item]) -> tuple[_Result, float]:
    start = time.perf_counter()
    return task(chunk), time.perf_counter() - start


def _ignore_interrupts() -> None:
    """A terminal sends Ctrl-C to the workers too, but only their parent should act on it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _cores() -> int:
    from loky import cpu_count

    return int(cpu_count())


@dataclass
class Job(Generic[_Item, _Result]):
    """`task` turns a list of items into one result, and `collect` gets those in the items' order.

    Threads serve a task that `releases_gil`. Each item counts `weight` units of the `total`.
    """

    task: Callable[[list[_Item]], _Result]
    items: Iterable[_Item]
    collect: Callable[[_Result], object]
    total: int
    unit: str
    weight: int = 1
    releases_gil: bool = False

    def run(self, executor: Executor | None, workers: int | None, progress: bool) -> bool:
        """Returns whether Ctrl-C ended it early."""
        if executor is not None and (workers is not None or not hasattr(executor, "submit")):
            raise ParameterError(
                f"Give either workers or a concurrent.futures executor, not {shown(executor)}"
                f"{'' if workers is None else ' and workers'}."
            )
        workers = None if workers is None else as_integer(workers, "workers", 1, 1024)
        self._size, self._done = 1, 0
        self._pending: deque[tuple[Future[tuple[_Result, float]], int]] = deque()
        with ExitStack() as stack:
            self._bar = stack.enter_context(progress_bar(self.total, self.unit, progress))
            try:
                self._run(executor, workers, stack)
            except KeyboardInterrupt:
                for future, count in self._cancel():
                    self._finish(*future.result(), count)
                self._bar.close()
                message = f"Interrupted after {self._done:,} of {self.total:,} {self.unit}."
                logging.getLogger(__name__).warning(message)
                return True
            finally:
                self._cancel()
        return False

    def _run(self, executor: Executor | None, workers: int | None, stack: ExitStack) -> None:
        items, most = iter(self.items), _MAX_IN_FLIGHT
        chunks = iter(lambda: list(itertools.islice(items, self._size)), [])
        if executor is None:
            if workers in (None, 1):
                workers = self._work_here(chunks, may_stop=workers is None)
            if not workers or workers == 1:
                return
            executor, most = self._pool(workers, stack), 2 * workers
        # How many workers an executor has is unknown, so the window widens as results arrive.
        window = 4
        for chunk in chunks:
            self._pending.append((executor.submit(_timed, self.task, chunk), len(chunk)))
            if len(self._pending) >= window:
                self._finish_oldest()
                window = min(window + 1, most)
        while self._pending:
            self._finish_oldest()

    def _work_here(self, chunks: Iterator[list[_Item]], may_stop: bool) -> int:
        """Until all is done, or the rest is worth sharing. Returns among how many."""
        worth, spent = _WORTH_THREADS if self.releases_gil else _WORTH_PROCESSES, 0.0
        for chunk in chunks:
            result, seconds = _timed(self.task, chunk)
            self._finish(result, seconds, len(chunk))
            spent += seconds
            if may_stop and spent > worth / 10 and spent * (self.total / self._done - 1) > worth:
                if (cores := _cores()) > 1:
                    return cores
                may_stop = False
        return 1

    def _pool(self, workers: int, stack: ExitStack) -> Executor:
        """loky's processes need no `__main__` guard, and take a notebook's own functions."""
        from loky import get_reusable_executor

        if self.releases_gil:
            return stack.enter_context(ThreadPoolExecutor(workers))
        pool: Executor = get_reusable_executor(
            workers, initializer=_ignore_interrupts, env=_ONE_THREAD
        )
        return pool

    def _finish_oldest(self) -> None:
        future, count = self._pending[0]
        result, seconds = future.result()
        self._pending.popleft()
        self._finish(result, seconds, count)

    def _finish(self, result: _Result, seconds: float, count: int) -> None:
        self.collect(result)
        units = min(count * self.weight, self.total - self._done)
        self._done += units
        self._bar.update(units)
        fitting = int(count * _CHUNK_SECONDS / max(seconds, 1e-6))
        self._size = max(1, min(fitting, 2 * self._size, _MAX_CHUNK))

    def _cancel(self) -> list[tuple[Future[tuple[_Result, float]], int]]:
        """Drops what is pending, and returns the part of it that had finished."""
        pending, self._pending = self._pending, deque()
        finished = [
            (future, count)
            for future, count in pending
            if future.done() and not future.cancelled() and future.exception() is None
        ]
        for future, _ in pending:
            future.cancel()
        return finished
