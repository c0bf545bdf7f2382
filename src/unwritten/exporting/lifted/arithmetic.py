"""Arithmetic and comparisons. Where decisions take part, fractions are scaled away: solvers want integers."""

import math
from dataclasses import replace

from unwritten.data.instance import Kind
from unwritten.exporting.lifted.code import Code, Op, apply, is_decided, joined, product
from unwritten.exporting.lifted.scopes import Scopes, Term
from unwritten.exporting.task import Inexpressible
from unwritten.ground.demands import MIRRORED
from unwritten.ground.rows import MARGIN, TOLERANCE
from unwritten.rules import syntax as s
from unwritten.solving.linear import fraction

# Six decimals. With more, sums of everyday size would pass Gecode's 32 bits, so floats are used.
FINEST = 10**6
# Gecode 6.2 prints the margin itself as "1e-06.0", which MiniZinc cannot read back.
_GAP = 1.5 * MARGIN
_COST_DIGITS = 5  # kept of the greatest distance in a route's cost


def as_float(term: Term) -> Term:
    return replace(term, code=product(1 / term.scale, term.code), whole=False, scale=1)


def on_one_scale(terms: list[Term]) -> list[Term]:
    """Integers with the same scale if that can be had, and otherwise floats."""
    scale = math.lcm(*(term.scale for term in terms))
    if scale > FINEST or not all(term.whole for term in terms):
        return list(map(as_float, terms))
    return [replace(term, code=product(scale // term.scale, term.code), scale=scale) for term in terms]


class Arithmetic(Scopes):
    has_floats = False  # a comparison of decisions could not be made in integers

    rounds = False  # the term is a cost, whose facts may be rounded

    def number(self, expression: s.Expression) -> Term:
        return self.value(self.term(expression))

    def scaled(self, term: Term) -> Term:
        """A fact with fractions as an integer, if some scale makes all its values whole."""
        if term.whole or term.source is None or is_decided(term.code):
            return term
        values, scale = self.possible(term), 1
        for value in values.tolist():
            if (scale := math.lcm(scale, fraction(value).denominator)) > FINEST:
                break
        if scale > FINEST and self.rounds:
            scale = 10 ** max(_COST_DIGITS - math.ceil(math.log10(abs(values).max())), 0)
        if scale > self.finest:
            return term
        code = product(scale, term.code)
        code = round(code) if isinstance(code, int | float) else apply(Op.ROUND, code)
        return replace(term, code=code, whole=True, scale=scale)

    def combined(self, op: Op, *terms: Term, first: tuple[Code, ...] = ()) -> Term:
        """An operation that a common factor can be taken out of. `first` has operands that are no numbers."""
        alike = list(terms)
        if any(term.scale != 1 for term in terms) or any(
            map(is_decided, (*first, *(term.code for term in terms)))
        ):
            alike = on_one_scale([self.scaled(term) for term in terms])
        code = apply(op, *first, *(term.code for term in alike))
        return Term(code, whole=all(term.whole for term in alike), scale=alike[0].scale)

    def times(self, left: Term, right: Term) -> Term:
        if is_decided(left.code) or is_decided(right.code):
            a, b = self.scaled(left), self.scaled(right)
            if a.whole and b.whole and a.scale * b.scale <= self.finest:
                return Term(product(a.code, b.code), scale=a.scale * b.scale)
            left, right = as_float(left), as_float(right)
        return Term(product(left.code, right.code), whole=left.whole and right.whole)

    def weighted(self, term: Term, weight: float) -> Term:
        factor = self.scaled(Term(weight, whole=isinstance(weight, int), source=s.Number(weight)))
        if factor.whole and term.whole:
            return Term(product(factor.code, term.code), scale=factor.scale * term.scale)
        return Term(product(weight, as_float(term).code), whole=False)

    def floor(self, term: Term) -> Term:
        if term.whole:
            return Term(term.code if term.scale == 1 else apply(Op.FLOOR_DIV, term.code, term.scale))
        if is_decided(term.code):
            raise Inexpressible("a real that is rounded")
        return Term(apply(Op.FLOOR, apply(Op.PLUS, term.code, TOLERANCE)))

    def ceil(self, expression: s.Expression) -> Term:
        term = self.number(expression)
        if term.whole and term.scale == 1:
            return Term(term.code)
        return self.combined(Op.NEGATIVE, self.floor(self.combined(Op.NEGATIVE, term)))

    def arithmetic(self, expression: s.Arithmetic) -> Term:
        operator, first, right = (
            expression.operator,
            self.term(expression.left),
            self.number(expression.right),
        )
        if first.kind is Kind.TEXT and first.among:
            start, steps = self.locate(expression.left, first.among), self.integer(right, expression)
            return self.moved(apply(Op(operator), start, steps), first.among, expression)
        left = self.value(first)
        if operator == "*":
            return self.times(left, right)
        if operator not in ("+", "-"):
            return self._division(expression, left, right)
        total = self.combined(Op(operator), left, right)
        if left.kind in (Kind.DATE, Kind.TIME):
            return total if right.kind is left.kind else replace(total, kind=left.kind, among=left.among)
        return total if right.among or is_decided(total.code) else replace(total, among=left.among)

    def _division(self, expression: s.Arithmetic, left: Term, right: Term) -> Term:
        operator, divisor = expression.operator, right.code
        if not self.fixed(right):
            self.guard(apply(Op.UNEQUAL, divisor, 0), expression)
            divisor = divisor or 1
        if operator == "div" and expression.right == s.Number(1):
            return self.floor(left)
        is_known = not is_decided(left.code)
        if operator != "/" and left.whole and right.whole and left.scale == 1:
            if is_known and min(self.possible(term).min(initial=0) for term in (left, right)) == 0:
                return Term(apply(Op(operator), left.code, divisor))
            if operator == "div":
                return Term(apply(Op.FLOOR_DIV, left.code, divisor))
        if operator == "mod":
            multiple = s.Arithmetic("*", expression.right, replace(expression, operator="div"))
            return self.combined(Op.MINUS, left, self.term(multiple))
        if is_known:
            quotient = Term(apply(Op.OVER, left.code, divisor), whole=False)
        else:
            inverse = 1 / divisor if isinstance(divisor, int | float) else apply(Op.OVER, 1, divisor)
            source = s.Arithmetic("/", s.Number(1), expression.right)
            quotient = self.times(left, Term(inverse, whole=False, source=source))
        return quotient if operator == "/" else self.floor(quotient)

    def compared(self, left: Term, operator: s.Comparator, right: Term) -> Code:
        """Floats are equal within the tolerance. A solver needs a wider margin to keep reals apart."""
        is_open = is_decided(left.code) or is_decided(right.code)
        if is_open or left.scale != right.scale:
            rounds, self.rounds = self.rounds, False
            left, right, self.rounds = self.scaled(left), self.scaled(right), rounds
            if not is_decided(left.code) and is_open and right.whole and not left.whole:
                return self.compared(right, MIRRORED[operator], left)
            if (
                is_open
                and left.whole
                and not (right.whole or is_decided(right.code))
                and operator not in ("=", "!=")
            ):
                # Integers are held to the nearest whole bound that says the same.
                bound, is_up = product(left.scale, right.code), operator in ("<", ">=")
                nearest = self.floor(Term(apply(Op.NEGATIVE, bound) if is_up else bound, whole=False)).code
                return apply(Op(operator), left.code, apply(Op.NEGATIVE, nearest) if is_up else nearest)
            left, right = on_one_scale([left, right])
        self.has_floats |= is_open and not left.whole
        if (left.whole and right.whole) or (is_open and operator in ("=", "<=", ">=")):
            return apply(Op(operator), left.code, right.code)
        gap = _GAP if is_open else TOLERANCE
        below, above = apply(Op.MINUS, right.code, gap), apply(Op.PLUS, right.code, gap)
        sides = {
            "<": apply(Op.AT_MOST, left.code, below),
            ">": apply(Op.AT_LEAST, left.code, above),
            "<=": apply(Op.AT_MOST, left.code, above),
            ">=": apply(Op.AT_LEAST, left.code, below),
        }
        if operator == "=":
            return joined(Op.AND, [sides[">="], sides["<="]])
        return joined(Op.OR, [sides["<"], sides[">"]]) if operator == "!=" else sides[operator]

    def missed(self, left: Term, operator: s.Comparator, right: Term) -> Term:
        """The units by which a comparison is missed."""
        if operator == "!=":
            return Term(self.compared(left, "=", right))
        if operator in (">", ">="):
            left, right = right, left
        beyond = self.combined(Op.MINUS, left, right)
        if operator == "=":
            return replace(beyond, code=apply(Op.ABS, beyond.code))
        if operator in ("<", ">"):
            if not beyond.whole or beyond.scale != 1:
                raise Inexpressible('"per unit" on a strict comparison of fractions')
            beyond = replace(beyond, code=apply(Op.PLUS, beyond.code, 1))
        return replace(beyond, code=apply(Op.MAX, 0, beyond.code))
