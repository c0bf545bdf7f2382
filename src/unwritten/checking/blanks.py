"""What a rule could not see: facts that are not there, and days that nobody lists."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from unwritten.data.instance import Instance, Kind, Value
from unwritten.ground.arrays import groups
from unwritten.ground.frame import Lack
from unwritten.ground.stack import Stack
from unwritten.rules import syntax as s
from unwritten.rules.english.words import is_time, listing, spelt
from unwritten.rules.printer import expression_text

_NAMED = 4  # objects in one warning
# With more holes than this for each object, they are meant: the dates are chosen, or the column is optional.
_HOLES = 0.25


def lacking(lacks: Sequence[Lack], stack: Stack) -> dict[int, list[str]]:
    """By member of the stack: `shift N has no hours`."""
    found: dict[int, dict[str, None]] = {}
    for lack in (lack for lack in lacks if not _is_optional(lack, stack)):
        different = groups([lack.member, *(key.values for key in lack.keys)])[0]
        for rows in np.split(different, np.flatnonzero(np.diff(lack.member[different])) + 1):
            labels = [
                " ".join(spelt(stack.decode(key.values[row], key.kind)) for key in lack.keys)
                for row in rows[:_NAMED]
            ]
            found.setdefault(int(lack.member[rows[0]]), {})[_told(lack, _some(labels, len(rows)), stack)] = (
                None
            )
    return {member: list(facts) for member, facts in found.items()}


def _is_optional(lack: Lack, stack: Stack) -> bool:
    """A column of text that is empty for many objects, such as `partner`, does not apply to them."""
    if not (isinstance(lack.term, s.Attribute) and lack.table in stack.sets):
        return False
    column = stack.sets[lack.table].column(lack.term.name)
    empty = np.count_nonzero(np.isnan(column.values))
    return bool(column.kind is Kind.TEXT and empty > max(2 * len(stack), _HOLES * len(column)))


def _some(labels: list[str], total: int) -> str:
    return listing([*labels, *[f"{total - len(labels):,} more"] * (total > len(labels))])


def _told(lack: Lack, objects: str, stack: Stack) -> str:
    match lack.term:
        case s.Attribute(_, column) if lack.table in stack.sets:
            return f'"{column}" is empty for {lack.table} {objects}'
        case s.Attribute(_, column):
            return f'{lack.table} has no "{column}" for {objects}'
        case s.Lookup():
            return f"the rule has no figure for {objects}"
    return f"there is no {lack.table} {expression_text(lack.term)}"


def holes(rules: Sequence[s.Rule], instance: Instance) -> Iterator[str]:
    """A day or a week that is missing from a run of them is no object, so no rule is held to it."""
    sets = [
        binder.collection for rule in rules for binder in rule.scope.binders if isinstance(binder, s.Each)
    ]
    for name in dict.fromkeys(collection.name for collection in sets if isinstance(collection, s.Name)):
        objects = instance.sets[name]
        is_run = not objects.listed and (objects.kind is Kind.DATE or is_time(name))
        if is_run and (missing := _missing(objects.labels)):
            labels = _some(list(map(spelt, missing[:_NAMED])), len(missing))
            yield f"no row has the {name} {labels}, so no rule was checked there. List it in {name}.csv"


def _missing(labels: Sequence[Value]) -> list[Value]:
    dates = [label for label in labels if type(label) is date]
    numbers = [label.toordinal() for label in dates] or [label for label in labels if type(label) is int]
    if len(numbers) < max(len(labels), 2):
        return []
    step = min(later - earlier for earlier, later in pairwise(numbers))
    if (numbers[-1] - numbers[0]) // step > 7 * len(numbers) or any((n - numbers[0]) % step for n in numbers):
        return []
    absent = sorted(set(range(numbers[0], numbers[-1], step)).difference(numbers))
    missing: list[Value] = [*absent]
    if dates:  # a weekday that never occurs over several weeks is a day of rest
        weekdays = {n % 7 for n in numbers} if dates[-1] - dates[0] >= timedelta(7) else range(7)
        missing = [date.fromordinal(n) for n in absent if n % 7 in weekdays]
    return missing if len(missing) <= _HOLES * len(labels) else []
