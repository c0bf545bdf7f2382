"""Conditions -> the demands that they make, or their truth, in each case of a frame."""

import numpy as np

from unwritten.data.instance import Kind
from unwritten.ground import aggregates, demands
from unwritten.ground.demands import OPPOSITE, Demand, between, clause, unless
from unwritten.ground.frame import Frame, Term
from unwritten.ground.operators import as_sums
from unwritten.ground.rows import Mask, excess
from unwritten.ground.scopes import is_several
from unwritten.ground.stack import Facts
from unwritten.ground.sums import Sums
from unwritten.ground.terms import Terms, truths
from unwritten.rules import syntax as s
from unwritten.rules.build import any_of, compare, conjuncts, count, negate


class Conditions(Terms):
    """The whole evaluator. One serves one rule, whose gates it gathers in `circuit`."""

    def condition(self, expression: s.Expression, frame: Frame) -> Term:
        match expression:
            case s.Not(operand):
                return _negated(self.term(operand, frame))
            case s.Compare((left, right), (operator,)) if not self.is_open(expression):
                first, second = self._comparable(left, operator, right, frame)
                assert isinstance(first, Facts)
                assert isinstance(second, Facts)
                return truths(_holds(first, operator, second))
        needs = self.demands(expression, frame)
        if self.is_open(expression):
            return demands.truth(needs, len(frame), self.circuit)
        holds = np.ones(len(frame), bool)
        for need in needs:
            holds[need.case[excess(need.sums.offset, need.low, need.high) > 0]] = False
        return truths(holds)

    def demands(self, expression: s.Expression, frame: Frame) -> list[Demand]:
        """Rows that all hold exactly where the condition does, with as few gates as comes easily."""
        match expression:
            case s.And(operands):
                return [need for operand in operands for need in self.demands(operand, frame)]
            case s.Or((*others, last)):
                return self.waived(last, [self.term(other, frame) for other in others], frame)
            case s.Implies(premise, conclusion):
                return self.waived(
                    conclusion, [self.term(negate(p), frame) for p in conjuncts(premise)], frame
                )
            case s.Iff(left, right):
                return [between(as_sums(self.term(left, frame)) - as_sums(self.term(right, frame)), 0, 0)]
            case s.Compare((s.Aggregate(s.Fold.PEAK) as peak, limit), ("<=",)) if self.is_open(peak):
                items, most = self.intervals(peak, frame), as_sums(self.term(limit, frame))
                beyond = as_sums(aggregates.loads(items, self.circuit)) - most.take(items.case)
                return [between(beyond, -np.inf, 0).of(items.case), between(most, 0, np.inf)]
            case s.Compare(operands, operators):
                return [
                    self._comparison(a, o, b, frame)
                    for a, o, b in zip(operands, operators, operands[1:], strict=False)
                ]
            case s.Member(item, collection):
                return self._membership(item, collection, frame)
            case s.Aggregate(s.Fold.ANY, _, scope):
                return [clause(self.term(s.Aggregate(s.Fold.COUNT, None, scope), frame))]
            case s.Aggregate(s.Fold.ALL, term, scope) if term:
                inner = self.expand(scope, frame)
                return [need.of(inner.origin) for need in self.in_each(term, inner)]
            case s.Aggregate(s.Fold.ALLDIFFERENT, term, scope) if term:
                return [aggregates.all_different(self.items(scope, [term], frame), self.circuit)]
            case s.Aggregate(s.Fold.GAPLESS, term, scope):
                return aggregates.gapless(self.items(scope, [term], frame), self.circuit)
            case s.Aggregate(s.Fold.NO_OVERLAP):
                return [aggregates.no_overlap(self.intervals(expression, frame), self.circuit)]
            case s.Not(s.And(operands)):
                return self.demands(s.Or(tuple(map(negate, operands))), frame)
            case s.Not(s.Compare(operands, (operator,))):
                return self.demands(s.Compare(operands, (OPPOSITE[operator],)), frame)
            case s.Not(s.Call(name, arguments) as call) if self._is_several(name, arguments):
                return [between(as_sums(self.term(count(call), frame)), -np.inf, 0)]
        return [clause(self.term(expression, frame))]

    def _is_several(self, name: str, arguments: tuple[s.Expression, ...]) -> bool:
        return name in self.stack.decisions and any(map(is_several, arguments))

    def waived(self, expression: s.Expression, excuses: list[Term], frame: Frame) -> list[Demand]:
        """The condition's demands, in the cases where no excuse is true."""
        if any(isinstance(e, Sums) for e in excuses) and isinstance(negate(expression), s.Call):
            needs = [clause(self.term(expression, frame))]  # the atom's gates are shared; a count's are not
        else:
            needs = self.demands(expression, frame)
        return [unless(need, excuses, self.circuit) for need in needs]

    def in_each(self, expression: s.Expression, frame: Frame) -> list[Demand]:
        """The condition's demands in the cases of the frame that exist."""
        own, shared = len(frame.guards), len(self.root.guards)
        needs = self.waived(expression, [guard.negated() for guard in self.guards(frame)], frame)
        later = [*frame.guards[own:], *(guard.take(frame.member) for guard in self.root.guards[shared:])]
        needs = [unless(need, [guard.negated() for guard in later], self.circuit) for need in needs]
        return [need.where(~frame.void[need.case]) for need in needs]

    def misses(self, comparison: s.Compare, frame: Frame) -> list[Demand]:
        """As `in_each`, with rows that are broken by as many units as the comparison is missed."""
        operands, operators = comparison.operands, comparison.operators
        needs = [
            self._measured(a, o, b, frame) for a, o, b in zip(operands, operators, operands[1:], strict=False)
        ]
        needs = [need.where(~frame.void[need.case]) for need in needs]
        present = self.present(frame)
        return needs if present is None else [demands.only_if(need, present, self.circuit) for need in needs]

    def _measured(
        self, left: s.Expression, operator: s.Comparator, right: s.Expression, frame: Frame
    ) -> Demand:
        """Texts and categories have no distance, so they differ by one unit."""
        first, second = self._comparable(left, operator, right, frame)
        if any(t.kind is Kind.TEXT if isinstance(t, Facts) else t.categories for t in (first, second)):
            return clause(self.condition(compare(left, operator, right), frame))
        if isinstance(first, Facts) and isinstance(second, Facts):
            return demands.comparison(as_sums(first), operator, second, self.circuit)
        return self._compared(first, operator, second)

    def _comparable(
        self, left: s.Expression, operator: s.Comparator, right: s.Expression, frame: Frame
    ) -> tuple[Term, Term]:
        first, second = self.pair(left, right, frame)
        if operator not in ("=", "!=") and isinstance(first, Facts) and isinstance(second, Facts):
            set_name = first.set or second.set
            if first.kind is Kind.TEXT and set_name:  # names are in the order of their set
                first, second = (
                    Facts(self.locate(side, set_name, frame).astype(float), Kind.NUMBER)
                    for side in (left, right)
                )
        return first, second

    def _comparison(
        self, left: s.Expression, operator: s.Comparator, right: s.Expression, frame: Frame
    ) -> Demand:
        first, second = self._comparable(left, operator, right, frame)
        is_given = self.stack.given is not None and operator in ("<=", "=", ">=")
        if is_given and all(isinstance(t, Facts) and t.kind is not Kind.TEXT for t in (first, second)):
            # The row keeps its figure, as it would with open decisions, so that one can see how near it came.
            if self.uses(left)[1]:
                first = as_sums(first)
            elif self.uses(right)[1]:
                second = as_sums(second)
        return self._compared(first, operator, second)

    def _compared(self, first: Term, operator: s.Comparator, second: Term) -> Demand:
        if isinstance(first, Facts) and isinstance(second, Facts):
            return clause(truths(_holds(first, operator, second)))
        if isinstance(first, Facts):
            first, operator, second = second, demands.MIRRORED[operator], first
        assert isinstance(first, Sums)
        if first.categories:
            second = self._as_category(second, first.categories)
        return demands.comparison(first, operator, second, self.circuit)

    def _as_category(self, term: Term, categories: tuple[str, ...]) -> Term:
        """The position in `categories` of a text or of another category decision; -1 if it is not there."""
        if isinstance(term, Facts):
            position = np.full(len(term), -1.0)
            for i, category in enumerate(categories):
                position[term.values == self.stack.encode(category)] = i
            return Facts(position, Kind.NUMBER)
        if term.categories == categories:
            return term
        translated = Sums.of_constants(np.full(len(term), -1.0))
        for i, category in enumerate(term.categories):
            if category in categories:
                same = np.full(len(term), float(i))
                is_it = self.circuit.within(term, same, same)
                translated += is_it.scaled(np.full(len(term), categories.index(category) + 1.0))
        return translated

    def _membership(self, item: s.Expression, collection: s.Expression, frame: Frame) -> list[Demand]:
        match collection:
            case s.Range(low, high):
                return self.demands(s.Compare((low, item, high), ("<=", "<=")), frame)
            case s.Listed(items):
                return self.demands(any_of(*(compare(item, "=", listed) for listed in items)), frame)
        other = s.Name(f"\0{id(collection)}")
        return self.demands(
            s.Aggregate(
                s.Fold.ANY, None, s.Scope((s.Each(other.name, collection),), compare(other, "=", item))
            ),
            frame,
        )


def _negated(truth: Term) -> Term:
    return truth.negated() if isinstance(truth, Sums) else truths(truth.values == 0)


def _holds(left: Facts, operator: s.Comparator, right: Facts) -> Mask:
    # A constant that cannot be read as the other side's kind is NaN, and equals nothing.
    readable = ~np.isnan(left.values + right.values)
    return np.where(readable, demands.holds(left.values, operator, right.values), operator == "!=")
