"""The cases that best show what a rule is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from unwritten.checking.verdict import Where, judged
from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.ground.rows import Ints
from unwritten.reporting.reach import looked_at
from unwritten.rules import syntax as s
from unwritten.rules.build import any_of, compare
from unwritten.rules.expand import expanded, run_limit

_EXAMPLES = 200  # how far to look for a telling case, in all
_DECISIONS = 200_000  # and in large examples, whose decisions add up to this
_SAMPLE = 12  # of cases that are equally telling, the fullest of this many is drawn
_MARKED = 2000  # broken cases in one picture


@dataclass(frozen=True, eq=False)
class Marks:
    """Cases of a rule in one example. `where` is empty unless there is just one."""

    example: Example
    where: Where
    decisions: Ints  # positions in the example's values


def telling_case(rule: s.Rule, examples: Sequence[Example]) -> Marks | None:
    """A case that is kept although its "if" holds or its bound is reached; failing that, any that is kept."""
    examples = examples[: min(_EXAMPLES, 1 + _DECISIONS // max(examples[0].instance.width, 1))]
    for denial in _denials(rule, examples[0].instance.decisions):
        for some in (examples[:1], examples[1:]):  # the first is nearly always enough
            for example, wheres in _broken(denial, some, 4 * _SAMPLE):
                is_judged = rule.force is not s.Force.MINIMISE and rule.weight > 0
                broken = [where for _, all_ in _broken(rule, [example] * is_judged) for where in all_]
                # The first and last cases lie in corners, without neighbours on all sides.
                kept = [where for where in [*wheres[1:], wheres[0]] if where not in broken][:_SAMPLE]
                found = [
                    Marks(example, *pair) for pair in zip(kept, looked_at(rule, example, kept), strict=True)
                ]
                if found:
                    return max(found, key=lambda marks: np.count_nonzero(example.values[marks.decisions]))
    return None


def broken_cases(rule: s.Rule, example: Example) -> Marks:
    """All of them at once."""
    wheres = [where for _, some in _broken(rule, [example], _MARKED) for where in some]
    return Marks(
        example, {}, np.unique(np.concatenate([np.zeros(0, int), *looked_at(rule, example, wheres)]))
    )


def each_case(rule: s.Rule, example: Example, wheres: Sequence[Where]) -> list[Ints]:
    """The decisions that each of these broken cases looks at. A run that is too long is one case."""
    if not run_limit(rule.body):
        return looked_at(rule, example, wheres)
    windows = [where for _, some in _broken(rule, [example]) for where in some]
    runs: dict[tuple[Value, ...], list[Ints]] = {tuple(where.values()): [] for where in wheres}
    own: list[Ints] = []
    for window, decisions in zip(windows, looked_at(rule, example, windows), strict=True):
        (own := runs.get(tuple(window.values()), own)).append(decisions)
    return [np.unique(np.concatenate(some)) for some in runs.values()]


def _denials(rule: s.Rule, decisions: tuple[s.Decision, ...]) -> Iterator[s.Rule]:
    """Rules that are broken in the cases worth showing, from the best cases to all of them."""
    plain, run = expanded(rule, decisions), run_limit(rule.body)
    if run and run.fold is s.Fold.LONGEST_RUN and isinstance(rule.body, s.Compare):
        yield s.Rule(rule.scope, compare(rule.body.operands[0], "<", run.limit))
    match plain.body if rule.force is not s.Force.MINIMISE else None:
        case s.Implies(premise) | s.Not(s.And((premise, *_))):
            yield s.Rule(plain.scope, s.Not(premise))
        case s.Compare(operands, operators) if {"<=", ">="}.issuperset(operators) and not run:
            yield s.Rule(plain.scope, s.Not(any_of(*(compare(a, "=", b) for a, b in pairwise(operands)))))
    yield s.Rule(plain.scope, s.Truth(False))


def _broken(
    rule: s.Rule, examples: Sequence[Example], most: int | None = None
) -> Iterator[tuple[Example, list[Where]]]:
    """The examples with broken cases, and those cases: all, or this many from all over the example."""
    for one in judged([replace(rule, force=s.Force.MUST)], examples):
        row, layer = np.nonzero(one.rows.excess(one.batch.values))
        cases = one.rows.case[row]
        owners = one.batch.example[one.rows.member[cases], layer]
        for k in np.unique(owners[owners >= 0]).tolist():
            own = np.unique(cases[owners == k])
            yield examples[k], [one.rows.binding(case) for case in own[:: -(-len(own) // (most or len(own)))]]
