"""Work on two cores. NumPy, SciPy and SQLite let go of the interpreter's lock while they run."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from threading import Lock
from typing import Any, TypeVar

THREADS = 2  # indexing holds the lock for a third of its work, so more would mostly wait

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit, _limit_lock, _limit_users = ExitStack(), Lock(), 0


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. Unlike `Executor.map`, this reads only a few items ahead."""
    with single_threaded_blas(), ThreadPoolExecutor(THREADS) as pool:
        running: deque[tuple[Item, Callable[[], Result]]] = deque()
        for item in items:
            try:
                running.append((item, pool.submit(work, item).result))
            except RuntimeError:  # a pool refuses work once the main thread has ended
                running.append((item, partial(work, item)))
            if len(running) > THREADS:
                yield running[0][0], running.popleft()[1]()
        yield from ((item, result()) for item, result in running)


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return [result for _, result in in_threads(work, items)]


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS's own threads spin while they wait for one another, so on a busy machine work takes several times as long.

    The limit is the whole process's, so it ends with the last block that asked for it.
    """
    global _limit_users
    with _limit_lock:
        if not _limit_users:
            _limit.enter_context(_thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"))
        _limit_users += 1
    try:
        yield
    finally:
        with _limit_lock:
            _limit_users -= 1
            if not _limit_users:
                _limit.close()


@lru_cache(1)
def _thread_pools(modules: int) -> Any:
    """Sought again after an import, which may have brought another BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
