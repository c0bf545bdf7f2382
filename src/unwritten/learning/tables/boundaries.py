"""`find-s`, `k-cnf` and `version-space`, after Teso, "Constraint Learning" (2019) and Mitchell (1982).

The specific boundary is every clause that no valid row breaks. The general boundary is each least set of
those clauses that still rejects all the invalid rows.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, islice, product

import numpy as np

from unwritten.errors import InputError
from unwritten.findings import Effort, Findings
from unwritten.ground.rows import Floats, Mask
from unwritten.learning.tables.clauses import Bits, Clause, consistent_clauses, rejections
from unwritten.learning.tables.evidence import Constraint
from unwritten.learning.tables.findings import findings
from unwritten.learning.tables.literals import Space
from unwritten.learning.tables.table import Table
from unwritten.rules.printer import expression_text

_COMBINATIONS = 1 << 16  # all are tried if there are no more than this; else so many at random
_READABLE = 300  # clauses; past this, those that the others imply are dropped
_MOST_WRITTEN = 5000
_MOST_GENERAL, _MOST_STEPS = 100, 20_000  # the general boundary can be exponentially large
_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Boundary:
    """The specific boundary. Each clause is given by its literals' places in the space."""

    table: Table
    space: Space
    places: list[tuple[int, ...]]

    @staticmethod
    def of(table: Table, k: int, effort: Effort) -> "Boundary":
        table = table.without_vague_invalid()
        space = Space.of(table)
        return Boundary(table, space, consistent_clauses(space, table.values[table.valid], k, effort))

    def clause(self, at: int) -> Clause:
        return Clause(tuple(self.space.literals[place] for place in self.places[at]))

    def text(self, at: int) -> str:
        return expression_text(self.clause(at).expression(self.table.decisions))

    def rejecting(self, values: Floats) -> Mask:
        """(clauses, rows)."""
        return _unpacked(rejections(self.places, self.space, values), len(values))

    def stubborn(self) -> Mask:
        """The invalid rows that no clause rejects."""
        rows = ~self.table.valid
        for start in range(0, len(self.places), 2000):
            some = rejections(self.places[start : start + 2000], self.space, self.table.values[rows])
            rows[rows] = ~_unpacked(np.bitwise_or.reduce(some), rows.sum())
        return rows

    def contradictions(self, k: int) -> list[str]:
        table, stubborn = self.table, self.stubborn()
        notes = list(
            table.naming(stubborn, f"No formula with {_length(k)} fits every label, as none can reject")
        )
        valid = np.flatnonzero(table.valid)
        failures = self.space.failures(table.values[valid]) if notes else np.zeros((0, 0), bool)
        for row in np.flatnonzero(stubborn)[: 2 * _SHOWN].tolist():
            twins = valid[(table.values[valid] == table.values[row]).all(1)]
            if len(twins):
                notes.append(
                    f"Row {table.names[row]} is invalid, "
                    f"but row {table.names[twins[0]]} is the same and valid."
                )
            elif len(notes) <= _SHOWN:
                own = failures[self.space.failures(table.values[[row]])[:, 0]]
                rivals = np.isin(np.arange(len(table.valid)), valid[_witnesses(own, k)])
                notes += table.naming(
                    rivals,
                    f"Each clause that rejects row {table.names[row]} is broken by one of these valid ones",
                )
        return notes


def _unpacked(bits: Bits, rows: int) -> Mask:
    return np.unpackbits(bits.view(np.uint8), axis=-1, count=rows).view(bool)


def _length(k: int) -> str:
    return "single literals" if k == 1 else f"clauses of up to {k} literals"


def _witnesses(failures: Mask, k: int) -> list[int]:
    """Some columns of (literals, valid rows) such that any k literals fail in one. None if too many."""
    if math.comb(len(failures), min(k, len(failures))) > 200_000 or not len(failures):
        return []
    left = np.array(list(combinations(range(len(failures)), min(k, len(failures)))))
    chosen = []
    while len(left):
        rivals = np.flatnonzero(failures[left[0]].all(0))[:30]
        if not len(rivals):
            return []
        covers = failures[:, rivals][left].all(1)
        chosen.append(int(rivals[best := covers.sum(0).argmax()]))
        left = left[~covers[:, best]]
    return chosen


def find_s(table: Table, k: int, effort: Effort) -> Findings:
    """The most specific conjunction: the literals that every valid row keeps."""
    return k_cnf(table, 1, effort)


def k_cnf(table: Table, k: int, effort: Effort) -> Findings:
    boundary = Boundary.of(table, k, effort)
    boundary, rules, notes = _written(boundary, effort)
    return findings(
        boundary.table, effort, rules, notes + ([] if effort.expired else boundary.contradictions(k))
    )


def version_space(table: Table, k: int, effort: Effort) -> Findings:
    boundary, rules, notes = _written(Boundary.of(table, k, effort), effort)
    if not effort.expired:
        contradictions = boundary.contradictions(k)
        empty = ["The version space is empty. These rules are the most specific that the valid rows keep."]
        notes += empty + contradictions if contradictions else _undecided(boundary, effort)
    return findings(boundary.table, effort, rules, notes)


