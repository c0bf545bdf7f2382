"""Clauses: how they read, and every short one that the valid rows keep."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from unwritten.errors import InputError
from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Mask
from unwritten.learning.codes import log_binomial
from unwritten.learning.tables.literals import Among, Bound, Comparison, Literal, Space
from unwritten.learning.tables.numerals import numeral_bits
from unwritten.rules.build import any_of
from unwritten.rules.syntax import And, Decision, Expression, Implies

Bits = NDArray[np.uint64]  # a mask, 64 rows to the word

# Each of these takes about half a minute, or a gigabyte, to go through.
_MOST_PREFIXES = 1_500_000
_MOST_CLAUSES = 300_000


@dataclass(frozen=True)
class Clause:
    """At least one literal holds. A row with an empty cell in one of their columns never breaks it."""

    literals: tuple[Literal, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(sorted({column for literal in self.literals for column in literal.columns}))

    def rejects(self, values: Floats) -> Mask:
        failures = (literal.fails(values) for literal in self.literals)
        return reduce(np.logical_and, failures, np.ones(len(values), bool))

    def price(self, width: int) -> float:
        """The bits that it takes to write, in a table of this many columns."""
        length = len(self.literals)
        return (
            1
            + length
            + sum(_literal_bits(x, width) for x in self.literals)
            - math.log2(math.factorial(length))
        )

    def expression(self, decisions: Sequence[Decision]) -> Expression:
        """What would read as a denial goes before an arrow. At least one literal stays after it."""
        ordered = sorted(self.literals, key=lambda literal: (_conclusiveness(literal), literal.columns))
        split = min(sum(_conclusiveness(literal) < 2 for literal in ordered), len(ordered) - 1)
        premises = tuple(literal.opposite().expression(decisions) for literal in ordered[:split])
        conclusion = any_of(*(literal.expression(decisions) for literal in ordered[split:]))
        return Implies(And(premises) if split > 1 else premises[0], conclusion) if split else conclusion


def _conclusiveness(literal: Literal) -> float:
    """Below 2, a literal reads better as a premise, turned round."""
    match literal:
        case Among(_, allowed, 2):
            return 2 if 1 in allowed else 0
        case Among(_, allowed, size):
            return 1 - len(allowed) / size
        case Bound(comparator=comparator):
            return 0.5 if comparator == "!=" else 1.5
    return 3


def _literal_bits(literal: Literal, width: int) -> float:
    column = math.log2(width)
    match literal:
        case Among(_, allowed, size):
            return column + math.log2(max(size - 1, 1)) + log_binomial(size, len(allowed))
        case Bound(_, "=" | "!=", value):  # dear, so that `>= 650` is preferred where it says the same
            return column + 6 + numeral_bits(value)
        case Bound(value=value):
            return column + 1 + numeral_bits(value)
        case Comparison():
            return 2 * column + 1


def packed(masks: Mask) -> Bits:
    """(..., rows) -> (..., words)."""
    octets = np.packbits(masks, axis=-1)
    padded = np.zeros((*octets.shape[:-1], -(-octets.shape[-1] // 8) * 8), np.uint8)
    padded[..., : octets.shape[-1]] = octets
    return padded.view(np.uint64)


def rejections(clauses: Sequence[tuple[int, ...]], space: Space, values: Floats) -> Bits:
    """(clauses, words): the rows that each clause, given by its literals' places, rejects."""
    failures = np.vstack([packed(space.failures(values)), packed(np.ones(len(values), bool))])
    length = max(map(len, clauses), default=1)
    places = np.array([c + (-1,) * (length - len(c)) for c in clauses], int).reshape(-1, length)
    return reduce(np.bitwise_and, (failures[column] for column in places.T))


def consistent_clauses(space: Space, valid: Floats, k: int, effort: Effort) -> list[tuple[int, ...]]:
    """Generate and test: the clauses of up to k literals that no valid row breaks and no other subsumes.

    A clause is its literals' places in the space, ascending. Shorter clauses come first.
    """
    if math.comb(len(space), min(k - 1, len(space) // 2)) > _MOST_PREFIXES:
        raise _too_many(k)
    rows = np.random.default_rng(0).permutation(np.unique(valid, axis=0))  # so that the first word is typical
    failures, kin = packed(space.failures(rows)), space.kin()
    partners = _partners(space)
    stronger = [
        [j for j in kin[i] if j != i and not space.extents[j] & ~extent]
        for i, extent in enumerate(space.extents)
    ]
    everything = packed(np.ones(len(rows), bool))
    found: list[tuple[int, ...]] = []

    def holds(clause: Sequence[int]) -> bool:
        return not np.bitwise_and.reduce(failures[list(clause)]).any()

    def prefixes(
        prefix: tuple[int, ...], broken: Bits, later: Mask, length: int
    ) -> Iterator[tuple[tuple[int, ...], Bits, Mask]]:
        if len(prefix) == length:
            yield prefix, broken, later
            return
        for at in np.flatnonzero(later).tolist():
            if not prefix:
                effort.progress(f"Testing clauses of {length + 1} literals", (length + at / len(space)) / k)
            if (still := broken & failures[at]).any():
                yield from prefixes((*prefix, at), still, later & partners[at], length)

    completions: dict[tuple[int, ...], list[int]] = {}  # the last literals that make each prefix hold
    for length in range(min(k, len(space))):
        for prefix, broken, later in prefixes((), everything, np.ones(len(space), bool), length):
            if effort.expired:
                return found
            later = later.copy()
            for size in range(length):
                for part in combinations(prefix, size):
                    later[completions.get(part, [])] = False
            last = np.flatnonzero(later)
            for words in (np.s_[:4], np.s_[4:]):
                last = last[~(failures[last, words] & broken[words]).any(1)]
            if ends := last.tolist():
                completions[prefix] = ends
            for end in (end for end in ends if not any(j in ends for j in stronger[end])):
                clause = (*prefix, end)
                variants = (
                    (*clause[:i], j, *clause[i + 1 :]) for i, at in enumerate(clause) for j in stronger[at]
                )
                if not any(map(holds, variants)) and not _is_tautology(clause, space, kin):
                    found.append(clause)
            if len(found) > _MOST_CLAUSES:
                raise _too_many(k)
    return found


def _partners(space: Space) -> Mask:
    """[i, j]: j may follow i in a clause, as together they say more than one literal, and not everything."""
    allowed = np.triu(np.ones((len(space), len(space)), bool), 1)
    for i, kin in enumerate(space.kin()):
        single = {space.extents[j] for j in kin}
        single.add(reduce(int.__or__, single))
        for j in kin:
            allowed[i, j] &= space.extents[i] | space.extents[j] not in single
    return allowed


def _is_tautology(clause: tuple[int, ...], space: Space, kin: list[list[int]]) -> bool:
    for at in clause:
        if len(together := [space.extents[other] for other in clause if kin[other] is kin[at]]) > 2:
            return reduce(int.__or__, together) == reduce(int.__or__, (space.extents[j] for j in kin[at]))
    return False


def _too_many(k: int) -> InputError:
    return InputError(
        f"this table has too many clauses of up to {k} literals to list. "
        "Lower --k, name fewer columns with --columns, or use --method local-search"
    )
