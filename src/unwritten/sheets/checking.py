"""Check a workbook against rules about its tables, through the grounder, and name the cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.checking.verdict import Where, verdicts
from unwritten.data.examples import Example
from unwritten.data.instance import Column, Instance, Kind, Objects
from unwritten.errors import InputError, did_you_mean
from unwritten.ground.probe import Probe
from unwritten.ground.typecheck import typecheck
from unwritten.rules import syntax as s
from unwritten.rules.english.words import listing, spelt
from unwritten.rules.walk import children, descendants, names
from unwritten.sheets.book import Content
from unwritten.sheets.definitions import SECTION
from unwritten.sheets.tables import Table, Vector

_KINDS = {
    Content.NUMBER: Kind.NUMBER,
    Content.DATE: Kind.DATE,
    Content.TEXT: Kind.TEXT,
    Content.TRUTH: Kind.TEXT,
}

Needs = dict[str, set[str]]  # the attributes that rules use, by set


@dataclass(frozen=True)
class Fault:
    rule: s.Rule
    where: Where  # the rule's variables, then "sheet" and "cell"
    message: str


def faults(model: s.Model, tables: Sequence[Table], file: str) -> list[Fault]:
    rules = model.active
    if preference := next((rule for rule in rules if rule.force is not s.Force.MUST), None):
        raise InputError(
            "rules about a spreadsheet cannot be preferences", model.file, *(preference.at or ())
        )
    needs: Needs = defaultdict(set)
    for rule in rules:
        for name, attributes in _needs(rule).items():
            needs[name] |= attributes
    matched = _matched(needs, tables, file)
    instance = Instance((), {name: _objects(table, needs[name]) for name, table in matched.items()})
    typecheck(rules, [instance], model.file)
    example = Example(file, instance, np.zeros(0))
    broken = verdicts(rules, [example])[0].broken
    return [fault for rule, wheres in broken.items() for fault in _faults(rule, wheres, example, matched)]


def _needs(node: s.Node, sets: dict[str, str] | None = None) -> Needs:
    """`sets` has the set of each variable that is bound around the node."""
    needs: Needs = defaultdict(set)
    sets = dict(sets or {})
    match node:
        case s.Rule(scope) | s.Aggregate(_, _, scope):
            for binder in scope.binders:
                if isinstance(binder, s.Each) and isinstance(binder.collection, s.Name):
                    sets[binder.variable] = binder.collection.name
                    needs[binder.collection.name] |= set()
        case s.Call("first" | "last" | "size", (s.Name(name),)):
            needs[name] |= set()
        case s.Attribute(subject, attribute):
            for name in names(subject):
                needs[sets.get(name, name)].add(attribute)
    for child in children(node):
        for name, attributes in _needs(child, sets).items():
            needs[name] |= attributes
    return needs


def _matched(needs: Needs, tables: Sequence[Table], file: str) -> dict[str, Table]:
    """Sheets and files are renamed from month to month, so a table is known by its columns first."""
    matched: dict[str, Table] = {}
    for name in sorted(needs, key=len):  # a table comes before the totals that are named after it
        wanted = needs[name] - {SECTION}
        stem = max((other for other in matched if name.startswith(f"{other}_")), key=len, default=None)
        alias = name if stem is None else matched[stem].name + name.removeprefix(stem)
        free = [table for table in tables if table not in matched.values()]
        fitting = [table for table in free if wanted <= {vector.name for vector in table.vectors}]
        named = [table for table in fitting if table.name in (name, alias)]
        is_aside = stem is not None and not name.endswith(("_across", "_down")) and not name[-1].isdigit()
        fitting = named or [table for table in fitting if (table.parent is not None) == is_aside]
        fitting = [table for table in fitting if table.is_main] or fitting
        if len(fitting) != 1:
            raise InputError(_no_match(name, wanted, fitting, free), file)
        matched[name] = fitting[0]
    return matched


def _no_match(name: str, wanted: set[str], fitting: list[Table], tables: list[Table]) -> str:
    if fitting:
        return f'"{name}" could be {listing((t.name for t in fitting), "or")}. Use one of these names'
    nearest = max(
        tables, key=lambda t: (len(wanted & {v.name for v in t.vectors}), t.name == name), default=None
    )
    own = [vector.name for vector in nearest.vectors] if nearest else []
    missing = sorted(wanted.difference(own))
    if nearest and missing and len(missing) < len(wanted):
        place = f'the table at {nearest.area} of sheet "{nearest.page.name}"'
        return f'{place} has no column "{missing[0]}".{did_you_mean(missing[0], set(own) - wanted)}'
    columns = listing(sorted(wanted))
    return f'there is no table like "{name}", with {columns}. Name it with --table, or switch its rules off'


def _objects(table: Table, attributes: set[str]) -> Objects:
    columns = {vector.name: _column(vector) for vector in table.vectors if vector.name in attributes}
    sections = (number for number, section in enumerate(table.sections, 1) for _ in section)
    columns[SECTION] = Column(Kind.NUMBER, tuple(sections))
    return Objects(Kind.NUMBER, tuple(range(1, len(table) + 1)), columns, listed=True)


def _column(vector: Vector) -> Column:
    page = vector.table.page
    return Column(
        _KINDS[vector.content], tuple(page.value(code, vector.content) for code in vector.values.tolist())
    )


def _faults(rule: s.Rule, wheres: list[Where], example: Example, tables: dict[str, Table]) -> Iterator[Fault]:
    subject = _subject(rule, tables)
    if subject is None:
        yield from (Fault(rule, where, "the rule does not hold") for where in wheres)
        return
    row, vector = subject
    endings = [""] * len(wheres)
    if rule.precision is not None and isinstance(rule.body, s.Compare):
        expected = Probe(example, rule.scope).values(rule.body.operands[1], wheres)
        endings = [f", but should be {_rounded(value, rule.precision)}" for value in expected]
    for where, ending in zip(wheres, endings, strict=True):
        place = vector.place(int(str(where[row])) - 1)
        message = f"{place.page.name}!{place} is {spelt('' if place.value is None else place.value)}{ending}"
        yield Fault(rule, where | {"sheet": place.page.name, "cell": str(place)}, message)


def _rounded(value: object, precision: float) -> str:
    if isinstance(value, float) and precision:
        return spelt(round(value * (1 + 1e-13), round(-np.log10(2 * precision)) + (precision > 0.006)))
    return spelt(value)  # type: ignore[arg-type]


def _subject(rule: s.Rule, tables: dict[str, Table]) -> tuple[str, Vector] | None:
    """The cell that a broken case is about: the first of the rule's own row that its condition mentions."""
    own = {b.variable: b.collection for b in rule.scope.binders if isinstance(b, s.Each)}
    for part in descendants(rule.body):
        match part:
            case s.Attribute(s.Name(row), name) if isinstance(table := own.get(row), s.Name):
                for vector in tables[table.name].vectors:
                    if vector.name == name:
                        return row, vector
    return None
