"""The probability of each atom, given evidence."""

from dataclasses import dataclass

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Mask
from unwritten.learning.markov.enumeration import enumerated
from unwritten.learning.markov.features import Feature
from unwritten.learning.markov.network import Network
from unwritten.learning.markov.sampling import sampled
from unwritten.rules.syntax import Force
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found
from unwritten.solving.problem import Pin, Problem

EXACT_WORK = 2e8  # worlds times atoms and cases, over all parts of one size: a few seconds
_STARTS = 8  # of the sampler. How far their estimates differ gives the standard error
_START_WORK = 1.0


@dataclass(frozen=True, eq=False)
class Marginals:
    """Per atom, laid out as an example's values. An exact probability has no error."""

    probabilities: Floats
    errors: Floats
    is_exact: Mask


def pins_of(evidence: Floats) -> list[Pin]:
    return [Pin(place, float(evidence[place])) for place in np.flatnonzero(~np.isnan(evidence)).tolist()]


def marginals(problem: Problem, evidence: Floats, valid: Floats, effort: Effort) -> Marginals:
    """`evidence` is NaN for open atoms. `valid` is a world that agrees with it and keeps the hard rules."""
    found = Marginals(evidence.copy(), np.zeros(len(evidence)), np.ones(len(evidence), bool))
    places = np.flatnonzero(np.isnan(evidence))
    if not len(places):
        return found
    features = [Feature(problem.rows[rule], rule.force).given(evidence) for rule in problem.rules]
    network = Network(len(places), features, [rule.weight for rule in problem.rules])
    network = network.about(np.ones(len(places), bool))
    of_atom, of_case = network.parts
    sizes = np.bincount(of_atom)
    for size in np.unique(sizes).tolist():
        atoms = sizes[of_atom] == size
        work = int(atoms.sum() + (sizes[of_case] == size).sum()) * 2**size
        if size == 1 or (work <= EXACT_WORK and not effort.expired):
            found.probabilities[places[atoms]] = enumerated(network.about(atoms))
    if (rest := np.isnan(found.probabilities[places])).any():
        starts = _starts(problem, evidence, valid, effort)[places[rest]]
        estimates = sampled(network.about(rest), starts, effort)
        found.probabilities[places[rest]], found.errors[places[rest]] = estimates
        found.is_exact[places[rest]] = False
    return found


def _starts(problem: Problem, evidence: Floats, valid: Floats, effort: Effort) -> Floats:
    """(atoms, starts): valid worlds that lie far apart, so that chains which are stuck disagree."""
    random = np.random.default_rng(effort.seed)
    starts = (random.random((len(evidence), _STARTS)) < np.linspace(0.1, 0.9, _STARTS)).astype(float)
    if hard := [rule for rule in problem.rules if rule.force is Force.MUST]:
        problem = problem.only(hard)
        problem.fix(pins_of(evidence))
        limit = Limit(work=_START_WORK, deadline=effort.deadline).shared(2 * _STARTS)
        for start in starts.T:
            distance = problem.weighted(np.where(np.isnan(evidence), 1 - 2 * start, 0))
            near = problem.solve(limit, int(random.integers(2**31)), costs=[distance], near=valid)
            start[:] = near.values if isinstance(near, Found) else valid
    return starts
