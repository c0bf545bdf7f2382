"""Evidence from the columns `score`, `group` and `chosen`."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.learning.preferences.evidence import Rated, one_hot
from unwritten.learning.preferences.likelihood import Choices, Scores

Group = Sequence[Example]


def groups_of(examples: Sequence[Example]) -> list[Group]:
    """A group's name holds within one path, unless every example has a path of its own, as lists do."""
    apart = len({example.source for example in examples}) < len(examples)
    groups: dict[tuple[str, str], list[Example]] = {}
    for example in examples:
        if example.group is not None:
            groups.setdefault((example.source * apart, example.group), []).append(example)
    return list(groups.values())


def choices_in(examples: Sequence[Example]) -> tuple[list[Group], list[str]]:
    """The groups in which something was chosen over something else, and notes on the rest."""
    groups = groups_of(examples)
    if not groups:
        raise InputError(
            '"chosen" needs a column "group", which says which examples were chosen among', examples[0].source
        )
    telling = [group for group in groups if len({bool(example.chosen) for example in group}) == 2]
    if not telling:
        raise InputError("no group has both a chosen example and another one", examples[0].source)
    idle, loose = len(groups) - len(telling), sum(example.group is None for example in examples)
    notes = [f"groups left out, as all or none of their examples are chosen: {idle:,}"] * bool(idle)
    return telling, notes + [f"examples left out, as they have no group: {loose:,}"] * bool(loose)


def scores_in(examples: Sequence[Example]) -> tuple[list[Group], list[str]]:
    """The scored examples by group. Without groups to compare within, each is in a list of its own."""
    scored = [example for example in examples if example.score is not None]
    groups = [group for group in groups_of(scored) if len(group) > 1] or [[example] for example in scored]
    if len({example.score for group in groups for example in group}) < 2:
        raise InputError("every example has the same score, so none is preferred", examples[0].source)
    left = len(examples) - sum(map(len, groups))
    return groups, [f"examples left out, as they have no score or none to compare with: {left:,}"] * bool(
        left
    )


def chosen_among(groups: Sequence[Group]) -> Rated:
    """Where several examples of a group are chosen, each is a choice over those that are not."""
    examples: list[Example] = []
    rows: list[tuple[int, int, int]] = []
    for unit, group in enumerate(groups):
        others = [at for at, example in enumerate(group, len(examples)) if not example.chosen]
        winners = [at for at, example in enumerate(group, len(examples)) if example.chosen]
        rows += [(winner, other, unit) for winner in winners for other in others]
        examples += group
    winner, other, units = np.array(rows).T
    likelihood = Choices(winner, np.ones(len(rows)), units)
    return Rated(examples, likelihood, other, winner, one_hot(np.arange(len(examples)), len(examples)))


def scored(groups: Sequence[Group]) -> Rated:
    """Scores are compared within each group, so that a strict judge and a mild one can be pooled."""
    examples = [example for group in groups for example in group]
    unit = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    baseline = unit if len(groups) < len(examples) else 0 * unit
    sizes, own = np.bincount(baseline), np.arange(len(examples))
    means = csr_array((1 / sizes[baseline], (own, baseline)))
    scores = np.array([example.score for example in examples], float)
    target = (scores @ means)[baseline] - scores
    spread = float(target.std()) or 1.0
    # A few judges cannot be held out whole.
    unit = unit if len(groups) >= 10 else own
    likelihood = Scores(target / spread, unit, spread, 1 - len(sizes) / len(examples))
    return Rated(examples, likelihood, own, baseline, means)
