"""Many solutions of one problem, each far from those before it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.rules.syntax import Decision, Sort
from unwritten.solving.bridge import Cost
from unwritten.solving.counting import shortage
from unwritten.solving.distance import changes, drift, sparing
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown
from unwritten.solving.problem import Pin, Problem
from unwritten.solving.proof import decided, is_exhaustive
from unwritten.solving.rerouting import is_large, routed

# Changes asked for, for each true decision or table cell. A move is two, so a fifth of a roster moves.
_SHARE = 0.4
_GAP = 0.1  # the share of its range by which a number must move to count as changed
_MANY_CHANGES = 20
_LEVELS = 12  # each asks for half the changes and a quarter of the gap; the last asks for any difference
_WORK_PER_LEVEL = 30.0  # before it is taken that there are no more solutions so far apart


def outcomes_of(
    grounded: Grounded, limit: Limit, wanted: int, seed: int, pins: Sequence[Pin]
) -> tuple[Grounded, list[Outcome]]:
    """Like `varied`, but with no claim that holds only within the solver's domains. See `decided`."""
    if is_large(grounded) and shortage(grounded, pins, limit):
        return grounded, [Impossible()]
    plans: list[Floats] = []
    while grounded.routes and len(plans) < (wanted if is_large(grounded) else 1):
        share = limit.part(1 / (wanted - len(plans)) if is_large(grounded) else 1 / (2 * wanted))
        values, is_valid = routed(grounded, pins, share, seed + len(plans), plans)
        if values is None or not is_valid:
            break
        plans.append(values)
    if is_large(grounded) and limit.passed and not plans:
        return grounded, [Unknown()]
    if plans and is_large(grounded):
        found: list[Outcome] = [Found(values, (not grounded.soft,)) for values in plans]
        return grounded, found + [Unknown(cornered=not limit.passed)] * (len(plans) < wanted)
    later: Iterator[Outcome] = iter(())

    def attempt(problem: Problem) -> Outcome:
        nonlocal later
        later = varied(problem, limit, wanted, seed, pins=pins, start=next(iter(plans), None))
        return next(later)

    problem, first = decided(Problem.of(grounded), attempt, limit, pins=pins)
    outcomes = [first, *later]
    if isinstance(outcomes[-1], Found) and len(outcomes) < wanted:
        outcomes.append(Unknown(cornered=True))
    elif len(outcomes) > 1 and isinstance(outcomes[-1], Impossible) and not is_exhaustive(problem):
        outcomes[-1] = Unknown(cornered=True)
    return problem, outcomes


def varied(
    problem: Problem,
    limit: Limit,
    wanted: int,
    seed: int = 0,
    *,
    cost: Cost | None = None,
    pins: Sequence[tuple[int, float]] = (),
    start: Floats | None = None,
) -> Iterator[Outcome]:
    """`wanted` distinct solutions, or fewer and then the reason: no more exist, or the limit was reached.

    Each has the lowest `cost` (by default, the preferences') of those that are far from all before it. Nearer
    ones come only when there are no such. The limit's work is for each search, and its time for them all.
    The first is no worse than `start`.
    """
    problem = problem.copy()
    problem.fix(pins)
    problem.cost = problem.cost if cost is None else cost
    return islice(_spread(problem, limit, wanted, np.random.default_rng(seed), start), wanted)


def _spread(
    problem: Problem, limit: Limit, wanted: int, random: np.random.Generator, start: Floats | None
) -> Iterator[Outcome]:
    empty: list[Found] = []  # a solution in which nothing is true is of no use, so it comes last
    earlier: list[Floats] = []
    level, apart = 0, problem.copy()
    while len(earlier) < wanted:
        can_ease = level < _LEVELS and any(_demand(problem, values, level) != (1, 0) for values in earlier)
        most = limit.shared(wanted - len(earlier))
        if earlier:
            most = replace(most, patience=most.patience / 2)
        found = _one(
            apart, most.at_most(_WORK_PER_LEVEL) if can_ease else most, random, None if earlier else start
        )
        if isinstance(found, Found) and _is_idle(problem, found.values):
            empty.append(found)
            for one in (problem, apart):
                one.formula.clause(one.decisions[one.of_sort(Sort.BOOLEAN)].tolist())
        elif isinstance(found, Found) and not any(
            np.array_equal(found.values, other, True) for other in earlier
        ):
            yield found
            earlier.append(found.values)
            _keep_away(apart, found.values, level)
        elif can_ease and not limit.passed:
            level, apart = _next_level(problem, earlier, level), problem.copy()
            for values in earlier:
                _keep_away(apart, values, level)
        else:
            yield from empty
            yield Impossible() if isinstance(found, Found) else found
            return


def _one(problem: Problem, limit: Limit, random: np.random.Generator, start: Floats | None) -> Outcome:
    problem = problem.copy()
    ties = sparing(problem) if problem.instance.decided else drift(problem, _target(problem, random))
    return problem.solve(limit, int(random.integers(2**31)), ties=ties, start=start)


def _is_idle(problem: Problem, values: Floats) -> bool:
    lines = [line for line in problem.instance.decisions if line not in problem.instance.decided]
    is_list = all(line.dimensions and line.sort is Sort.BOOLEAN for line in lines)
    return is_list and not problem.cost and not np.nan_to_num(values).any()


def _demand(problem: Problem, values: Floats, level: int) -> tuple[int, float]:
    """How many decisions must change, and by what share of its range a number must."""
    if level >= _LEVELS:
        return 1, 0
    instance = problem.instance
    size = sum(
        values[span].sum() if decision.dimensions and decision.sort is Sort.BOOLEAN else len(values[span])
        for decision, span in zip(instance.decisions, instance.spans.values(), strict=True)
    )
    gap = _GAP / 4**level
    has_gap = not instance.decided and any(gap * (domain.high - domain.low) > 1 for domain in problem.domains)
    return math.ceil(max(_SHARE * size, 2) / 2**level), gap if has_gap else 0


def _next_level(problem: Problem, earlier: list[Floats], level: int) -> int:
    def demands(at: int) -> list[tuple[int, float]]:
        return [_demand(problem, values, at) for values in earlier]

    return next(later for later in range(level + 1, _LEVELS + 1) if demands(later) != demands(level))


def _keep_away(problem: Problem, values: Floats, level: int) -> None:
    fewest, gap = _demand(problem, values, level)
    if fewest >= _MANY_CHANGES and problem.of_sort(Sort.BOOLEAN).all() and (values == 1).sum() >= fewest:
        # Half of a move's changes are to decisions that were true. A row over only those is far shorter.
        values, fewest = np.where(values == 1, 1.0, np.nan), fewest // 2
    problem.formula.require(problem.formula.total(changes(problem, values, gap)), fewest, math.inf)


def _target(problem: Problem, random: np.random.Generator) -> Floats:
    """Round numbers to aim for. Left alone, the solver would put each number at the end of its range."""
    target = np.full(problem.instance.width, np.nan)
    for decision, span in zip(problem.instance.decisions, problem.instance.spans.values(), strict=True):
        if decision.sort in (Sort.INTEGER, Sort.REAL):
            target[span] = _round_numbers(decision, span.stop - span.start, random)
    return target


def _round_numbers(decision: Decision, how_many: int, random: np.random.Generator) -> Floats:
    low, high = decision.bounds or (0, 10)
    return random.uniform(low, high, how_many).round(2 - math.floor(math.log10(high - low or 1)))
