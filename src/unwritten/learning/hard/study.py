"""One sample, with all that is derived from it: its vocabulary, its small changes, and its candidates."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile

import numpy as np

from unwritten import grammar
from unwritten.data.examples import Example
from unwritten.evidence.alternatives import Neighbourhood
from unwritten.evidence.candidate import Candidate
from unwritten.evidence.sample import Sample
from unwritten.findings import Effort
from unwritten.grammar import prices
from unwritten.grammar.productions.bans import RECURRING
from unwritten.grammar.schema import Schema
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.arrays import TooLarge
from unwritten.learning.hard.screen import Screen

# Rows of the table times tests on them: about those of a year of a small ward.
_USUAL_WORK = 600_000
# The doublings of that, and the bits given up. Common forms such as weekends worked go only at the last.
_FORGONE = (0, 2.5, 3.5, 4.5), (0, 2.5, 2.5, 3.5)
_MOST_OF_FEW, _MOST_OF_ONE_INSTANCE = 11.0, 10.0


class Tier(Enum):
    """How much of the grammar to draw on."""

    PLAIN = auto()  # plain counts
    SIMPLE = auto()  # the other forms, if they are cheap
    ALL = auto()  # all other forms


class Study:
    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self.sample, self.seed = Sample(examples), seed
        self.schema = Schema(self.sample)

    def __reduce__(self) -> tuple[object, ...]:
        """Only the examples travel to a cluster's worker, and not what was derived from them."""
        return Study, (self.sample.examples, self.seed)

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        schema = self.schema
        times = [axis.index for axis in schema.times if schema.people and axis not in schema.valued]
        people = [axis.index for axis in schema.people if schema.is_history]
        return Neighbourhood(
            self.sample, [a.index for a in schema.codes], schema.layouts, self.seed, times, people
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Each doubling of the work beyond what is usual takes a bit off the dearest forms, halving them."""
        vocabulary = Vocabulary(self.schema, self.neighbourhood.table)
        work = max(len(vocabulary.table) * len(vocabulary.tests), _USUAL_WORK)
        vocabulary.most -= float(np.interp(math.log2(work / _USUAL_WORK), *_FORGONE))
        if len(self.sample) < RECURRING:  # too few to prove what is dearer; see `Selection`
            vocabulary.most = min(vocabulary.most, _MOST_OF_FEW)
        elif len({example.instance for example in self.sample.examples}) == 1 and not self.schema.is_history:
            # Facts that never vary give an elaborate condition no new cases, however many the examples.
            vocabulary.most = min(vocabulary.most, _MOST_OF_ONE_INSTANCE)
        return vocabulary

    @cached_property
    def sources(self) -> dict[Tier, list[grammar.Source]]:
        return {
            Tier.PLAIN: grammar.plain_sources(self.vocabulary),
            Tier.SIMPLE: grammar.further_sources(
                self.vocabulary.up_to(min(prices.SIMPLE + 1, self.vocabulary.most))
            ),
            Tier.ALL: grammar.further_sources(self.vocabulary),
        }

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self.vocabulary)

    def candidates(self, tier: Tier, number: int, effort: Effort) -> list[Candidate]:
        """Those of one source that there is time for. What would be too large to ground is passed over."""
        found: list[Candidate] = []
        with suppress(TooLarge):
            forms = takewhile(lambda _: not effort.expired, self.sources[tier][number]())
            found += self._screen.candidates(forms) if not effort.expired else ()
        return found


# Gives each source's candidates, in order, wherever they are worked out.
Generator = Callable[[Study, Tier, Effort], Iterator[list[Candidate]]]


def on_this_machine(study: Study, tier: Tier, effort: Effort) -> Iterator[list[Candidate]]:
    numbers = range(len(study.sources[tier]))
    if effort.jobs == 1:
        return (study.candidates(tier, number, effort) for number in numbers)
    from joblib import Parallel, delayed

    parallel = Parallel(effort.jobs, require="sharedmem", return_as="generator")
    found: Iterator[list[Candidate]] = parallel(delayed(study.candidates)(tier, k, effort) for k in numbers)
    return found
