"""Bounds on a quantity, under each filter of its groups: read off its values, or taken from the facts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.data.constants import constant
from unwritten.evidence.candidate import Demand
from unwritten.evidence.cliffs import MOST_BROKEN, Edges, cliff, rounded_up, shortfall, unit_of
from unwritten.evidence.signals import Applied, Mix, Signal
from unwritten.grammar import prices
from unwritten.grammar.features import Feature
from unwritten.grammar.forms import Claim, Quantity, bounded_rule
from unwritten.grammar.prices import choice
from unwritten.ground.rows import TOLERANCE, Floats, Ints, Mask
from unwritten.learning.hard.filters import Filters
from unwritten.learning.hard.limits import Sizes, own_limits, proportion
from unwritten.rules import syntax as s
from unwritten.rules.build import number, plus

# With more different values than this, filters are tried singly.
_MANY_LEVELS = 40
_MULTIPLES = (0.25, 0.5, 0.75, 0.8, 0.9, 1.5, 2, 3, 4, 5, 6, 8, 10)
# The shares of a fact that a sum may be kept to, though it never reaches one exactly.
_SHARES = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1.1, 1.2, 1.25, 1.5, 2, 3)
# A plain count may be a hunch with this many bits less: most plans have such limits.
_PLAIN_CREDIT = 5.0
# The bits that show a filter to be rid of exceptions.
_CLEANER = 6.0
# Chance may break a bound this many times as often within a filter as outside it.
_UNLIKE = 1.5


@dataclass(frozen=True)
class _Bound:
    term: s.Expression
    values: Floats | float  # per case
    price: float
    most: float = math.inf


def _is_cleaner(broken: Floats, cases: Floats, parents_broken: Floats, parents_cases: Floats) -> Mask:
    """(filters, 2): under the filter there are fewer exceptions than luck would leave of each parent's."""
    expected = cases[:, None] * parents_broken / np.maximum(parents_cases, 1)
    return np.asarray(shortfall(broken[:, None], expected) >= _CLEANER)


def _is_scaled(term: s.Expression) -> bool:
    return isinstance(term, s.Arithmetic) and any(
        isinstance(part, s.Attribute) for part in (term.left, term.right)
    )


