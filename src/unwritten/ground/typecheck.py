"""Check rules against the data's sets, attributes and relations, before anything is grounded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from unwritten.data.constants import read_as
from unwritten.data.instance import Column, Instance, Kind
from unwritten.errors import InputError, did_you_mean
from unwritten.ground.midnight import backwards
from unwritten.ground.operators import OF_FACTS
from unwritten.ground.scopes import is_several, kind_of
from unwritten.ground.stack import KINDS
from unwritten.ground.terms import TESTS
from unwritten.io.titles import DAYS
from unwritten.rules import syntax as s
from unwritten.rules.expand import RUNS, run_limit
from unwritten.rules.names import normal
from unwritten.rules.printer import expression_text
from unwritten.rules.walk import children

_FUNCTIONS = (
    "abs",
    "ceil",
    "distance",
    "first",
    "floor",
    "last",
    "max",
    "min",
    "position",
    "round",
    "size",
    "sqrt",
)
_QUANTITIES = (Kind.NUMBER, Kind.BOOLEAN, Kind.TIME, None)
_NOUNS = {Kind.BOOLEAN: "a condition", Kind.TEXT: "text", None: "empty"}


@dataclass(frozen=True)
class _Type:
    kind: Kind | None  # None: a column without a single value, which fits anything
    set: str | None = None
    decided: bool = False

    def __str__(self) -> str:
        return (
            f"an object of {self.set}"
            if self.set
            else _NOUNS.get(self.kind) or f"a {self.kind and self.kind.value}"
        )


_Variables = Mapping[str, _Type]


def typecheck(rules: Sequence[s.Rule], instances: Sequence[Instance], file: str | None = None) -> list[str]:
    """Raise InputError at the first mistake. Returns warnings about what is allowed but looks like one."""
    checker = _Checker(instances, file)
    for rule in rules:
        checker.rule(rule)
    return list(checker.warnings)


class _Checker:
    def __init__(self, instances: Sequence[Instance], file: str | None) -> None:
        self.instances, self.file = instances, file
        self.sets, self.relations = instances[0].sets, instances[0].relations
        self.decisions = {decision.name: decision for decision in instances[0].decisions}
        self.warnings: dict[str, None] = {}

    def fail(self, node: s.Node, cause: str) -> NoReturn:
        raise InputError(cause, self.file, *(node.at or ()))

    def unknown(self, node: s.Node, what: str, name: str, known: Sequence[str]) -> NoReturn:
        listing = f" There is: {', '.join(known)}." if 0 < len(known) <= 12 else ""
        self.fail(node, f'{what} "{name}".{did_you_mean(name, known) or listing}')

    def rule(self, rule: s.Rule) -> None:
        if rule.effect:
            self.fail(rule, "an effect is about the next state of a trace, and these examples have none")
        variables, _ = self.scope(rule.scope, {})
        if run := run_limit(rule.body):
            self.known(run.limit, self.quantity(run.limit, variables), "a run's limit")
            inner, _ = self.scope(
                s.Scope((s.Each(run.variable, s.Name(run.set, at=rule.body.at)),)), variables
            )
            self.condition(run.condition, inner)
            self.ordered(rule.body, run.set)
        elif rule.force is s.Force.MINIMISE:
            self.quantity(rule.body, variables)
        else:
            self.condition(rule.body, variables)
            if rule.precision and isinstance(rule.body, s.Compare):
                self.arithmetic(s.Arithmetic("-", *rule.body.operands), variables)
            if rule.force is s.Force.PREFER_NEAR and not isinstance(rule.body, s.Compare):
                self.fail(rule.body, '"per unit" needs a comparison, such as count(...) <= 2')
        for length in backwards(rule, self.instances):
            self.warn(
                length,
                f"{expression_text(length)} is negative where one ends before it starts. If that is on the "
                'next day, call the columns "start" and "end", and write the times as 22:00',
            )

    def ordered(self, node: s.Node, name: str) -> None:
        """Names that the data do not list are in alphabetical order, which suits "n2" and "n10" alone."""
        for objects in (instance.sets[name] for instance in self.instances):
            if objects.gap:
                self.fail(
                    node,
                    f'the data have no {name} between "{objects.gap[0]}" and "{objects.gap[1]}", so the next '
                    f"{name} is not known. Write whole dates, or list them all in {name}.csv",
                )
            stems = {re.sub(r"\d+", "", str(label)) for label in objects.labels}
            if objects.kind is Kind.TEXT and not objects.listed and len(stems) > 1:
                cause = f"nothing gives the order of each {name}, so it is that of the alphabet"
                return self.warn(node, f"{cause}. List them in order in {name}.csv")

    def scope(self, scope: s.Scope, outer: _Variables) -> tuple[_Variables, bool]:
        """The variables inside the scope, and whether its cases depend on decisions."""
        variables, decided = dict(outer), False
        for binder in scope.binders:
            if isinstance(binder, s.Each):
                self.bind(binder, binder.variable, self.collection(binder.collection, variables), variables)
                continue
            decision = self.decisions.get(binder.name)
            if decision and (decision.sort is not s.Sort.BOOLEAN or not decision.dimensions):
                self.fail(
                    binder, f'"{binder.name}" cannot be a binder: write "x in SET", then "if" and a condition'
                )
            decided |= decision is not None
            for argument, wanted in zip(binder.arguments, self.parameters(binder), strict=False):
                if isinstance(argument, s.Name) and argument.name not in variables:
                    self.bind(argument, argument.name, wanted, variables)
                else:
                    self.argument(argument, wanted, variables)
        if scope.condition:
            decided |= self.condition(scope.condition, variables).decided
        return variables, decided

    def bind(self, node: s.Node, name: str, type_: _Type, variables: dict[str, _Type]) -> None:
        if name in variables or (name in self.decisions and not self.decisions[name].dimensions):
            self.fail(node, f'"{name}" is in use here already. Give this variable another name.')
        variables[name] = type_

    def parameters(self, call: s.Call, missing: int = 0) -> list[_Type]:
        if call.name in self.decisions:
            keys, values = self.decisions[call.name].dimensions, []
        elif not self.relations and not did_you_mean(call.name, self.decisions):
            self.fail(
                call, f'the data have no table "{call.name}". If a folder has it, name that with --facts'
            )
        elif call.name in self.relations:
            keys = self.relations[call.name].keys
            values = [self.column(call, call.name, name) for name in self.relations[call.name].values]
        else:
            self.unknown(call, "the data have no table", call.name, [*self.decisions, *self.relations])
        if not len(keys) <= len(call.arguments) + missing <= len(keys) + len(values):
            self.fail(call, f"{call.name} takes {len(keys)} arguments: {', '.join(key.name for key in keys)}")
        return [self.object_of(key.set) for key in keys] + values

    def object_of(self, name: str) -> _Type:
        return _Type(next((i.sets[name].kind for i in self.instances if i.sets[name].labels), None), name)

    def column(self, node: s.Node, table: str, name: str) -> _Type:
        """An attribute of a set, or a column of a relation."""
        keys = {} if table in self.sets else {normal(k.name): k.set for k in self.relations[table].keys}
        parts: list[Mapping[str, Column]] = [
            i.sets[table].attributes if table in self.sets else i.relations[table].values
            for i in self.instances
        ]
        if name in keys:
            return self.object_of(keys[name])
        if name not in parts[0] and name in ("weekday", "week", "weekend") and table in DAYS:
            advice = "Give the days their dates, or put the month and the year in a title above a grid"
            self.fail(node, f'{table} has no column "{name}". {advice}')
        if name not in parts[0]:
            self.unknown(node, f"{table} has no column", name, [*keys, *parts[0]])
        return _Type(next((p[name].kind for p in parts if any(v is not None for v in p[name].values)), None))

    def argument(self, argument: s.Expression, wanted: _Type, variables: _Variables) -> None:
        match argument:
            case s.Wildcard():
                pass
            case s.Listed() | s.Range() if wanted.set is None:
                self.fail(argument, "a list or a range can only stand for objects")
            case s.Listed(items):
                for item in items:
                    self.argument(item, wanted, variables)
            case s.Range(low, high):
                for end in (low, high):
                    self.expression(end, variables)
                    self.argument(end, wanted, variables)
            case _:
                found = self.known(argument, self.expression(argument, variables), "an argument")
                mixed_up = (
                    found.set not in (None, wanted.set) and wanted.set and found.kind is not Kind.NUMBER
                )
                if mixed_up or not self.fits(argument, found, wanted):
                    self.fail(
                        argument, f"{expression_text(argument)} is {found}, but {wanted} is needed here"
                    )

    def fits(self, expression: s.Expression, found: _Type, wanted: _Type) -> bool:
        if not isinstance(expression, s.Constant) or wanted.kind is None:
            return (
                found.kind is wanted.kind
                or {found.kind, wanted.kind} <= {*_QUANTITIES}
                or None in (found.kind, wanted.kind)
            )
        value = read_as(expression, wanted.kind)
        if wanted.set and isinstance(expression, s.Text):
            labels = {label for instance in self.instances for label in instance.sets[wanted.set].labels}
            if value not in labels:
                advice = did_you_mean(expression.value, map(str, labels))
                self.warn(
                    expression, f"no example has the {wanted.set} {expression_text(expression)}.{advice}"
                )
            return True
        return value is not None

    def warn(self, node: s.Node, cause: str) -> None:
        self.warnings[str(InputError(cause, self.file, *(node.at or ())))] = None

    def known(self, node: s.Node, type_: _Type, what: str) -> _Type:
        return self.fail(node, f"{what} cannot depend on decisions") if type_.decided else type_

    def condition(self, expression: s.Expression, variables: _Variables) -> _Type:
        found = self.expression(expression, variables)
        if found.kind not in (Kind.BOOLEAN, None):
            self.fail(expression, f"{expression_text(expression)} is {found}, but a condition is needed here")
        return found

    def quantity(self, expression: s.Expression, variables: _Variables) -> _Type:
        found = self.expression(expression, variables)
        if found.kind not in _QUANTITIES:
            self.fail(expression, f"{expression_text(expression)} is {found}, but a number is needed here")
        return _Type(Kind.NUMBER, decided=found.decided)

    def collection(self, collection: s.Expression, variables: _Variables) -> _Type:
        """The type of its items."""
        match collection:
            case s.Name(name):
                return (
                    self.object_of(name)
                    if name in self.sets
                    else self.unknown(collection, "there is no set", name, [*self.sets])
                )
            case s.Attribute(s.Name(table), name) if table in self.sets or table in self.relations:
                return self.column(collection, table, name)
            case s.Listed(items):
                if len({type(item) for item in items}) > 1:
                    self.fail(collection, "a list cannot mix numbers and text")
                return _Type(kind_of(items[0]))
            case s.Range(low, high):
                first, last = (
                    self.known(end, self.expression(end, variables), "a range") for end in (low, high)
                )
                if first.set and first.set == last.set:
                    return first
                self.quantity(low, variables)
                return self.quantity(high, variables)
            case s.Aggregate(s.Fold.SET, term, scope) if term:
                inner, decided = self.scope(scope, variables)
                found = self.expression(term, inner)
                return self.known(
                    collection, replace(found, decided=decided or found.decided), "a collection"
                )
            case s.Call("filled", (_, *_) as terms):
                for term in terms:
                    self.known(term, self.quantity(term, variables), "filled")
                return _Type(Kind.NUMBER)
        self.fail(collection, 'expected a set, "set.attribute", a range such as 1..5, or a list in { }')

    def expression(self, expression: s.Expression, variables: _Variables) -> _Type:
        match expression:
            case s.Number() | s.Text() | s.Truth():
                return _Type(kind_of(expression))
            case s.Name(name) if name in variables:
                return variables[name]
            case s.Name(name) if name in self.decisions:
                return self.call(s.Call(name, (), at=expression.at), variables)
            case s.Name(name):
                self.unknown(expression, "nothing here is called", name, [*variables, *self.decisions])
            case s.Attribute():
                return self.attribute(expression, variables)
            case s.Call():
                return self.call(expression, variables)
            case s.Negative(operand):
                return self.quantity(operand, variables)
            case s.Arithmetic():
                return self.arithmetic(expression, variables)
            case s.Not() | s.And() | s.Or() | s.Implies() | s.Iff():
                parts: list[Any] = list(children(expression))
                return _truth([self.condition(part, variables) for part in parts])
            case s.Compare(operands, operators):
                pairs = zip(operands, operators, operands[1:], strict=False)
                return _truth([self.comparison(a, operator, b, variables) for a, operator, b in pairs])
            case s.Member(item, s.Range(low, high)):
                return _truth([self.comparison(item, "<=", end, variables) for end in (low, high)])
            case s.Member(item, s.Listed(items)):
                return _truth([self.comparison(item, "=", listed, variables) for listed in items])
            case s.Member(item, collection):
                return self.membership(item, collection, variables)
            case s.Conditional(condition, then, otherwise):
                first, second = self.expression(then, variables), self.expression(otherwise, variables)
                decided = (
                    self.condition(condition, variables).decided
                    | self.comparison(then, "=", otherwise, variables).decided
                )
                if first.kind is second.kind and (first.kind is Kind.BOOLEAN or not decided):
                    return _Type(first.kind, first.set if first.set == second.set else None, decided)
                return replace(self.quantity(then, variables), decided=decided)
            case s.Lookup(_, key):
                self.known(key, self.expression(key, variables), "a table's key")
                return _Type(Kind.NUMBER)
            case s.Aggregate(fold) if fold is not s.Fold.SET:
                return self.aggregate(expression, variables)
        self.fail(expression, f'{expression_text(expression)} can only follow "in", or be an argument')

    def attribute(self, attribute: s.Attribute, variables: _Variables) -> _Type:
        subject = attribute.subject
        found = self.known(subject, self.expression(subject, variables), "the owner of an attribute")
        if isinstance(subject, s.Call) and subject.name in self.relations:
            if any(isinstance(argument, s.Range | s.Listed) for argument in subject.arguments):
                self.fail(subject, "a relation's value needs single objects as arguments")
            return self.column(attribute, subject.name, attribute.name)
        owners = (
            [found.set] if found.set else [n for n, o in self.sets.items() if attribute.name in o.attributes]
        )
        if len(owners) != 1 or not self.fits(subject, found, self.object_of(owners[0])):
            self.fail(
                subject, f"{expression_text(subject)} is {found}, which has no attribute {attribute.name}"
            )
        return self.column(attribute, owners[0], attribute.name)

    def call(self, call: s.Call, variables: _Variables) -> _Type:
        decision = self.decisions.get(call.name)
        if not decision and call.name not in self.relations and call.name in _FUNCTIONS:
            return self.function(call, variables)
        if not decision and call.name not in self.relations and call.name == "interval":
            self.fail(call, "an interval can only be the term of no_overlap or peak")
        is_value = bool(decision and call.arguments and len(call.arguments) == len(decision.dimensions) - 1)
        parameters = self.parameters(call, missing=is_value)
        if is_value and not (
            parameters[-1].kind is Kind.NUMBER and decision and decision.sort is s.Sort.BOOLEAN
        ):
            self.parameters(call)
        for argument, wanted in zip(call.arguments, parameters, strict=False):
            self.argument(argument, wanted, variables)
        if not decision or (decision.sort is s.Sort.BOOLEAN and not is_value):
            return _Type(Kind.BOOLEAN, decided=decision is not None)
        if any(map(is_several, call.arguments)):
            self.fail(call, f"this use of {call.name} needs single objects as arguments")
        return _Type(Kind.NUMBER if is_value else KINDS[decision.sort], decided=True)

    def function(self, call: s.Call, variables: _Variables) -> _Type:
        match call:
            case s.Call("size" | "first" | "last", (s.Name() as name,)):
                found = self.collection(name, variables)
                return _Type(Kind.NUMBER) if call.name == "size" else found
            case s.Call("position", (subject,)) if self.expression(subject, variables).set:
                return _Type(Kind.NUMBER)
            case s.Call("sqrt", (operand,)):
                return self.known(call, self.quantity(operand, variables), "sqrt")
            case s.Call("distance", (_, _, _, _) as coordinates):
                for coordinate in coordinates:
                    self.known(coordinate, self.quantity(coordinate, variables), "distance")
                return _Type(Kind.NUMBER)
            case s.Call("abs" | "ceil" | "floor" | "round", (_,)) | s.Call("min" | "max", (_, _, *_)):
                return replace(
                    _truth([self.quantity(a, variables) for a in call.arguments]), kind=Kind.NUMBER
                )
        needs = {"position": "an object", "min": "two numbers or more", "max": "two numbers or more"}
        needs["distance"] = "four numbers: x1, y1, x2, y2"
        need = (
            "a set's name" if call.name in ("size", "first", "last") else needs.get(call.name, "one number")
        )
        self.fail(call, f"{call.name} takes {need}")

    def arithmetic(self, expression: s.Arithmetic, variables: _Variables) -> _Type:
        left, right = (
            self.expression(expression.left, variables),
            self.expression(expression.right, variables),
        )
        if expression.operator in "+-" and left.kind in (Kind.DATE, Kind.TIME) and right.kind is left.kind:
            return _Type(Kind.NUMBER, decided=left.decided or right.decided)
        if right.kind not in _QUANTITIES:
            self.quantity(expression.right, variables)
        if expression.operator in "+-" and (
            left.kind in (Kind.DATE, Kind.TIME) or (left.set and left.kind is Kind.TEXT)
        ):
            if left.kind is Kind.TEXT:
                self.known(expression.right, right, "a step")
                self.ordered(expression, str(left.set))
            return _Type(left.kind, decided=True) if right.decided else left
        if left.kind not in _QUANTITIES:
            self.quantity(expression.left, variables)
        if expression.operator in ("/", "div", "mod"):
            self.known(expression.right, right, "a divisor")
        moved = left.set if expression.operator in "+-" and not (right.set or right.decided) else None
        return _Type(Kind.NUMBER, moved, left.decided or right.decided)

    def comparison(
        self, left: s.Expression, operator: str, right: s.Expression, variables: _Variables
    ) -> _Type:
        if isinstance(left, s.Constant):
            left, right = right, left
        first, second = self.expression(left, variables), self.expression(right, variables)
        if not self.fits(right, second, first):
            self.fail(right, f"{expression_text(left)} is {first}, and cannot be compared with {second}")
        if operator not in ("=", "!=") and first.kind is Kind.TEXT and not first.set:
            self.fail(left, f"{expression_text(left)} is text, which has no order")
        if isinstance(left, s.Name | s.Call) and isinstance(right, s.Text) and left.name in self.decisions:
            categories = self.decisions[left.name].categories
            if categories and right.value not in categories:
                self.warn(
                    right, f'{left.name} is never "{right.value}".{did_you_mean(right.value, categories)}'
                )
        return _truth([first, second])

    def membership(self, item: s.Expression, collection: s.Expression, variables: _Variables) -> _Type:
        found, held = self.expression(item, variables), self.collection(collection, variables)
        if not self.fits(item, found, replace(held, set=None)):
            self.fail(item, f"{expression_text(item)} is {found}, and cannot be compared with {held}")
        return _truth([found])

    def aggregate(self, aggregate: s.Aggregate, variables: _Variables) -> _Type:
        if aggregate.fold in RUNS:
            sign = "<=" if aggregate.fold is s.Fold.LONGEST_RUN else ">="
            form = f"{aggregate.fold.value}(CONDITION for d in SET) {sign} LIMIT"
            self.fail(aggregate, f"a run must be the whole condition of its rule, in the form {form}")
        inner, decided = self.scope(aggregate.scope, variables)
        if aggregate.fold in OF_FACTS and aggregate.term:
            found = (self.quantity if aggregate.fold is s.Fold.MEAN else self.expression)(
                aggregate.term, inner
            )
            return self.known(
                aggregate, replace(found, decided=decided or found.decided), aggregate.fold.value
            )
        kind: Kind | None = Kind.BOOLEAN if aggregate.fold in TESTS else Kind.NUMBER
        match aggregate.fold, aggregate.term:
            case (s.Fold.NO_OVERLAP, s.Call("interval", (start, *rest))) if len(rest) == 1:
                parts = [self.moment(start, inner), *(self.quantity(part, inner) for part in rest)]
            case (s.Fold.PEAK, s.Call("interval", (start, *rest))) if len(rest) in (1, 2):
                parts = [self.moment(start, inner), *(self.quantity(part, inner) for part in rest)]
            case s.Fold.NO_OVERLAP | s.Fold.PEAK, _:
                form = "START, LENGTH" + ", AMOUNT" * (aggregate.fold is s.Fold.PEAK)
                self.fail(aggregate, f"write this as {aggregate.fold.value}(interval({form}) for SCOPE)")
            case _, None:
                parts = []
            case s.Fold.ALL, s.Node() as term:
                parts = [self.condition(term, inner)]
            case s.Fold.ALLDIFFERENT | s.Fold.DISTINCT, s.Node() as term:
                parts = [self.expression(term, inner)]
            case s.Fold.MIN | s.Fold.MAX, s.Node() as term:
                parts = [self.moment(term, inner)]
                kind = parts[0].kind
            case _, s.Node() as term:
                parts = [self.quantity(term, inner)]
        return _Type(kind, decided=decided or _truth(parts).decided)

    def moment(self, expression: s.Expression, variables: _Variables) -> _Type:
        """A number, a time or a date."""
        found = self.expression(expression, variables)
        is_moment = found.kind in (Kind.DATE, Kind.TIME)
        return replace(found, set=None) if is_moment else self.quantity(expression, variables)


def _truth(parts: list[_Type]) -> _Type:
    return _Type(Kind.BOOLEAN, decided=any(part.decided for part in parts))
