"""Evidence from good solutions alone: the small changes that the hard rules allow, and nobody made."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.evidence.alternatives import THOROUGH
from unwritten.evidence.candidate import stated
from unwritten.learning.hard.study import Study
from unwritten.learning.preferences.evidence import Rated, Unrivalled
from unwritten.learning.preferences.likelihood import Choices
from unwritten.learning.preferences.ratings import chosen_among
from unwritten.rules.syntax import Rule

_MOST_CHANGES = 9000
_TRIES_PER_CELL = 3


def small_changes(examples: Sequence[Example], hard: Sequence[Rule], seed: int) -> Unrivalled:
    """Many changes mend the same violation, so together they count as no more than the decisions taken."""
    around = Study(examples, seed).neighbourhood
    changes = around.allowed(tuple(stated(rule, around.table) for rule in hard), (), THOROUGH).changes
    example = around.studied[changes.example]
    taken = np.array([e.values.sum() for e in examples])[np.unique(example)].sum()
    per_kind = changes.per_kind(changes.share)
    # A large change shares its decisions with many others of its kind, so the kind counts for less.
    usual_size = changes.per_kind(changes.sizes) / np.maximum(changes.per_kind(), 1)
    worth = np.minimum(per_kind, 2 * taken / usual_size.clip(2))
    worth *= min(1, taken / max(worth.sum(), 1e-9))
    weight = changes.share * (worth / np.maximum(per_kind, 1e-9))[changes.kind]
    # Each is kept with a chance that follows its weight, and then stands for those that are not.
    chance = np.minimum(1, weight * _MOST_CHANGES / max(weight.sum(), 1e-9))
    kept = np.flatnonzero(np.random.default_rng(seed).random(len(weight)) < chance)
    return Unrivalled.of(around.table, changes.delta[:, kept], example[kept], weight[kept] / chance[kept])


def changed_cells(rows: Sequence[Example], hard: Sequence[Rule], seed: int) -> Rated | None:
    """Each row of a table against itself with another of one column's values. None if none is allowed."""
    random, values = np.random.default_rng(seed), np.array([row.values for row in rows], float)
    levels = [np.unique(column[~np.isnan(column)]) for column in values.T]
    cells = np.argwhere(~np.isnan(values) & (np.array([len(some) for some in levels]) > 1))
    tries = random.permutation(np.repeat(cells, _TRIES_PER_CELL, 0))[:_MOST_CHANGES]
    tries = tries[np.argsort(tries[:, 0], kind="stable")]
    others = []
    for row, column in tries.tolist():
        changed, some = values[row].copy(), levels[column]
        changed[column] = some[
            (np.searchsorted(some, changed[column]) + random.integers(1, len(some))) % len(some)
        ]
        others.append(replace(rows[row], values=changed, chosen=False))
    allowed = np.flatnonzero(~amounts(hard, others).any(0))
    if not len(allowed):
        return None
    pairs = chosen_among([[replace(rows[tries[at, 0]], chosen=True), others[at]] for at in allowed.tolist()])
    weight = np.full(len(allowed), 1 / _TRIES_PER_CELL)
    return replace(pairs, likelihood=Choices(np.arange(len(allowed)), weight, tries[allowed, 0]))
