"""One sample, with all that is derived from it: its vocabulary, its small changes, and its candidates."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile

from unwritten import grammar
from unwritten.data.examples import Example
from unwritten.evidence.alternatives import Neighbourhood
from unwritten.evidence.candidate import Candidate
from unwritten.evidence.sample import Sample
from unwritten.findings import Effort
from unwritten.grammar.schema import Schema
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.arrays import TooLarge
from unwritten.learning.hard.screen import Screen


class Study:
    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self.sample, self.seed = Sample(examples), seed
        self.schema = Schema(self.sample)

    def __reduce__(self) -> tuple[object, ...]:
        """Only the examples travel to a cluster's worker, and not what was derived from them."""
        return Study, (self.sample.examples, self.seed)

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        return Neighbourhood(
            self.sample, [axis.index for axis in self.schema.codes], self.schema.layouts, self.seed
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.schema, self.neighbourhood.table)

    @cached_property
    def sources(self) -> dict[bool, list[grammar.Source]]:
        """By whether they are of plain counts."""
        return {True: grammar.plain_sources(self.vocabulary), False: grammar.further_sources(self.vocabulary)}

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self.vocabulary)

    def candidates(self, is_plain: bool, number: int, effort: Effort) -> list[Candidate]:
        """Those of one source that there is time for. What would be too large to ground is passed over."""
        found: list[Candidate] = []
        with suppress(TooLarge):
            forms = takewhile(lambda _: not effort.expired, self.sources[is_plain][number]())
            found += self._screen.candidates(forms) if not effort.expired else ()
        return found


# Gives each source's candidates, in order, wherever they are worked out.
Generator = Callable[[Study, bool, Effort], Iterator[list[Candidate]]]


def on_this_machine(study: Study, is_plain: bool, effort: Effort) -> Iterator[list[Candidate]]:
    numbers = range(len(study.sources[is_plain]))
    if effort.jobs == 1:
        return (study.candidates(is_plain, number, effort) for number in numbers)
    from joblib import Parallel, delayed

    parallel = Parallel(effort.jobs, require="sharedmem", return_as="generator")
    found: Iterator[list[Candidate]] = parallel(
        delayed(study.candidates)(is_plain, k, effort) for k in numbers
    )
    return found
