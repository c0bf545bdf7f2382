"""How many different values a group's rows have: rooms used, clubs drawn on, weekends worked."""

from collections.abc import Iterator

from unwritten.evidence.candidate import Nature
from unwritten.evidence.signals import Mix, present
from unwritten.grammar import prices
from unwritten.grammar.forms import Quantity
from unwritten.grammar.groups import Groups
from unwritten.grammar.vocabulary import MOST_GROUPS
from unwritten.rules import syntax as s
from unwritten.rules.build import count


def of_groups(groups: Groups) -> Iterator[Quantity]:
    vocabulary = groups.vocabulary
    most = min(vocabulary.most - 1, prices.MOST - 3)
    terms = [key.term for key in groups.keys]
    keys = [
        key
        for key, *_ in vocabulary.options
        if key.axes <= groups.free and not key.is_geometric and key.term not in terms
        if len(groups.free) > 1 or not key.axis  # or it would be the plain count
    ]
    for key in keys if not (groups.is_geometric or groups.has_single_rows) and len(groups.keys) < 3 else ():
        price = (
            groups.price + prices.DISTINCT + prices.choice(len(keys)) + prices.ODD * (key.price >= prices.ODD)
        )
        price += prices.ODD * (groups.is_nobodys and not key.axes.isdisjoint(groups.schema.times))
        is_free = key.variable not in [other.variable for other in groups.keys]
        if price > most or not is_free or vocabulary.count((*groups.keys, key)) > MOST_GROUPS:
            continue
        finer, matrix = groups.with_key(key)
        whole = None
        for test in [None, *finer.tests]:
            extra = (
                0
                if test is None
                else test.price - 1
                if key.step and test.axes == key.axes
                else test.price + 2
            )
            if price + extra > most:
                continue
            tests = [test] if test else []
            if key.term:
                term = s.Aggregate(s.Fold.DISTINCT, key.term, groups.rows(tests, key.term))
            else:
                term = count(key.binder, where=s.Aggregate(s.Fold.ANY, None, finer.rows(tests)))
            signal = Mix([(1, present(finer.tally(tests)), matrix)])
            nature = Nature("distinct", is_total=groups.is_total, ties=True)
            wider = (groups.tally(tests),) * bool(key.term) + ((whole,) if whole else ())
            yield Quantity(
                groups, term, signal, price + extra, nature, least=1, wider=wider, top=key.sizes.max()
            )
            whole = whole or signal
