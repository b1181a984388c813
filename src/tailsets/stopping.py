"""How long work stops at Ctrl-C.

Python hears Ctrl-C only in its main thread, and not while that runs compiled code. So long work runs in
other threads while the caller waits. When the caller leaves, for whatever reason, it raises a *flag*: an
array of one boolean, which long kernels watch and long loops `check`.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from threading import Thread
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Flag = NDArray[np.bool_]
Result = TypeVar("Result")

# Seconds. Work that cannot watch the flag, such as the compiler's, is left to end by itself after this.
_GRACE = 0.5
_BETWEEN_CHECKS = 0.1
_NEVER_RAISED = np.zeros(1, dtype=bool)
_flag: ContextVar[Flag] = ContextVar("flag", default=_NEVER_RAISED)


class _Stopped(BaseException):
    """Nobody waits for this work any more."""


def check() -> None:
    """Give up if this thread's flag is raised."""
    if _flag.get()[0]:
        raise _Stopped


@contextmanager
def in_threads(
    function: Callable[..., Result], calls: Iterable[tuple[Any, ...]], workers: int
) -> Iterator[Iterator[Result]]:
    """The results of `function` for each tuple of arguments, in order. Leaving the block stops the work."""
    flag = np.zeros(1, dtype=bool)
    waiting: deque[tuple[Future[Result], tuple[Any, ...]]] = deque((Future(), call) for call in calls)
    futures = [future for future, _ in waiting]

    def serve() -> None:
        _flag.set(flag)
        with suppress(IndexError):
            while not flag[0]:
                future, arguments = waiting.popleft()
                try:
                    future.set_result(function(*arguments))
                except BaseException as error:
                    future.set_exception(error)

    # Unlike those of a ThreadPoolExecutor, daemon threads do not hold up the program's exit.
    threads = [Thread(target=copy_context().run, args=[serve], daemon=True) for _ in futures[:workers]]
    try:
        for thread in threads:
            thread.start()
        yield map(_result, futures)
    finally:
        flag[0] = True
        deadline = time.monotonic() + _GRACE
        for thread in filter(Thread.is_alive, threads):
            thread.join(deadline - time.monotonic())


def _result(future: Future[Result]) -> Result:
    while not wait([future], _BETWEEN_CHECKS).done:
        check()
    return future.result()


def aside(function: Callable[..., Result], *arguments: Any) -> Result:
    """One call, in another thread."""
    with in_threads(function, [arguments], workers=1) as results:
        return next(results)


def watching(kernel: Callable[..., Result], *arguments: Any, brief: bool = False) -> Result:
    """Call a kernel that takes a flag first, and returns anything at all once that is raised.

    A `brief` call is too short to need a thread of its own, which takes a tenth of a millisecond.
    """
    flag = _flag.get()
    if flag is _NEVER_RAISED and not brief:
        return aside(watching, kernel, *arguments)
    result = kernel(flag, *arguments)
    check()
    return result
