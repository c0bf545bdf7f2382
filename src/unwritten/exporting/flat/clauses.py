"""Weighted sums of literals as clauses.

The decision diagrams and the adders follow Eén and Sörensson, "Translating pseudo-Boolean constraints into
SAT" (2006). Every gate is defined both ways, so the auxiliary variables add no solutions.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import accumulate, combinations

# A literal is a variable's number, from 1, or its negative. These two never reach a clause.
TRUE = 2**62
FALSE = -TRUE

_PAIRS = 16  # "at most one" of up to this many literals is smaller pair by pair than as a diagram
_NODES = 50_000  # beyond this size of a diagram, adders are used: they are small, but propagate less

Weighted = Sequence[tuple[int, int]]  # (weight, literal)


class Clauses:
    def __init__(self) -> None:
        self.variables = 0
        self.clauses: list[list[int]] = []
        self._gates: dict[tuple[int, int, int], int] = {}

    def variable(self) -> int:
        self.variables += 1
        return self.variables

    def add(self, literals: Iterable[int]) -> None:
        kept = dict.fromkeys(literal for literal in literals if literal != FALSE)
        if not kept:  # not every reader takes an empty clause
            self.clauses += [[self.variable()], [-self.variables]]
        elif TRUE not in kept and not any(-literal in kept for literal in kept):
            self.clauses.append(list(kept))

    def require(self, terms: Weighted, bound: int) -> None:
        """The weights of the true literals add up to the bound or more."""
        bound -= sum(weight for weight, _ in terms if weight < 0)
        if bound <= 0:
            return
        terms = [(min(abs(w), bound), literal if w > 0 else -literal) for w, literal in terms]
        terms = sorted(terms, key=lambda term: -term[0])
        literals, spare = [literal for _, literal in terms], sum(weight for weight, _ in terms) - bound
        if not terms or terms[-1][0] == bound:
            self.add(literals)
        elif terms[0][0] == bound and sum(weight for weight, _ in terms[1:]) == bound:
            for literal in literals[1:]:
                self.add([literals[0], literal])
        elif terms[0][0] == spare == 1 and len(terms) <= _PAIRS:
            for pair in combinations(literals, 2):
                self.add(pair)
        else:
            self.add([self._diagram(terms, bound) or self._adders(terms, bound)])

    def _choice(self, test: int, then: int, otherwise: int) -> int:
        """A literal for `then if test else otherwise`."""
        if then == otherwise or abs(test) == TRUE:
            return otherwise if test == FALSE else then
        if (then, otherwise) in ((TRUE, FALSE), (FALSE, TRUE)):
            return test if then == TRUE else -test
        if (test, then, otherwise) not in self._gates:
            gate = self._gates[test, then, otherwise] = self.variable()
            for sign in (1, -1):
                self.add([-test, sign * then, -sign * gate])
                self.add([test, sign * otherwise, -sign * gate])
                if TRUE not in (abs(then), abs(otherwise)):  # implied, but it lets a solver propagate
                    self.add([sign * then, sign * otherwise, -sign * gate])
        return self._gates[test, then, otherwise]

    def _diagram(self, terms: Weighted, bound: int) -> int | None:
        """A node says that the terms from its layer on reach what is still needed. None if too large."""
        rests = list(accumulate((weight for weight, _ in terms[::-1]), initial=0))[::-1]
        layers, size = [{bound}], 0
        for (weight, _), rest in zip(terms, rests[1:], strict=True):
            layers.append({left for need in layers[-1] for left in (need, need - weight) if 0 < left <= rest})
            if (size := size + len(layers[-1])) > _NODES:
                return None
        nodes: dict[int, int] = {}
        for (weight, literal), needs in zip(terms[::-1], layers[-2::-1], strict=True):
            nodes = {
                need: self._choice(
                    literal,
                    nodes.get(need - weight, TRUE if need <= weight else FALSE),
                    nodes.get(need, FALSE),
                )
                for need in sorted(needs)
            }
        return nodes[bound]

    def _adders(self, terms: Weighted, bound: int) -> int:
        """Add in binary, from the lowest digit, and compare with the bound on the way."""
        columns: dict[int, deque[int]] = defaultdict(deque)
        for weight, literal in terms:
            for k in range(weight.bit_length()):
                columns[k] += [literal] * (weight >> k & 1)
        enough, k = TRUE, 0
        while k < bound.bit_length() or columns[k]:
            column = columns[k]
            while len(column) > 1:
                a, b, c = column.popleft(), column.popleft(), column.popleft() if column else FALSE
                differ = self._choice(a, -b, b)
                column.append(self._choice(differ, -c, c))
                columns[k + 1].append(self._choice(differ, c, a))
            outcomes = (enough, FALSE) if bound >> k & 1 else (TRUE, enough)
            enough, k = self._choice(column[0] if column else FALSE, *outcomes), k + 1
        return enough
