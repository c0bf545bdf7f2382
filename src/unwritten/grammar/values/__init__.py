"""What could be a rule on decided values, and what could have been optimised.

A production is a module with a function `measures(table)`, and perhaps `aims(table)`.
"""

from collections.abc import Iterator

from unwritten.grammar.values import intervals, pairs, rows, sequences, sums, timelines
from unwritten.grammar.values.study import Study
from unwritten.grammar.values.terms import Aim, Measure


def measures(study: Study) -> Iterator[Measure]:
    for production in (rows, intervals, sequences, sums, timelines, pairs):
        for table in study.tables:
            yield from production.measures(table)


def aims(study: Study) -> Iterator[Aim]:
    for production in (intervals, sums, timelines, sequences):
        for table in study.tables:
            yield from production.aims(table)
