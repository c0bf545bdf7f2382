"""Sentences with blanks, from which a person makes a rule without knowing the rule language."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from unwritten.data.instance import Instance, Kind, Objects, Value
from unwritten.errors import InputError
from unwritten.io.grid.roles import axes
from unwritten.reporting.axes import readable
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts, number
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.words import WEEKDAYS, is_time, plural, spaced, spelt
from unwritten.rules.parser import parse_model
from unwritten.rules.printer import expression_text, model_text
from unwritten.rules.walk import map_children

Options = Sequence[tuple[str, str]]  # what a person reads, and what goes into the rule

_BOUNDS = [("at least", ">="), ("at most", "<="), ("exactly", "=")]
_FEW = 8  # an attribute with more values than this names no groups


@dataclass(frozen=True)
class Sentence:
    """`{n}` is a number. A form sends the position of an option, so that nothing typed reaches the rule."""

    words: Sequence[str | tuple[str, Options | None]]  # text, and blanks with their names
    text: str

    def rule(self, form: Mapping[str, str], decisions: tuple[s.Decision, ...]) -> s.Rule:
        filled = {}
        for name, options in (part for part in self.words if not isinstance(part, str)):
            given = form.get(name, "").strip()
            if options is None and re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", given):
                filled[name] = expression_text(number(float(given)))
            elif options and re.fullmatch("[0-9]{1,9}", given) and int(given) < len(options):
                filled[name] = options[int(given)][1]
            else:
                raise InputError("fill in each blank, and write numbers in figures, as in 3 or 7.5")
        text = re.sub(r"\0(\w+)\0", lambda blank: filled[blank[1]], self.text)
        rule: s.Rule = _pruned(parse_model(f"{model_text(s.Model(decisions))}\n{text}\n").rules[0])
        return rule


def _pruned(node: Any) -> Any:
    """Without the `true` that stands for a blank left at `any`."""
    if isinstance(node, s.Scope):
        node = replace(
            node, condition=all_of(test for test in conjuncts(node.condition) if test != s.Truth(True))
        )
    return map_children(node, _pruned)


def constant(label: Value) -> s.Constant:
    if isinstance(label, bool):
        return s.Truth(label)
    return (
        s.Number(label)
        if isinstance(label, int | float)
        else s.Text(label if isinstance(label, str) else spelt(label))
    )


def _name(word: str) -> str:
    return expression_text(s.Name(word))


def _objects(objects: Objects, noun: str = "") -> Options:
    return [(f"{noun} {readable(x)}".strip(), expression_text(constant(x))) for x in objects.labels]


def _groups(objects: Objects, variable: str, noun: str) -> Options:
    found = []
    for name, column in objects.attributes.items():
        values = list(dict.fromkeys(value for value in column.values if value is not None))
        for value in sorted(values, key=str) if 1 < len(values) <= _FEW else ():
            said = ("no", "yes")[value] if isinstance(value, bool) else spelt(value)
            own = f"{variable}.{_name(name)}"
            test = (
                f"{'not ' * (not value)}{own}"
                if column.kind is Kind.BOOLEAN
                else f"{own} = {expression_text(constant(value))}"
            )
            found.append((f"{noun} with {spaced(name)}: {said}", test))
    return found


def sentences(instance: Instance) -> list[Sentence]:
    dimensions = instance.decisions[0].dimensions
    is_roster = len(dimensions) == 3 and len({d.set for d in dimensions}) == 3
    is_roster = is_roster and is_time(dimensions[axes(dimensions).across].name)
    if not dimensions:
        return list(_for_a_table(instance))
    return [*(_for_a_roster(instance) if is_roster else _for_any_plan(instance)), *_for_values(instance)]


def _sentence(words: str, text: str, **blanks: Options) -> Sentence:
    """Blanks are marked with a character that no name has, since a name may well have braces."""
    parts = words.split("\0")
    if not parts[0] and parts[1] in blanks:  # the sentence starts with this blank
        blanks[parts[1]] = [(label[:1].upper() + label[1:], text) for label, text in blanks[parts[1]]]
    return Sentence([(part, blanks.get(part)) if i % 2 else part for i, part in enumerate(parts)], text)


_N, _BOUND, _WHO, _OTHER, _WHAT, _THEN, _WHEN = (
    f"\0{name}\0" for name in ("n", "bound", "who", "other", "what", "then", "when")
)


def _for_a_roster(instance: Instance) -> Iterator[Sentence]:
    decision = instance.decisions[0]
    order, frame = axes(decision.dimensions), frame_of(decision)
    people, days, shifts = (instance.sets[decision.dimensions[i].set] for i in order)
    p, d, _ = (_name(decision.dimensions[i].set) for i in order)
    person, day, shift = (frame.noun(i) for i in order)

    def has(*places: str) -> str:
        return f"{_name(decision.name)}({', '.join(places[order.index(i)] for i in range(3))})"

    names, codes = _objects(people), _objects(shifts, shift)
    what = [*codes, (f"any {shift}", "_")]
    who = [(f"each {person}", "true"), *((name, f"p = {text}") for name, text in names)]
    who += _groups(people, "p", f"each {person}")
    when = [(f"any {day}", "true")]
    if "weekend" in days.attributes:
        when += [("weekdays", "not d.weekend"), ("weekends", "d.weekend")]
    if "weekday" in days.attributes:
        when += [(plural(name), f'd.weekday = "{short}"') for short, name in WEEKDAYS.items()]
    everyone = f"for p in {p} if {_WHO}"
    yield _sentence(
        f"On {_WHEN}, {_BOUND} {_N} {_WHO} have {_WHAT}.",
        f"for d in {d} if {_WHEN}: count({has('p', 'd', _WHAT)} if {_WHO}) {_BOUND} {_N}",
        when=[(f"each {day}", "true"), *when[1:]], bound=_BOUNDS, what=what,
        who=[(plural(person), "true"), *_groups(people, "p", plural(person))],
    )  # fmt: skip
    yield _sentence(
        f"{_WHO} does not have {_WHAT} on {_WHEN}.",
        f"for p in {p}, d in {d} if {_WHO} and {_WHEN}: not {has('p', 'd', _WHAT)}",
        who=[*who[1:], who[0]], what=what, when=when,
    )  # fmt: skip
    yield _sentence(
        f"{_WHO} does not have {_THEN} the {day} after {_WHAT}.",
        f"for p in {p}, d in {d} if {_WHO}: {has('p', 'd', _WHAT)} -> not {has('p', 'd + 1', _THEN)}",
        who=who, what=[*codes[1:], *codes[:1], what[-1]], then=what,
    )  # fmt: skip
    yield _sentence(
        f"{_WHO} has {_WHAT} on at most {_N} {plural(day)} running.",
        f"{everyone}: longest_run({has('p', 'd', _WHAT)} for d in {d}) <= {_N}",
        who=who, what=what,
    )  # fmt: skip
    yield _sentence(
        f"Over the whole plan, {_WHO} has {_WHAT} {_BOUND} {_N} times on {_WHEN}.",
        f"{everyone}: count({has('p', 'd', _WHAT)} if {_WHEN}) {_BOUND} {_N}",
        who=who, what=what, bound=_BOUNDS, when=when,
    )  # fmt: skip
    if "week" in days.attributes:
        yield _sentence(
            f"In each week, {_WHO} has {_WHAT} at most {_N} times.",
            f"for p in {p}, w in {d}.week if {_WHO}: count({has('p', 'd', _WHAT)} if d.week = w) <= {_N}",
            who=who, what=what,
        )  # fmt: skip
    yield _sentence(
        f"{_WHO} and {_OTHER} never have the same {shift} on the same {day}.",
        f"for d in {d}, s in {_name(decision.dimensions[order.inside].set)}: "
        f"not ({has(_WHO, 'd', 's')} and {has(_OTHER, 'd', 's')})",
        who=names, other=[*names[1:], *names[:1]],
    )  # fmt: skip


def _for_any_plan(instance: Instance) -> Iterator[Sentence]:
    decision = instance.decisions[0]
    dimensions, frame = decision.dimensions, frame_of(decision)

    def has(places: Mapping[int, str]) -> str:
        return f"{_name(decision.name)}({', '.join(places.get(i, '_') for i in range(len(dimensions)))})"

    def some(index: int, variable: str, word: str = "any") -> Options:
        role = f" as {frame.title(index)}" * (index in frame.roles)
        found = _some(instance.sets[dimensions[index].set], frame.noun(index), variable, word)
        return [(label + role, text) for label, text in found]

    if len(dimensions) == 1 and not instance.decided:
        text = f"count({has({0: 'a'})} if {_WHO}) {_BOUND} {_N}"
        objects, many = instance.sets[dimensions[0].set], plural(frame.noun(0))
        who = [(many, "true"), *_groups(objects, "a", many)]
        yield _sentence(f"{_BOUND} {_N} {_WHO} are chosen.", text, bound=_BOUNDS, who=who)
    for i, j in combinations(range(len(dimensions)), 2):
        both, options = has({i: "a", j: "b"}), {"who": some(i, "a"), "what": some(j, "b"), "bound": _BOUNDS}
        text = f"not any({both} if {_WHO} and {_WHAT})"
        yield _sentence(f"It is not allowed that {_WHO} goes with {_WHAT}.", text, **options)
        for at, own, variable, others in (i, _WHO, "a", _WHAT), (j, _WHAT, "b", _WHO):
            each = {own.strip("\0"): some(at, variable, "each")}
            scope = f"for {variable} in {_name(dimensions[at].set)} if {own}"
            text = f"{scope}: count({both} if {others}) {_BOUND} {_N}"
            yield _sentence(f"{own} goes with {others} {_BOUND} {_N} times.", text, **(options | each))


def _some(objects: Objects, noun: str, variable: str, word: str) -> Options:
    """All the objects, each group of them, and each one."""
    own = ((label, f"{variable} = {text}") for label, text in _objects(objects, noun))
    return [(f"{word} {noun}", "true"), *_groups(objects, variable, f"{word} {noun}"), *own]


def _for_values(instance: Instance) -> Iterator[Sentence]:
    for line in instance.decided:
        if line.sort not in (s.Sort.INTEGER, s.Sort.REAL, s.Sort.TIME):
            continue
        scope = ", ".join(f"x{k} in {_name(d.set)}" for k, d in enumerate(line.dimensions))
        value = f"{_name(line.name)}({', '.join(f'x{k}' for k in range(len(line.dimensions)))})"
        owner, unit = line.dimensions[0], " o'clock" * (line.sort is s.Sort.TIME)
        yield _sentence(
            f"For {_WHO}, {spaced(line.name)} is {_BOUND} {_N}{unit}.",
            f"for {scope} if {_WHO}: {value} {_BOUND} {_N}",
            who=_some(instance.sets[owner.set], spaced(owner.name), "x0", "each"), bound=_BOUNDS,
        )  # fmt: skip


def _for_a_table(instance: Instance) -> Iterator[Sentence]:
    numbers, facts = list[tuple[str, str]](), list[tuple[str, str]]()
    for column in instance.decisions:
        title, name = spaced(column.name), _name(column.name)
        if column.sort is s.Sort.BOOLEAN:
            facts += [(f"{title} is true", name), (f"{title} is false", f"not {name}")]
        elif column.sort is s.Sort.CATEGORY:
            facts += [
                (f"{title} is {x}", f"{name} = {expression_text(s.Text(x))}") for x in column.categories
            ]
        elif column.sort in (s.Sort.INTEGER, s.Sort.REAL):
            numbers.append((title, name))
    if numbers:
        yield _sentence(
            f"The {_WHAT} is {_BOUND} {_N}.", f"{_WHAT} {_BOUND} {_N}", what=numbers, bound=_BOUNDS
        )
    if facts:
        options = {"what": facts, "then": facts[::-1]}
        yield _sentence(f"If {_WHAT}, then {_THEN}.", f"({_WHAT}) -> ({_THEN})", **options)
        yield _sentence(f"Never both: {_WHAT} and {_THEN}.", f"not (({_WHAT}) and ({_THEN}))", **options)
