"""docs/language.md as a plain, slow interpreter, to test the grounder and the back ends against.

    instance = tiny_instance(seed)
    rule = random_rule(seed, instance)
    solutions([rule], instance)  # by brute force, each laid out as `Example.values`

It shares no code with the grounder. It leaves out the forms for spreadsheets: definitions, lookups, `filled`.
"""

import itertools
import math
import operator
from datetime import date, datetime, time, timedelta
from functools import cache

from tests.ground.random_rules import FAMILIES, random_global, random_rule, tiny_instance
from unwritten.data.instance import Kind
from unwritten.rules import syntax as s
from unwritten.rules.walk import children, descendants, names

__all__ = [
    "FAMILIES",
    "amount",
    "assignments",
    "cost",
    "random_global",
    "random_rule",
    "solutions",
    "tiny_instance",
]

ARITHMETIC = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "div": lambda a, b: math.floor(round(a / b, 9)), "mod": lambda a, b: a - b * math.floor(round(a / b, 9)),
}  # fmt: skip
COMPARATORS = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
FUNCTIONS = {
    "distance": lambda x, y, u, v: math.dist((x, y), (u, v)),
    "abs": abs, "min": min, "max": max, "sqrt": math.sqrt, "floor": lambda a: math.floor(round(a, 9)),
    "ceil": lambda a: math.ceil(round(a, 9)), "round": lambda a: math.floor(round(a + 0.5, 9)),
}  # fmt: skip
SEVERAL = s.Wildcard | s.Range | s.Listed


def assignments(instance):
    """Every way to decide. A real takes the ends and the middle of its range."""

    def options(decision):
        if decision.sort is s.Sort.INTEGER:
            return range(decision.bounds[0], decision.bounds[1] + 1)
        if decision.sort is s.Sort.REAL:
            return (decision.bounds[0], sum(decision.bounds) / 2, decision.bounds[1])
        return range(len(decision.categories) or 2)

    each = [options(d) for d in instance.decisions for _ in range(math.prod(instance.shape(d)))]
    return list(itertools.product(*each))


def solutions(rules, instance):
    """The assignments that keep the hard rules."""
    hard = [rule for rule in rules if rule.force is s.Force.MUST]
    return {values for values in assignments(instance) if not any(amount(r, instance, values) for r in hard)}


def cost(rules, instance, values):
    return sum(r.weight * amount(r, instance, values) for r in rules if r.force is not s.Force.MUST)


def amount(rule, instance, values):
    """The cases broken, the units missed, or the quantity, as the rule's force says."""
    return _World(instance, values).amount(rule)


class _Nothing(Exception):
    """A term names no object, or has no value."""


def _present(value):
    if value is None:
        raise _Nothing
    return value


def _like(value, other):
    """Text in a rule is read as a date or a time beside one."""
    if isinstance(value, str) and isinstance(other, date | time):
        return type(other).fromisoformat(value)
    return value


def _hours(value):
    return value.hour + value.minute / 60 if isinstance(value, time) else value


def _compare(a, sign, b):
    a, b = _hours(_like(a, b)), _hours(_like(b, a))
    if isinstance(a, float) or isinstance(b, float):
        a, b = round(a - b, 9), 0
    return COMPARATORS[sign](a, b)


def _missed(a, sign, b):
    """Strict comparisons are taken to be about whole numbers."""
    if _compare(a, sign, b):
        return 0
    if sign == "!=" or isinstance(a, str):
        return 1
    return abs((a - b).days if isinstance(a, date) else a - b) + (sign in ("<", ">"))


