"""A conflict in English, with the facts behind each of its cases."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import chain, groupby
from typing import Any

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Value, value_of
from unwritten.ground.probe import Probe
from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts, each
from unwritten.rules.english import case_english
from unwritten.rules.english.clauses import Frame, Phrase, Tone
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.terms import term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import joined, listing, named, plural, sentence, spelt
from unwritten.rules.expand import run_limit
from unwritten.rules.walk import descendants, names
from unwritten.solving.counting import Shortage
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
            gathered.append(f"for {_stretches(noun, list(texts), voice.is_agent(noun))}: {general}")
    return gathered


def _stretches(noun: str, labels: Sequence[Value], subject: bool = False) -> str:
    """`days 1 to 5, 8 and 9`; dates need no noun."""
    if {*map(type, labels)} not in ({int}, {date}) or len(labels) == 1:
        return named(noun, labels, subject=subject)
    days: list[Any] = sorted(labels)
    steps = groupby(enumerate(days), lambda p: (p[1] if type(p[1]) is int else p[1].toordinal()) - p[0])
    runs = [[day for _, day in run] for _, run in steps]
    parts = ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run) for run in runs)
    return joined(plural(noun) * (type(days[0]) is int), listing(chain.from_iterable(parts)))


def pins_english(instance: Instance, pins: Sequence[Pin], must: bool = True) -> list[str]:
    """`Ann must not work shifts E or L on day 12`: pins that differ only in their last object go together."""
    frame, told = Frame(instance.decisions[0]), []
    alike: dict[tuple[bool, tuple[Value, ...]], list[Value]] = {}
    for place, value in pins:
        decision, (*others, last) = decision_at(instance, place)
        if decision is frame.decision:
            alike.setdefault((bool(value), tuple(others)), []).append(last)
        else:
            told.append(f"{value_name(decision, (*others, last))} is {value_english(decision, value)}")
    for (value, shared), lasts in alike.items():
        objects = enumerate([*([label] for label in shared), lasts])
        fillers = {i: phrase(frame, i, labels, "and" if value else "or") for i, labels in objects}
        told.append(frame.clause(fillers, Tone(negated=not value, must=must)))
    return told


def facts_english(instance: Instance, pins: Sequence[Pin]) -> list[str]:
    """`Ann works shift E on day 12`."""
    return pins_english(instance, pins, must=False)


def absences_english(instance: Instance, pins: Sequence[Pin]) -> list[str]:
    """`Ann is away on days 12 to 16`."""
    frame, days = Frame(instance.decisions[0]), dict[Value, dict[Value, None]]()
    sets = [dimension.set for dimension in frame.decision.dimensions]
    who, when = (sets.index(key.set) for key in instance.relations["away"].keys[:2])
    for place, _ in pins:
        _, objects = decision_at(instance, place)
        days.setdefault(objects[who], {})[objects[when]] = None
    return [
        f"{phrase(frame, who, [person]).text} is away on {_stretches(frame.noun(when), list(some))}"
        for person, some in days.items()
    ]


def shortage_english(problem: Problem, short: Shortage) -> str:
    """`Shift N is needed 28 times, but the 9 nurses can give only 27.`"""
    instance, frame = problem.instance, Frame(problem.instance.decisions[0])
    places = short.places[short.places < instance.spans[frame.decision.name].stop]
    shape, needed = instance.shape(frame.decision), spelt(short.needed)
    used = [np.unique(index) for index in np.unravel_index(places, shape)] if shape else []
    nouns = {frame.noun(i): len(some) for i, some in enumerate(used)}
    givers = {
        Voice.of(case.rule, instance.decisions).nouns.get(variable)
        for case in short.limits
        for variable in list(problem.posted(case.rule).where)[:1]
    }
    giver = givers.pop() if len(givers) == 1 else None
    who = f"the {nouns[giver]:,} {plural(giver)}" if giver and nouns.get(giver, 0) > 1 else "the rules"
    thing = frame.object
    if short.weighted or thing is None or frame.noun(thing) == giver:
        need = f"in all, {needed} {'is' if short.weighted else 'are'} needed"
    elif len(used[thing]) == shape[thing] > 1:
        need = f"{needed} {plural(frame.noun(thing))} are needed"
    else:
        labels = instance.sets[frame.decision.dimensions[thing].set].labels
        what = phrase(frame, thing, [labels[at] for at in used[thing]])
        need = f"{what.text} {'are' if what.many else 'is'} needed {needed} times"
    return sentence(f"{need}, but {who} can give only {spelt(short.available)}", nouns)


def value_name(decision: s.Decision, objects: Sequence[Value]) -> str:
    """`the start of task 3`."""
    pairs = zip(decision.dimensions, objects, strict=True)
    owners = (named(dimension.name.replace("_", " "), [label], subject=True) for dimension, label in pairs)
    return f"the {decision.name.replace('_', ' ')} of {', '.join(owners)}"


def value_english(decision: s.Decision, value: float) -> str:
    return "nothing" if (written := value_of(value, decision.sort)) is None else spelt(written)


def decision_at(instance: Instance, place: int) -> tuple[s.Decision, tuple[Value, ...]]:
    decision = next(d for d in instance.decisions if place < instance.spans[d.name].stop)
    index = np.unravel_index(place - instance.spans[decision.name].start, instance.shape(decision))
    return decision, tuple(
        instance.sets[d.set].labels[i] for d, i in zip(decision.dimensions, index, strict=True)
    )


def ranges_english(problem: Problem, rules: Sequence[s.Rule]) -> list[str]:
    """Where the solver looked for each number and category that the rules speak of."""
    used = {n.name for rule in set(rules) for n in descendants(rule) if isinstance(n, s.Call | s.Name)}
    told = []
    for decision, domain in zip(problem.layout.decisions, problem.domains, strict=True):
        if decision.name not in used or decision.sort is s.Sort.BOOLEAN:
            continue
        if decision.sort is s.Sort.CATEGORY:
            told.append(f"{decision.name} is {listing(decision.categories, 'or')}")
            continue
        low, high = (value_english(decision, float(end * domain.unit)) for end in (domain.low, domain.high))
        steps = f", in steps of {spelt(float(domain.unit))}" * (decision.sort is s.Sort.REAL)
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
