"""Which candidates are preferences: by the 1-norm, or by growing a set. Only some rows may be seen."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.preferences.likelihood import Likelihood, folds
from unwritten.learning.preferences.pool import Pool
from unwritten.learning.preferences.search import MOST_RULES, Fit, Search, promise
from unwritten.learning.preferences.weights import loss, minimised
from unwritten.rules.syntax import Rule

# A rule must save this many bits beyond its price. Random choices then give one about once in fifty runs.
_MARGIN = 3.0
# A search holds this many amounts, but never fewer candidates than this.
_CELLS, _FEWEST = 1_500_000, 150
_ROUNDS, _STEPS = 10, 6
# In nats: Akaike's price for a term, and about twice what each idle candidate then saves by luck.
_MINOR_PRICE, _MINOR_FEE = 1.0, 0.15
# The penalties of the 1-norm, as shares of the one at which every weight is zero.
_SHARES = np.geomspace(0.5, 0.004, 8)


@dataclass(frozen=True, eq=False)
class _View:
    """A pool, on the rows that may be seen."""

    pool: Pool
    rows: Mask
    likelihood: Likelihood

    @property
    def prices(self) -> Floats:
        """In nats, and so that the candidates' prior chances add up to less than one."""
        nats = self.pool.prices * math.log(2)
        return np.asarray(nats + logsumexp(-nats) + _MARGIN * math.log(2))

    def dense(self, which: Ints) -> Floats:
        return np.ascontiguousarray(self.pool.dense(which)[:, self.rows])

    def shortlist(self, chosen: Ints, costs: Floats) -> Ints:
        """The chosen candidates, then the cheapest, and those that would add most to the chosen."""
        size, prices = max(_FEWEST, _CELLS // len(self.likelihood)), self.prices
        amounts = self.pool.amounts if self.rows.all() else self.pool.amounts[:, self.rows]
        saved = promise(amounts, amounts.power(2), self.dense(chosen), costs, self.likelihood)
        cheapest, best = np.argsort(prices, kind="stable"), np.argsort(prices - saved, kind="stable")
        listed = dict.fromkeys([*chosen.tolist(), *cheapest[: size // 2].tolist(), *best[:size].tolist()])
        return np.array(list(listed)[: size + len(chosen)], np.int64)

    def search(self, listed: Ints, effort: Effort) -> Search:
        return Search(self.dense(listed), self.prices[listed], self.likelihood, effort)

    def rules(self, chosen: Ints) -> list[Rule]:
        return [self.pool.candidates[at].rule for at in chosen.tolist()]


Selector = Callable[[Pool, Mask, Effort], list[Rule]]


def _view(pool: Pool, rows: Mask) -> _View:
    return _View(pool, rows, pool.evidence.likelihood.take(rows))


def all_of_them(pool: Pool, rows: Mask, effort: Effort) -> list[Rule]:
    return [candidate.rule for candidate in pool.candidates]


def by_growing(pool: Pool, rows: Mask, effort: Effort) -> list[Rule]:
    """The combined approach: select, extend what was selected, and select again."""
    view, chosen, costs = _view(pool, rows), np.zeros(0, np.int64), np.zeros(rows.sum())
    extended: set[int] = set()
    for _ in range(_ROUNDS if len(pool) else 0):
        listed = view.shortlist(chosen, costs)
        search = view.search(listed, effort)
        fit = search.grown(search.fit(range(len(chosen))), _STEPS)
        before, chosen, costs = chosen, listed[list(fit.chosen)], fit.costs
        if effort.expired or {*before} == {*chosen}:
            break
        new = [view.pool.candidates[at] for at in chosen.tolist() if at not in extended]
        extended.update(chosen.tolist())
        view = _view(view.pool.extended((f for parent in new for f in parent.extensions()), effort), rows)
    return view.rules(_with_minor_terms(view, chosen, effort))


def _with_minor_terms(view: _View, chosen: Ints, effort: Effort) -> Ints:
    """In a survey most columns matter a little. None of them pays its price alone, but together they do."""
    plain = [at for at, candidate in enumerate(view.pool.candidates) if candidate.is_plain]
    if not plain or not len(chosen):
        return chosen
    listed = np.array(list(dict.fromkeys([*chosen.tolist(), *plain])))
    prices = np.where(np.isin(listed, plain), _MINOR_PRICE, view.prices[listed])
    search = Search(view.dense(listed), prices, view.likelihood, effort, refunded=False)
    few = search.fit(range(len(chosen)))
    many = search.grown(search.exchanged(few), MOST_RULES)
    fee = _MARGIN * math.log(2) + _MINOR_FEE * len(plain)
    return listed[list(many.chosen)] if many.total + fee < few.total else chosen


def by_one_norm(pool: Pool, rows: Mask, effort: Effort) -> list[Rule]:
    """The 1-norm keeps some stand-ins for the true rules, so those that do not pay their price go after."""
    if not len(pool):
        return []
    view = _view(pool, rows)
    listed = view.shortlist(np.zeros(0, np.int64), np.zeros(rows.sum()))
    search = view.search(listed, effort)
    fit: Fit = search.fit(np.flatnonzero(_sparse_weights(search, effort)).tolist())
    return view.rules(listed[list(search.grown(search.exchanged(fit), _STEPS).chosen)])


def _sparse_weights(search: Search, effort: Effort) -> Floats:
    """With the penalty that has the least loss on rows held out. A dearer candidate is penalised more."""
    amounts, likelihood = search.amounts, search.likelihood
    each = np.sqrt((amounts**2).mean(1) * search.prices) + 1e-9
    highest = np.max(-(amounts @ loss(np.zeros(len(likelihood)), likelihood)[1]) / each, initial=0)

    def path(rows: Mask, steps: int) -> list[Floats]:
        found, some, rest = [np.zeros(len(amounts))], amounts[:, rows], likelihood.take(rows)
        for share in _SHARES[:steps]:
            lasso = share * highest * rows.mean() * each
            found.append(found[-1] if effort.expired else minimised(some, rest, found[-1], 1e-4, lasso))
        return found

    losses = np.zeros(len(_SHARES) + 1)
    for held in folds(likelihood, 3, effort.seed):
        losses += [loss(w @ amounts[:, held], likelihood.take(held))[0] for w in path(~held, len(_SHARES))]
    return path(np.ones(len(likelihood), bool), int(losses.argmin()))[-1]
