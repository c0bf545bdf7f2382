"""Kinds of rule that several workplaces share. Days are indices."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

from bench.problems.workplace import DayRule, PersonRule, Roster

Limit = Callable[[str], int]


def one_shift(shifts: Sequence[str]) -> PersonRule:
    return lambda r, p: (sum(r.has(p, d, s) for s in shifts) <= 1 for d in r.days(p))


def absent(days: Mapping[str, Iterable[int]]) -> PersonRule:
    return lambda r, p: (r.on(p, d) == 0 for d in days.get(p, ()))


def total(roster: Roster, person: str, weights: Mapping[str, int], days: Iterable[int] | None = None) -> Any:
    days = roster.days(person) if days is None else days
    return sum(weight * roster.has(person, day, shift) for day in days for shift, weight in weights.items())


def never_after(pairs: Collection[tuple[str, str]], exempt: Container[str] = ()) -> PersonRule:
    def rule(r: Roster, p: str) -> Iterator[Any]:
        if p not in exempt:
            yield from (r.has(p, d, a) + r.has(p, d + 1, b) <= 1 for a, b in pairs for d in r.days(p)[:-1])

    return rule


def always_after(first: str, following: Sequence[str]) -> PersonRule:
    return lambda r, p: (
        r.has(p, d, first) <= sum(r.has(p, d + 1, shift) for shift in following) for d in r.days(p)[:-1]
    )


def longest_run(most: Limit) -> PersonRule:
    def rule(r: Roster, p: str) -> Iterator[Any]:
        on, limit = [r.on(p, d) for d in r.days(p)], most(p)
        return (sum(on[d : d + limit + 1]) <= limit for d in range(len(on) - limit))

    return rule


def shortest_run(least: Limit, *, rest: bool = False) -> PersonRule:
    """A run that touches the first or the last day may be shorter."""

    def rule(r: Roster, p: str) -> Iterator[Any]:
        inside = [1 - r.on(p, d) if rest else r.on(p, d) for d in r.days(p)]
        for start in range(1, len(inside)):
            for later in inside[start + 1 : start + least(p)]:
                yield inside[start] - inside[start - 1] <= later

    return rule


def weekends_worked(weekends: Collection[Sequence[int]], most: Limit) -> PersonRule:
    return lambda r, p: [sum(r.either(r.on(p, d) for d in weekend) for weekend in weekends) <= most(p)]


def cover(shift: str, least: int, most: int) -> DayRule:
    return lambda r, d: [(heads := r.heads(d, shift)) >= least, heads <= most]
