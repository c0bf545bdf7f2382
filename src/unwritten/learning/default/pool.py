"""Where candidates are generated and weighed: on this machine, on one core or several."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import Ints
from unwritten.learning.candidates import Source, generate
from unwritten.learning.candidates.candidate import Candidate, Watched
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.sample import Sample
from unwritten.learning.workers import Workers

Shared = TypeVar("Shared")
Result = TypeVar("Result")
Sources = Callable[[Schema], list[Source]]

# Fewer candidates than this are not worth a process of their own.
_WORTH_SHARING = 100


class Pool:
    """The candidates for one sample. Results do not depend on who works them out, or in what order."""

    def __init__(self, schema: Schema, effort: Effort) -> None:
        self.schema, self.effort, self.workers = schema, effort, Workers(effort.jobs)

    def generate(self, sources: Sources) -> list[Candidate]:
        found = self.workers.map_apart(partial(portable, effort=self.effort), sources(self.schema))
        return [candidate for some in found for candidate in some]

    def map(
        self,
        function: Callable[[Candidate, Shared, Sample], Result],
        candidates: Sequence[Candidate],
        shared: Shared,
    ) -> dict[Candidate, Result]:
        """The function of each candidate that there is time for."""

        def some(places: Ints) -> list[tuple[int, Result]]:
            return [
                (at, function(candidates[at], shared, self.schema.sample))
                for at in places.tolist()
                if not self.effort.expired
            ]

        parts = self.workers.map_apart(some, self.workers.shares(np.arange(len(candidates)), _WORTH_SHARING))
        found = dict(pair for part in parts for pair in part)
        return {candidates[at]: found[at] for at in sorted(found)}


def portable(source: Source, effort: Effort) -> list[Candidate]:
    """The source's candidates, with only the rows that they watch: small enough to keep, and to send."""
    found, watching = generate([source], effort), defaultdict(list)
    for watched in (watched for candidate in found for watched in candidate.tight):
        watching[watched.rows].append(watched.row)
    wanted = {rows: np.unique(np.concatenate(some)) for rows, some in watching.items()}
    fewer = {rows: rows.take(some) for rows, some in wanted.items()}

    def slimmed(watched: Watched) -> Watched:
        return replace(
            watched, rows=fewer[watched.rows], row=np.searchsorted(wanted[watched.rows], watched.row)
        )

    return [replace(candidate, tight=tuple(map(slimmed, candidate.tight))) for candidate in found]
