"""Candidate rules, generated from the shape of the data."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile

from unwritten.findings import Effort
from unwritten.ground.arrays import TooLarge
from unwritten.learning.candidates import counts, geometry, pairs, sequences, values
from unwritten.learning.candidates.candidate import Candidate
from unwritten.learning.candidates.schema import Schema

Source = Callable[[], Iterator[Candidate]]


def basic_sources(schema: Schema) -> list[Source]:
    """Plain counts, which say what a solution is at all."""
    kinds = [counts.plain_counts, counts.keyed_counts]
    groupings = counts.subsets(schema.axes)
    return [
        *(partial(kind, schema, kept) for kind in kinds for kept in groupings),
        partial(pairs.either_role, schema),
    ]


def further_sources(schema: Schema) -> list[Source]:
    """All the rest, in pieces that can be worked on separately."""
    kinds = [counts.weighted_sums, counts.filtered_counts, counts.groups_used, counts.overlaps]
    sources: list[Source] = [partial(pairs.symmetries, schema)]
    for time in schema.times:
        for lines in sequences.along(schema, time):
            sources += [
                lines.successions,
                lines.tabled_successions,
                lines.runs,
                lines.whole_spells,
                lines.windows,
            ]
        sources += [
            partial(kind, schema, time) for kind in (sequences.role_runs, sequences.repeats, geometry.strides)
        ]
    for axis in schema.axes:
        sources += [
            partial(kind, schema, axis)
            for kind in (pairs.related, pairs.companions, pairs.meetings, values.along_positions)
        ]
    sources += [
        partial(kind, schema, board)
        for board in schema.boards
        for kind in (geometry.blocks, geometry.diagonals)
    ]
    return sources + [partial(kind, schema, kept) for kind in kinds for kept in counts.subsets(schema.axes)]


def generate(sources: list[Source], effort: Effort) -> list[Candidate]:
    """Those that there is time for. A source whose rules would be too large to ground is passed over."""
    found: list[Candidate] = []
    for source in sources:
        with suppress(TooLarge):
            found += takewhile(lambda _: not effort.expired, () if effort.expired else source())
    return found
