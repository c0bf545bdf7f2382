"""Where each method takes its candidates from, and how it chooses among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.evidence.sample import is_learnable
from unwritten.findings import Effort
from unwritten.learning.hard.study import Study, Tier, on_this_machine
from unwritten.learning.preferences.columns import Columns
from unwritten.learning.preferences.evidence import Evidence
from unwritten.learning.preferences.family import Family, as_written
from unwritten.learning.preferences.selection import Selector, all_of_them, by_growing, by_one_norm
from unwritten.learning.preferences.softening import MOST, softened, vocabulary_of
from unwritten.rules.syntax import Force, Model, Rule, Status

# A person who lists no more preferences than this means them all. A longer list is one of candidates.
_MOST_MEANT = 12
# In bits: about what the simplest generated candidates cost, and what a hunch of the hard learner's does.
_GIVEN_PRICE, _HUNCH_PRICE = 0.0, 10.0
_PLAIN = 7.5


@dataclass(frozen=True)
class Source:
    method: str
    stated: Sequence[Rule]
    refused: frozenset[Rule]
    hunches: Sequence[Rule]  # hard rules that fell short, which may be preferences
    most: float = MOST  # bits: the dearest form that is discovered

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

    def narrowed(self, found: Sequence[Rule]) -> "Source":
        """For a second look, at what only whole rivals show. That is some plain total, beside those found."""
        return replace(self, hunches=found, most=_PLAIN)

    @property
    def selector(self) -> Selector:
        return {"weights": all_of_them, "combined": by_growing}.get(self.method, by_one_norm)

    @property
    def discovers(self) -> bool:
        return self.method in ("combined", "two-step") or not self.stated

    def families(self, evidence: Evidence, good: Sequence[Example], effort: Effort) -> Iterator[Family]:
        """`good` examples are those that the two-step method sifts the hard learner's candidates by."""
        yield from (as_written(replace(rule, comment=""), _GIVEN_PRICE) for rule in self.stated)
        if not self.discovers:
            return
        yield from (as_written(replace(rule, status=Status.ON), _HUNCH_PRICE) for rule in self.hunches)
        if self.method != "two-step" or not is_learnable(good[0].instance.decisions):
            yield from discovered(evidence, self.most)
            return
        study = Study(good, effort.seed)
        tiers = (on_this_machine(study, tier, effort) for tier in (Tier.PLAIN, Tier.ALL))
        for candidates in chain.from_iterable(tiers):
            yield from (as_written(rule, one.price) for one in candidates for rule in one.rules)


def discovered(evidence: Evidence, most: float = MOST) -> Iterator[Family]:
    decisions = evidence.examples[0].instance.decisions
    if not any(decision.dimensions for decision in decisions):
        return iter(sorted(Columns(evidence.examples).families(), key=lambda family: family.price))
    if len(decisions) > 1 or not is_learnable(decisions):
        raise InputError("preferences are discovered for one decision, or for a table. List some in --given")
    return softened(vocabulary_of(evidence.table, most))
