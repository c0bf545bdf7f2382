"""Shorter rows with the same values.

A fair share compares one person's count with everyone's, so each of its rows has a term for every decision.
The solver spends minutes on what would take it a second, if such rows were posted as they are grounded.
"""

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.rows import Floats, Ints
from unwritten.solving.formula import Formula
from unwritten.solving.linear import Linear

_LONG = 100  # terms in a row, on average
_CROWDED = 4  # rows with a term for each variable, on average
_DUST = 1e-13  # what is left of `(1 - share) + share - 1`


def thinned(formula: Formula, matrix: csr_array, offsets: Floats) -> tuple[csr_array, Floats]:
    """Forms over the formula's variables, to which it may add."""
    if _is_dense(matrix):
        matrix, offsets = _without_totals(formula, matrix, offsets)
    return _merged(formula, matrix) if _is_dense(matrix) else matrix, offsets


def _is_dense(matrix: csr_array) -> bool:
    is_long = matrix.nnz > _LONG * matrix.shape[0]
    return bool(is_long and matrix.nnz >= _CROWDED * np.count_nonzero(np.bincount(matrix.indices)))


def _without_totals(formula: Formula, matrix: csr_array, offsets: Floats) -> tuple[csr_array, Floats]:
    """A sum that the hard rules settle, such as a day's cover, becomes a constant."""
    used = np.unique(matrix.indices)
    if len(used) * matrix.shape[0] > 2 * matrix.nnz:
        return matrix, offsets
    column = np.full(matrix.shape[1], -1)
    column[used] = np.arange(len(used))
    factors, constants = matrix[:, used].toarray(), offsets.astype(np.longdouble)
    zeros = [variable for variables, total in formula.totals if not total for variable in variables]
    is_zero = np.isin(np.arange(len(column)), zeros)
    factors[:, is_zero[used]] = 0
    for variables, total in formula.totals:
        own = column[[variable for variable in variables if not is_zero[variable]]]
        if len(own) and own.min() >= 0:
            usual, factors[:, own] = _less_usual(factors[:, own])
            constants += usual.astype(np.longdouble) * total
    return _over(used, factors, matrix.shape[1]), constants.astype(float)


def _merged(formula: Formula, matrix: csr_array) -> csr_array:
    """Variables that have the same factor in every row, such as one person's decisions, become their sum.

    What a row has of most of these sums, it then has of their total instead.
    """
    used = np.unique(matrix.indices)
    columns = matrix[:, used].T.tocsr()
    alike: dict[object, list[int]] = {}
    for variable, start, stop in zip(used.tolist(), columns.indptr, columns.indptr[1:], strict=False):
        key = columns.indices[start:stop].tobytes(), columns.data[start:stop].tobytes()
        alike.setdefault(key, []).append(variable)
    if len(alike) * _CROWDED > len(used) or not formula.units.keys().isdisjoint(used.tolist()):
        return matrix
    sums = [formula.named(Linear(some, [1] * len(some))) for some in alike.values()]
    usual, factors = _less_usual(matrix[:, [some[0] for some in alike.values()]].toarray())
    total = formula.named(Linear(sums, [1] * len(sums)))
    return _over(np.array([*sums, total]), np.column_stack([factors, usual]), len(formula.lows))


def _less_usual(factors: Floats) -> tuple[Floats, Floats]:
    """The factor that most of each row's columns have, and the rows without it."""
    usual = np.sort(factors)[:, factors.shape[1] // 2]
    usual *= (factors == usual[:, None]).sum(1) > (factors == 0).sum(1)
    rest = factors - usual[:, None]
    return usual, np.where(abs(rest - rest.round()) < _DUST, rest.round(), rest)


def _over(variables: Ints, factors: Floats, width: int) -> csr_array:
    thin = csr_array(factors)
    matrix = csr_array((thin.data, variables[thin.indices], thin.indptr), (len(factors), width))
    matrix.sum_duplicates()
    return matrix