class Bounds:
    """The claims that bound one quantity. They are read off the cases in `seen`, and made about all."""

    def __init__(self, quantity: Quantity, filters: Filters, sizes: Sizes, seen: Mask | None = None) -> None:
        self.quantity, self.groups, self.filters, self.sizes = quantity, quantity.groups, filters, sizes
        self.all_values = quantity.signal.values.round(9)
        self.is_part = seen is not None
        if quantity.premise:
            seen = (quantity.premise.values > 0) & (True if seen is None else seen)
        self.seen: Ints | slice = np.s_[:] if seen is None else np.flatnonzero(seen)
        self.values, self.group = self.all_values[self.seen], quantity.group[self.seen]
        self.is_count = quantity.step == 1 and quantity.least >= 0
        self.credit = _PLAIN_CREDIT * (quantity.nature.is_plain and not self.is_part)

    def claims(self) -> Iterator[Claim]:
        quantity = self.quantity
        if (
            len(self.values) < 2
            or (self.values <= min(quantity.least, 0)).all()
            or (self.values >= quantity.top).all()
        ):
            return
        stated = (
            [] if quantity.is_strict or self.is_part or not quantity.has_filters else list(self._from_facts())
        )
        yield from stated
        if quantity.price <= prices.SIMPLE + 2 * quantity.is_strict and not self.is_part:
            yield from self._from_sizes()
            yield from self._in_proportion() if not quantity.is_strict and quantity.has_filters else ()
            yield from self._from_owners() if not quantity.is_strict and quantity.has_filters else ()
        for claim in self._constants() if quantity.has_constants else ():
            if not any(self._says_the_same(fact, claim) for fact in stated):
                yield claim

    def like(self, claim: Claim) -> Claim | None:
        """The same claim with the constant that these cases suggest, if they do."""
        levels, counts = np.unique(self.values, return_counts=True)
        has_low, has_high = (bool(np.isfinite(b).any()) for b in (claim.demand.low, claim.demand.high))
        side = 1 if has_high else -1
        bits = Edges.of(side * levels[::side], counts[None, ::side].astype(float), self.quantity.step).bits[
            0, ::side
        ]
        at = (counts if has_low and has_high else bits).argmax()
        if counts[at] * (1 + MOST_BROKEN) < counts.sum() if has_low and has_high else bits[at] < claim.price:
            return None
        bound = _Bound(number(levels[at]), levels[at], 0)
        masks = self.filters.matrix[:, self.filters.classes[self.quantity.group]] > 0
        for f in (
            f for f, mask in enumerate(masks) if np.array_equal(np.flatnonzero(mask), claim.demand.cases)
        ):
            earlier = self._claim(f, bound if has_low else None, bound if has_high else None)
            return earlier if len(earlier.demand.cases) else None
        return None

    def _histogram(self, rank: Ints, levels: int, filters: int, weights: Floats | None = None) -> Floats:
        """(filters, levels)."""
        if filters == 1:
            return np.bincount(rank, weights, levels)[None].astype(float)
        matrix = self.filters.matrix[:filters]
        cells = np.bincount(
            self.filters.classes[self.group] * levels + rank, weights, matrix.shape[1] * levels
        )
        return np.asarray(matrix @ cells.reshape(-1, levels))

    def _levels(self, values: Floats) -> tuple[Floats, Ints]:
        if self.is_count and values.max() < _MANY_LEVELS and not (values % 1).any():
            return np.arange(values.max() + 1), values.astype(np.int64)
        levels, rank = np.unique(values, return_inverse=True)
        return levels, rank

    def _is_hopeful(self, bits: Floats | float, price: Floats | float) -> Mask:
        return self.groups.vocabulary.is_hopeful(bits + self.credit, self.quantity.price + price)

    def _constants(self) -> Iterator[Claim]:
        quantity, filters = self.quantity, self.filters
        levels, rank = self._levels(self.values)
        is_dear = len(levels) > _MANY_LEVELS or quantity.price > prices.SIMPLE
        count = (
            1
            if quantity.is_strict or not quantity.has_filters
            else filters.singles
            if is_dear
            else len(filters.tests)
        )
        counts = self._histogram(rank, len(levels), count)
        total, parents, rows = counts.sum(1), filters.parents[:count], np.arange(count)
        wider_top, wider_total = self._wider(count)
        is_all = counts @ levels == wider_total  # its test leaves nothing out, which a ban says better

        mode = counts.argmax(1)
        astray = total - counts[rows, mode]
        is_exact = (astray <= MOST_BROKEN * (total - astray)) & (levels[mode] > quantity.least) & (total > 0)
        is_exact &= (len(quantity.sides) == 2) & (levels[mode] < quantity.top)
        # A filter must say something that its parents do not: another value, or far fewer exceptions.
        inherited = np.append(is_exact, False)[parents] & (mode[parents] == mode[:, None])
        inherited &= ~_is_cleaner(astray, total, astray[parents], total[parents])
        is_new = is_exact & ~inherited.any(1) & ~is_all & self._is_hopeful(3 * total, filters.prices[:count])
        if self.groups.schema.is_roster:  # each code's cover has its own slips, and changes on its own date
            is_new &= ~(filters.have_lists[:count] & ((astray > 0) | self.is_part))
        for f in np.flatnonzero(is_new).tolist():
            exact = _Bound(number(levels[mode[f]]), levels[mode[f]], 0)
            yield self._claim(f, exact, exact)

        is_cover = (
            quantity.nature.is_plain and not quantity.nature.is_total and not self.groups.has_single_rows
        )
        unit = unit_of(levels, counts[0], quantity.step, quantity.usual)
        for side in quantity.sides[: 1 if quantity.is_strict else 2]:
            ordered, heaps = side * levels[::side], counts[:, ::side]
            edges = Edges.of(ordered, heaps, unit)
            is_one = (ordered == 1) & (side > 0) & self.is_count  # empty groups say nothing of "at most one"
            edges = replace(edges, expected=np.where(is_one, edges.at, edges.expected))
            is_useful = (
                is_one
                if quantity.is_strict
                else side * ordered > (quantity.least if side < 0 else min(quantity.least, 0))
            )
            bits = edges.bits * (heaps > 0) * is_useful * (side * ordered < quantity.top)
            top = len(levels) - 1 - (heaps[:, ::-1] > 0).argmax(1)
            best = np.where(bits.max(1) > bits[rows, top], bits.argmax(1), top)
            for at in (top, best):
                # One code's own limit is worth having even where all codes keep it.
                is_tighter = at < np.append(top, len(levels))[parents].min(1) + (
                    filters.are_codes[:count] & is_cover
                )
                is_new = is_tighter & ~(is_exact & (astray == 0)) & ~is_all
                # A filter must do more than dodge the few exceptions that its parents have to the same bound.
                beyond, near = (part[parents, at[:, None]] for part in (edges.beyond, edges.at))
                is_cleaner = _is_cleaner(edges.beyond[rows, at], edges.at[rows, at], beyond, near) | (
                    beyond == 0
                )
                is_new &= ((at[:, None] < np.append(best, len(levels))[parents]) | is_cleaner).all(1)
                is_new &= at is top or at != top
                if side > 0:
                    is_new &= ordered[at] < wider_top
                is_new &= self._is_hopeful(bits[rows, at], filters.prices[:count]) & (bits[rows, at] > 0)
                for f, k in zip(np.flatnonzero(is_new).tolist(), at[is_new].tolist(), strict=True):
                    filled = np.flatnonzero(heaps[f, : k + 1])
                    limit = side * (
                        ordered[k] if self.is_count else rounded_up(ordered[filled], heaps[f, filled])
                    )
                    price = 0 if is_one[k] else prices.INEXACT + (not self.is_count)
                    bound = _Bound(
                        number(limit), limit, price, math.inf if is_one[k] else edges.expected[f, k]
                    )
                    yield self._claim(f, *((None, bound) if side > 0 else (bound, None)))

    def _wider(self, count: int) -> tuple[Floats, Floats]:
        """Per filter: the least that a wider quantity's highest value is, and its least total."""
        tops, totals = np.full((2, count), np.inf)
        for signal in self.quantity.wider:
            levels, rank = self._levels(signal.values[self.seen].round(9))
            counts = self._histogram(rank, len(levels), count)
            # A few slips do not make a wider limit any less the cause of a narrower one.
            beyond = counts.sum(1)[:, None] - counts.cumsum(1)
            tops = np.minimum(tops, levels[(beyond <= MOST_BROKEN / 6 * counts).argmax(1)])
            totals = np.minimum(totals, counts @ levels)
        return tops, totals

    def _says_the_same(self, fact: Claim, constant: Claim) -> bool:
        """A fact that says much the same as a constant will still be right when the facts change."""
        ours, theirs = fact.demand, constant.demand
        if len(ours.cases) != len(theirs.cases) or ours.broken.sum() > theirs.broken.sum():
            return False
        with np.errstate(invalid="ignore"):
            gaps = np.nan_to_num([ours.high - theirs.high, theirs.low - ours.low], nan=0, posinf=np.inf)
        return bool((np.abs(gaps) < self.quantity.step).all())

    def _limits(self) -> Iterator[tuple[Feature, _Bound]]:
        """The facts, and an offset or a multiple of one where that is what the values reach."""
        limits = self.groups.limits
        for limit in limits:
            if not self.groups.free and limit.axes < self.groups.axes:  # it is about many decisions, not one
                continue
            values = self.groups.values(limit.term)[self.quantity.group]
            yield limit, _Bound(limit.term, values, choice(len(limits)))
            known = values[self.seen] > 0
            ours, theirs = self.values[known], values[self.seen][known]
            for pick in (
                (np.max, np.min)
                if len(ours) and np.ptp(theirs) and self.quantity.price <= prices.SIMPLE
                else ()
            ):
                ratio, offset = round(float(pick(ours / theirs)), 9), float(pick(ours - theirs))
                if ratio in _MULTIPLES and np.ptp(theirs[ours == ratio * theirs].tolist() or [0]):
                    term = s.Arithmetic("*", number(ratio), limit.term)
                    yield limit, _Bound(term, ratio * values, choice(len(limits)) + prices.MULTIPLE + 2)
                elif abs(offset) in (1, 2) and self.is_count and np.ptp(theirs[ours == theirs + offset]):
                    price, most = (
                        choice(len(limits)) + prices.OFFSET,
                        cliff(np.sign(pick([-1, 1])) * (ours - theirs), 1)[1],
                    )
                    yield limit, _Bound(plus(limit.term, offset), values + offset, price, most)
                elif not self.is_count and self.quantity.price <= prices.SIMPLE - 2:
                    side = 1 if pick is np.max else -1
                    share, most = cliff(side * ours / theirs, self.quantity.step / theirs.mean())
                    price = choice(len(limits)) + prices.MULTIPLE + 2
                    if (share := round(side * share, 9)) in _SHARES and self._is_hopeful(
                        most / math.log(2), price
                    ):
                        term = s.Arithmetic("*", number(share), limit.term)
                        yield limit, _Bound(term, share * values, price, most)

    def _in_proportion(self) -> Iterator[Claim]:
        """One for so many of a fact: a nurse for every eight beds, or a shift for every eight hours."""
        limits = self.groups.limits
        price = choice(len(limits)) + prices.MULTIPLE
        # Of a single row, it would only say "not below so much" in a roundabout way.
        is_simple = self.quantity.price <= prices.SIMPLE - 2 and not self.groups.has_single_rows
        for limit in limits if self.is_count and is_simple else ():
            facts = self.groups.values(limit.term)[self.quantity.group]
            known = (facts[self.seen] > 0) & (self.values > 0)
            ours, theirs = self.values[known], facts[self.seen][known]
            if len(np.unique(theirs)) < 3 or (theirs < ours).any():
                continue
            for side in self.quantity.sides:
                each, most = proportion(ours, theirs, side)
                if each > 1 and self._is_hopeful(most / math.log(2), price):
                    bound = _Bound(s.Arithmetic("/", limit.term, number(each)), facts / each, price, most)
                    yield self._claim(0, *((None, bound) if side > 0 else (bound, None)))

    def _from_facts(self) -> Iterator[Claim]:
        quantity, filters = self.quantity, self.filters
        count = filters.singles if quantity.price <= prices.SIMPLE else 1
        for limit, bound in self._limits():
            facts = np.asarray(bound.values)[self.seen]
            gaps, step = self.values - facts, quantity.step - TOLERANCE
            # Far below, just below, equal, just above, far above, unknown.
            rank = np.digitize(gaps, (-step, -TOLERANCE, TOLERANCE, step))
            rank[np.isnan(gaps) | ((facts == quantity.least) & (gaps == 0))] = 5
            far_below, below, equal, above, far_above, _ = self._histogram(rank, 6, count).T
            options = [
                (True, True, far_below + below + above + far_above, equal),
                (False, True, above + far_above, (equal + below) * (far_below + below > 0)),
                (True, False, far_below + below, (equal + above) * (far_above + above > 0)),
            ]
            for has_low, has_high, broken, near in options:
                if (has_low and -1 not in quantity.sides) or (has_high and self._is_implied(has_low, facts)):
                    continue
                is_new = (broken <= MOST_BROKEN * near) & (
                    (np.arange(count) == 0) | ((broken == 0) & (broken[0] > 0))
                )
                if self.groups.schema.is_history:  # or the filter would only dodge a few slips
                    is_new[1:] &= shortfall(0, near[1:] * broken[0] / max(near[0], 1)) >= _CLEANER
                is_new &= self._is_hopeful(
                    shortfall(broken, 2 * near) + 3, filters.prices[:count] + bound.price
                )
                for f in np.flatnonzero(is_new & (near >= 2)).tolist():
                    reached = facts[
                        (filters.matrix[f, filters.classes[self.group]] > 0) & (np.abs(gaps) < step)
                    ]
                    if not (self._is_coincidence(limit, reached, has_low and has_high) or self._is_all(f)):
                        # The larger an unrelated fact, the less likely to lie within a step of the extreme,
                        # let alone of several.
                        luck = min(3, math.log2(1 + np.abs(reached).mean() / quantity.step))
                        is_evident = luck == 3 or (
                            not f and not quantity.wider and quantity.price <= prices.ODD + 1
                        )
                        luck *= (not self.groups.has_single_rows) * (
                            1 + (is_evident and len(np.unique(reached)) > 2)
                        )
                        own = replace(
                            bound, price=bound.price + (has_low != has_high) * prices.INEXACT - luck
                        )
                        yield self._claim(f, own if has_low else None, own if has_high else None)

    def _is_all(self, f: int) -> bool:
        """Under this filter its own test leaves nothing out, which a ban says better."""
        kept = self.filters.matrix[f, self.filters.classes[self.group]] > 0
        return any(np.allclose(w.values[self.seen][kept], self.values[kept]) for w in self.quantity.wider)

    def _is_implied(self, is_exact: bool, facts: Floats) -> bool:
        return not is_exact and any(
            not (w.values[self.seen] > facts + TOLERANCE).any() for w in self.quantity.wider
        )

    def _is_coincidence(self, limit: Feature, reached: Floats, is_exact: bool) -> bool:
        """A count that equals a shift's hours: one or two small numbers are soon alike by chance."""
        values = len(np.unique(reached))
        of_codes = (
            bool(limit.axes)
            and limit.axes <= {*self.groups.schema.codes}
            and len(self.groups.schema.axes) > 2
        )
        is_chance = of_codes and values < 3 and not (values == 2 and min(a.size for a in limit.axes) > 3)
        return self.is_count and (is_chance or (is_exact and values < 2 and bool(limit.axes)))

    def _from_sizes(self) -> Iterator[Claim]:
        """Bounds that differ between examples as an expression of their sizes does."""
        if not self.groups.schema.sample.sizes_vary or not self.quantity.has_constants:
            return
        member = self.groups.member[self.group]
        bounds: dict[int, _Bound] = {}
        for side in self.quantity.sides:
            extreme = np.full(len(self.groups.stack), -np.inf)
            np.maximum.at(extreme, member, side * self.values)
            if found := self.sizes.fitting(side * extreme, side):
                term, values, price = found
                most = cliff(side * (self.values - values[member]), self.quantity.step)[1]
                bounds[side] = _Bound(term, values[self.groups.member[self.quantity.group]], price, most)
        if len(bounds) == 2 and bounds[1].term == bounds[-1].term:
            yield self._claim(0, *[replace(bounds[1], most=math.inf)] * 2)
        elif not self.quantity.is_strict:
            for side, bound in bounds.items():
                bound = replace(bound, price=bound.price + prices.INEXACT)
                yield self._claim(0, *((None, bound) if side > 0 else (bound, None)))

    def _from_owners(self) -> Iterator[Claim]:
        schema, filters = self.groups.schema, self.filters
        for axis in (
            axis for axis in schema.regulars if axis in self.groups.axes and len(schema.sample) >= 3
        ):
            labels = self.groups.values(axis.variable)[self.quantity.group]
            for f in range(filters.singles):
                if filters.prices[f] > 3 or any(axis in test.axes for test in filters.tests[f]):
                    continue
                kept = filters.matrix[f, filters.classes[self.group]] > 0
                for side in self.quantity.sides:
                    if table := own_limits(side * self.values[kept], labels[self.seen][kept]):
                        entries = [
                            (schema.stack.decode(who, axis.kind), side * limit)
                            for who, limit in table.items()
                        ]
                        values = np.full(len(labels), np.nan)
                        for who, limit in table.items():
                            values[labels == who] = side * limit
                        term = s.Lookup(
                            tuple((constant(who), number(k)) for who, k in sorted(entries)), axis.variable
                        )
                        bound = _Bound(
                            term,
                            values,
                            prices.OWN_LIMITS + prices.OWN_LIMIT * len(table) + choice(axis.size) / 2,
                        )
                        yield self._claim(f, *((None, bound) if side > 0 else (bound, None)))

    @cached_property
    def _reach(self) -> float:
        return 3 * (float(np.abs(self.all_values).max()) + self.quantity.step) + 1

    def _claim(self, f: int, low: _Bound | None, high: _Bound | None) -> Claim:
        quantity, tests = self.quantity, self.filters.tests[f]
        group, zeros = quantity.group, np.zeros(len(self.all_values))
        lows, highs = zeros + (low.values if low else -np.inf), zeros + (high.values if high else np.inf)
        is_meant = ~np.isnan(lows) & ~np.isnan(highs) & ((lows > quantity.least) | (highs < np.inf))
        cases = np.flatnonzero(is_meant & (self.filters.matrix[f, self.filters.classes[group]] > 0))
        signal: Signal = quantity.signal
        if quantity.premise and low and high:  # an equation holds trivially where its premise does not
            signal = Applied(lambda u, at: np.where(u[1] > 0.5, u[0], lows[at]), [signal, quantity.premise])
        elif quantity.premise:  # without its premise, the value moves out of reach of the bound
            far = self._reach * (1 if high else -1)
            signal = Mix([(1, signal, None), (far, quantity.premise, None)], -far)
        bound, reach = (
            high or low,
            2 * self._reach if quantity.premise and not quantity.premise.values.all() else 0,
        )
        assert bound
        is_exact = bool(low and high)
        is_simple = self.is_count and (quantity.nature.is_plain or quantity.is_strict) and len(tests) < 2
        is_structural = is_simple and (is_exact or (not low and bound.term == number(1)))
        ends = (low.term if low else None), (high.term if high else None)
        rule = bounded_rule(quantity.scope, [t.condition for t in tests], quantity.term, *ends)
        twin = quantity.nature.twin and (quantity.nature.twin, *ends)
        nature = replace(
            quantity.nature,
            stem=(quantity.scope, quantity.term),
            stem_price=quantity.price,
            twin=twin,
            naming=bound.price * isinstance(bound.term, s.Lookup),
            is_plain=quantity.nature.is_plain and len(tests) < 2 + is_exact and not _is_scaled(bound.term),
            is_structural=is_structural,
            is_total=quantity.nature.is_total and not (is_structural and bound.term == number(1)),
            grain=len(self.groups.keys) if is_exact else 0,
            is_fitted=not is_structural
            and (bound.most < math.inf or isinstance(bound.term, s.Number | s.Lookup)),
        )
        demand = Demand(
            signal, cases, self.groups.member[group[cases]], lows[cases], highs[cases], quantity.step, reach
        )
        price = quantity.price + self.filters.prices[f] + bound.price
        # To say that these must go with those is to say, less well, that they go with no others.
        price += prices.ODD * bool(low and len(tests) > 1 and self.groups.has_single_rows)
        most = bound.most
        if tests and price > prices.SIMPLE and len(cases) < len(values := signal.values[is_meant]):
            # The cases that the filter leaves out show how often chance would break the bound.
            broken = np.sum((values < lows[is_meant] - TOLERANCE) | (values > highs[is_meant] + TOLERANCE))
            rate = (broken - demand.broken.sum() + 1) / (len(values) - len(cases) + 2)
            most = min(most, -_UNLIKE * len(cases) * math.log1p(-rate))
        return Claim(rule, demand, float(price), nature, self.groups, group, float(most))
