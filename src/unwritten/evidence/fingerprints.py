"""An order of objects, dimensions and examples that follows from the data, whatever their names and order.

Random draws are made in this order, so that renaming or reordering the data changes no rule. Each object's
fingerprint is refined from those of the objects that it occurs with (Weisfeiler and Leman, 1968).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Kind
from unwritten.evidence.sample import Sample
from unwritten.ground.arrays import groups
from unwritten.ground.rows import Ints
from unwritten.ground.stack import Facts, SetArrays

Prints = NDArray[np.uint64]

_ROUNDS = 3


@dataclass(frozen=True)
class Order:
    examples: Ints
    dimensions: list[int]
    ranks: dict[str, Ints]  # per set: each object's place within its example


def canonical_order(sample: Sample) -> Order:
    stack, true = sample.stack, sample.table()
    prints = {objects.name: _own(objects) for objects in sample.sets}
    tables = [[(objects.name, rows) for objects, rows in zip(sample.sets, true.objects, strict=True)]]
    tables += [
        [(c.set, c.objects) for c in relation.columns.values() if c.set in prints and c.objects is not None]
        for relation in stack.relations.values()
    ]
    for _ in range(_ROUNDS):
        refined = {name: _mixed(own) for name, own in prints.items()}
        for table in filter(None, tables):
            roles = [np.uint64([name for name, _ in table[:k]].count(table[k][0])) for k in range(len(table))]
            rows = _added([_mixed(prints[n][at] + role) for (n, at), role in zip(table, roles, strict=True)])
            for (name, at), role in zip(table, roles, strict=True):
                np.add.at(refined[name], at, _mixed(rows + role))
        prints = refined
    examples, ranks = np.zeros(len(sample), np.uint64), {}
    for name, own in prints.items():
        objects = stack.sets[name]
        np.add.at(examples, objects.member, own)
        ranks[name] = np.argsort(np.lexsort([own, objects.member])) - objects.starts[objects.member]
    dimensions = sorted(range(len(sample.sets)), key=lambda k: int(prints[sample.sets[k].name].sum()))
    return Order(np.argsort(examples, kind="stable"), dimensions, ranks)


def _own(objects: SetArrays) -> Prints:
    def hashed(facts: Facts) -> Prints:
        values = np.nan_to_num(facts.values[:-1], nan=0.123) + 0.0
        if facts.kind is Kind.TEXT:  # of a name, only how many objects share it
            group = groups([objects.member, values])[1]
            values = np.bincount(group, minlength=1)[group].astype(float)
        return _mixed(values.view(np.uint64))

    size = _mixed(objects.sizes[objects.member].astype(np.uint64))
    return _added([size, *map(hashed, (objects.labels, *objects.attributes.values()))])


def _added(parts: Sequence[Prints]) -> Prints:
    return np.asarray(np.sum(parts, 0, np.uint64))


def _mixed(values: Prints) -> Prints:
    """The finaliser of SplitMix64."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))
