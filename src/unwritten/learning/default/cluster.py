"""A pool on a Dask cluster. Candidates stay on the worker that generated them, and the examples travel once.

Nothing is scattered: the scheduler knows how every piece was made, so it makes again what a dead worker held.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from importlib.metadata import version
from typing import Any

from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.findings import Effort
from unwritten.learning.candidates import Source
from unwritten.learning.candidates.candidate import Candidate
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.default.pool import Pool, Result, Shared, Sources, portable
from unwritten.learning.sample import Sample

# For the scheduler to answer, and then for a first worker to join it.
_PATIENCE_SECONDS = 3


@contextmanager
def connected(address: str) -> Iterator[Callable[[Schema, Effort], Pool]]:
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
    with client:
        _require_workers(client, address)
        try:
            yield partial(ClusterPool, client=client)
        except KilledWorker as error:
            raise InputError(f"the workers at {address} keep dying, perhaps for lack of memory") from error


def _require_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
    except TimeoutError:
        raise InputError(f"the Dask scheduler at {address} has no workers") from None
    ours = version("unwritten")
    for worker, theirs in client.run(version, "unwritten", on_error="return").items():
        if theirs != ours and not isinstance(theirs, OSError):  # one that has just died is no matter
            raise InputError(f"the worker {worker} needs unwritten {ours} installed")


class _Study:
    """The examples on a worker. Only they are passed on to the next worker, and not what was derived."""

    def __init__(self, examples: tuple[Example, ...]) -> None:
        self.examples = examples
        self.sources: dict[Sources, list[Source]] = {}

    @cached_property
    def schema(self) -> Schema:
        return Schema(Sample(self.examples))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Study, (self.examples,)


class _Parcel:
    """Keeps Dask from looking for tasks and futures inside a value."""

    def __init__(self, content: object) -> None:
        self.content = content


def _unpack(parcel: _Parcel) -> Any:
    return parcel.content


def _generate(study: _Study, sources: Sources, number: int) -> list[Candidate]:
    if sources not in study.sources:
        study.sources[sources] = sources(study.schema)
    return portable(study.sources[sources][number], Effort())


def _apply(
    function: Callable[[Candidate, Shared, Sample], Result],
    study: _Study,
    shared: Shared,
    candidates: list[Candidate],
    places: list[int],
) -> list[Result]:
    return [function(candidates[place], shared, study.schema.sample) for place in places]


class ClusterPool(Pool):
    def __init__(self, schema: Schema, effort: Effort, client: Any) -> None:
        super().__init__(schema, effort)
        self._submit = partial(client.submit, pure=False)
        self._client = client
        self._study = self._send(_Study(schema.sample.examples))
        self._home: dict[Candidate, tuple[Any, int]] = {}  # the future that holds it, and its place there

    def generate(self, sources: Sources) -> list[Candidate]:
        futures = [self._submit(_generate, self._study, sources, k) for k in range(len(sources(self.schema)))]
        found = {
            candidate: (future, place)
            for future, candidates in self._finished(futures).items()
            for place, candidate in enumerate(candidates)
        }
        self._home |= found
        return list(found)

    def map(
        self,
        function: Callable[[Candidate, Shared, Sample], Result],
        candidates: Sequence[Candidate],
        shared: Shared,
    ) -> dict[Candidate, Result]:
        by_home: dict[Any, list[Candidate]] = {}
        for candidate in candidates:
            by_home.setdefault(self._home[candidate][0], []).append(candidate)
        sent = self._send(shared)
        asked = {
            self._submit(_apply, function, self._study, sent, home, [self._home[c][1] for c in some]): some
            for home, some in by_home.items()
        }
        found = {
            candidate: result
            for future, results in self._finished(list(asked)).items()
            for candidate, result in zip(asked[future], results, strict=True)
        }
        return {c: found[c] for c in candidates if c in found}

    def _send(self, value: object) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._submit(_unpack, _Parcel(value))

    def _finished(self, futures: list[Any]) -> dict[Any, Any]:
        """The results of those that finish in time, in order."""
        from distributed import wait

        try:
            with self._client.as_current():
                wait(futures, None if math.isinf(self.effort.seconds_left) else self.effort.seconds_left)
        except TimeoutError:
            futures = [future for future in futures if future.done()]
        return dict(zip(futures, self._client.gather(futures), strict=True))
