"""The search for inequalities: fitted faces, made as sparse and as round as the rows allow."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import TOLERANCE
from unwritten.learning.tables.evidence import Constraint, Evidence
from unwritten.learning.tables.linear import Linear, Terms, total, upper_limit
from unwritten.learning.tables.numerals import significant
from unwritten.learning.tables.polytope import SOFT, Cloud
from unwritten.learning.tables.table import Table

# Valid rows and others that faces are fitted to. Their limits are then set on all the rows.
_FITTED = 2000, 4000
_ROUNDED = 5000, 20_000
# At its full price, a digit would be worth a misjudged row, and clean data would seem to have wrong labels.
_PRICE_WHEN_ROUNDING = 0.3
_WHOLE_UP_TO = 12
_LEAST_TERM_BITS = 4
_NEAR_ROWS = 30
# Each of the nearest rows counts against a face, less and less with distance. Tuned on random polytopes.
_FADING, _GRAZING_BITS = 12, 4
_FEWEST_BOOLEANS = 5  # a sum of fewer reads better as clauses


@dataclass(frozen=True)
class FaceSearch:
    """The faces are over `columns`, or else over all that can be added up."""

    table: Table
    effort: Effort
    columns: tuple[int, ...] = ()

    def rough(self, rest: Evidence) -> list[Linear]:
        """Faces as they were fitted: neither sparse nor round."""
        cloud = Cloud.of(rest.thinned(*_FITTED), self.columns or self.table.summable)
        if not cloud.is_mixed or not len(faces := cloud.grown(self.effort)):
            return []
        return [cloud.rule(face) for face in cloud.sharpened(faces)]

    def may_replace(self, clauses: Sequence[Constraint], evidence: Evidence) -> bool:
        """Whether any face, at the least that it could cost, would shorten a description by clauses."""
        for face in self.rough(evidence):
            rest, weights = evidence.after([face]), np.abs([weight for _, weight in face.terms])
            price = _LEAST_TERM_BITS * (3 + np.count_nonzero(weights > weights.max(initial=0) / 10))
            if price + rest.length([c for c in clauses if rest.profit(c) > 0]) < evidence.length(clauses):
                return True
        return False

    def propose(self, rest: Evidence) -> Iterator[Constraint]:
        rough, proposals, sharp = self.rough(rest), [], 0
        for at, face in enumerate(rough):
            others = rest.after(rough[:at] + rough[at + 1 :]).thinned(*_ROUNDED)
            if face.terms and others.saving(face) > 0:
                proposals.append((face, others))
                sharp += self.admits(with_limit(face.terms, others), others)
        if 2 * sharp >= len(proposals):  # or else the rows are a cloud, and any sharp face is an accident
            yield from (rounded(face.terms, others) for face, others in proposals if not self.effort.expired)

    def tune(self, constraint: Constraint, rest: Evidence) -> Constraint:
        if not isinstance(constraint, Linear) or constraint.low > -math.inf or not constraint.terms:
            return constraint
        if rest.shuffled and not _is_sharp(constraint, rest):
            return constraint
        some = rest.thinned(*_ROUNDED)
        options = [constraint, with_limit(constraint.terms, rest)]
        for terms in self._sparser(constraint.terms, rest):
            options.append(with_limit(rounded(terms, some).terms, rest))
        return max(options, key=lambda face: _merit(face, rest))

    def _sparser(self, terms: Terms, rest: Evidence) -> Iterator[Terms]:
        """The face fitted afresh; then with its weakest columns left out, while that costs little."""
        some = rest.thinned(*_FITTED)
        columns, best = self.columns or self.table.summable, math.inf
        kept: list[Terms] = []
        while columns and not self.effort.expired and (cloud := Cloud.of(some, columns)).is_mixed:
            soft, loss = cloud.fit(cloud.tangent(cloud.face(Linear(terms, high=0))[:-1], 10)[None], SOFT / 10)
            loss += 2 * len(columns)  # nats: less than a coefficient costs, so that rounding gets to choose
            if loss > best + 6:
                break
            best, terms = min(best, loss), cloud.terms(soft[0])
            kept = [*kept, cloud.terms(cloud.sharpened(soft)[0])][-3:]
            weights = abs(soft[0, :-1])
            weak = max(1, int((weights < 0.02 * weights.max()).sum()), (len(weights) - 8) // 4)
            columns = sorted(cloud.columns[at] for at in np.argsort(weights)[weak:])
        yield from filter(None, kept)

    def admits(self, constraint: Constraint, rest: Evidence) -> bool:
        if not isinstance(constraint, Linear):
            return True
        if set(constraint.columns).isdisjoint(self.table.numbers):
            return len(constraint.terms) >= _FEWEST_BOOLEANS - constraint.is_total
        return constraint.is_total or constraint.low > -math.inf or _is_sharp(constraint, rest)


def _is_sharp(face: Linear, rest: Evidence) -> bool:
    return rest.is_sharp(*rest.sides(face.high - face.quantity(rest.values) + TOLERANCE), len(face.terms))


def rounded(terms: Terms, rest: Evidence) -> Linear:
    """The face in about this direction that does best for its digits."""
    best = max((with_limit(option, rest) for option in roundings(terms)), key=lambda face: _merit(face, rest))
    for _ in range(2 * len(terms)):
        better = max(
            [best, *(with_limit(option, rest) for option in _nudged(best.terms))],
            key=lambda face: _merit(face, rest),
        )
        if better is best:
            break
        best = better
    return best


def roundings(terms: Terms) -> list[Terms]:
    """Each coefficient in turn is made 1, or a small whole number, and the others are rounded to match."""
    options: dict[Terms, None] = {}
    for pivot in sorted({abs(weight) for _, weight in terms})[:6]:
        for digits in (1, 2, 3, 4, 6):
            options[tuple((column, significant(weight / pivot, digits)) for column, weight in terms)] = None
        for whole in range(1, _WHOLE_UP_TO + 1):
            scaled = [(column, weight * whole / pivot) for column, weight in terms]
            for digits in (1, 2):
                options[
                    tuple(
                        (c, significant(round(w) if abs(w) > 0.7 else w, digits if abs(w) > 0.7 else 1))
                        for c, w in scaled
                    )
                ] = None
    return list(options)


def _nudged(terms: Terms) -> Iterator[Terms]:
    """With one coefficient left out, rounder, or one step away."""
    for at, (column, weight) in enumerate(terms):
        before, after = terms[:at], terms[at + 1 :]
        if len(terms) > 1:
            yield before + after
        unit = 10.0 ** math.floor(math.log10(abs(weight)))
        steps = [significant(weight + sign * unit / 10**place, 8) for place in range(3) for sign in (-1, 1)]
        for other in dict.fromkeys([*(significant(weight, digits) for digits in (1, 2, 3)), *steps]):
            if other not in (0, weight):
                yield (*before, (column, other), *after)


def with_limit(terms: Terms, rest: Evidence) -> Linear:
    return Linear(terms, high=upper_limit(total(terms, rest.values), rest)[0])


def _merit(face: Linear, rest: Evidence) -> float:
    """Of faces that judge the rows alike, one that passes well clear of them judges new rows best."""
    if rest.shuffled:  # no row is misjudged, and more digits would only fit the sample's accidents
        return rest.profit(face)
    gaps = abs(face.quantity(rest.values) - face.high)[rest.open]
    gaps = np.sort(gaps[np.isfinite(gaps)])[:_NEAR_ROWS]
    grazing = np.log2(1 + np.exp(-_FADING * gaps / gaps[-1])).sum() if len(gaps) and gaps[-1] > 0 else 0
    is_continuous = len(np.unique(gaps)) > len(gaps) / 2
    return (
        rest.saving(face)
        - _PRICE_WHEN_ROUNDING * face.price(rest.width)
        - _GRAZING_BITS * float(grazing) * is_continuous
    )
