"""`sat`: the smallest formula that fits every label, by a solver that sees rows only as it needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from unwritten.findings import Effort, Findings
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.tables.boundaries import Boundary
from unwritten.learning.tables.evidence import Constraint, Evidence
from unwritten.learning.tables.findings import findings
from unwritten.learning.tables.literals import Literal, Space
from unwritten.learning.tables.selection import savings
from unwritten.learning.tables.table import Table
from unwritten.rules.build import all_of, any_of
from unwritten.rules.syntax import Decision, Expression, Truth
from unwritten.solving.formula import Formula
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Impossible
from unwritten.solving.search import Assignment, Result, Strategy, results

# Without a time limit, the work for each call of the solver: about as many seconds.
_WORK = 10.0
_ROWS_A_TURN = 8
_COVERING: Strategy = {
    "linearization_level": 2,
    "add_lp_constraints_lazily": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
}
_DECIDING: Strategy = {"linearization_level": 0}


def smallest_cnf(table: Table, k: int, effort: Effort) -> Findings:
    """Every clause of a consistent formula holds in the valid rows, so only those are chosen among."""
    boundary = Boundary.of(table, k, effort)
    table = boundary.table
    if effort.expired:
        return findings(table, effort, {})
    rejects = boundary.rejecting(np.unique(table.values[~table.valid & ~boundary.stubborn()], axis=0))
    lengths = np.array([len(clause) for clause in boundary.places], int)
    # Of clauses that reject the same rows, the first is the shortest.
    distinct: Ints = np.zeros(0, np.int64)
    if rejects.size:
        distinct = np.sort(np.unique(np.packbits(rejects, axis=1), axis=0, return_index=True)[1])
    chosen, proven = _cheapest_cover(rejects[distinct], lengths[distinct], effort)
    rules = savings([boundary.clause(distinct[at]) for at in chosen], Evidence.labelled(table))
    size = f"{len(chosen)} clause{'s' * (len(chosen) != 1)}"
    verdict = (
        f"It is proven that {size} of up to {k} literals is the fewest."
        if proven
        else f"It is not proven that {size} is the fewest. A --time-limit lets the search go on so long."
    )
    return findings(table, effort, rules, boundary.contradictions(k) + [verdict] * bool(chosen))


def _cheapest_cover(rejects: Mask, lengths: Ints, effort: Effort) -> tuple[list[int], bool]:
    """The fewest rows of (clauses, invalid rows) that leave no column empty; of those, the shortest."""
    best, hardest = _completed([], rejects), np.argsort(rejects.sum(0), kind="stable")
    costs = lengths + lengths.max(initial=0) * len(best)
    shown: list[int] = []
    chosen: list[int] = []
    while len(missed := hardest[~np.any(rejects[chosen], 0)[hardest]]):
        effort.progress(f"Solving for {len(shown)} rows", 1 - len(missed) / len(hardest))
        shown += _unlike(missed, rejects, _ROWS_A_TURN + len(shown) // 2)
        by_cost = np.argsort(costs, kind="stable")
        useful = by_cost[
            np.unique(np.packbits(rejects[by_cost][:, shown], axis=1), axis=0, return_index=True)[1]
        ]
        formula = Formula()
        used = np.array([formula.variable() for _ in useful])
        for row in shown:
            formula.clause(used[rejects[useful, row]].tolist())
        formula.minimise(zip(used.tolist(), costs[useful].tolist(), strict=True))
        result = _solve(formula, _COVERING, effort)
        if not isinstance(result, Assignment):
            return best, False
        chosen = useful[result.values[used] == 1].tolist()
        best = min(best, _completed(chosen, rejects), key=lambda cover: costs[cover].sum())
        if not result.optimal:
            return best, False
        if costs[chosen].sum() == costs[best].sum():
            break
    return best, True


def _unlike(rows: Ints, rejects: Mask, most: int) -> list[int]:
    """Some of the rows, those first that share no clause with an earlier one."""
    taken, chosen = np.zeros(len(rejects), bool), []
    for row in rows[: 50 * most].tolist():
        if not (taken & rejects[:, row]).any():
            taken |= rejects[:, row]
            chosen.append(row)
    return list(dict.fromkeys([*chosen, *rows[:most].tolist()]))[:most]


def _completed(chosen: list[int], rejects: Mask) -> list[int]:
    """A cover that starts with these and goes on greedily, less any that it can then spare."""
    cover = list(chosen)
    while (missed := ~rejects[cover].any(0)).any():
        cover.append(int(rejects[:, missed].sum(1).argmax()))
    for at in cover.copy():
        if rejects[[other for other in cover if other != at]].any(0).all():
            cover.remove(at)
    return cover


def _solve(formula: Formula, strategy: Strategy, effort: Effort) -> Result:
    limit = Limit(_WORK) if effort.deadline == np.inf else Limit(deadline=effort.deadline)
    (result,) = results(formula, [{**strategy, "random_seed": effort.seed}], limit)
    return result


@dataclass(frozen=True)
class Alternatives:
    """A formula in disjunctive normal form: all the literals of at least one term hold."""

    terms: tuple[tuple[Literal, ...], ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(
            sorted({column for term in self.terms for literal in term for column in literal.columns})
        )

    def rejects(self, values: Floats) -> Mask:
        nothing = np.zeros(len(values), bool)
        failing = [reduce(np.logical_or, (x.fails(values) for x in term), nothing) for term in self.terms]
        return np.asarray(reduce(np.logical_and, failing, ~np.isnan(values[:, self.columns]).any(1)))

    def price(self, width: int) -> float:
        return float(sum(map(len, self.terms)) * np.log2(2 * width))

    def expression(self, decisions: Sequence[Decision]) -> Expression:
        return any_of(*(all_of(x.expression(decisions) for x in term) or Truth(True) for term in self.terms))


def smallest_dnf(table: Table, k: int, effort: Effort) -> Findings:
    """The fewest terms, up to k; then the fewest literals."""
    table = table.without_vague_invalid()
    space = Space.of(table)
    rows = np.column_stack([space.failures(table.values).T, table.valid])
    distinct, first, which = np.unique(rows[:, :-1], axis=0, return_index=True, return_inverse=True)
    valid = np.isin(np.arange(len(distinct)), which[table.valid])
    twins = ~table.valid & valid[which]
    notes = list(
        table.naming(twins, "Left out, as they are invalid but no literal tells them from a valid row")
    )
    shown = [int(np.argmax(valid))]
    for size in range(1, k + 1):
        terms = _TermSearch(distinct, valid, size, shown, effort)
        result = terms.solve(shortest=False)
        if isinstance(result, np.ndarray):
            shorter = terms.solve(shortest=True)
            best = shorter if isinstance(shorter, np.ndarray) else result
            formula = Alternatives(
                tuple(tuple(space.literals[at] for at in np.flatnonzero(term)) for term in best)
            )
            rules: list[Constraint] = [formula] if all(formula.terms) else []
            notes.append(f"It is proven that {size} term{'s' * (size > 1)} is the fewest.")
            return findings(table, effort, savings(rules, Evidence.labelled(table)), notes)
        if not isinstance(result, Impossible):
            notes.append(
                f"The solver could not tell whether {size} terms are enough. "
                "A longer --time-limit may settle it."
            )
            return replace(findings(table, effort, {}, notes), complete=False)
    rivals = np.isin(np.arange(len(table.valid)), first[shown])
    notes += table.naming(rivals, f"No formula of up to {k} terms fits the labels. Raise --k, or check")
    return findings(table, effort, {}, notes)


@dataclass(frozen=True, eq=False)
class _TermSearch:
    """`failures` is (rows, literals). `shown`, the rows that the solver has needed so far, grows in place."""

    failures: Mask
    valid: Mask
    size: int
    shown: list[int]
    effort: Effort

    def solve(self, *, shortest: bool) -> Mask | Result:
        """(terms, literals): which literals each term has."""
        formula = Formula()
        has = np.array([[formula.variable() for _ in self.failures.T] for _ in range(self.size)], int)
        if shortest:
            formula.minimise((variable, 1) for variable in has.ravel().tolist())
        random, posted = np.random.default_rng(self.effort.seed), 0
        while True:
            self.effort.progress(
                f"Solving for {self.size} terms on {len(self.shown)} rows", 0.5 + 0.4 * shortest
            )
            for place, row in enumerate(self.shown[posted:], posted):
                self._post(
                    formula,
                    has[:, self.failures[row]].tolist(),
                    bool(self.valid[row]),
                    int(self.valid[self.shown[:place]].sum()),
                )
            posted = len(self.shown)
            result = _solve(formula, {**_DECIDING, "optimize_with_core": shortest}, self.effort)
            if not isinstance(result, Assignment):
                return result
            terms: Mask = result.values[has] == 1
            wrong = np.flatnonzero((~(self.failures @ terms.T)).any(1) != self.valid)
            if not len(wrong):
                return terms
            self.shown.extend(random.permutation(wrong)[: _ROWS_A_TURN + posted // 4].tolist())

    @staticmethod
    def _post(formula: Formula, failing: list[list[int]], valid: bool, earlier: int) -> None:
        """Terms can be in any order, so the nth valid row may as well be held by one of the first n."""
        if valid:
            formula.clause([~formula.any_of(term) for term in failing[: earlier + 1]])
        else:
            for term in failing:
                formula.clause(term)
