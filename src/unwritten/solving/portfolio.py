"""Strategies in turn, each with more work every round. What is tried never depends on the clock."""

from collections.abc import Sequence
from itertools import count

from unwritten.solving.formula import Formula
from unwritten.solving.outcomes import Impossible, Unknown
from unwritten.solving.search import COUNTING, QUICK, Assignment, Limit, run

_FIRST_ROUND = 0.25  # work for each strategy; it doubles every round


def search(
    formula: Formula, limit: Limit, seed: int, assume: Sequence[int] = ()
) -> Assignment | Impossible | Unknown:
    """The best assignment that is found within the limit."""
    best: Assignment | Unknown = Unknown()
    left = limit.work
    for turn in count():
        strategy = (QUICK, COUNTING)[turn % 2]
        share = min(left, _FIRST_ROUND * 2 ** (turn // 2))
        found, spent = run(formula, strategy, Limit(share, limit.deadline), seed + turn, assume)
        left -= max(spent, share)
        if isinstance(found, Impossible):
            return found
        if isinstance(found, Assignment):
            if isinstance(best, Assignment):
                better = min(best, found, key=lambda one: one.objective)
                found = Assignment(better.values, better.objective, max(best.bound, found.bound))
            best = found
            if best.bound >= best.objective:
                break
            formula.hint(dict(enumerate(best.values.tolist())))
        if Limit(left, limit.deadline).passed:
            break
    return best