class _Schema:
    """What can be told of a rule without deciding. `sets` has each variable's set of objects, or None."""

    def __init__(self, instance):
        self.instance = instance
        self.decisions = {decision.name: decision for decision in instance.decisions}
        self.remembered = {}

    def keys(self, name):
        if name in self.decisions:
            return [dimension.set for dimension in self.decisions[name].dimensions]
        return [key.set for key in self.instance.relations[name].keys]

    def is_table(self, name):
        return name in self.decisions or name in self.instance.relations

    def is_value(self, term):
        """A decided value, which exists only where the first decision has a row for it."""
        decision = self.decisions.get(term.name) if isinstance(term, s.Call) else None
        return bool(decision and decision.dimensions and decision.sort is not s.Sort.BOOLEAN)

    def set_of(self, term, sets):
        match term:
            case s.Name(name):
                return sets.get(name)
            case s.Call("first" | "last", (s.Name(name),)):
                return name
            case s.Arithmetic("+" | "-", left, right) if not self.set_of(right, sets):
                return self.set_of(left, sets)
            case s.Conditional(_, a, b) | s.Range(a, b) if self.set_of(a, sets) == self.set_of(b, sets):
                return self.set_of(a, sets)
            case s.Attribute(s.Name(name) | s.Call(name), column) if name in self.instance.relations:
                return {key.name: key.set for key in self.instance.relations[name].keys}.get(column)
        return None

    def inside(self, scope, sets):
        sets = dict(sets)
        for binder in scope.binders:
            match binder:
                case s.Each(variable, s.Name(name)):
                    sets[variable] = name
                case s.Each(variable, s.Aggregate(_, term, inner)):
                    sets[variable] = self.set_of(term, self.inside(inner, sets))
                case s.Each(variable, collection):
                    sets[variable] = self.set_of(collection, sets)
                case s.Call(name, arguments):
                    for argument, set_name in itertools.zip_longest(arguments, self.keys(name)):
                        if isinstance(argument, s.Name):
                            sets.setdefault(argument.name, set_name)
        return sets

    def terms(self, node, sets):
        """Each term that might name nothing: (term, the set it must be in, the variables that it uses)."""

        def noted(term, set_name=None):
            return term, set_name, names(term) & sets.keys()

        match node:
            case s.Each(_, s.Attribute()):
                return
            case s.Member(item, s.Attribute()):
                yield from self.terms(item, sets)
                return
            case s.Each(_, s.Range(low, high) as ends) if self.set_of(ends, sets):
                yield from (noted(end, self.set_of(ends, sets)) for end in (low, high))
            case s.Call(name, arguments) if self.is_table(name):
                if self.is_value(node):
                    yield noted(node)
                for argument, set_name in zip(arguments, self.keys(name), strict=False):
                    if isinstance(argument, s.Range):
                        yield from (noted(end, set_name) for end in (argument.low, argument.high))
                    elif not isinstance(argument, SEVERAL):
                        yield noted(argument, set_name)
            case s.Compare(operands, signs):
                for a, sign, b in zip(operands, signs, operands[1:], strict=False):
                    if order := self.order(a, sign, b, sets):
                        yield from (noted(a, order), noted(b, order))
            case (
                s.Attribute()
                | s.Lookup()
                | s.Arithmetic()
                | s.Aggregate(s.Fold.MIN | s.Fold.MAX | s.Fold.MEAN)
            ):
                yield noted(node)
            case s.Call("first" | "last" | "position" | "sqrt"):
                yield noted(node)
        if isinstance(node, s.Aggregate | s.Rule):
            sets = self.inside(node.scope, sets)
        for child in children(node):
            yield from self.terms(child, sets)

    def order(self, a, sign, b, sets):
        """The set of names whose order a comparison is about."""
        name = self.set_of(a, sets) or self.set_of(b, sets)
        return (
            name if name and sign not in ("=", "!=") and self.instance.sets[name].kind is Kind.TEXT else None
        )

    def needs(self, node, outer):
        """The variables inside a rule or an aggregate, and the terms without which a case does not exist."""
        if id(node) not in self.remembered:
            sets = self.inside(node.scope, outer)
            terms = [found for child in children(node) for found in self.terms(child, sets)]
            is_rule = isinstance(node, s.Rule)
            own = [
                (t, of) for t, of, used in terms if used <= sets.keys() and (is_rule or used - outer.keys())
            ]
            if isinstance(node, s.Aggregate) and node.fold is s.Fold.SUM:
                summed = {id(part) for part in descendants(node.term) if self.is_value(part)}
                own = [(t, of) for t, of in own if id(t) not in summed]
            self.remembered[id(node)] = node, sets, own
        return self.remembered[id(node)][1:]


_schema = cache(_Schema)


