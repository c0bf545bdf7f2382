"""Candidate preferences, generated from the shape of the data."""

from unwritten.errors import InputError
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.preferences.candidates import patterns, quantities
from unwritten.learning.preferences.candidates.columns import Columns
from unwritten.learning.preferences.candidates.conditions import Conditions
from unwritten.learning.preferences.candidates.family import Family
from unwritten.learning.sample import Sample, is_learnable


def families(sample: Sample) -> list[Family]:
    """The simplest first."""
    decisions = sample.examples[0].instance.decisions
    if not any(decision.dimensions for decision in decisions):
        found = list(Columns(sample).families())
    elif is_learnable(decisions):
        conditions = Conditions(Schema(sample))
        kinds = (quantities.prices, quantities.loads, patterns.sequences, patterns.rests, patterns.company)
        found = [family for kind in kinds for family in kind(conditions)]
    else:
        raise InputError("preferences are discovered for one decision, or for a table. List some in --given")
    return sorted(found, key=lambda family: family.price)
