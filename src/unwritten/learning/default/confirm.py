"""A second look at rules whose evidence was scaled up from a few examples.

Among thousands of candidates, some are lucky in the examples that were studied. Other examples show which.
"""

from unwritten.learning.candidates.candidate import Candidate, Trait, restated
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.default.pool import Pool
from unwritten.learning.default.selection import MARGIN, Selection
from unwritten.learning.default.weighing import Evidence, weigh
from unwritten.learning.sample import FEWEST_STUDIED, Sample

# Luck does not pay for a rule this many times over.
_AMPLE = 6


def unconfirmed(selection: Selection) -> dict[Candidate, Evidence]:
    """The accepted rules that do not pay when other examples are studied, with their evidence there."""
    doubtful = [
        c
        for c, evidence in selection.accepted.items()
        if evidence.bits < _AMPLE * (c.price + MARGIN) and Trait.STRUCTURAL not in c.traits
    ]
    if not doubtful or len(selection.sample) < 2 * FEWEST_STUDIED or selection.effort.expired:
        return {}
    schema = Schema(Sample(selection.sample.examples[::-1]))
    twins = {c: restated(schema, c) for c in [*selection.given, *selection.accepted]}
    second = Selection(Pool(schema, selection.effort), [twins[c] for c in selection.given])
    second.accepted = {twins[c]: evidence for c, evidence in selection.accepted.items()}
    again = {c: weigh(twins[c], second.alternatives(without=twins[c]), schema.sample) for c in doubtful}
    return {c: evidence for c, evidence in again.items() if selection.gain(c, evidence) <= 0}
