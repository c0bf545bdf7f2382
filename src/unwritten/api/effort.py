"""The options that say how a search may run, and the time limit on a whole command."""

import ctypes
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from unwritten.errors import InputError
from unwritten.findings import Effort

Progress = Callable[[str, float], None]  # is told the stage, and the share of the whole that is done
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

GRACE = 3.0  # seconds past the limit, in which a search that stopped on time hands over what it has
_deadline = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """The time limit passed during a step that has no partial result, such as reading the data."""

    def __str__(self) -> str:
        return "the time ran out before there was an answer. Try a longer --time-limit"


class _Overdue(BaseException):
    """Unwinds the work as Ctrl-C does, past any `except Exception`."""


def effort_of(
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Effort:
    """The time limit starts now, or when the `bounded` block around this call began."""
    if not 0 <= seed < 2**31:  # the solver's seed has 32 bits
        raise InputError(f"--seed is a whole number from 0 to {2**31 - 1}, not {seed}")
    if jobs < 1 and jobs != -1:
        raise InputError(f"--jobs is 1 or more, or -1 for all cores, not {jobs}")
    return Effort(seed, _deadline_in(time_limit), jobs, scheduler, progress or Effort.progress)


def _deadline_in(time_limit: float | None) -> float:
    if time_limit is not None and not time_limit >= 0:
        raise InputError(f"--time-limit is a number of seconds, not {time_limit}")
    return min(_deadline.get(), math.inf if time_limit is None else time.monotonic() + time_limit)


def time_limited(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The function, `bounded` by its keyword `time_limit`."""

    @wraps(function)
    def limited(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        time_limit: Any = keywords.get("time_limit")
        with bounded(time_limit):
            return function(*arguments, **keywords)

    return limited


@contextmanager
def bounded(
    time_limit: float | None, stuck: Callable[[], None] = lambda: None, grace: float = GRACE
) -> Iterator[None]:
    """Raise OutOfTime in a block that overruns the limit, whatever it is doing and in whichever thread.

    Searches watch the clock themselves, so as to end with their best. This is for all that does not. Python
    hears it only between two steps of its own: if one takes too long, another thread calls `stuck`.
    """
    deadline = _deadline_in(time_limit)
    if deadline == math.inf:
        yield
        return
    worker, ended, lock = threading.get_ident(), threading.Event(), threading.Lock()

    def watch() -> None:
        if ended.wait(min(deadline + grace - time.monotonic(), threading.TIMEOUT_MAX)):
            return
        with lock:
            if not ended.is_set():
                _raise_in(worker, ctypes.py_object(_Overdue))
        if not ended.wait(GRACE / 2):
            stuck()

    if deadline < _deadline.get() or grace < GRACE:
        threading.Thread(target=watch, daemon=True).start()
    token = _deadline.set(deadline)
    try:
        try:
            yield
        finally:
            with lock:
                ended.set()
    except _Overdue:
        raise OutOfTime from None
    finally:
        _deadline.reset(token)


def _raise_in(thread: int, exception: object) -> None:
    """A signal would reach only the main thread, and only on Unix."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
