"""How a number differs between two linked groups of one row each: steps, and precedence."""

from collections.abc import Iterator

import numpy as np

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import shortfall
from unwritten.evidence.signals import Applied, Mix, Signal, Tally, absolute, present
from unwritten.grammar import prices
from unwritten.grammar.features import ORDERED, Feature
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.groups import Groups
from unwritten.grammar.links import Link, links, tabled_numbers
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, call, compare

_SMALLEST_GAP = 1e-6


def of_groups(groups: Groups) -> Iterator[Form]:
    vocabulary, terms = groups.vocabulary, [key.term for key in groups.keys]
    features = [
        f
        for f in vocabulary.features
        if f.kind in ORDERED and not f.is_length and f.axes <= groups.free and f.axes and f.term not in terms
    ]
    if groups.is_geometric or len(groups.slots) > 1 or not features:
        return
    if vocabulary.sifts and not groups.has_single_rows:
        return
    for link in links(groups, ranked=True):
        for feature in features if sum(move.steps for move in link.moves) < 2 else ():
            price = link.price + prices.DIFFERENCE + prices.choice(len(features)) + feature.surcharge
            if price <= vocabulary.most:
                yield from _differences(groups, link, feature, price)


def _differences(groups: Groups, link: Link, feature: Feature, price: float) -> Iterator[Form]:
    vocabulary = groups.vocabulary
    amounts = vocabulary.rows.values(feature.term)
    known, span = ~np.isnan(amounts), float(np.nanmax(amounts) - np.nanmin(amounts))
    if not span:
        return
    value, count = (
        Tally(len(groups), vocabulary.table.true, groups.slots[0], (factor,))
        for factor in (np.nan_to_num(amounts - np.nanmin(amounts)), known)
    )
    filled = present(count)
    both = Applied(lambda u, _: u[0] > 1.5, [Mix([(1, filled, link.first), (1, filled, link.second)])])
    rise = Mix([(1, value, link.second), (-1, value, link.first)])
    rows = groups.two_rows(feature.term, link.targets)
    scope = s.Scope(link.scope.binders + rows.binders, all_of([link.scope.condition, rows.condition]))
    later = groups.second(feature.term)
    term = s.Arithmetic("-", later, feature.term)
    options: list[tuple[s.Expression, Signal, float]] = [
        (term, rise, -np.inf),
        (call("abs", term), absolute(rise), 0),
    ]
    for difference, signal, least in options:
        yield Quantity(
            groups,
            difference,
            signal,
            price + 1,
            Nature("difference"),
            span,
            least,
            link.first,
            scope,
            premise=both,
            has_filters=False,
        )
    for limit, values in tabled_numbers(groups, link) if vocabulary.sifts else ():
        for difference, signal, _ in options:
            for side in (1, -1):
                # Where either group is empty, the bound moves out of reach.
                far = 2 * (span + float(np.abs(values).max())) + 1
                room = Mix([(side, signal, None), (-far, both, None)], far - side * values)
                demand = Demand.of(
                    room, np.arange(len(values)), groups.member[link.first], 0, np.inf, span, 2 * far
                )
                rule = s.Rule(scope, compare(difference, ">=" if side > 0 else "<=", limit))
                yield Claim(rule, demand, price + 1, Nature("difference"), groups, link.first)
    rises = rise.values[both.values > 0]
    signs: dict[s.Comparator, tuple[int, float]] = {
        "<": (1, _SMALLEST_GAP),
        "<=": (1, 0),
        ">": (-1, _SMALLEST_GAP),
        ">=": (-1, 0),
    }
    for sign, (side, gap) in signs.items():
        broken = np.sum(side * rises < gap - _SMALLEST_GAP / 2)
        if vocabulary.is_hopeful(shortfall(5.0 * broken, np.sum(rises != 0) / 2), price):
            # Where either group is empty, the bound moves out of reach.
            signal = Mix([(side, rise, None), (-2 * span - 1, both, None)], 2 * span + 1)
            demand = Demand.of(
                signal, np.arange(len(link.first)), groups.member[link.first], gap, np.inf, span, 4 * span + 2
            )
            rule = s.Rule(scope, compare(feature.term, sign, later))
            yield Claim(rule, demand, price - 1 + (not gap), Nature("order"), groups, link.first)
