"""Where each method takes its candidates from, and how it chooses among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.findings import Effort
from unwritten.learning.candidates import basic_sources, further_sources, generate
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.preferences.candidates import families
from unwritten.learning.preferences.candidates.family import Family, as_written
from unwritten.learning.preferences.selection import Selector, all_of_them, by_growing, by_one_norm
from unwritten.learning.sample import Sample, is_learnable
from unwritten.rules.syntax import Force, Model, Rule, Status

# A person who lists no more preferences than this means them all. A longer list is one of candidates.
_MOST_MEANT = 12
# In bits: about what the simplest generated candidates cost, and what a hunch of the hard learner's does.
_GIVEN_PRICE, _HUNCH_PRICE = 0.0, 10.0


@dataclass(frozen=True)
class Source:
    method: str
    stated: Sequence[Rule]
    refused: frozenset[Rule]
    hunches: Sequence[Rule]  # hard rules that fell short, which may be preferences

    @staticmethod
    def of(method: str, given: Model | None, hunches: Sequence[Rule]) -> "Source":
        soft = [rule for rule in given.rules if rule.force is not Force.MUST] if given else []
        stated = [rule for rule in soft if rule.status is Status.ON]
        if method == "weights" and not stated:
            raise InputError(
                '--method weights needs preferences to weigh. Write some "prefer" lines for --given'
            )
        if method == "auto":
            method = "combined" if not stated else "weights" if len(stated) <= _MOST_MEANT else "l1"
        return Source(method, stated, frozenset(r for r in soft if r.status is Status.OFF), hunches)

    @property
    def selector(self) -> Selector:
        return {"weights": all_of_them, "combined": by_growing}.get(self.method, by_one_norm)

    @property
    def discovers(self) -> bool:
        return self.method in ("combined", "two-step") or not self.stated

    def families(self, sample: Sample, good: Sequence[Example], effort: Effort) -> list[Family]:
        """`good` examples are those that the hard learner's generator is run on."""
        found = [as_written(replace(rule, comment=""), _GIVEN_PRICE) for rule in self.stated]
        if not self.discovers:
            return found
        found += [as_written(replace(rule, status=Status.ON), _HUNCH_PRICE) for rule in self.hunches]
        if self.method != "two-step" or not is_learnable(good[0].instance.decisions):
            return found + families(sample)
        schema = Schema(Sample(good))
        for candidate in generate([*basic_sources(schema), *further_sources(schema)], effort):
            found += [
                as_written(replace(rule, force=Force.PREFER), candidate.price) for rule in candidate.rules
            ]
        return found
