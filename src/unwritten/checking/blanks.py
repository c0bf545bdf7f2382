"""What a rule could not see: facts that are not there, and days that nobody lists."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Kind
from unwritten.ground.arrays import groups
from unwritten.ground.frame import Lack
from unwritten.ground.stack import Stack
from unwritten.io.days import far_off, missing_days, turns_month
from unwritten.rules import syntax as s
from unwritten.rules.english.words import is_time, listing, spelt
from unwritten.rules.printer import expression_text

_NAMED = 4  # objects in one warning
_HOLES = 0.25  # with more empty cells than this for each object, a column is optional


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


def unknowns(used: Collection[str], example: Example) -> Iterator[str]:
    """The empty cells of a table's row that the rules ask for."""
    decisions = example.instance.decisions
    if len(decisions) == example.instance.width and not decisions[0].dimensions:
        empty = [decisions[at].name for at in np.flatnonzero(np.isnan(example.values))]
        if asked := [f'"{name}"' for name in empty if name in used]:
            yield f"there is no value of {listing(asked)}, so the rules that need one were not checked"


def holes(rules: Sequence[s.Rule], instance: Instance) -> Iterator[str]:
    """A day or a week that is missing from a run of them is no object, so no rule is held to it."""
    sets = [
        binder.collection for rule in rules for binder in rule.scope.binders if isinstance(binder, s.Each)
    ]
    for name in dict.fromkeys(collection.name for collection in sets if isinstance(collection, s.Name)):
        objects = instance.sets[name]
        is_run = not objects.listed and (objects.kind is Kind.DATE or is_time(name))
        if is_run and (missing := missing_days(objects.labels, any_step=True)):
            labels = _some(list(map(spelt, missing[:_NAMED])), len(missing))
            yield f"no row has the {name} {labels}, so no rule was checked there. List it in {name}.csv"
        if objects.gap:
            between = listing(list(map(spelt, objects.gap)))
            yield f"no row has a {name} between {between}, so no rule was checked there"
        if is_run and (stray := far_off(objects.labels)):
            yield f"the {name} {spelt(stray)} lies far from all the others. If its year is a slip, correct it"
        if is_run and name == "day" and turns_month(objects.labels):
            yield "the days seem to be those of two months, but were taken as numbers. Write whole dates"
