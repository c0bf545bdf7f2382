"""Which examples are learned from, and as what kind of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example, Examples
from unwritten.errors import InputError
from unwritten.evidence.sample import draw
from unwritten.learning.preferences.ratings import Group, choices_in, scores_in
from unwritten.rules.syntax import Rule, Sort

# Rules are selected on at most so many examples, with so many cells of a table, or decisions over dimensions.
_MOST_EXAMPLES, _MOST_CELLS, _MOST_DECISIONS = 30_000, 1_500_000, 400_000


class Told(Enum):
    """What the data say of their examples."""

    SCORES = "scores"
    CHOICES = "choices"
    GOOD = "solutions"  # only that they are good


@dataclass(frozen=True)
class Study:
    told: Told
    groups: Sequence[Group]
    notes: Sequence[str]

    @staticmethod
    def of(examples: Examples, hard: Sequence[Rule]) -> "Study":
        usable, notes = _usable(examples)
        if any(example.score is not None for example in usable):
            groups, more = scores_in(usable)
            return Study(Told.SCORES, groups, notes + more)
        if all(example.chosen is None for example in usable):
            return Study(Told.GOOD, [[example] for example in usable], notes)
        # An option that is not allowed was not passed over for its cost.
        broken = np.any(amounts(hard, usable), 0)
        options = [e for e, is_broken in zip(usable, broken, strict=True) if e.chosen or not is_broken]
        if len(options) < len(usable) and all(example.chosen for example in options):
            raise InputError(
                "every option that was not chosen breaks a hard rule, so no choice shows a preference. "
                'Put "prefer 1:" before the given rules that may be broken'
            )
        if len(options) < len(usable):
            notes.append(f"options left out, as they break a hard rule: {len(usable) - len(options):,}")
        groups, more = choices_in(options)
        return Study(Told.CHOICES, groups, notes + more)

    def affordable(self, seed: int) -> list[Group]:
        """As many groups as a search can afford, at random but in their order."""
        order = np.random.default_rng(seed).permutation(len(self.groups))
        sizes = np.array([[len(group), sum(e.instance.width for e in group)] for group in self.groups])
        most = _MOST_DECISIONS if self.groups[0][0].instance.decisions[0].dimensions else _MOST_CELLS
        fitting = int((sizes[order].cumsum(0) <= (_MOST_EXAMPLES, most)).all(1).sum())
        return [self.groups[at] for at in sorted(order[: max(fitting, 2)].tolist())]

    def favourites(self, groups: Sequence[Group], seed: int) -> list[Example]:
        """The chosen examples, or the better half; no more than the hard learner would look at."""
        examples = [example for group in groups for example in group]
        if self.told is Told.SCORES:
            good = sorted(examples, key=lambda example: -(example.score or 0))[: len(examples) // 2]
        else:
            good = [example for example in examples if example.chosen is not False]
        return [good[at] for at in draw(good, np.arange(len(good)), np.zeros(0, np.int64), seed)]


def _usable(examples: Examples) -> tuple[list[Example], list[str]]:
    """An empty number would count as 0, which is seldom what it means."""
    valid = [example for example in examples if example.valid is not False]
    if not valid:
        raise InputError("every example is marked invalid. Preferences are learned from the valid ones")
    spans = valid[0].instance.spans
    numbers = [spans[d.name].start for d in examples.decisions if d.sort in (Sort.INTEGER, Sort.REAL)]
    whole = [example for example in valid if not numbers or not np.isnan(example.values[numbers]).any()]
    if not whole:
        raise InputError(
            "every row has an empty number. Fill them in, or list the other columns in --columns"
        )
    return whole, [f"rows left out, as a number in them is empty: {len(valid) - len(whole):,}"] * (
        len(whole) < len(valid)
    )
