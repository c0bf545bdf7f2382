"""ComplexCands (Algorithm 4): filters that tell the pairs worth a clause from the others."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Mask
from unwritten.learning.codes import log_binomial, universal
from unwritten.learning.urpils.atoms import atoms_over
from unwritten.learning.urpils.batch import Batch
from unwritten.learning.urpils.constraints import Conjunction, Frame, Pairwise
from unwritten.learning.urpils.estimates import constraint_graph, error_bits, node_bits
from unwritten.learning.urpils.formula import Formula
from unwritten.learning.urpils.model_code import atom_bits
from unwritten.learning.urpils.vocabulary import Variable
from unwritten.rules.syntax import Expression

# The paper's trace has 37 complex candidates for 6 pairs of frame and target: about 6 for each.
_ROUNDS = 6
# The paper does not say how it finds its arg min. Its longest conjunction, a mirrored season, has 3 atoms.
_BEAM, _LONGEST = 6, 3
# The atoms' truth tables for one frame, at 5 bytes a cell: 500 MB. The simplest atoms come first.
_TABLE_CELLS = 100_000_000

# (2, *tensor): how many pairs in each cell gain from a clause, and how many do not.
Labels = NDArray[np.float32]


@dataclass(frozen=True)
class _Table:
    """The atoms over some variables, with a row of truth values for each."""

    variables: tuple[Variable, ...]
    atoms: list[Expression]
    truths: list[NDArray[np.float32]]  # per batch: (atoms, cells)


def complex_candidates(
    frame: Frame,
    batches: Sequence[Batch],
    formulas: Sequence[Formula],
    stated: Sequence[Formula],
    effort: Effort,
) -> Iterator[Pairwise]:
    """`stated` holds the given rules, on or off: their clauses are not sought under another filter."""
    tables = _tables(frame, batches, effort)
    used = [variable for table in tables for variable in table.variables]
    for requires in (False, True) if tables else ():
        labels = [
            _summed(_labels(frame, requires, batch, formula, given), batch.shape(used))
            for batch, formula, given in zip(batches, formulas, stated, strict=True)
        ]
        for _ in range(_ROUNDS):
            if not (found := _search(tables, batches, labels, effort)):
                break
            yield from (Pairwise(frame, conjunction, requires) for conjunction in found)
            labels = [rest * ~batch.where(found[-1]) for rest, batch in zip(labels, batches, strict=True)]


def worthwhile_pairs(formula: Formula, requires: bool) -> Mask:
    """(decisions, decisions): whether that pair's clause alone would shorten L(D | M)."""
    graph = constraint_graph(formula.excludes, formula.implies)
    degrees = graph.sum(axis=1, dtype=float)
    saved = (len(formula.examples) * (node_bits(degrees) - node_bits(degrees + 1))).astype(np.float32)
    before, after = (error_bits(formula.unsatisfied + more, formula.width) for more in (0, 1))
    true = formula.examples
    cost = (true.T * (after - before).astype(np.float32)) @ (1 - true if requires else true)
    worthwhile: Mask = (saved + saved[:, None] > cost) & ~graph
    return worthwhile


def _labels(frame: Frame, requires: bool, batch: Batch, formula: Formula, stated: Formula) -> Labels:
    """Pairs that the model has settled get neither label: a filter may cover them or not."""
    never = formula.excludes.diagonal()
    settled = (formula.implies if requires else formula.excludes | never) | never[:, None]
    unsettled = batch.framed(~settled, frame) & batch.where(frame.differences)
    new = ~(stated.implies if requires else stated.excludes)
    gains = batch.framed(worthwhile_pairs(formula, requires) & new, frame)
    return np.array([unsettled & gains, unsettled & ~gains], np.float32)


def _summed(labels: Labels, shape: tuple[int, ...]) -> Labels:
    axes = tuple(axis for axis, size in enumerate(shape, start=1) if size == 1 < labels.shape[axis])
    for axis in axes:  # one at a time is far quicker in numpy than all at once
        labels = labels.sum(axis=axis, keepdims=True)
    return labels


