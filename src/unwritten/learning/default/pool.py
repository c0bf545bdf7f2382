"""Where candidates are generated and weighed: in this process, on one thread or several."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from unwritten.findings import Effort
from unwritten.learning.candidates import Source, generate
from unwritten.learning.candidates.candidate import Candidate
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.sample import Sample
from unwritten.learning.workers import Workers

Shared = TypeVar("Shared")
Result = TypeVar("Result")
Sources = Callable[[Schema], list[Source]]


class Pool:
    """The candidates for one sample. Results do not depend on who works them out, or in what order."""

    def __init__(self, schema: Schema, effort: Effort) -> None:
        self.schema, self.effort, self.workers = schema, effort, Workers(effort.jobs)

    def generate(self, sources: Sources) -> list[Candidate]:
        found = self.workers.map(lambda source: generate([source], self.effort), sources(self.schema))
        return [candidate for some in found for candidate in some]

    def map(
        self,
        function: Callable[[Candidate, Shared, Sample], Result],
        candidates: Sequence[Candidate],
        shared: Shared,
    ) -> dict[Candidate, Result]:
        """The function of each candidate that there is time for."""

        def some(start: int) -> list[tuple[Candidate, Result]]:
            return [
                (c, function(c, shared, self.schema.sample))
                for c in candidates[start::parts]
                if not self.effort.expired
            ]

        parts = self.workers.count
        found = dict(pair for part in self.workers.map(some, range(parts)) for pair in part)
        return {c: found[c] for c in candidates if c in found}
