"""Shorter rows with the same values.

A fair share compares one person's count with everyone's, so each of its rows has a term for every decision.
The solver spends minutes on what would take it a second, if such rows were posted as they are grounded.
"""

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.rows import Floats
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
            block = factors[:, own]
            usual = np.sort(block)[:, len(own) // 2]
            usual *= (block == usual[:, None]).sum(1) > (block == 0).sum(1)
            block -= usual[:, None]
            factors[:, own] = np.where(abs(block - block.round()) < _DUST, block.round(), block)
            constants += usual.astype(np.longdouble) * total
    thin = csr_array(factors)
    return csr_array((thin.data, used[thin.indices], thin.indptr), matrix.shape), constants.astype(float)


def _merged(formula: Formula, matrix: csr_array) -> csr_array:
    """Variables that have the same factor in every row, such as one person's decisions, become their sum."""
    used = np.unique(matrix.indices)
    columns = matrix[:, used].T.tocsr()
    alike: dict[object, list[int]] = {}
    for variable, start, stop in zip(used.tolist(), columns.indptr, columns.indptr[1:], strict=False):
        key = columns.indices[start:stop].tobytes(), columns.data[start:stop].tobytes()
        alike.setdefault(variable if variable in formula.units else key, []).append(variable)
    if len(alike) * _CROWDED > len(used):
        return matrix
    sums = np.array(
        [
            formula.named(Linear(some, [1] * len(some))) if len(some) > 1 else some[0]
            for some in alike.values()
        ]
    )
    thin = matrix[:, [some[0] for some in alike.values()]]
    merged = csr_array((thin.data, sums[thin.indices], thin.indptr), (thin.shape[0], len(formula.lows)))
    merged.sum_duplicates()
    return merged
