"""More cores for a learner. Threads and forked processes both see the data as they are, without a copy."""

import os
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from multiprocessing import get_context
from typing import Any, TypeVar

import numpy as np

from unwritten.ground.rows import Ints

Item = TypeVar("Item")
Result = TypeVar("Result")

# What forked workers are to do, by number. They inherit it, so it need not be pickled.
_tasks: dict[int, tuple[Callable[[Any], Any], Sequence[Any]]] = {}
_numbers = count()


@dataclass(frozen=True)
class Workers:
    jobs: int = 1  # -1 for all cores

    @property
    def count(self) -> int:
        return self.jobs if self.jobs > 0 else os.cpu_count() or 1

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """On threads, which suits a few long array operations: those let go of the interpreter."""
        if min(self.count, len(items)) < 2:
            return [function(item) for item in items]
        from joblib import Parallel, delayed

        return list(
            Parallel(self.count, require="sharedmem", pre_dispatch="all")(map(delayed(function), items))
        )

    def map_apart(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """In processes, where forking is safe. Results are pickled, and other changes are lost."""
        if min(self.count, len(items)) < 2 or sys.platform != "linux":
            return self.map(function, items)
        from joblib import Parallel, delayed

        _tasks[task := next(_numbers)] = function, items
        # Ctrl-C is the parent's to report. The workers touch no lock of the progress bar's thread.
        quiet = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                parallel = Parallel(
                    self.count, get_context("fork"), batch_size=1, pre_dispatch="all", **quiet
                )
                return list(parallel(delayed(_work)(task, at) for at in range(len(items))))
        finally:
            del _tasks[task]

    def shares(self, numbers: Ints, fewest: int) -> list[Ints]:
        """The numbers, dealt out evenly among as many workers as get `fewest` each."""
        parts = int(np.clip(len(numbers) // fewest, 1, self.count))
        return [numbers[k::parts] for k in range(parts)]


def _work(task: int, at: int) -> Any:
    function, items = _tasks[task]
    return function(items[at])
