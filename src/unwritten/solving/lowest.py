"""Lower several costs in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from unwritten.ground.rows import TOLERANCE
from unwritten.solving.bridge import Cost
from unwritten.solving.formula import Formula
from unwritten.solving.limit import Limit
from unwritten.solving.portfolio import CLAUSES, search
from unwritten.solving.search import Assignment, Result

_TIE_WORK = 1.0  # for a choice among answers that are equally good
_GATE_WORK = 5.0  # for working out the gates of given decisions, which takes next to none


def lowest(
    formula: Formula,
    costs: Sequence[Cost],
    ties: Cost,
    limit: Limit,
    seed: int,
    start: Mapping[int, int] | None,
    stays: Sequence[int],
) -> tuple[Result, tuple[bool, ...]]:
    """The assignment, and for each cost whether it is proven lowest. No tie changes the variables in `stays`.

    If `start` has the decisions of a solution, the answer is no worse.
    """

    def is_lowest(found: Result) -> bool:
        return isinstance(found, Assignment) and found.optimal and formula.objective.error <= TOLERANCE

    first, *later = costs or [()]
    formula.minimise(first)
    best = _first(formula, limit.shared(1 + sum(map(bool, later))), seed, start)
    if not isinstance(best, Assignment):
        return best, ()
    proven = [is_lowest(best)]
    settled = replace(limit, patience=limit.patience / 2).settled()  # the first cost matters most
    for cost, most in [
        *((cost, settled) for cost in later),
        (ties, replace(settled, patience=_TIE_WORK).at_most(_TIE_WORK)),
    ]:
        if not cost:
            proven.append(True)
            continue
        formula.keep_objective(formula.objective.at(best.values))
        formula.minimise(cost)
        if cost is ties:
            formula.settle({variable: int(best.values[variable]) for variable in stays})
        found = search(formula, most, seed, best=_priced(formula, best))
        proven.append(is_lowest(found))
        best = found if isinstance(found, Assignment) else best
    return best, tuple(proven[: len(costs)])


def _first(formula: Formula, limit: Limit, seed: int, start: Mapping[int, int] | None) -> Result:
    """Working out costs can hinder a search for any solution, so that is made without them."""
    best = None if start is None else _completed(formula, start, limit)
    if best or not (unpriced := formula.unpriced()):
        return search(formula, limit, seed, best=best)
    plain, idle = unpriced
    is_priced = any(variable in idle for variable in formula.objective.variables)
    if is_priced:
        plain.minimise(())
    found = search(plain, limit, seed)
    if not isinstance(found, Assignment):
        return found
    best = _completed(formula, {v: x for v, x in enumerate(found.values.tolist()) if v not in idle}, limit)
    if best and not is_priced:
        return replace(best, bound=found.bound)
    return search(formula, limit, seed, best=best)


def _completed(formula: Formula, values: Mapping[int, int], limit: Limit) -> Assignment | None:
    """The values with those of the gates, if they are a solution. It is worth a moment past the deadline."""
    fixed = formula.copy()
    fixed.settle(values)
    fixed.proto.clear_solution_hint()
    found = search(
        fixed, Limit(work=_GATE_WORK, pulse=limit.pulse), 0, [{**CLAUSES, "cp_model_presolve": False}]
    )
    return _priced(formula, found) if isinstance(found, Assignment) else None


def _priced(formula: Formula, found: Assignment) -> Assignment:
    """With the formula's present objective, of which nothing is proven yet."""
    return Assignment(found.values, formula.objective.at(found.values), formula.span(formula.objective)[0])