def _tables(frame: Frame, batches: Sequence[Batch], effort: Effort) -> list[_Table]:
    """Omega, without atoms that never vary or that repeat a shorter one."""
    vocabulary = batches[0].vocabulary
    kept: defaultdict[tuple[Variable, ...], dict[bytes, Expression]] = defaultdict(dict)
    room = _TABLE_CELLS
    for atom in sorted(atoms_over(frame.variables, vocabulary), key=lambda a: atom_bits(a, vocabulary)):
        if effort.expired:
            return []
        variables = batches[0].variables_in(atom)
        if (cells := sum(batch.cells(variables) for batch in batches)) > room:
            continue
        room -= cells
        truth = np.concatenate([batch.truth(atom).ravel() for batch in batches])
        if truth.any() and not truth.all():
            kept[variables].setdefault(hashlib.sha256(np.packbits(truth).tobytes()).digest(), atom)
    return [
        _Table(
            variables,
            list(atoms.values()),
            [np.array([batch.truth(a).ravel() for a in atoms.values()], np.float32) for batch in batches],
        )
        for variables, atoms in kept.items()
    ]


def _search(
    tables: Sequence[_Table], batches: Sequence[Batch], labels: Sequence[Labels], effort: Effort
) -> list[Conjunction]:
    """A beam search. Of the conjunctions met: the one with the least L_I, then the most informative."""
    atoms = [atom for table in tables for atom in table.atoms]
    gaining, losing = sum((part.reshape(2, -1).sum(axis=1, dtype=float) for part in labels), np.zeros(2))
    if not gaining:
        return []
    beam: list[Conjunction] = [()]
    met: dict[Conjunction, tuple[float, float]] = {}  # L_I, and information
    for length in range(1, min(_LONGEST, len(atoms)) + 1):
        if effort.expired or not beam:
            break
        hits, misses = np.hstack([_covered(parent, tables, batches, labels) for parent in beam])
        errors = gaining - hits + misses
        # Quinlan's gain leads the beam: few errors alone would favour atoms that cover next to nothing.
        precision = np.maximum(hits, 1) / np.maximum(hits + misses, 1)
        information = hits * np.log2(precision * (gaining + losing) / gaining)
        _, distinct = np.unique(hits + 1j * misses, return_index=True)
        distinct = np.sort(distinct[hits[distinct] > 0])
        leaders = distinct[np.argsort(-information[distinct], kind="stable")[:_BEAM]]
        parents, beam = beam, []
        for index in [*leaders, *distinct[np.argsort(errors[distinct], kind="stable")[:1]]]:
            conjunction = (*parents[index // len(atoms)], atoms[index % len(atoms)])
            bits = classifier_bits(length, len(atoms), int(errors[index]), int(gaining + losing))
            met[conjunction] = bits, information[index]
            if misses[index] and conjunction not in beam:
                beam.append(conjunction)
    if not met:
        return []
    return [min(met, key=lambda c: met[c][0]), max(met, key=lambda c: met[c][1])]


def classifier_bits(length: int, atoms: int, errors: int, pairs: int) -> float:
    """The paper's L_I."""
    choice = universal(length) + log_binomial(atoms, length)
    return choice + universal(1 + errors) + log_binomial(pairs, min(errors, pairs))


def _covered(
    parent: Conjunction, tables: Sequence[_Table], batches: Sequence[Batch], labels: Sequence[Labels]
) -> Floats:
    """(2, atoms): the pairs of each label that the parent and one more atom cover."""
    covered = np.zeros((2, sum(len(table.atoms) for table in tables)))
    for index, (batch, part) in enumerate(zip(batches, labels, strict=True)):
        inside = part * batch.where(parent)
        covered += np.hstack(
            [_summed(inside, batch.shape(t.variables)).reshape(2, -1) @ t.truths[index].T for t in tables]
        )
    return covered
