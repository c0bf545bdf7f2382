"""What holds of the typed columns: keys, foreign keys and orderings."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from unwritten.learning.formulas.evidence import MARGIN
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, count
from unwritten.sheets.book import Content
from unwritten.sheets.definitions import BEFORE, OTHER, ROW, cell, rows
from unwritten.sheets.tables import Table, Vector

_FEWEST = 4  # records


def constraints(tables: Sequence[Table], computed: Collection[Vector]) -> list[s.Rule]:
    lists = [table for table in tables if table.is_main and len(table) > 1]
    listed = [vector for table in lists for vector in table.vectors if vector.is_key]
    references = [
        (vector, keys)
        for table in lists
        for vector in table.vectors
        for keys in (listed if vector not in computed and vector.distinct > 1 and not vector.is_key else ())
        if keys.table is not table and keys.content is vector.content and _refers(vector, keys)
    ]
    keys = {key for _, key in references}
    keys |= {key for table in lists if (key := _identifier(table)) and key not in computed}
    found: list[s.Rule] = []
    for table in lists:
        tests = [_unique(vector) for vector in table.vectors if vector in keys]
        tests += [_listed(vector, key) for vector, key in references if vector.table is table]
        tests += [test for vector in table.vectors if vector not in computed for test in _ordered(vector)]
        found += (s.Rule(s.Scope((rows(table, ROW),)), test) for test in tests)
    return found


def _refers(vector: Vector, keys: Vector) -> bool:
    """Small numbers are among any 1, 2, 3, so numbers must lead their table, or have a like title."""
    is_meant = vector.content is Content.TEXT or vector.name == keys.name
    is_meant |= keys is _identifier(keys.table) and 2 * vector.distinct > keys.distinct
    return is_meant and bool(np.isin(vector.values[vector.filled], keys.values).all())


def _identifier(table: Table) -> Vector | None:
    """The first vector, if it tells the records apart. Amounts and dates differ by chance."""
    first = table.vectors[0]
    is_code = (
        first.content is Content.NUMBER
        and not (first.values % 1).any()
        and bool((np.diff(first.values) > 0).all())
    )
    is_name = first.content is Content.TEXT or is_code
    return first if is_name and first.is_key and first.filled.all() and len(table) >= _FEWEST else None


def _unique(vector: Vector) -> s.Expression:
    same = compare(cell(OTHER, vector), "=", cell(ROW, vector))
    return compare(count(rows(vector.table), where=same), "=", s.Number(1))


def _listed(vector: Vector, keys: Vector) -> s.Expression:
    same = compare(cell(OTHER, keys), "=", cell(ROW, vector))
    return s.Aggregate(s.Fold.ANY, None, s.Scope((rows(keys.table),), same))


def _ordered(vector: Vector) -> Iterator[s.Expression]:
    """An order saves the bits that would say which arrangement of its values the vector has."""
    values = vector.values[vector.filled]
    ties = np.unique(values, return_counts=True)[1].tolist()
    bits = (math.lgamma(len(values) + 1) - sum(math.lgamma(tie + 1) for tie in ties)) / math.log(2)
    if vector.content in (Content.NUMBER, Content.DATE) and bits > MARGIN + 5:
        if (np.diff(values) >= 0).all():
            yield compare(cell(ROW, vector), ">=", cell(BEFORE, vector))
        elif (np.diff(values) <= 0).all():
            yield compare(cell(ROW, vector), "<=", cell(BEFORE, vector))
