"""A conflict in English, with the facts behind each of its cases."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Value
from unwritten.ground.probe import Probe
from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts, each
from unwritten.rules.english import case_english
from unwritten.rules.english.clauses import Frame, Phrase, Tone
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.terms import term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import listing, named, plural, spelt
from unwritten.rules.expand import run_limit
from unwritten.rules.walk import descendants, names
from unwritten.solving.problem import Pin, Problem

Where = Mapping[str, Value]

_MANY = 4  # fewer cases are easier to read one by one


def cases_english(rule: s.Rule, instance: Instance, wheres: Sequence[Where]) -> list[str]:
    """What the rule asks in each case, and why: `Ann must not work on day 12, since Ann is on leave ...`."""
    voice = Voice.of(rule, instance.decisions)
    probe = Probe(Example("", instance, np.zeros(instance.width)), rule.scope)
    run = run_limit(rule.body)
    told = []
    for case in wheres:
        text, where = case_english(rule, instance.decisions, case), case
        if run:
            text += f", counting from {voice.at(where).referents[run.variable].text}"
            where = {variable: label for variable, label in where.items() if variable != run.variable}
        if grounds := [condition(voice.at(where), test) for test in _grounds(rule.scope, instance)]:
            text += f", since {listing(grounds)}"
        facts = dict.fromkeys([*_figures(rule, voice, probe, where), *_members(rule, voice, probe, where)])
        told.append(f"{text} ({'; '.join(facts)})" if facts else text)
    if len(told) < _MANY or not wheres[0]:
        return list(dict.fromkeys(told))
    return min((_gathered(told, wheres, voice, variable) for variable in wheres[0]), key=len)


def _gathered(told: Sequence[str], wheres: Sequence[Where], voice: Voice, variable: str) -> list[str]:
    """Cases that differ only in one variable's object, as one: `for days 1, 2 and 5: that day needs ...`."""
    noun = voice.nouns.get(variable, "value")
    alike: dict[str, dict[Value, str]] = {}
    for text, where in zip(told, wheres, strict=True):
        name = re.escape(voice.at(where).referents[variable].text)
        general = re.sub(rf"(?<![\w.]){name}(?![\w]|\.\d)", lambda _: f"that {noun}", text)
        alike.setdefault(general, {})[where[variable]] = text
    gathered: list[str] = []
    for general, texts in alike.items():
        if len(texts) < _MANY or general in texts.values():
            gathered += dict.fromkeys(texts.values())
        else:
            gathered.append(f"for {_stretches(voice, noun, list(texts))}: {general}")
    return gathered


def _stretches(voice: Voice, noun: str, labels: Sequence[Value]) -> str:
    """`days 1 to 5, 8 and 9`."""
    if not all(type(label) is int for label in labels):
        return named(noun, labels, subject=voice.is_agent(noun))
    numbers = sorted(label for label in labels if isinstance(label, int))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    parts = ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run) for run in runs)
    return f"{plural(noun)} {listing(chain.from_iterable(parts))}"


def pins_english(instance: Instance, pins: Sequence[Pin]) -> list[str]:
    """`Ann must not work shifts E or L on day 12`: pins that differ only in their last object go together."""
    decision = instance.decisions[0]
    frame, sets = Frame(decision), [instance.sets[dimension.set] for dimension in decision.dimensions]
    alike: dict[tuple[bool, tuple[Value, ...]], list[Value]] = {}
    for place, value in pins:
        index = np.unravel_index(place, instance.shape(decision))
        *others, last = (objects.labels[at] for objects, at in zip(sets, index, strict=True))
        alike.setdefault((bool(value), tuple(others)), []).append(last)
    told = []
    for (value, shared), lasts in alike.items():
        objects = enumerate([*([label] for label in shared), lasts])
        fillers = {i: phrase(frame, i, labels, "and" if value else "or") for i, labels in objects}
        told.append(frame.clause(fillers, Tone(negated=not value, must=True)))
    return told


def ranges_english(problem: Problem, rules: Sequence[s.Rule]) -> list[str]:
    """Where the solver looked for each number and category that the rules speak of."""
    used = {n.name for rule in set(rules) for n in descendants(rule) if isinstance(n, s.Call | s.Name)}
    told = []
    for decision, domain in zip(problem.instance.decisions, problem.domains, strict=True):
        if decision.name not in used or decision.sort is s.Sort.BOOLEAN:
            continue
        low, high, step = (spelt(float(units * domain.unit)) for units in (domain.low, domain.high, 1))
        if decision.sort is s.Sort.CATEGORY:
            told.append(f"{decision.name} is {listing(decision.categories, 'or')}")
        else:
            steps = f", in steps of {step}" * (decision.sort is s.Sort.REAL)
            told.append(f"{decision.name} is from {low} to {high}{steps}")
    return told


def phrase(frame: Frame, index: int, labels: Sequence[Value], conjunction: str = "and") -> Phrase:
    """Some objects of one dimension, as the filler of a clause."""
    is_subject = index in (frame.subject, *frame.roles)
    return Phrase(named(frame.noun(index), labels, conjunction, subject=is_subject), len(labels) > 1)


def _is_known(node: s.Node, instance: Instance) -> bool:
    """Whether it depends on no decision."""
    return not any(isinstance(n, s.Call | s.Name) and n.name in instance.spans for n in descendants(node))


def _grounds(scope: s.Scope, instance: Instance) -> list[s.Expression]:
    """The facts that bring a case under its rule."""
    tests = [*(binder for binder in scope.binders if isinstance(binder, s.Call)), *conjuncts(scope.condition)]
    return [
        test
        for test in tests
        if _is_known(test, instance) and any(isinstance(n, s.Call | s.Attribute) for n in descendants(test))
    ]


def _figures(rule: s.Rule, voice: Voice, probe: Probe, where: Where) -> Iterator[str]:
    """`Ann's max_hours is 168`, for each number that the case takes from the data."""
    for node in descendants(rule.body):
        if isinstance(node, s.Attribute) and names(node) <= where.keys():
            value = probe.value(node, where)
            if value is not None and not isinstance(value, bool):
                yield f"{term(voice.at(where), node)} is {spelt(value)}"


def _members(rule: s.Rule, voice: Voice, probe: Probe, where: Where) -> Iterator[str]:
    """`only Ann and Bo can count`, for each count that takes in only some objects of a set."""
    instance = probe.example.instance
    for scope in (node for node in descendants(rule.body) if isinstance(node, s.Scope)):
        for test in conjuncts(scope.condition):
            free = names(test) - where.keys() - instance.sets.keys()
            if len(free) != 1 or not _is_known(test, instance):
                continue
            if set_name := _set_of(variable := free.pop(), scope, instance):
                found = probe.cases(s.Scope((each(variable, set_name),), test), where)
                noun = voice.noun_of(s.Name(set_name))
                labels = [case[variable] for case in found]
                who = named(noun, labels, subject=True, briefly=True) if labels else f"no {noun}"
                yield f"only {who} can count" if labels else f"{who} can count"


def _set_of(variable: str, scope: s.Scope, instance: Instance) -> str | None:
    """The set of objects that one of the scope's variables ranges over."""
    decisions = {decision.name: decision for decision in instance.decisions}
    for binder in scope.binders:
        match binder:
            case s.Each(name, s.Name(set_name)) if name == variable:
                return set_name
            case s.Call(name, arguments) if name in decisions and s.Name(variable) in arguments:
                return decisions[name].dimensions[arguments.index(s.Name(variable))].set
    return None
