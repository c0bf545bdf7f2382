"""Where an example breaks a rule, in the order of its days."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from unwritten.checking.message import messages
from unwritten.checking.verdict import Where, verdicts
from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Kind
from unwritten.reporting.layout import layout_of
from unwritten.rules import syntax as s
from unwritten.rules.expand import expanded


def first_day(example: Example) -> str:
    """Apart from history. Empty if the example has no dates."""
    dated = [objects for objects in example.instance.sets.values() if objects.kind is Kind.DATE]
    first = dated[0].labels[dated[0].history :][:1] if dated else ()
    return "".join(day.isoformat() for day in first if isinstance(day, date))


def in_date_order(examples: Sequence[Example]) -> list[Example]:
    """As they were given, unless all have dates."""
    return sorted(examples, key=first_day) if all(map(first_day, examples)) else list(examples)


def broken_in_order(rule: s.Rule, example: Example) -> list[Where]:
    """The broken cases, from left to right in the example's picture. A preference's are those missed."""
    instance, hard = example.instance, replace(rule, force=s.Force.MUST)
    wheres = verdicts([hard], [example])[0].broken.get(hard, [])
    sets = _sets(expanded(rule, instance.decisions).scope, instance)
    across = (
        [name for name, _ in layout_of(instance, example.values).across.members] if len(wheres) > 1 else []
    )
    places = {
        variable: {label: i for i, label in enumerate(instance.sets[name].labels)}
        for name in across
        for variable in sets
        if sets[variable] == name
    }
    return sorted(wheres, key=lambda where: [of.get(where.get(v, ""), 0) for v, of in places.items()])


def breaches(rule: s.Rule, example: Example, most: int) -> tuple[list[str], int]:
    """The first messages, as `check` words them, and how many more there are."""
    wheres = broken_in_order(rule, example)
    return messages(replace(rule, force=s.Force.MUST), example, wheres[:most]), len(wheres[most:])


def _sets(scope: s.Scope, instance: Instance) -> dict[str, str]:
    """The set that each variable ranges over."""
    keys = {name: relation.keys for name, relation in instance.relations.items()}
    keys |= {decision.name: decision.dimensions for decision in instance.decisions}
    found = {}
    for binder in scope.binders:
        match binder:
            case s.Each(variable, s.Name(name)):
                found[variable] = name
            case s.Call(name, arguments):
                pairs = zip(arguments, keys.get(name, ()), strict=False)
                found |= {argument.name: key.set for argument, key in pairs if isinstance(argument, s.Name)}
    return found
