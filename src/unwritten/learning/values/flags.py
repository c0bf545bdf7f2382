"""A column such as `on` or `setup`, which says again whether an amount is more than 0."""

from collections.abc import Iterator, Sequence

import numpy as np

from unwritten.data.constants import constant
from unwritten.findings import Finding
from unwritten.grammar.values.study import Study
from unwritten.learning.values.search import MARGIN
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, each
from unwritten.rules.walk import descendants, substitute


def links(study: Study) -> Iterator[Finding]:
    """A row has the flag's one label if its amount is more than 0, and perhaps only then."""
    first = study.examples[0].instance
    for value in (x for x in study.values if x.is_amount):
        line = value.line
        others = [x for x in study.decision.dimensions if x not in line.dimensions]
        if len(others) != 1 or len(labels := first.sets[others[0].set].labels) != 2:
            continue
        if any(example.instance.sets[others[0].set].labels != labels for example in study.examples):
            continue
        axes, flag = first.axes(line), study.decision.dimensions.index(others[0])
        rows = np.concatenate(
            [x.tensor(study.decision).transpose(*axes, flag).reshape(-1, 2) for x in study.examples]
        )
        is_some = np.concatenate([x.tensor(line).ravel() for x in study.examples]) > 0
        scope = s.Scope(tuple(each(study.variables[x].name, x.set) for x in line.dimensions))
        some = compare(value.term.syntax, ">", s.Number(0))
        for label, has in zip(labels, rows.T > 0, strict=True):
            # By chance, each row with an amount would have the label as often as any row does.
            bits = (
                -float(is_some.sum() * np.log2(has[rows.any(1)].mean()))
                if has[is_some].all() and has.any()
                else 0
            )
            if bits > 2 * MARGIN:
                atom = substitute(study.atom, {study.variables[others[0]].name: constant(label)})
                yield Finding(
                    s.Rule(scope, s.Iff(atom, some) if (has == is_some).all() else s.Implies(some, atom)),
                    bits,
                )


def without_echoes(found: Sequence[Finding], linked: Sequence[Finding]) -> list[Finding]:
    """What the flags keep follows from the rules on the amounts, unless it limits how many are set."""

    def is_count(rule: s.Rule) -> bool:
        folds = [x.fold for x in descendants(rule) if isinstance(x, s.Aggregate)]
        return folds == [s.Fold.COUNT]

    return [x for x in found if not linked or is_count(x.rule)]
