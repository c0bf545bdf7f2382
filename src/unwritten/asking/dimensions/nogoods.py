"""Candidates that name their decisions one by one, for a refusal that no form of the grammar explains."""

from collections.abc import Iterator
from itertools import combinations

from unwritten.asking.dimensions.ladders import Ladder
from unwritten.asking.questions import Valid
from unwritten.data.constants import constant
from unwritten.grammar.schema import Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import any_of


def nogoods(schema: Schema, refused: Valid) -> Iterator[Ladder]:
    """Never just these decisions; and the same for any object in the place of one that they all share."""
    picks = refused.true + refused.false
    shared = [axis for axis in schema.axes if len({pick[axis.index] for pick in picks}) == 1]
    for lifted in (some for size in range(len(shared), -1, -1) for some in combinations(shared, size)):
        atoms = [
            schema.atom({axis: constant(pick[axis.index]) for axis in schema.others(*lifted)}, lifted)
            for pick in picks
        ]
        true, false = atoms[: len(refused.true) - (not refused.false)], atoms[len(refused.true) :]
        conclusion = any_of(*false) if false else s.Not(atoms[-1])
        body = s.Implies(s.And(tuple(true)) if true[1:] else true[0], conclusion) if true else conclusion
        yield Ladder.of(s.Rule(schema.scope(lifted), body), 0.2 if lifted else 0.1)
