"""Several strategies in turn, with more work every round. What is tried never depends on the clock."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count

from ortools.sat.python import cp_model_helper as sat

from unwritten.solving.dispatch import dispatched, levelled
from unwritten.solving.formula import Formula
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Impossible, Unknown
from unwritten.solving.search import Assignment, Result, Strategy, results

# On most models a full presolve costs several times what the search does.
_LIGHT: Strategy = {"cp_model_probing_level": 0, "symmetry_level": 0, "max_presolve_iterations": 1}
# Without shuffling, the seed has no effect on an easy model.
CLAUSES: Strategy = {**_LIGHT, "linearization_level": 0, "permute_variable_randomly": True}
_SCATTERED: Strategy = {**CLAUSES, "initial_polarity": sat.SatParameters.POLARITY_RANDOM}
# The linear relaxation proves what takes counting, such as that nine shifts do not fit eight nurses.
COUNTING: Strategy = {**_LIGHT, "linearization_level": 2, "add_lp_constraints_lazily": False}
LOCAL: Strategy = {**CLAUSES, "use_ls_only": True}
_DASH: Strategy = {**LOCAL, "cp_model_presolve": False}
_THOROUGH: Strategy = {"permute_variable_randomly": True}
_CORES: Strategy = {**_LIGHT, "linearization_level": 0, "optimize_with_core": True}
_NEIGHBOURHOODS: Strategy = {**_LIGHT, "use_lns_only": True, "interleave_search": True}
_STRETCHES: Strategy = {**_NEIGHBOURHOODS, "linearization_level": 0}
# For a formula that only just has a solution, or only just has none.
BORDERLINE = (LOCAL, COUNTING, CLAUSES, _THOROUGH)

# A first round's work for each strategy: this, or enough to load a large model and get going.
_FIRST_ROUND = 0.25
_WORK_PER_VARIABLE = 4e-5
_NEIGHBOURHOOD_PARTS = 3  # times the others' work: it does most of the improving
_CHOOSING = 20.0  # work on any choice of rooms or machines
_LEVELLING = 1.0, 2.0, 6.0  # and on a more even one, each time that the times do not fit
_FAR = 10**4
_LARGE = 2_000  # variables; from here on, local search finds a roster many times sooner than clause learning


def search(
    formula: Formula,
    limit: Limit,
    seed: int,
    strategies: Sequence[Strategy] = (),
    best: Assignment | None = None,
) -> Result:
    """The best assignment that is found within the limit, or `best`. The formula's hint may be changed."""
    work = max(_FIRST_ROUND, _WORK_PER_VARIABLE * len(formula.lows))
    limit = replace(limit, patience=limit.patience / _slowness(formula))
    if formula.starts and not (best or strategies or formula.proto.has_solution_hint() or limit.passed):
        first = _first_schedule(formula, limit, seed)
        if isinstance(first, Impossible):
            return first
        best = first if isinstance(first, Assignment) else None
    for turn in count():
        now = limit.settled() if best else limit
        if now.passed or (best and best.optimal):
            break
        if best:
            formula.hint(dict(enumerate(best.values.tolist())))
        chosen = strategies or _strategies(formula, improving=best is not None)
        parts = [_NEIGHBOURHOOD_PARTS if strategy is _NEIGHBOURHOODS else 1 for strategy in chosen]
        share = min(work * 2**turn, now.work / sum(parts))
        seeded = [
            {**strategy, "random_seed": (seed + 7919 * turn) % 2**31, "max_deterministic_time": share * part}
            for strategy, part in zip(chosen, parts, strict=True)
        ]
        bounded = formula
        if best and _has_horizon(formula):  # this draws it in, from far beyond the last end
            bounded = formula.copy()
            bounded.keep_objective(best.objective)
        with closing(results(bounded, seeded, now)) as found:
            for result in found:
                if isinstance(result, Impossible):
                    return best or result
                if isinstance(result, Assignment):
                    best = _better(best, result)
                if best and best.optimal:
                    return best
                if (limit.settled() if best else limit).passed:
                    break
        limit = limit.less(share * sum(parts) * 1.000001)  # so that rounding leaves no scrap of work
    return best or Unknown()


def _first_schedule(formula: Formula, limit: Limit, seed: int) -> Result:
    """Rooms or machines are chosen first. To choose them after the times is a search without end."""
    in_turn = {**CLAUSES, "permute_variable_randomly": False}
    if choice := levelled(formula):
        relaxed, variables = choice
        best: Assignment | None = None
        for patience in _LEVELLING:
            share = replace(limit.part(1 / 2).at_most(_CHOOSING), patience=patience)
            if isinstance(chosen := search(relaxed, share, seed, best=best), Impossible):
                return chosen
            if not isinstance(chosen, Assignment):
                break
            best, fixed = chosen, formula.copy()
            fixed.settle({variable: int(chosen.values[variable]) for variable in variables})
            if isinstance(found := dispatched(fixed, in_turn, limit), Assignment):
                return replace(found, bound=formula.span(formula.objective)[0])
    return dispatched(formula, in_turn, limit)


def _has_horizon(formula: Formula) -> bool:
    """Tasks that wait for each other in a ring are put off step by step, as far as their ranges allow."""
    return bool(formula.starts) or (not formula.continuous and formula.reach > _FAR)


def _slowness(formula: Formula) -> int:
    """About how many seconds a unit of work takes. CP-SAT counts little of what it does on intervals."""
    return 6 if formula.starts else 2 if len(formula.lows) > _LARGE else 1


def _strategies(formula: Formula, *, improving: bool) -> Sequence[Strategy]:
    if formula.starts:
        return (CLAUSES, _STRETCHES) if improving else (CLAUSES, _THOROUGH, LOCAL, COUNTING)
    if formula.continuous:  # on reals, anything but the relaxation creeps along in millionths
        return COUNTING, _THOROUGH
    if _has_horizon(formula):  # the search by cores can stall there for minutes, and count no work
        return (COUNTING, _NEIGHBOURHOODS, CLAUSES) if improving else (CLAUSES, COUNTING, LOCAL, _THOROUGH)
    is_large = len(formula.lows) > _LARGE
    if improving:
        return (_DASH, _NEIGHBOURHOODS, COUNTING, _CORES) if is_large else (COUNTING, _NEIGHBOURHOODS, _CORES)
    if formula.objective.variables:
        return (_DASH, COUNTING, _CORES, CLAUSES) if is_large else (COUNTING, _CORES, LOCAL, CLAUSES)
    return (_DASH, CLAUSES, COUNTING, _THOROUGH) if is_large else (_SCATTERED, LOCAL, COUNTING, _THOROUGH)


def _better(best: Assignment | None, other: Assignment) -> Assignment:
    if best is None:
        return other
    winner = other if other.objective < best.objective else best
    return Assignment(winner.values, winner.objective, max(best.bound, other.bound))
