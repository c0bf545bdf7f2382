"""The options that say how a search may run."""

import math
import time
from collections.abc import Callable

from unwritten.errors import InputError
from unwritten.findings import Effort

Progress = Callable[[str, float], None]  # is told the stage, and the share of the whole that is done


def effort_of(
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Effort:
    """The time limit starts now."""
    if time_limit is not None and not time_limit >= 0:
        raise InputError(f"--time-limit is a number of seconds, not {time_limit}")
    if not 0 <= seed < 2**31:  # the solver's seed has 32 bits
        raise InputError(f"--seed is a whole number from 0 to {2**31 - 1}, not {seed}")
    if jobs < 1 and jobs != -1:
        raise InputError(f"--jobs is 1 or more, or -1 for all cores, not {jobs}")
    deadline = math.inf if time_limit is None else time.monotonic() + time_limit
    return Effort(seed, deadline, jobs, scheduler, progress or Effort.progress)