class _World:
    """One assignment. `at` holds the variables' values."""

    def __init__(self, instance, values):
        self.instance, self.schema = instance, _schema(instance)
        self.decided = {}
        for decision in instance.decisions:
            places = itertools.product(*(self.labels(d.set) for d in decision.dimensions))
            self.decided[decision.name] = dict(
                zip(places, values[instance.spans[decision.name]], strict=True)
            )

    def amount(self, rule):
        total = 0
        for at, sets in self.cases(rule, {}, {}):
            match rule.force, rule.body:
                case _, s.Compare((s.Aggregate(s.Fold.LONGEST_RUN | s.Fold.SHORTEST_RUN) as run, k), (sign,)):
                    total += self.bad_runs(run, sign, self.value(k, at, sets), at, sets)
                case s.Force.MINIMISE, _:
                    total += self.value(rule.body, at, sets)
                case s.Force.PREFER_NEAR, s.Compare(operands, signs):
                    sides = [self.value(operand, at, sets) for operand in operands]
                    for i, sign in enumerate(signs):
                        pair = sides[i : i + 2]
                        if order := self.schema.order(operands[i], sign, operands[i + 1], sets):
                            pair = list(map(self.labels(order).index, pair))
                        total += _missed(pair[0], sign, pair[1])
                case _:
                    total += not self.value(rule.body, at, sets)
        return total

    def bad_runs(self, run, sign, limit, at, sets):
        """Each object too many in a long run is a case, and so is each short run."""
        (binder,) = run.scope.binders
        state = {
            case[binder.variable]: bool(self.value(run.term, case, inner))
            for case, inner in self.cases(run, at, sets)
        }

        def beside(label, step):
            try:
                return self.moved(label, step, binder.collection.name)
            except _Nothing:
                return None

        total = 0
        for start in [label for label, on in state.items() if on and not state.get(beside(label, -1))]:
            length = next(k for k in itertools.count(1) if not state.get(beside(start, k)))
            if run.fold is s.Fold.LONGEST_RUN:
                total += sum(not _compare(k, sign, limit) for k in range(1, length + 1))
            elif beside(start, -1) in state and beside(start, length) in state:
                total += not _compare(length, sign, limit)
        return total

    def labels(self, set_name):
        return self.instance.sets[set_name].labels

    def object(self, term, set_name, at, sets):
        value = self.value(term, at, sets)
        return _present(next((x for x in self.labels(set_name) if _compare(x, "=", value)), None))

    def place(self, term, set_name, at, sets):
        return self.labels(set_name).index(self.object(term, set_name, at, sets))

    def objects(self, argument, set_name, at, sets):
        labels = self.labels(set_name)
        match argument:
            case s.Wildcard():
                return labels
            case s.Range(low, high):
                return labels[self.place(low, set_name, at, sets) : self.place(high, set_name, at, sets) + 1]
            case s.Listed(items):
                return [x for x in labels if any(_compare(x, "=", item.value) for item in items)]
        return [self.object(argument, set_name, at, sets)]

    def rows(self, name):
        """The true decisions, or a relation's rows with their values."""
        if name in self.decided:
            return [place for place, value in self.decided[name].items() if value]
        relation = self.instance.relations[name]
        return [
            tuple(self.labels(key.set)[k] for key, k in zip(relation.keys, row, strict=True))
            + tuple(column.values[i] for column in relation.values.values())
            for i, row in enumerate(relation.rows)
        ]

    def match(self, call, row, at, sets):
        """`at` with the call's new names, if the row matches."""
        for argument, cell, set_name in itertools.zip_longest(
            call.arguments, row[: len(call.arguments)], self.schema.keys(call.name)[: len(call.arguments)]
        ):
            if isinstance(argument, s.Name) and argument.name in sets and argument.name not in at:
                at = at | {argument.name: _present(cell)}
            elif set_name:
                if cell not in self.objects(argument, set_name, at, sets):
                    return None
            elif not isinstance(argument, s.Wildcard) and cell != self.value(argument, at, sets):
                return None
        return at

    def items(self, collection, at, sets):
        match collection:
            case s.Name(name):
                return self.labels(name)
            case s.Range() if set_name := self.schema.set_of(collection, sets):
                return self.objects(collection, set_name, at, sets)
            case s.Range(low, high):
                return range(math.ceil(self.value(low, at, sets)), math.floor(self.value(high, at, sets)) + 1)
            case s.Listed(items):
                found = [item.value for item in items]
            case s.Attribute(s.Name(name), column) if name in self.instance.sets:
                found = self.instance.sets[name].attributes[column].values
            case s.Attribute(s.Name(name), column):
                found = [row[self.column(name, column)] for row in self.rows(name)]
            case s.Aggregate(_, term):
                found = [self.value(term, *case) for case in self.cases(collection, at, sets)]
        return [x for x in dict.fromkeys(found) if x is not None]

    def column(self, relation, name):
        table = self.instance.relations[relation]
        return [*(key.name for key in table.keys), *table.values].index(name)

    def bindings(self, binders, at, sets):
        if not binders:
            yield at
            return
        first, found = binders[0], []
        if isinstance(first, s.Each):
            found = _or_none(
                lambda: [at | {first.variable: x} for x in self.items(first.collection, at, sets)]
            )
        else:
            rows = dict.fromkeys(row[: len(first.arguments)] for row in self.rows(first.name))
            found = [_or_none(lambda row=row: self.match(first, row, at, sets)) for row in rows]
        for case in found or ():
            if case is not None:
                yield from self.bindings(binders[1:], case, sets)

    def cases(self, node, at, outer):
        sets, needs = self.schema.needs(node, outer)
        for case in self.bindings(node.scope.binders, at, sets):
            try:
                for term, set_name in needs:
                    self.object(term, set_name, case, sets) if set_name else self.value(term, case, sets)
                    if not set_name and self.schema.is_value(term) and not self.has_row(term, case, sets):
                        raise _Nothing
            except _Nothing:
                continue
            if node.scope.condition is None or self.value(node.scope.condition, case, sets):
                yield case, sets

    def has_row(self, value, at, sets):
        first, dimensions = self.instance.decisions[0], self.schema.decisions[value.name].dimensions
        keys = dict(zip(dimensions, value.arguments, strict=True))
        return self.call(
            s.Call(first.name, tuple(keys.get(d, s.Wildcard()) for d in first.dimensions)), at, sets
        )

    def moved(self, label, step, set_name):
        if isinstance(label, date):
            return label + timedelta(days=step)
        if isinstance(label, time):
            moment = datetime.combine(date(2000, 1, 2), label) + timedelta(hours=step)
            return _present(moment.time() if moment.day == 2 else None)
        if isinstance(label, str):
            return _present(
                dict(enumerate(self.labels(set_name))).get(self.labels(set_name).index(label) + step)
            )
        return label + step

    def value(self, term, at, sets):
        def of(part):
            return self.value(part, at, sets)

        match term:
            case s.Number(value) | s.Text(value) | s.Truth(value):
                return value
            case s.Name(name):
                return at[name] if name in at else of(s.Call(name, ()))
            case s.Call():
                return self.call(term, at, sets)
            case s.Attribute(s.Call(name) as call, column) if name in self.instance.relations:
                row = _present(
                    next((r for r in self.rows(name) if self.match(call, r, at, sets) is not None), None)
                )
                return _present(row[self.column(name, column)])
            case s.Attribute(subject, name):
                owners = [k for k, objects in self.instance.sets.items() if name in objects.attributes]
                set_name = self.schema.set_of(subject, sets) or owners[0]
                place = self.place(subject, set_name, at, sets)
                return _present(self.instance.sets[set_name].attributes[name].values[place])
            case s.Not(operand):
                return not of(operand)
            case s.Negative(operand):
                return -of(operand)
            case s.Arithmetic(sign, left, right):
                a, b = of(left), of(right)
                if isinstance(b, date):
                    return (a - b).days
                if isinstance(a, str | date | time) and not isinstance(b, time):
                    return self.moved(a, b if sign == "+" else -b, self.schema.set_of(left, sets))
                if sign in ("/", "div", "mod") and b == 0:
                    raise _Nothing
                return ARITHMETIC[sign](_hours(a), _hours(b))
            case s.Compare(operands, signs):
                links = []
                for a, sign, b in zip(operands, signs, operands[1:], strict=False):
                    order = self.schema.order(a, sign, b, sets)
                    x, y = (self.place(side, order, at, sets) if order else of(side) for side in (a, b))
                    links.append(_compare(x, sign, y))
                return all(links)
            case s.Member(item, s.Range(low, high)):
                return of(s.Compare((low, item, high), ("<=", "<=")))
            case s.Member(item, collection):
                wanted = of(item)
                return any(_compare(wanted, "=", x) for x in self.items(collection, at, sets))
            case s.And(operands):
                return all(list(map(of, operands)))
            case s.Or(operands):
                return any(list(map(of, operands)))
            case s.Implies(premise, conclusion):
                return bool(of(premise)) <= bool(of(conclusion))
            case s.Iff(left, right):
                return bool(of(left)) == bool(of(right))
            case s.Conditional(condition, then, otherwise):
                return (of(otherwise), of(then))[bool(of(condition))]
            case s.Lookup(entries, key):
                wanted = of(key)
                return _present(next((v.value for k, v in entries if _compare(k.value, "=", wanted)), None))
        return self.aggregate(term, at, sets)

    def call(self, call, at, sets):
        name, arguments = call.name, call.arguments
        if decision := self.schema.decisions.get(name):
            if len(arguments) < len(decision.dimensions):
                return at[call] if call in at else sum(self.chosen(call, at, sets))
            places = [
                self.objects(a, d.set, at, sets) for a, d in zip(arguments, decision.dimensions, strict=True)
            ]
            found = [self.decided[name][place] for place in itertools.product(*places)]
            if decision.sort is s.Sort.BOOLEAN:
                return any(found)
            if self.schema.is_value(call) and not self.has_row(call, at, sets):
                return 0
            return decision.categories[int(found[0])] if decision.categories else found[0]
        if name in self.instance.relations:
            for argument, set_name in zip(arguments, self.schema.keys(name), strict=False):
                self.objects(argument, set_name, at, sets)
            return any(self.match(call, row, at, sets) is not None for row in self.rows(name))
        if name in ("size", "first", "last"):
            labels = self.labels(arguments[0].name)
            return len(labels) if name == "size" else _present((labels or [None])[-(name == "last")])
        if name == "position":
            return self.place(arguments[0], self.schema.set_of(arguments[0], sets), at, sets) + 1
        numbers = [_hours(self.value(argument, at, sets)) for argument in arguments]
        if name == "sqrt" and numbers[0] < 0:
            raise _Nothing
        return FUNCTIONS[name](*numbers)

    def chosen(self, call, at, sets):
        *keys, last = self.schema.keys(call.name)
        place = [self.object(a, key, at, sets) for a, key in zip(call.arguments, keys, strict=True)]
        return [number for number in self.labels(last) if self.decided[call.name][*place, number]]

    def aggregate(self, aggregate, at, sets):
        cases = list(self.cases(aggregate, at, sets))
        if aggregate.term is None:
            return len(cases) if aggregate.fold is s.Fold.COUNT else bool(cases)
        if aggregate.fold is s.Fold.ALLDIFFERENT:
            parts = list(descendants(aggregate.term))
            calls = [p for p in parts if isinstance(p, s.Call) and p.name in self.decided]
            values = {c for c in calls if len(c.arguments) < len(self.schema.keys(c.name))}
            if len(values) == 1 and not any(isinstance(part, s.Aggregate) for part in parts):
                (call,) = values
                cases = [(c | {call: v}, inner) for c, inner in cases for v in self.chosen(call, c, inner)]
        if aggregate.fold in (s.Fold.NO_OVERLAP, s.Fold.PEAK):
            parts = (*aggregate.term.arguments, s.Number(1))[:3]
            spans = [[_hours(self.value(part, *case)) for part in parts] for case in cases]
            loads = [
                sum(max(amount, 0) for start, length, amount in spans if start <= moment < start + length)
                for moment, _, _ in spans
            ]
            return max(loads, default=0) if aggregate.fold is s.Fold.PEAK else max(loads, default=0) <= 1
        terms = [self.value(aggregate.term, *case) for case in cases]
        match aggregate.fold:
            case s.Fold.DISTINCT:
                return len({round(term, 9) if isinstance(term, float) else term for term in terms})
            case s.Fold.GAPLESS:
                return sorted(round(_hours(term), 9) for term in terms) == list(range(1, len(terms) + 1))
            case s.Fold.ALL:
                return all(terms)
            case s.Fold.ALLDIFFERENT:
                return all(_compare(a, "!=", b) for a, b in itertools.combinations(terms, 2))
            case s.Fold.SUM:
                return sum(map(_hours, terms))
            case s.Fold.MEAN:
                return _present(sum(map(_hours, terms)) / len(terms) if terms else None)
            case s.Fold.PRODUCT:
                return math.prod(map(_hours, terms))
        return _present({s.Fold.MIN: min, s.Fold.MAX: max}[aggregate.fold](map(_hours, terms), default=None))


def _or_none(compute):
    try:
        return compute()
    except _Nothing:
        return None
