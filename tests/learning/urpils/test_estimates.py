import math
from itertools import product

import numpy as np
import pytest

from unwritten.learning.codes import universal
from unwritten.learning.urpils import estimates


def brute_force(excludes, implies):
    def valid(true):
        return not (excludes[true][:, true].any() or implies[true][:, ~true].any())

    return math.log2(sum(valid(np.array(true)) for true in product([False, True], repeat=len(excludes))))


def random_clauses(rng, size, density):
    excludes = np.triu(rng.random((size, size)) < density, 1)
    return excludes | excludes.T, (rng.random((size, size)) < density) & ~np.eye(size, dtype=bool)


@pytest.mark.parametrize("seed", range(20))
def test_components_of_under_five_decisions_are_counted_exactly(seed):
    rng = np.random.default_rng(seed)
    part = rng.permutation([0, 0, 0, 0, 1, 1, 1, 2])
    excludes, implies = (clauses & (part == part[:, None]) for clauses in random_clauses(rng, 8, 0.3))
    assert estimates.pairwise_assignments(excludes, implies) == pytest.approx(brute_force(excludes, implies))


@pytest.mark.parametrize("seed", range(20))
def test_larger_components_of_exclusions_get_a_lower_bound(seed):
    excludes, _ = random_clauses(np.random.default_rng(seed), 8, 0.4)
    none = np.zeros_like(excludes)
    exact = brute_force(excludes, none)
    assert exact - 1 < estimates.pairwise_assignments(excludes, none) <= exact + 1e-9


def test_a_decision_that_is_never_true_costs_nothing():
    assert estimates.pairwise_assignments(np.diag([True, False, False]), np.zeros((3, 3), bool)) == 2


def test_a_count_leaves_a_sum_of_binomials():
    assert 2 ** estimates.count_assignments(6, 2, 3) == pytest.approx(15 + 20)


def test_several_counts_leave_their_sum_over_the_square_of_their_number():
    assert 2 ** estimates.combined_assignments(None, [math.log2(100), math.log2(101)]) == pytest.approx(51)


def test_pairwise_constraints_cap_a_count_and_are_one_more_constraint():
    assert estimates.combined_assignments(500, [900]) == 499


def test_flips_start_at_none_and_never_pass_the_number_of_decisions():
    assert estimates.flips(np.array([0, 1, 2, 100, 1e6]), 100).tolist() == [0, 1, 2, 63, 100]


def test_an_error_costs_its_number_and_its_place():
    bits = estimates.error_bits(np.array([1.0, 0.0]), 64)
    assert bits == pytest.approx([universal(2) + 6, universal(1)])


def test_breaking_more_clauses_is_never_cheaper():
    bits = estimates.error_bits(np.arange(2000.0), 64)
    assert np.diff(bits).min() >= 0
    assert bits[-1] > 64
