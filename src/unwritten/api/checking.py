"""`check`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Unpack

from unwritten.api.data import Data, Reading, options_of, require_solutions
from unwritten.api.rules import RulesSource, model_of
from unwritten.checking.blanks import holes, unknowns
from unwritten.checking.implied import ONCE, ONCE_ENGLISH, absence_rules, repeats
from unwritten.checking.message import messages
from unwritten.checking.verdict import Verdict, blanks, verdicts
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Value
from unwritten.errors import InputError
from unwritten.ground.typecheck import typecheck
from unwritten.io.options import DataOptions
from unwritten.io.read import stream_examples
from unwritten.rules.english import english
from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Model, Rule
from unwritten.rules.walk import names


@dataclass(frozen=True)
class Violation:
    rule: str  # its id
    where: Mapping[str, Value]  # the object of each of the rule's variables
    message: str
    english: str = ""  # the rule's sentence


@dataclass(frozen=True)
class Checked:
    """The verdict on one example. `costs` has each preference's share of `cost`, by its id."""

    example: str
    source: str
    violations: tuple[Violation, ...]
    costs: Mapping[str, float]
    warnings: tuple[str, ...] = ()  # what could not be checked: a rule without a case, or a missing fact

    @property
    def valid(self) -> bool:
        return not self.violations

    @property
    def cost(self) -> float:
        return round(sum(self.costs.values()), 9)

    def _repr_html_(self) -> str:
        return _Results([self])._repr_html_()


class _Results(list[Checked]):
    """A list that a notebook shows as a table. `notes` are about the data and the rules as a whole."""

    notes: tuple[str, ...] = ()

    def _repr_html_(self) -> str:
        from unwritten.reporting.fragments import checked_html

        return checked_html(self)


def check(
    rules: RulesSource, data: Data, *, tables: str | Sequence[str] = (), **reading: Unpack[Reading]
) -> list[Checked]:
    """Say which examples break which rules, and where, in input order. Hunches play no part.

    With rules from `formulas`, each workbook or CSV file is an example, and `tables` may name its ranges.
    """
    notes: list[str] = []
    results = _Results(check_each(rules, data, reading, notes.append, tables))
    results.notes = tuple(notes)
    return results


def check_each(
    rules: RulesSource,
    data: Data,
    reading: Reading,
    note: Callable[[str], None],
    tables: str | Sequence[str] = (),
) -> Iterator[Checked]:
    """The verdicts one by one, without holding all the examples. Notes about them all go to `note`."""
    model = model_of(rules)
    if not model.decisions:
        for path in data if isinstance(data, list | tuple) else [data]:
            yield _checked_sheet(model, path, options_of(reading), tables, note)
        return
    if tables:
        raise InputError("--table is for rules about a spreadsheet, as `unwritten formulas` writes them")
    yield from judge(model, stream_examples(data, options_of(reading), model), note)


def judge(model: Model, batches: Iterable[Examples], note: Callable[[str], None]) -> Iterator[Checked]:
    """The verdicts on examples that have been read in the model's terms."""
    told: set[str] = set()
    warnings: list[str] | None = None
    idle = list(model.active)  # the rules that no example has had a case for, nor a warning about
    used = set().union(*map(names, model.active))
    sentence = cache(lambda rule: english(rule, model.decisions))
    for examples in batches:
        require_solutions(examples)
        found = typecheck(model.active, examples.instances, model.file)
        warnings = [warning for warning in found if warnings is None or warning in warnings]
        for text in examples.notes:
            if text not in told:
                told.add(text)
                note(text)
        rules = (*model.active, *(rule for rule in absence_rules(examples) if rule not in model.active))
        ids = {rule: rule_id(rule) for rule in rules}
        unseen = {instance: tuple(holes(model.active, instance)) for instance in examples.instances}
        for example, verdict in zip(examples, verdicts(rules, examples.items), strict=True):
            idle = [rule for rule in idle if verdict.idle.get(rule) is False]
            unsure = (*unseen[example.instance], *unknowns(used, example), *_blanks(verdict, sentence))
            yield replace(_checked(example, verdict, ids, sentence), warnings=unsure)
    for warning in warnings or ():
        note(warning)
    for rule in idle:
        note(f'no example has a case of the rule "{sentence(rule)}"')


def unchecked(model: Model, plans: Sequence[Example]) -> tuple[str, ...]:
    """What `check` would warn of. A solver is free wherever a rule lacks a fact, and makes use of that."""
    sentence = partial(english, decisions=model.decisions)
    found = (_blanks(verdict, sentence) for verdict in blanks(model.active, plans))
    return tuple(dict.fromkeys(chain(holes(model.active, plans[0].instance), *found)))


def _blanks(verdict: Verdict, sentence: Callable[[Rule], str]) -> Iterator[str]:
    for rule in {**verdict.lacks, **verdict.idle}:
        cause = "; ".join(verdict.lacks.get(rule, ()))
        if cause and rule not in verdict.idle:
            yield f'{cause}, so this rule was checked only in part: "{sentence(rule)}"'
        elif cause or verdict.idle[rule]:
            cause = cause or "each case needs an object that the data lack, such as the very next day"
            yield f'{cause}, so this rule has no case and was not checked: "{sentence(rule)}"'


def _checked_sheet(
    model: Model, path: Data, options: DataOptions, tables: str | Sequence[str], note: Callable[[str], None]
) -> Checked:
    from unwritten.sheets.book import read_book
    from unwritten.sheets.checking import faults
    from unwritten.sheets.regions import regions
    from unwritten.sheets.tables import find_tables

    if not isinstance(path, str | os.PathLike):
        raise InputError("rules about a spreadsheet need the path of a workbook or a CSV file", model.file)
    if (
        options.layout
        or options.columns
        or options.facts
        or options.off
        or options.grid_range
        or options.text
    ):
        raise InputError("a spreadsheet takes only --table, --sheets, --decimal, --date-order and --encoding")
    book = read_book(path, options)
    for text in book.notes:
        note(text)
    found = faults(
        model,
        find_tables(regions(book, [tables] if isinstance(tables, str) else tables, options.sheets)),
        book.file,
    )
    violations = tuple(
        Violation(rule_id(fault.rule), fault.where, fault.message, english(fault.rule, ())) for fault in found
    )
    return Checked(Path(path).stem, book.file, violations, {})


def _checked(
    example: Example, verdict: Verdict, ids: Mapping[Rule, str], sentence: Callable[[Rule], str]
) -> Checked:
    violations = [Violation(ONCE, where, message, ONCE_ENGLISH) for where, message in repeats(example)]
    violations += (
        Violation(ids[rule], where, message, sentence(rule))
        for rule in sorted(verdict.broken, key=[*ids].index)
        for where, message in zip(
            verdict.broken[rule], messages(rule, example, verdict.broken[rule]), strict=True
        )
    )
    costs: dict[str, float] = {}
    for rule, cost in verdict.costs.items():
        costs[ids[rule]] = round(costs.get(ids[rule], 0) + cost, 9)
    return Checked(example.id, example.source, tuple(violations), costs)