def _combinations(table: Table, seed: int) -> Floats:
    """Rows of the values seen, in any combination that the given rules allow."""
    levels = [column if len(column) else np.array([np.nan]) for column in table.levels]
    if math.prod(map(len, levels)) <= _COMBINATIONS:
        rows = np.array(list(product(*levels)), order="F")
    else:
        random = np.random.default_rng(seed)
        rows = np.array([random.choice(column, _COMBINATIONS) for column in levels]).T
    return np.asfortranarray(rows[~table.ruled_out(rows)])


def _written(boundary: Boundary, effort: Effort) -> tuple[Boundary, dict[Constraint, float], list[str]]:
    """The clauses that rule something out, each with the bits that it alone saves on the valid rows."""
    table, space = boundary.table, boundary.space
    rows = np.asfortranarray(np.vstack([_combinations(table, effort.seed), table.values[~table.valid]]))
    failures = rejections([(at,) for at in range(len(space))], space, rows)

    def ruled_out(clause: tuple[int, ...]) -> Bits:
        return np.asarray(reduce(np.bitwise_and, (failures[at] for at in clause)))

    sizes = {clause: int(np.bitwise_count(ruled_out(clause)).sum()) for clause in boundary.places}
    places, notes = [clause for clause, size in sizes.items() if size], []
    if len(places) > _READABLE:
        covered, needed = np.zeros(failures.shape[1], np.uint64), []
        for clause in sorted(places, key=lambda clause: (len(clause), -sizes[clause])):
            if (ruled_out(clause) & ~covered).any():
                covered |= ruled_out(clause)
                needed.append(clause)
        notes.append(
            f"{len(places):,} clauses hold. Those that add nothing to the others, "
            f"on {len(rows):,} combinations of values, are not written."
        )
        places = needed
    if len(places) > _MOST_WRITTEN and not effort.expired:
        raise InputError(
            f"{len(places):,} clauses hold, most by chance. Lower --k, add rows, or use --method auto"
        )
    kept = Boundary(table, space, places[:_MOST_WRITTEN])
    bits = [-table.valid.sum() * math.log2(1 - sizes[clause] / (len(rows) + 1)) for clause in kept.places]
    return kept, {kept.clause(at): float(saved) for at, saved in enumerate(bits)}, notes


def _undecided(boundary: Boundary, effort: Effort) -> list[str]:
    table = boundary.table
    rejects = boundary.rejecting(np.unique(table.values[~table.valid], axis=0))
    settled = np.any(rejects[:, rejects.sum(0) == 1], 1)
    if settled.all():
        return [
            "The general and the specific boundary have met: the invalid rows need every one of these rules."
        ]
    covers = [int.from_bytes(np.packbits(row).tobytes()) for row in rejects]
    general = sorted(islice(_least_covers(covers, effort), _MOST_GENERAL), key=len)
    needed = np.flatnonzero(settled).tolist()
    notes = [
        "The rules are the specific boundary. "
        f"The invalid rows prove {len(needed)} of its {len(settled)} clauses."
    ]
    notes.append(f"Undecided: {_listing(boundary, np.flatnonzero(~settled).tolist())}.")
    for cover in general[:_SHOWN]:
        extra = [at for at in cover if at not in needed]
        parts = ["the proven clauses"] * bool(needed) + [_listing(boundary, extra)] * bool(extra)
        notes.append(f"On the general boundary: {', with '.join(parts) or 'no rule at all'}.")
    if len(general) > _SHOWN:
        notes.append(f"The general boundary has at least {len(general)} members.")
    return notes


def _listing(boundary: Boundary, clauses: Sequence[int]) -> str:
    more = f"; and {len(clauses) - 12:,} more" * (len(clauses) > 12)
    return "; ".join(map(boundary.text, clauses[:12])) + more


def _least_covers(covers: list[int], effort: Effort) -> Iterator[list[int]]:
    """The covers of all bits by these bit sets, with no set to spare (Murakami and Uno, 2014)."""
    pending: list[tuple[list[int], list[int], int, list[int]]] = [
        ([], [], reduce(int.__or__, covers, 0), list(range(len(covers))))
    ]
    for _ in range(_MOST_STEPS):
        if not pending or effort.expired:
            return
        chosen, alone, left, allowed = (
            pending.pop()
        )  # `alone`: for each one chosen, the bits that only it has
        if not left:
            yield sorted(chosen)
            continue
        options = sorted(
            (at for at in allowed if covers[at] & left & -left),
            key=lambda at: -(covers[at] & left).bit_count(),
        )
        branches = []
        for at in options:
            allowed = [other for other in allowed if other != at]
            if all(still := [bits & ~covers[at] for bits in alone]):
                branches.append(([*chosen, at], [*still, covers[at] & left], left & ~covers[at], allowed))
        pending += reversed(branches)
