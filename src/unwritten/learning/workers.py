"""Threads for a learner. NumPy and SciPy let go of the interpreter, and threads share the data as it is."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from unwritten.ground.rows import Ints

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    jobs: int = 1  # -1 for all cores

    @property
    def count(self) -> int:
        return self.jobs if self.jobs > 0 else os.cpu_count() or 1

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        if min(self.count, len(items)) < 2:
            return [function(item) for item in items]
        from joblib import Parallel, delayed

        return list(
            Parallel(self.count, require="sharedmem", pre_dispatch="all")(map(delayed(function), items))
        )

    def shares(self, numbers: Ints, fewest: int) -> list[Ints]:
        """The numbers, dealt out evenly among as many workers as get `fewest` each."""
        parts = int(np.clip(len(numbers) // fewest, 1, self.count))
        return [numbers[k::parts] for k in range(parts)]
