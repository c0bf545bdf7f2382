"""Which formulas: a beam search over ever longer patterns (after Kok and Domingos 2005)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from unwritten.findings import Effort, Finding
from unwritten.learning.markov.likelihood import Fit, Worlds, fit
from unwritten.learning.markov.patterns import Pattern, Vocabulary
from unwritten.rules.build import number
from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Rule, Status

_LONGEST = 3  # atoms in a formula
_BEAM = 16  # patterns of one length whose formulas are all tried, and which are made longer
_WORK = 3e7  # cases grounded for the patterns of one length: some fifteen seconds
_CALL = 8000  # the cases that could be grounded in the time that it takes to ground anything
_MOST_CASES = 2_000_000  # of one formula, to bound the memory
_TRIED = 8  # of the most promising candidates, fitted at each step
_MOST_RULES = 30  # beside those of one atom
_HUNCHES = 5
_HUNCH_PRICE = 0.5  # nats


@dataclass(frozen=True, eq=False)
class _Candidate:
    rule: Rule
    pattern: Pattern
    changes: csr_array
    atoms: int  # its decisions. Pseudo-likelihood counts each case's evidence once for each of them
    price: float  # nats


class Search:
    """`refused` has the ids of the statements that are not to be proposed."""

    def __init__(self, worlds: Worlds, refused: set[str], effort: Effort) -> None:
        self.worlds, self.refused, self.effort = worlds, refused, effort
        self.vocabulary = Vocabulary(worlds.stack.instances)
        self.pool: list[_Candidate] = []
        self.chosen: list[_Candidate] = []
        self.fit = fit(worlds.changes([]), worlds.counts)
        self.skipped = 0  # patterns, for their size

    def run(self) -> list[Finding]:
        beam: list[Pattern] = [()]
        for length in range(1, _LONGEST + 1):
            patterns = list(dict.fromkeys(p for shorter in beam for p in self.vocabulary.longer(shorter)))
            # By chance, the best of n formulas gains about log n. One in twenty gains 3 more.
            price = math.log(max(len(patterns), 1)) + 3
            beam = patterns if length == 1 else self._most_promising(patterns, length)
            self.pool += [candidate for pattern in beam for candidate in self._candidates(pattern, price)]
            while sum(len(c.pattern) > 1 for c in self.chosen) < _MOST_RULES and self._grow():
                self._prune()
            beam = list(dict.fromkeys([*(c.pattern for c in self.chosen if len(c.pattern) == length), *beam]))
        found = [self._finding(i, Status.ON) for i in range(len(self.chosen))]
        return [*sorted(found, key=lambda finding: -finding.bits), *self._hunches()]

    def _most_promising(self, patterns: Sequence[Pattern], length: int) -> list[Pattern]:
        """One formula of each shows whether its atoms go together more, or less, than the fit expects."""
        promise: dict[Pattern, float] = {}
        work = 0
        for pattern in patterns:
            cases = self.vocabulary.cases(pattern)
            if cases > _MOST_CASES or work > _WORK:
                self.skipped += 1
            elif not self.effort.expired:
                work += cases + _CALL + len(self.worlds.values) // 4
                changes = self.worlds.changes([next(self.vocabulary.formulas(pattern))])
                promise[pattern] = abs(self.fit.promise(changes)[0]) / self.vocabulary.decisions(pattern)
                self.effort.progress(
                    "Searching", (length - 2 + len(promise) / len(patterns)) / (_LONGEST - 1)
                )
        ranked = sorted(promise, key=lambda pattern: -round(promise[pattern], 6))
        return ranked[: max(_BEAM, min(4 * _BEAM, int(_WORK / max(work, 1)) * _BEAM))]

    def _candidates(self, pattern: Pattern, price: float) -> Iterator[_Candidate]:
        """How common each decision is costs nothing to say, so that longer formulas need not explain it."""
        if len(pattern) == 1 and len(set(terms := pattern[0].terms)) == len(terms):
            price = price if any(term.number < 0 for term in terms) else 1e-3
        for rule in self.vocabulary.formulas(pattern):
            if rule_id(rule) not in self.refused and not self.effort.expired:
                changes = self.worlds.changes([rule])
                yield _Candidate(rule, pattern, changes, self.vocabulary.decisions(pattern), price)

    def _grow(self, price: float | None = None) -> bool:
        """Add the candidate that gains the most beyond its price, if any does."""
        if not self.pool or self.effort.expired:
            return False
        promise = self.fit.promise(vstack([c.changes for c in self.pool], "csr"))
        worth = promise / [c.atoms for c in self.pool] - [price or c.price for c in self.pool]
        options = []
        for i in np.argsort(-np.where(promise > 0, worth, -np.inf).round(6), kind="stable")[:_TRIED].tolist():
            candidate, longer = self.pool[i], self.fit.extended(self.pool[i].changes)
            gain = (longer.score - self.fit.score) / candidate.atoms - (price or candidate.price)
            if gain > 0 and longer.weights[-1] > 0:
                options.append((round(gain, 6), -i, longer))
        if not options:
            return False
        _, negated, self.fit = max(options, key=lambda option: option[:2])
        self.chosen.append(self.pool.pop(-negated))
        return True

    def _prune(self) -> None:
        """Drop what later formulas have made needless, and turn round what they have reversed."""
        for i in reversed(range(len(self.chosen) - 1)):
            candidate, shorter = self.chosen[i], self.fit.without(i)
            if self._gain(i, shorter) < candidate.price or self.fit.weights[i] < 0:
                self.fit = shorter
                del self.chosen[i]

    def _gain(self, i: int, without: Fit) -> float:
        return (self.fit.score - without.score) / self.chosen[i].atoms

    def _finding(self, i: int, status: Status) -> Finding:
        rule = replace(self.chosen[i].rule, weight=rounded(self.fit.weights[i]), status=status)
        return Finding(rule, self._gain(i, self.fit.without(i)) / math.log(2))

    def _hunches(self) -> Iterator[Finding]:
        """The next best formulas, each with the weight that it would have if it alone were added."""
        offset = self.fit
        taken = {candidate.pattern for candidate in self.chosen}
        for _ in range(_HUNCHES):
            self.pool = [candidate for candidate in self.pool if candidate.pattern not in taken]
            if not self._grow(_HUNCH_PRICE):
                return
            hunch = self.chosen[-1]
            taken.add(hunch.pattern)
            alone = offset.extended(hunch.changes)
            if alone.weights[-1] > 0:
                rule = replace(hunch.rule, weight=rounded(alone.weights[-1]), status=Status.HUNCH)
                yield Finding(rule, (alone.score - offset.score) / hunch.atoms / math.log(2))


def rounded(weight: float) -> float:
    """Four figures are more than any data prove."""
    return number(float(f"{round(weight, 9):.4g}")).value
