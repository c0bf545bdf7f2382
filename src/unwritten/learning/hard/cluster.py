"""Candidates are composed and screened on a Dask cluster. The examples travel once.

Nothing is scattered: the scheduler knows how every piece was made, so it makes again what a dead worker held.
"""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from unwritten.errors import InputError
from unwritten.evidence.candidate import Candidate
from unwritten.findings import Effort
from unwritten.learning.hard.study import Generator, Study, Tier

# For the scheduler to answer, and then for a first worker to join it.
_PATIENCE_SECONDS = 3


@contextmanager
def connected(address: str) -> Iterator[Generator]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. Install unwritten with the extra [dask]") from None
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {address}. An address looks like tcp://HOST:8786"
        ) from None

    @lru_cache(1)
    def sent(study: Study) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(_received, study, pure=False)

    def generate(study: Study, tier: Tier, effort: Effort) -> Iterator[list[Candidate]]:
        numbers = range(len(study.sources[tier]))
        futures = [
            client.submit(Study.candidates, sent(study), tier, k, Effort(), pure=False) for k in numbers
        ]
        with suppress(TimeoutError):
            for future in futures:
                yield future.result(None if math.isinf(effort.seconds_left) else effort.seconds_left)

    with client:
        _require_workers(client, address)
        try:
            yield generate
        except KilledWorker as error:
            raise InputError(f"the workers at {address} keep dying, perhaps for lack of memory") from error


def _received(study: Study) -> Study:
    return study


def _require_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
    except TimeoutError:
        raise InputError(f"the Dask scheduler at {address} has no workers") from None
    ours = version("unwritten")
    for worker, theirs in client.run(version, "unwritten", on_error="return").items():
        if theirs != ours and not isinstance(theirs, OSError):  # one that has just died is no matter
            raise InputError(f"the worker {worker} needs unwritten {ours} installed")
