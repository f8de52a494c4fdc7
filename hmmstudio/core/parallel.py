"""One pool of threads for the compiled kernels, which release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from hmmstudio.core import progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    chosen = os.environ.get("HMMSTUDIO_THREADS", "")
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it gets a pool of its own."""
    return ThreadPoolExecutor(threads, thread_name_prefix="hmmstudio-kernel")


def in_order(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Results come in the order of the items, so sums over them do not depend on the thread count."""
    if len(items) == 1 or (threads := thread_count()) == 1:
        for item in items:
            progress.report()
            yield work(item)
        return
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(_pool(threads, os.getpid()).submit(work, item))
            if len(pending) > 2 * threads:
                progress.report()
                yield pending.popleft().result()
        while pending:
            progress.report()
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


@contextmanager
def meanwhile(work: Callable[[], Result], worth_a_thread: bool = True) -> Iterator[Callable[[], Result]]:
    """Does the work on a thread of its own during the block, which gets a function that waits for the result."""
    if thread_count() == 1 or not worth_a_thread:
        yield work
        return
    with ThreadPoolExecutor(1, thread_name_prefix="hmmstudio-kernel") as thread:
        yield thread.submit(work).result
