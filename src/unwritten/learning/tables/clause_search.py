"""The search for single clauses: a beam over the space of literals, then changes to one literal at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.tables.clauses import Bits, Clause, packed
from unwritten.learning.tables.evidence import Constraint, Evidence
from unwritten.learning.tables.literals import Among, Bound, Literal, Space, bounds_between
from unwritten.learning.tables.table import Table

_WORDS_PER_LEVEL = 60_000_000  # about a fifth of a second of counting bits
_WIDEST_BEAM = 400
_PROPOSALS = 150  # for each length of clause
_ALIKE = 8  # clauses about the same columns that may be in the beam, or proposed, at once
_ORDERINGS = ("<", "<=", ">", ">=")


@dataclass(eq=False)
class ClauseSearch:
    table: Table
    space: Space
    k: int
    effort: Effort
    _rows: Floats | None = field(default=None, init=False)
    _failures: Bits = field(init=False)

    def propose(self, rest: Evidence) -> Iterator[Constraint]:
        if not len(self.space):
            return
        failures = self._packed(rest)
        width = int(np.clip(_WORDS_PER_LEVEL // failures.size, 60, _WIDEST_BEAM))
        beam: list[tuple[int, ...]] = [()]
        everything = _pack(rest.open, rest)
        for length in range(1, self.k + 1):
            counts = []
            for prefix in beam:
                if self.effort.expired:
                    return
                counts.append(
                    self._counts(np.bitwise_and.reduce([everything, *failures[list(prefix)]]), rest)
                )
            valid, others = np.stack(counts, 1)  # (beam, literals)
            for clause in self._best(beam, rest.gain(valid, others), _PROPOSALS):
                yield Clause(tuple(self.space.literals[at] for at in clause))
            if (
                length == 1
            ):  # all of them, since a rule such as `a <-> b` shows in neither of its columns alone
                beam = [(at,) for at in range(len(self.space))]
            elif length < self.k and not (beam := self._best(beam, _promise(valid, others, rest), width)):
                return

    def _best(self, beam: list[tuple[int, ...]], scores: Floats, wanted: int) -> list[tuple[int, ...]]:
        chosen: dict[tuple[int, ...], None] = {}
        alike: Counter[frozenset[tuple[int, ...]]] = Counter()
        positive = np.flatnonzero(scores > 0)
        for place in positive[np.argsort(-scores.ravel()[positive], kind="stable")[: 50 * wanted]].tolist():
            row, last = divmod(place, len(self.space))
            clause = tuple(sorted((*beam[row], last)))
            about = frozenset(self.space.literals[at].columns for at in clause)
            if len(about) == len(clause) and clause not in chosen and alike[about] < _ALIKE:
                chosen[clause] = None
                alike[about] += 1
                if len(chosen) == wanted:
                    break
        return list(chosen)

    def tune(self, constraint: Constraint, rest: Evidence) -> Constraint:
        if not isinstance(constraint, Clause):
            return constraint
        best, profit = constraint, rest.profit(constraint)
        while not self.effort.expired:
            top, other = max(
                ((rest.profit(c), c) for c in self._neighbours(best, rest)), key=lambda pair: pair[0]
            )
            if top <= profit + 1e-6:
                break
            best, profit = other, top
        return best

    def _neighbours(self, clause: Clause, rest: Evidence) -> Iterator[Clause]:
        """The clause with one literal dropped, adjusted, replaced or added."""
        yield clause
        literals = clause.literals
        for at in range(min(len(literals) + 1, self.k)):
            others = literals[:at] + literals[at + 1 :]
            if 0 < len(others) < len(literals):
                yield Clause(others)
            at_stake = Clause(others).rejects(rest.values) & rest.open
            gains = rest.gain(*self._counts(_pack(at_stake, rest), rest))
            taken = {literal.columns for literal in others}
            rivals = [self.space.literals[j] for j in np.argsort(-gains, kind="stable")[:3]]
            for literal in [*literals[at : at + 1], *(r for r in rivals if r.columns not in taken)]:
                yield Clause((*others, literal))
                is_measured = literal.columns[0] in self.table.measurements
                for other in _adjusted(literal, at_stake, rest, is_measured):
                    yield Clause((*others, other))

    def admits(self, constraint: Constraint, rest: Evidence) -> bool:
        literals = constraint.literals if isinstance(constraint, Clause) and rest.shuffled else ()
        measured = [x for x in literals if x.columns[0] in self.table.measurements]
        if len(literals) > 1 and sum(len(x.columns) for x in measured) > 2:
            return False  # correlated measurements leave such corners empty without any rule
        for literal in measured:
            if isinstance(literal, Among):
                continue
            limit = literal.value if isinstance(literal, Bound) else rest.values[:, literal.right]
            slack = abs(rest.values[:, literal.columns[0]] - limit)
            decisive = Clause(tuple(x for x in literals if x != literal)).rejects(rest.values)
            if not rest.is_sharp(*rest.sides(slack, decisive & ~literal.fails(rest.values)), 1):
                return False
        return True

    def _packed(self, rest: Evidence) -> Bits:
        """(literals, words): where each literal fails."""
        if self._rows is not rest.values:
            self._rows = rest.values
            self._failures = np.array([_pack(x.fails(rest.values), rest) for x in self.space.literals])
        return self._failures

    def _counts(self, rows: Bits, rest: Evidence) -> Ints:
        """(2, literals): at how many of the valid rows among these, and of the others, each literal fails."""
        ones = np.bitwise_count(self._packed(rest) & rows)
        split = -(-rest.split // 64)
        return np.array([ones[:, :split].sum(1, np.int32), ones[:, split:].sum(1, np.int32)], np.int64)


def _pack(rows: Mask, rest: Evidence) -> Bits:
    return np.concatenate([packed(rows[: rest.split]), packed(rows[rest.split :])])


def _promise(valid: Ints, others: Ints, rest: Evidence) -> Floats:
    """By how many standard deviations these rows fall short of their share of valid ones."""
    share, size = rest.accepted[0] / sum(rest.accepted), valid + others
    promise: Floats = (share * size - valid) / np.sqrt(size * (1 - size / sum(rest.accepted)) + 1)
    return promise


def _adjusted(literal: Literal, at_stake: Mask, rest: Evidence, is_measured: bool) -> Iterator[Literal]:
    """The literal with the constant, or the set of values, that does best on the rows at stake."""
    if isinstance(literal, Among) and literal.size > 2:
        sides = rest.sides(np.fmin(rest.values[:, literal.column], literal.size), at_stake)
        valid, others = (np.bincount(side.astype(int), minlength=literal.size + 1)[:-1] for side in sides)
        order = np.lexsort((-others, (valid + 1e-3) / (others + 1e-6)))
        barred = order[: 1 + np.argmax(rest.gain(valid[order].cumsum(), others[order].cumsum())[:-1])]
        yield replace(literal, allowed=frozenset(barred.tolist())).opposite()
    elif isinstance(literal, Bound) and literal.comparator in _ORDERINGS:
        sign = 1 if "<" in literal.comparator else -1
        cut = rest.best_cut(*rest.sides(sign * rest.values[:, literal.column], at_stake))
        if cut.gain > 0:
            low, high = sorted((sign * cut.inside, sign * cut.outside))
            if is_measured:
                yield bounds_between(literal.column, low, high)[sign < 0]
            yield Bound(literal.column, "<=" if sign > 0 else ">=", sign * cut.inside)


def regrouped(constraints: Sequence[Constraint]) -> list[Constraint]:
    """The same rules, with the clauses on each pair of categories as a chart: these go with those."""
    charts: defaultdict[tuple[int, ...], list[list[Among]]] = defaultdict(list)
    kept = []
    for constraint in constraints:
        literals = constraint.literals if isinstance(constraint, Clause) else ()
        pair = sorted((x for x in literals if isinstance(x, Among)), key=lambda literal: literal.column)
        if len(literals) == len(pair) == len(constraint.columns) == 2:
            charts[constraint.columns].append(pair)
        else:
            kept.append(constraint)
    for pairs in charts.values():
        shorter = min(_chart(pairs), _chart([pair[::-1] for pair in pairs]), key=len)
        kept += shorter
    return kept


def _chart(pairs: list[list[Among]]) -> list[Constraint]:
    first, second = pairs[0]
    groups: defaultdict[frozenset[int], set[int]] = defaultdict(set)
    for value in range(first.size):
        if limits := [right.allowed for left, right in pairs if value not in left.allowed]:
            groups[frozenset.intersection(*limits)].add(value)
    clauses: list[Constraint] = []
    for allowed, values in groups.items():
        premise = replace(first, allowed=frozenset(values)).opposite()
        literals = (premise, replace(second, allowed=allowed))
        clauses.append(Clause(tuple(literal for literal in literals if literal.allowed)))
    return clauses
