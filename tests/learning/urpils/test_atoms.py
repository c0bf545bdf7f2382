from datetime import date, time

import numpy as np

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Column, Instance, Kind, Objects
from unwritten.ground.typecheck import typecheck
from unwritten.learning.urpils.atoms import atoms_over
from unwritten.learning.urpils.candidates import simple_candidates
from unwritten.learning.urpils.constraints import Pairwise, frames, rule_of
from unwritten.learning.urpils.search import batches_of
from unwritten.rules.parser import parse_rule
from unwritten.rules.printer import rule_text
from unwritten.rules.syntax import Decision, Dimension

ATTRIBUTES = {
    "team": Column(Kind.TEXT, ("red", "red", None)),
    "starts": Column(Kind.TIME, (time(7), time(9), time(9))),
    "hours": Column(Kind.NUMBER, (7.5, None, -2)),
    "senior": Column(Kind.BOOLEAN, (True, False, None)),
}
INSTANCE = Instance(
    (Decision("works", (Dimension("person", "person"), Dimension("day", "day"))),),
    {
        "person": Objects(Kind.TEXT, ("Ann", "Bo", "Cy"), ATTRIBUTES),
        "day": Objects(Kind.DATE, tuple(date(2025, 3, day) for day in (1, 2, 4))),
    },
)


def test_every_candidate_means_the_same_as_the_rule_that_is_written_for_it():
    (batch,) = batches_of(Examples((Example("1", INSTANCE, np.zeros(9, bool)),)))
    vocabulary = batch.vocabulary
    candidates = [*simple_candidates(vocabulary)] + [
        Pairwise(frame, (atom,), requires=False)
        for frame in frames(vocabulary)
        for atom in atoms_over(frame.variables, vocabulary)
    ]
    assert len(candidates) > 200
    for candidate in candidates:
        rule = parse_rule(rule_text(rule_of(candidate, vocabulary)))
        assert typecheck([rule], [INSTANCE]) == []
        scored, written = batch.extend(batch.empty, candidate), batch.empty.with_given(batch.ground(rule))
        assert (scored.excludes == written.excludes).all(), rule_text(rule)
        assert (scored.implies == written.implies).all(), rule_text(rule)
