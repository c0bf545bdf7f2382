"""The candidates for a table, which are short clauses, and the rows that tell them apart."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np

from unwritten.asking.belief import SURE, Belief
from unwritten.asking.picks import picks_of, values_of
from unwritten.asking.questions import Valid
from unwritten.asking.space import Space, Stated, Wanted
from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.ground.stack import Stack
from unwritten.learning.tables import literals
from unwritten.learning.tables.clauses import Clause
from unwritten.learning.tables.literals import Among, Literal, bounds_between
from unwritten.learning.tables.table import FEW_VALUES, Table
from unwritten.rules.syntax import Decision, Rule, Scope, Sort
from unwritten.rules.walk import names

# Longer clauses are left out if there would be more of them than this.
_MOST_CLAUSES = 60_000
# The rules expected for each column: of one literal, of two, and of more.
_PER_COLUMN = (0.5, 0.25, 0.08)
# The most values of a number that questions show, and that a bound on it alone may lie between.
_MOST_LEVELS = 128
_STARTS, _CHANGES = 24, 150
_LOOKS = 20  # at rows, for one that keeps all the rules


class TableSpace(Space):
    """With `k` of 1 the rules are a monomial, and each question changes one column of a valid row."""

    def __init__(
        self,
        instance: Instance,
        stated: Sequence[Stated],
        valid: Sequence[Example],
        seen: Sequence[Example],
        k: int,
    ) -> None:
        self.instance, self._stated, self._k = instance, [one.rule for one in stated], k
        self._rows = [ground(rule, Stack([instance])) for rule in self._stated]
        self._valid = np.array([example.values for example in valid], float).reshape(-1, instance.width)
        cells = np.array([example.values for example in seen], float).reshape(-1, instance.width)
        self._levels = [_levels(d, column) for d, column in zip(instance.decisions, cells.T, strict=True)]
        longest = max(map(len, self._levels))
        spread = np.column_stack([np.resize(levels, longest) for levels in self._levels])
        self._literals = list(
            literals.Space.of(Table(instance.decisions, spread, np.ones(longest, bool), ())).literals
        )
        clauses = list(self._clauses_up_to(k))
        self._numbers: dict[Rule, int | None] = {}
        self._clauses = np.zeros((0, 1), np.int64)  # (clauses, longest): places of literals, padded with -1
        self.priors: Floats = np.array([one.prior for one in stated])
        self._add([clause for clause, _ in clauses], [prior for _, prior in clauses])

    def _clauses_up_to(self, k: int) -> Iterator[tuple[tuple[int, ...], float]]:
        coarse, width = len(self._literals), self.instance.width
        for column, levels in enumerate(self._levels):
            if len(levels) > FEW_VALUES:
                fine = (b for ends in pairwise(levels) for b in bounds_between(column, *ends))
                self._literals += [bound for bound in fine if bound not in self._literals[:coarse]]
        kin = [literal.columns for literal in self._literals]
        for place, literal in enumerate(self._literals):
            share = 2 / kin.count(literal.columns) * (1 if len(literal.columns) == 1 else 0.5 / width)
            yield (place,), min(share, 1) * (0.5 if k == 1 else _PER_COLUMN[0] / 2)
        for length in range(2, k + 1):
            if math.comb(coarse, length) <= _MOST_CLAUSES:
                longer = [
                    c for c in combinations(range(coarse), length) if len({kin[i] for i in c}) == length
                ]
                yield from (
                    (c, min(0.1, width * _PER_COLUMN[min(length, 3) - 1] / len(longer))) for c in longer
                )

    def _add(self, clauses: Sequence[tuple[int, ...]], priors: Sequence[float]) -> None:
        """Those that the valid rows keep."""
        longest = max(self._clauses.shape[1], *map(len, clauses), 1)
        new = np.array([(*c, *[-1] * (longest - len(c))) for c in clauses], np.int64).reshape(-1, longest)
        failures = np.packbits(self._failures(self._valid), 1)
        kept = np.array([not np.bitwise_and.reduce(failures[clause]).any() for clause in new], bool)
        old = np.pad(self._clauses, ((0, 0), (0, longest - self._clauses.shape[1])), constant_values=-1)
        self._clauses = np.vstack([old, new[kept]])
        self.priors = np.append(self.priors, np.array(priors)[kept])

    def _failures(self, rows: Floats) -> Mask:
        """(literals and the padding, rows)."""
        return np.array([*(literal.fails(rows) for literal in self._literals), np.ones(len(rows), bool)])

    def _broken(self, rows: Floats, which: Ints | None = None) -> Mask:
        """(rows, candidates), or those of the candidates in `which`, ascending."""
        count = len(self._stated)
        which = np.arange(len(self.priors)) if which is None else which
        stated = [self._rows[c].excess(rows.T).any(0) for c in which[which < count]]
        clauses = self._failures(rows)[self._clauses[which[which >= count] - count]].all(1)
        return np.vstack([*stated, clauses]).T

    def _literals_of(self, candidate: int) -> tuple[Literal, ...]:
        return tuple(self._literals[i] for i in self._clauses[candidate - len(self._stated)] if i >= 0)

    def rule(self, candidate: int) -> Rule:
        if candidate < len(self._stated):
            return self._stated[candidate]
        return Rule(Scope(), Clause(self._literals_of(candidate)).expression(self.instance.decisions))

    def find(self, rule: Rule) -> int | None:
        if rule not in self._numbers:
            self._numbers[rule] = next(iter(self._spelt_as(rule)), None)
        return self._numbers[rule]

    def twins(self, candidate: int) -> list[int]:
        return self._spelt_as(self.rule(candidate))

    def _spelt_as(self, rule: Rule) -> list[int]:
        named = names(rule)
        about = [{self.instance.decisions[c].name for c in x.columns} <= named for x in self._literals]
        alike = np.flatnonzero(np.array([*about, True])[self._clauses].all(1)) + len(self._stated)
        return [c for c in (*range(len(self._stated)), *alike.tolist()) if self.rule(c) == rule]

    def broken(self, question: Valid, firm: Mask | None = None) -> Mask:
        return np.asarray(self._broken(values_of(self.instance, question.true)[None])[0])

    def faults(self, examples: Sequence[Example]) -> Floats:
        rows = np.array([example.values for example in examples], float).reshape(-1, self.instance.width)
        return self._broken(rows).astype(float)

    def proposal(self, wanted: Wanted) -> Valid | None:
        """From rows that break a doubtful candidate, climb by one cell at a time towards an even chance."""
        belief, targets, worth, rng = wanted.belief, wanted.targets, wanted.worth, wanted.rng
        if not targets.any():
            return None
        aims = [int(targets.argmax()), *rng.choice(len(targets), 4 * _STARTS, p=targets / targets.sum())]
        rows = np.array([self._breaking(aim, rng) for aim in aims])
        live = _live(belief)

        def evenness(some: Floats) -> Floats:
            broken = self._broken(some, live)
            chance = -np.expm1(broken @ np.log1p(-belief.chances[live]))
            return np.asarray(np.minimum(chance, 1 - chance) * (broken @ targets[live] > 0))

        best = rows[np.argsort(-evenness(rows), kind="stable")[:_STARTS]]
        tried = np.vstack([best, *(self._climbed(row, evenness, rng) for row in best[:3])])
        questions = [self._question(row) for row in tried]
        worths = [
            worth(question, broken) * bool(question.true) * targets[broken].any()
            for question, broken in zip(questions, self._broken(tried), strict=True)
        ]
        return questions[np.argmax(worths)] if any(worths) else None

    def _breaking(self, candidate: int, rng: np.random.Generator) -> Floats:
        """A valid row, or else an empty one, with the candidate's columns changed so as to break it."""
        row = rng.choice(self._valid) if len(self._valid) and (self._k == 1 or rng.random() < 0.5) else None
        rows = np.tile(np.full(self.instance.width, np.nan) if row is None else row, (_CHANGES, 1))
        named = names(self.rule(candidate))
        for column, decision in enumerate(self.instance.decisions):
            if decision.name in named:
                rows[:, column] = rng.choice(self._levels[column], _CHANGES)
        if candidate < len(self._stated):
            broken = self._rows[candidate].excess(rows.T).any(0)
        else:
            broken = np.all([literal.fails(rows) for literal in self._literals_of(candidate)], 0)
        return np.array(rows[broken.argmax()])

    def _climbed(self, row: Floats, height: Callable[[Floats], Floats], rng: np.random.Generator) -> Floats:
        cells = [(column, value) for column, levels in enumerate(self._levels) for value in levels]
        for _ in range(self.instance.width):
            columns, values = rng.permutation(np.array(cells))[:_CHANGES].T
            rows = np.tile(row, (len(columns) + 1, 1))
            rows[np.arange(1, len(rows)), columns.astype(int)] = values
            if (best := height(rows).round(6).argmax()) == 0:
                break
            row = rows[best]
        return row

    def adds_to(self, belief: Belief, candidate: int, rng: np.random.Generator) -> bool:
        others = np.setdiff1d(np.flatnonzero(belief.chances > SURE), [candidate])
        return (
            not self._broken(np.array([self._breaking(candidate, rng) for _ in range(4)]), others)
            .any(1)
            .all()
        )

    def solution(self, belief: Belief, rng: np.random.Generator, turn: int) -> Valid | None:
        rules = np.flatnonzero(belief.likeliest)
        for _ in range(_LOOKS * (self._k > 1)):
            start = np.array([rng.choice(levels) for levels in self._levels])
            row = self._climbed(start, lambda rows: -1.0 * self._broken(rows, rules).sum(1), rng)
            if not self._broken(row[None], rules).any():
                return self._question(row)
        return None

    def _question(self, row: Floats) -> Valid:
        return Valid(picks_of(self.instance, row), instance=self.instance)

    def suspect(self, refused: Valid) -> None:
        """Only Booleans and categories: that one value of a number is refused says little."""
        values, decisions = values_of(self.instance, refused.true), self.instance.decisions
        columns = np.flatnonzero(~np.isnan(values)).tolist()
        if all(decisions[column].sort in (Sort.BOOLEAN, Sort.CATEGORY) for column in columns):
            self._literals += [
                Among(c, frozenset({int(values[c])}), len(self._levels[c])).opposite() for c in columns
            ]
            self._add([tuple(range(len(self._literals) - len(columns), len(self._literals)))], [0.2])
            self._numbers.clear()


def _levels(column: Decision, cells: Floats) -> Floats:
    """The values that a question may show."""
    if column.sort in (Sort.BOOLEAN, Sort.CATEGORY):
        return np.arange(float(len(column.categories) or 2))
    levels = np.unique(cells[~np.isnan(cells)])
    if len(levels) < 2 and column.bounds:
        evenly = np.linspace(*column.bounds, 101)
        levels = np.unique(evenly.round(0 if column.sort is Sort.INTEGER else 9))
    if not len(levels):
        raise InputError(
            f'"{column.name}" has no values to ask about. Add rows, or a range such as "in 0..10"'
        )
    return np.take(levels, np.unique(np.linspace(0, len(levels) - 1, _MOST_LEVELS).round().astype(int)))


def _live(belief: Belief) -> Ints:
    """The candidates that hold nearly all of the chance."""
    order = np.argsort(belief.chances, kind="stable")
    return np.sort(order[np.cumsum(belief.chances[order]) > 1e-3])
